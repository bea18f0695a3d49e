//! What specimens' readings say of their properties, once the slab formula is linearised.
//!
//! The scatter at each level is integrated out on the way up from the readings to the mix. On the way
//! down, the posterior of the mix's properties gives that of each batch's and each specimen's.

use std::cell::Cell;

use fearless_simd::{Level, dispatch, prelude::*};

use super::readings::{Reading, Specimens};
use super::scales::{SCATTERED, Score};
use crate::numeric::kernel::eight::{dot, four_dots};
use crate::numeric::kernel::functions::ln;
use crate::numeric::kernel::{Eight, with_scratch};
use crate::slab::properties::{COUNT, Conditions, Materials, RIPPLE};

/// The properties, and the readings.
const ORDER: usize = COUNT + 1;
const TRIANGLE: usize = ORDER * (ORDER + 1) / 2;
const _: () = assert!(COUNT.is_multiple_of(4), "the properties are taken four at a time");
/// Readings whose products are summed in the registers before they go to memory.
const BLOCK: usize = 16;

/// How far each property that scatters lies from the mean of its level.
pub(super) type Departures = [Eight; SCATTERED];

/// Eight Gaussian likelihoods of the properties z. With u = (z, -1), each one's logarithm is
/// -(uᵀ·S·u + `log_determinant`)/2. From readings y ≈ J·z, S is (J, y)ᵀ(J, y).
#[derive(Clone)]
pub(super) struct Gram {
    /// The upper triangle of S, row by row.
    sums: [Eight; TRIANGLE],
    pub(super) log_determinant: Eight,
}

/// What it takes to put back the scatter that was integrated out of a [`Gram`].
pub(super) struct Eliminated {
    variances: [Eight; SCATTERED],
    /// Each property's row of S, just after its scatter was integrated out.
    rows: [[Eight; ORDER]; SCATTERED],
}

/// The Gaussian posterior of eight specimens' properties.
#[derive(Clone)]
pub(super) struct Moments {
    pub(super) mean: Materials,
    pub(super) covariance: [Materials; COUNT],
}

/// Where the diagonal entry of a row is.
#[inline(always)]
fn start(row: usize) -> usize {
    TRIANGLE - (ORDER - row) * (ORDER - row + 1) / 2
}

impl Gram {
    pub(super) const ZERO: Self =
        Self { sums: [Eight::ZERO; TRIANGLE], log_determinant: Eight::ZERO };

    /// Of readings with an error of 1 dB, with the slab formula linearised `at` some properties.
    pub(super) fn of(specimens: &Specimens, at: &Materials, conditions: &Conditions) -> Self {
        thread_local!(static COLUMNS: Cell<Vec<[Eight; BLOCK]>> = const { Cell::new(Vec::new()) });
        let mut gram = Self::ZERO;
        let mut slopes = [Eight::ZERO; COUNT];
        with_scratch(&COLUMNS, ORDER, [Eight::ZERO; BLOCK], |columns| {
            dispatch!(Level::new(), simd => for block in specimens.readings.chunks(BLOCK) {
                for (place, Reading { points, se_db, present }) in block.iter().enumerate() {
                    let above = *se_db - points.linearize(at, conditions, &mut slopes);
                    for (column, slope) in columns.iter_mut().zip(&slopes) {
                        column[place] = (slope.load(simd) * present.load(simd)).into();
                    }
                    columns[COUNT][place] = (above + Eight::from(dot(simd, &slopes, at))) * *present;
                }
                for row in 0..ORDER {
                    let column = &columns[row][..block.len()];
                    let (fours, rest) = gram.sums[start(row)..][..ORDER - row].as_chunks_mut::<4>();
                    let (their_columns, last_columns) = columns[row..].as_chunks::<4>();
                    for (sums, [a, b, c, d]) in fours.iter_mut().zip(their_columns) {
                        for (sum, product) in sums.iter_mut().zip(four_dots(simd, column, [a, b, c, d])) {
                            *sum = (sum.load(simd) + product).into();
                        }
                    }
                    for (sum, other) in rest.iter_mut().zip(last_columns) {
                        *sum = (sum.load(simd) + dot(simd, column, other)).into();
                    }
                }
            })
        });
        gram
    }

    #[inline(always)]
    pub(super) fn sum(&self, i: usize, j: usize) -> &Eight {
        &self.sums[start(i.min(j)) + i.abs_diff(j)]
    }

    /// Makes the readings speak for a value of one property that is lower by `step`.
    pub(super) fn lower(&mut self, property: usize, step: Eight) {
        let before = *self.sum(property, COUNT);
        for row in 0..COUNT {
            let change = *self.sum(row, property) * step;
            self.sums[start(row) + COUNT - row] -= change;
        }
        let after = *self.sum(property, COUNT);
        self.sums[start(COUNT)] -= (before + after) * step;
    }

