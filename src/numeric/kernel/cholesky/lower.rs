//! A triangular factor's layout, and solving with it.

use fearless_simd::prelude::*;

/// A square of a vector's length, by columns.
pub(super) type Block<const LEN: usize> = [[f64; LEN]; LEN];

/// The sizes of a [`Lower`].
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) order: usize,
    /// Rows that make the order a whole number of vectors. They come first, where rows are short.
    pub(super) padding: usize,
    pub(super) bands: usize,
    /// The vectors from one band to the next.
    pub(super) stride: usize,
    pub(super) has_inverse: bool,
    /// The values that it takes, with room to align them.
    pub(super) len: usize,
}

impl Extent {
    #[inline(always)]
    pub(super) fn new<const LEN: usize>(order: usize, has_inverse: bool) -> Self {
        let bands = order.div_ceil(LEN);
        // An odd stride keeps a column's entries out of each other's cache sets.
        let stride = bands * LEN + 1;
        let len = 8 + LEN * bands * (1 + stride * if has_inverse { 2 } else { 1 });
        Self { order, padding: bands * LEN - order, bands, stride, has_inverse, len }
    }

    /// Where the first cache line of some memory starts.
    pub(super) fn start(memory: &[f64]) -> usize {
        memory.as_ptr().align_offset(64).min(8)
    }

    /// Gives `solve` the values behind their padding, in `work`, and takes back what it leaves there.
    #[inline(always)]
    pub(super) fn padded(
        self,
        values: &mut [f64],
        work: &mut [f64],
        solve: impl FnOnce(&mut [f64]),
    ) {
        let work = &mut work[..self.padding + self.order];
        work[..self.padding].fill(0.0);
        work[self.padding..].copy_from_slice(values);
        solve(work);
        values.copy_from_slice(&work[self.padding..]);
    }
}

/// L, in bands of a vector's worth of rows. A band holds its columns in turn, so that the inner loops
/// read memory in order. It has zeros on and above the diagonal. The bands of L⁻ᵀ may follow.
pub(super) struct Lower<'a, S, const LEN: usize> {
    simd: S,
    extent: Extent,
    /// The reciprocals of L's diagonal.
    pivots: &'a [[f64; LEN]],
    bands: &'a [[f64; LEN]],
}

impl<'a, S: Simd, const LEN: usize> Lower<'a, S, LEN> {
    #[inline(always)]
    pub(super) fn new(simd: S, extent: Extent, memory: &'a [f64]) -> Self {
        let (pivots, bands) = memory[Extent::start(memory)..].as_chunks().0.split_at(extent.bands);
        Self { simd, extent, pivots, bands }
    }

    /// A band's blocks, up to the one on the diagonal.
    #[inline(always)]
    fn blocks(&self, band: usize) -> &[Block<LEN>] {
        &self.bands[band * self.extent.stride..].as_chunks().0[..=band]
    }

    /// Solves L·x = values, which are padded, a vector's worth of unknowns at a time.
    #[inline(always)]
    pub(super) fn forward(&self, values: &mut [f64]) {
        let (simd, values) = (self.simd, values.as_chunks_mut::<LEN>().0);
        for (band, pivots) in self.pivots.iter().enumerate() {
            let blocks = self.blocks(band);
            let mut sums = [S::f64s::splat(simd, 0.0); LEN];
            for (block, known) in blocks.iter().zip(&values[..band]) {
                for c in 0..LEN {
                    sums[c] = S::f64s::from_slice(simd, &block[c]).mul_add(known[c], sums[c]);
                }
            }
            let mut rest = S::f64s::from_slice(simd, &values[band]);
            for sum in sums {
                rest -= sum;
            }
            let mut solved = [0.0; LEN];
            rest.store_slice(&mut solved);
            for c in 0..LEN {
                solved[c] *= pivots[c];
                for later in c + 1..LEN {
                    solved[later] -= blocks[band][c][later] * solved[c];
                }
            }
            values[band] = solved;
        }
    }

    /// Solves Lᵀ·x = values, which are padded.
    #[inline(always)]
    pub(super) fn backward(&self, values: &mut [f64]) {
        let (simd, values) = (self.simd, values.as_chunks_mut::<LEN>().0);
        for (band, pivots) in self.pivots.iter().enumerate().rev() {
            let mut sums = [S::f64s::splat(simd, 0.0); LEN];
            // The newest unknowns come last, so that the others need not wait for them.
            for (below, known) in values.iter().enumerate().skip(band + 1).rev() {
                let block = &self.bands[below * self.extent.stride + band * LEN..][..LEN];
                for c in 0..LEN {
                    sums[c] = S::f64s::from_slice(simd, &block[c])
                        .mul_add(S::f64s::from_slice(simd, known), sums[c]);
                }
            }
            let corner = &self.blocks(band)[band];
            let mut solved = values[band];
            for c in (0..LEN).rev() {
                solved[c] -= sums[c].reduce_sum();
                for later in (c + 1..LEN).rev() {
                    solved[c] -= corner[c][later] * solved[later];
                }
                solved[c] *= pivots[c];
            }
            values[band] = solved;
        }
    }

    /// Shows `visit` each row of L⁻¹ in turn, as far as its diagonal.
    #[inline(always)]
    pub(super) fn visit_inverse(&self, work: &mut [f64], mut visit: impl FnMut(&[f64])) {
        let Extent { order, padding, bands, stride, .. } = self.extent;
        for row in padding..padding + order {
            for (band, part) in work.as_chunks_mut().0[..=row / LEN].iter_mut().enumerate() {
                *part = self.bands[(bands + band) * stride + row];
            }
            visit(&work[padding..=row]);
        }
    }
}
