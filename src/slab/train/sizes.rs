//! Drawing the standard deviations anew, given a draw of the weights.

use ndarray::{Array1, s};

use super::gram::{Departures, variances};
use super::linearized::{Linearized, Noise, Solved};
use super::prior::{self, POINT_DB, POINT_SHARE, Prior, Size};
use super::readings::Readings;
use crate::numeric::kernel::vectorized;
use crate::slab::properties::Properties;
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
    mixes: &[Properties],
    random: &mut Random,
) {
    let mut departures = Vec::with_capacity(data.specimens.len());
    for (batch, mix) in data.batches.iter().zip(mixes) {
        departures.extend(
            linearized.readings[batch.specimens.clone()].iter().map(|gram| gram.about(mix)),
        );
    }
    let log_likelihood = |noise: &Noise| {
        vectorized(
            #[inline(always)]
            || {
                let mut total = 0.0;
                for batch in &data.batches {
                    let mut sum = Departures::ZERO;
                    for specimen in batch.specimens.clone() {
                        sum.add(
                            &noise
                                .weigh(departures[specimen], &data.specimens[specimen])
                                .scattered(&variances(
                                    &noise.specimen,
                                    data.specimens[specimen].mean_db,
                                )),
                        );
                    }
                    total += if data.has_replicates() {
                        sum.scattered(&variances(&noise.mix, batch.mean_db))
                    } else {
                        sum
                    }
                    .log_likelihood();
                }
                total
            },
        )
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
        if data.has_replicates() {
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
    weights: &mut Array1<f64>,
    random: &mut Random,
) {
    /// The data pins some sizes closely and others hardly at all.
    const STEPS: [f64; 3] = [1.2, 0.6, 0.3];
    for (family, size) in prior.families.iter().zip(sizes) {
        let range = family.weights.clone();
        let own = weights.slice(s![range.clone()]);
        let squares = own.dot(&own);
        let held = walk(*size, family.size, &STEPS, random, |size| {
            -(own.len() as f64) * size.ln() - squares / (2.0 * size * size)
        });

        let rows = linearized.precision.slice(s![range.clone(), ..]);
        let curvature = own.dot(&rows.slice(s![.., range.clone()]).dot(&own));
        let slope = own.dot(&(&solved.slopes.slice(s![range.clone()]) - rows.dot(weights)));
        *size = walk(held, family.size, &STEPS, random, |size| {
            let growth = size / held - 1.0;
            growth * (slope - growth * curvature / 2.0)
        });
        weights.slice_mut(s![range]).mapv_inplace(|weight| weight * *size / held);
    }
}
