//! Layers and weights, and the forward pass that training and prediction share.

use fearless_simd::prelude::*;
use ndarray::{Array2, s};

use super::{Activation, Layer};
use crate::Result;
use crate::error::ensure;
use crate::numeric::kernel::{Lanes, Wide};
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
pub(crate) fn count_values(shapes: &[Shape]) -> usize {
    shapes[0].inputs + shapes.iter().map(|shape| shape.neurons).sum::<usize>()
}

/// Fills in every layer's values after the features at the start of `values`, and returns the output.
#[inline(always)]
pub(crate) fn forward<S: Simd>(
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

impl Network {
    pub(crate) fn from_layers(layers: &[Layer]) -> Result<Self> {
        let shapes: Vec<_> = layers
            .iter()
            .map(|layer| Shape {
                inputs: layer.weights.ncols(),
                neurons: layer.weights.nrows(),
                activation: layer.activation,
            })
            .collect();
        ensure!(
            shapes.last().is_some_and(|last| last.neurons == 1),
            InvalidData,
            "the last layer must have one neuron"
        );
        let mut weights = Vec::with_capacity(count_weights(&shapes)?);
        for (number, (layer, shape)) in (1..).zip(layers.iter().zip(&shapes)) {
            let given = if number == 1 { shape.inputs } else { shapes[number - 2].neurons };
            ensure!(
                shape.inputs == given,
                InvalidData,
                "layer {number} takes {} inputs, and the layer before has {given} neurons",
                shape.inputs
            );
            ensure!(
                shape.neurons > 0 && layer.biases.len() == shape.neurons,
                InvalidData,
                "layer {number} has {} neurons and {} biases",
                shape.neurons,
                layer.biases.len()
            );
            ensure!(
                layer.weights.iter().chain(&layer.biases).all(|weight| weight.is_finite()),
                InvalidData,
                "layer {number} has a weight that is not finite"
            );
            for (bias, row) in layer.biases.iter().zip(layer.weights.rows()) {
                weights.extend(std::iter::once(bias).chain(row));
            }
        }
        Ok(Self { shapes, weights })
    }

    pub(crate) fn layers(&self) -> Vec<Layer> {
        let mut start = 0;
        let layer = |shape: &Shape| {
            let all = Array2::from_shape_fn((shape.neurons, shape.inputs + 1), |(n, i)| {
                self.weights[start + n * (shape.inputs + 1) + i]
            });
            start += shape.weights();
            Layer {
                weights: all.slice(s![.., 1..]).to_owned(),
                biases: all.column(0).to_owned(),
                activation: shape.activation,
            }
        };
        self.shapes.iter().map(layer).collect()
    }
}
