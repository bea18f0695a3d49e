//! The candidates that are trained anew for each fold.

use ndarray::{Axis, array, aview1};

use crate::Result;
use crate::auto::blend::Part;
use crate::auto::trees::Trees;
use crate::dataset::{Budget, Checked, Dataset, Samples};
use crate::linear::Linear;
use crate::mapping::{Encoding, MinMax};
use crate::mlp::{Activation, Algorithm, Ensemble, Layer, Mlp, Network};
use crate::model::{Domain, Fit};
use crate::util::random::Random;

/// Networks with more features than this need more specimens than a laboratory has, and much time.
const NETWORK_FEATURES: usize = 60;
/// A deep network with more first weights than this needs four rows for each.
const FEW_WEIGHTS: usize = 120;
/// Least squares takes time as the square of its features.
const REGRESSION_FEATURES: usize = 1_000;
/// More rows than this hardly move a regression, whatever its features.
const REGRESSION_ROWS: Budget = Budget { points: 48, spare_rows: 2_000, most_rows: 10_000 };

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Recipe {
    LeastSquares,
    Trees,
    /// An ensemble under Bayesian regularisation, on the logarithms of most positive inputs.
    Networks {
        hidden: &'static [usize],
        epochs: usize,
    },
}

impl Recipe {
    /// The candidates for this data.
    pub(super) fn all(data: &Dataset) -> Vec<Self> {
        let features = Encoding::plain(data.schema()).len();
        let is_worth_its_time = |recipe: &Self| match *recipe {
            Self::LeastSquares => features <= REGRESSION_FEATURES,
            Self::Trees => true,
            Self::Networks { hidden: [_], .. } => features <= NETWORK_FEATURES,
            Self::Networks { hidden, .. } => {
                features <= NETWORK_FEATURES
                    && features * hidden[0] <= FEW_WEIGHTS.max(data.len() / 4)
            }
        };
        let all = [
            Self::LeastSquares,
            Self::Trees,
            Self::Networks { hidden: &[4], epochs: 100 },
            Self::Networks { hidden: &[4, 4], epochs: 100 },
            Self::Networks { hidden: &[6, 6, 6], epochs: 50 },
        ];
        all.into_iter().filter(is_worth_its_time).collect()
    }

    pub(super) fn name(self) -> String {
        match self {
            Self::LeastSquares => "least squares".to_owned(),
            Self::Trees => "boosted trees".to_owned(),
            Self::Networks { hidden, .. } => {
                format!(
                    "networks {}",
                    hidden.iter().map(usize::to_string).collect::<Vec<_>>().join("-")
                )
            }
        }
    }

    /// Trains the recipe for one of the folds, or for the model itself.
    pub(super) fn fit(self, data: &Dataset, seed: u64, fold: Option<usize>) -> Result<Part> {
        let first_stream = fold.map_or(0, |fold| (1 + fold as u64) << 16);
        let checked = Checked::new(data)?;
        match self {
            Self::LeastSquares => {
                least_squares(&data.subset(&REGRESSION_ROWS.rows(data, seed))).map(Part::Networks)
            }
            Self::Trees => {
                Ok(Part::Trees(Trees::fit(&checked, &mut Random::new(seed, first_stream))))
            }
            Self::Networks { hidden, epochs } => {
                // More rows settle a network better, so they need fewer of them.
                let [in_a_fold, in_the_model] = match data.len() {
                    ..=300 => [4, 16],
                    301..=3_000 => [2, 8],
                    3_001..=30_000 => [2, 4],
                    _ => [2, 2],
                };
                let members = if fold.is_some() { in_a_fold } else { in_the_model };
                // The evidence rule takes a specimen's rows for independent, and so decays too little for
                // all but the smallest network.
                let rows_each = data.len() as f64 / data.count_specimens() as f64;
                let decay_strength =
                    if hidden.len() == 1 { 1.0 } else { rows_each.clamp(2.0, 12.0) };
                let trainer = Mlp::trainer()
                    .algorithm(Algorithm::BayesianRegularization)
                    .hidden(hidden.to_vec())
                    .epochs(epochs)
                    .seed(seed)
                    .for_an_ensemble(decay_strength);
                let ensemble = trainer.fit_ensemble(data, first_stream..first_stream + members)?;
                Ok(Part::Clamped(ensemble, Domain::box_of(&checked).ranges))
            }
        }
    }
}

/// A regression, as a network without a hidden layer.
fn least_squares(data: &Dataset) -> Result<Ensemble> {
    let model = Linear::trainer().fit(data)?.model;
    let layer = Layer {
        weights: aview1(model.slopes()).insert_axis(Axis(0)).to_owned(),
        biases: array![model.intercept()],
        activation: Activation::Linear,
    };
    Ensemble::new(
        Encoding::plain(data.schema()),
        vec![Network::from_layers(&[layer])?],
        MinMax::IDENTITY,
    )
}
