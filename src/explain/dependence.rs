//! Partial dependence.

use std::fmt;

use crate::Result;
use crate::dataset::{Checked, Column, Samples, aligned};
use crate::model::Predict;
use crate::util::random::Random;
use crate::util::{parallel, text};

/// Enough for a curve that looks smooth.
const POINTS: usize = 25;
/// A mean over more rows than this is taken over a sample of them.
const ROWS: usize = 1000;

/// The mean prediction over some rows, as one input goes through its range.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct PartialDependence {
    /// The input.
    pub input: Column,
    /// The target.
    pub target: Column,
    /// Evenly spaced values of the input, or a category's levels.
    pub points: Vec<DependencePoint>,
}

/// One point of a [`PartialDependence`].
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct DependencePoint {
    /// The input's value.
    pub value: f64,
    /// The mean prediction with every row set to that value.
    pub mean: f64,
    /// The share of those rows that is inside the model's domain. The rest were extrapolated.
    pub share_inside: f64,
}

impl PartialDependence {
    /// Sets the named input of the samples to each value of its range in them.
    pub fn of(model: &dyn Predict, samples: &dyn Samples, input: &str) -> Result<Self> {
        let schema = model.schema();
        let data = aligned(samples, model.schema())?;
        let position = schema.position(input)?;
        let checked = Checked::new(&data)?;
        checked.require(1, "partial dependence")?;
        let ([least, greatest], seen) = (checked.spans[position], &checked.levels_seen[position]);
        let mut values: Vec<_> = if seen.is_empty() {
            ndarray::Array1::linspace(least, greatest, POINTS).to_vec()
        } else {
            (0..seen.len()).filter(|&level| seen[level]).map(|level| level as f64).collect()
        };
        values.dedup();
        let sample =
            data.subset(&Random::new(0, 0).permutation(data.len())[..data.len().min(ROWS)]);
        let point = |index: usize| {
            let mut rows = sample.inputs().to_owned();
            rows.column_mut(position).fill(values[index]);
            let inside = model.predict_each(&rows)?.iter().flatten().count();
            Ok(DependencePoint {
                value: values[index],
                mean: model.extrapolate(&rows)?.sum() / sample.len() as f64,
                share_inside: inside as f64 / sample.len() as f64,
            })
        };
        let points = parallel::map(values.len(), point).into_iter().collect::<Result<_>>()?;
        Ok(Self {
            input: schema.inputs()[position].clone(),
            target: schema.target().clone(),
            points,
        })
    }
}

impl fmt::Display for PartialDependence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.points.iter().map(|point| {
            [
                self.input.show(point.value),
                text::statistic(point.mean),
                format!("{:.0}%", 100.0 * point.share_inside),
            ]
        });
        text::table(f, [self.input.name(), self.target.name(), "in domain"], rows)
    }
}
