//! Between the layers that users see and the flat weights that the arithmetic takes.

use ndarray::{Array2, s};

use super::Layer;
use crate::Result;
use crate::error::ensure;
use crate::mapping::{Encoding, MinMax};
use crate::numeric::network::{Activation, Network, Shape, count_weights};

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

    /// The network that takes unscaled features and gives the target in its own unit, with both mappings
    /// folded into its weights.
    pub(super) fn folded(mut self, encoding: &Encoding, target: MinMax) -> Self {
        let first = self.shapes[0];
        for neuron in self.weights[..first.weights()].chunks_exact_mut(first.inputs + 1) {
            for (input, feature) in (1..).zip(&encoding.0) {
                neuron[0] += neuron[input] * feature.mapping.apply(0.0);
                neuron[input] *= feature.mapping.gain();
            }
        }
        // Only a linear layer can take the target's mapping.
        if self.shapes.last().is_some_and(|last| last.activation != Activation::Linear) {
            self.shapes.push(Shape { inputs: 1, neurons: 1, activation: Activation::Linear });
            self.weights.extend([0.0, 1.0]);
        }
        let bias = self.weights.len() - self.shapes[self.shapes.len() - 1].weights();
        self.weights[bias] = target.undo(self.weights[bias]);
        self.weights[bias + 1..].iter_mut().for_each(|weight| *weight /= target.gain());
        self
    }
}
