//! A Markov chain over everything that is not known: the weights, their sizes, the scatter, the law
//! of conduction and the ceiling.
//!
//! Each step linearises the slab formula at the specimens' likeliest properties, which makes the
//! weights Gaussian (Laplace's approximation). They can then be integrated out to judge a law or a
//! ceiling, and drawn to judge the sizes and the scatter.

use fearless_simd::{Level, dispatch};

use super::gram::Departures;
use super::laws::Ceiling;
use super::linearized::{Linearized, Noise, Setting, Solved};
use super::prior::{self, POINT_DB, POINT_SHARE, Prior};
use super::readings::{Readings, Specimens};
use super::sizes;
use super::state::State;
use crate::numeric::kernel::Eight;
use crate::slab::draws::Draw;
use crate::slab::properties::*;
use crate::util::random::Random;

/// The slab formula is nearly linear within these steps of ln σ, and of the logarithms that move a resonance.
const CONDUCTIVITY_STEP: f64 = 1.0;
const RESONANCE_STEP: f64 = 0.3;
/// Laws of conduction that are tried in each step. They are cheap, as they need no new factorisation.
const LAWS_TRIED: usize = 20;
/// A trial that falls this far short in the logarithm of the evidence is not worth refining.
const HOPELESS: f64 = 12.0;

pub(super) struct Chain<'a> {
    prior: &'a Prior,
    data: &'a Readings,
    pub(super) state: State,
    /// The properties at which each specimen is linearised.
    pub(super) at: Vec<Materials>,
    random: Random,
}

/// A linearisation, solved for a state's law.
struct Gaussian {
    linearized: Linearized,
    solved: Solved,
}

/// A random move away from the mean of a state.
pub(super) struct Excursion {
    state: State,
    /// Of the weights.
    change: Vec<f64>,
    /// Of a new specimen's ln σ and ln(ε′ - 1).
    departures: [f64; 2],
}

impl Excursion {
    fn weights(&self, sign: f64) -> Vec<f64> {
        self.state
            .mean
            .iter()
            .zip(&self.change)
            .map(|(mean, change)| mean + sign * change)
            .collect()
    }

    /// Two draws that mirror each other about the mean.
    pub(super) fn draws(&self, prior: &Prior) -> [Draw; 2] {
        [1.0, -1.0].map(|sign| {
            self.state.draw(prior, &self.weights(sign), self.departures.map(|own| sign * own))
        })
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
        let conditions = Conditions { relaxation: prior.relaxation, ceilings_db: None };
        let at: Vec<_> =
            data.specimens.iter().map(|own| matching(own, centres, &conditions)).collect();

        centres[PERMITTIVITY] = USUAL_PERMITTIVITY;
        if prior.laws.measured().is_none() {
            centres[CONDUCTIVITY] = data.mean(at.iter().map(|at| at[CONDUCTIVITY]));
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
                mix: if data.has_replicates { scatter } else { [0.0; 4] },
                specimen: scatter,
                point_db: 3.0 * POINT_DB.median,
                point_share: 10.0 * POINT_SHARE.median,
            },
            mean: vec![0.0; prior.properties.len()],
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
        let mixes = state.mixes(prior, data, &state.mean);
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

    /// Takes one step, and gives what its draws are made from. `None` if the arithmetic fails.
    pub(super) fn step(&mut self) -> Option<Excursion> {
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

        let normals: Vec<_> = self.state.mean.iter().map(|_| self.random.normal()).collect();
        let change = linearized.root.colour(&normals);
        let departures = [CONDUCTIVITY, PERMITTIVITY].map(|property| {
            self.state.variance(self.prior, property).sqrt() * self.random.normal()
        });
        let excursion = Excursion { state: self.state.clone(), change, departures };
        let weights = excursion.weights(1.0);
        let mixes = self.state.mixes(self.prior, self.data, &weights);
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
            &weights,
            &mut self.random,
        );
        Some(excursion)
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
        let conditions = self.state.conditions(self.prior);
        for (specimens, at) in self.data.specimens.iter().zip(&mut self.at) {
            let mut trial = *at;
            let start = at[PERMITTIVITY];
            let mut best = Eight::all(f64::NEG_INFINITY);
            for change in (-TRIED..=TRIED).map(|steps| f64::from(steps) * SPACING) {
                trial[PERMITTIVITY] = start + change;
                let mut gram = Departures::of(specimens, &trial, &conditions);
                dispatch!(Level::new(), simd => self.state.noise.spread(simd, &mut gram, specimens, &SLACK));
                let merit = gram.log_likelihood() - TOLL * change.abs();
                for lane in 0..8 {
                    if merit[lane] >= best[lane] {
                        (best[lane], at[PERMITTIVITY][lane]) =
                            (merit[lane], trial[PERMITTIVITY][lane]);
                    }
                }
            }
        }
    }

    fn gaussian(&self, state: &State, at: &[Materials]) -> Option<Gaussian> {
        let setting = Setting {
            at,
            centres: state.centres.map(Eight::all),
            conditions: state.conditions(self.prior),
            noise: &state.noise,
            sizes: &state.sizes,
        };
        let linearized = Linearized::new(self.prior, self.data, &setting)?;
        let solved = self.solve(state, &linearized);
        solved.evidence.is_finite().then_some(Gaussian { linearized, solved })
    }

    fn solve(&self, state: &State, linearized: &Linearized) -> Solved {
        linearized.solve(self.prior, self.data, &state.law(self.prior, self.data))
    }

    /// A step from `at` towards each specimen's likeliest properties, as long as the linearisation holds.
    fn likeliest(
        &self,
        state: &State,
        at: &[Materials],
        linearized: &Linearized,
        solved: &Solved,
    ) -> Vec<Materials> {
        let mixes = state.mixes(self.prior, self.data, &linearized.mean(solved));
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
                to[property] = from[property]
                    + (to[property] - from[property]).map(|change| change.clamp(-step, step));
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
        let prior = Ceiling { highest_db: self.data.highest_db };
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
        at: Vec<Materials>,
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

/// The properties with the conductivity at which each specimen's mean SE is what was measured.
fn matching(specimens: &Specimens, centres: Properties, conditions: &Conditions) -> Materials {
    /// From a dry insulator to past copper.
    const LOG_CONDUCTIVITIES: [f64; 2] = [-12.0, 20.0];
    /// The loss that is assumed of a specimen that shows none, in dB.
    const LEAST_LOSS_DB: f64 = 0.3;
    let mut materials = centres.map(Eight::all);
    let mut mean_db = |log_conductivity: Eight| {
        materials[CONDUCTIVITY] = log_conductivity;
        let each = specimens
            .readings
            .iter()
            .map(|own| own.points.shielding(&materials, conditions).se_db * own.present);
        each.fold(Eight::ZERO, |sum, se_db| sum + se_db)
            / specimens.count.map(|count| count.max(1.0))
    };
    let [least, greatest] = LOG_CONDUCTIVITIES;
    let mut low = Eight::all(least);
    let lossless_db = mean_db(low);
    let mut width = greatest - least;
    while width > 0.05 {
        width /= 2.0;
        let middle_db = mean_db(low + width);
        let falls_short =
            |lane| middle_db[lane] < specimens.mean_db[lane].max(lossless_db[lane] + LEAST_LOSS_DB);
        low += Eight::from_fn(|lane| f64::from(falls_short(lane))) * width;
    }
    materials
}
