//! Predictions with their uncertainty.

use crate::Result;
use crate::dataset::{Dataset, Samples};
use crate::metrics::{Comparison, Scores};

/// Predictions, with how unsure the model is of each.
#[derive(Clone)]
pub(crate) struct Estimates {
    pub(crate) values: Vec<f64>,
    pub(crate) doubts: Vec<f64>,
}

impl Estimates {
    pub(crate) fn zeros(rows: usize) -> Self {
        Self { values: vec![0.0; rows], doubts: vec![0.0; rows] }
    }

    /// From a model that does not say how unsure it is.
    pub(crate) fn bare(values: Vec<f64>) -> Self {
        Self { doubts: vec![0.0; values.len()], values }
    }

    pub(crate) fn write_doubts(&self, doubts: &mut [f64]) {
        doubts.iter_mut().zip(&self.doubts).for_each(|(doubt, &own)| *doubt = own);
    }

    pub(crate) fn scores(&self, data: &Dataset) -> Result<Scores> {
        Comparison { observed: &data.targets().to_vec(), predicted: &self.values }.scores()
    }
}
