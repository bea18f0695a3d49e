//! What a specimen's readings say of its properties, once the slab formula is linearised.

use super::readings::Reading;
use crate::numeric::kernel::vectorized;
use crate::slab::properties::{COUNT, OWN_RIPPLES, Physics, Properties, RIPPLE, ripple_growth};

/// The properties that scatter among batches and specimens. They are the first ones.
pub(super) const SCATTERED: usize = RIPPLE + OWN_RIPPLES;

/// The standard deviations of the scatter at one level: in ln σ, in ln(ε′ - 1), in dB and in each ripple.
pub(super) type Deviations = [f64; 4];

/// The variance of each property that scatters, for a specimen of this SE.
#[inline(always)]
pub(super) fn variances(deviations: &Deviations, se_db: f64) -> [f64; SCATTERED] {
    let ripple = deviations[RIPPLE] * ripple_growth(se_db);
    std::array::from_fn(|property| {
        if property < RIPPLE { deviations[property] } else { ripple }.powi(2)
    })
}

/// A Gaussian likelihood of properties z. With u = (z, -1), its logarithm is -(uᵀ·`sums`·u + `log_determinant`)/2.
///
/// From readings y ≈ J·z, the sums are (J, y)ᵀ(J, y).
#[derive(Clone, Copy)]
pub(super) struct Gram<const N: usize> {
    pub(super) sums: [[f64; N]; N],
    pub(super) log_determinant: f64,
}

/// Over all the properties.
pub(super) type Full = Gram<{ COUNT + 1 }>;
/// Over the departures of those that scatter.
pub(super) type Departures = Gram<{ SCATTERED + 1 }>;

impl<const N: usize> Gram<N> {
    pub(super) const ZERO: Self = Self { sums: [[0.0; N]; N], log_determinant: 0.0 };

    /// For readings whose own errors have this standard deviation.
    #[inline(always)]
    pub(super) fn with_noise(mut self, readings: usize, deviation: f64) -> Self {
        let precision = deviation.powi(-2);
        self.sums.as_flattened_mut().iter_mut().for_each(|sum| *sum *= precision);
        self.log_determinant -= readings as f64 * precision.ln();
        self
    }

    /// The likelihood of the mean about which the properties scatter with these variances.
    #[inline(always)]
    pub(super) fn scattered(mut self, variances: &[f64; SCATTERED]) -> Self {
        let mut determinant = 1.0;
        for (property, &variance) in variances.iter().enumerate() {
            let pivot = self.sums[property];
            let growth = 1.0 + variance * pivot[property];
            determinant *= growth;
            for (row, share) in self.sums.iter_mut().zip(pivot) {
                let factor = share * (variance / growth);
                row.iter_mut().zip(pivot).for_each(|(sum, other)| *sum -= factor * other);
            }
        }
        self.log_determinant += determinant.ln();
        self
    }

    #[inline(always)]
    pub(super) fn add(&mut self, other: &Self) {
        self.sums
            .as_flattened_mut()
            .iter_mut()
            .zip(other.sums.as_flattened())
            .for_each(|(sum, other)| *sum += other);
        self.log_determinant += other.log_determinant;
    }
}

impl Full {
    /// Linearises the slab formula `at` some properties.
    pub(super) fn of(readings: &[Reading], at: &Properties, physics: Physics) -> Self {
        let mut gram = Self::ZERO;
        for Reading { point, se_db } in readings {
            let (value, slopes) = point.linearized(at, physics);
            let mut row = [0.0; COUNT + 1];
            row[..COUNT].copy_from_slice(&slopes);
            row[COUNT] = se_db - value + dot(&slopes, at);
            vectorized(
                #[inline(always)]
                || {
                    for (sums, factor) in gram.sums.iter_mut().zip(row) {
                        sums.iter_mut().zip(row).for_each(|(sum, other)| *sum += factor * other);
                    }
                },
            );
        }
        gram
    }

    /// The slope of the log-likelihood by each property, and the weighted sum of the squared misses.
    #[inline(always)]
    pub(super) fn misses(&self, at: &Properties) -> (Properties, f64) {
        let mut slopes = self.sums[COUNT];
        for (row, value) in self.sums.iter().zip(at) {
            slopes.iter_mut().zip(row).for_each(|(slope, sum)| *slope -= sum * value);
        }
        let [slopes @ .., rest] = slopes;
        (slopes, rest - dot(&slopes, at))
    }

    /// The likelihood of departures from these properties.
    pub(super) fn about(&self, properties: &Properties) -> Departures {
        let (slopes, squares) = self.misses(properties);
        let sum = |i: usize, j: usize| match (i < SCATTERED, j < SCATTERED) {
            (true, true) => self.sums[i][j],
            (false, false) => squares,
            _ => slopes[i.min(j)],
        };
        Departures {
            sums: std::array::from_fn(|i| std::array::from_fn(|j| sum(i, j))),
            log_determinant: self.log_determinant,
        }
    }

    /// For a likelihood that was [scattered](Self::scattered) about `mean`, the likeliest properties.
    pub(super) fn likeliest(
        &self,
        mut mean: Properties,
        variances: &[f64; SCATTERED],
    ) -> Properties {
        let (slopes, _) = self.misses(&mean);
        for (property, variance) in variances.iter().enumerate() {
            mean[property] += variance * slopes[property];
        }
        mean
    }
}

impl Departures {
    /// The log-likelihood of no departure.
    pub(super) fn log_likelihood(&self) -> f64 {
        -(self.sums[SCATTERED][SCATTERED] + self.log_determinant) / 2.0
    }
}

#[inline(always)]
fn dot(a: &Properties, b: &Properties) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
