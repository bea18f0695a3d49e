//! Calibrating intervals on held-out errors.

mod calibration;
mod student;

use std::fmt;

use super::{Calibrated, Calibration};
use crate::Result;
use crate::dataset::{Dataset, Grouping, Samples, row_major, rows_by_label};
use crate::error::ensure;
use crate::metrics::Scores;
use crate::model::{Estimates, Fit, Fitted, Predict, as_measured};
use crate::util::text;
use crate::util::watch::Watcher;
use crate::validation::Folds;

/// Weights for rows that add up to 1, and give each label the same.
fn even_weights(labels: &[usize]) -> Vec<f64> {
    let groups = rows_by_label(labels);
    labels.iter().map(|&label| 1.0 / (groups[label].len() * groups.len()) as f64).collect()
}

/// A learner whose model also has intervals.
///
/// Cross-validation by mix gives an error for each row. Each is divided by a scale that grows
/// with the prediction and with the model's [doubt](Predict::doubt), and an interval is that scale
/// times a quantile of those ratios. It covers a new measurement of a new mix at about the stated
/// rate, on average over mixes like those in training: not for each mix, and not jointly over a band.
#[derive(Clone, Debug)]
#[must_use]
pub struct Conformal<F> {
    learner: F,
    folds: usize,
    seed: u64,
}

/// The report of a [`Conformal`] learner.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct ConformalReport<R> {
    /// The report of the training on every row.
    pub training: R,
    /// The scores on held-out mixes.
    pub held_out: Scores,
    /// The highest level that this many mixes support.
    pub greatest_level: f64,
}

impl<F: Fit> Conformal<F> {
    /// Wraps a learner.
    pub fn new(learner: F) -> Self {
        Self { learner, folds: 10, seed: 0 }
    }

    /// Sets the most folds. The default is 10.
    pub fn folds(self, folds: usize) -> Self {
        Self { folds, ..self }
    }

    /// Sets the seed of the folds. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

impl<F: Fit> Fit for Conformal<F> {
    type Model = Calibrated<F::Model>;
    type Report = ConformalReport<F::Report>;

    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<Self::Model, Self::Report>> {
        self.fit_repeat(samples, 0)
    }

    fn fit_repeat(
        &self,
        samples: &dyn Samples,
        repeat: u64,
    ) -> Result<Fitted<Self::Model, Self::Report>> {
        let data = Dataset::from_samples(samples)?;
        let Fitted { model, report: training } = self.learner.fit_repeat(&data, repeat)?;
        let folds = Folds::new(&data, Grouping::Mix, self.folds, self.seed)?;
        let held_out = folds.predict(&Watcher::NONE, |fold| {
            let model = self.learner.fit_repeat(&fold.train(), repeat)?.model;
            let test = fold.test();
            let mut estimates = Estimates::bare(as_measured(&model, &test)?);
            model.doubt(&row_major(test.inputs()), &mut estimates.doubts);
            ensure!(
                estimates.doubts.iter().all(|doubt| doubt.is_finite() && *doubt >= 0.0),
                Numerical,
                "the model's doubt must be finite and not negative"
            );
            Ok(estimates)
        })?;
        let calibration = Calibration::new(&folds, &held_out);
        let report = ConformalReport {
            training,
            held_out: held_out.scores(&data)?,
            greatest_level: calibration.greatest_level(),
        };
        Ok(Fitted { model: Calibrated { model, calibration }, report })
    }
}

impl<R: fmt::Display> fmt::Display for ConformalReport<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.training, Scores::table([("cross-validated", self.held_out)]))?;
        writeln!(
            f,
            "Intervals are calibrated by mix, for levels up to {}",
            text::level(self.greatest_level)
        )
    }
}
