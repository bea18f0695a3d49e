//! A Gaussian process for any table: a smooth curve whose intervals widen away from the data.
//!
//! ```
//! use emishield::prelude::*;
//!
//! // Nothing was measured between 3 and 8.
//! let rows = [0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 8.0, 8.5, 9.0, 9.5, 10.0].map(|x| [x]);
//! let data = Dataset::from_rows(Schema::new(["x"], "y")?, &rows, &rows.map(|[x]| f64::sin(x)))?;
//! let model = GaussianProcess::trainer().fit(&data)?.model;
//!
//! let [near, far] = [1.25, 5.5].map(|x| model.predict_interval(&[x], 0.9).unwrap());
//! assert!((near.value - f64::sin(1.25)).abs() < 0.01);
//! assert!(far.upper - far.lower > 10.0 * (near.upper - near.lower));
//! # Ok::<(), emishield::Error>(())
//! ```

mod covariance;
mod process;
#[cfg(feature = "train")]
pub(crate) mod train;
mod warp;

pub(crate) use process::Process;
#[cfg(feature = "train")]
pub use train::{GaussianProcessReport, GaussianProcessTrainer};

use crate::Result;
use crate::dataset::Schema;
use crate::interval::Student;
use crate::model::{Domain, Predict};

/// The sum of a slowly and a quickly varying Matérn 5/2 process, each with a length for every input,
/// and of the scatter at each level of the data.
///
/// It holds up to 2,000 of its training rows, and so does its file.
#[derive(Clone, Debug, PartialEq)]
pub struct GaussianProcess {
    schema: Schema,
    domain: Domain,
    pub(crate) process: Box<Process>,
    pub(crate) student: Student,
}

impl GaussianProcess {
    pub(crate) fn from_parts(
        schema: Schema,
        domain: Domain,
        process: Process,
        student: Student,
    ) -> Result<Self> {
        process.check(&schema)?;
        student.check()?;
        Ok(Self {
            domain: domain.for_schema(&schema)?,
            schema,
            process: Box::new(process),
            student,
        })
    }
}

impl Predict for GaussianProcess {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn domain(&self) -> &Domain {
        &self.domain
    }

    fn evaluate(&self, rows: &[f64], values: &mut [f64]) {
        self.process.evaluate(self.schema.inputs().len(), rows, values);
    }

    fn doubt(&self, rows: &[f64], doubts: &mut [f64]) {
        self.process.estimates(self.schema.inputs().len(), rows).write_doubts(doubts);
    }

    fn margins(&self, rows: &[f64], level: f64, margins: &mut [f64]) -> Result<()> {
        self.doubt(rows, margins);
        self.student.widen(level, margins)
    }

    fn bounds(&self, rows: &[f64], level: f64, bounds: &mut [[f64; 2]]) -> Result<()> {
        self.student.bounds(self.process.estimates(self.schema.inputs().len(), rows), level, bounds)
    }
}
