//! Sums over rows of a·b·c·d, for many choices of four columns: the whole of JᵀJ and Jᵀe.

use fearless_simd::{Level, dispatch, prelude::*};

use super::{LANES, Lanes};

/// Two columns of a strip, to be multiplied row by row.
pub(crate) type Pair = [u32; 2];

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

    /// Adds the products over a block of strips, each `width` columns long, to `sums`.
    pub(crate) fn accumulate(
        &self,
        block: &[Lanes],
        width: usize,
        scratch: &mut [Lanes],
        sums: &mut [f64],
    ) {
        #[inline(always)]
        fn at_level<S: Simd>(
            simd: S,
            job: &Products,
            block: &[Lanes],
            width: usize,
            scratch: &mut [Lanes],
            sums: &mut [f64],
        ) {
            match (const { tile_side(S::f64s::LEN) }, job.tile[0]) {
                (6, 4) => job.by_tiles::<S, 4, 6>(simd, block, width, scratch, sums),
                (6, _) => job.by_tiles::<S, 6, 4>(simd, block, width, scratch, sums),
                (_, 4) => job.by_tiles::<S, 4, 3>(simd, block, width, scratch, sums),
                _ => job.by_tiles::<S, 3, 4>(simd, block, width, scratch, sums),
            }
        }
        dispatch!(self.level, simd => at_level(simd, self, block, width, scratch, sums));
    }

    #[inline(always)]
    fn by_tiles<S: Simd, const HEIGHT: usize, const WIDTH: usize>(
        &self,
        simd: S,
        block: &[Lanes],
        width: usize,
        scratch: &mut [Lanes],
        sums: &mut [f64],
    ) {
        let strips = block.len() / width;
        let (tall, wide) = scratch.split_at_mut(strips * HEIGHT);
        let tall = tall.as_chunks_mut::<HEIGHT>().0;
        let wide = wide[..strips * self.wide.len()].as_chunks_mut::<WIDTH>().0;
        for (pairs, panel) in self.wide.as_chunks().0.iter().zip(wide.chunks_exact_mut(strips)) {
            multiply(simd, block, width, pairs, panel);
        }
        for (pairs, sums) in
            self.tall.as_chunks().0.iter().zip(sums.chunks_exact_mut(HEIGHT * self.wide.len()))
        {
            multiply(simd, block, width, pairs, tall);
            for (panel, sums) in
                wide.chunks_exact(strips).zip(sums.chunks_exact_mut(HEIGHT * WIDTH))
            {
                tile(simd, tall, panel, sums);
            }
        }
    }
}

#[inline(always)]
fn multiply<S: Simd, const N: usize>(
    simd: S,
    block: &[Lanes],
    width: usize,
    pairs: &[Pair; N],
    panel: &mut [[Lanes; N]],
) {
    for (strip, products) in block.chunks_exact(width).zip(panel) {
        for (&[a, b], product) in pairs.iter().zip(products) {
            product.store(strip[a as usize].load(simd) * strip[b as usize].load(simd));
        }
    }
}

#[inline(always)]
fn tile<S: Simd, const HEIGHT: usize, const WIDTH: usize>(
    simd: S,
    tall: &[[Lanes; HEIGHT]],
    wide: &[[Lanes; WIDTH]],
    sums: &mut [f64],
) {
    let len = S::f64s::LEN;
    let mut totals = [[S::f64s::splat(simd, 0.0); WIDTH]; HEIGHT];
    for (tall, wide) in tall.iter().zip(wide) {
        for k in 0..LANES / len {
            // The tile's shorter side stays in the registers, so that nothing spills.
            if HEIGHT < WIDTH {
                add_outer_product(
                    simd,
                    tall,
                    wide,
                    k,
                    #[inline(always)]
                    |i, j, a, b| totals[i][j] = a.mul_add(b, totals[i][j]),
                );
            } else {
                add_outer_product(
                    simd,
                    wide,
                    tall,
                    k,
                    #[inline(always)]
                    |j, i, a, b| totals[i][j] = a.mul_add(b, totals[i][j]),
                );
            }
        }
    }
    // Each round halves the number of vectors, until every lane holds one finished sum.
    let totals = totals.as_flattened_mut();
    let mut count = totals.len();
    for _ in 0..len.ilog2() {
        count /= 2;
        for k in 0..count {
            let (even, odd) = totals[2 * k].deinterleave(totals[2 * k + 1]);
            totals[k] = even + odd;
        }
    }
    for k in 0..count {
        let sums = &mut sums[k * len..][..len];
        (S::f64s::from_slice(simd, sums) + totals[k]).store_slice(sums);
    }
}

/// Gives `add` each pair of a column of `held` and one of `streamed`, with their `k`th vectors.
#[inline(always)]
fn add_outer_product<S: Simd, const HELD: usize, const STREAMED: usize>(
    simd: S,
    held: &[Lanes; HELD],
    streamed: &[Lanes; STREAMED],
    k: usize,
    mut add: impl FnMut(usize, usize, S::f64s, S::f64s),
) {
    let len = S::f64s::LEN;
    let mut vectors = [S::f64s::splat(simd, 0.0); HELD];
    for i in 0..HELD {
        vectors[i] = S::f64s::from_slice(simd, &held[i].0[k * len..][..len]);
    }
    for (j, other) in streamed.iter().enumerate() {
        let other = S::f64s::from_slice(simd, &other.0[k * len..][..len]);
        for (i, &own) in vectors.iter().enumerate() {
            add(i, j, own, other);
        }
    }
}
