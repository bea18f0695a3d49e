//! Fitting the material law to rows gathered by mix.

use super::Laws;
use super::law::{self, HIDDEN};
use super::problem::{Mix, Problem, Reading};
use crate::dataset::{Checked, Dataset, Samples, number_in_order, rows_by_label};
use crate::error::{ensure, error};
use crate::linalg::PureRust;
use crate::mapping::{Encoding, Logarithms};
use crate::optimize::{Damping, Decay, LeastSquares, Lm, Rules, minimize};
use crate::random::Random;
use crate::{Result, limits, parallel, text};

/// Rows gathered by material.
pub(crate) struct Mixes {
    /// Everything but the members.
    frame: Laws,
    mixes: Vec<Mix>,
}

impl Mixes {
    /// With `by_thickness`, the material may depend on the thickness, as no real one should.
    pub(crate) fn new(samples: &Dataset, by_thickness: bool) -> Result<Self> {
        let (data, schema) = (Checked::new(samples)?, samples.schema());
        let (thickness, frequency) = (schema.thickness_in_m()?, schema.frequency_in_hz()?);
        ensure!(
            schema.target().unit().is_none_or(|unit| unit == "dB"),
            InvalidData,
            "the slab formula gives SE in dB, and {} is in another unit",
            text::quoted(schema.target().name())
        );
        for input in [thickness.0, frequency.0] {
            if let Some(row) = data.rows().position(|row| row[input] <= 0.0) {
                return Err(error!(
                    InvalidData,
                    "row {}: the slab formula needs {} above 0",
                    row + 1,
                    schema.inputs()[input].name()
                ));
            }
        }
        let mut features = Encoding::fit(&data, -1.0..=1.0, Logarithms::Most)?;
        features.0.retain(|feature| {
            feature.input != frequency.0 && (by_thickness || feature.input != thickness.0)
        });
        ensure!(
            law::count_weights(features.len()) <= limits::DENSE_WEIGHTS / 4,
            TooLarge,
            "{} mix inputs and levels are too many for the physical learner",
            features.len()
        );
        let reference_hz = frequency.1
            * (data.rows().map(|row| row[frequency.0].ln()).sum::<f64>() / data.len() as f64).exp();
        let frame = Laws { thickness, frequency, reference_hz, features, members: vec![] };

        let specimens = samples.specimens();
        let sizes: Vec<_> = rows_by_label(&specimens).iter().map(Vec::len).collect();
        let rows: Vec<_> = data.rows().collect();
        let keys = rows.iter().map(|row| {
            frame.features.0.iter().map(|feature| row[feature.input].to_bits()).collect::<Vec<_>>()
        });
        let reading = |&row: &usize| {
            // Each specimen counts once, and scatter in the material makes a high SE less exact.
            let se_db = data.targets[row];
            Reading {
                site: frame.site(rows[row]),
                se_db,
                weight: 1.0 / ((1.0 + se_db.abs() / 20.0) * (sizes[specimens[row]] as f64).sqrt()),
            }
        };
        let mix = |own: Vec<usize>| Mix {
            features: frame.features.0.iter().map(|feature| feature.of(rows[own[0]])).collect(),
            readings: own.iter().map(reading).collect(),
        };
        Ok(Self {
            mixes: rows_by_label(&number_in_order(keys)).into_iter().map(mix).collect(),
            frame,
        })
    }

    /// One fit. Thickness resonances give several minima in ε′, so it starts from three.
    fn fit_member(&self, noise_db: f64, random: &mut Random) -> Vec<f64> {
        let features = self.frame.features.len();
        let decay = law::decay(features, noise_db);
        let descend = |weights: &mut Vec<f64>, epochs: usize| {
            let mut problem = Problem(&self.mixes);
            let mut lm = Lm::new(
                &mut problem,
                &PureRust,
                weights.len(),
                Damping::GainRatio,
                Decay::Fixed(decay.clone()),
            );
            minimize(&mut lm, weights, Rules::epochs(epochs), |_, _| None);
            problem.cost(weights)
                + decay
                    .iter()
                    .zip(&*weights)
                    .map(|(decay, weight)| decay * weight * weight)
                    .sum::<f64>()
        };
        let best = |found: &mut dyn Iterator<Item = (f64, Vec<f64>)>| {
            found.min_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).unwrap_or_default().1
        };
        let mut drawn = vec![0.0; law::count_weights(features)];
        drawn[..HIDDEN * (1 + features)].fill_with(|| random.signed());
        let tried = |from: &[f64], property: usize, bias: f64, epochs: usize| {
            let mut weights = from.to_vec();
            weights[law::first_of(property, features)] = bias;
            (descend(&mut weights, epochs), weights)
        };
        let conducting = best(&mut (-4..=9).map(|step| tried(&drawn, 0, 2.0 * f64::from(step), 0)));
        let mut weights = best(
            &mut [-1.0, 0.2, 1.4]
                .into_iter()
                .map(|bias| tried(&conducting, 1, bias + 0.3 * random.signed(), 12)),
        );
        descend(&mut weights, 40);
        weights
    }
}

/// Fits a member for each of the `streams` of the seed.
pub(crate) fn fit_laws(
    mixes: &Mixes,
    noise_db: f64,
    seed: u64,
    streams: std::ops::Range<u64>,
) -> Laws {
    let member = |index: usize| {
        mixes.fit_member(noise_db, &mut Random::new(seed, streams.start + index as u64))
    };
    Laws { members: parallel::map(streams.clone().count(), member), ..mixes.frame.clone() }
}
