//! How the default learner does on new specimens, and how its designs do.

use std::array::from_fn;

use emishield::model::Interval;
use emishield::ndarray::Array2;
use emishield::prelude::*;
use rayon::prelude::*;

use super::designs::{Goal, Outcome};
use super::{Laboratory, Mix, Random, Row, Span, mean, quantile};

const NEW_MIXES: usize = 80;
const POINTS_PER_MIX: usize = 6;

/// Figures that are pooled over the seeds. One with nothing behind it is NaN.
#[derive(Debug)]
pub(crate) struct Score {
    pub(crate) new_mixes: Accuracy,
    pub(crate) twice_as_thick: Accuracy,
    pub(crate) four_times_as_thick: Accuracy,
    /// The share of requirements that get a design. The next three are of those designs.
    pub(crate) found: f64,
    pub(crate) buildable: f64,
    /// The chance that a new specimen meets the requirement at every frequency.
    pub(crate) pass_rate: f64,
    /// The input that is kept least, over that of the reference mix.
    pub(crate) relative_cost: f64,
}

/// How 90% intervals do against new measurements.
#[derive(Debug)]
pub(crate) struct Accuracy {
    /// The share of rows that get an interval. The other figures are of those rows.
    pub(crate) answered: f64,
    pub(crate) coverage: f64,
    pub(crate) below: f64,
    pub(crate) rmse_db: f64,
    /// The intervals' width, over that of the true scatter.
    pub(crate) relative_width: f64,
    /// The intervals' width, plus 20 times any miss.
    pub(crate) interval_score_db: f64,
}

pub(crate) struct Answer {
    interval: Interval,
    se_db: f64,
    true_width_db: f64,
}

impl Accuracy {
    pub(crate) fn of<'a>(answers: impl IntoIterator<Item = &'a Option<Answer>>) -> Self {
        let answers = Vec::from_iter(answers);
        let mean_of =
            |figure: fn(&Answer) -> f64| mean(answers.iter().copied().flatten().map(figure));
        let width_db = mean_of(|answer| answer.interval.upper - answer.interval.lower);
        Self {
            answered: mean(answers.iter().map(|answer| answer.is_some())),
            coverage: mean_of(|answer| (answer.miss_db() == 0.0).into()),
            below: mean_of(|answer| (answer.se_db < answer.interval.lower).into()),
            rmse_db: mean_of(|answer| (answer.interval.value - answer.se_db).powi(2)).sqrt(),
            relative_width: width_db / mean_of(|answer| answer.true_width_db),
            interval_score_db: width_db + 20.0 * mean_of(Answer::miss_db),
        }
    }
}

impl Answer {
    fn miss_db(&self) -> f64 {
        (self.interval.lower - self.se_db).max(self.se_db - self.interval.upper).max(0.0)
    }
}

/// What one seed gave. A declined row and a missing design are `None`.
struct Trial {
    /// At the measured thicknesses, and at 2 and 4 times the thickest.
    answers: [Vec<Option<Answer>>; 3],
    outcomes: Vec<Option<Outcome>>,
}

impl Laboratory {
    /// Trains `Auto` on the cast of each seed below this one.
    pub(crate) fn score(&self, seeds: u64) -> Score {
        let goals = self.goals();
        let trials: Vec<_> =
            (0..seeds).into_par_iter().map(|seed| self.trial(seed, &goals)).collect();
        let [new_mixes, twice_as_thick, four_times_as_thick] =
            from_fn(|wall| Accuracy::of(trials.iter().flat_map(|trial| &trial.answers[wall])));
        let outcomes = || trials.iter().flat_map(|trial| &trial.outcomes);
        Score {
            new_mixes,
            twice_as_thick,
            four_times_as_thick,
            found: mean(outcomes().map(Option::is_some)),
            buildable: mean(outcomes().flatten().map(|outcome| outcome.is_buildable)),
            pass_rate: mean(outcomes().flatten().map(|outcome| outcome.pass_rate)),
            relative_cost: mean(outcomes().flatten().map(|outcome| outcome.relative_cost)),
        }
    }

    /// A fit that fails answers nothing and designs nothing.
    fn trial(&self, seed: u64, goals: &[Goal]) -> Trial {
        let data = self.cast(seed);
        let fitted = Auto::trainer().fit(&data);
        let fitted = fitted.inspect_err(|error| eprintln!("{}, seed {seed}: {error}", self.name));
        let model = fitted.as_ref().ok().map(|fitted| &fitted.model);
        // The cast has drawn from the seed's own stream.
        let random = &mut Random::new(!seed);
        let answers = [None, Some(2.0), Some(4.0)].map(|factor| {
            if factor.is_some() && !self.thicker_walls {
                return Vec::new();
            }
            let rows = self.questions(&data, factor, random);
            model.map_or_else(
                || rows.iter().map(|_| None).collect(),
                |model| self.answers(model, &rows),
            )
        });
        let outcomes = goals.iter().map(|goal| self.outcome(model?, goal, &mut random.fork()));
        Trial { answers, outcomes: outcomes.collect() }
    }

    /// A few rows of each of many new mixes, which may be a multiple of the greatest thickness.
    fn questions(&self, data: &Dataset, factor: Option<f64>, random: &mut Random) -> Vec<Row> {
        let measured = self.inputs.map(|name, span| match span {
            Span::Between(..) => {
                let values = data.inputs().column(data.schema().position(name).unwrap()).to_vec();
                let [least, greatest] =
                    [f64::min, f64::max].map(|end| values.iter().copied().reduce(end));
                Span::Between(least.unwrap(), greatest.unwrap())
            }
            listed => listed.clone(),
        });
        let mut rows = Vec::new();
        for _ in 0..NEW_MIXES {
            let mut mix = match self.question {
                Some(question) => question(random),
                None => measured.draw(random),
            };
            if let Some(factor) = factor {
                mix.set("thickness_mm", factor * self.thickness_range_mm()[1]);
            }
            let sweep = self.measure_new(&[mix], random);
            rows.extend(random.shuffled(sweep).into_iter().take(POINTS_PER_MIX));
        }
        rows
    }

    pub(crate) fn answers(&self, model: &dyn Predict, rows: &[Row]) -> Vec<Option<Answer>> {
        let schema = model.schema();
        let coded = rows.iter().flat_map(|row| {
            let known = row.inputs.0.iter().filter(|(name, _)| schema.position(name).is_ok());
            schema.row(known.copied()).unwrap()
        });
        let shape = (rows.len(), schema.inputs().len());
        let inputs = Array2::from_shape_vec(shape, coded.collect()).unwrap();
        let mut intervals = model.predict_intervals(&inputs, 0.9).unwrap_or_default().into_iter();
        let random = &mut Random::new(0);
        let answer = |row: &Row| {
            let interval = intervals.next()?.ok()?;
            Some(Answer {
                interval,
                se_db: row.se_db,
                true_width_db: self.true_width_db(&row.inputs, random),
            })
        };
        rows.iter().map(answer).collect()
    }

    /// The width that holds 90% of new measurements at a row's inputs.
    fn true_width_db(&self, inputs: &Mix, random: &mut Random) -> f64 {
        let ghz = if self.band_mean { self.ghz.clone() } else { vec![inputs["frequency_ghz"]] };
        let rows = Self { ghz, ..self.clone() }.measure_new(&vec![inputs.clone(); 59], random);
        let se_db: Vec<_> = rows.iter().map(|row| row.se_db).collect();
        quantile(&se_db, 0.95) - quantile(&se_db, 0.05)
    }
}
