//! The ranges of columns, found and checked without transposing.

use fearless_simd::{Level, dispatch, f64x8, mask64x8, prelude::*};

use super::prefetch;

/// The least and greatest value in each column of `rows`. A NaN makes a span infinite.
pub(crate) fn spans(rows: &[f64], width: usize) -> Vec<[f64; 2]> {
    let mut spans = vec![[f64::INFINITY, f64::NEG_INFINITY]; width];
    // Each lane of a vector meets the same column again eight rows on.
    let (whole, rest) = rows.split_at(rows.len() - rows.len() % (8 * width));
    dispatch!(Level::new(), simd => for batch in whole.chunks(512 * width) {
        let mut column = 0;
        for first in (0..8 * width).step_by(8) {
            let [least, greatest] = extremes(simd, batch, first, 8 * width);
            for (least, greatest) in least.into_iter().zip(greatest) {
                widen(&mut spans[column], least, greatest);
                column = if column + 1 == width { 0 } else { column + 1 };
            }
        }
    });
    for row in rest.chunks_exact(width) {
        spans.iter_mut().zip(row).for_each(|(span, &value)| widen(span, value, value));
    }
    spans
}

#[inline(always)]
fn widen(span: &mut [f64; 2], least: f64, greatest: f64) {
    let greatest = if greatest.is_nan() { f64::INFINITY } else { greatest };
    *span = [
        if least < span[0] { least } else { span[0] },
        if greatest > span[1] { greatest } else { span[1] },
    ];
}

#[inline(always)]
fn extremes<S: Simd>(simd: S, batch: &[f64], first: usize, stride: usize) -> [[f64; 8]; 2] {
    let start = f64x8::from_slice(simd, &batch[first..][..8]);
    let mut least = start;
    let mut greatest = start;
    let mut poison = start * 0.0;
    for eight_rows in batch.chunks_exact(stride) {
        prefetch(simd.level(), eight_rows, first + batch.len());
        let vector = f64x8::from_slice(simd, &eight_rows[first..][..8]);
        (least, greatest, poison) =
            (least.min(vector), greatest.max(vector), poison + vector * 0.0);
    }
    [*least, *(greatest + poison)]
}

/// [`within`], on the widest instructions.
pub(crate) fn all_within(values: &[f64], lows: &[f64], highs: &[f64]) -> bool {
    fearless_simd::dispatch!(fearless_simd::Level::new(), simd => within(simd, values, lows, highs))
}

/// Whether each value is from its low to its high. NaN is not. The limits are those of eight rows.
#[inline(always)]
fn within<S: Simd>(simd: S, rows: &[f64], lows: &[f64], highs: &[f64]) -> bool {
    let mut inside = true;
    for (first, (&low, &high)) in
        (0..).step_by(8).zip(lows.as_chunks::<8>().0.iter().zip(highs.as_chunks::<8>().0))
    {
        let low = f64x8::load_array(simd, low);
        let high = f64x8::load_array(simd, high);
        let mut mask = mask64x8::splat(simd, true);
        for eight_rows in rows.chunks_exact(lows.len()) {
            let values = f64x8::from_slice(simd, &eight_rows[first..][..8]);
            mask &= values.simd_ge(low) & values.simd_le(high);
        }
        inside &= mask.all_true();
    }
    let rest = rows.chunks_exact(lows.len()).remainder();
    inside
        && rest
            .iter()
            .zip(lows)
            .zip(highs)
            .all(|((value, low), high)| (low..=high).contains(&value))
}
