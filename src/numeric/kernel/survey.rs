//! One pass over a table, for the gaps in its columns and for their covariance.

use std::cell::Cell;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use ndarray::Array2;

use super::{LANES, Lanes, transpose, with_scratch};

thread_local!(static STRIP: Cell<Vec<Lanes>> = const { Cell::new(Vec::new()) });

/// A column, and what takes its range onto 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Axis {
    pub(crate) input: usize,
    pub(crate) least: f64,
    /// The reciprocal of the range.
    pub(crate) scale: f64,
}

/// What the pass found, with every value as a share of its column's range.
pub(crate) struct Survey {
    /// Each axis that has a gap, with the values on either side of it.
    pub(crate) gaps: Vec<(Axis, [f64; 2])>,
    pub(crate) means: Vec<f64>,
    /// The upper triangle.
    pub(crate) covariance: Array2<f64>,
}

impl Survey {
    /// Looks along all the `axes` for gaps that are wider than `least_gap`, which is over a half. The moments
    /// are those of the first `joint` axes. `visit` sees each strip, and whether it is time to prune a search.
    #[inline(always)]
    pub(crate) fn of(
        rows: &[f64],
        width: usize,
        axes: &[Axis],
        joint: usize,
        least_gap: f64,
        mut visit: impl FnMut(&[Lanes], bool),
    ) -> Self {
        let count = rows.len() / width;
        with_scratch(&STRIP, width + joint, Lanes::ZERO, |scratch| {
            let (strip, shares) = scratch.split_at_mut(width);
            dispatch!(Level::new(), simd => {
                let mut middles = Middles::new(simd, axes);
                let mut moments = Moments::new(simd, &axes[..joint]);
                for (index, start) in (0..count).step_by(LANES).enumerate() {
                    transpose(simd.level(), &rows[start * width..], strip);
                    // Ordinary data soon shows that it has no gap and no empty corner.
                    let prune = (index + 1).is_power_of_two();
                    middles.add(simd, strip);
                    if prune {
                        middles.0.retain(|(_, nearest)| gap(nearest, least_gap).is_some());
                    }
                    moments.add(simd, strip, count - start, shares);
                    visit(strip, prune);
                }
                let gaps = middles.0.iter().filter_map(|(axis, own)| Some((*axis, gap(own, least_gap)?)));
                let (means, covariance) = moments.finish(count);
                Self { gaps: gaps.collect(), means, covariance }
            })
        })
    }
}

/// The values nearest to the middle of each range, from below and above, as shares of the range.
/// A gap takes up more than half of a range, so it must hold the middle.
struct Middles<S: Simd>(Vec<(Axis, [f64x8<S>; 2])>);

impl<S: Simd> Middles<S> {
    #[inline(always)]
    fn new(simd: S, axes: &[Axis]) -> Self {
        let ends = [f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0)];
        Self(axes.iter().map(|&axis| (axis, ends)).collect())
    }

    #[inline(always)]
    fn add(&mut self, simd: S, strip: &[Lanes]) {
        for (axis, [below, above]) in &mut self.0 {
            for share in ((strip[axis.input].load(simd) - axis.least) * axis.scale).parts() {
                let is_below = share.simd_lt(0.5);
                (*below, *above) = (
                    is_below.select(share.max(*below), *below),
                    is_below.select(*above, share.min(*above)),
                );
            }
        }
    }
}

/// The empty stretch about the middle, if it is wide enough.
fn gap<S: Simd>([below, above]: &[f64x8<S>; 2], least_gap: f64) -> Option<[f64; 2]> {
    let below = below.into_iter().fold(0.0, f64::max);
    let above = above.into_iter().fold(1.0, f64::min);
    (above - below > least_gap).then_some([below, above])
}

/// Sums of the inputs and of their products, with each input as a share of its range.
struct Moments<'a, S: Simd> {
    axes: &'a [Axis],
    /// For each input, its products with the earlier ones and with itself, then its sum.
    sums: Vec<f64x8<S>>,
}

impl<'a, S: Simd> Moments<'a, S> {
    #[inline(always)]
    fn new(simd: S, axes: &'a [Axis]) -> Self {
        Self { axes, sums: vec![f64x8::splat(simd, 0.0); axes.len() * (axes.len() + 3) / 2] }
    }

    #[inline(always)]
    fn add(&mut self, simd: S, strip: &[Lanes], rows: usize, shares: &mut [Lanes]) {
        let mut present = Lanes([1.0; LANES]);
        if rows < LANES {
            present.0[rows..].fill(0.0);
        }
        let (present, mut start) = (present.load(simd), 0);
        for (i, axis) in self.axes.iter().enumerate() {
            let share = (strip[axis.input].load(simd) - axis.least) * (present * axis.scale);
            let sums = &mut self.sums[start..][..i + 2];
            shares[i].store(share);
            for (sum, other) in sums.iter_mut().zip(&shares[..=i]) {
                *sum = share.dot(other.load(simd), *sum);
            }
            sums[i + 1] += share.fold();
            start += i + 2;
        }
    }

    #[inline(always)]
    fn finish(&self, rows: usize) -> (Vec<f64>, Array2<f64>) {
        let mut means = Vec::with_capacity(self.axes.len());
        let mut covariance = Array2::zeros([self.axes.len(); 2]);
        let per_row = 1.0 / rows as f64;
        for i in 0..self.axes.len() {
            let sums = &self.sums[i * (i + 3) / 2..];
            means.push(sums[i + 1].reduce_sum() * per_row);
            for j in 0..=i {
                covariance[[j, i]] = sums[j].reduce_sum() * per_row - means[i] * means[j];
            }
        }
        (means, covariance)
    }
}
