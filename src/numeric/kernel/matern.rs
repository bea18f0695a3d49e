//! The Matérn 5/2 correlation between one point and many.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use ndarray::ArrayView2;

use super::functions::decay;

/// Values in a vector. A buffer for `n` points must have room for `n + SPARE`.
pub(crate) const SPARE: usize = 8;

/// Features span about 2, so this squared difference is as good as infinite, and keeps the arithmetic finite.
const FAR: f64 = 1e12;

/// Points, held one axis after another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Points {
    axes: Vec<Vec<f64>>,
    /// The greatest squared difference along each axis: any two levels of a category are 1 apart.
    caps: Vec<f64>,
}

impl Points {
    pub(crate) fn new(rows: ArrayView2<'_, f64>, is_category: impl Fn(usize) -> bool) -> Self {
        let padded =
            |axis: ndarray::ArrayView1<'_, f64>| axis.iter().copied().chain([0.0; SPARE]).collect();
        Self {
            axes: rows.columns().into_iter().map(padded).collect(),
            caps: (0..rows.ncols()).map(|axis| if is_category(axis) { 1.0 } else { FAR }).collect(),
        }
    }

    /// Writes the correlation of `point` with each of the points in `range`, and its derivative by
    /// -r²/2, where r² sums each squared difference times its axis's `precision`.
    pub(crate) fn correlate(
        &self,
        point: &[f64],
        precisions: &[f64],
        range: Range<usize>,
        correlations: &mut [f64],
        slopes: &mut [f64],
    ) {
        dispatch!(Level::new(), simd => for start in range.step_by(SPARE) {
            let mut squares = f64x8::splat(simd, 0.0);
            for (axis, &precision) in precisions.iter().enumerate() {
                squares = self.squared_differences(simd, axis, start, point[axis]).mul_add(precision, squares);
            }
            let distance = (squares * 5.0).sqrt();
            let falling = decay(distance);
            let correlation = (squares.mul_add(5.0 / 3.0, distance) + 1.0) * falling;
            correlation.store_slice(&mut correlations[start..][..SPARE]);
            ((distance + 1.0) * falling * (5.0 / 3.0)).store_slice(&mut slopes[start..][..SPARE]);
        });
    }

    /// Adds to each axis's sum the squared differences from `point`, times the `factors` of the points
    /// in `range`. The factors must be 0 just past it.
    pub(crate) fn add_squares(
        &self,
        point: &[f64],
        range: Range<usize>,
        factors: &[f64],
        sums: &mut [f64],
    ) {
        dispatch!(Level::new(), simd => for (axis, sum) in sums.iter_mut().enumerate() {
            let mut total = f64x8::splat(simd, 0.0);
            for start in range.clone().step_by(SPARE) {
                let factors = f64x8::from_slice(simd, &factors[start..][..SPARE]);
                total = self.squared_differences(simd, axis, start, point[axis]).mul_add(factors, total);
            }
            *sum += total.reduce_sum();
        });
    }

    #[inline(always)]
    fn squared_differences<S: Simd>(
        &self,
        simd: S,
        axis: usize,
        start: usize,
        from: f64,
    ) -> f64x8<S> {
        let differences = f64x8::from_slice(simd, &self.axes[axis][start..][..SPARE]) - from;
        f64x8::splat(simd, self.caps[axis]).min(differences * differences)
    }
}
