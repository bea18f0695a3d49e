//! Scaled conjugate gradient (Møller 1993), with MATLAB's constants.

use super::{FirstOrder, Optimizer, Step, dot};

/// The length of the step that estimates the curvature.
const SIGMA: f64 = 5e-5;
/// Each rejected step at least halves the next.
const TRIALS: usize = 50;

/// Works on the mean squared residual, whose gradient is 2·Jᵀe/N.
pub(crate) struct Scg<'a> {
    problem: &'a mut dyn FirstOrder,
    lambda: f64,
    mse: f64,
    since_restart: usize,
    gradient: Vec<f64>,
    direction: Vec<f64>,
    trial: Vec<f64>,
    trial_gradient: Vec<f64>,
}

impl<'a> Scg<'a> {
    pub(crate) fn new(problem: &'a mut dyn FirstOrder, parameters: usize) -> Self {
        let [gradient, direction, trial, trial_gradient] = [(); 4].map(|()| vec![0.0; parameters]);
        Self {
            problem,
            lambda: 5e-7,
            mse: f64::NAN,
            since_restart: 0,
            gradient,
            direction,
            trial,
            trial_gradient,
        }
    }

    /// Evaluates the point `length` directions from `x`.
    fn probe(&mut self, x: &[f64], length: f64) -> f64 {
        for ((trial, x), direction) in self.trial.iter_mut().zip(x).zip(&self.direction) {
            *trial = x + length * direction;
        }
        let rows = self.problem.len() as f64;
        let cost = self.problem.gradient(&self.trial, &mut self.trial_gradient);
        self.trial_gradient.iter_mut().for_each(|gradient| *gradient *= 2.0 / rows);
        cost / rows
    }

    /// Takes the probed gradient, and keeps `beta` of the old direction.
    fn turn(&mut self, beta: f64) {
        std::mem::swap(&mut self.gradient, &mut self.trial_gradient);
        for (direction, gradient) in self.direction.iter_mut().zip(&self.gradient) {
            *direction = beta * *direction - gradient;
        }
    }
}

impl Optimizer for Scg<'_> {
    fn start(&mut self, x: &[f64]) -> f64 {
        self.mse = self.probe(x, 0.0);
        self.turn(0.0);
        self.mse
    }

    fn step(&mut self, x: &mut [f64]) -> Step {
        let gradient = dot(&self.gradient, &self.gradient).sqrt();
        let square = dot(&self.direction, &self.direction);
        let slope = -dot(&self.direction, &self.gradient);
        if !(square.is_normal() && slope.is_normal()) {
            return Step { mse: self.mse, gradient, stuck: true };
        }
        let length = SIGMA / square.sqrt();
        self.probe(x, length);
        let curvature = (dot(&self.direction, &self.trial_gradient) + slope) / length;
        if curvature + self.lambda * square <= 0.0 {
            self.lambda = -2.0 * curvature / square;
        }
        // As in LM, an epoch goes on until a step lowers the error.
        for _ in 0..TRIALS {
            let delta = curvature + self.lambda * square;
            let mse = self.probe(x, slope / delta);
            let agreement = if mse.is_finite() {
                2.0 * delta * (self.mse - mse) / (slope * slope)
            } else {
                -1.0
            };
            if agreement >= 0.75 {
                self.lambda /= 4.0;
            } else if agreement < 0.25 {
                self.lambda += delta * (1.0 - agreement) / square;
            }
            if agreement > 0.0 {
                x.copy_from_slice(&self.trial);
                self.mse = mse;
                self.since_restart = (self.since_restart + 1) % x.len();
                let beta = (dot(&self.trial_gradient, &self.trial_gradient)
                    - dot(&self.trial_gradient, &self.gradient))
                    / slope;
                self.turn(if self.since_restart == 0 { 0.0 } else { beta });
                return Step { mse, gradient, stuck: false };
            }
        }
        Step { mse: self.mse, gradient, stuck: true }
    }
}
