//! The elimination itself, a tile of registers at a time.

use fearless_simd::prelude::*;

use super::lower::Lower;

/// L, column-major and padded to whole vectors, with zeros on and above its diagonal.
///
/// Eliminating an identity matrix that lies below A turns it into L⁻ᵀ, so inverting needs no
/// code of its own.
pub(super) struct Factor<'a> {
    pub(super) columns: &'a mut [f64],
    /// The reciprocals of L's diagonal.
    pivots: &'a mut [f64],
    spare: &'a mut [f64],
    pub(super) order: usize,
    pub(super) padded: usize,
    pub(super) stride: usize,
}

/// The sizes of a [`Factor`].
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) order: usize,
    pub(super) padded: usize,
    pub(super) stride: usize,
}

impl Extent {
    #[inline(always)]
    pub(super) fn new<S: Simd>(_: S, order: usize, invert: bool) -> Self {
        let padded = order.next_multiple_of(S::f64s::LEN);
        // An odd number of cache lines keeps a row's entries out of each other's cache sets.
        let stride = (if invert { 2 * padded } else { padded }).next_multiple_of(8) | 8;
        Self { order, padded, stride }
    }

    /// The memory that it takes, with room to align it.
    pub(super) fn len(self) -> usize {
        self.stride * (self.padded + 2) + 8
    }
}

/// Where the first cache line of some memory starts.
pub(super) fn aligned_start(memory: &[f64]) -> usize {
    memory.as_ptr().align_offset(64).min(8)
}

/// A diagonal block of L, by columns, with reciprocals on its diagonal.
type Corner = [[f64; 8]; 8];

impl<'a> Factor<'a> {
    #[inline(always)]
    pub(super) fn of<S: Simd>(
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
    pub(super) fn lower(&mut self) -> (Lower<'_>, &mut [f64]) {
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
