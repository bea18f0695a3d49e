//! Resilient back-propagation (Riedmiller and Braun 1993), with MATLAB's constants.

use super::{FirstOrder, Optimizer, Step, dot};

/// Each parameter has its own step, which grows while its gradient keeps its sign.
pub(crate) struct Rprop<'a> {
    problem: &'a mut dyn FirstOrder,
    steps: Vec<f64>,
    gradient: Vec<f64>,
    previous: Vec<f64>,
}

impl<'a> Rprop<'a> {
    pub(crate) fn new(problem: &'a mut dyn FirstOrder, parameters: usize) -> Self {
        Self {
            problem,
            steps: vec![0.07; parameters],
            gradient: vec![0.0; parameters],
            previous: vec![0.0; parameters],
        }
    }
}

impl Optimizer for Rprop<'_> {
    fn start(&mut self, x: &[f64]) -> f64 {
        self.problem.gradient(x, &mut self.gradient) / self.problem.len() as f64
    }

    fn step(&mut self, x: &mut [f64]) -> Step {
        let gradient = 2.0 * dot(&self.gradient, &self.gradient).sqrt() / self.problem.len() as f64;
        for (((x, step), &now), &before) in
            x.iter_mut().zip(&mut self.steps).zip(&self.gradient).zip(&self.previous)
        {
            let factor = if now * before > 0.0 {
                1.2
            } else if now * before < 0.0 {
                0.5
            } else {
                1.0
            };
            *step = (*step * factor).clamp(1e-12, 50.0);
            if now != 0.0 {
                *x -= step.copysign(now);
            }
        }
        std::mem::swap(&mut self.gradient, &mut self.previous);
        Step { mse: self.start(x), gradient, stuck: false }
    }
}
