//! Elementary functions on vectors.
//!
//! They are inlined so that they use their caller's instruction set. WebAssembly has only one, and
//! there the inlined copies would overflow the stack of a debug build.

use std::f64::consts::LN_2;

use fearless_simd::{f64x8, prelude::*};

/// The hyperbolic tangent, within 4 ulp. NaN stays NaN.
///
/// With x = u + k·ln 2/2, tanh u is the Padé approximant p/q, and the addition formula gives
/// tanh x = (p + h(p + q))/(q + h(p + q)) with h = (2ᵏ - 1)/2: one division, and no cancellation.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(crate) fn tanh<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    // Adding this rounds to an integer, and leaves the exponent field of 2ᵏ/2 in the low bits.
    const ROUND: f64 = (3u64 << 51) as f64 + 1022.0;
    let (sign, x) = (x, f64x8::splat(x.simd, 20.0).min(x.abs()));
    let rounded = x.mul_add(2.0 / LN_2, ROUND);
    let u = (rounded - ROUND).mul_add(-LN_2 / 2.0, x);
    let h = f64x8::from_bits(rounded.to_bits() << 52) - 0.5;
    let [p, q] = pade(u);
    let sum = p + q;
    (h.mul_add(sum, p) / h.mul_add(sum, q)).copysign(sign)
}

/// e⁻ˣ for x of 0 or more, to 13 digits. Past 700 it stays at e⁻⁷⁰⁰.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn decay<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    // As in `tanh`: with -x = 2u + k·ln 2, e²ᵘ = (1 + tanh u)/(1 - tanh u).
    const ROUND: f64 = (3u64 << 51) as f64 + 1023.0;
    let x = -f64x8::splat(x.simd, 700.0).min(x);
    let rounded = x.mul_add(1.0 / LN_2, ROUND);
    let [p, q] = pade((rounded - ROUND).mul_add(-LN_2, x) * 0.5);
    f64x8::from_bits(rounded.to_bits() << 52) * (q + p) / (q - p)
}

/// The numerator and the denominator of tanh u, for |u| up to ln 2/4.
#[inline(always)]
fn pade<S: Simd>(u: f64x8<S>) -> [f64x8<S>; 2] {
    let square = u * u;
    [
        square.mul_add(21.0, 1260.0).mul_add(square, 10395.0) * u,
        (square + 210.0).mul_add(square, 4725.0).mul_add(square, 10395.0),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(level: fearless_simd::Level, x: f64) -> f64 {
        fearless_simd::dispatch!(level, simd => tanh(f64x8::splat(simd, x))[3])
    }

    #[test]
    fn decay_agrees_with_the_standard_library_on_every_level() {
        for level in crate::numeric::kernel::levels() {
            for x in (0..69_000).map(|i| f64::from(i) * 1.000_1e-2) {
                let value =
                    fearless_simd::dispatch!(level, simd => decay(f64x8::splat(simd, x))[3]);
                approx::assert_relative_eq!(value, (-x).exp(), epsilon = 0.0, max_relative = 1e-13);
            }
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
