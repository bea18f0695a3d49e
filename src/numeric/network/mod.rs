//! The arithmetic of a feed-forward network, on bare weights and scaled features.

mod activation;
#[cfg(feature = "train")]
mod objective;
mod one_row;
#[cfg(feature = "train")]
mod plan;
mod strips;

use fearless_simd::prelude::*;

pub use activation::Activation;
#[cfg(feature = "train")]
pub(crate) use objective::{Objective, count_shards};
pub(crate) use one_row::OneRow;
pub(crate) use strips::{Statistic, evaluate_strips};

use super::kernel::{Lanes, Wide};
use crate::Result;
use crate::error::ensure;
use crate::util::limits;

/// The size of one layer. Its weights are held neuron by neuron, each with its bias first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    pub(crate) inputs: usize,
    pub(crate) neurons: usize,
    pub(crate) activation: Activation,
}

impl Shape {
    #[inline(always)]
    pub(crate) fn weights(&self) -> usize {
        self.inputs.saturating_add(1).saturating_mul(self.neurons)
    }
}

/// Counts the weights, and refuses too many before anything is allocated.
pub(crate) fn count_weights(shapes: &[Shape]) -> Result<usize> {
    let count = shapes.iter().map(Shape::weights).fold(0, usize::saturating_add);
    ensure!(
        count <= limits::WEIGHTS,
        TooLarge,
        "{count} weights are more than the limit of {}",
        limits::WEIGHTS
    );
    Ok(count)
}

/// The columns that a forward pass fills: the features, then every neuron.
fn count_values(shapes: &[Shape]) -> usize {
    shapes[0].inputs + shapes.iter().map(|shape| shape.neurons).sum::<usize>()
}

/// Fills in every layer's values after the features at the start of `values`, and returns the output.
#[inline(always)]
fn forward<S: Simd>(
    simd: S,
    shapes: &[Shape],
    mut weights: &[f64],
    mut values: &mut [Lanes],
) -> Wide<S> {
    for shape in shapes {
        let (inputs, later) = values.split_at_mut(shape.inputs);
        for output in &mut later[..shape.neurons] {
            let (neuron, rest) = weights.split_at(shape.inputs + 1);
            let mut sum = Wide::splat(simd, neuron[0]);
            for (&weight, input) in neuron[1..].iter().zip(&*inputs) {
                sum = input.load(simd).mul_add(Wide::splat(simd, weight), sum);
            }
            output.store(shape.activation.of_wide(sum));
            weights = rest;
        }
        values = later;
    }
    values[0].load(simd)
}

/// A network on features that are already mapped.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Network {
    pub(crate) shapes: Vec<Shape>,
    pub(crate) weights: Vec<f64>,
}
