//! Sums over rows of a·b·c·d, for many choices of four columns: the whole of JᵀJ and Jᵀe.

mod tile;

use fearless_simd::{Level, dispatch, prelude::*};

use super::{LANES, Lanes};
use tile::{Side, tile};

/// Two columns of a strip, to be multiplied row by row.
pub(crate) type Pair = [u32; 2];

/// Strips that follow each other, each `width` columns long.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub(crate) strips: &'a [Lanes],
    pub(crate) width: usize,
    /// Any lanes past these are padding, whose products are 0.
    pub(crate) rows: usize,
}

/// The dot product of every left pair with every right pair.
#[derive(Debug)]
pub(crate) struct Products {
    level: Level,
    /// The longer side, which is formed a tile's height at a time, padded to that height.
    tall: Vec<Pair>,
    /// The shorter side, which is formed once and kept in the cache, padded to a tile's width.
    wide: Vec<Pair>,
    left_is_tall: bool,
    /// A tile's height and width.
    tile: [usize; 2],
}

/// One side of the largest tile of sums that fits the registers beside its operands. The other is 4.
const fn tile_side(vector_len: usize) -> usize {
    if vector_len == 8 || cfg!(target_arch = "aarch64") { 6 } else { 3 }
}

impl Products {
    pub(crate) fn new(level: Level, left: Vec<Pair>, right: Vec<Pair>) -> Self {
        fn side_at<S: Simd>(_: S) -> usize {
            tile_side(S::f64s::LEN)
        }
        let side = dispatch!(level, simd => side_at(simd));
        let left_is_tall = left.len() >= right.len();
        let (mut tall, mut wide) = if left_is_tall { (left, right) } else { (right, left) };
        let sums = |[height, width]: [usize; 2]| {
            tall.len().next_multiple_of(height) * wide.len().next_multiple_of(width)
        };
        let tile @ [height, width] = std::cmp::min_by_key([4, side], [side, 4], |&tile| sums(tile));
        tall.resize(tall.len().next_multiple_of(height), [0; 2]);
        wide.resize(wide.len().next_multiple_of(width), [0; 2]);
        Self { level, tall, wide, left_is_tall, tile }
    }

    /// How many sums [`Self::accumulate`] writes.
    pub(crate) fn len(&self) -> usize {
        self.tall.len() * self.wide.len()
    }

    /// Maps a left and a right pair to the place of their sum.
    pub(crate) fn places(&self) -> impl Fn(usize, usize) -> usize + use<> {
        let [height, width] = self.tile;
        let left_is_tall = self.left_is_tall;
        let rows: Vec<_> = (0..self.tall.len())
            .map(|i| i / height * height * self.wide.len() + i % height * width)
            .collect();
        let columns: Vec<_> =
            (0..self.wide.len()).map(|j| j / width * width * height + j % width).collect();
        move |left, right| {
            if left_is_tall { rows[left] + columns[right] } else { rows[right] + columns[left] }
        }
    }

    /// Working memory needed for each strip of a block.
    pub(crate) fn scratch_per_strip(&self) -> usize {
        self.wide.len() + self.tile[0]
    }

    /// Adds the products over a block to `sums`.
    pub(crate) fn accumulate(&self, block: Block<'_>, scratch: &mut [Lanes], sums: &mut [f64]) {
        #[inline(always)]
        fn at_level<S: Simd>(
            simd: S,
            job: &Products,
            block: Block<'_>,
            scratch: &mut [Lanes],
            sums: &mut [f64],
        ) {
            match (const { tile_side(S::f64s::LEN) }, job.tile[0]) {
                (6, 4) => job.by_tiles::<S, 4, 6>(simd, block, scratch, sums),
                (6, _) => job.by_tiles::<S, 6, 4>(simd, block, scratch, sums),
                (_, 4) => job.by_tiles::<S, 4, 3>(simd, block, scratch, sums),
                _ => job.by_tiles::<S, 3, 4>(simd, block, scratch, sums),
            }
        }
        dispatch!(self.level, simd => at_level(simd, self, block, scratch, sums));
    }

    #[inline(always)]
    fn by_tiles<S: Simd, const HEIGHT: usize, const WIDTH: usize>(
        &self,
        simd: S,
        block: Block<'_>,
        scratch: &mut [Lanes],
        sums: &mut [f64],
    ) {
        let strips = block.rows.div_ceil(LANES);
        let (tall, wide) = scratch.split_at_mut(strips * HEIGHT);
        let tall = tall.as_chunks_mut::<HEIGHT>().0;
        let wide = wide[..strips * self.wide.len()].as_chunks_mut::<WIDTH>().0;
        // No tile has the registers to form both its panels.
        for (strip, products) in block.strips.chunks_exact(block.width).zip(&mut *wide) {
            for (&[a, b], product) in self.wide.iter().zip(products) {
                product.store(strip[a as usize].load(simd) * strip[b as usize].load(simd));
            }
        }
        let mut sums = sums.chunks_exact_mut(HEIGHT * WIDTH);
        for (row, pairs) in self.tall.as_chunks().0.iter().enumerate() {
            let wide = self.wide.as_chunks().0.iter().zip(wide.chunks_exact_mut(strips));
            for (column, ((wide_pairs, wide), sums)) in wide.zip(&mut sums).enumerate() {
                let sides = (Side { pairs, panel: tall }, Side { pairs: wide_pairs, panel: wide });
                // A panel is formed by the first tile that needs it, which hides the wait for memory.
                match (row, column) {
                    (_, 0) => tile::<S, HEIGHT, WIDTH, true, false>(simd, block, sides, sums),
                    (0, _) => tile::<S, HEIGHT, WIDTH, false, true>(simd, block, sides, sums),
                    _ => tile::<S, HEIGHT, WIDTH, false, false>(simd, block, sides, sums),
                }
            }
        }
    }
}
