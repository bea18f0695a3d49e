//! Optimisers that know nothing of networks or physics.

mod curve;
pub(crate) mod lbfgs;
mod lm;
mod rprop;
mod scg;

use std::fmt;

use ndarray::Array2;

pub(crate) use curve::Curve;
pub use lm::Damping;
pub(crate) use lm::{Decay, Lm};
pub(crate) use rprop::Rprop;
pub(crate) use scg::Scg;

/// A sum of squared residuals e, with Jacobian J.
pub(crate) trait LeastSquares {
    /// The number of residuals.
    fn len(&self) -> usize;

    /// eᵀe. It is not finite where `x` is not allowed.
    fn cost(&mut self, x: &[f64]) -> f64;

    /// The same, but it may stop and give infinity as soon as it passes `limit`.
    fn cost_below(&mut self, x: &[f64], limit: f64) -> f64 {
        let _ = limit;
        self.cost(x)
    }

    /// Writes the upper triangle of JᵀJ, and Jᵀe.
    fn normal_equations(&mut self, x: &[f64], gram: &mut Array2<f64>, gradient: &mut [f64]);
}

/// A problem that can give Jᵀe without JᵀJ.
pub(crate) trait FirstOrder: LeastSquares {
    /// Writes Jᵀe, and returns eᵀe.
    fn gradient(&mut self, x: &[f64], gradient: &mut [f64]) -> f64;
}

/// What one epoch did.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    /// The mean squared residual afterwards.
    pub(crate) mse: f64,
    /// The length of the gradient of the mean cost, before the step.
    pub(crate) gradient: f64,
    /// No step could lower the cost.
    pub(crate) stuck: bool,
}

pub(crate) trait Optimizer {
    /// The mean squared residual at the start.
    fn start(&mut self, x: &[f64]) -> f64;

    fn step(&mut self, x: &mut [f64]) -> Step;

    /// How many parameters the data determine, where the optimiser estimates that.
    fn effective_parameters(&self) -> Option<f64> {
        None
    }
}

/// Why training stopped. None of these is an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The last epoch was run.
    Epochs,
    /// The training error reached the goal.
    Goal,
    /// The gradient fell below its limit.
    Gradient,
    /// No step lowered the error, even at the greatest damping.
    NoProgress,
    /// The validation error stopped falling.
    Validation,
    /// The watcher asked to stop.
    Cancelled,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Epochs => "the epoch limit was reached",
            Self::Goal => "the goal was reached",
            Self::Gradient => "the gradient vanished",
            Self::NoProgress => "no step lowered the error",
            Self::Validation => "the validation error stopped falling",
            Self::Cancelled => "it was cancelled",
        })
    }
}

/// The stopping rules that every optimiser shares.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    pub(crate) epochs: usize,
    pub(crate) goal_mse: f64,
    pub(crate) min_gradient: f64,
}

impl Rules {
    /// Runs until no step helps, or for this many epochs.
    pub(crate) fn epochs(epochs: usize) -> Self {
        Self { epochs, goal_mse: 0.0, min_gradient: 0.0 }
    }
}

/// Improves `x`. `observe` sees the parameters and the mean squared residual at the start and
/// after each epoch, and may give a reason to stop.
pub(crate) fn minimize(
    optimizer: &mut dyn Optimizer,
    x: &mut [f64],
    rules: Rules,
    mut observe: impl FnMut(&[f64], f64) -> Option<Stop>,
) -> Stop {
    let mut step = Step { mse: optimizer.start(x), gradient: f64::INFINITY, stuck: false };
    let mut epoch = 0;
    loop {
        let observed = observe(x, step.mse);
        let reasons = [
            (step.mse <= rules.goal_mse, Stop::Goal),
            (step.gradient < rules.min_gradient, Stop::Gradient),
            (step.stuck || !step.mse.is_finite(), Stop::NoProgress),
            (epoch == rules.epochs, Stop::Epochs),
        ];
        if let Some(stop) =
            observed.or(reasons.into_iter().find_map(|(met, stop)| met.then_some(stop)))
        {
            return stop;
        }
        step = optimizer.step(x);
        epoch += 1;
    }
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    ndarray::aview1(a).dot(&ndarray::aview1(b))
}

#[cfg(test)]
mod tests;
