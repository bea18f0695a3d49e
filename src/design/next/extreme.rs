//! Mixes of the greatest expected improvement on the best so far (Jones, Schonlau and Welch 1998).

use std::f64::consts::{SQRT_2, TAU};

use super::{Candidates, Choices, LEVEL, Next, Suggestion, cast, first, with_caution};
use crate::Result;
use crate::dataset::{Dataset, Samples};
use crate::design::condition::Band;
use crate::design::evolve::Effort;
use crate::design::line;
use crate::design::measured::with_measurements;
use crate::design::requirement::band_in;
use crate::design::space::{Joined, Space};
use crate::error::{ensure, error};
use crate::model::{Interval, Predict};
use crate::util::span::{is_constant, span};
use crate::util::{parallel, text};

/// The frequencies over which a mix is judged.
const POINTS: usize = 9;
/// The level of one standard deviation either way.
const ONE_DEVIATION: f64 = 0.6827;

/// Judges mixes by a model, at their worst over a band.
struct Judge<'a> {
    joined: Joined<'a>,
    /// 1 if higher is better, and -1 if lower is.
    sign: f64,
    band: Option<Band>,
}

impl Judge<'_> {
    /// The rows as the model takes them, one after another.
    fn flat(&self, rows: &[Vec<f64>]) -> Vec<f64> {
        rows.iter().flat_map(|row| self.joined.row(row)).collect()
    }

    /// The row at the frequency where its prediction is worst, and that prediction.
    fn at_worst(&self, row: &[f64]) -> (Vec<f64>, f64) {
        let at =
            |input: usize, frequency| [&row[..input], &[frequency], &row[input + 1..]].concat();
        let rows: Vec<_> = self.band.map_or_else(
            || vec![row.to_vec()],
            |band| {
                line::geometric(band.ends, POINTS)
                    .into_iter()
                    .map(|own| at(band.input, own))
                    .collect()
            },
        );
        let mut values = vec![0.0; rows.len()];
        self.joined.model.evaluate(&self.flat(&rows), &mut values);
        rows.into_iter()
            .zip(values)
            .min_by(|(_, a), (_, b)| (self.sign * a).total_cmp(&(self.sign * b)))
            .expect("there is a row")
    }

    fn interval(&self, row: &[f64], level: f64) -> Result<(Vec<f64>, Interval)> {
        let (row, value) = self.at_worst(row);
        ensure!(value.is_finite(), Numerical, "the model has no finite value here");
        let mut bounds = [[0.0; 2]];
        self.joined.model.bounds(&self.joined.row(&row), level, &mut bounds)?;
        Ok((row, Interval::new(value, bounds[0])?))
    }

    fn prospect(&self, row: &[f64], best: f64) -> Result<Prospect> {
        Ok(Prospect::new(self.interval(row, ONE_DEVIATION)?.1, self.sign, best))
    }

    /// The logarithm of each row's expected improvement, or minus infinity where the model has no answer.
    fn log_gains(&self, rows: &[Vec<f64>], best: f64) -> Result<Vec<f64>> {
        let (at_worst, values): (Vec<_>, Vec<_>) =
            parallel::map(rows.len(), |place| self.at_worst(&rows[place])).into_iter().unzip();
        let mut bounds = vec![[0.0; 2]; rows.len()];
        self.joined.model.bounds(&self.flat(&at_worst), ONE_DEVIATION, &mut bounds)?;
        let log_gain = |(value, bounds)| {
            let interval = Interval::new(value, bounds).ok().filter(|own| own.value.is_finite());
            interval.map_or(f64::NEG_INFINITY, |own| Prospect::new(own, self.sign, best).log_gain())
        };
        Ok(values.into_iter().zip(bounds).map(log_gain).collect())
    }
}

/// A normal distribution of by how much a mix beats the best so far.
struct Prospect {
    lead: f64,
    deviation: f64,
}

impl Prospect {
    /// From the interval of one standard deviation.
    fn new(Interval { value, lower, upper }: Interval, sign: f64, best: f64) -> Self {
        let deviation = if sign > 0.0 { upper - value } else { value - lower };
        Self { lead: sign * (value - best), deviation: deviation.max(f64::MIN_POSITIVE) }
    }

    fn chance(&self) -> f64 {
        0.5 * libm::erfc(-self.lead / (self.deviation * SQRT_2))
    }

    /// The expected improvement, or 0 if it is too small to mean anything.
    fn gain(&self) -> f64 {
        let gain = self.log_gain().exp();
        if gain > 1e-6 * self.deviation { gain } else { 0.0 }
    }

    /// The logarithm of the expected improvement, which still ranks mixes that have next to no chance.
    fn log_gain(&self) -> f64 {
        let z = (self.lead / self.deviation).clamp(-1e100, 1e100);
        let log_density = -0.5 * (z * z + TAU.ln());
        if z < -6.0 {
            self.deviation.ln() + log_density - (z * z + 3.0).ln()
        } else {
            (self.lead * self.chance() + self.deviation * log_density.exp()).ln()
        }
    }
}

