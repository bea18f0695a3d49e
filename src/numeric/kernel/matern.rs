//! Sums of Matérn 5/2 covariances between one point and many.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use ndarray::ArrayView2;

use super::Eight;
use super::functions::decay;

/// Terms that are worked out together. They share the differences, and hide each other's latency.
pub(crate) const TERMS: usize = 3;

/// Features span about 2, so this squared difference is as good as infinite, and keeps the arithmetic finite.
const FAR: f64 = 1e12;

/// Points, eight abreast. Whatever is given or taken for each point is held the same way.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Points {
    /// Each axis of the first eight points, then of the next eight.
    values: Vec<Eight>,
    /// The greatest squared difference along each axis: any two levels of a category are 1 apart.
    caps: Vec<f64>,
}

/// Up to [`TERMS`] Matérn processes. With no precisions, each is a constant.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sum {
    pub(crate) variances: Vec<f64>,
    /// Each term's 1/length², for each axis.
    pub(crate) precisions: Vec<[f64; TERMS]>,
}

/// Calls a method that is generic in the number of a sum's terms.
macro_rules! for_terms {
    ($sum:expr, $self:ident.$method:ident($($argument:expr),*)) => {
        dispatch!(Level::new(), simd => match $sum.variances.len() {
            1 => $self.$method::<_, 1>(simd, $($argument),*),
            2 => $self.$method::<_, 2>(simd, $($argument),*),
            _ => $self.$method::<_, TERMS>(simd, $($argument),*),
        })
    };
}

impl Points {
    pub(crate) fn new(rows: ArrayView2<'_, f64>, is_category: impl Fn(usize) -> bool) -> Self {
        let mut values = vec![Eight::ZERO; rows.nrows().div_ceil(8) * rows.ncols()];
        for ((row, axis), &value) in rows.indexed_iter() {
            values[row / 8 * rows.ncols() + axis][row % 8] = value;
        }
        let caps =
            (0..rows.ncols()).map(|axis| if is_category(axis) { 1.0 } else { FAR }).collect();
        Self { values, caps }
    }

    /// Adds the covariance of `point` with each of the points in `range`.
    pub(crate) fn add_covariances(
        &self,
        sum: &Sum,
        point: &[f64],
        range: Range<usize>,
        covariances: &mut [Eight],
    ) {
        for_terms!(sum, self.covariances(sum, point, range, covariances));
    }

    /// Adds up, over the points in `range` and times their `weights`, each term's correlation with `point`,
    /// and then for each axis its derivative by -r²/2 times the squared difference.
    pub(crate) fn add_derivatives(
        &self,
        sum: &Sum,
        point: &[f64],
        range: Range<usize>,
        weights: &[Eight],
        totals: &mut [[Eight; TERMS]],
    ) {
        for_terms!(sum, self.derivatives(sum, point, range, weights, totals));
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn covariances<S: Simd, const N: usize>(
        &self,
        simd: S,
        sum: &Sum,
        point: &[f64],
        range: Range<usize>,
        covariances: &mut [Eight],
    ) {
        let chunks = range.start / 8..range.end.div_ceil(8);
        for (chunk, covariances) in chunks.clone().zip(&mut covariances[chunks]) {
            let mut total = f64x8::splat(simd, 0.0);
            for (term, &variance) in
                self.terms::<S, N>(simd, sum, point, chunk).iter().zip(&sum.variances)
            {
                total = term.correlation.mul_add(variance, total);
            }
            *covariances = (covariances.load(simd) + within(&range, chunk, total)).into();
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn derivatives<S: Simd, const N: usize>(
        &self,
        simd: S,
        sum: &Sum,
        point: &[f64],
        range: Range<usize>,
        weights: &[Eight],
        totals: &mut [[Eight; TERMS]],
    ) {
        let (by_variance, by_length) = totals.split_first_mut().expect("the variances are first");
        for chunk in range.start / 8..range.end.div_ceil(8) {
            let weights = within(&range, chunk, weights[chunk].load(simd));
            let mut terms = self.terms::<S, N>(simd, sum, point, chunk);
            for (term, total) in terms.iter_mut().zip(&mut *by_variance) {
                *total = term.correlation.mul_add(weights, total.load(simd)).into();
                term.slope *= weights;
            }
            for (axis, totals) in self.axes(point, chunk).zip(&mut *by_length) {
                let squares = squared_differences(simd, axis);
                for (term, total) in terms.iter().zip(totals) {
                    *total = term.slope.mul_add(squares, total.load(simd)).into();
                }
            }
        }
    }

    /// For each axis, eight points' values, the value of `point` and the cap.
    #[inline(always)]
    fn axes(&self, point: &[f64], chunk: usize) -> impl Iterator<Item = ((&Eight, f64), f64)> {
        let own = &self.values[chunk * self.caps.len()..];
        own.iter().zip(point.iter().copied()).zip(self.caps.iter().copied())
    }

    #[inline(always)]
    fn terms<S: Simd, const N: usize>(
        &self,
        simd: S,
        sum: &Sum,
        point: &[f64],
        chunk: usize,
    ) -> [Term<S>; N] {
        let zero = f64x8::splat(simd, 0.0);
        let mut squares = [zero; N];
        for (axis, precisions) in self.axes(point, chunk).zip(&sum.precisions) {
            let own = squared_differences(simd, axis);
            for (total, &precision) in squares.iter_mut().zip(precisions) {
                *total = own.mul_add(precision, *total);
            }
        }
        let mut terms = [Term { correlation: zero, slope: zero }; N];
        for (term, squares) in terms.iter_mut().zip(squares) {
            let distance = (squares * 5.0).sqrt();
            let falling = decay(distance);
            term.correlation = squares.mul_add(5.0 / 3.0, distance + 1.0) * falling;
            term.slope = distance.mul_add(5.0 / 3.0, 5.0 / 3.0) * falling;
        }
        terms
    }
}

/// A correlation, and its derivative by -r²/2, where r² sums each squared difference times its precision.
#[derive(Clone, Copy)]
struct Term<S: Simd> {
    correlation: f64x8<S>,
    slope: f64x8<S>,
}

#[inline(always)]
fn squared_differences<S: Simd>(simd: S, ((values, from), cap): ((&Eight, f64), f64)) -> f64x8<S> {
    let differences = values.load(simd) - from;
    f64x8::splat(simd, cap).min(differences * differences)
}

/// The values of a chunk's points, with 0 for those outside `range`.
#[inline(always)]
fn within<S: Simd>(range: &Range<usize>, chunk: usize, values: f64x8<S>) -> f64x8<S> {
    if range.start <= 8 * chunk && 8 * chunk + 8 <= range.end {
        return values;
    }
    let places = Eight::from_fn(|lane| lane as f64).load(values.simd) + (8 * chunk) as f64;
    let is_inside = places.simd_ge(range.start as f64) & places.simd_lt(range.end as f64);
    is_inside.select(values, f64x8::splat(values.simd, 0.0))
}
