//! The physical learner: the mix gives the material, and the slab formula gives the rest.
//!
//! A network cannot leave its data. This model learns conductivity and permittivity as functions of
//! the mix, and takes thickness and frequency from physics, so it can answer for walls thicker than
//! any specimen. It keeps every material that the data allows, so its intervals widen by themselves
//! between the mixes and past the thicknesses that were measured.
//!
//! ```
//! use emishield::prelude::*;
//!
//! let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
//! let (thin, thick): (Vec<_>, Vec<_>) = (0..data.len()).partition(|&row| data.inputs()[[row, 3]] <= 10.0);
//!
//! let fitted = Slab::trainer().fit(&data.select_rows(&thin)?)?;
//! assert!(fitted.report.describes_data);
//! // This table was simulated from the slab formula, so it tests the learner and not the physics.
//! assert!(fitted.model.score(&data.select_rows(&thick)?)?.rmse < 2.0);
//! # Ok::<(), emishield::Error>(())
//! ```

mod conduction;
mod draws;
mod formula;
#[cfg(feature = "train")]
mod layer;
mod layout;
mod material;
mod posterior;
mod properties;
mod response;
mod terms;
#[cfg(feature = "train")]
mod train;
mod version_1;

#[cfg(feature = "train")]
pub(crate) use layer::LearntLayer;
pub use material::LearntMaterial;
pub(crate) use posterior::{GREATEST_LEVEL, Posterior, Tails};
#[cfg(feature = "train")]
pub(crate) use train::Physical;
#[cfg(feature = "train")]
pub use train::{Diagnostics, SlabReport, SlabTrainer, Structure};
pub(crate) use version_1::Laws;

use crate::Result;
use crate::dataset::Schema;
use crate::error::{ensure, error};
use crate::model::{Domain, Predict, margins_of_bounds};
use crate::physics::wave::Wave;
use crate::physics::{Fixture, Incidence, Permittivity, Relative};

/// A homogeneous slab whose material depends on the other inputs, with intervals.
///
/// It answers for a wall in free space, with the wave head on unless a [design](crate::design) asks for an angle, whatever fixture it learnt from.
/// [The physical learner](crate::manual::physics#the-physical-learner) gives its equations.
#[derive(Clone, Debug, PartialEq)]
pub struct Slab {
    schema: Schema,
    domain: Domain,
    pub(crate) body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Body {
    Posterior {
        posterior: Posterior,
        /// Whether the formula describes the data, so that the material means something.
        describes_data: bool,
    },
    Version1(Laws),
}

impl Slab {
    pub(crate) fn from_parts(schema: Schema, domain: Domain, body: Body) -> Result<Self> {
        match &body {
            Body::Posterior { posterior, .. } => posterior.check(&schema)?,
            Body::Version1(laws) => laws.check(&schema)?,
        }
        Ok(Self { domain: domain.for_schema(&schema)?, schema, body })
    }

    /// The material of a row's mix at its thickness, for a [`Layer`](crate::physics::Layer). It declines
    /// a row that the model does, and every row if the slab formula did not describe the data.
    ///
    /// ```
    /// use emishield::physics::{Layer, Stack};
    /// use emishield::prelude::*;
    ///
    /// let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
    /// let model = Slab::trainer().fit(&data)?.model;
    /// let row = [0.7, 0.4, 1.0, 20.0, 625.0, 1.5];
    /// let mortar = Layer::slab(0.02, model.material(&row)?);
    ///
    /// let alone_db = Stack::new([mortar.clone()]).se_db(1.5e9)?;
    /// assert!((alone_db - model.predict_one(&row)?).abs() < 0.5);
    /// assert!(Stack::new([Layer::sheet(10.0), mortar]).se_db(1.5e9)? > alone_db + 10.0);
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn material(&self, row: &[f64]) -> Result<LearntMaterial> {
        self.predict_one(row)?;
        let posterior = self.physical_posterior()?;
        ensure!(
            !posterior.typical.physics.is_sheet,
            Declined,
            "the specimens act as thin sheets, which have no bulk material; put the model in a `Wall` instead"
        );
        let frequency = posterior.layout.frequency;
        Ok(LearntMaterial::new(
            posterior,
            row,
            self.domain.ranges[frequency.input].map(|end| end * frequency.unit),
        ))
    }

    /// The posterior, if its materials mean something.
    pub(crate) fn physical_posterior(&self) -> Result<&Posterior> {
        let Body::Posterior { posterior, describes_data } = &self.body else {
            return Err(error!(
                Unsupported,
                "a model from a version 1 file gives only `permittivity`; train it again"
            ));
        };
        ensure!(
            *describes_data,
            Declined,
            "the slab formula does not describe the data, so the model knows no material"
        );
        Ok(posterior)
    }

    /// Fails for a wave at an angle that the model cannot answer for.
    fn check_incidence(&self, incidence: Incidence) -> Result<()> {
        if incidence.is_normal() {
            Ok(())
        } else {
            Wave::new(f64::MAX, incidence).and(self.physical_posterior()).map(drop)
        }
    }

    /// The permittivity of a row's [material](Self::material), at its frequency.
    pub fn permittivity(&self, row: &[f64]) -> Result<Relative> {
        match &self.body {
            Body::Posterior { posterior, .. } => {
                self.material(row)?.at(posterior.layout.frequency.of(row))
            }
            Body::Version1(laws) => self.predict_one(row).map(|_| laws.permittivity(row)),
        }
    }
}

impl Predict for Slab {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn domain(&self) -> &Domain {
        &self.domain
    }

    fn evaluate(&self, rows: &[f64], values: &mut [f64]) {
        self.evaluate_in(Fixture::FreeSpace, rows, values);
    }

    fn evaluate_in(&self, fixture: Fixture, rows: &[f64], values: &mut [f64]) {
        let width = self.schema.inputs().len();
        match &self.body {
            Body::Posterior { posterior, .. } => posterior.evaluate(fixture, width, rows, values),
            Body::Version1(laws) => laws.evaluate(width, rows, values),
        }
    }

    /// The width of the interval of one standard deviation.
    fn doubt(&self, rows: &[f64], doubts: &mut [f64]) {
        if self.margins(rows, 0.68, doubts).is_err() {
            self.domain.remoteness_of_each(rows, doubts);
        }
    }

    fn margins(&self, rows: &[f64], level: f64, margins: &mut [f64]) -> Result<()> {
        margins_of_bounds(self, rows, level, margins)
    }

    fn bounds(&self, rows: &[f64], level: f64, bounds: &mut [[f64; 2]]) -> Result<()> {
        self.bounds_at(Incidence::Normal, rows, level, bounds)
    }

    fn evaluate_at(&self, incidence: Incidence, rows: &[f64], values: &mut [f64]) -> Result<()> {
        self.check_incidence(incidence)?;
        let width = self.schema.inputs().len();
        match &self.body {
            Body::Posterior { posterior, .. } => {
                posterior.typical.evaluate(&posterior.layout, incidence, width, rows, values)
            }
            Body::Version1(laws) => laws.evaluate(width, rows, values),
        }
        Ok(())
    }

    fn bounds_at(
        &self,
        incidence: Incidence,
        rows: &[f64],
        level: f64,
        bounds: &mut [[f64; 2]],
    ) -> Result<()> {
        self.check_incidence(incidence)?;
        match &self.body {
            Body::Posterior { posterior, .. } => {
                posterior.bounds(incidence, self.schema.inputs().len(), rows, level, bounds)
            }
            Body::Version1(_) => Err(error!(
                Unsupported,
                "this model, from a version 1 file, has no intervals; train it again"
            )),
        }
    }
}
