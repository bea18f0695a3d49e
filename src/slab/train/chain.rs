//! A Markov chain over everything that is not known: the weights, their sizes, the scatter, the law
//! of conduction and the ceiling.
//!
//! Each step linearises the slab formula at the specimens' likeliest properties, which makes the
//! weights Gaussian (Laplace's approximation). They can then be integrated out to judge a law or a
//! ceiling, and drawn to judge the sizes and the scatter.

use ndarray::Array1;

use super::gram::{Full, variances};
use super::laws::{Ceiling, Normals};
use super::linearized::{Linearized, Noise, Solved};
use super::prior::{self, POINT_DB, POINT_SHARE, Prior, SOURCES};
use super::readings::{Readings, Specimen};
use super::sizes;
use crate::slab::posterior::Draw;
use crate::slab::properties::*;
use crate::slab::terms::Shape;
use crate::util::random::Random;

/// The slab formula is nearly linear within these steps of ln σ, and of the logarithms that move a resonance.
const CONDUCTIVITY_STEP: f64 = 1.0;
const RESONANCE_STEP: f64 = 0.3;
/// Laws of conduction that are tried in each step. They are cheap, as they need no new factorisation.
const LAWS_TRIED: usize = 20;
/// A trial that falls this far short in the logarithm of the evidence is not worth refining.
const HOPELESS: f64 = 12.0;

/// Where a chain is.
#[derive(Clone)]
pub(super) struct State {
    /// The means of the priors of the properties' constants.
    centres: Properties,
    /// Standard normal values that stand for the law of conduction.
    conduction: Normals,
    ceiling_db: Option<f64>,
    /// The standard deviation of each family of weights.
    pub(super) sizes: Vec<f64>,
    pub(super) noise: Noise,
    /// The mean of the weights, given all the rest.
    mean: Array1<f64>,
    pub(super) evidence: f64,
}

pub(super) struct Chain<'a> {
    prior: &'a Prior,
    data: &'a Readings,
    pub(super) state: State,
    /// The properties at which each specimen is linearised.
    pub(super) at: Vec<Properties>,
    random: Random,
}

/// A linearisation, solved for a state's law.
struct Gaussian {
    linearized: Linearized,
    solved: Solved,
}

impl State {
    fn physics(&self, prior: &Prior) -> Physics {
        Physics { relaxation: prior.relaxation, ceiling_db: self.ceiling_db }
    }

    /// Each batch's properties, for some weights.
    fn mixes(&self, prior: &Prior, data: &Readings, weights: &[f64]) -> Vec<Properties> {
        let conduction = prior.laws.at(self.conduction);
        let of_batch = |batch: &super::readings::Batch| {
            let mut properties = self.centres;
            properties[CONDUCTIVITY] += conduction.log_conductivity(&batch.row);
            for ((weight, value), &property) in
                weights.iter().zip(&batch.values).zip(&prior.properties)
            {
                properties[property] += weight * value;
            }
            properties
        };
        data.batches.iter().map(of_batch).collect()
    }

    /// The variance of a property among sources. Their families of weights are the last.
    pub(super) fn source_variance(&self, prior: &Prior, property: usize) -> f64 {
        let sizes = &self.sizes[self.sizes.len() - SOURCES.len()..];
        let own =
            SOURCES.iter().zip(sizes).find(|((own, _), _)| *own == property && prior.sources() > 0);
        own.map_or(0.0, |(_, size)| size * size)
    }

    /// The mean of the weights as a draw, with no scatter in the material.
    pub(super) fn mean_draw(&self, prior: &Prior) -> Draw {
        self.draw(prior, &self.mean, [0.0; 2])
    }

