//! Sums over rows of a·b·c·d, for many choices of four columns: the whole of JᵀJ and Jᵀe.

use fearless_simd::{Level, dispatch, prelude::*};

use super::{LANES, Lanes};

/// Two columns of a strip, to be multiplied row by row.
pub(crate) type Pair = [u32; 2];

/// The dot product of every left pair with every right pair.
#[derive(Debug)]
pub(crate) struct Products {
    level: Level,
    /// The side that is formed a tile's height at a time, padded to that height.
    tall: Vec<Pair>,
    /// The side that is formed once and kept in the cache, padded to a tile's width.
    wide: Vec<Pair>,
    left_is_tall: bool,
}

/// As many sums across as leave the registers room for their operands.
const TILE_WIDTH: usize = 4;

/// The tallest tile of sums that fits the registers beside its operands.
const fn tile_height(vector_len: usize) -> usize {
    if vector_len == 8 || cfg!(target_arch = "aarch64") { 6 } else { 3 }
}

fn tile_height_at(level: Level) -> usize {
    fn height<S: Simd>(_: S) -> usize {
        tile_height(S::f64s::LEN)
    }
    dispatch!(level, simd => height(simd))
}

impl Products {
    pub(crate) fn new(level: Level, left: Vec<Pair>, right: Vec<Pair>) -> Self {
        let height = tile_height_at(level);
        let cost = |tall: &[Pair], wide: &[Pair]| {
            (tall.len().next_multiple_of(height) + 1) * wide.len().next_multiple_of(TILE_WIDTH)
        };
        let left_is_tall = cost(&left, &right) <= cost(&right, &left);
        let (mut tall, mut wide) = if left_is_tall { (left, right) } else { (right, left) };
        tall.resize(tall.len().next_multiple_of(height), [0; 2]);
        wide.resize(wide.len().next_multiple_of(TILE_WIDTH), [0; 2]);
        Self { level, tall, wide, left_is_tall }
    }

    /// How many sums [`Self::accumulate`] writes.
    pub(crate) fn len(&self) -> usize {
        self.tall.len() * self.wide.len()
    }

    /// Maps a left and a right pair to the place of their sum.
    pub(crate) fn places(&self) -> impl Fn(usize, usize) -> usize + use<> {
        let height = tile_height_at(self.level);
        let wide_len = self.wide.len();
        let left_is_tall = self.left_is_tall;
        let rows: Vec<_> = (0..self.tall.len())
            .map(|i| i / height * height * wide_len + i % height * TILE_WIDTH)
            .collect();
        move |left, right| {
            let (i, j) = if left_is_tall { (left, right) } else { (right, left) };
            rows[i] + j / TILE_WIDTH * TILE_WIDTH * height + j % TILE_WIDTH
        }
    }

    /// Working memory needed for each strip of a block.
    pub(crate) fn scratch_per_strip(&self) -> usize {
        self.wide.len() + tile_height(8)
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
            if const { tile_height(S::f64s::LEN) == 6 } {
                job.by_tiles::<S, 6>(simd, block, width, scratch, sums);
            } else {
                job.by_tiles::<S, 3>(simd, block, width, scratch, sums);
            }
        }
        dispatch!(self.level, simd => at_level(simd, self, block, width, scratch, sums));
    }

    #[inline(always)]
    fn by_tiles<S: Simd, const HEIGHT: usize>(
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
        let wide = wide[..strips * self.wide.len()].as_chunks_mut::<TILE_WIDTH>().0;
        for (pairs, panel) in self.wide.as_chunks().0.iter().zip(wide.chunks_exact_mut(strips)) {
            multiply(simd, block, width, pairs, panel);
        }
        for (pairs, sums) in
            self.tall.as_chunks().0.iter().zip(sums.chunks_exact_mut(HEIGHT * self.wide.len()))
        {
            multiply(simd, block, width, pairs, tall);
            for (panel, sums) in
                wide.chunks_exact(strips).zip(sums.chunks_exact_mut(HEIGHT * TILE_WIDTH))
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
fn tile<S: Simd, const HEIGHT: usize>(
    simd: S,
    tall: &[[Lanes; HEIGHT]],
    wide: &[[Lanes; TILE_WIDTH]],
    sums: &mut [f64],
) {
    let len = S::f64s::LEN;
    let mut totals = [[S::f64s::splat(simd, 0.0); TILE_WIDTH]; HEIGHT];
    for (tall, wide) in tall.iter().zip(wide) {
        for k in 0..LANES / len {
            let mut lefts = [S::f64s::splat(simd, 0.0); HEIGHT];
            for i in 0..HEIGHT {
                lefts[i] = S::f64s::from_slice(simd, &tall[i].0[k * len..][..len]);
            }
            for (j, right) in wide.iter().enumerate() {
                let right = S::f64s::from_slice(simd, &right.0[k * len..][..len]);
                for i in 0..HEIGHT {
                    totals[i][j] = lefts[i].mul_add(right, totals[i][j]);
                }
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
