//! A network laid out for one row at a time, with eight neurons to a vector.

use fearless_simd::{Level, dispatch, f64x2, f64x8, prelude::*};

use super::{Activation, Network};

/// The most vectors of hidden neurons that one row can hold on the stack.
const VECTORS: usize = 8;

/// Takes unscaled features, and gives the target in its own unit.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OneRow {
    /// The hidden weights, for eight neurons at a time, which is how one row fills a vector.
    eights: Vec<Eight>,
    output: Output,
}

/// A vector that straddles two cache lines costs two loads or stores.
#[derive(Clone, Debug, PartialEq)]
#[repr(align(64))]
struct Aligned<T>(T);

/// The last neuron, which folding leaves linear.
#[derive(Clone, Debug, PartialEq)]
struct Output {
    from: Option<usize>,
    bias: f64,
    weights: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
struct Eight {
    /// Where the layer before starts among the values. The first layer has none.
    from: Option<usize>,
    biases: Aligned<[f64; 8]>,
    weights: Vec<Aligned<[f64; 8]>>,
    activation: Activation,
}

impl OneRow {
    /// The network's last layer must be linear.
    pub(crate) fn new(network: &Network) -> Self {
        let (eights, output) = by_eights(network);
        Self { eights, output }
    }

    /// The output, of a network that [is small](Self::is_small).
    pub(crate) fn evaluate(&self, level: Level, features: &[f64]) -> f64 {
        dispatch!(level, simd => self.forward(simd, features))
    }

    /// Whether [`Self::evaluate`] can run.
    pub(crate) fn is_small(&self) -> bool {
        self.eights.len() <= VECTORS
    }

    /// The output for one row, by the same operations in the same order as for a strip.
    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, features: &[f64]) -> f64 {
        let Aligned(values) = &mut Aligned([[0.0; 8]; VECTORS]);
        for (index, eight) in self.eights.iter().enumerate() {
            let mut sum = f64x8::load_array_ref(simd, &eight.biases.0);
            for (weights, &input) in eight.weights.iter().zip(inputs(eight.from, values, features))
            {
                sum = f64x8::load_array_ref(simd, &weights.0).mul_add(input, sum);
            }
            eight.activation.of(sum).store_array(&mut values[index % VECTORS]);
        }
        let mut sum = f64x2::splat(simd, self.output.bias);
        for (&weight, &input) in
            self.output.weights.iter().zip(inputs(self.output.from, values, features))
        {
            sum = f64x2::splat(simd, weight).mul_add(input, sum);
        }
        sum[0]
    }
}

#[inline(always)]
fn inputs<'a>(from: Option<usize>, values: &'a [[f64; 8]], features: &'a [f64]) -> &'a [f64] {
    match from {
        Some(from) => &values.as_flattened()[from..],
        None => features,
    }
}

fn by_eights(network: &Network) -> (Vec<Eight>, Output) {
    let mut eights = Vec::new();
    let mut from = None;
    let mut rest = &network.weights[..];
    for shape in &network.shapes[..network.shapes.len() - 1] {
        let (stride, start) = (shape.inputs + 1, 8 * eights.len());
        for neurons in rest
            .split_off(..shape.weights())
            .expect("the shapes count the weights")
            .chunks(8 * stride)
        {
            let across = |input: usize| {
                Aligned(std::array::from_fn(|neuron| {
                    neurons.get(neuron * stride + input).copied().unwrap_or(0.0)
                }))
            };
            eights.push(Eight {
                from,
                biases: across(0),
                weights: (1..stride).map(across).collect(),
                activation: shape.activation,
            });
        }
        from = Some(start);
    }
    (eights, Output { from, bias: rest[0], weights: rest[1..].to_vec() })
}
