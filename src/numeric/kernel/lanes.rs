//! One column of a strip, in memory and in registers.

use fearless_simd::{f64x8, prelude::*};

/// Rows in a strip: four of the widest vectors, which hides the latency of one.
pub(crate) const LANES: usize = 32;

/// One column of a strip, aligned so that no load straddles a cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Lanes(pub(crate) [f64; LANES]);

impl Lanes {
    pub(crate) const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Wide::load(simd, &self.0)
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, value: Wide<S>) {
        value.store(&mut self.0);
    }
}

impl std::borrow::Borrow<[f64; LANES]> for Lanes {
    #[inline(always)]
    fn borrow(&self) -> &[f64; LANES] {
        &self.0
    }
}

/// [`Lanes`] in registers, with the arithmetic of one number.
#[derive(Clone, Copy)]
pub(crate) struct Wide<S: Simd>([f64x8<S>; 4]);

/// Builds a [`Wide`] part by part. A closure might not be inlined, and would lose its instructions.
macro_rules! each {
    ($k:ident => $part:expr) => {
        Wide([
            {
                let $k = 0;
                $part
            },
            {
                let $k = 1;
                $part
            },
            {
                let $k = 2;
                $part
            },
            {
                let $k = 3;
                $part
            },
        ])
    };
}

impl<S: Simd> Wide<S> {
    #[inline(always)]
    pub(crate) fn splat(simd: S, value: f64) -> Self {
        Self([f64x8::splat(simd, value); 4])
    }

    #[inline(always)]
    pub(crate) fn load(simd: S, values: &[f64; LANES]) -> Self {
        each!(k => f64x8::from_slice(simd, &values[8 * k..][..8]))
    }

    #[inline(always)]
    pub(crate) fn store(self, values: &mut [f64; LANES]) {
        for k in 0..4 {
            self.0[k].store_slice(&mut values[8 * k..][..8]);
        }
    }

    /// `self * factor + term`, fused where the machine can.
    #[inline(always)]
    pub(crate) fn mul_add(self, factor: Self, term: Self) -> Self {
        each!(k => self.0[k].mul_add(factor.0[k], term.0[k]))
    }

    /// `term - self * factor`, fused where the machine can.
    #[inline(always)]
    pub(crate) fn neg_mul_add(self, factor: Self, term: Self) -> Self {
        each!(k => (-self.0[k]).mul_add(factor.0[k], term.0[k]))
    }

    /// `function` must be `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn map(self, function: impl Fn(f64x8<S>) -> f64x8<S>) -> Self {
        each!(k => function(self.0[k]))
    }

    /// `sum` plus the products of the four parts, lane by lane.
    #[inline(always)]
    pub(crate) fn dot(self, other: Self, sum: f64x8<S>) -> f64x8<S> {
        let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
        a.mul_add(e, b.mul_add(f, c.mul_add(g, d.mul_add(h, sum))))
    }

    /// The four parts added lane by lane.
    #[inline(always)]
    pub(crate) fn fold(self) -> f64x8<S> {
        (self.0[0] + self.0[1]) + (self.0[2] + self.0[3])
    }

    #[inline(always)]
    pub(crate) fn from_parts(parts: [f64x8<S>; 4]) -> Self {
        Self(parts)
    }

    #[inline(always)]
    pub(crate) fn parts(self) -> [f64x8<S>; 4] {
        self.0
    }
}

macro_rules! operator {
    ($name:ident, $method:ident) => {
        impl<S: Simd> std::ops::$name for Wide<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each!(k => self.0[k].$method(other.0[k]))
            }
        }

        impl<S: Simd> std::ops::$name<f64> for Wide<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                each!(k => self.0[k].$method(other))
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);
