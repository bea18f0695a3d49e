//! Elementary functions on vectors.
//!
//! They are inlined so that they use their caller's instruction set. WebAssembly has only one, and
//! there the inlined copies would overflow the stack of a debug build.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2, TAU};

use fearless_simd::{f64x8, prelude::*, u64x8};

use super::Complex8;

/// The hyperbolic tangent, within 4 ulp. NaN stays NaN.
///
/// With x = u + k·ln 2/2, tanh u is the Padé approximant p/q, and the addition formula gives
/// tanh x = (p + h(p + q))/(q + h(p + q)) with h = (2ᵏ - 1)/2: one division, and no cancellation.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(crate) fn tanh<S: Simd, const N: usize>(x: [f64x8<S>; N]) -> [f64x8<S>; N] {
    // Adding this rounds to an integer, and leaves the exponent field of 2ᵏ/2 in the low bits.
    const ROUND: f64 = (3u64 << 51) as f64 + 1022.0;
    let simd = x[0].simd;
    // Each step is taken for all the vectors before the next, so that their latencies overlap.
    macro_rules! each {
        ($k:ident => $step:expr) => {{
            let mut all = x;
            for $k in 0..N {
                all[$k] = $step;
            }
            all
        }};
    }
    let held = each!(k => f64x8::splat(simd, 20.0).min(x[k].abs()));
    let rounded = each!(k => held[k].mul_add(2.0 / LN_2, ROUND));
    let u = each!(k => (rounded[k] - ROUND).mul_add(-LN_2 / 2.0, held[k]));
    let h = each!(k => f64x8::from_bits(rounded[k].to_bits() << 52) - 0.5);
    let square = each!(k => u[k] * u[k]);
    let p = each!(k => square[k].mul_add(21.0, 1260.0).mul_add(square[k], 10395.0) * u[k]);
    let q = each!(k => (square[k] + 210.0).mul_add(square[k], 4725.0).mul_add(square[k], 10395.0));
    each!(k => h[k].mul_add(p[k] + q[k], p[k]).copysign(x[k]) / h[k].mul_add(p[k] + q[k], q[k]))
}

/// e⁻ˣ for x of -700 or more, to 13 digits. Past 700 it stays at e⁻⁷⁰⁰.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(crate) fn decay<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    /// 1/n!, from the 12th down.
    const SERIES: [f64; 13] = series(12, 1, 1.0);
    // As in `tanh`, with -x = u + k·ln 2.
    const ROUND: f64 = (3u64 << 51) as f64 + 1023.0;
    let x = f64x8::splat(x.simd, 700.0).min(x);
    let rounded = x.mul_add(-1.0 / LN_2, ROUND);
    let u = (rounded - ROUND).mul_sub(-LN_2, x);
    f64x8::from_bits(rounded.to_bits() << 52) * polynomial(u, &SERIES)
}

/// eˣ, to 13 digits. It is held below e¹⁵⁰, so that a product of a few stays finite.
#[inline(always)]
pub(crate) fn exp<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    decay(-f64x8::splat(x.simd, 150.0).min(x))
}

/// The natural logarithm, to 15 digits. It is NaN unless x is positive and finite.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(crate) fn ln<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    /// 2/n for odd n: ln m = 2·artanh((m - 1)/(m + 1)).
    const SERIES: [f64; 10] = [
        2.0 / 19.0,
        2.0 / 17.0,
        2.0 / 15.0,
        2.0 / 13.0,
        2.0 / 11.0,
        2.0 / 9.0,
        2.0 / 7.0,
        2.0 / 5.0,
        2.0 / 3.0,
        2.0,
    ];
    const TWO_TO_52: f64 = (1u64 << 52) as f64;
    // With x = 2ᵏ·m and m from √½ up to √2, this is the exponent field of 2ᵏ.
    let field: u64x8<S> = (x.to_bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits())) >> 52;
    let k = f64x8::from_bits(field + TWO_TO_52.to_bits()) - (TWO_TO_52 + 1023.0);
    let m = f64x8::from_bits(x.to_bits() + 1f64.to_bits() - (field << 52));
    let s = (m - 1.0) / (m + 1.0);
    let logarithm = k.mul_add(LN_2, s * polynomial(s * s, &SERIES));
    (x.simd_gt(0.0) & x.simd_lt(f64::INFINITY)).select(logarithm, f64x8::splat(x.simd, f64::NAN))
}

