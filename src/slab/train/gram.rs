//! What specimens' readings say of their properties, once the slab formula is linearised.

use std::cell::Cell;

use fearless_simd::{Level, dispatch, prelude::*};

use super::readings::{Reading, Specimens};
use crate::numeric::kernel::eight::{dot, four_dots};
use crate::numeric::kernel::functions::ln;
use crate::numeric::kernel::{Eight, with_scratch};
use crate::slab::properties::{COUNT, Conditions, Materials, OWN_RIPPLES, RIPPLE, ripple_growth};

/// The properties that scatter among batches and specimens. They are the first ones.
pub(super) const SCATTERED: usize = RIPPLE + OWN_RIPPLES;
/// Readings whose products are summed in the registers before they go to memory.
const BLOCK: usize = 16;

/// The standard deviations of the scatter at one level: in ln σ, in ln(ε′ - 1), in dB and in each ripple.
pub(super) type Deviations = [f64; 4];

/// The variance of each property that scatters, for specimens of this SE.
#[inline(always)]
pub(super) fn variances(deviations: &Deviations, se_db: Eight) -> [Eight; SCATTERED] {
    let ripple = ripple_growth(se_db) * deviations[RIPPLE];
    let mut variances = [ripple * ripple; SCATTERED];
    for property in 0..RIPPLE {
        variances[property] = Eight::all(deviations[property].powi(2));
    }
    variances
}

/// Eight Gaussian likelihoods of N - 1 properties z. With u = (z, -1), each one's logarithm is
/// -(uᵀ·S·u + `log_determinant`)/2. From readings y ≈ J·z, S is (J, y)ᵀ(J, y).
#[derive(Clone)]
pub(super) struct Gram<const N: usize, const LEN: usize> {
    /// The upper triangle of S, row by row.
    sums: [Eight; LEN],
    pub(super) log_determinant: Eight,
}

const fn triangle(order: usize) -> usize {
    order * (order + 1) / 2
}

/// Over all the properties.
pub(super) type Full = Gram<{ COUNT + 1 }, { triangle(COUNT + 1) }>;
/// Over the departures of those that scatter.
pub(super) type Departures = Gram<{ SCATTERED + 1 }, { triangle(SCATTERED + 1) }>;

impl<const N: usize, const LEN: usize> Gram<N, LEN> {
    pub(super) const ZERO: Self = Self { sums: [Eight::ZERO; LEN], log_determinant: Eight::ZERO };

    /// Where the diagonal entry of a row is.
    #[inline(always)]
    fn start(row: usize) -> usize {
        LEN - triangle(N - row)
    }

    #[inline(always)]
    pub(super) fn sum(&self, i: usize, j: usize) -> &Eight {
        &self.sums[Self::start(i.min(j)) + i.abs_diff(j)]
    }

    /// Makes this the likelihood for so many readings whose own errors have this precision, and not 1.
    #[inline(always)]
    pub(super) fn weigh<S: Simd>(&mut self, simd: S, readings: Eight, precision: Eight) {
        for sum in &mut self.sums {
            *sum = (sum.load(simd) * precision.load(simd)).into();
        }
        self.log_determinant -= readings * Eight::from(ln(precision.load(simd)));
    }

    /// Makes this the likelihood of the mean about which the properties scatter with these variances.
    #[inline(always)]
    pub(super) fn scatter<S: Simd>(&mut self, simd: S, variances: &[Eight; SCATTERED]) {
        let mut determinant = Eight::all(1.0).load(simd);
        let mut pivot = [Eight::ZERO; N];
        for (property, variance) in variances.iter().enumerate() {
            for (other, entry) in pivot.iter_mut().enumerate() {
                *entry = *self.sum(property, other);
            }
            let growth = variance.load(simd).mul_add(pivot[property].load(simd), 1.0);
            determinant *= growth;
            let share = -variance.load(simd) / growth;
            for row in 0..N {
                let factor = pivot[row].load(simd) * share;
                for (sum, other) in
                    self.sums[Self::start(row)..][..N - row].iter_mut().zip(&pivot[row..])
                {
                    *sum = factor.mul_add(other.load(simd), sum.load(simd)).into();
                }
            }
        }
        self.log_determinant += ln(determinant).into();
    }

    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, simd: S, other: &Self) {
        for (sum, other) in self.sums.iter_mut().zip(&other.sums) {
            *sum = (sum.load(simd) + other.load(simd)).into();
        }
        self.log_determinant += other.log_determinant;
    }

    /// Adds the readings, linearised `at` some properties. `miss` gives y from the slopes, and from
    /// how far a reading is above the formula.
    fn add_readings(
        &mut self,
        readings: &[Reading],
        at: &Materials,
        conditions: &Conditions,
        miss: impl Fn(&Materials, Eight) -> Eight,
    ) {
        thread_local!(static COLUMNS: Cell<Vec<[Eight; BLOCK]>> = const { Cell::new(Vec::new()) });
        let mut slopes = [Eight::ZERO; COUNT];
        with_scratch(&COLUMNS, N, [Eight::ZERO; BLOCK], |columns| {
            dispatch!(Level::new(), simd => for block in readings.chunks(BLOCK) {
                for (place, Reading { points, se_db, present }) in block.iter().enumerate() {
                    let above = *se_db - points.linearize(at, conditions, &mut slopes);
                    for (column, slope) in columns[..N - 1].iter_mut().zip(&slopes) {
                        column[place] = (slope.load(simd) * present.load(simd)).into();
                    }
                    columns[N - 1][place] = miss(&slopes, above) * *present;
                }
                for row in 0..N {
                    let own = &columns[row][..block.len()];
                    let (fours, rest) = self.sums[Self::start(row)..][..N - row].as_chunks_mut::<4>();
                    let (their_columns, last_columns) = columns[row..].as_chunks::<4>();
                    for (sums, [a, b, c, d]) in fours.iter_mut().zip(their_columns) {
                        for (sum, product) in sums.iter_mut().zip(four_dots(simd, own, [a, b, c, d])) {
                            *sum = (sum.load(simd) + product).into();
                        }
                    }
                    for (sum, other) in rest.iter_mut().zip(last_columns) {
                        *sum = (sum.load(simd) + dot(simd, own, other)).into();
                    }
                }
            })
        });
    }
}

