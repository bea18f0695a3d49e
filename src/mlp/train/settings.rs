//! The settings of a network's training.

use std::fmt;
use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;

use super::{Damping, Epoch};
use crate::Result;
use crate::error::ensure;
use crate::linalg::{LinearSolver, PureRust};
use crate::mlp::{Activation, Mlp};
use crate::numeric::network::Shape;
use crate::util::watch::Watcher;

/// How the weights are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Algorithm {
    /// MATLAB's `trainlm`, and textile Eq. 5. The quickest on small networks.
    #[default]
    LevenbergMarquardt,
    /// `trainbr`: Levenberg-Marquardt with a weight decay that the data choose. It needs no validation rows.
    BayesianRegularization,
    /// `trainscg`. Its memory is linear in the weights.
    ScaledConjugateGradient,
    /// `trainrp`. Its memory is linear in the weights.
    Rprop,
}

impl Algorithm {
    pub(super) fn is_second_order(self) -> bool {
        matches!(self, Self::LevenbergMarquardt | Self::BayesianRegularization)
    }

    /// A first-order epoch does little, and MATLAB's 6 would stop it far from the optimum.
    pub(super) fn max_failures(self) -> Option<usize> {
        match self {
            Self::LevenbergMarquardt => Some(6),
            Self::BayesianRegularization => None,
            Self::ScaledConjugateGradient | Self::Rprop => Some(50),
        }
    }

    pub(super) fn min_gradient(self) -> f64 {
        match self {
            Self::LevenbergMarquardt | Self::BayesianRegularization => 1e-7,
            Self::ScaledConjugateGradient => 1e-6,
            Self::Rprop => 1e-5,
        }
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LevenbergMarquardt => "Levenberg-Marquardt",
            Self::BayesianRegularization => "Bayesian regularisation",
            Self::ScaledConjugateGradient => "scaled conjugate gradient",
            Self::Rprop => "Rprop",
        })
    }
}

/// Settings for training an [`Mlp`]. The defaults are those of MATLAB's `fitnet`, but for the few that
/// [Coming from MATLAB](crate::manual::matlab) lists.
#[derive(Clone, Debug)]
#[must_use]
pub struct MlpTrainer {
    pub(super) hidden: Vec<usize>,
    pub(super) activations: Vec<Activation>,
    pub(super) output_activation: Activation,
    pub(super) mapping_range: RangeInclusive<f64>,
    pub(super) algorithm: Algorithm,
    pub(super) damping: Damping,
    pub(super) epochs: usize,
    pub(super) goal_mse: f64,
    pub(super) min_gradient: Option<f64>,
    pub(super) validation_share: Option<f64>,
    pub(super) max_failures: Option<usize>,
    pub(super) seed: u64,
    pub(super) start: Option<Arc<Mlp>>,
    pub(super) solver: Arc<dyn LinearSolver>,
    pub(super) watcher: Watcher<Epoch>,
}

impl Mlp {
    /// The default settings for training: 10 tansig neurons, and Levenberg-Marquardt with validation stopping.
    pub fn trainer() -> MlpTrainer {
        MlpTrainer {
            hidden: vec![10],
            activations: vec![Activation::Tansig],
            output_activation: Activation::Linear,
            mapping_range: -1.0..=1.0,
            algorithm: Algorithm::default(),
            damping: Damping::default(),
            epochs: 1000,
            goal_mse: 0.0,
            min_gradient: None,
            validation_share: None,
            max_failures: None,
            seed: 0,
            start: None,
            solver: Arc::new(PureRust),
            watcher: Watcher::NONE,
        }
    }
}

impl MlpTrainer {
    /// Sets the neurons in each hidden layer.
    pub fn hidden(self, neurons: impl IntoIterator<Item = usize>) -> Self {
        Self { hidden: neurons.into_iter().collect(), ..self }
    }

    /// Sets the hidden layers' transfer functions: one for them all, or one for each.
    pub fn activations(self, activations: impl IntoIterator<Item = Activation>) -> Self {
        Self { activations: activations.into_iter().collect(), ..self }
    }

    /// Sets the output's transfer function. The target is mapped onto a bounded one's range.
    pub fn output_activation(self, output_activation: Activation) -> Self {
        Self { output_activation, ..self }
    }

    /// Sets the range that inputs and targets are mapped onto. The default is -1 to 1.
    pub fn mapping_range(self, mapping_range: RangeInclusive<f64>) -> Self {
        Self { mapping_range, ..self }
    }