/// cos θ + j·sin θ, to within the rounding of θ itself.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(crate) fn rotation<S: Simd>(angle: f64x8<S>) -> Complex8<S> {
    const COSINE: [f64; 9] = series(16, 2, -1.0);
    const SINE: [f64; 8] = series(15, 2, -1.0);
    let turns = angle * (1.0 / TAU);
    let quarter = (turns - turns.round_ties_even()) * FRAC_PI_2;
    let square = quarter * quarter;
    let root =
        Complex8 { re: polynomial(square, &COSINE), im: polynomial(square, &SINE) * quarter };
    (root * root) * (root * root)
}

/// The coefficients 1/n! of a Taylor series, from n = `last` down by `step`. Each is `sign` times
/// the sign of the next, and the final one is positive.
const fn series<const N: usize>(last: usize, step: usize, sign: f64) -> [f64; N] {
    let mut coefficients = [0.0; N];
    let (mut n, mut term) = (0, 1.0);
    while n <= last {
        if (last - n).is_multiple_of(step) {
            coefficients[(last - n) / step] = term;
            term *= sign;
        }
        n += 1;
        term /= n as f64;
    }
    coefficients
}

/// The polynomial with these coefficients, the highest first. Its even and odd parts overlap in time.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: f64x8<S>, coefficients: &[f64; N]) -> f64x8<S> {
    let square = x * x;
    let mut parts = [f64x8::splat(x.simd, coefficients[0]), f64x8::splat(x.simd, coefficients[1])];
    for place in 2..N {
        parts[place % 2] = parts[place % 2].mul_add(square, coefficients[place]);
    }
    parts[N % 2].mul_add(x, parts[(N + 1) % 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(level: fearless_simd::Level, x: f64) -> f64 {
        fearless_simd::dispatch!(level, simd => tanh([f64x8::splat(simd, x)])[0][3])
    }

    #[test]
    fn decay_agrees_with_the_standard_library_on_every_level() {
        for level in crate::numeric::kernel::levels() {
            for x in (-69_000..69_000).map(|i| f64::from(i) * 1.000_1e-2) {
                let value =
                    fearless_simd::dispatch!(level, simd => decay(f64x8::splat(simd, x))[3]);
                approx::assert_relative_eq!(value, (-x).exp(), epsilon = 0.0, max_relative = 1e-13);
            }
        }
    }

    #[test]
    fn ln_and_rotation_agree_with_the_standard_library_on_every_level() {
        for level in crate::numeric::kernel::levels() {
            let at = |x: f64| {
                fearless_simd::dispatch!(level, simd => {
                    let (x, angle) = (f64x8::splat(simd, x), f64x8::splat(simd, x.ln()));
                    [ln(x)[3], rotation(angle).re[3], rotation(angle).im[3]]
                })
            };
            for x in (-69_000..69_000).map(|i| (f64::from(i) * 1.000_1e-2).exp()) {
                let [logarithm, cosine, sine] = at(x);
                approx::assert_ulps_eq!(logarithm, x.ln(), epsilon = 0.0, max_ulps = 4);
                let rounding = 1e-15 * (1.0 + logarithm.abs());
                approx::assert_abs_diff_eq!(cosine, x.ln().cos(), epsilon = rounding);
                approx::assert_abs_diff_eq!(sine, x.ln().sin(), epsilon = rounding);
            }
            assert!([0.0, -1.0, f64::INFINITY, f64::NAN].iter().all(|&x| at(x)[0].is_nan()));
        }
    }

    #[test]
    fn tanh_agrees_with_the_standard_library_on_every_level() {
        let even = (-25_000..25_000).map(|i| f64::from(i) * 1.000_1e-3);
        let wide = (-300..300).map(|i| 10f64.powi(i));
        for level in crate::numeric::kernel::levels() {
            for x in even.clone().chain(wide.clone()).chain([f64::INFINITY, f64::NEG_INFINITY]) {
                approx::assert_ulps_eq!(at(level, x), x.tanh(), epsilon = 0.0, max_ulps = 4);
            }
            assert!(at(level, f64::NAN).is_nan());
        }
    }
}
