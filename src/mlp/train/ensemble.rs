//! Training several networks whose mean is the model.

use std::ops::Range;

use super::{Epoch, MlpTrainer};
use crate::Result;
use crate::dataset::{Checked, Dataset};
use crate::mapping::Logarithms;
use crate::mlp::Ensemble;
use crate::util::parallel;
use crate::util::random::Random;

/// This many rows for each weight bring a network near to where all the rows would.
const ROUGH_ROWS: usize = 16;
/// The epochs on all the rows that then finish it.
const FINISHING_EPOCHS: usize = 10;

impl MlpTrainer {
    /// Takes most positive inputs as logarithms, multiplies Bayesian regularisation's weight decay by
    /// `decay_strength`, and stops a network that has settled.
    pub(crate) fn for_an_ensemble(self, decay_strength: f64) -> Self {
        Self { logarithms: Logarithms::Most, decay_strength, settles: true, ..self }
    }

    /// Trains a network for each of the `streams` of the seed.
    pub(crate) fn fit_ensemble(&self, data: &Dataset, streams: Range<u64>) -> Result<Ensemble> {
        let all = Checked::new(data)?;
        let (encoding, target) = self.mappings(&all)?;
        let member = |index| {
            let stream = streams.start + index as u64;
            let train = |trainer: &Self, network, rows: &Checked<'_>| {
                trainer
                    .train(&encoding, target, network, rows, [None; 2])
                    .map(|(network, _)| network)
            };
            let network = self.untrained(encoding.len(), stream)?;
            let count = ROUGH_ROWS * network.weights.len();
            if data.len() <= 2 * count {
                return train(self, network, &all);
            }
            let some =
                data.subset(&Random::new(self.seed, !stream).permutation(data.len())[..count]);
            let rough = train(self, network, &Checked::new(&some)?)?;
            train(&self.clone().epochs(FINISHING_EPOCHS), rough, &all)
        };
        let members =
            parallel::map(streams.clone().count(), member).into_iter().collect::<Result<_>>()?;
        Ensemble::new(encoding, members, target)
    }
}

/// Whether the error has all but stopped moving. What is left to gain is lost in an ensemble's mean.
pub(super) fn has_settled(history: &[Epoch]) -> bool {
    /// Weight decay starts late, so the first epochs say nothing.
    const LEAST_EPOCHS: usize = 12;
    const QUIET_EPOCHS: usize = 5;
    const QUIET: f64 = 0.003;
    let [earlier @ .., last] = history else { return false };
    let is_near =
        |epoch: &Epoch| (epoch.training_mse - last.training_mse).abs() < QUIET * last.training_mse;
    earlier.len() >= LEAST_EPOCHS && earlier.iter().rev().take(QUIET_EPOCHS).all(is_near)
}
