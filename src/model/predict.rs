//! Asking a model.

use ndarray::{Array1, ArrayRef2, Axis};

use super::{Domain, Interval, Recipe};
use crate::dataset::{Dataset, Samples, Schema, aligned, row_major};
use crate::error::{ensure, error};
use crate::metrics::{Comparison, Scores};
use crate::physics::{Fixture, Incidence};
use crate::{Error, Result};

/// Rows that are checked and evaluated together, while they are in the cache.
const BATCH: usize = 512;

/// A model. Inputs are in the order and the physical units of its [`Schema`].
///
/// An implementation gives the first three methods. The `predict` methods decline outside the
/// [`Domain`]; [`extrapolate`](Self::extrapolate) does not.
///
/// ```
/// use emishield::{Predict, ndarray::array, published};
///
/// let model = published::cement_linear();
/// let rows = array![[0.5, 0.3, 1.2, 100.0, 250.0, 1.1], [0.7, 0.3, 1.0, 10.0, 625.0, 1.0]];
///
/// let answers = model.predict_each(&rows)?;
/// assert!(answers[0].is_ok() && answers[1].is_err());
/// assert!(model.predict(&rows).unwrap_err().to_string().starts_with("row 2"));
/// approx::assert_abs_diff_eq!(model.extrapolate(&rows)?[1], -129.2015, epsilon = 1e-9);
/// # Ok::<(), emishield::Error>(())
/// ```
pub trait Predict: Send + Sync {
    /// The inputs and the target.
    fn schema(&self) -> &Schema;

    /// Where the model can answer.
    fn domain(&self) -> &Domain;

    /// Evaluates the model with no checks. `rows` holds one row after another, and `values` has
    /// a place for each.
    fn evaluate(&self, rows: &[f64], values: &mut [f64]);

    /// Evaluates the model as a fixture would measure it, which is how it is scored on that fixture's
    /// rows. A model that has no physics keeps this default, and ignores the fixture.
    fn evaluate_in(&self, fixture: Fixture, rows: &[f64], values: &mut [f64]) {
        let _ = fixture;
        self.evaluate(rows, values);
    }

    /// Writes how unsure the model is of each row, on any scale that starts at 0. Conformal
    /// intervals widen with it. The default is the distance from the centre of the training data.
    fn doubt(&self, rows: &[f64], doubts: &mut [f64]) {
        self.domain().remoteness_of_each(rows, doubts);
    }

    /// Writes the half-width of each row's interval at a `level` such as 0.9, with no check of
    /// the rows. The default fails as [`Unsupported`](crate::ErrorKind::Unsupported).
    fn margins(&self, rows: &[f64], level: f64, margins: &mut [f64]) -> Result<()> {
        let _ = (rows, level, margins);
        Err(error!(
            Unsupported,
            "this model has no intervals; train it through `Conformal`, or use `Auto`"
        ))
    }

    /// Writes the lower and the upper bound of each row's interval, with no check of the rows. The
    /// default puts the [margins](Self::margins) on either side of the value; a model whose intervals
    /// are not symmetric gives this method instead.
    fn bounds(&self, rows: &[f64], level: f64, bounds: &mut [[f64; 2]]) -> Result<()> {
        bounds_of_margins(self, rows, level, bounds)
    }

    /// Evaluates the model for a wave that arrives in this way, with no check of the rows. A model
    /// that has no physics keeps this default, and declines any wave that is not head on.
    fn evaluate_at(&self, incidence: Incidence, rows: &[f64], values: &mut [f64]) -> Result<()> {
        check_head_on(incidence).map(|()| self.evaluate(rows, values))
    }

    /// The [bounds](Self::bounds) for such a wave, with the same default.
    fn bounds_at(
        &self,
        incidence: Incidence,
        rows: &[f64],
        level: f64,
        bounds: &mut [[f64; 2]],
    ) -> Result<()> {
        check_head_on(incidence).and_then(|()| self.bounds(rows, level, bounds))
    }

