//! Evaluating several networks on many rows, a strip at a time.

use std::cell::Cell;

use fearless_simd::{Level, dispatch, prelude::*};

use super::{Network, count_values, forward};
use crate::numeric::kernel::{LANES, Lanes, Wide, transpose, with_scratch};

thread_local!(static STRIP: Cell<Vec<Lanes>> = const { Cell::new(Vec::new()) });

/// What is wanted of the networks' outputs for a row.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Statistic {
    Mean,
    StandardDeviation,
}

/// Writes the statistic for each row of `width` inputs. `encode` turns a strip of inputs into one of
/// features; without it, the features are the inputs.
#[inline]
pub(crate) fn evaluate_strips(
    level: Level,
    networks: &[Network],
    statistic: Statistic,
    encode: Option<impl Fn(&[Lanes], &mut [Lanes])>,
    (rows, width): (&[f64], usize),
    results: &mut [f64],
) {
    let widest =
        networks.iter().map(|network| count_values(&network.shapes)).fold(width, usize::max);
    let rows = &rows[..rows.len() - rows.len() % width];
    let count = networks.len() as f64;
    let starts = (0..rows.len()).step_by(LANES * width);
    with_scratch(&STRIP, width + widest, Lanes::ZERO, |scratch| {
        let (inputs, values) = scratch.split_at_mut(width);
        dispatch!(level, simd => for (start, results) in starts.zip(results.chunks_mut(LANES)) {
            if let Some(encode) = &encode {
                transpose(level, &rows[start..], inputs);
                encode(inputs, values);
            } else {
                transpose(level, &rows[start..], &mut values[..width]);
            }
            let mut sum = Wide::splat(simd, 0.0);
            let mut squares = sum;
            for network in networks {
                let output = forward(simd, &network.shapes, &network.weights, values);
                sum = sum + output;
                squares = output.mul_add(output, squares);
            }
            let mut result = sum * (1.0 / count);
            if statistic == Statistic::StandardDeviation {
                let variance = (squares - result * sum) * (1.0 / (count - 1.0).max(1.0));
                result = variance.map(#[inline(always)] |variance| variance.abs().sqrt());
            }
            if let Some(results) = results.first_chunk_mut() {
                result.store(results);
            } else {
                inputs[0].store(result);
                results.copy_from_slice(&inputs[0].0[..results.len()]);
            }
        });
    });
}