impl Next {
    pub(super) fn towards_extreme(
        &self,
        model: &dyn Predict,
        data: &Dataset,
        sign: f64,
    ) -> Result<Vec<Suggestion>> {
        let named: Vec<_> = self.constraints.names().collect();
        let (mut space, joined) = Space::of_model(model, &named, false)?;
        space.limit(&self.constraints)?;
        if self.candidates.is_none() || model.schema().has_recipe() {
            space.check_measurements(&named)?;
        }
        let as_measured = |input: usize| {
            Some(Band {
                input,
                ends: space.inputs[input].measured.filter(|_| !space.is_limited(input))?,
            })
        };
        let band = self
            .band_hz
            .as_ref()
            .map(|band_hz| band_in(&space, joined.model, band_hz))
            .transpose()?
            .or_else(|| as_measured(space.frequency?));
        band.iter().try_for_each(|band| space.hold_frequency(band.input, band.ends[0]))?;
        let fixed = space
            .frequency
            .and_then(|input| Some(Band { input, ends: space.inputs[input].limits? }));
        let Choices { bounds, mut candidates, pending } = self.choices(&mut space)?;
        let judge = Judge { joined, sign, band: band.or(fixed) };

        // The model's own values stand for the specimens, so that one lucky measurement is not the mark to beat.
        let specimens = cast(&space, data);
        let fitted = specimens.iter().map(|row| judge.at_worst(row).1);
        let best = fitted
            .max_by(|a, b| (sign * a).total_cmp(&(sign * b)))
            .ok_or_else(|| error!(TooFewSamples, "there are no specimens; make a first plan"))?;
        let [least, greatest] = span(data.targets().iter().copied());
        if is_constant(least, greatest) {
            let plan =
                first::plan(&bounds, candidates, [&specimens[..], &pending].concat(), self.count)?;
            let reason =
                "nothing was learnt, as every result is the same, so this mix fills the space";
            let suggestion = |(row, candidate): (Vec<f64>, _)| Suggestion {
                reason: with_caution(reason.to_owned(), &space, &row, &specimens),
                row,
                columns: space.columns.clone(),
                candidate,
                range: None,
                chance: None,
            };
            return Ok(plan.into_iter().map(suggestion).collect());
        }
        // About half the spacing of so many mixes, if they filled the space.
        let reach = 0.5
            * ((specimens.len() + self.count) as f64)
                .powf(-1.0 / bounds.count_free().max(1) as f64);

        // A mix beside one that is already in the batch would tell the same thing again.
        let log_novelty = |row: &[f64], other: &[f64]| {
            (-(-(bounds.distance(row, other) / reach).powi(2)).exp_m1()).ln()
        };
        // Candidates are judged once, and known by their positions among the caller's.
        let mut merits =
            vec![f64::NEG_INFINITY; self.candidates.as_ref().map_or(0, |all| all.nrows())];
        if let Some(Candidates { rows, positions }) = &candidates {
            for ((&position, row), log_gain) in
                positions.iter().zip(rows).zip(judge.log_gains(rows, best)?)
            {
                merits[position] =
                    log_gain + pending.iter().map(|other| log_novelty(row, other)).sum::<f64>();
            }
        }

        let mut rows: Vec<Vec<f64>> = Vec::new();
        let mut batch = Vec::new();
        while batch.len() < self.count {
            let row = if let Some(candidates) = &candidates {
                let on_offer = || candidates.rows.iter().zip(candidates.positions.iter().copied());
                if let Some(last) = rows.last() {
                    on_offer()
                        .for_each(|(row, position)| merits[position] += log_novelty(row, last));
                }
                let first_best =
                    on_offer().min_by(|&(_, a), &(_, b)| merits[b].total_cmp(&merits[a]));
                let Some((row, _)) = first_best else { break };
                row.clone()
            } else {
                bounds.best(None, Effort::ROUGH, |row: &[f64], _: Option<&f64>| {
                    let log_gain = judge.prospect(row, best).ok()?.log_gain();
                    let merit = log_gain
                        + rows
                            .iter()
                            .chain(&pending)
                            .map(|other| log_novelty(row, other))
                            .sum::<f64>();
                    Some(-merit).filter(|merit| !merit.is_nan())
                })?
            };
            if rows.contains(&row) || pending.contains(&row) {
                break;
            }
            let candidate = candidates.as_mut().map(|candidates| candidates.take(&row));
            let prospect = judge.prospect(&row, best).map_err(|error| match candidate {
                Some(position) => error.at(format_args!("candidate {}", position + 1)),
                None => error.at("no mix within these limits has an answer"),
            })?;
            let (at_worst, range) = judge.interval(&row, LEVEL)?;
            let reason = format!(
                "{}: it has a chance of {}% of beating the best so far, {}, and the expected gain is {}",
                if prospect.lead > 0.0 { "promising" } else { "uncertain" },
                text::percent(prospect.chance()),
                text::statistic(best),
                text::statistic(prospect.gain())
            );
            batch.push(Suggestion {
                candidate,
                range: Some(range),
                reason: with_caution(reason, &space, &at_worst, &specimens),
                chance: Some(prospect.chance()),
                row: with_measurements(model, &space, &judge.joined, at_worst)?,
                columns: space.columns.clone(),
            });
            rows.push(row);
        }
        Ok(batch)
    }
}
