//! Networks between their mappings.

use std::cell::Cell;

use fearless_simd::{Level, dispatch, prelude::*};

use super::folded::Folded;
use super::network::{Network, count_values, forward};
use crate::Result;
use crate::dataset::Schema;
use crate::error::ensure;
use crate::mapping::{Encoding, MinMax, Transform};
use crate::numeric::kernel::{LANES, Lanes, Wide, transpose, with_scratch};

thread_local! {
    static STRIP: Cell<Vec<Lanes>> = const { Cell::new(Vec::new()) };
    static FEATURES: Cell<Vec<f64>> = const { Cell::new(Vec::new()) };
}

/// The mean of networks that share their mappings. A single network is an ensemble of one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ensemble {
    encoding: Encoding,
    members: Vec<Network>,
    target: MinMax,
    folded: Vec<Folded>,
    /// Whether the unscaled features are just the first inputs, in order.
    direct: bool,
    small: bool,
}

impl Ensemble {
    pub(crate) fn new(encoding: Encoding, members: Vec<Network>, target: MinMax) -> Result<Self> {
        ensure!(!members.is_empty(), InvalidData, "an ensemble needs a network");
        for inputs in members.iter().map(|member| member.shapes[0].inputs) {
            ensure!(
                inputs == encoding.len(),
                InvalidData,
                "layer 1 takes {inputs} inputs, and there are {}",
                encoding.len()
            );
        }
        let folded: Vec<_> =
            members.iter().map(|member| Folded::new(member.clone(), &encoding, target)).collect();
        let direct = encoding.0.iter().enumerate().all(|(input, feature)| {
            (feature.input, feature.transform) == (input, Transform::Value)
        });
        Ok(Self {
            small: folded.iter().all(Folded::is_small),
            encoding,
            members,
            target,
            folded,
            direct,
        })
    }

    pub(crate) fn check(&self, schema: &Schema) -> Result<()> {
        self.encoding.check(schema)
    }

    pub(crate) fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    pub(crate) fn members(&self) -> &[Network] {
        &self.members
    }

    pub(crate) fn target(&self) -> MinMax {
        self.target
    }

    /// Writes the mean for each row of `width` inputs.
    #[inline]
    pub(crate) fn evaluate(&self, width: usize, rows: &[f64], values: &mut [f64]) {
        match values {
            [value] if self.small && rows.len() == width => {
                *value = self.of_one(Level::new(), rows)
            }
            _ => self.by_strips(Level::new(), width, rows, values, false),
        }
    }

    /// Writes the members' standard deviation for each row.
    pub(crate) fn spread(&self, width: usize, rows: &[f64], spreads: &mut [f64]) {
        self.by_strips(Level::new(), width, rows, spreads, true);
    }

    #[inline]
    pub(super) fn of_one(&self, level: Level, row: &[f64]) -> f64 {
        match &self.folded[..] {
            [only] if self.direct => forward_one(level, only, row),
            _ => self.mean_of_one(level, row),
        }
    }

    fn mean_of_one(&self, level: Level, row: &[f64]) -> f64 {
        with_scratch(&FEATURES, self.encoding.len(), 0.0, |features| {
            features
                .iter_mut()
                .zip(&self.encoding.0)
                .for_each(|(value, feature)| [*value] = feature.transform.of([row[feature.input]]));
            self.folded.iter().fold(0.0, |sum, member| sum + forward_one(level, member, features))
                * (1.0 / self.folded.len() as f64)
        })
    }

    pub(super) fn by_strips(
        &self,
        level: Level,
        width: usize,
        rows: &[f64],
        results: &mut [f64],
        spread: bool,
    ) {
        let widest = self
            .folded
            .iter()
            .map(|member| count_values(&member.network.shapes))
            .fold(width, usize::max);
        let (rows, count) = (&rows[..rows.len() - rows.len() % width], self.folded.len() as f64);
        with_scratch(&STRIP, width + widest, Lanes::ZERO, |scratch| {
            let (inputs, values) = scratch.split_at_mut(width);
            dispatch!(level, simd => for (start, results) in (0..rows.len()).step_by(LANES * width).zip(results.chunks_mut(LANES)) {
                transpose(level, &rows[start..], if self.direct { &mut values[..width] } else { inputs });
                if !self.direct {
                    for (feature, values) in self.encoding.0.iter().zip(&mut *values) {
                        values.0 = feature.transform.of(inputs[feature.input].0);
                    }
                }
                let (mut sum, mut squares) = (Wide::splat(simd, 0.0), Wide::splat(simd, 0.0));
                for Folded { network, .. } in &self.folded {
                    let output = forward(simd, &network.shapes, &network.weights, values);
                    (sum, squares) = (sum + output, output.mul_add(output, squares));
                }
                let mut result = sum * (1.0 / count);
                if spread {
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
}

fn forward_one(level: Level, network: &Folded, features: &[f64]) -> f64 {
    dispatch!(level, simd => network.forward_one(simd, features))
}
