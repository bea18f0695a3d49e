//! Cholesky factorisation, by register tiles, for the small systems of every LM step.

use std::cell::Cell;

use fearless_simd::{Level, dispatch, prelude::*};

use super::with_scratch;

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

/// L, column-major and padded to whole vectors, with zeros on and above its diagonal.
///
/// Eliminating an identity matrix that lies below A turns it into L⁻ᵀ, so inverting needs no
/// code of its own.
struct Factor<'a> {
    columns: &'a mut [f64],
    /// The reciprocals of L's diagonal.
    pivots: &'a mut [f64],
    spare: &'a mut [f64],
    order: usize,
    padded: usize,
    stride: usize,
}

/// The sizes of a [`Factor`].
#[derive(Clone, Copy)]
struct Extent {
    order: usize,
    padded: usize,
    stride: usize,
}

impl Extent {
    #[inline(always)]
    fn new<S: Simd>(_: S, order: usize, invert: bool) -> Self {
        let padded = order.next_multiple_of(S::f64s::LEN);
        // An odd number of cache lines keeps a row's entries out of each other's cache sets.
        let stride = (if invert { 2 * padded } else { padded }).next_multiple_of(8) | 8;
        Self { order, padded, stride }
    }

    /// The memory that it takes, with room to align it.
    fn len(self) -> usize {
        self.stride * (self.padded + 2) + 8
    }
}

