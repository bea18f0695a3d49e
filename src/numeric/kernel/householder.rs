//! QR of a tall matrix, a block of rows at a time.

use fearless_simd::{Level, dispatch, prelude::*};

use super::{LANES, Wide};

/// Reflects a column-major `block` of rows into the row-major triangle `r`, so that RᵀR gains BᵀB.
pub(crate) fn absorb(level: Level, r: &mut [f64], order: usize, block: &mut [f64]) {
    dispatch!(level, simd => reflect(simd, r, order, block));
}

#[inline(always)]
fn reflect<S: Simd>(simd: S, r: &mut [f64], order: usize, block: &mut [f64]) {
    let height = block.len() / order;
    for j in 0..order {
        let (column, later) = block[j * height..].split_at_mut(height);
        let below = dot(simd, column, column);
        if below < f64::MIN_POSITIVE {
            continue;
        }
        let row = &mut r[j * order + j..(j + 1) * order];
        let norm = (row[0] * row[0] + below).sqrt().copysign(row[0]);
        let head = row[0] + norm;
        let scale = -1.0 / (norm * head);
        row[0] = -norm;
        for (top, other) in row[1..].iter_mut().zip(later.chunks_exact_mut(height)) {
            let factor = scale * (head * *top + dot(simd, column, other));
            *top += factor * head;
            add_multiple(simd, other, factor, column);
        }
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sum = Wide::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sum = Wide::load(simd, a).mul_add(Wide::load(simd, b), sum);
    }
    a_rest.iter().zip(b_rest).fold(sum.fold().reduce_sum(), |sum, (a, b)| sum + a * b)
}

#[inline(always)]
fn add_multiple<S: Simd>(simd: S, to: &mut [f64], factor: f64, from: &[f64]) {
    let ((to, to_rest), (from, from_rest)) =
        (to.as_chunks_mut::<LANES>(), from.as_chunks::<LANES>());
    for (to, from) in to.iter_mut().zip(from) {
        Wide::load(simd, from).mul_add(Wide::splat(simd, factor), Wide::load(simd, to)).store(to);
    }
    to_rest.iter_mut().zip(from_rest).for_each(|(to, from)| *to += factor * from);
}
