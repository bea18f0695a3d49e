//! The account of a network's training.

use std::fmt;

use super::{Algorithm, Stop};
use crate::util::text;

/// The errors after one epoch, in the square of the target's unit.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Epoch {
    /// Epoch 0 is the initial weights.
    pub number: usize,
    /// On the training rows.
    pub training_mse: f64,
    /// On the validation rows, if there are any.
    pub validation_mse: Option<f64>,
    /// On the test rows, if there are any.
    pub test_mse: Option<f64>,
}

/// What happened in a network's training.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct MlpReport {
    /// The algorithm.
    pub algorithm: Algorithm,
    /// The inputs, then the neurons in each layer.
    pub layers: Vec<usize>,
    /// The number of weights and biases.
    pub weights: usize,
    /// How many of them the data determine, by Bayesian regularisation.
    pub effective_weights: Option<f64>,
    /// The number of training rows.
    pub rows: usize,
    /// The epochs that were run.
    pub epochs: usize,
    /// The epoch whose weights the model has: the best on validation, or else the last.
    pub best_epoch: usize,
    /// Why training stopped.
    pub stop: Stop,
    /// Every epoch, from 0.
    pub history: Vec<Epoch>,
    /// The inputs that were left out because they are constant.
    pub left_out: Vec<String>,
    /// Cautions for the reader.
    pub notes: Vec<String>,
}

impl fmt::Display for MlpReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layers: Vec<_> = self.layers.iter().map(usize::to_string).collect();
        let effective = self
            .effective_weights
            .map_or_else(String::new, |count| format!(", {count:.1} effective"));
        writeln!(
            f,
            "Network {} ({} weights{effective}), by {} on {} rows",
            layers.join("-"),
            self.weights,
            self.algorithm,
            self.rows
        )?;
        writeln!(
            f,
            "Stopped after {} epochs, as {}; the weights are from epoch {}",
            self.epochs, self.stop, self.best_epoch
        )?;
        if let Some(best) = self.history.get(self.best_epoch) {
            let parts = [
                ("training", Some(best.training_mse)),
                ("validation", best.validation_mse),
                ("test", best.test_mse),
            ];
            let errors: Vec<_> = parts
                .iter()
                .filter_map(|(part, mse)| {
                    Some(format!("{part} {}", text::statistic(mse.as_ref()?.sqrt())))
                })
                .collect();
            writeln!(f, "RMSE: {}", errors.join(", "))?;
        }
        text::notes(f, &self.notes)
    }
}