    /// `departures` are those of a new specimen's ln σ and ln(ε′ - 1).
    fn draw(&self, prior: &Prior, weights: &Array1<f64>, departures: [f64; 2]) -> Draw {
        let mut constants = self.centres;
        constants[CONDUCTIVITY] += departures[0];
        constants[PERMITTIVITY] += departures[1];
        let weights = prior.layout.terms.terms.iter().zip(weights).map(|(term, weight)| {
            let constant = if term.shape == Shape::Constant {
                std::mem::take(&mut constants[term.property])
            } else {
                0.0
            };
            // Six decimals are far below any scatter, and halve the model file.
            ((weight + constant) * 1e6).round() / 1e6
        });
        Draw {
            conduction: prior.laws.at(self.conduction),
            physics: self.physics(prior),
            weights: weights.collect(),
            flat_variance: self.variance(prior, OFFSET) + self.noise.point_db.powi(2),
            relative_variance: self.noise.point_share.powi(2),
            ripple_variance: self.variance(prior, RIPPLE),
        }
    }

    /// The variance of a property among new specimens.
    fn variance(&self, prior: &Prior, property: usize) -> f64 {
        self.noise.mix[property].powi(2)
            + self.noise.specimen[property].powi(2)
            + self.source_variance(prior, property)
    }
}

