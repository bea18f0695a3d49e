//! A small problem given only by its residuals.

use ndarray::Array2;

use super::{Damping, Decay, LeastSquares, Lm, Rules, dot, minimize};
use crate::linalg::PureRust;

/// A function that writes residuals, differentiated by central differences.
pub(crate) struct Curve<F> {
    function: F,
    residuals: Vec<f64>,
    /// A parameter smaller than this is stepped as if it were this large.
    least_size: f64,
}

impl<F: FnMut(&[f64], &mut [f64])> Curve<F> {
    pub(crate) fn new(len: usize, least_size: f64, function: F) -> Self {
        Self { function, residuals: vec![0.0; len], least_size }
    }

    /// Moves `x` to the nearest minimum, and returns the cost there.
    pub(crate) fn fit(&mut self, x: &mut [f64], epochs: usize) -> f64 {
        let mut lm = Lm::new(self, &PureRust, x.len(), Damping::GainRatio, Decay::None).scaled();
        minimize(&mut lm, x, Rules::epochs(epochs), |_, _| None);
        self.cost(x)
    }

    fn residuals(&mut self, x: &[f64]) -> &[f64] {
        (self.function)(x, &mut self.residuals);
        &self.residuals
    }
}

impl<F: FnMut(&[f64], &mut [f64])> LeastSquares for Curve<F> {
    fn len(&self) -> usize {
        self.residuals.len()
    }

    fn cost(&mut self, x: &[f64]) -> f64 {
        let residuals = self.residuals(x);
        dot(residuals, residuals)
    }

    fn normal_equations(&mut self, x: &[f64], gram: &mut Array2<f64>, gradient: &mut [f64]) {
        let mut moved = x.to_vec();
        let mut column = |i: usize| -> Vec<f64> {
            let step = 6e-6 * x[i].abs().max(self.least_size);
            moved[i] = x[i] + step;
            let above = self.residuals(&moved).to_vec();
            moved[i] = x[i] - step;
            let slopes = above
                .iter()
                .zip(self.residuals(&moved))
                .map(|(above, below)| (above - below) / (2.0 * step))
                .collect();
            moved[i] = x[i];
            slopes
        };
        let jacobian: Vec<_> = (0..x.len()).map(&mut column).collect();
        let residuals = self.residuals(x);
        for (i, column) in jacobian.iter().enumerate() {
            gradient[i] = dot(column, residuals);
            for j in i..x.len() {
                gram[[i, j]] = dot(column, &jacobian[j]);
            }
        }
    }
}
