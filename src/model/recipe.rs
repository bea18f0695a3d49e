//! What a model knows before a specimen has been made.

use super::{Interval, Predict};
use crate::Result;
use crate::error::ensure;

/// A model's answers from the inputs that a laboratory sets, without those that it
/// [measures](crate::dataset::Schema::measurements) on a specimen.
///
/// ```
/// use emishield::prelude::*;
///
/// let table = "fibre_pct,density_g_cm3,se_db\n0,2.2,3\n0.5,2.17,11\n1,2.15,20\n1.5,2.11,26\n2,2.1,31\n3,2.04,38";
/// let model = Auto::trainer().fit(&Table::parse(table)?.dataset("se_db")?)?.model;
///
/// let recipe = model.recipe().unwrap();
/// assert!((recipe.model().predict_one(&[1.2])? - 22.5).abs() < 1.5);
/// assert!((recipe.measurements(&[1.2], 0.9)?[0].value - 2.135).abs() < 0.02);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone)]
pub struct Recipe<'a> {
    pub(crate) model: &'a dyn Predict,
    /// A model of each measured input on the same inputs, with whether it predicts the logarithm.
    pub(crate) of_measurements: Vec<(&'a dyn Predict, bool)>,
}

impl<'a> Recipe<'a> {
    /// The model of the target. Its intervals include whatever the measurements might turn out to be.
    pub fn model(&self) -> &'a dyn Predict {
        self.model
    }

    /// What each measured input would be on a specimen of one of that model's rows, inside the data or not.
    pub fn measurements(&self, row: &[f64], level: f64) -> Result<Vec<Interval>> {
        self.model.schema().check_row(row)?;
        let expected = |&(model, is_logarithm): &(&dyn Predict, bool)| {
            let (mut value, mut bounds) = ([0.0], [[0.0; 2]]);
            model.evaluate(row, &mut value);
            model.bounds(row, level, &mut bounds)?;
            let restore = |value: f64| if is_logarithm { value.min(230.0).exp() } else { value };
            ensure!(value[0].is_finite(), Numerical, "the model has no finite value here");
            Interval::new(restore(value[0]), bounds[0].map(restore))
        };
        self.of_measurements.iter().map(expected).collect()
    }
}

impl std::fmt::Debug for Recipe<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Recipe").field("schema", self.model.schema()).finish_non_exhaustive()
    }
}
