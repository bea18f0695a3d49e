//! Drawing the standard deviations anew, given a draw of the weights.

use fearless_simd::{Level, dispatch};
use ndarray::aview1;

use super::gram::{Departures, variances};
use super::linearized::{Linearized, Noise, Solved};
use super::prior::{self, POINT_DB, POINT_SHARE, Prior, Size};
use super::readings::Readings;
use crate::numeric::kernel::Eight;
use crate::slab::properties::Materials;
use crate::util::random::Random;

/// A Metropolis walk in the logarithm of a standard deviation, with steps from `step` down.
fn walk(
    mut value: f64,
    prior: Size,
    steps: &[f64],
    random: &mut Random,
    mut log_likelihood: impl FnMut(f64) -> f64,
) -> f64 {
    let mut log_density = |value| prior.log_density(value) + log_likelihood(value);
    let mut here = log_density(value);
    for step in steps {
        let trial = value * (step * random.normal()).exp();
        let there = log_density(trial);
        if random.accepts(there - here) {
            (value, here) = (trial, there);
        }
    }
    value
}

/// Updates the scatter at each level, given each mix's properties.
pub(super) fn update_noise(
    noise: &mut Noise,
    data: &Readings,
    linearized: &Linearized,
    mixes: &[Materials],
    random: &mut Random,
) {
    let mut departures = Vec::with_capacity(data.specimens.len());
    dispatch!(Level::new(), simd => for (batches, mix) in data.batches.iter().zip(mixes) {
        for gram in &linearized.readings[batches.specimens.clone()] {
            departures.push(gram.about(simd, mix));
        }
    });
    let log_likelihood = |noise: &Noise| {
        let mut total = Eight::ZERO;
        dispatch!(Level::new(), simd => for batches in &data.batches {
            let mut sum = Departures::ZERO;
            for place in batches.specimens.clone() {
                let mut gram = departures[place].clone();
                noise.spread(simd, &mut gram, &data.specimens[place], &noise.specimen);
                sum.add(simd, &gram);
            }
            if data.has_replicates {
                sum.scatter(simd, &variances(&noise.mix, batches.mean_db));
            }
            total += sum.log_likelihood();
        });
        total.sum()
    };
    // The data pins some of these closely and others hardly at all.
    let steps = [1.2, 0.3];
    noise.point_db = walk(noise.point_db, POINT_DB, &[0.6, 0.2, 0.06], random, |point_db| {
        log_likelihood(&Noise { point_db, ..*noise })
    });
    noise.point_share = walk(noise.point_share, POINT_SHARE, &steps, random, |point_share| {
        log_likelihood(&Noise { point_share, ..*noise })
    });
    for (kind, size) in prior::scatter().into_iter().enumerate() {
        noise.specimen[kind] = walk(noise.specimen[kind], size, &steps, random, |value| {
            let mut trial = *noise;
            trial.specimen[kind] = value;
            log_likelihood(&trial)
        });
        if data.has_replicates {
            noise.mix[kind] = walk(noise.mix[kind], size, &steps, random, |value| {
                let mut trial = *noise;
                trial.mix[kind] = value;
                log_likelihood(&trial)
            });
        }
    }
}

/// Updates each family's size twice: with its weights held, and with them scaled along. The first
/// moves well where the data pins the weights, and the second where it does not (Yu and Meng 2011).
pub(super) fn update_families(
    sizes: &mut [f64],
    prior: &Prior,
    linearized: &Linearized,
    solved: &Solved,
    weights: &[f64],
    random: &mut Random,
) {
    /// The data pins some sizes closely and others hardly at all.
    const STEPS: [f64; 3] = [1.2, 0.6, 0.3];
    let order = weights.len();
    let precision = |i: usize, j: usize| linearized.precision[i.min(j) * order + i.max(j)];
    // The slopes of the log-likelihood, less the pull of the families that have had their turn.
    let mut slopes = solved.slopes.clone();
    for (family, size) in prior.families.iter().zip(sizes) {
        let range = family.weights.clone();
        let own = &weights[range.clone()];
        let squares: f64 = own.iter().map(|weight| weight * weight).sum();
        let held = walk(*size, family.size, &STEPS, random, |size| {
            -(own.len() as f64) * size.ln() - squares / (2.0 * size * size)
        });

        let later = |row: usize| &linearized.precision[row * order..][range.end..order];
        let (mut slope, mut curvature) = (0.0, 0.0);
        for row in range.clone() {
            let within: f64 =
                range.clone().map(|other| precision(row, other) * weights[other]).sum();
            let beyond = aview1(later(row)).dot(&aview1(&weights[range.end..]));
            curvature += weights[row] * within;
            slope += weights[row] * (slopes[row] - within - beyond);
        }
        *size = walk(held, family.size, &STEPS, random, |size| {
            let growth = size / held - 1.0;
            growth * (slope - growth * curvature / 2.0)
        });
        for row in range.clone() {
            let scaled = weights[row] * *size / held;
            slopes[range.end..]
                .iter_mut()
                .zip(later(row))
                .for_each(|(slope, entry)| *slope -= scaled * entry);
        }
    }
}
