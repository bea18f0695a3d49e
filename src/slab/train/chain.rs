//! Markov chains over the hyperparameters and the law of one mode.
//!
//! Their target is the posterior with the slab formula linearised at the mode. The weights and the
//! scatter are Gaussian there, so they are integrated out, and each draw of them is exact.

use ndarray::{Array1, aview1};

use super::linearized::{Conditional, Linearized, Solved};
use super::mode::Mode;
use super::problem::{Parameters, Problem};
use super::scales::Variances;
use crate::slab::draws::Draw;
use crate::util::random::Random;

/// A Hamiltonian trajectory is this many steps, each of up to this many posterior standard deviations.
const LEAPFROG_STEPS: usize = 2;
const LEAPFROG_STEP: f64 = 0.7;
/// Each direction of the law is tried this often in an iteration. It is cheap, as it needs no new factorisation.
const LAW_SWEEPS: usize = 3;

pub(super) struct Chain<'a> {
    problem: Problem<'a>,
    mode: &'a Mode,
    model: Linearized<'a>,
    law: Vec<f64>,
    here: Position<'a>,
    random: Random,
}

/// Hyperparameters, and the posterior of the weights that they give.
struct Position<'a> {
    hyperparameters: Array1<f64>,
    conditional: Conditional<'a>,
    solved: Solved,
}

/// What one iteration of a chain gives.
#[derive(Clone)]
pub(super) struct Sample {
    /// Two new specimens that mirror each other about the `mean`.
    pub(super) draws: [Draw; 2],
    pub(super) mean: Draw,
    pub(super) variances: Variances,
}

impl Position<'_> {
    fn log_density(&self) -> f64 {
        self.conditional.log_evidence(&self.solved) - self.hyperparameters.pow2().sum() / 2.0
    }
}

impl<'a> Chain<'a> {
    /// Starts at a random distance from the mode, so that chains which do not mix will disagree.
    pub(super) fn start(
        problem: Problem<'a>,
        mode: &'a Mode,
        model: Linearized<'a>,
        mut random: Random,
    ) -> Option<Self> {
        let normals = normals(&mut random, mode.hyperparameters.len());
        let hyperparameters = &mode.hyperparameters + mode.curvature.colour(&normals);
        let here = position(problem, mode, model, hyperparameters, &mode.law)?;
        Some(Self { problem, mode, model, law: mode.law.clone(), here, random })
    }

    pub(super) fn advance(&mut self) {
        self.move_the_law();
        if let Some(there) = self.trajectory() {
            self.here = there;
        }
    }

    pub(super) fn sample(&mut self) -> Sample {
        let Position { conditional, solved, .. } = &self.here;
        let mean = conditional.mean(solved);
        let change = conditional.root.colour(&normals(&mut self.random, mean.len()));
        let departures = [self.random.normal(), self.random.normal()];
        let draw = |sign: f64| {
            let parameters = Parameters {
                structure: &self.mode.structure,
                law: &self.law,
                variances: &conditional.variances,
                weights: &(&mean + sign * &change).to_vec(),
            };
            self.problem.draw(&parameters, departures.map(|departure| sign * departure))
        };
        Sample {
            draws: [draw(1.0), draw(-1.0)],
            mean: draw(0.0),
            variances: conditional.variances.clone(),
        }
    }

    /// Metropolis steps of many lengths, along the ridges of the mode and along each parameter.
    fn move_the_law(&mut self) {
        let Position { conditional, solved, .. } = &mut self.here;
        let log_density =
            |solved: &Solved, law: &[f64]| -(solved.squares + aview1(law).pow2().sum()) / 2.0;
        for _ in 0..LAW_SWEEPS {
            for (which, ridge) in self.mode.law_directions.iter().enumerate() {
                for along_the_ridge in [true, false] {
                    let length = self.random.normal() * self.random.normal().exp();
                    let mut trial = self.law.clone();
                    if along_the_ridge {
                        trial
                            .iter_mut()
                            .zip(ridge)
                            .for_each(|(value, step)| *value += 2.0 * length * step);
                    } else {
                        trial[which] += length;
                    }
                    let there = conditional.solve(self.problem.law(&self.mode.structure, &trial));
                    if self
                        .random
                        .accepts(log_density(&there, &trial) - log_density(solved, &self.law))
                    {
                        (self.law, *solved) = (trial, there);
                    }
                }
            }
        }
    }

    /// The end of a Hamiltonian trajectory in the hyperparameters, if it is accepted (Neal 2011).
    fn trajectory(&mut self) -> Option<Position<'a>> {
        let (metric, scales) = (&self.mode.curvature, &self.problem.prior.scales);
        let force = |at: &Position<'_>| {
            let scores = at.conditional.summary(&at.solved).scores;
            metric.whiten(&scales.gradient(&at.hyperparameters, &scores))
        };
        let energy = |at: &Position<'_>, momentum: &Array1<f64>| {
            momentum.dot(momentum) / 2.0 - at.log_density()
        };
        // Steps of varied length pass where the posterior is narrower than at its mode.
        let step = LEAPFROG_STEP * (1.0 + self.random.unit()) / 2.0;
        let mut momentum = normals(&mut self.random, self.here.hyperparameters.len());
        let before = energy(&self.here, &momentum);

        let mut hyperparameters = self.here.hyperparameters.clone();
        let mut drift = |time: f64, momentum: &Array1<f64>| {
            hyperparameters.scaled_add(time, &metric.colour(momentum));
            position(self.problem, self.mode, self.model, hyperparameters.clone(), &self.law)
        };
        // Half a drift at each end saves a gradient.
        let mut there = drift(step / 2.0, &momentum)?;
        for left in (0..LEAPFROG_STEPS).rev() {
            momentum.scaled_add(step, &force(&there));
            there = drift(if left > 0 { step } else { step / 2.0 }, &momentum)?;
        }
        self.random.accepts(before - energy(&there, &momentum)).then_some(there)
    }
}

fn position<'a>(
    problem: Problem<'_>,
    mode: &Mode,
    model: Linearized<'a>,
    hyperparameters: Array1<f64>,
    law: &[f64],
) -> Option<Position<'a>> {
    let conditional = model.given(problem.prior.scales.at(&hyperparameters, mode.weights.len()))?;
    let solved = conditional.solve(problem.law(&mode.structure, law));
    Some(Position { hyperparameters, conditional, solved })
}

fn normals(random: &mut Random, count: usize) -> Array1<f64> {
    (0..count).map(|_| random.normal()).collect()
}
