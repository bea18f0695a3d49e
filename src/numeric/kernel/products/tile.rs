//! One tile of sums, held in the registers.

use fearless_simd::prelude::*;

use super::{Block, Pair};
use crate::numeric::kernel::{LANES, Lanes};

/// The pairs along one side of a tile, and the place of their products for each strip.
pub(super) struct Side<'a, const N: usize> {
    pub(super) pairs: &'a [Pair; N],
    pub(super) panel: &'a mut [[Lanes; N]],
}

/// The same, in one strip.
struct Operands<'a, const N: usize, const IS_NEW: bool> {
    factors: [[&'a Lanes; 2]; N],
    products: &'a mut [Lanes; N],
}

impl<'a, const N: usize, const IS_NEW: bool> Operands<'a, N, IS_NEW> {
    #[inline(always)]
    fn new(
        strip: impl Fn() -> &'a [Lanes],
        pairs: &[Pair; N],
        products: &'a mut [Lanes; N],
    ) -> Self {
        let mut factors = [[&Lanes::ZERO; 2]; N];
        if IS_NEW {
            let strip = strip();
            for (factors, &[a, b]) in factors.iter_mut().zip(pairs) {
                *factors = [&strip[a as usize], &strip[b as usize]];
            }
        }
        Self { factors, products }
    }

    /// The `k`th vector of a pair's product, which is formed and kept if it is new.
    #[inline(always)]
    fn vector<S: Simd>(&mut self, simd: S, pair: usize, k: usize) -> S::f64s {
        let lanes = k * S::f64s::LEN..(k + 1) * S::f64s::LEN;
        let kept = &mut self.products[pair].0[lanes.clone()];
        if !IS_NEW {
            return S::f64s::from_slice(simd, kept);
        }
        let [a, b] = self.factors[pair];
        let product =
            S::f64s::from_slice(simd, &a.0[lanes.clone()]) * S::f64s::from_slice(simd, &b.0[lanes]);
        product.store_slice(kept);
        product
    }
}

/// Adds to `sums` the dot product of each tall pair with each wide one. A new side's panel is written, and another's is read.
#[inline(always)]
pub(super) fn tile<
    S: Simd,
    const HEIGHT: usize,
    const WIDTH: usize,
    const NEW_TALL: bool,
    const NEW_WIDE: bool,
>(
    simd: S,
    block: Block<'_>,
    (tall, wide): (Side<'_, HEIGHT>, Side<'_, WIDTH>),
    sums: &mut [f64],
) {
    let len = S::f64s::LEN;
    let mut totals = [[S::f64s::splat(simd, 0.0); WIDTH]; HEIGHT];
    let mut vectors = block.rows.div_ceil(len);
    for (index, (tall_products, wide_products)) in tall.panel.iter_mut().zip(wide.panel).enumerate()
    {
        let strip = || &block.strips[index * block.width..][..block.width];
        let mut tall = Operands::<HEIGHT, NEW_TALL>::new(strip, tall.pairs, tall_products);
        let mut wide = Operands::<WIDTH, NEW_WIDE>::new(strip, wide.pairs, wide_products);
        let count = vectors.min(LANES / len);
        vectors -= count;
        for k in 0..count {
            // The tile's shorter side stays in the registers, so that nothing spills.
            if HEIGHT < WIDTH {
                add_outer_product(
                    simd,
                    &mut tall,
                    &mut wide,
                    k,
                    #[inline(always)]
                    |i, j, a, b| totals[i][j] = a.mul_add(b, totals[i][j]),
                );
            } else {
                add_outer_product(
                    simd,
                    &mut wide,
                    &mut tall,
                    k,
                    #[inline(always)]
                    |j, i, a, b| totals[i][j] = a.mul_add(b, totals[i][j]),
                );
            }
        }
    }
    add_across_lanes(simd, totals.as_flattened_mut(), sums);
}

/// Gives `add` each pair of a column of `held` and one of `streamed`, with their `k`th vectors.
#[inline(always)]
fn add_outer_product<
    S: Simd,
    const HELD: usize,
    const STREAMED: usize,
    const NEW_HELD: bool,
    const NEW_STREAMED: bool,
>(
    simd: S,
    held: &mut Operands<'_, HELD, NEW_HELD>,
    streamed: &mut Operands<'_, STREAMED, NEW_STREAMED>,
    k: usize,
    mut add: impl FnMut(usize, usize, S::f64s, S::f64s),
) {
    let mut vectors = [S::f64s::splat(simd, 0.0); HELD];
    for (i, own) in vectors.iter_mut().enumerate() {
        *own = held.vector(simd, i, k);
    }
    for j in 0..STREAMED {
        let other = streamed.vector(simd, j, k);
        for (i, &own) in vectors.iter().enumerate() {
            add(i, j, own, other);
        }
    }
}

/// Adds the sum of each vector's lanes to its place in `sums`.
#[inline(always)]
fn add_across_lanes<S: Simd>(simd: S, totals: &mut [S::f64s], sums: &mut [f64]) {
    let len = S::f64s::LEN;
    let mut count = totals.len();
    // Each round halves the number of vectors, until every lane holds one finished sum.
    for round in 0..len.ilog2() {
        let apart = 1 << round;
        count /= 2;
        for k in 0..count {
            let (a, b) = (totals[2 * k], totals[2 * k + 1]);
            let own = S::f64s::from_fn(
                simd,
                #[inline(always)]
                |lane| if lane & apart == 0 { a[lane] } else { b[lane] },
            );
            let partner = S::f64s::from_fn(
                simd,
                #[inline(always)]
                |lane| if lane & apart == 0 { a[lane ^ apart] } else { b[lane ^ apart] },
            );
            totals[k] = own + partner;
        }
    }
    for k in 0..count {
        let sums = &mut sums[k * len..][..len];
        (S::f64s::from_slice(simd, sums) + totals[k]).store_slice(sums);
    }
}
