//! Initial weights.

use std::ops::RangeInclusive;

use crate::mlp::Activation;
use crate::numeric::network::Shape;
use crate::util::random::Random;

/// Nguyen and Widrow (1990): random directions of one length, with biases that spread the neurons'
/// active regions over the inputs' range. A linear layer and the output get small random weights.
pub(super) fn nguyen_widrow(
    shapes: &[Shape],
    input_range: &RangeInclusive<f64>,
    random: &mut Random,
) -> Vec<f64> {
    let mut weights = Vec::new();
    let mut centre = input_range.start().midpoint(*input_range.end());
    let mut half_range = (input_range.end() - input_range.start()) / 2.0;
    for (index, shape) in shapes.iter().enumerate() {
        let neurons = shape.neurons as f64;
        let inputs = shape.inputs as f64;
        let active_range = match shape.activation {
            _ if index + 1 == shapes.len() => None,
            Activation::Tansig => Some(2.0),
            Activation::Logsig => Some(4.0),
            Activation::Linear => None,
        };
        for neuron in 0..shape.neurons {
            let direction: Vec<_> = (0..shape.inputs).map(|_| random.signed()).collect();
            let norm = direction.iter().map(|w| w * w).sum::<f64>().sqrt().max(1e-9);
            let (length, place) = match active_range {
                Some(active) => (
                    active * 0.7 * neurons.powf(1.0 / inputs),
                    (2.0 * neuron as f64 - (neurons - 1.0)) / (neurons - 1.0).max(1.0),
                ),
                None => (0.5, 0.0),
            };
            let scale = length / norm / half_range;
            weights.push(
                length * place * direction[0].signum()
                    - scale * centre * direction.iter().sum::<f64>(),
            );
            weights.extend(direction.iter().map(|w| scale * w));
        }
        (centre, half_range) =
            if shape.activation == Activation::Logsig { (0.5, 0.5) } else { (0.0, 1.0) };
    }
    weights
}