/// Where the first cache line of some memory starts.
fn aligned_start(memory: &[f64]) -> usize {
    memory.as_ptr().align_offset(64).min(8)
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

/// A diagonal block of L, by columns, with reciprocals on its diagonal.
type Corner = [[f64; 8]; 8];

impl<'a> Factor<'a> {
    #[inline(always)]
    fn of<S: Simd>(
        simd: S,
        memory: &'a mut [f64],
        Extent { order, padded, stride }: Extent,
        upper: &[f64],
        shift: &[f64],
        invert: bool,
    ) -> Option<Self> {
        let len = S::f64s::LEN;
        let start = aligned_start(memory);
        let (pivots, rest) = memory[start..].split_at_mut(stride);
        let (spare, columns) = rest.split_at_mut(stride);
        let mut factor =
            Self { columns: &mut columns[..stride * padded], pivots, spare, order, padded, stride };
        factor.fill(simd, upper, shift, invert);
        for first in (0..padded).step_by(len) {
            let corner = factor.corner(simd, first)?;
            factor.panels(simd, first, &corner, first + len..padded);
            if invert {
                factor.panels(simd, first, &corner, padded..padded + first + len);
            }
        }
        Some(factor)
    }

    /// L, and working memory for its solutions.
    #[inline(always)]
    fn lower(&mut self) -> (Lower<'_>, &mut [f64]) {
        let Self { columns, pivots, spare, order, padded, stride } = self;
        (
            Lower { columns, pivots: &pivots[..*order], padded: *padded, stride: *stride },
            &mut spare[..*padded],
        )
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, upper: &[f64], shift: &[f64], invert: bool) {
        let order = self.order;
        let padded = self.padded;
        let len = S::f64s::LEN;
        let zero = S::f64s::splat(simd, 0.0);
        for (j, column) in self.columns.chunks_exact_mut(self.stride).enumerate() {
            zero.store_slice(&mut column[j / len * len..][..len]);
            zero.store_slice(&mut column[padded - len..padded]);
            if j < order {
                column[j..order].copy_from_slice(&upper[j * order + j..(j + 1) * order]);
                column[j] = upper[j * order + j] + shift[j];
            }
            if invert {
                column[padded..].fill(0.0);
                column[padded + j] = 1.0;
            }
        }
    }

    /// `N` vectors of rows from `row`, in the columns from `first`, less the earlier columns' share.
    #[inline(always)]
    fn reduced<S: Simd, const N: usize>(
        &self,
        simd: S,
        row: usize,
        first: usize,
    ) -> [[S::f64s; N]; 8] {
        let len = S::f64s::LEN;
        let mut tile = [[S::f64s::splat(simd, 0.0); N]; 8];
        // The inverse is upper triangular, so its rows start with zeros.
        let skipped = row.saturating_sub(self.padded);
        for column in
            self.columns[skipped * self.stride..first * self.stride].chunks_exact(self.stride)
        {
            let rows = &column[row..][..N * len];
            let multipliers = &column[first..][..len];
            for c in 0..len {
                for n in 0..N {
                    tile[c][n] = S::f64s::from_slice(simd, &rows[n * len..][..len])
                        .mul_add(multipliers[c], tile[c][n]);
                }
            }
        }
        for (c, vectors) in tile[..len].iter_mut().enumerate() {
            let rows = &self.columns[(first + c) * self.stride + row..][..N * len];
            for n in 0..N {
                vectors[n] = S::f64s::from_slice(simd, &rows[n * len..][..len]) - vectors[n];
            }
        }
        tile
    }

    /// Factors the diagonal block at `first`, unless it is not positive definite.
    #[inline(always)]
    fn corner<S: Simd>(&mut self, simd: S, first: usize) -> Option<Corner> {
        let len = S::f64s::LEN;
        let mut tile = self.reduced::<S, 1>(simd, first, first);
        let mut corner = [[0.0; 8]; 8];
        let lane = S::f64s::from_fn(simd, |k| k as f64);
        let mut definite = true;
        for c in 0..len {
            if first + c < self.order {
                let [column] = tile[c];
                definite &= column[c] > 0.0 && column[c] < f64::INFINITY;
                // Dividing first keeps the square root off the path to the next pivot.
                let reciprocal = 1.0 / column[c];
                for later in c + 1..len {
                    tile[later][0] = (column * -column[later]).mul_add(reciprocal, tile[later][0]);
                }
                let pivot = reciprocal.sqrt();
                let below =
                    lane.simd_gt(c as f64).select(column * pivot, S::f64s::splat(simd, 0.0));
                below.store_slice(&mut self.columns[(first + c) * self.stride + first..][..len]);
                below.store_slice(&mut corner[c][..len]);
                (corner[c][c], self.pivots[first + c]) = (pivot, pivot);
            }
        }
        definite.then_some(corner)
    }

    #[inline(always)]
    fn panels<S: Simd>(
        &mut self,
        simd: S,
        first: usize,
        corner: &Corner,
        mut rows: std::ops::Range<usize>,
    ) {
        let len = S::f64s::LEN;
        while rows.len() >= 2 * len {
            self.panel::<S, 2>(simd, rows.start, first, corner);
            rows.start += 2 * len;
        }
        if !rows.is_empty() {
            self.panel::<S, 1>(simd, rows.start, first, corner);
        }
    }

    #[inline(always)]
    fn panel<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        row: usize,
        first: usize,
        corner: &Corner,
    ) {
        let len = S::f64s::LEN;
        let mut tile = self.reduced::<S, N>(simd, row, first);
        for c in 0..len {
            let rows = &mut self.columns[(first + c) * self.stride + row..][..N * len];
            for n in 0..N {
                let done = tile[c][n] * corner[c][c];
                done.store_slice(&mut rows[n * len..][..len]);
                for later in 0..len {
                    if later > c {
                        tile[later][n] = (-done).mul_add(corner[c][later], tile[later][n]);
                    }
                }
            }
        }
    }
}

/// A finished [`Factor`].
struct Lower<'a> {
    columns: &'a [f64],
    pivots: &'a [f64],
    padded: usize,
    stride: usize,
}

impl Lower<'_> {
    /// Solves L·x = values, a vector's worth of unknowns at a time.
    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, work: &mut [f64], values: &mut [f64]) {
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
    fn backward<S: Simd>(&self, simd: S, work: &mut [f64], values: &mut [f64]) {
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
