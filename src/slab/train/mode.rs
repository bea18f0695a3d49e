//! A mode of one structure's posterior, and its evidence by Laplace's approximation.
//!
//! Each iteration takes a Gauss-Newton step in the weights, the law and the specimens' departures, and a
//! scoring step in the hyperparameters, with all the rest integrated out.

use ndarray::{Array1, aview1};

use super::features::Features;
use super::gram::{Departures, Gram};
use super::linearized::{self, Effects, Linearized, Summary};
use super::problem::{Parameters, Problem};
use super::scales::{MIX, SCATTERED, SPECIMEN, Variances};
use super::structure::Structure;
use crate::numeric::kernel::{Eight, InverseRoot};
use crate::slab::draws::Draw;
use crate::slab::properties::{CONDUCTIVITY, Materials};

/// A gain in the log evidence that is too small to matter.
const TOLERANCE: f64 = 0.05;
/// A mode that is far behind the best needs less care: its tolerance is this share of the gap.
const TOLERANCE_BEHIND: f64 = 0.05;
const MOST_ITERATIONS: usize = 100;

/// Where the search for a mode begins.
pub(super) struct Start {
    pub(super) structure: Structure,
    /// Each specimen's properties.
    pub(super) at: Vec<Materials>,
    pub(super) law: Vec<f64>,
}

pub(super) struct Mode {
    pub(super) structure: Structure,
    /// Each specimen's properties, at which the formula is linearised.
    pub(super) at: Vec<Materials>,
    /// The posterior variance of each one's ln σ.
    conductivity_variances: Vec<Eight>,
    pub(super) weights: Vec<f64>,
    pub(super) law: Vec<f64>,
    pub(super) hyperparameters: Array1<f64>,
    /// Of the precision of the hyperparameters.
    pub(super) curvature: InverseRoot,
    /// Steps of one standard deviation in the law's parameters, each independent of the others.
    pub(super) law_directions: Vec<Vec<f64>>,
    /// The log evidence, plus the structure's log prior.
    pub(super) log_posterior: f64,
    pub(super) has_converged: bool,
}

/// One structure on one problem. The law's parameters follow the weights in its [`Effects`].
struct Ascent<'a> {
    problem: Problem<'a>,
    structure: Structure,
    features: Features,
    centres: Materials,
}

impl Mode {
    /// The mode nearest to a start, unless the arithmetic fails. `to_beat` is the best log posterior so far.
    pub(super) fn from_start(problem: Problem<'_>, start: &Start, to_beat: f64) -> Option<Self> {
        let ascent = Ascent::new(problem, start.structure);
        let hyperparameters = problem.prior.scales.with_generous_scatter();
        let readings = grams(problem, &start.structure, &start.at);
        let variances = problem.prior.scales.at(&hyperparameters, ascent.features.count());
        let conditional = ascent.linear(&readings, &ascent.features).given(variances)?;
        let solve = |law: &[f64]| conditional.solve(problem.law(&start.structure, law));
        let law =
            compass_search(start.law.clone(), |law| solve(law).squares + aview1(law).pow2().sum());
        let mut effects = conditional.summary(&solve(&law)).mean;
        effects.weights.extend(law);
        ascent.climb(effects, hyperparameters, to_beat)
    }

    /// Where this mode moves to on other readings, such as those of a fold.
    pub(super) fn moved_to(&self, problem: Problem<'_>) -> Option<Self> {
        let none = |count: usize| vec![[Eight::ZERO; SCATTERED]; count];
        let effects = Effects {
            weights: [&self.weights[..], &self.law].concat(),
            of_batches: none(usize::from(problem.data.has_replicates) * problem.data.batches.len()),
            of_specimens: none(problem.data.specimens.len()),
        };
        Ascent::new(problem, self.structure).climb(
            effects,
            self.hyperparameters.clone(),
            f64::NEG_INFINITY,
        )
    }

    /// The likelihood of each specimen's properties, about the mode. A reading shows the mean of σ, and
    /// where ln σ is uncertain, its own mean is lower than the logarithm of that by half its variance.
    /// Without this correction, a thick wall of a nearly lossless material would be overrated.
    pub(super) fn likelihoods(&self, problem: Problem<'_>) -> Vec<Gram> {
        let mut grams = grams(problem, &self.structure, &self.at);
        for (gram, &variance) in grams.iter_mut().zip(&self.conductivity_variances) {
            gram.lower(CONDUCTIVITY, variance * 0.5);
        }
        grams
    }

