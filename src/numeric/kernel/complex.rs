//! Eight complex numbers in registers.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{f64x8, prelude::*};

#[derive(Clone, Copy)]
pub(crate) struct Complex8<S: Simd> {
    pub(crate) re: f64x8<S>,
    pub(crate) im: f64x8<S>,
}

impl<S: Simd> Complex8<S> {
    #[inline(always)]
    pub(crate) fn real(simd: S, value: f64) -> Self {
        Self { re: f64x8::splat(simd, value), im: f64x8::splat(simd, 0.0) }
    }

    #[inline(always)]
    pub(crate) fn norm_sqr(self) -> f64x8<S> {
        self.re.mul_add(self.re, self.im * self.im)
    }

    #[inline(always)]
    pub(crate) fn scale(self, factor: f64x8<S>) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
    }

    #[inline(always)]
    pub(crate) fn inverse(self) -> Self {
        let factor = f64x8::splat(self.re.simd, 1.0) / self.norm_sqr();
        Self { re: self.re * factor, im: -self.im * factor }
    }

    /// The root with a real part of 0 or more, of a number that is not 0.
    #[inline(always)]
    pub(crate) fn sqrt(self) -> Self {
        let larger = ((self.norm_sqr().sqrt() + self.re.abs()) * 0.5).sqrt();
        let smaller = self.im.abs() * 0.5 / larger;
        let is_negative = self.re.simd_lt(0.0);
        Self {
            re: is_negative.select(smaller, larger),
            im: is_negative.select(larger, smaller).copysign(self.im),
        }
    }
}

impl<S: Simd> Add for Complex8<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl<S: Simd> Sub for Complex8<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl<S: Simd> Mul for Complex8<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            re: self.re.mul_sub(other.re, self.im * other.im),
            im: self.re.mul_add(other.im, self.im * other.re),
        }
    }
}

impl<S: Simd> Add<f64> for Complex8<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: f64) -> Self {
        Self { re: self.re + other, ..self }
    }
}

impl<S: Simd> Mul<f64> for Complex8<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: f64) -> Self {
        Self { re: self.re * other, im: self.im * other }
    }
}
