//! The default learner: one call, no settings, an honest error and intervals.
//!
//! It cross-validates a few unlike learners by specimen, and blends those that help: least squares,
//! ensembles of regularised networks, boosted trees and, where the table has a thickness and a
//! frequency, the [physical learner](crate::slab).
//!
//! ```
//! use emishield::prelude::*;
//!
//! let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
//! let Fitted { model, report } = Auto::trainer().fit(&data)?;
//! assert!(report.held_out.rmse < 1.6); // in dB, for a new specimen of this simulated mortar
//!
//! let answer = model.predict_interval(&[0.7, 0.4, 1.0, 20.0, 625.0, 1.5], 0.9)?;
//! assert!(answer.lower < answer.value && answer.upper - answer.lower < 5.0);
//! # Ok::<(), emishield::Error>(())
//! ```

mod blend;
mod recipe;
mod report;
mod trainer;
mod trees;
mod weights;

pub(crate) use blend::Blend;
#[cfg(feature = "io")]
pub(crate) use blend::Part;
pub use report::{AutoReport, Ingredient};
pub use trainer::AutoTrainer;
#[cfg(feature = "io")]
pub(crate) use trees::Trees;

use crate::Result;
use crate::dataset::Schema;
use crate::interval::Calibration;
use crate::model::{Domain, Predict};

/// A blend of models that has learnt from every row, with conformal intervals that widen where
/// its members disagree.
#[derive(Clone, Debug, PartialEq)]
pub struct Auto {
    schema: Schema,
    domain: Domain,
    pub(crate) blend: Blend,
    pub(crate) calibration: Calibration,
}

impl Auto {
    pub(crate) fn from_parts(
        schema: Schema,
        domain: Domain,
        blend: Blend,
        calibration: Calibration,
    ) -> Result<Self> {
        blend.check(&schema)?;
        Ok(Self { domain: domain.for_schema(&schema)?, schema, blend, calibration })
    }
}

impl Predict for Auto {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn domain(&self) -> &Domain {
        &self.domain
    }

    fn evaluate(&self, rows: &[f64], values: &mut [f64]) {
        self.blend.evaluate(self.schema.inputs().len(), rows, values);
    }

    fn doubt(&self, rows: &[f64], doubts: &mut [f64]) {
        self.blend.doubt(self.schema.inputs().len(), rows, doubts);
    }

    fn margins(&self, rows: &[f64], level: f64, margins: &mut [f64]) -> Result<()> {
        self.calibration.margins(self, rows, level, margins)
    }
}
