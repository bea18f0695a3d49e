//! Quantiles of an even mixture of normal distributions.

use std::f64::consts::TAU;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::functions::decay;

/// The normal tail as a polynomial in 1/(1 + pz) times the density, to 7.5e-8
/// (Abramowitz and Stegun, 26.2.17).
const P: f64 = 0.231_641_9;
const TAIL: [f64; 5] =
    [1.330_274_429, -1.821_255_978, 1.781_477_937, -0.356_563_782, 0.319_381_530];

/// The value that has `chance` below it. `z` is the standard normal value that has. The number of
/// components must be a multiple of 8.
pub(crate) fn quantile(means: &[f64], deviations: &[f64], chance: f64, z: f64) -> f64 {
    /// Newton's steps square their error, so one this small, as a share of the spread, leaves none that shows.
    const LAST_STEP: f64 = 3e-3;
    let Outline { mut low, mut high, mean, deviation } = Outline::of(means, deviations, z);
    if !deviation.is_finite() {
        return f64::NAN;
    }
    let mut x = (mean + z * deviation).max(low).min(high);
    let narrowest = 1e-10 * (high - low);
    for _ in 0..100 {
        let [below, density] = distribution(means, deviations, x);
        *(if below < chance { &mut low } else { &mut high }) = x;
        let step = (chance - below) / density;
        if step.abs() * density.max(deviation.recip()) <= LAST_STEP * chance.min(1.0 - chance) {
            return x + step;
        }
        if high - low <= narrowest || x.is_nan() {
            break;
        }
        x = if (low..high).contains(&(x + step)) { x + step } else { low.midpoint(high) };
    }
    x
}

/// A first look at a mixture.
struct Outline {
    /// The least and the greatest of its components' quantiles, between which its own lies.
    low: f64,
    high: f64,
    mean: f64,
    deviation: f64,
}

impl Outline {
    fn of(means: &[f64], deviations: &[f64], z: f64) -> Self {
        dispatch!(Level::new(), simd => {
            let [mut low, mut high, mut sum, mut squares] =
                [f64::INFINITY, f64::NEG_INFINITY, 0.0, 0.0].map(#[inline(always)] |start| f64x8::splat(simd, start));
            for (own, deviations) in means.chunks_exact(8).zip(deviations.chunks_exact(8)) {
                let (own, deviations) = (f64x8::from_slice(simd, own), f64x8::from_slice(simd, deviations));
                let (quantiles, offsets) = (deviations.mul_add(z, own), own - means[0]);
                (low, high) = (low.min(quantiles), high.max(quantiles));
                sum += offsets;
                squares = offsets.mul_add(offsets, deviations.mul_add(deviations, squares));
            }
            let offset = sum.reduce_sum() / means.len() as f64;
            Self {
                low: low.reduce_min(),
                high: high.reduce_max(),
                mean: means[0] + offset,
                deviation: (squares.reduce_sum() / means.len() as f64 - offset * offset).sqrt(),
            }
        })
    }
}

/// The chance below `x`, and the density there.
fn distribution(means: &[f64], deviations: &[f64], x: f64) -> [f64; 2] {
    dispatch!(Level::new(), simd => {
        let one = f64x8::splat(simd, 1.0);
        let mut chances = f64x8::splat(simd, 0.0);
        let mut densities = chances;
        for (means, deviations) in means.chunks_exact(8).zip(deviations.chunks_exact(8)) {
            let scale = one / f64x8::from_slice(simd, deviations);
            let z = (-f64x8::from_slice(simd, means) + x) * scale;
            let density = decay(z * z * 0.5) * (1.0 / TAU.sqrt());
            let t = one / z.abs().mul_add(P, 1.0);
            let mut series = f64x8::splat(simd, 0.0);
            for coefficient in TAIL {
                series = (series + coefficient) * t;
            }
            let tail = series * density;
            chances += z.simd_lt(0.0).select(tail, one - tail);
            densities = density.mul_add(scale, densities);
        }
        [chances.reduce_sum() / means.len() as f64, densities.reduce_sum() / means.len() as f64]
    })
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn it_finds_quantiles_of_two_distant_modes() {
        // The lowest 5% of the mixture is the lowest 10% of its lower half.
        let means = [0.0, 0.0, 0.0, 0.0, 90.0, 90.0, 90.0, 90.0];
        assert_abs_diff_eq!(
            quantile(&means, &[2.0; 8], 0.05, -1.644_854),
            -2.0 * 1.281_552,
            epsilon = 1e-5
        );
        assert_abs_diff_eq!(quantile(&means, &[2.0; 8], 0.75, 0.674_490), 90.0, epsilon = 1e-5);
    }
}