impl Full {
    /// Adds the readings of specimens, with the slab formula linearised `at` some properties.
    pub(super) fn add_specimens(
        &mut self,
        specimens: &Specimens,
        at: &Materials,
        conditions: &Conditions,
    ) {
        self.add_readings(
            &specimens.readings,
            at,
            conditions,
            #[inline(always)]
            |slopes, mut y| {
                for (&slope, &value) in slopes.iter().zip(at) {
                    y += slope * value;
                }
                y
            },
        );
    }

    /// The slope of the log-likelihood by one property or, for `COUNT`, by minus the readings' scale.
    #[inline(always)]
    pub(super) fn slope<S: Simd>(&self, simd: S, property: usize, at: &Materials) -> Eight {
        let mut slope = self.sum(property, COUNT).load(simd);
        for (other, value) in at.iter().enumerate() {
            slope -= self.sum(property, other).load(simd) * value.load(simd);
        }
        slope.into()
    }

    /// The slope of the log-likelihood by each property, and the weighted sum of the squared misses.
    #[inline(always)]
    pub(super) fn misses<S: Simd>(&self, simd: S, at: &Materials) -> (Materials, Eight) {
        let mut slopes = [Eight::ZERO; COUNT];
        for (property, slope) in slopes.iter_mut().enumerate() {
            *slope = self.slope(simd, property, at);
        }
        let squares = self.slope(simd, COUNT, at).load(simd) - dot(simd, &slopes, at);
        (slopes, squares.into())
    }

    /// The likelihood of departures from these properties.
    #[inline(always)]
    pub(super) fn about<S: Simd>(&self, simd: S, properties: &Materials) -> Departures {
        let (slopes, squares) = self.misses(simd, properties);
        let mut departures =
            Departures { sums: [squares; _], log_determinant: self.log_determinant };
        for row in 0..SCATTERED {
            let sums = &mut departures.sums[Departures::start(row)..];
            sums[..SCATTERED - row]
                .copy_from_slice(&self.sums[Self::start(row)..][..SCATTERED - row]);
            sums[SCATTERED - row] = slopes[row];
        }
        departures
    }

    /// For a likelihood that was [scattered](Self::scatter) about `mean`, the likeliest properties.
    #[inline(always)]
    pub(super) fn likeliest<S: Simd>(
        &self,
        simd: S,
        mean: &Materials,
        variances: &[Eight; SCATTERED],
    ) -> Materials {
        let mut likeliest = *mean;
        for (property, &variance) in variances.iter().enumerate() {
            likeliest[property] += variance * self.slope(simd, property, mean);
        }
        likeliest
    }
}

impl Departures {
    /// From the properties `at` which the slab formula is linearised.
    pub(super) fn of(specimens: &Specimens, at: &Materials, conditions: &Conditions) -> Self {
        let mut gram = Self::ZERO;
        gram.add_readings(
            &specimens.readings,
            at,
            conditions,
            #[inline(always)]
            |_, above| above,
        );
        gram
    }

    /// The log-likelihood of no departure.
    #[inline(always)]
    pub(super) fn log_likelihood(&self) -> Eight {
        (*self.sum(SCATTERED, SCATTERED) + self.log_determinant) * -0.5
    }
}
