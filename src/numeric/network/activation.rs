//! Transfer functions.

use std::fmt;

use fearless_simd::{f64x8, prelude::*};

use crate::numeric::kernel::Wide;
use crate::numeric::kernel::functions::tanh;

/// A layer's transfer function, under its MATLAB name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Activation {
    /// 2/(1 + e⁻²ˣ) - 1, which is tanh x (cement Eq. 11).
    Tansig,
    /// 1/(1 + e⁻ˣ) (textile Eq. 3).
    Logsig,
    /// x itself: MATLAB's `purelin`.
    Linear,
}

impl Activation {
    #[inline(always)]
    pub(crate) fn of<S: Simd>(self, x: f64x8<S>) -> f64x8<S> {
        self.of_each([x])[0]
    }

    #[inline(always)]
    pub(crate) fn of_wide<S: Simd>(self, x: Wide<S>) -> Wide<S> {
        Wide::from_parts(self.of_each(x.parts()))
    }

    #[inline(always)]
    fn of_each<S: Simd, const N: usize>(self, mut x: [f64x8<S>; N]) -> [f64x8<S>; N] {
        match self {
            Self::Tansig => tanh(x),
            Self::Logsig => {
                for own in &mut x {
                    *own *= 0.5;
                }
                x = tanh(x);
                for own in &mut x {
                    *own = own.mul_add(0.5, 0.5);
                }
                x
            }
            Self::Linear => x,
        }
    }

    /// `signal` times the derivative, from the function's value.
    #[inline(always)]
    pub(crate) fn back<S: Simd>(self, value: Wide<S>, signal: Wide<S>) -> Wide<S> {
        match self {
            Self::Tansig => (signal * value).neg_mul_add(value, signal),
            Self::Logsig => signal * (value - value * value),
            Self::Linear => signal,
        }
    }
}

impl fmt::Display for Activation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tansig => "tansig",
            Self::Logsig => "logsig",
            Self::Linear => "linear",
        })
    }
}
