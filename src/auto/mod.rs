//! The default learner: one call, no settings, an honest error and intervals.
//!
//! Where the table has a thickness and a frequency, and the slab formula describes it, the model is
//! the [physical learner's](crate::slab). Otherwise it is a [Gaussian process](crate::gp),
//! stacked with boosted trees where cross-validation by mix shows that they help.
//!
//! ```
//! use emishield::prelude::*;
//!
//! let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
//! let Fitted { model, report } = Auto::trainer().fit(&data)?;
//! assert!(report.held_out.rmse < 0.8); // in dB, for a new mix of this simulated mortar
//!
//! let answer = model.predict_interval(&[0.7, 0.4, 1.0, 20.0, 625.0, 1.5], 0.9)?;
//! assert!(answer.lower < answer.value && answer.upper - answer.lower < 5.0);
//! # Ok::<(), emishield::Error>(())
//! ```

mod blend;
#[cfg(feature = "train")]
mod train;
mod trees;

pub(crate) use blend::{Blend, Part};
#[cfg(feature = "train")]
pub use train::{AutoReport, AutoTrainer, Ingredient};
pub(crate) use trees::Trees;

use crate::Result;
use crate::dataset::Schema;
use crate::error::ensure;
use crate::gp::GaussianProcess;
use crate::interval::{Calibration, Student};
use crate::model::{Domain, Predict, Recipe, bounds_of_margins};
use crate::slab::Slab;

/// A model that has learnt from every row, with intervals that widen where it knows less.
#[derive(Clone, Debug, PartialEq)]
pub struct Auto {
    pub(crate) chosen: Chosen,
    pub(crate) recipe: Option<Box<FromRecipe>>,
}

/// What was learnt without the inputs that are measured on a specimen.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FromRecipe {
    pub(crate) model: Auto,
    /// A process for each measured input, with whether it predicts the logarithm.
    pub(crate) of_measurements: Vec<(GaussianProcess, bool)>,
}

impl From<Chosen> for Auto {
    fn from(chosen: Chosen) -> Self {
        Self { chosen, recipe: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Chosen {
    Physical(Slab),
    Blended(Blended),
}

/// A blend, with its intervals.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Blended {
    schema: Schema,
    domain: Domain,
    pub(crate) blend: Blend,
    pub(crate) intervals: Intervals,
}

/// How a blend's doubt becomes an interval.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Intervals {
    Student(Student),
    /// Only from a version 1 file.
    Calibration(Calibration),
}

impl Auto {
    pub(crate) fn blended(
        schema: Schema,
        domain: Domain,
        blend: Blend,
        intervals: Intervals,
    ) -> Result<Self> {
        blend.check(&schema)?;
        match &intervals {
            Intervals::Student(student) => student.check()?,
            Intervals::Calibration(calibration) => calibration.check()?,
        }
        Ok(Self::from(Chosen::Blended(Blended {
            domain: domain.for_schema(&schema)?,
            schema,
            blend,
            intervals,
        })))
    }

    /// Adds what was learnt from the recipe alone, which must take this model's other inputs, in order.
    pub(crate) fn with_recipe(self, recipe: FromRecipe) -> Result<Self> {
        let schema = self.schema();
        let set = (0..schema.inputs().len()).filter(|input| !schema.measurements().contains(input));
        let set: Vec<_> = set.map(|input| schema.inputs()[input].clone()).collect();
        ensure!(
            recipe.model.schema().inputs() == set
                && recipe.of_measurements.len() == schema.measurements().len()
                && recipe.of_measurements.iter().all(|(model, _)| model.schema().inputs() == set),
            InvalidData,
            "the model of the recipe does not fit the schema"
        );
        Ok(Self { recipe: Some(Box::new(recipe)), ..self })
    }

    /// The physical learner's model, if that is what was chosen. It gives a mix's [material](Slab::material).
    pub fn slab(&self) -> Option<&Slab> {
        match &self.chosen {
            Chosen::Physical(slab) => Some(slab),
            Chosen::Blended(_) => None,
        }
    }

    fn chosen(&self) -> &dyn Predict {
        match &self.chosen {
            Chosen::Physical(slab) => slab,
            Chosen::Blended(blended) => blended,
        }
    }
}

impl Predict for Auto {
    crate::model::delegate!(but for the recipe |self| self.chosen());

    fn recipe(&self) -> Option<Recipe<'_>> {
        let FromRecipe { model, of_measurements } = self.recipe.as_deref()?;
        let each =
            of_measurements.iter().map(|(process, is_logarithm)| (process as _, *is_logarithm));
        Some(Recipe { model, of_measurements: each.collect() })
    }
}

impl Predict for Blended {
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
        self.blend.estimates(self.schema.inputs().len(), rows).write_doubts(doubts);
    }

    fn margins(&self, rows: &[f64], level: f64, margins: &mut [f64]) -> Result<()> {
        match &self.intervals {
            Intervals::Student(student) => {
                self.doubt(rows, margins);
                student.widen(level, margins)
            }
            Intervals::Calibration(calibration) => calibration.margins(self, rows, level, margins),
        }
    }

    fn bounds(&self, rows: &[f64], level: f64, bounds: &mut [[f64; 2]]) -> Result<()> {
        match &self.intervals {
            Intervals::Student(student) => student.bounds(
                self.blend.estimates(self.schema.inputs().len(), rows),
                level,
                bounds,
            ),
            Intervals::Calibration(_) => bounds_of_margins(self, rows, level, bounds),
        }
    }
}