    /// What the model answers without its [measured inputs](Schema::measurements), if it has any and
    /// learnt to do without them, as `Auto` does. The default is `None`.
    fn recipe(&self) -> Option<Recipe<'_>> {
        None
    }

    /// Predicts one row, or declines with the reason. It does not allocate.
    #[inline]
    fn predict_one(&self, row: &[f64]) -> Result<f64> {
        let (domain, mut value) = (self.domain(), [f64::NAN]);
        if domain.admits(row) {
            self.evaluate(row, &mut value);
        }
        if domain.admits_result(value[0]) { Ok(value[0]) } else { Err(refusal(self, row)) }
    }

    /// Predicts every row, or fails at the first that is declined.
    fn predict(&self, rows: &ArrayRef2<f64>) -> Result<Array1<f64>> {
        let all_inside = self.domain().batch_test();
        in_batches(self, rows, |first, batch, values| {
            if !all_inside(batch, values) {
                for (offset, row) in batch.chunks_exact(rows.ncols()).enumerate() {
                    self.predict_one(row).map_err(|error| at_row(error, first + offset))?;
                }
            }
            Ok(())
        })
    }

    /// Predicts or declines each row by itself.
    fn predict_each(&self, rows: &ArrayRef2<f64>) -> Result<Vec<Result<f64>>> {
        let domain = self.domain();
        let mut answers = Vec::with_capacity(rows.nrows());
        let all_inside = domain.batch_test();
        in_batches(self, rows, |_, batch, values| {
            let all = all_inside(batch, values);
            answers.extend(batch.chunks_exact(rows.ncols()).zip(values).map(|(row, &value)| {
                if all || (domain.admits(row) && domain.admits_result(value)) {
                    Ok(value)
                } else {
                    Err(refusal(self, row))
                }
            }));
            Ok(())
        })?;
        Ok(answers)
    }

    /// Predicts one row with its interval at a `level` such as 0.9, or declines.
    fn predict_interval(&self, row: &[f64], level: f64) -> Result<Interval> {
        let value = self.predict_one(row)?;
        let mut bounds = [[0.0; 2]];
        self.bounds(row, level, &mut bounds)?;
        Interval::new(value, bounds[0])
    }

    /// Predicts each row with its interval, or declines it.
    fn predict_intervals(
        &self,
        rows: &ArrayRef2<f64>,
        level: f64,
    ) -> Result<Vec<Result<Interval>>> {
        let answers = self.predict_each(rows)?;
        let mut bounds = vec![[0.0; 2]; rows.nrows()];
        self.bounds(&row_major(rows.view()), level, &mut bounds)?;
        Ok(answers
            .into_iter()
            .zip(bounds)
            .map(|(value, bounds)| Interval::new(value?, bounds))
            .collect())
    }

    /// Evaluates every row, inside the domain or not. Inputs and results must still be finite.
    fn extrapolate(&self, rows: &ArrayRef2<f64>) -> Result<Array1<f64>> {
        let schema = self.schema();
        let has_category = schema.inputs().iter().any(|column| column.is_category());
        let finite =
            |values: &[f64]| values.iter().fold(true, |all, value| all & value.is_finite());
        in_batches(self, rows, |first, batch, values| {
            if has_category || !finite(batch) || !finite(values) {
                for (offset, (row, &value)) in
                    batch.chunks_exact(rows.ncols()).zip(values).enumerate()
                {
                    schema.check_row(row).map_err(|error| at_row(error, first + offset))?;
                    ensure!(
                        value.is_finite(),
                        Numerical,
                        "row {}: the model has no finite value here",
                        first + offset + 1
                    );
                }
            }
            Ok(())
        })
    }

    /// Scores the model on every sample, inside the domain or not. Columns are matched by name,
    /// and units converted.
    fn score(&self, samples: &dyn Samples) -> Result<Scores> {
        let data = aligned(samples, self.schema())?;
        let predicted = as_measured(self, &data)?;
        Comparison { observed: &row_major(data.targets()), predicted: &predicted }.scores()
    }
}

fn check_head_on(incidence: Incidence) -> Result<()> {
    ensure!(
        incidence.is_normal(),
        Declined,
        "the model has no physics, so it knows only a wave that arrives head on, and not one {incidence}"
    );
    Ok(())
}

/// The model's value for each row of `data`, inside the domain or not, in the data's own fixture.
pub(crate) fn as_measured<M: Predict + ?Sized>(model: &M, data: &Dataset) -> Result<Vec<f64>> {
    let mut values = model.extrapolate(&data.inputs())?.to_vec();
    if !data.fixture().acts_as_free_space() {
        model.evaluate_in(data.fixture(), &row_major(data.inputs()), &mut values);
    }
    Ok(values)
}

/// The [`Predict::margins`] of a model that gives its own [`Predict::bounds`]: the longer side of each interval.
pub(crate) fn margins_of_bounds(
    model: &dyn Predict,
    rows: &[f64],
    level: f64,
    margins: &mut [f64],
) -> Result<()> {
    let mut bounds = vec![[0.0; 2]; margins.len()];
    model.bounds(rows, level, &mut bounds)?;
    model.evaluate(rows, margins);
    for (margin, [lower, upper]) in margins.iter_mut().zip(bounds) {
        *margin = (*margin - lower).max(upper - *margin);
    }
    Ok(())
}

/// Evaluates the rows, and shows each batch to `check` with the position of its first row.
fn in_batches<M: Predict + ?Sized>(
    model: &M,
    rows: &ArrayRef2<f64>,
    mut check: impl FnMut(usize, &[f64], &[f64]) -> Result<()>,
) -> Result<Array1<f64>> {
    model.schema().check_width(rows.ncols())?;
    let mut values = Vec::with_capacity(rows.nrows());
    let mut batch_values = [0.0; BATCH];
    for batch in rows.axis_chunks_iter(Axis(0), BATCH) {
        let batch_values = &mut batch_values[..batch.nrows()];
        let batch = row_major(batch);
        model.evaluate(&batch, batch_values);
        check(values.len(), &batch, batch_values)?;
        values.extend_from_slice(batch_values);
    }
    Ok(values.into())
}

/// Why the model does not answer for this row.
#[cold]
fn refusal<M: Predict + ?Sized>(model: &M, row: &[f64]) -> Error {
    model.schema().check_row(row).err().unwrap_or_else(|| {
        let mut value = [f64::NAN];
        model.evaluate(row, &mut value);
        model.domain().reason(model.schema(), row, value[0])
    })
}

fn at_row(error: Error, position: usize) -> Error {
    error.at(format_args!("row {}", position + 1))
}

/// The intervals of a model whose margins are the same on both sides.
pub(crate) fn bounds_of_margins<M: Predict + ?Sized>(
    model: &M,
    rows: &[f64],
    level: f64,
    bounds: &mut [[f64; 2]],
) -> Result<()> {
    let mut margins = vec![0.0; bounds.len()];
    model.margins(rows, level, &mut margins)?;
    let mut values = vec![0.0; bounds.len()];
    model.evaluate(rows, &mut values);
    write_bounds(&values, &margins, bounds);
    Ok(())
}

/// Puts each margin on either side of its value.
pub(crate) fn write_bounds(values: &[f64], margins: &[f64], bounds: &mut [[f64; 2]]) {
    for ((bounds, value), margin) in bounds.iter_mut().zip(values).zip(margins) {
        *bounds = [value - margin, value + margin];
    }
}
