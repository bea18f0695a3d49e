//! Running the chains: finding the right mode, drawing from it, and leaving folds out.

use super::chain::Chain;
use super::gram::variances;
use super::prior::{Prior, SOURCES};
use super::readings::Readings;
use super::state::State;
use crate::dataset::{Checked, Dataset, Samples, count_labels, number_in_order, row_major};
use crate::error::{ensure, error};
use crate::measurement::Quantity;
use crate::model::Estimates;
use crate::numeric::kernel::Eight;
use crate::slab::draws::{Draw, Typical};
use crate::slab::posterior::Posterior;
use crate::slab::properties::{COUNT, Relaxation};
use crate::util::random::Random;
use crate::util::watch::Watcher;
use crate::util::{parallel, text};
use crate::validation::{Folds, Progress, Variances};
use crate::{Error, Result};

/// Thickness resonances give the posterior several modes in ε′, so trial chains start from each of these.
const STARTS: [f64; 3] = [2.5, 6.0, 14.0];
const TRIAL_STEPS: usize = 14;
/// The steps of a trial before which each specimen looks for a better resonance.
const RESONANCE_SEARCHES: [usize; 2] = [3, 7];
/// The kinds of material, each with how much likelier it must be to be chosen, as a logarithm.
/// Short trials differ by several units through chance alone.
const KINDS: [(Relaxation, f64); 3] =
    [(Relaxation::None, 0.0), (Relaxation::Dielectric, 8.0), (Relaxation::Magnetic, 10.0)];
/// Several chains find laws that one would miss. A fixed number gives the same bits on any threads.
const CHAINS: usize = 4;
/// The steps that a chain takes before it draws, and the pairs of draws that it then gives.
const SETTLING_STEPS: usize = 16;
const PAIRS: usize = 32;
/// Neighbouring steps are much alike, so only every other one draws. From this many specimens the posterior
/// is narrow beside their scatter, and that no longer shows.
const SPECIMENS_TO_DRAW_EVERY_STEP: usize = 30;
/// The least steps that a chain takes without a fold, and those of them in which it only forgets it.
const FOLD_STEPS: usize = 10;
const FORGETTING_STEPS: usize = 5;
/// Fewer mixes leave a fold's posterior so wide that a few steps would give the score of chance, so they get more.
const MIXES_FOR_ONE_CHAIN: usize = 16;

/// A posterior, with what it takes to leave rows out of it.
pub(super) struct Sampled {
    pub(super) posterior: Posterior,
    pub(super) variances: Variances,
    prior: Prior,
    /// Each row's source, from 0.
    sources: Vec<usize>,
    /// Where each chain ended.
    states: Vec<State>,
    seed: u64,
}

fn failure() -> Error {
    error!(Numerical, "the slab formula has no finite value for these rows; check their units")
}

pub(super) fn check(data: &Checked<'_>) -> Result<()> {
    let schema = data.schema;
    let positive = [schema.thickness_in_m()?.0, schema.frequency_in_hz()?.0];
    ensure!(
        schema.target().could_be_in("dB"),
        InvalidData,
        "the slab formula gives SE in dB, and {} is in another unit",
        text::quoted(schema.target().name())
    );
    ensure!(
        Quantity::of_column(schema.target()).is_none_or(|quantity| quantity == Quantity::SeTotal),
        InvalidData,
        "the slab formula gives the total SE, and {} is another quantity",
        text::quoted(schema.target().name())
    );
    for (number, row) in (1..).zip(data.rows()) {
        for input in positive {
            ensure!(
                row[input] > 0.0,
                InvalidData,
                "row {number}: the slab formula needs {} above 0",
                schema.inputs()[input].name()
            );
        }
        if let Some(input) = schema.conductivity() {
            ensure!(
                row[input] >= 0.0,
                InvalidData,
                "row {number}: {} is negative",
                schema.inputs()[input].name()
            );
        }
    }
    Ok(())
}

