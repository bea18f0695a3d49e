//! Solving with a triangular factor.

use fearless_simd::prelude::*;

/// A finished [`Factor`](super::Factor).
pub(super) struct Lower<'a> {
    pub(super) columns: &'a [f64],
    pub(super) pivots: &'a [f64],
    pub(super) padded: usize,
    pub(super) stride: usize,
}

impl Lower<'_> {
    /// Solves L·x = values, a vector's worth of unknowns at a time.
    #[inline(always)]
    pub(super) fn forward<S: Simd>(&self, simd: S, work: &mut [f64], values: &mut [f64]) {
        let (len, stride) = (S::f64s::LEN, self.stride);
        work[..values.len()].copy_from_slice(values);
        work[values.len()..].fill(0.0);
        for first in (0..self.padded).step_by(len) {
            let columns = &self.columns[first * stride..][..len * stride];
            let mut solved = [0.0; 8];
            solved[..len].copy_from_slice(&work[first..][..len]);
            for c in 0..len {
                solved[c] *= self.pivots.get(first + c).copied().unwrap_or(0.0);
                let column = &columns[c * stride + first..][..len];
                for later in c + 1..len {
                    solved[later] -= column[later] * solved[c];
                }
            }
            work[first..][..len].copy_from_slice(&solved[..len]);
            let below = first + len;
            let mut parts = [&columns[..0]; 8];
            for c in 0..len {
                parts[c] = &columns[c * stride..][below..self.padded];
            }
            for (index, to) in work[below..self.padded].chunks_exact_mut(len).enumerate() {
                let mut rest = S::f64s::from_slice(simd, to);
                for c in 0..len {
                    rest = S::f64s::from_slice(simd, &parts[c][index * len..][..len])
                        .mul_add(-solved[c], rest);
                }
                rest.store_slice(to);
            }
        }
        values.copy_from_slice(&work[..values.len()]);
    }

    /// Solves Lᵀ·x = values.
    #[inline(always)]
    pub(super) fn backward<S: Simd>(&self, simd: S, work: &mut [f64], values: &mut [f64]) {
        let (len, stride) = (S::f64s::LEN, self.stride);
        work.fill(0.0);
        for first in (0..self.padded).step_by(len).rev() {
            let mut sums = [S::f64s::splat(simd, 0.0); 8];
            for row in (first + len..self.padded).step_by(len) {
                let known = S::f64s::from_slice(simd, &work[row..][..len]);
                for (c, sum) in sums[..len].iter_mut().enumerate() {
                    *sum = S::f64s::from_slice(
                        simd,
                        &self.columns[(first + c) * stride + row..][..len],
                    )
                    .mul_add(known, *sum);
                }
            }
            let mut solved = [0.0; 8];
            for c in (0..len).rev() {
                if let Some(value) = values.get_mut(first + c) {
                    let column = &self.columns[(first + c) * stride + first..][..len];
                    let mut rest = *value - sums[c].reduce_sum();
                    for later in (c + 1..len).rev() {
                        rest -= column[later] * solved[later];
                    }
                    solved[c] = rest * self.pivots[first + c];
                    *value = solved[c];
                }
            }
            work[first..][..len].copy_from_slice(&solved[..len]);
        }
    }
}
