//! The synthetic data and the starting weights that the peers' benchmarks use too.

#![allow(dead_code, reason = "each benchmark uses its own part")]

use emishield::dataset::{Dataset, Schema};
use emishield::mapping::MinMax;
use emishield::mlp::{Activation, Damping, Layer, Mlp, MlpTrainer};
use emishield::model::Domain;
use emishield::ndarray::{Array1, Array2};

/// Value `index` of a SplitMix64 stream, in [-1, 1).
pub(crate) fn uniform(stream: u64, index: usize) -> f64 {
    let mix = |z: u64, shift: u32| z ^ (z >> shift);
    let state = ((stream << 32) + 1 + index as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let bits = mix(
        mix(mix(state, 30).wrapping_mul(0xBF58_476D_1CE4_E5B9), 27)
            .wrapping_mul(0x94D0_49BB_1331_11EB),
        31,
    );
    (bits >> 11) as f64 * 2f64.powi(-52) - 1.0
}

pub(crate) fn schema(inputs: usize) -> Schema {
    Schema::new((1..=inputs).map(|i| format!("x{i}")), "y").unwrap()
}

pub(crate) fn synthetic(rows: usize, inputs: usize) -> Dataset {
    let x = Array2::from_shape_fn((rows, inputs), |(row, input)| uniform(1, row * inputs + input));
    let y = Array1::from_shape_fn(rows, |row| {
        let phase: f64 = (0..inputs).map(|input| 2.0 * x[[row, input]] / (input + 1) as f64).sum();
        0.5 * phase.sin() + 0.3 * x[[row, 0]] * x[[row, inputs - 1]] + 0.1 * uniform(2, row)
    });
    Dataset::new(schema(inputs), x, y).unwrap()
}

/// A tanh network of these `sizes`, the inputs first, with one linear output.
pub(crate) fn network(sizes: &[usize], inputs: &[MinMax], target: MinMax) -> Mlp {
    let mut drawn = 0;
    let mut layer = |inputs: usize, neurons: usize, activation| {
        let weight =
            |input: usize, neuron: usize| 0.5 * uniform(3, drawn + input * neurons + neuron);
        let weights =
            Array2::from_shape_fn((neurons, inputs), |(neuron, input)| weight(input, neuron));
        let biases = Array1::from_shape_fn(neurons, |neuron| weight(inputs, neuron));
        drawn += (inputs + 1) * neurons;
        Layer { weights, biases, activation }
    };
    let mut layers: Vec<_> =
        sizes.windows(2).map(|pair| layer(pair[0], pair[1], Activation::Tansig)).collect();
    layers.push(layer(sizes[sizes.len() - 1], 1, Activation::Linear));
    Mlp::new(
        schema(sizes[0]),
        Domain::new(vec![-1.0..=1.0; sizes[0]]).unwrap(),
        inputs,
        &layers,
        target,
    )
    .unwrap()
}

/// The peers' work: 50 epochs under the tenfold rule, from fixed weights, on unmapped rows.
pub(crate) fn peer_trainer(sizes: &[usize]) -> MlpTrainer {
    let start = network(sizes, &vec![MinMax::IDENTITY; sizes[0]], MinMax::IDENTITY);
    Mlp::trainer()
        .start_from(&start)
        .damping(Damping::Tenfold)
        .validation_share(0.0)
        .min_gradient(0.0)
        .epochs(50)
}

/// The peers' network for prediction: y = 20·net(x·gain + offset) + 30.
pub(crate) fn peer_predictor(neurons: usize) -> Mlp {
    let scaling = |input: u8| {
        let (gain, offset) = (1.0 + 0.1 * f64::from(input), 0.05 * f64::from(input));
        MinMax::new(0.0..=1.0, offset..=offset + gain).unwrap()
    };
    network(
        &[6, neurons],
        &[0, 1, 2, 3, 4, 5].map(scaling),
        MinMax::new(30.0..=50.0, 0.0..=1.0).unwrap(),
    )
}

pub(crate) fn threads(count: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap()
}

/// Short runs, since there are many and some are slow.
pub(crate) fn criterion() -> criterion::Criterion {
    let seconds = std::time::Duration::from_secs_f64;
    criterion::Criterion::default()
        .sample_size(10)
        .warm_up_time(seconds(0.2))
        .measurement_time(seconds(1.0))
}
