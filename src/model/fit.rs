//! Learning a model from samples.

use super::Predict;
use crate::Result;
use crate::dataset::Samples;

/// A trained model, and the account of its training.
#[derive(Clone, Debug)]
pub struct Fitted<M, R> {
    /// The model.
    pub model: M,
    /// What happened in training. The crate's reports print as text and serialise.
    pub report: R,
}

/// Settings that can train a model. Setters cannot fail; [`Self::fit`] checks them.
///
/// Cross-validation, search and intervals work with any implementation.
pub trait Fit: Sync {
    /// What is trained.
    type Model: Predict;
    /// The account of the training.
    type Report;

    /// Trains on the samples. The same settings and samples give the same model.
    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<Self::Model, Self::Report>>;

    /// Trains with other random numbers for each `repeat`; repeat 0 is [`Self::fit`].
    /// A learner that draws none keeps this default.
    fn fit_repeat(
        &self,
        samples: &dyn Samples,
        repeat: u64,
    ) -> Result<Fitted<Self::Model, Self::Report>> {
        let _ = repeat;
        self.fit(samples)
    }

    /// For each fold, what a model trained without its rows would predict for them, where that has
    /// a closed form. Cross-validation trains a model for each fold that gets `None`.
    fn held_out(&self, samples: &dyn Samples, folds: &[Vec<usize>]) -> Vec<Option<Vec<f64>>> {
        let _ = samples;
        vec![None; folds.len()]
    }
}
