//! Any mapping in front of any learner.

use std::fmt;
use std::sync::Arc;

use super::{Domain, Fit, Fitted, Predict, margins_of_bounds};
use crate::Result;
use crate::dataset::{Dataset, Samples, Schema, find_column};
use crate::mapping::Mapping;
use crate::physics::Fixture;

type Fitter = dyn Fn(&[f64]) -> Result<Arc<dyn Mapping>> + Send + Sync;

/// A learner that sees some columns through [`Mapping`]s, each fitted on the training rows only.
/// The model still takes and gives physical units; the report is the learner's own, in mapped ones.
///
/// ```
/// use emishield::{mapping::Mapping, model::Remap, prelude::*};
///
/// #[derive(Debug)]
/// struct Decades;
///
/// impl Mapping for Decades {
///     fn forward(&self, values: &mut [f64]) {
///         values.iter_mut().for_each(|v| *v = v.log10());
///     }
///     fn inverse(&self, values: &mut [f64]) {
///         values.iter_mut().for_each(|v| *v = 10f64.powf(*v));
///     }
/// }
///
/// let schema = Schema::new(["x"], "y")?;
/// let data = Dataset::from_rows(schema, &[[1.0], [2.0], [3.0], [4.0]], &[3.0, 12.0, 27.0, 48.0])?;
/// let power_law = Remap::new(Linear::trainer()).column("x", |_| Ok(Decades)).column("y", |_| Ok(Decades));
/// approx::assert_relative_eq!(power_law.fit(&data)?.model.predict_one(&[2.5])?, 18.75, max_relative = 1e-12);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Remap<F> {
    learner: F,
    columns: Vec<(String, Arc<Fitter>)>,
}

/// The model that [`Remap`] trains. The model file cannot hold it, as it cannot hold its mappings.
#[derive(Clone, Debug)]
pub struct Remapped<M> {
    model: M,
    domain: Domain,
    mappings: Vec<(usize, Arc<dyn Mapping>)>,
}

impl<F: Fit> Remap<F> {
    /// Wraps a learner.
    pub fn new(learner: F) -> Self {
        Self { learner, columns: Vec::new() }
    }

    /// Maps an input or the target. `fit` makes the mapping from the column's training values.
    pub fn column<M: Mapping + 'static>(
        mut self,
        name: &str,
        fit: impl Fn(&[f64]) -> Result<M> + Send + Sync + 'static,
    ) -> Self {
        self.columns.push((name.to_owned(), Arc::new(move |values| Ok(Arc::new(fit(values)?)))));
        self
    }
}

impl<F: Fit> Fit for Remap<F> {
    type Model = Remapped<F::Model>;
    type Report = F::Report;

    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<Self::Model, Self::Report>> {
        self.fit_repeat(samples, 0)
    }

    fn fit_repeat(
        &self,
        samples: &dyn Samples,
        repeat: u64,
    ) -> Result<Fitted<Self::Model, Self::Report>> {
        let mut data = Dataset::from_samples(samples)?;
        let mut mappings = Vec::new();
        for (name, fit) in &self.columns {
            let column = find_column(data.schema().columns(), name)?;
            let mut values = data.values(column).to_vec();
            let mapping = fit(&values).map_err(|error| error.at(name))?;
            mapping.forward(&mut values);
            let mut inputs = data.inputs().to_owned();
            let mut targets = data.targets().to_owned();
            let mut place = if column < inputs.ncols() {
                inputs.column_mut(column)
            } else {
                targets.view_mut()
            };
            place.assign(&ndarray::aview1(&values));
            data = data
                .with_values(data.schema().clone(), inputs, targets)
                .map_err(|error| error.at("after mapping"))?;
            mappings.push((column, mapping));
        }
        let Fitted { model, report } = self.learner.fit_repeat(&data, repeat)?;
        let is_mapped = |column| mappings.iter().any(|(mapped, _)| *mapped == column);
        let domain = Domain::learn(samples)?.with_reach_of(model.domain(), is_mapped);
        Ok(Fitted { model: Remapped { model, domain, mappings }, report })
    }
}

impl<F: fmt::Debug> fmt::Debug for Remap<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns: Vec<_> = self.columns.iter().map(|(name, _)| name).collect();
        f.debug_struct("Remap").field("learner", &self.learner).field("columns", &columns).finish()
    }
}

impl<M: Predict> Remapped<M> {
    /// The rows as the inner model takes them.
    fn mapped(&self, rows: &[f64]) -> Vec<f64> {
        let width = self.schema().inputs().len();
        let mut rows = rows.to_vec();
        for (input, mapping) in self.mappings.iter().filter(|(column, _)| *column < width) {
            let mut values: Vec<_> = rows.chunks_exact(width).map(|row| row[*input]).collect();
            mapping.forward(&mut values);
            rows.chunks_exact_mut(width).zip(values).for_each(|(row, value)| row[*input] = value);
        }
        rows
    }

    /// Brings the inner model's values back to the target's unit.
    fn unmap(&self, values: &mut [f64]) {
        let target = self.schema().inputs().len();
        for (_, mapping) in self.mappings.iter().rev().filter(|(column, _)| *column == target) {
            mapping.inverse(values);
        }
    }
}

impl<M: Predict> Predict for Remapped<M> {
    fn schema(&self) -> &Schema {
        self.model.schema()
    }

    fn domain(&self) -> &Domain {
        &self.domain
    }

    fn evaluate(&self, rows: &[f64], values: &mut [f64]) {
        self.evaluate_in(Fixture::FreeSpace, rows, values);
    }

    fn evaluate_in(&self, fixture: Fixture, rows: &[f64], values: &mut [f64]) {
        self.model.evaluate_in(fixture, &self.mapped(rows), values);
        self.unmap(values);
    }

    fn doubt(&self, rows: &[f64], doubts: &mut [f64]) {
        self.model.doubt(&self.mapped(rows), doubts);
    }

    fn margins(&self, rows: &[f64], level: f64, margins: &mut [f64]) -> Result<()> {
        margins_of_bounds(self, rows, level, margins)
    }

    fn bounds(&self, rows: &[f64], level: f64, bounds: &mut [[f64; 2]]) -> Result<()> {
        self.model.bounds(&self.mapped(rows), level, bounds)?;
        self.unmap(bounds.as_flattened_mut());
        // A falling mapping swaps the ends.
        bounds.iter_mut().filter(|[lower, upper]| lower > upper).for_each(|ends| ends.reverse());
        Ok(())
    }
}