/// Each row's source. Without any, a group that holds several mixes, as a paper does, is one.
fn sources(data: &Dataset) -> Vec<usize> {
    if let Some(sources) = data.sources() {
        return number_in_order(sources);
    }
    let groups = data.specimens();
    let specimens = crate::dataset::alike_but_for(data.inputs(), &[data.schema().frequency()]);
    let is_wider =
        count_labels(&number_in_order(groups.iter().zip(specimens))) > count_labels(&groups);
    if is_wider { groups } else { vec![0; data.len()] }
}

impl Sampled {
    pub(super) fn of(data: &Dataset, seed: u64) -> Result<Self> {
        let checked = Checked::new(data)?;
        let sources = sources(data);
        let data = data.clone().with_sources(&sources)?;
        let mut kinds = Vec::new();
        // A relaxation shows only in the shape of a sweep.
        let has_sweeps = data.len()
            >= 2 * count_labels(&crate::dataset::alike_but_for(
                data.inputs(),
                &[data.schema().frequency()],
            ));
        for (relaxation, hurdle) in KINDS.into_iter().take(if has_sweeps { KINDS.len() } else { 1 })
        {
            let prior = Prior::new(&checked, count_labels(&sources), relaxation)?;
            kinds.push(Kind { readings: Readings::new(&data, &prior, seed), prior, hurdle });
        }
        let trials = parallel::map(kinds.len() * STARTS.len(), |index| {
            kinds[index / STARTS.len()]
                .trial(STARTS[index % STARTS.len()], Random::new(seed, index as u64))
        });
        let Trial { kind: Kind { prior, readings, .. }, chain: best, .. } = trials
            .into_iter()
            .flatten()
            .max_by(|a, b| a.merit.total_cmp(&b.merit))
            .ok_or_else(failure)?;

        let runs = parallel::map(CHAINS, |index| {
            Run::of(best.fork(Random::new(seed, 100 + index as u64)), prior, readings)
        });
        let runs = runs.into_iter().collect::<Option<Vec<_>>>().ok_or_else(failure)?;
        let means: Vec<_> = runs.iter().flat_map(|run| run.means.clone()).collect();
        let mean = |of: fn(&Variances) -> f64| {
            runs.iter().flat_map(|run| &run.variances).map(of).sum::<f64>() / means.len() as f64
        };
        Ok(Self {
            variances: Variances {
                source: mean(|own| own.source),
                mix: mean(|own| own.mix),
                specimen: mean(|own| own.specimen),
                point: mean(|own| own.point),
            },
            posterior: Posterior {
                layout: prior.layout.clone(),
                typical: Typical::of(&means),
                draws: runs.iter().flat_map(|run| run.draws.clone()).collect::<Vec<_>>().into(),
            },
            states: runs.into_iter().map(|run| run.state).collect(),
            prior: prior.clone(),
            sources,
            seed,
        })
    }

    /// Each row's prediction in its fixture, from chains that go on without its fold. The data has so many `mixes`.
    pub(super) fn held_out(
        &self,
        folds: &Folds<'_>,
        mixes: usize,
        watcher: &Watcher<Progress>,
    ) -> Result<Estimates> {
        let data = folds.data.clone().with_sources(&self.sources)?;
        let folds = Folds {
            data: &data,
            grouping: folds.grouping,
            labels: folds.labels.clone(),
            rows: folds.rows.clone(),
        };
        let FoldEffort { chains, steps, forgetting } = FoldEffort::for_mixes(mixes);
        folds.predict(watcher, |fold| {
            let readings = Readings::new(&fold.train(), &self.prior, self.seed);
            let mut means = Vec::new();
            for own in 0..chains {
                let state = self.states[(fold.number + own) % CHAINS].clone();
                let random =
                    Random::new(self.seed, (200 + fold.number + own * folds.rows.len()) as u64);
                let mut chain = Chain::resume(&self.prior, &readings, state, random);
                for step in 0..steps {
                    chain.step().ok_or_else(failure)?;
                    means.extend((step >= forgetting).then(|| chain.state.mean_draw(&self.prior)));
                }
            }
            let test = fold.test();
            let mut values = vec![0.0; test.len()];
            let typical = Typical::of(&means);
            typical.evaluate(
                &self.prior.layout,
                test.fixture().incidence(),
                test.inputs().ncols(),
                &row_major(test.inputs()),
                &mut values,
            );
            Ok(Estimates::bare(values))
        })
    }
}

