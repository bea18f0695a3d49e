//! Drawing from the modes in proportion to their weights, for as long as it takes the chains to agree.

use ndarray::Array1;

use super::chain::{Chain, Sample};
use super::linearized::Linearized;
use super::problem::Problem;
use super::search::Weighted;
use crate::numeric::kernel::Eight;
use crate::slab::draws::Draws;
use crate::slab::layout::Layout;
use crate::util::parallel;
use crate::util::random::Random;

/// A fixed number gives the same bits on any threads. One sample from each makes eight draws.
const CHAINS: usize = 4;
/// The samples that each chain gives, over all the modes.
const SAMPLES: usize = 32;
/// The iterations that a chain takes before its first sample.
const WARM_UP: usize = 3;
/// The chains agree if no probe's split R-hat is above this (Gelman and others 2013).
pub(super) const GREATEST_R_HAT: f64 = 1.1;
/// While they do not, their length is doubled, up to so many times.
const MOST_DOUBLINGS: u32 = 4;

pub(super) struct Samples {
    /// For each mode, one sample from each chain in turn.
    pub(super) by_mode: Vec<Vec<Sample>>,
    pub(super) r_hat: f64,
}

/// Convergence is judged by the SE of the `probes`, which are rows. `None` if the arithmetic fails.
pub(super) fn sample(
    problem: Problem<'_>,
    window: &[Weighted],
    probes: &[Vec<f64>],
    seed: u64,
) -> Option<Samples> {
    let centres = &problem.centres.properties.map(Eight::all);
    let parts = parallel::map(window.len(), |which| {
        let mode = &window[which].mode;
        (mode.likelihoods(problem), problem.data.features.first(mode.weights.len()))
    });
    let lengths = apportion(window);
    let mut runs = Vec::new();
    for (which, (readings, features)) in parts.iter().enumerate() {
        let model = Linearized { data: problem.data, readings, features, centres };
        for chain in 0..CHAINS {
            let random = Random::new(seed, (1 + which * CHAINS + chain) as u64);
            let chain = Chain::start(problem, &window[which].mode, model, random)?;
            runs.push(Run { chain, length: lengths[which], samples: vec![] });
        }
    }

    let mut r_hat = f64::INFINITY;
    for doublings in 0..=MOST_DOUBLINGS {
        parallel::for_each(&mut runs, |run| run.go_on(run.length << doublings));
        r_hat = split_r_hats(&runs, &problem.prior.layout, probes).fold(1.0, f64::max);
        if r_hat <= GREATEST_R_HAT {
            break;
        }
    }
    // Chains that ran for longer are thinned.
    let in_turn = |runs: &[Run<'_>]| {
        let sample = |turn: usize| {
            let Run { samples, length, .. } = &runs[turn % CHAINS];
            samples[turn / CHAINS * samples.len() / length].clone()
        };
        (0..CHAINS * runs[0].length).map(sample).collect()
    };
    Some(Samples { by_mode: runs.chunks(CHAINS).map(in_turn).collect(), r_hat })
}

/// One chain on one mode.
struct Run<'a> {
    chain: Chain<'a>,
    /// The number of samples that it gives to the posterior.
    length: usize,
    samples: Vec<Sample>,
}

impl Run<'_> {
    /// Goes on until it has so many samples.
    fn go_on(&mut self, samples: usize) {
        while self.samples.len() < samples {
            let warm_up = if self.samples.is_empty() { WARM_UP } else { 0 };
            (0..=warm_up).for_each(|_| self.chain.advance());
            self.samples.push(self.chain.sample());
        }
    }
}

/// Each mode's number of samples in a chain, by systematic resampling.
fn apportion(window: &[Weighted]) -> Vec<usize> {
    let (mut weight_so_far, mut given) = (0.0, 0);
    let length = |mode: &Weighted| {
        weight_so_far += mode.weight;
        let before =
            std::mem::replace(&mut given, (weight_so_far * SAMPLES as f64).round() as usize);
        given - before
    };
    window.iter().map(length).collect()
}

/// Each probe's split R-hat. Each half of a chain takes its share of every mode's samples, less that
/// mode's mean, as the modes' weights do not come from the chains.
fn split_r_hats(
    runs: &[Run<'_>],
    layout: &Layout,
    probes: &[Vec<f64>],
) -> impl Iterator<Item = f64> {
    let draws_of = |runs: &[Run<'_>]| {
        let samples = runs.iter().flat_map(|run| &run.samples);
        Draws::from(Vec::from_iter(samples.map(|sample| sample.draws[0].clone())))
    };
    let long_enough = runs.chunks(CHAINS).filter(|runs| runs[0].samples.len() >= 2);
    let modes: Vec<_> = long_enough.map(draws_of).collect();
    probes.iter().map(move |probe| {
        let mut halves = vec![Vec::new(); 2 * CHAINS];
        for draws in &modes {
            let se_db = draws.se_db(layout, probe);
            let mean = se_db.iter().sum::<f64>() / se_db.len() as f64;
            for (pair, chain) in halves.chunks_mut(2).zip(se_db.chunks(se_db.len() / CHAINS)) {
                for (half, values) in pair.iter_mut().zip(chain.chunks_exact(chain.len() / 2)) {
                    half.extend(values.iter().map(|value| value - mean));
                }
            }
        }
        let length = halves[0].len().max(2) as f64;
        let means = Array1::from_iter(halves.iter().map(|half| half.iter().sum::<f64>() / length));
        let squares = halves
            .iter()
            .zip(&means)
            .flat_map(|(half, mean)| half.iter().map(move |value| (value - mean).powi(2)));
        let within = squares.sum::<f64>() / (length - 1.0) / halves.len() as f64;
        (1.0 - 1.0 / length + means.var(1.0) / within).sqrt()
    })
}
