//! The elimination itself, a tile of registers at a time.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::lower::{Block, Extent, Lower};

/// The most bands in a tile, which then fills the registers.
const TALLEST: usize = 3;
/// Any tile's part of a column of the identity matrix is a slice of this. It starts with a tile's height of zeros.
static UNIT: [f64; 2 * 8 * TALLEST + 1] = {
    let mut unit = [0.0; 2 * 8 * TALLEST + 1];
    unit[8 * TALLEST] = 1.0;
    unit
};

/// A + diag(shift), where `upper` is A's upper triangle, row-major.
#[derive(Clone, Copy)]
pub(super) struct Shifted<'a> {
    pub(super) upper: &'a [f64],
    pub(super) shift: &'a [f64],
}

/// L as it is worked out, in the layout of [`Lower`].
///
/// Eliminating an identity matrix that lies below A turns it into L⁻ᵀ, so inverting needs no
/// code of its own.
struct Factor<'a, S, const LEN: usize> {
    simd: S,
    matrix: Shifted<'a>,
    /// A's first diagonal block, with its padding.
    first_corner: Block<LEN>,
    extent: Extent,
    pivots: &'a mut [[f64; LEN]],
    bands: &'a mut [[f64; LEN]],
}

/// Writes L into `memory`, unless the matrix is not positive definite.
#[inline(always)]
pub(super) fn factorise<'a, S: Simd, const LEN: usize>(
    simd: S,
    matrix: Shifted<'_>,
    extent: Extent,
    memory: &'a mut [f64],
) -> Option<Lower<'a, S, LEN>> {
    let Extent { order, padding, bands: count, .. } = extent;
    let mut first_corner = [[0.0; LEN]; LEN];
    for (own, column) in first_corner[padding..].iter_mut().take(order).enumerate() {
        column[padding..].copy_from_slice(&matrix.upper[own * order..][..LEN - padding]);
    }
    let start = Extent::start(memory);
    let (pivots, bands) = memory[start..].as_chunks_mut().0.split_at_mut(count);
    let mut factor = Factor { simd, matrix, first_corner, extent, pivots, bands };
    for step in 0..count {
        let corner = factor.corner(step)?;
        factor.panels(step, &corner, step + 1..count);
        if extent.has_inverse {
            factor.bands[(count + step) * extent.stride..][..step * LEN].fill([0.0; LEN]);
            factor.panels(step, &corner, count..count + step + 1);
        }
    }
    Some(Lower::new(simd, extent, memory))
}

/// Each step finishes the next `LEN` columns.
impl<S: Simd, const LEN: usize> Factor<'_, S, LEN> {
    /// A column of the matrix or, below it, of the identity, from a band down.
    #[inline(always)]
    fn original(&self, band: usize, column: usize) -> &[f64] {
        let Extent { order, padding, bands, .. } = self.extent;
        if column < padding {
            &UNIT
        } else if band >= bands {
            &UNIT[(8 * TALLEST).saturating_sub(column - (band - bands) * LEN)..]
        } else if band == 0 {
            &self.first_corner[column]
        } else {
            &self.matrix.upper[(column - padding) * order + band * LEN - padding..]
        }
    }

    /// A step's columns in `N` bands, less the earlier columns' share.
    #[inline(always)]
    fn reduced<const N: usize>(&self, step: usize, band: usize) -> [[S::f64s; N]; LEN] {
        let Self { simd, extent, .. } = *self;
        let mut tile = [[S::f64s::splat(simd, 0.0); N]; LEN];
        for (c, vectors) in tile.iter_mut().enumerate() {
            let rows = &self.original(band, step * LEN + c).as_chunks::<LEN>().0[..N];
            for n in 0..N {
                vectors[n] = S::f64s::from_slice(simd, &rows[n]);
            }
        }
        // The inverse is upper triangular, so its rows start with zeros.
        let skipped = (band.saturating_sub(extent.bands) * LEN).max(extent.padding).min(step * LEN);
        let count = step * LEN - skipped;
        let earlier = |band: usize| &self.bands[band * extent.stride + skipped..][..count];
        let multipliers = earlier(step);
        let mut bands = [multipliers; N];
        for (n, own) in bands.iter_mut().enumerate() {
            *own = earlier(band + n);
        }
        for k in 0..count {
            let mut rows = [S::f64s::splat(simd, 0.0); N];
            for n in 0..N {
                rows[n] = S::f64s::from_slice(simd, &bands[n][k]);
            }
            for c in 0..LEN {
                for n in 0..N {
                    tile[c][n] = (-rows[n]).mul_add(multipliers[k][c], tile[c][n]);
                }
            }
        }
        tile
    }

    #[inline(always)]
    fn block(&mut self, step: usize, band: usize) -> &mut [[f64; LEN]] {
        &mut self.bands[band * self.extent.stride + step * LEN..][..LEN]
    }

    /// Factors a step's diagonal block, unless it is not positive definite. The result has
    /// reciprocals on its diagonal.
    #[inline(always)]
    fn corner(&mut self, step: usize) -> Option<Block<LEN>> {
        let simd = self.simd;
        let mut tile = self.reduced::<1>(step, step);
        let (mut corner, mut pivots) = ([[0.0; LEN]; LEN], [0.0; LEN]);
        let lane = S::f64s::from_fn(simd, |k| k as f64);
        let mut definite = true;
        for c in 0..LEN {
            // Padding has no shift of its own, and gets 1, which makes it an identity matrix.
            let own = (step * LEN + c).wrapping_sub(self.extent.padding);
            let [column] = tile[c];
            let diagonal = column[c] + self.matrix.shift.get(own).copied().unwrap_or(1.0);
            definite &= (diagonal > 0.0) & (diagonal < f64::INFINITY);
            // Dividing first keeps the square root off the path to the next pivot.
            let reciprocal = 1.0 / diagonal;
            for later in c + 1..LEN {
                tile[later][0] = (column * -column[later]).mul_add(reciprocal, tile[later][0]);
            }
            pivots[c] = reciprocal.sqrt();
            let below =
                lane.simd_gt(c as f64).select(column * pivots[c], S::f64s::splat(simd, 0.0));
            below.store_slice(&mut corner[c]);
        }
        self.block(step, step).copy_from_slice(&corner);
        self.pivots[step] = pivots;
        for c in 0..LEN {
            corner[c][c] = pivots[c];
        }
        definite.then_some(corner)
    }

    #[inline(always)]
    fn panels(&mut self, step: usize, corner: &Block<LEN>, mut bands: Range<usize>) {
        while !bands.is_empty() {
            // One band alone waits on its own sums, so four go as two and two.
            bands.start += match bands.len() {
                1 => self.panel::<1>(step, bands.start, corner),
                2 | 4 => self.panel::<2>(step, bands.start, corner),
                _ => self.panel::<TALLEST>(step, bands.start, corner),
            };
        }
    }

    /// Finishes `N` bands below a corner, and gives their number.
    #[inline(always)]
    fn panel<const N: usize>(&mut self, step: usize, band: usize, corner: &Block<LEN>) -> usize {
        let mut tile = self.reduced::<N>(step, band);
        for c in 0..LEN {
            for own in &mut tile[c] {
                *own *= corner[c][c];
            }
            let done = tile[c];
            for later in 0..LEN {
                if later > c {
                    for (own, &done) in tile[later].iter_mut().zip(&done) {
                        *own = (-done).mul_add(corner[c][later], *own);
                    }
                }
            }
        }
        for n in 0..N {
            for (column, vectors) in self.block(step, band + n).iter_mut().zip(&tile) {
                vectors[n].store_slice(column);
            }
        }
        N
    }
}