impl<'a> Chain<'a> {
    /// Starts from a material with this ε′, and for each specimen the conductivity that gives its mean SE.
    pub(super) fn start(
        prior: &'a Prior,
        data: &'a Readings,
        permittivity: f64,
        random: Random,
    ) -> Self {
        /// ε′ of about 7, as most building materials and filled polymers have.
        const USUAL_PERMITTIVITY: f64 = 1.8;
        let mut centres = [0.0; COUNT];
        centres[PERMITTIVITY] = (permittivity - 1.0).ln();
        if prior.relaxation == Relaxation::Dielectric {
            // The water in a damp material adds a few to ε′.
            centres[RELAXATION_STRENGTH] = 1.0;
        }
        let physics = Physics { relaxation: prior.relaxation, ceiling_db: None };
        let at: Vec<_> =
            data.specimens.iter().map(|specimen| matching(specimen, centres, physics)).collect();

        centres[PERMITTIVITY] = USUAL_PERMITTIVITY;
        if prior.laws.measured().is_none() {
            centres[CONDUCTIVITY] =
                at.iter().map(|at| at[CONDUCTIVITY]).sum::<f64>() / at.len() as f64;
        }
        // Generous sizes let the first steps move freely.
        let scatter = prior::scatter().map(|size| 3.0 * size.median);
        let state = State {
            centres,
            conduction: [-0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
            ceiling_db: None,
            sizes: prior
                .families
                .iter()
                .map(|family| family.size.median * family.size.width.exp())
                .collect(),
            noise: Noise {
                mix: if data.has_replicates() { scatter } else { [0.0; 4] },
                specimen: scatter,
                point_db: 3.0 * POINT_DB.median,
                point_share: 10.0 * POINT_SHARE.median,
            },
            mean: Array1::zeros(prior.properties.len()),
            evidence: f64::NEG_INFINITY,
        };
        Self { prior, data, state, at, random }
    }

    /// Goes on from another chain's state, with the same readings or fewer.
    pub(super) fn resume(
        prior: &'a Prior,
        data: &'a Readings,
        state: State,
        random: Random,
    ) -> Self {
        let mixes = state.mixes(prior, data, &state.mean.to_vec());
        let at = data
            .batches
            .iter()
            .zip(mixes)
            .flat_map(|(batch, mix)| batch.specimens.clone().map(move |_| mix));
        let mut chain = Self { prior, data, at: at.collect(), state, random };
        chain.find_resonances();
        chain
    }

    /// A copy with its own random numbers.
    pub(super) fn fork(&self, random: Random) -> Self {
        Self { state: self.state.clone(), at: self.at.clone(), random, ..*self }
    }

    /// Takes one step, and gives two draws that mirror each other about the mean. `None` if the
    /// arithmetic fails.
    pub(super) fn step(&mut self) -> Option<[Draw; 2]> {
        let mut gaussian = self.gaussian(&self.state, &self.at)?;
        self.try_laws(&mut gaussian);
        // A ceiling costs two factorisations to try, so only half of the steps do.
        if self.random.unit() < 0.5 {
            self.try_ceiling(&mut gaussian);
        }
        let Gaussian { linearized, solved } = gaussian;
        self.at = self.likeliest(&self.state, &self.at, &linearized, &solved);
        self.state.mean = linearized.mean(&solved);
        self.state.evidence = solved.evidence;

        let normals = Array1::from_shape_fn(self.state.mean.len(), |_| self.random.normal());
        let change = linearized.root.colour(&normals);
        let departures = [CONDUCTIVITY, PERMITTIVITY].map(|property| {
            self.state.variance(self.prior, property).sqrt() * self.random.normal()
        });
        let mut weights = &self.state.mean + &change;
        let draws = [
            self.state.draw(self.prior, &weights, departures),
            self.state.draw(
                self.prior,
                &(&self.state.mean - &change),
                departures.map(|departure| -departure),
            ),
        ];

        let mixes = self.state.mixes(self.prior, self.data, &weights.to_vec());
        sizes::update_noise(
            &mut self.state.noise,
            self.data,
            &linearized,
            &mixes,
            &mut self.random,
        );
        sizes::update_families(
            &mut self.state.sizes,
            self.prior,
            &linearized,
            &solved,
            &mut weights,
            &mut self.random,
        );
        Some(draws)
    }

    /// Moves each specimen to the ε′ that best explains its sweep. A thick specimen's resonances repeat,
    /// so small steps can leave it in the wrong one, and the rest of the model bent around that.
    pub(super) fn find_resonances(&mut self) {
        /// The changes of ln(ε′ - 1) that are tried on either side, and their spacing.
        const TRIED: i32 = 10;
        const SPACING: f64 = 0.08;
        /// What may be adjusted at each, as in [`Deviations`](super::gram::Deviations).
        const SLACK: [f64; 4] = [0.1, SPACING / 2.0, 0.5, 0.05];
        /// A move must gain this much in the logarithm of the likelihood, for each unit that it moves.
        const TOLL: f64 = 6.0;
        let physics = self.state.physics(self.prior);
        for (specimen, at) in self.data.specimens.iter().zip(&mut self.at) {
            let trials = (-TRIED..=TRIED).map(|steps| {
                let (change, mut trial) = (f64::from(steps) * SPACING, *at);
                trial[PERMITTIVITY] += change;
                let departures = Full::of(&specimen.readings, &trial, physics).about(&trial);
                let gram = self
                    .state
                    .noise
                    .weigh(departures, specimen)
                    .scattered(&variances(&SLACK, specimen.mean_db));
                (gram.log_likelihood() - TOLL * change.abs(), trial)
            });
            *at = trials.max_by(|(a, _), (b, _)| a.total_cmp(b)).map_or(*at, |(_, best)| best);
        }
    }

    fn gaussian(&self, state: &State, at: &[Properties]) -> Option<Gaussian> {
        let linearized = Linearized::new(
            self.prior,
            self.data,
            at,
            state.physics(self.prior),
            &state.noise,
            &state.sizes,
        )?;
        let solved = self.solve(state, &linearized);
        solved.evidence.is_finite().then_some(Gaussian { linearized, solved })
    }

    fn solve(&self, state: &State, linearized: &Linearized) -> Solved {
        linearized.solve(self.prior, self.data, &state.mixes(self.prior, self.data, &[]))
    }

    /// A step from `at` towards each specimen's likeliest properties, as long as the linearisation holds.
    fn likeliest(
        &self,
        state: &State,
        at: &[Properties],
        linearized: &Linearized,
        solved: &Solved,
    ) -> Vec<Properties> {
        let mixes = state.mixes(self.prior, self.data, &linearized.mean(solved).to_vec());
        let mut specimens = linearized.likeliest(self.data, &mixes, &state.noise);
        for (to, from) in specimens.iter_mut().zip(at) {
            for (property, step) in [
                (CONDUCTIVITY, CONDUCTIVITY_STEP),
                (CONDUCTIVITY_BY_FREQUENCY, RESONANCE_STEP),
                (CONDUCTIVITY_BY_THICKNESS, RESONANCE_STEP),
                (PERMITTIVITY, RESONANCE_STEP),
                (RELAXATION_STRENGTH, 2.0 * RESONANCE_STEP),
                (RELAXATION_FREQUENCY, 2.0 * RESONANCE_STEP),
            ] {
                to[property] = from[property] + (to[property] - from[property]).clamp(-step, step);
            }
        }
        specimens
    }

    /// Walks among laws under the present linearisation, then keeps the last only if a new
    /// linearisation bears it out (delayed acceptance).
    fn try_laws(&mut self, gaussian: &mut Gaussian) {
        let mut trial = self.state.clone();
        let mut walked: Option<Solved> = None;
        for _ in 0..LAWS_TRIED {
            let before = trial.conduction;
            // Turning a normal value towards a fresh one keeps its prior, so only the evidence counts.
            let turn: f64 = [0.05, 0.3, 1.0][self.random.below(3)];
            let changed = self.random.below(before.len() + 2);
            for (index, value) in trial.conduction.iter_mut().enumerate() {
                if index == changed || changed >= before.len() {
                    *value = (1.0 - turn * turn).sqrt() * *value + turn * self.random.normal();
                }
            }
            let solved = self.solve(&trial, &gaussian.linearized);
            if self
                .random
                .accepts(solved.evidence - walked.as_ref().unwrap_or(&gaussian.solved).evidence)
            {
                walked = Some(solved);
            } else {
                trial.conduction = before;
            }
        }
        let Some(walked) = walked else { return };
        let at = self.likeliest(&trial, &self.at, &gaussian.linearized, &walked);
        if let Some(found) = self.gaussian(&trial, &at) {
            self.consider(trial, at, found, walked.evidence, gaussian);
        }
    }

    fn try_ceiling(&mut self, gaussian: &mut Gaussian) {
        let prior = Ceiling {
            highest_db: self.data.all().map(|reading| reading.se_db).fold(0.0, f64::max),
        };
        // Half of the proposals have a ceiling, whatever its prior chance, so that enters the odds.
        let ceiling_db = (self.random.unit() < 0.5).then(|| prior.draw_db(&mut self.random));
        let trial = State { ceiling_db, ..self.state.clone() };
        let odds = |state: &State| {
            if state.ceiling_db.is_some() { prior.chance() } else { 1.0 - prior.chance() }.ln()
        };
        if trial.ceiling_db == self.state.ceiling_db {
            return;
        }
        let needed = gaussian.solved.evidence + odds(&self.state) - odds(&trial);
        // A ceiling moves the likeliest conductivities, so the formula is linearised twice.
        let Some(first) = self
            .gaussian(&trial, &self.at)
            .filter(|first| first.solved.evidence > needed - HOPELESS)
        else {
            return;
        };
        let at = self.likeliest(&trial, &self.at, &first.linearized, &first.solved);
        if let Some(found) = self.gaussian(&trial, &at) {
            self.consider(trial, at, found, needed, gaussian);
        }
    }

    /// Moves to a trial state by the Metropolis rule, against the evidence that is `needed`.
    fn consider(
        &mut self,
        trial: State,
        at: Vec<Properties>,
        found: Gaussian,
        needed: f64,
        gaussian: &mut Gaussian,
    ) {
        if self.random.accepts(found.solved.evidence - needed) {
            self.state = trial;
            self.at = at;
            *gaussian = found;
        }
    }
}

/// The properties with the conductivity at which a specimen's mean SE is what was measured.
fn matching(
    Specimen { readings, mean_db: measured_db }: &Specimen,
    mut properties: Properties,
    physics: Physics,
) -> Properties {
    /// From a dry insulator to past copper.
    const LOG_CONDUCTIVITIES: [f64; 2] = [-12.0, 20.0];
    /// The loss that is assumed of a specimen that shows none, in dB.
    const LEAST_LOSS_DB: f64 = 0.3;
    let mut mean_db = |log_conductivity: f64| {
        properties[CONDUCTIVITY] = log_conductivity;
        readings.iter().map(|reading| reading.point.se_db(&properties, physics)).sum::<f64>()
            / readings.len() as f64
    };
    let [mut low, mut high] = LOG_CONDUCTIVITIES;
    let wanted_db = measured_db.max(mean_db(low) + LEAST_LOSS_DB);
    while high - low > 0.05 {
        let middle = low.midpoint(high);
        *(if mean_db(middle) < wanted_db { &mut low } else { &mut high }) = middle;
    }
    properties
}