/// How long the chains run without each fold.
struct FoldEffort {
    chains: usize,
    /// Each chain's steps, and the first of them, which only forget the fold.
    steps: usize,
    forgetting: usize,
}

impl FoldEffort {
    fn for_mixes(mixes: usize) -> Self {
        /// The effort is at most so many times the least.
        const MOST_TIMES: f64 = 32.0;
        let times = (MIXES_FOR_ONE_CHAIN as f64 / mixes as f64).powi(2).clamp(1.0, MOST_TIMES);
        let chains = CHAINS.min(times as usize);
        let steps = (times * FOLD_STEPS as f64) as usize / chains;
        Self { chains, steps, forgetting: FORGETTING_STEPS.max(steps / 5) }
    }
}

/// A kind of material, ready to be sampled.
struct Kind {
    prior: Prior,
    readings: Readings,
    hurdle: f64,
}

/// A short chain, and how well it explains the data.
struct Trial<'a> {
    kind: &'a Kind,
    chain: Chain<'a>,
    merit: f64,
}

impl Kind {
    fn trial(&self, permittivity: f64, random: Random) -> Option<Trial<'_>> {
        /// The last steps, whose evidence is averaged.
        const JUDGED: usize = 4;
        let mut chain = Chain::start(&self.prior, &self.readings, permittivity, random);
        let mut merit = -self.hurdle;
        for step in 0..TRIAL_STEPS {
            if RESONANCE_SEARCHES.contains(&step) {
                chain.find_resonances();
            }
            chain.step()?;
            if step + JUDGED >= TRIAL_STEPS {
                merit += chain.state.evidence / JUDGED as f64;
            }
        }
        Some(Trial { kind: self, chain, merit })
    }
}

/// What one chain drew.
struct Run {
    draws: Vec<Draw>,
    means: Vec<Draw>,
    variances: Vec<Variances>,
    state: State,
}

impl Run {
    fn of(mut chain: Chain<'_>, prior: &Prior, readings: &Readings) -> Option<Self> {
        for _ in 0..SETTLING_STEPS {
            chain.step()?;
        }
        let mut run =
            Self { draws: vec![], means: vec![], variances: vec![], state: chain.state.clone() };
        for _ in 0..PAIRS {
            if readings.count_specimens() < SPECIMENS_TO_DRAW_EVERY_STEP {
                chain.step()?;
            }
            run.draws.extend(chain.step()?.draws(prior));
            run.means.push(chain.state.mean_draw(prior));
            run.variances.push(variances_db(&chain, prior, readings));
        }
        Some(Self { state: chain.state, ..run })
    }
}

/// The scatter at each level, as the mean variance in dB² that it gives the readings.
fn variances_db(chain: &Chain<'_>, prior: &Prior, readings: &Readings) -> Variances {
    let Chain { state, at, .. } = chain;
    let mut squared_slopes = vec![[Eight::ZERO; COUNT]; at.len()];
    for ((own, at), slopes) in readings.specimens.iter().zip(at).zip(&mut squared_slopes) {
        // One reading in the middle of the band is enough for a summary.
        own.readings[own.readings.len() / 2].points.linearize(at, &state.conditions(prior), slopes);
        slopes.iter_mut().for_each(|slope| *slope *= *slope);
    }
    let of_level = |level| {
        readings.mean(readings.specimens.iter().zip(&squared_slopes).map(|(own, squares)| {
            let each = variances(level, own.mean_db).into_iter().zip(squares);
            each.fold(Eight::ZERO, |sum, (variance, &square)| sum + variance * square)
        }))
    };
    let of_sources = SOURCES.map(|(property, _)| {
        state.source_variance(prior, property)
            * readings.mean(squared_slopes.iter().map(|squares| squares[property]))
    });
    Variances {
        source: of_sources.iter().sum(),
        mix: of_level(&state.noise.mix),
        specimen: of_level(&state.noise.specimen),
        point: readings
            .mean(readings.specimens.iter().map(|own| state.noise.of_points(own.mean_db))),
    }
}