    /// The mode itself, as a specimen without scatter.
    pub(super) fn draw(&self, problem: Problem<'_>) -> Draw {
        let variances = &problem.prior.scales.at(&self.hyperparameters, self.weights.len());
        let Self { structure, law, weights, .. } = self;
        problem.draw(&Parameters { structure, law, variances, weights }, [0.0; 2])
    }
}

/// The likelihood of each specimen's properties, with the formula linearised `at` some.
fn grams(problem: Problem<'_>, structure: &Structure, at: &[Materials]) -> Vec<Gram> {
    let conditions = problem.conditions(structure);
    let each = problem.data.specimens.iter().zip(at);
    each.map(|(specimens, at)| Gram::of(specimens, at, &conditions)).collect()
}

impl<'a> Ascent<'a> {
    fn new(problem: Problem<'a>, structure: Structure) -> Self {
        Self {
            features: problem.data.features.first(problem.weights(&structure)),
            centres: problem.centres.properties.map(Eight::all),
            problem,
            structure,
        }
    }

    fn linear<'b>(&'b self, readings: &'b [Gram], features: &'b Features) -> Linearized<'b> {
        Linearized { data: self.problem.data, readings, features, centres: &self.centres }
    }

    fn climb(
        &self,
        mut effects: Effects,
        mut hyperparameters: Array1<f64>,
        to_beat: f64,
    ) -> Option<Mode> {
        let (prior, count) = (self.problem.prior, self.features.count());
        for iteration in 1.. {
            let at = self.properties(&effects);
            let readings = grams(self.problem, &self.structure, &at);
            let (features, law) = self.with_the_law_linearised(&effects.weights[count..]);
            let mut variances = prior.scales.at(&hyperparameters, count);
            variances.0.extend(vec![1.0; features.count() - count]);
            let conditional = self.linear(&readings, &features).given(variances)?;
            let solved = conditional.solve(law);
            let Summary { mean: target, scores, conductivity_variances } =
                conditional.summary(&solved);

            let scores = &scores[..scores.len() - (features.count() - count)];
            let curvature = prior.scales.curvature(scores)?;
            let gradient = prior.scales.gradient(&hyperparameters, scores);
            let step = curvature.solve(&gradient);

            // The evidence rests on the true formula, so a linearisation that promises too much cannot raise it.
            let squares = self.squares(&effects, &conditional.variances);
            let (next, next_squares) =
                self.line_search(&effects, squares, &target, &conditional.variances);
            let log_posterior = self.structure.log_prior(prior)
                - (next_squares
                    + conditional.log_determinant
                    + hyperparameters.dot(&hyperparameters)
                    + curvature.log_determinant())
                    / 2.0;
            let gain = (squares - next_squares + step.dot(&gradient)) / 2.0;
            if !(gain + log_posterior).is_finite() {
                break;
            }
            let at_best = log_posterior + (next_squares - solved.squares) / 2.0;
            let has_converged = gain < TOLERANCE.max(TOLERANCE_BEHIND * (to_beat - at_best));
            if has_converged || iteration == MOST_ITERATIONS {
                let directions = (count..features.count()).map(|row| conditional.root.row(row));
                return Some(Mode {
                    structure: self.structure,
                    at: self.properties(&next),
                    conductivity_variances,
                    weights: next.weights[..count].to_vec(),
                    law: next.weights[count..].to_vec(),
                    hyperparameters,
                    curvature,
                    law_directions: directions.map(|row| row[count..].to_vec()).collect(),
                    log_posterior,
                    has_converged,
                });
            }
            effects = next;
            // The curvature holds only for about one prior standard deviation.
            hyperparameters.scaled_add(step.fold(1.0, |most, s| s.abs().max(most)).recip(), &step);
        }
        None
    }

    /// The features, with the slopes of the law by its parameters as more of them, and what is left of the law.
    fn with_the_law_linearised(&self, parameters: &[f64]) -> (Features, Vec<Eight>) {
        const STEP: f64 = 1e-5;
        let law = self.problem.law(&self.structure, parameters);
        let (mut features, mut rest) = (self.features.clone(), law.clone());
        for (which, &parameter) in parameters.iter().enumerate() {
            let mut moved = parameters.to_vec();
            moved[which] += STEP;
            let moved = self.problem.law(&self.structure, &moved);
            let slopes: Vec<_> =
                moved.iter().zip(&law).map(|(&to, &from)| (to - from) / STEP).collect();
            rest.iter_mut().zip(&slopes).for_each(|(rest, &slope)| *rest -= slope * parameter);
            features.push(CONDUCTIVITY, slopes);
        }
        (features, rest)
    }

    /// The first point, on halving the way to the target, that has a lesser sum of squares.
    fn line_search(
        &self,
        from: &Effects,
        squares: f64,
        target: &Effects,
        variances: &Variances,
    ) -> (Effects, f64) {
        let trials = (0..12).map(|halvings| between(from, target, 0.5f64.powi(halvings)));
        let mut trials = trials.map(|trial| (self.squares(&trial, variances), trial));
        let found = trials.find(|(of_trial, _)| *of_trial < squares);
        found.map_or_else(|| (from.clone(), squares), |(of_trial, trial)| (trial, of_trial))
    }

    /// Each specimen's properties.
    fn properties(&self, effects: &Effects) -> Vec<Materials> {
        let (weights, law) = effects.weights.split_at(self.features.count());
        let law = self.problem.law(&self.structure, law);
        let mixes = linearized::mixes(&self.features, &self.centres, &law, weights);
        let mut all = Vec::with_capacity(effects.of_specimens.len());
        for (batch, (batches, mix)) in self.problem.data.batches.iter().zip(mixes).enumerate() {
            for of_specimen in &effects.of_specimens[batches.specimens.clone()] {
                let mut properties = mix;
                for departures in effects.of_batches.get(batch).into_iter().chain([of_specimen]) {
                    properties.iter_mut().zip(departures).for_each(|(sum, &part)| *sum += part);
                }
                all.push(properties);
            }
        }
        all
    }

    /// The sum of the squares of the residuals, the departures and the weights, each over its variance.
    fn squares(&self, effects: &Effects, variances: &Variances) -> f64 {
        let data = self.problem.data;
        let conditions = self.problem.conditions(&self.structure);
        let of_departures = |departures: &Departures, level, se_db| {
            let each = departures.iter().zip(variances.of_level(level, se_db));
            each.fold(Eight::ZERO, |sum, (&part, variance)| sum + part * part / variance)
        };
        let mut sum = Eight::ZERO;
        for (batches, departures) in data.batches.iter().zip(&effects.of_batches) {
            sum += of_departures(departures, MIX, batches.mean_db);
        }
        let each = data.specimens.iter().zip(&effects.of_specimens).zip(self.properties(effects));
        for ((specimens, departures), at) in each {
            let [_, residuals] = specimens.residuals(&at, &conditions);
            sum += of_departures(departures, SPECIMEN, specimens.mean_db)
                + residuals / variances.about_the_formula(specimens.mean_db);
        }
        sum.sum() + (aview1(&effects.weights).pow2() / aview1(variances.of_weights())).sum()
    }
}

/// Lowers a cost by steps along each parameter in turn. A law has a kink wherever its threshold meets a
/// specimen's loading, which stops a gradient method and not this.
fn compass_search(mut parameters: Vec<f64>, cost: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    let mut least = cost(&parameters);
    for length in [2.0, 1.0, 0.5, 1.0, 0.5, 0.25, 0.25] {
        for which in 0..parameters.len() {
            for step in [length, -length] {
                parameters[which] += step;
                let there = cost(&parameters);
                if there < least {
                    least = there;
                    break;
                }
                parameters[which] -= step;
            }
        }
    }
    parameters
}

/// The point a `share` of the way from some effects to others.
fn between(from: &Effects, to: &Effects, share: f64) -> Effects {
    let departures = |from: &[Departures], to: &[Departures]| {
        let pair = |(from, to): (&Departures, &Departures)| {
            std::array::from_fn(|property| from[property] + (to[property] - from[property]) * share)
        };
        from.iter().zip(to).map(pair).collect()
    };
    Effects {
        weights: from.weights.iter().zip(&to.weights).map(|(a, b)| a + (b - a) * share).collect(),
        of_batches: departures(&from.of_batches, &to.of_batches),
        of_specimens: departures(&from.of_specimens, &to.of_specimens),
    }
}
