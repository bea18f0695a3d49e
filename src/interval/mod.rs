//! Conformal intervals for any learner, calibrated by specimen.
//!
//! ```
//! use emishield::prelude::*;
//!
//! let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
//! let model = Conformal::new(Linear::trainer()).fit(&data)?.model;
//!
//! let row = [0.7, 0.4, 1.0, 20.0, 625.0, 1.5];
//! let (likely, safe) = (model.predict_interval(&row, 0.5)?, model.predict_interval(&row, 0.9)?);
//! assert!(safe.lower < likely.lower && likely.upper < safe.upper);
//! // Forty specimens cannot vouch for 99%.
//! assert!(model.predict_interval(&row, 0.99).unwrap_err().to_string().contains("99 specimens"));
//! # Ok::<(), emishield::Error>(())
//! ```

mod calibration;

use std::fmt;

pub(crate) use calibration::{Calibration, HeldOut};

use crate::dataset::{Dataset, Samples, Schema, row_major};
use crate::error::ensure;
use crate::metrics::{Comparison, Scores};
use crate::model::{Domain, Fit, Fitted, Predict};
use crate::validation::{CrossValidation, complement};
use crate::{Result, parallel, text};

/// A learner whose model also has intervals.
///
/// Cross-validation by specimen gives an error for each row. Each is divided by a scale that grows
/// with the prediction and with the model's [doubt](Predict::doubt), and an interval is that scale
/// times a quantile of those ratios. It covers a new measurement of a new specimen at about the stated
/// rate, on average over specimens like those in training: not for each mix, and not jointly over a band.
#[derive(Clone, Debug)]
#[must_use]
pub struct Conformal<F> {
    learner: F,
    folds: usize,
    seed: u64,
}

/// A model trained on every row, with its intervals.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibrated<M> {
    pub(crate) model: M,
    pub(crate) calibration: Calibration,
}

/// The report of a [`Conformal`] learner.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct ConformalReport<R> {
    /// The report of the training on every row.
    pub training: R,
    /// The scores on held-out specimens.
    pub held_out: Scores,
    /// The highest level that this many specimens support.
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
        let folds = CrossValidation::k_fold(self.folds.min(data.count_specimens().max(2)))
            .seed(self.seed)
            .folds(&data, 0)?;
        let predict = |fold: usize| -> Result<_> {
            let (train, test) =
                (data.subset(&complement(&folds[fold], data.len())), data.subset(&folds[fold]));
            let (model, mut doubts) =
                (self.learner.fit_repeat(&train, repeat)?.model, vec![0.0; test.len()]);
            let values = model.extrapolate(&test.inputs())?;
            model.doubt(&row_major(test.inputs()), &mut doubts);
            ensure!(
                doubts.iter().all(|doubt| doubt.is_finite() && *doubt >= 0.0),
                Numerical,
                "the model's doubt must be finite and not negative"
            );
            Ok((values, doubts))
        };
        let mut held_out = HeldOut::new(data.len());
        for (number, (rows, outcome)) in
            (1..).zip(folds.iter().zip(parallel::map(folds.len(), predict)))
        {
            let (values, doubts) =
                outcome.map_err(|error| error.at(format_args!("calibration fold {number}")))?;
            held_out.record(rows, &values.to_vec(), &doubts);
        }
        let observed = data.targets().to_vec();
        let scores = Comparison { observed: &observed, predicted: &held_out.values }.scores()?;
        let calibration = Calibration::new(&observed, &held_out, &data.specimens());
        let report = ConformalReport {
            training,
            held_out: scores,
            greatest_level: calibration.greatest_level(),
        };
        Ok(Fitted { model: Calibrated { model, calibration }, report })
    }
}

impl<M> Calibrated<M> {
    /// The model without its intervals.
    pub fn model(&self) -> &M {
        &self.model
    }
}

impl<M: Predict> Predict for Calibrated<M> {
    fn schema(&self) -> &Schema {
        self.model.schema()
    }

    fn domain(&self) -> &Domain {
        self.model.domain()
    }

    fn evaluate(&self, rows: &[f64], values: &mut [f64]) {
        self.model.evaluate(rows, values);
    }

    fn doubt(&self, rows: &[f64], doubts: &mut [f64]) {
        self.model.doubt(rows, doubts);
    }

    fn margins(&self, rows: &[f64], level: f64, margins: &mut [f64]) -> Result<()> {
        self.calibration.margins(&self.model, rows, level, margins)
    }
}

impl<R: fmt::Display> fmt::Display for ConformalReport<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.training, Scores::table([("cross-validated", self.held_out)]))?;
        writeln!(
            f,
            "Intervals are calibrated by specimen, for levels up to {}",
            text::level(self.greatest_level)
        )
    }
}
