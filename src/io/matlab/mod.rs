//! Networks that MATLAB's `genFunction` wrote, read as data.

mod network;
mod source;

use std::path::Path;

use super::file;
use crate::Result;
use crate::dataset::{Column, Schema};
use crate::error::{ensure, error};
use crate::mapping::{Encoding, MinMax};
use crate::mlp::{Ensemble, Mlp, Network};
use crate::model::Domain;

/// A network from a `genFunction` file. Nothing in the file is evaluated, and whatever is not a plain
/// feed-forward network with `mapminmax` is refused by name.
///
/// ```
/// use emishield::{Predict, io::MatlabNetwork};
///
/// let file = MatlabNetwork::parse(
///     "function [y1] = net(x1)
///      x1_step1.xoffset = 10; x1_step1.gain = 0.1; x1_step1.ymin = -1;
///      b1 = [0;0.5]; IW1_1 = [1;-1]; b2 = 0; LW2_1 = [2 0];
///      xp1 = mapminmax_apply(x1,x1_step1);
///      a1 = tansig_apply(repmat(b1,1,Q) + IW1_1*xp1);
///      a2 = repmat(b2,1,Q) + LW2_1*a1;
///      y1 = a2;
///      end",
/// )?;
/// let model = file.output(1)?;
/// approx::assert_abs_diff_eq!(model.predict_one(&[25.0])?, 2.0 * 0.5f64.tanh(), epsilon = 1e-14);
/// assert!(model.predict_one(&[50.0]).is_err()); // it was trained from 10 to 30
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct MatlabNetwork {
    inputs: Side,
    layers: Vec<crate::mlp::Layer>,
    outputs: Side,
}

/// The processing of the inputs or of the outputs.
#[derive(Clone, Debug, Default, PartialEq)]
struct Side {
    /// The count before constant ones were removed, and the positions of the rest.
    kept: Option<(usize, Vec<usize>)>,
    mappings: Option<Vec<MinMax>>,
}

impl Side {
    /// The full count and the kept positions, for a network that has `used` of them.
    fn positions(&self, used: usize, what: &str) -> Result<(usize, Vec<usize>)> {
        let (count, kept) = self.kept.clone().unwrap_or_else(|| (used, (0..used).collect()));
        let mapped = self.mappings.as_ref().map_or(used, Vec::len);
        ensure!(
            kept.len() == used && mapped == used,
            InvalidData,
            "the weights have {used} {what}, and their processing has {}",
            if mapped == used { kept.len() } else { mapped }
        );
        Ok((count, kept))
    }
}

impl MatlabNetwork {
    /// Reads a `.m` file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        file::parse_text(path.as_ref(), Self::parse)
    }

    /// Reads the text of one.
    pub fn parse(text: &str) -> Result<Self> {
        let network = network::follow(&source::statements(text))?;
        network.inputs.positions(network.layers[0].weights.ncols(), "inputs")?;
        network.outputs.positions(network.neurons_out(), "outputs")?;
        Ok(network)
    }

    fn neurons_out(&self) -> usize {
        self.layers.last().map_or(0, |layer| layer.weights.nrows())
    }

    /// The number of outputs.
    pub fn outputs(&self) -> usize {
        self.outputs.kept.as_ref().map_or(self.neurons_out(), |(count, _)| *count)
    }

    /// The model for one output, counted from 1.
    ///
    /// Its inputs are named `input_1`, `input_2` and so on, and a table gives them in order. Its domain
    /// is the training range that the mappings record, with the usual margin. The file records none
    /// for an input that is not mapped or was removed as constant, so any value of it is accepted.
    pub fn output(&self, number: usize) -> Result<Mlp> {
        let (width, inputs) = self.inputs.positions(self.layers[0].weights.ncols(), "inputs")?;
        let (count, outputs) = self.outputs.positions(self.neurons_out(), "outputs")?;
        ensure!(
            (1..=count).contains(&number),
            InvalidSetting,
            "the network has outputs 1 to {count}, not {number}"
        );
        let neuron = outputs
            .iter()
            .position(|&output| output + 1 == number)
            .ok_or_else(|| error!(Unsupported, "output {number} was removed as constant"))?;

        let mut layers = self.layers.clone();
        if let Some(last) = layers.last_mut() {
            (last.weights, last.biases) = (
                last.weights.select(ndarray::Axis(0), &[neuron]),
                ndarray::array![last.biases[neuron]],
            );
        }
        let schema = Schema::new(
            (1..=width).map(|input| Column::new(format!("input_{input}"))),
            format!("output_{number}"),
        )?;
        let mut encoding = Encoding::plain(&schema);
        encoding.0 = inputs.iter().map(|&input| encoding.0[input]).collect();
        let mut spans = vec![None; width];
        for (feature, mapping) in encoding.0.iter_mut().zip(self.inputs.mappings.iter().flatten()) {
            feature.mapping = *mapping;
            spans[feature.input] = training_span(mapping);
        }
        let target = self.outputs.mappings.as_ref().map(|mappings| mappings[neuron]);
        let domain = Domain::around(spans, target.as_ref().and_then(training_span));
        let body = Ensemble::new(
            encoding,
            vec![Network::from_layers(&layers)?],
            target.unwrap_or(MinMax::IDENTITY),
        )?;
        Ok(Mlp::from_parts(schema, domain, body)?.with_source("MATLAB genFunction"))
    }
}

/// The range of the training values that a mapping was made from. MATLAB passes a constant column
/// through unchanged, which says nothing of its value.
fn training_span(mapping: &MinMax) -> Option<[f64; 2]> {
    (mapping.from_range() != mapping.to_range()).then(|| mapping.from_range().into_inner().into())
}
