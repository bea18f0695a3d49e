//! Eight numbers that are worked on together, with the arithmetic of one.

use std::ops::{Add, AddAssign, Div, Index, IndexMut, Mul, MulAssign, Sub, SubAssign};

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::functions;

/// Its operators are plain loops, which become vector instructions inside [`vectorized`](super::vectorized).
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub(crate) struct Eight(pub(crate) [f64; 8]);

impl Eight {
    pub(crate) const ZERO: Self = Self::all(0.0);

    #[inline(always)]
    pub(crate) const fn all(value: f64) -> Self {
        Self([value; 8])
    }

    #[inline(always)]
    pub(crate) fn from_fn(mut of_lane: impl FnMut(usize) -> f64) -> Self {
        let mut values = [0.0; 8];
        for (lane, value) in values.iter_mut().enumerate() {
            *value = of_lane(lane);
        }
        Self(values)
    }

    /// A value of each of up to eight items. The last item fills any spare lanes.
    #[inline(always)]
    pub(crate) fn of_each<T>(items: &[T], value: impl Fn(&T) -> f64) -> Self {
        Self::from_fn(|lane| value(&items[lane.min(items.len() - 1)]))
    }

    #[inline(always)]
    pub(crate) fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self::from_fn(|lane| function(self[lane]))
    }

    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::from_slice(simd, &self.0)
    }

    #[inline(always)]
    pub(crate) fn sum(self) -> f64 {
        let [a, b, c, d, e, f, g, h] = self.0;
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }

    pub(crate) fn ln(&self) -> Self {
        dispatch!(Level::new(), simd => functions::ln(self.load(simd)).into())
    }
}

impl<S: Simd> From<f64x8<S>> for Eight {
    #[inline(always)]
    fn from(vector: f64x8<S>) -> Self {
        Self(vector.into())
    }
}

impl Index<usize> for Eight {
    type Output = f64;

    #[inline(always)]
    fn index(&self, lane: usize) -> &f64 {
        &self.0[lane]
    }
}

impl IndexMut<usize> for Eight {
    #[inline(always)]
    fn index_mut(&mut self, lane: usize) -> &mut f64 {
        &mut self.0[lane]
    }
}

macro_rules! operator {
    ($name:ident, $method:ident $(, $assign:ident, $assign_method:ident)?) => {
        impl $name for Eight {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(#[inline(always)] |lane| self[lane].$method(other[lane]))
            }
        }

        impl $name<f64> for Eight {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(Self::all(other))
            }
        }

        $(impl $assign for Eight {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                *self = (*self).$method(other);
            }
        })?
    };
}

operator!(Add, add, AddAssign, add_assign);
operator!(Sub, sub, SubAssign, sub_assign);
operator!(Mul, mul, MulAssign, mul_assign);
operator!(Div, div);

/// Σ aᵢ·bᵢ in each lane.
#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, a: &[Eight], b: &[Eight]) -> f64x8<S> {
    let mut sum = f64x8::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sum = a.load(simd).mul_add(b.load(simd), sum);
    }
    sum
}

/// [`dot`] with four at once, which share the loads of `a` and hide each other's latency.
#[inline(always)]
pub(crate) fn four_dots<S: Simd>(simd: S, a: &[Eight], others: [&[Eight]; 4]) -> [f64x8<S>; 4] {
    let mut sums = [f64x8::splat(simd, 0.0); 4];
    let [b, c, d, e] = others;
    for ((((a, b), c), d), e) in a.iter().zip(b).zip(c).zip(d).zip(e) {
        let a = a.load(simd);
        for (sum, other) in sums.iter_mut().zip([b, c, d, e]) {
            *sum = a.mul_add(other.load(simd), *sum);
        }
    }
    sums
}

/// Numbers as vectors, with zeros in any lanes that are left over.
pub(crate) fn abreast(values: &ndarray::Array1<f64>) -> Vec<Eight> {
    let mut vectors = vec![Eight::ZERO; values.len().div_ceil(8)];
    pack(&values.to_vec(), &mut vectors);
    vectors
}

/// Copies numbers into vectors. Any lanes that are left over keep their values.
#[inline(always)]
pub(crate) fn pack(values: &[f64], vectors: &mut [Eight]) {
    let (whole, rest) = values.as_chunks::<8>();
    vectors.iter_mut().zip(whole).for_each(|(vector, &values)| vector.0 = values);
    if !rest.is_empty() {
        vectors[whole.len()].0[..rest.len()].copy_from_slice(rest);
    }
}

/// Fills `values` from the lanes of vectors.
#[inline(always)]
pub(crate) fn unpack(vectors: &[Eight], values: &mut [f64]) {
    let (whole, rest) = values.as_chunks_mut::<8>();
    whole.iter_mut().zip(vectors).for_each(|(values, vector)| *values = vector.0);
    if !rest.is_empty() {
        rest.copy_from_slice(&vectors[whole.len()].0[..rest.len()]);
    }
}
