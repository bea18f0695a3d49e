//! Cholesky factorisation, for systems that are mostly small, and solved very often.

mod factor;
mod lower;

use std::cell::Cell;

use fearless_simd::{Level, dispatch, prelude::*};

use super::with_scratch;
use factor::{Shifted, factorise};
use lower::{Extent, Lower};

thread_local!(static FACTOR: Cell<Vec<f64>> = const { Cell::new(Vec::new()) });

/// As `dispatch!`, with a constant for the length of the level's vectors.
macro_rules! dispatch_with_len {
    ($level:expr, $simd:ident, $len:ident => $work:expr) => {
        dispatch!($level, $simd => match vector_len($simd) {
            8 => { const $len: usize = 8; $work }
            4 => { const $len: usize = 4; $work }
            _ => { const $len: usize = 2; $work }
        })
    };
}

#[inline(always)]
fn vector_len<S: Simd>(_: S) -> usize {
    S::f64s::LEN
}

/// Overwrites `values` with (A + diag(shift))⁻¹·values. `upper` is A's upper triangle, row-major.
pub(crate) fn solve(level: Level, upper: &[f64], shift: &[f64], values: &mut [f64]) -> bool {
    dispatch_with_len!(level, simd, LEN => {
        let extent = Extent::new::<LEN>(shift.len(), false);
        with_factor::<_, LEN>(simd, Shifted { upper, shift }, extent, #[inline(always)] |lower, work| {
            extent.padded(values, work, #[inline(always)] |values| {
                lower.forward(values);
                lower.backward(values);
            });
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
    visit: impl FnMut(&[f64]),
) -> bool {
    dispatch_with_len!(level, simd, LEN => {
        let extent = Extent::new::<LEN>(shift.len(), true);
        with_factor::<_, LEN>(simd, Shifted { upper, shift }, extent, #[inline(always)] |lower, work| {
            lower.visit_inverse(work, visit);
        })
    })
}

/// Gives `finish` the factor, and room for a padded vector.
#[inline(always)]
fn with_factor<S: Simd, const LEN: usize>(
    simd: S,
    matrix: Shifted<'_>,
    extent: Extent,
    finish: impl FnOnce(Lower<'_, S, LEN>, &mut [f64]),
) -> bool {
    with_scratch(
        &FACTOR,
        extent.len + extent.bands * LEN,
        0.0,
        #[inline(always)]
        |memory| {
            let (memory, work) = memory.split_at_mut(extent.len);
            let Some(lower) = factorise(simd, matrix, extent, memory) else { return false };
            finish(lower, work);
            true
        },
    )
}
