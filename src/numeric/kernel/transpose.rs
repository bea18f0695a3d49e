//! From rows, as callers hold them, to strips.

use fearless_simd::{Level, dispatch, prelude::*};

use super::{LANES, Lanes, prefetch};

/// How far ahead rows are fetched from memory.
const STRIPS_AHEAD: usize = 5;

/// Fills `strip` from the first rows of `rows`, which has `strip.len()` values to a row.
/// Where rows run out the last is repeated, so that padding changes no range and is always valid.
#[inline(never)]
pub(crate) fn transpose(level: Level, rows: &[f64], strip: &mut [Lanes]) {
    // A width that the compiler knows needs no bounds checks. Wider tables cost more elsewhere.
    match strip.len() {
        1 => narrow::<1>(level, rows, strip),
        2 => narrow::<2>(level, rows, strip),
        3 => narrow::<3>(level, rows, strip),
        4 => narrow::<4>(level, rows, strip),
        5 => narrow::<5>(level, rows, strip),
        6 => narrow::<6>(level, rows, strip),
        7 => narrow::<7>(level, rows, strip),
        8 => narrow::<8>(level, rows, strip),
        _ => any_width(rows, strip),
    }
}

#[inline(always)]
fn narrow<const WIDTH: usize>(level: Level, rows: &[f64], strip: &mut [Lanes]) {
    match (rows.get(..LANES * WIDTH), strip.first_chunk_mut::<WIDTH>()) {
        (Some(rows), Some(strip)) => dispatch!(level, simd => shuffle(simd, rows, strip)),
        _ => any_width(rows, strip),
    }
}

/// Transposes squares as wide as a vector. A row's vector reaches into the next row.
#[inline(always)]
fn shuffle<S: Simd, const WIDTH: usize>(simd: S, rows: &[f64], strip: &mut [Lanes; WIDTH]) {
    let (rows, len) = (&rows[..LANES * WIDTH], S::f64s::LEN);
    for line in 0..LANES * WIDTH / 8 {
        prefetch(simd.level(), rows, STRIPS_AHEAD * LANES * WIDTH + 8 * line);
    }
    for square in 0..LANES / len {
        for group in 0..WIDTH.div_ceil(len) {
            let mut vectors = [S::f64s::splat(simd, 0.0); 8];
            for (row, vector) in vectors[..len].iter_mut().enumerate() {
                let at = (square * len + row) * WIDTH + group * len;
                *vector = match rows.get(at..at + len) {
                    Some(values) => S::f64s::from_slice(simd, values),
                    None => S::f64s::from_fn(simd, |k| rows[(at + k).min(rows.len() - 1)]),
                };
            }
            for _ in 0..len.ilog2() {
                let old = vectors;
                for k in 0..len / 2 {
                    (vectors[2 * k], vectors[2 * k + 1]) = old[k].interleave(old[k + len / 2]);
                }
            }
            for (k, vector) in vectors[..len].iter().enumerate() {
                if let Some(column) = strip.get_mut(group * len + k) {
                    vector.store_slice(&mut column.0[square * len..][..len]);
                }
            }
        }
    }
}

fn any_width(rows: &[f64], strip: &mut [Lanes]) {
    let width = strip.len();
    let count = LANES.min(rows.len() / strip.len());
    for (c, column) in strip.iter_mut().enumerate() {
        for (lane, value) in column.0[..count].iter_mut().enumerate() {
            *value = rows[lane * width + c];
        }
        let last = column.0[count - 1];
        column.0[count..].fill(last);
    }
}

/// Shows `visit` each strip of row-major rows, with the position of its first row. The closure must be
/// `#[inline(always)]`, and is then compiled for the widest instructions.
#[inline(always)]
pub(crate) fn for_each_strip(rows: &[f64], width: usize, mut visit: impl FnMut(usize, &[Lanes])) {
    thread_local!(static STRIP: std::cell::Cell<Vec<Lanes>> = const { std::cell::Cell::new(Vec::new()) });
    super::with_scratch(&STRIP, width, Lanes::ZERO, |strip| {
        let level = Level::new();
        fearless_simd::dispatch!(level, _ => for first_row in (0..rows.len() / width).step_by(LANES) {
            transpose(level, &rows[first_row * width..], strip);
            visit(first_row, strip);
        });
    });
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_moves_each_value_to_its_place() {
        for level in crate::numeric::kernel::levels() {
            for (count, width) in [(1, 1), (5, 3), (32, 6), (33, 8), (40, 9), (31, 17), (70, 1)] {
                let rows: Vec<f64> = (0..count * width).map(|i| i as f64).collect();
                let mut strip = vec![Lanes::ZERO; width];
                transpose(level, &rows, &mut strip);
                for (c, column) in strip.iter().enumerate() {
                    let expected = std::array::from_fn(|r| (r.min(count - 1) * width + c) as f64);
                    assert_eq!(column.0, expected, "{level:?}, {count} x {width}");
                }
            }
        }
    }
}
