//! Conformal intervals for any learner, calibrated by mix.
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
//! // 38 mixes cannot vouch for 99%.
//! assert!(model.predict_interval(&row, 0.99).unwrap_err().to_string().contains("99 mixes"));
//! # Ok::<(), emishield::Error>(())
//! ```

mod calibration;
mod student;
#[cfg(feature = "train")]
mod train;

pub(crate) use calibration::Calibration;
pub(crate) use student::Student;
#[cfg(feature = "train")]
pub use train::{Conformal, ConformalReport};

use crate::Result;
use crate::dataset::Schema;
use crate::model::{Domain, Predict};
use crate::physics::Fixture;

/// A model trained on every row, with its intervals. It has serde's traits if the model has.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "Unchecked<M>")]
pub struct Calibrated<M> {
    pub(crate) model: M,
    pub(crate) calibration: Calibration,
}

/// A [`Calibrated`] model as it is read, before its check.
#[derive(serde::Deserialize)]
struct Unchecked<M> {
    model: M,
    calibration: Calibration,
}

impl<M> TryFrom<Unchecked<M>> for Calibrated<M> {
    type Error = crate::Error;

    fn try_from(Unchecked { model, calibration }: Unchecked<M>) -> Result<Self> {
        Self::new(model, calibration)
    }
}

impl<M> Calibrated<M> {
    pub(crate) fn new(model: M, calibration: Calibration) -> Result<Self> {
        calibration.check()?;
        Ok(Self { model, calibration })
    }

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

    fn evaluate_in(&self, fixture: Fixture, rows: &[f64], values: &mut [f64]) {
        self.model.evaluate_in(fixture, rows, values);
    }

    fn doubt(&self, rows: &[f64], doubts: &mut [f64]) {
        self.model.doubt(rows, doubts);
    }

    fn margins(&self, rows: &[f64], level: f64, margins: &mut [f64]) -> Result<()> {
        self.calibration.margins(&self.model, rows, level, margins)
    }
}
