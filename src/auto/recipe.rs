//! The candidates, and how each is trained.

use std::ops::Range;

use ndarray::{Axis, array, aview1};

use super::blend::Part;
use super::trees::Trees;
use crate::Result;
use crate::dataset::{Checked, Dataset, Samples};
use crate::linear::Linear;
use crate::mapping::{Encoding, Logarithms, MinMax};
use crate::mlp::{Activation, Algorithm, Ensemble, Layer, Mlp, Network, decay_strength};
use crate::model::Fit;
use crate::random::Random;
use crate::slab::{Mixes, USUAL_NOISE_DB, fit_laws};

/// A first layer is narrowed to about this many weights, which bounds the time for a wide table.
const FIRST_LAYER_WEIGHTS: usize = 400;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Recipe {
    LeastSquares,
    Networks { hidden: Vec<usize>, logarithms: Logarithms, decay_strength: f64, epochs: usize },
    Trees,
    Slab,
}

impl Recipe {
    /// The candidates for this data. They differ in depth, scale and stiffness, so that their errors differ.
    pub(super) fn all(data: &Dataset, specimens: usize, physical: bool) -> Vec<Self> {
        let by_specimen = decay_strength(data.len(), specimens);
        let widest = (FIRST_LAYER_WEIGHTS / (1 + Encoding::plain(data.schema()).len())).max(2);
        let networks = |hidden: &[usize], logarithms, decay_strength, epochs| Self::Networks {
            hidden: hidden.iter().map(|&neurons| neurons.min(widest)).collect(),
            logarithms,
            decay_strength,
            epochs,
        };
        let mut all = vec![
            Self::LeastSquares,
            Self::Trees,
            networks(&[4], Logarithms::Most, 1.0, 100),
            networks(&[4, 4], Logarithms::Most, by_specimen, 100),
            networks(&[6, 6, 6], Logarithms::Most, by_specimen, 50),
            networks(&[16], Logarithms::Most, by_specimen, 100),
            networks(&[16], Logarithms::Skewed, 1.0, 100),
            networks(&[8, 6], Logarithms::None, by_specimen, 100),
        ];
        all.extend(
            (physical
                && data.schema().thickness().is_some()
                && data.schema().frequency().is_some())
            .then_some(Self::Slab),
        );
        all
    }

    pub(super) fn name(&self) -> String {
        match self {
            Self::LeastSquares => "least squares".to_owned(),
            Self::Trees => "boosted trees".to_owned(),
            Self::Slab => "slab formula".to_owned(),
            Self::Networks { hidden, logarithms, decay_strength, .. } => {
                let sizes: Vec<_> = hidden.iter().map(usize::to_string).collect();
                let scale = match logarithms {
                    Logarithms::None => "",
                    Logarithms::Skewed => ", logs of skewed inputs",
                    Logarithms::Most => ", logs",
                };
                format!(
                    "networks {}{scale}{}",
                    sizes.join("-"),
                    if *decay_strength > 1.0 { ", stiff" } else { "" }
                )
            }
        }
    }

    /// Trains a member for each of the `streams` of the seed, if the recipe has members.
    pub(super) fn fit(&self, data: &Dataset, seed: u64, streams: Range<u64>) -> Result<Part> {
        Ok(match self {
            Self::LeastSquares => {
                let model = Linear::trainer().fit(data)?.model;
                let weights = aview1(model.slopes()).insert_axis(Axis(0)).to_owned();
                let network = Network::from_layers(&[Layer {
                    weights,
                    biases: array![model.intercept()],
                    activation: Activation::Linear,
                }])?;
                Part::Networks(Ensemble::new(
                    Encoding::plain(data.schema()),
                    vec![network],
                    MinMax::IDENTITY,
                )?)
            }
            Self::Networks { hidden, logarithms, decay_strength, epochs } => {
                let mut trainer = Mlp::trainer()
                    .algorithm(Algorithm::BayesianRegularization)
                    .hidden(hidden.clone())
                    .epochs(*epochs)
                    .seed(seed);
                (trainer.logarithms, trainer.decay_strength) = (*logarithms, *decay_strength);
                Part::Networks(trainer.fit_ensemble(&Checked::new(data)?, streams)?)
            }
            Self::Trees => {
                Part::Trees(Trees::fit(&Checked::new(data)?, &mut Random::new(seed, streams.start)))
            }
            // Its members differ little, so a few are enough.
            Self::Slab => Part::Slab(fit_laws(
                &Mixes::new(data, false)?,
                USUAL_NOISE_DB,
                seed,
                streams.start..streams.end.min(streams.start + 4),
            )),
        })
    }
}