    /// Sets the algorithm.
    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        Self { algorithm, ..self }
    }

    /// Sets the damping rule of Levenberg-Marquardt and Bayesian regularisation.
    pub fn damping(self, damping: Damping) -> Self {
        Self { damping, ..self }
    }

    /// Sets the most epochs to run. The default is 1,000.
    pub fn epochs(self, epochs: usize) -> Self {
        Self { epochs, ..self }
    }

    /// Stops at this training MSE, in the square of the target's unit. The default is 0.
    pub fn goal_mse(self, goal_mse: f64) -> Self {
        Self { goal_mse, ..self }
    }

    /// Stops when the gradient of the mapped MSE, |2·Jᵀe/N|, is below this. The default is 1e-7,
    /// or 1e-6 for SCG and 1e-5 for Rprop.
    pub fn min_gradient(self, min_gradient: f64) -> Self {
        Self { min_gradient: Some(min_gradient), ..self }
    }

    /// Sets the share of specimens that `fit` holds out to stop on; 0 trains on every row. The
    /// default is 0.15, or 0 for Bayesian regularisation or with fewer than 10 specimens.
    pub fn validation_share(self, share: f64) -> Self {
        Self { validation_share: Some(share), ..self }
    }

    /// Stops this many epochs after the best validation error, and returns the weights from then.
    /// The default is 6, or 50 for SCG and Rprop, or never for Bayesian regularisation.
    pub fn max_failures(self, epochs: usize) -> Self {
        Self { max_failures: Some(epochs), ..self }
    }

    /// Sets the seed of the initial weights and of the validation rows. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Trains this model further: its layers, weights and mappings replace the other settings for
    /// them. The new model's domain is that of the new rows.
    ///
    /// ```
    /// use emishield::prelude::*;
    ///
    /// let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
    /// let trainer = Mlp::trainer().validation_share(0.0).epochs(5);
    /// let first = trainer.fit(&data)?.model;
    /// let second = trainer.start_from(&first).fit(&data)?.model;
    /// assert!(second.score(&data)?.rmse < first.score(&data)?.rmse);
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn start_from(self, model: &Mlp) -> Self {
        Self { start: Some(Arc::new(model.clone())), ..self }
    }

    /// Sets the solver of Levenberg-Marquardt and Bayesian regularisation.
    pub fn solver(self, solver: impl LinearSolver + 'static) -> Self {
        Self { solver: Arc::new(solver), ..self }
    }

    /// Shows each epoch to a closure. If it breaks, training ends with the best weights so far.
    ///
    /// ```
    /// use std::ops::ControlFlow::{Break, Continue};
    /// use emishield::{mlp::Stop, prelude::*};
    ///
    /// let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
    /// let trainer = Mlp::trainer().watch(|epoch| if epoch.number < 3 { Continue(()) } else { Break(()) });
    /// let report = trainer.fit(&data)?.report;
    /// assert_eq!((report.epochs, report.stop), (3, Stop::Cancelled));
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn watch(
        self,
        watcher: impl Fn(&Epoch) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { watcher: Watcher::new(watcher), ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        let layers = self.hidden.len();
        let given = self.activations.len();
        ensure!(
            !self.hidden.contains(&0),
            InvalidSetting,
            "each hidden layer needs at least one neuron, not {:?}",
            self.hidden
        );
        ensure!(layers <= 100, TooLarge, "{layers} hidden layers are more than the limit of 100");
        ensure!(
            given == 1 || given == layers,
            InvalidSetting,
            "{layers} hidden layers need 1 or {layers} activations, not {given}"
        );
        ensure!(
            self.goal_mse >= 0.0 && self.min_gradient.is_none_or(|least| least >= 0.0),
            InvalidSetting,
            "the goal and the least gradient must be 0 or more"
        );
        ensure!(
            self.validation_share.is_none_or(|share| (0.0..1.0).contains(&share)),
            InvalidSetting,
            "the validation share must be from 0 up to 1, such as 0.15"
        );
        ensure!(
            self.max_failures != Some(0),
            InvalidSetting,
            "max_failures must be at least 1; to train without validation, set its share to 0"
        );
        Ok(())
    }

    pub(super) fn shapes(&self, mut inputs: usize) -> Vec<Shape> {
        let hidden = self.hidden.iter().copied().zip(self.activations.iter().copied().cycle());
        let shape = |(neurons, activation)| Shape {
            inputs: std::mem::replace(&mut inputs, neurons),
            neurons,
            activation,
        };
        hidden.chain([(1, self.output_activation)]).map(shape).collect()
    }
}