    /// Becomes the likelihood of so many `readings` whose errors have this variance, and not 1.
    #[inline(always)]
    pub(super) fn set_weighed<S: Simd>(
        &mut self,
        simd: S,
        of: &Self,
        readings: Eight,
        variance: Eight,
    ) {
        let precision = (Eight::all(1.0) / variance).load(simd);
        for (sum, unweighed) in self.sums.iter_mut().zip(&of.sums) {
            *sum = (unweighed.load(simd) * precision).into();
        }
        self.log_determinant = readings * Eight::from(ln(variance.load(simd)));
    }

    /// Makes this the likelihood of the mean about which the properties scatter with these variances.
    #[inline(always)]
    pub(super) fn scatter<S: Simd>(
        &mut self,
        simd: S,
        variances: [Eight; SCATTERED],
    ) -> Eliminated {
        let mut determinant = Eight::all(1.0).load(simd);
        let mut rows = [[Eight::ZERO; ORDER]; SCATTERED];
        for (property, (variance, pivot)) in variances.iter().zip(&mut rows).enumerate() {
            for (other, entry) in pivot.iter_mut().enumerate() {
                *entry = *self.sum(property, other);
            }
            let growth = variance.load(simd).mul_add(pivot[property].load(simd), 1.0);
            determinant *= growth;
            let shrinkage = Eight::all(1.0).load(simd) / growth;
            for row in 0..ORDER {
                let shrunk = pivot[row].load(simd) * shrinkage;
                let factor = -variance.load(simd) * shrunk;
                for (sum, other) in self.sums[start(row)..].iter_mut().zip(&pivot[row..]) {
                    *sum = factor.mul_add(other.load(simd), sum.load(simd)).into();
                }
                pivot[row] = shrunk.into();
            }
        }
        self.log_determinant += ln(determinant).into();
        Eliminated { variances, rows }
    }

    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, simd: S, other: &Self) {
        for (sum, other) in self.sums.iter_mut().zip(&other.sums) {
            *sum = (sum.load(simd) + other.load(simd)).into();
        }
        self.log_determinant += other.log_determinant;
    }

    /// The slope of the log-likelihood by each property, and the weighted sum of the squared residuals.
    #[inline(always)]
    pub(super) fn residuals<S: Simd>(&self, simd: S, at: &Materials) -> (Materials, Eight) {
        let mut slopes = [Eight::ZERO; ORDER];
        for (property, slope) in slopes.iter_mut().enumerate() {
            let mut sum = self.sum(property, COUNT).load(simd);
            for (other, value) in at.iter().enumerate() {
                sum -= self.sum(property, other).load(simd) * value.load(simd);
            }
            *slope = sum.into();
        }
        let [slopes @ .., of_readings] = slopes;
        (slopes, (of_readings.load(simd) - dot(simd, &slopes, at)).into())
    }

    /// What the uncertainty of the properties adds to the expected sum of the squared residuals.
    #[inline(always)]
    pub(super) fn trace<S: Simd>(&self, simd: S, covariance: &[Materials; COUNT]) -> Eight {
        let mut trace = Eight::ZERO.load(simd);
        for (row, entries) in covariance.iter().enumerate() {
            let from_diagonal = dot(simd, &entries[row..], &self.sums[start(row)..]);
            trace += from_diagonal * 2.0 - (entries[row] * self.sums[start(row)]).load(simd);
        }
        trace.into()
    }
}

impl Eliminated {
    /// Takes the posterior of a mean to that of what scatters about it, and gives the departures' means.
    /// It adds what they say of their standard deviations to the `scores` of this level.
    #[inline(always)]
    pub(super) fn descend<S: Simd>(
        &self,
        simd: S,
        Moments { mean, covariance }: &mut Moments,
        scores: &mut [Score],
    ) -> Departures {
        let mut departures = [Eight::ZERO; SCATTERED];
        for property in (0..SCATTERED).rev() {
            let (row, variance) = (&self.rows[property], self.variances[property]);
            let slope = row[COUNT] - Eight::from(dot(simd, row, mean));
            departures[property] = variance * slope;
            mean[property] += departures[property];

            let mut coupled = [Eight::ZERO; COUNT];
            let rows = covariance.as_chunks::<4>().0;
            for (sums, [a, b, c, d]) in coupled.as_chunks_mut::<4>().0.iter_mut().zip(rows) {
                for (sum, product) in
                    sums.iter_mut().zip(four_dots(simd, &row[..COUNT], [a, b, c, d]))
                {
                    *sum = product.into();
                }
            }
            let determined = variance * (row[property] - Eight::from(dot(simd, row, &coupled)));
            for (other, &coupling) in coupled.iter().enumerate() {
                covariance[property][other] -= variance * coupling;
                covariance[other][property] -= variance * coupling;
            }
            covariance[property][property] += variance - variance * determined;

            let observed = departures[property] * slope;
            for lane in 0..8 {
                scores[property.min(RIPPLE)] += Score::of(observed[lane], determined[lane]);
            }
        }
        departures
    }
}
