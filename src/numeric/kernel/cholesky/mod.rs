//! Cholesky factorisation, for small systems that are solved very often.

mod factor;
mod lower;

use std::cell::Cell;

use fearless_simd::{Level, dispatch, prelude::*};

use super::with_scratch;
use factor::{Extent, Factor, aligned_start};
use lower::Lower;

thread_local!(static FACTOR: Cell<Vec<f64>> = const { Cell::new(Vec::new()) });

/// Overwrites `values` with (A + diag(shift))⁻¹·values. `upper` is A's upper triangle, row-major.
pub(crate) fn solve(level: Level, upper: &[f64], shift: &[f64], values: &mut [f64]) -> bool {
    dispatch!(level, simd => {
        with_factor(simd, upper, shift, false, #[inline(always)] |factor| {
            let (lower, work) = factor.lower();
            lower.forward(simd, work, values);
            lower.backward(simd, work, values);
        })
    })
}

/// Writes the diagonal of (A + diag(shift))⁻¹.
pub(crate) fn inverse_diagonal(
    level: Level,
    upper: &[f64],
    shift: &[f64],
    diagonal: &mut [f64],
) -> bool {
    diagonal.fill(0.0);
    inverse_factor(
        level,
        upper,
        shift,
        #[inline(always)]
        |row| {
            diagonal.iter_mut().zip(row).for_each(|(sum, entry)| *sum += entry * entry);
        },
    )
}

/// Shows `visit` each row of L⁻¹ in turn, as far as its diagonal, where L·Lᵀ = A + diag(shift).
pub(super) fn inverse_factor(
    level: Level,
    upper: &[f64],
    shift: &[f64],
    mut visit: impl FnMut(&[f64]),
) -> bool {
    dispatch!(level, simd => with_factor(simd, upper, shift, true, #[inline(always)] |factor| {
        for (j, column) in factor.columns.chunks_exact(factor.stride).take(factor.order).enumerate() {
            visit(&column[factor.padded..][..=j]);
        }
    }))
}

#[inline(always)]
fn with_factor<S: Simd>(
    simd: S,
    upper: &[f64],
    shift: &[f64],
    invert: bool,
    finish: impl FnOnce(&mut Factor<'_>),
) -> bool {
    let extent = Extent::new(simd, shift.len(), invert);
    with_scratch(
        &FACTOR,
        extent.len(),
        0.0,
        #[inline(always)]
        |memory| {
            let Some(mut factor) = Factor::of(simd, memory, extent, upper, shift, invert) else {
                return false;
            };
            finish(&mut factor);
            true
        },
    )
}

/// L, where L·Lᵀ = A, kept for many solutions.
pub(crate) struct Root {
    memory: Vec<f64>,
    extent: Extent,
}

impl Root {
    /// Of A + diag(shift), if that is positive definite. `upper` is A's upper triangle, row-major.
    pub(crate) fn of(upper: &[f64], shift: &[f64]) -> Option<Self> {
        dispatch!(Level::new(), simd => {
            let extent = Extent::new(simd, shift.len(), false);
            let mut memory = vec![0.0; extent.len()];
            Factor::of(simd, &mut memory, extent, upper, shift, false)?;
            Some(Self { memory, extent })
        })
    }

    fn lower(&self) -> Lower<'_> {
        let Extent { order, padded, stride } = self.extent;
        let memory = &self.memory[aligned_start(&self.memory)..];
        Lower { columns: &memory[2 * stride..], pivots: &memory[..order], padded, stride }
    }

    /// ln |A|.
    pub(crate) fn log_determinant(&self) -> f64 {
        -2.0 * self.lower().pivots.iter().map(|pivot| pivot.ln()).sum::<f64>()
    }

    /// L⁻¹·x, whose squared length is xᵀ·A⁻¹·x.
    pub(crate) fn whiten(&self, x: &[f64]) -> Vec<f64> {
        let (mut values, mut work) = (x.to_vec(), vec![0.0; self.extent.padded]);
        dispatch!(Level::new(), simd => self.lower().forward(simd, &mut work, &mut values));
        values
    }

    /// L⁻ᵀ·x. For a standard normal x, its covariance is A⁻¹.
    pub(crate) fn colour(&self, x: &[f64]) -> Vec<f64> {
        let (mut values, mut work) = (x.to_vec(), vec![0.0; self.extent.padded]);
        dispatch!(Level::new(), simd => self.lower().backward(simd, &mut work, &mut values));
        values
    }
}
