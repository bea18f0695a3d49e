//! Levenberg-Marquardt (Hagan and Menhaj 1994), with optional weight decay.

use ndarray::Array2;

use super::{LeastSquares, Optimizer, Step, dot};
use crate::linalg::LinearSolver;

/// Without a floor, mu would reach 0 and no multiple could bring it back.
const LEAST_MU: f64 = 1e-20;
const GREATEST_MU: f64 = 1e10;
/// Epochs before the evidence rule starts. Their large errors would pass for noise, and shrink the weights to nothing.
const WARM_UP: usize = 5;

/// How Levenberg-Marquardt changes its damping, mu.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Damping {
    /// MATLAB's rule: a tenth after a step that lowers the error, and tenfold after one that does not.
    Tenfold,
    /// Nielsen's rule, which follows how well the linear model foretold the step. It wastes fewer trials.
    #[default]
    GainRatio,
}

/// The penalty Σ decayᵢ·xᵢ² that is added to the cost.
#[derive(Clone, Debug)]
pub(crate) enum Decay {
    None,
    /// One decay for all, α/β, set each epoch by MacKay's evidence rule.
    Evidence,
}

pub(crate) struct Lm<'a> {
    problem: &'a mut dyn LeastSquares,
    solver: &'a dyn LinearSolver,
    rule: Damping,
    mu: f64,
    /// Marquardt's scaling, for parameters in unlike units: the greatest diagonal of JᵀJ so far.
    scales: Option<Vec<f64>>,
    decay: Vec<f64>,
    evidence: Option<Evidence>,
    cost: f64,
    gram: Array2<f64>,
    gradient: Vec<f64>,
    shift: Vec<f64>,
    change: Vec<f64>,
    trial: Vec<f64>,
}

struct Evidence {
    epochs: usize,
    effective_parameters: f64,
}

impl<'a> Lm<'a> {
    pub(crate) fn new(
        problem: &'a mut dyn LeastSquares,
        solver: &'a dyn LinearSolver,
        parameters: usize,
        rule: Damping,
        decay: Decay,
    ) -> Self {
        let zeros = || vec![0.0; parameters];
        let (mu, decay, evidence) = match decay {
            Decay::None => (1e-3, zeros(), None),
            Decay::Evidence => (
                5e-3,
                vec![0.01; parameters],
                Some(Evidence { epochs: 0, effective_parameters: parameters as f64 }),
            ),
        };
        let gram = Array2::zeros((parameters, parameters));
        Self {
            problem,
            solver,
            rule,
            mu,
            scales: None,
            decay,
            evidence,
            cost: f64::NAN,
            gram,
            gradient: zeros(),
            shift: zeros(),
            change: zeros(),
            trial: zeros(),
        }
    }

    /// Damps each parameter in proportion to its own curvature.
    pub(crate) fn scaled(self) -> Self {
        Self { scales: Some(vec![1e-100; self.decay.len()]), mu: 1.0, ..self }
    }

    fn penalty(&self, x: &[f64]) -> f64 {
        self.decay.iter().zip(x).map(|(decay, x)| decay * x * x).sum()
    }

    /// γ = P - λ·tr (JᵀJ + λI)⁻¹, and then λ = α/β = γ·E_D / ((N - γ)·E_W).
    fn weigh_evidence(&mut self, x: &[f64]) {
        let Some(evidence) = &mut self.evidence else { return };
        evidence.epochs += 1;
        if evidence.epochs <= WARM_UP
            || self.solver.inverse_diagonal(&self.gram, &self.decay, &mut self.change).is_err()
        {
            return;
        }
        let gamma = (x.len() as f64 - dot(&self.decay, &self.change)).max(1.0);
        let decay = gamma * self.cost / ((self.problem.len() as f64 - gamma).max(1.0) * dot(x, x));
        evidence.effective_parameters = gamma;
        if decay.is_finite() {
            self.decay.fill(decay.clamp(1e-12, 1e6));
        }
    }

    /// Solves for the step at the present mu, and gives the cost at its end, or infinity if that is past `limit`.
    fn try_step(&mut self, x: &[f64], limit: f64) -> Option<f64> {
        for (i, shift) in self.shift.iter_mut().enumerate() {
            *shift = self.decay[i] + self.mu * self.scales.as_ref().map_or(1.0, |scales| scales[i]);
        }
        self.change.copy_from_slice(&self.gradient);
        self.solver.solve(&self.gram, &self.shift, &mut self.change).ok()?;
        for ((trial, x), change) in self.trial.iter_mut().zip(x).zip(&self.change) {
            *trial = x - change;
        }
        dot(&self.trial, &self.trial)
            .is_finite()
            .then(|| self.problem.cost_below(&self.trial, limit))
    }

    /// What mu is multiplied by after a step that lowered the total by `gain`.
    fn relief(&self, gain: f64) -> f64 {
        match self.rule {
            Damping::Tenfold => 0.1,
            Damping::GainRatio => {
                let damped: f64 = self
                    .change
                    .iter()
                    .zip(&self.shift)
                    .zip(&self.decay)
                    .map(|((change, shift), decay)| (shift - decay) * change * change)
                    .sum();
                let ratio = gain / (damped + dot(&self.change, &self.gradient));
                (1.0 - (2.0 * ratio - 1.0).powi(3)).clamp(1.0 / 3.0, 2.0)
            }
        }
    }
}

impl Optimizer for Lm<'_> {
    fn start(&mut self, x: &[f64]) -> f64 {
        self.cost = self.problem.cost(x);
        self.cost / self.problem.len() as f64
    }

    fn step(&mut self, x: &mut [f64]) -> Step {
        self.problem.normal_equations(x, &mut self.gram, &mut self.gradient);
        self.weigh_evidence(x);
        for (i, scale) in self.scales.iter_mut().flatten().enumerate() {
            *scale = scale.max(self.gram[[i, i]]);
        }
        for ((gradient, decay), x) in self.gradient.iter_mut().zip(&self.decay).zip(&*x) {
            *gradient += decay * x;
        }
        let total = self.cost + self.penalty(x);
        let mut growth = 2.0;
        let stuck = loop {
            if let Some(cost) = self.try_step(x, total) {
                let gain = total - (cost + self.penalty(&self.trial));
                if gain > 0.0 {
                    x.copy_from_slice(&self.trial);
                    (self.cost, self.mu) = (cost, (self.mu * self.relief(gain)).max(LEAST_MU));
                    break false;
                }
            }
            self.mu *= if self.rule == Damping::Tenfold { 10.0 } else { growth };
            growth *= 2.0;
            if self.mu > GREATEST_MU {
                break true;
            }
        };
        let rows = self.problem.len() as f64;
        if self.evidence.as_ref().is_some_and(|evidence| evidence.epochs <= WARM_UP) {
            // An easy problem may settle before the decay is chosen, which is no reason to stop.
            self.mu = if stuck { 1.0 } else { self.mu };
            return Step { mse: self.cost / rows, gradient: f64::INFINITY, stuck: false };
        }
        Step {
            mse: self.cost / rows,
            gradient: 2.0 * dot(&self.gradient, &self.gradient).sqrt() / rows,
            stuck,
        }
    }

    fn effective_parameters(&self) -> Option<f64> {
        self.evidence.as_ref().map(|evidence| evidence.effective_parameters)
    }
}
