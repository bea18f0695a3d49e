//! The posterior of the weights, which is Gaussian once the slab formula is linearised.

use ndarray::{Array1, Array2, aview1};

use super::gram::{Deviations, Full, Gram, variances};
use super::prior::Prior;
use super::readings::{Readings, Specimen};
use crate::numeric::kernel::{InverseRoot, vectorized};
use crate::slab::properties::{COUNT, Physics, Properties};

/// The standard deviations of the scatter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise {
    pub(super) mix: Deviations,
    pub(super) specimen: Deviations,
    /// Of a point: in dB, and as a share of its specimen's SE.
    pub(super) point_db: f64,
    pub(super) point_share: f64,
}

impl Noise {
    pub(super) fn of_points_db(&self, se_db: f64) -> f64 {
        self.point_db.hypot(self.point_share * se_db)
    }

    /// A specimen's likelihood, from that for readings with an error of 1 dB.
    #[inline(always)]
    pub(super) fn weigh<const N: usize>(&self, gram: Gram<N>, specimen: &Specimen) -> Gram<N> {
        /// No slab matches a real sweep more closely than this, in dB and as a share of the SE. A smoother
        /// sweep would otherwise bend the material to follow each of its wiggles.
        const CLOSEST: [f64; 2] = [0.08, 0.015];
        let deviation = self
            .of_points_db(specimen.mean_db)
            .max(CLOSEST[0] + CLOSEST[1] * specimen.mean_db.abs());
        gram.with_noise(specimen.readings.len(), deviation)
    }
}

/// The likelihood at each level, with the scatter of the levels below integrated out.
pub(super) struct Linearized {
    /// Of each specimen's own properties, for readings with an error of 1 dB.
    pub(super) readings: Vec<Full>,
    /// Of its batch's properties, from each specimen.
    specimens: Vec<Full>,
    /// Of each mix's properties.
    batches: Vec<Full>,
    /// The precision that the data gives the weights.
    pub(super) precision: Array2<f64>,
    /// Of that precision plus the prior's.
    pub(super) root: InverseRoot,
    prior_log_determinant: f64,
}

/// The posterior for one law of conduction.
pub(super) struct Solved {
    /// The slope of the log-likelihood by each weight, where they are 0.
    pub(super) slopes: Array1<f64>,
    /// L⁻¹·slopes.
    white: Array1<f64>,
    /// The logarithm of the chance of the data, up to a constant.
    pub(super) evidence: f64,
}

impl Linearized {
    /// `at` has each specimen's properties, and `sizes` the standard deviation of each family of weights.
    pub(super) fn new(
        prior: &Prior,
        data: &Readings,
        at: &[Properties],
        physics: Physics,
        noise: &Noise,
        sizes: &[f64],
    ) -> Option<Self> {
        let readings: Vec<_> = data
            .specimens
            .iter()
            .zip(at)
            .map(|(specimen, at)| Full::of(&specimen.readings, at, physics))
            .collect();
        let mut specimens = Vec::with_capacity(readings.len());
        let mut batches = Vec::with_capacity(data.batches.len());
        vectorized(
            #[inline(always)]
            || {
                for batch in &data.batches {
                    let mut sum = Full::ZERO;
                    for specimen in batch.specimens.clone() {
                        let gram = noise.weigh(readings[specimen], &data.specimens[specimen]);
                        specimens.push(gram.scattered(&variances(
                            &noise.specimen,
                            data.specimens[specimen].mean_db,
                        )));
                        sum.add(&specimens[specimen]);
                    }
                    batches.push(if data.has_replicates() {
                        sum.scattered(&variances(&noise.mix, batch.mean_db))
                    } else {
                        sum
                    });
                }
            },
        );

        let precision = weight_precision(prior, data, &batches);
        let mut prior_precisions = vec![0.0; prior.properties.len()];
        for (family, size) in prior.families.iter().zip(sizes) {
            prior_precisions[family.weights.clone()].fill(size.powi(-2));
        }
        let root = InverseRoot::of(&precision, &prior_precisions)?;
        let prior_log_determinant = prior_precisions.iter().map(|precision| precision.ln()).sum();
        Some(Self { readings, specimens, batches, precision, root, prior_log_determinant })
    }

    /// `bases` has each batch's properties where the weights are 0.
    pub(super) fn solve(&self, prior: &Prior, data: &Readings, bases: &[Properties]) -> Solved {
        let mut slopes = vec![0.0; prior.properties.len()];
        let mut cost = self.root.log_determinant() - self.prior_log_determinant;
        for ((batch, gram), base) in data.batches.iter().zip(&self.batches).zip(bases) {
            let (by_property, squares) = gram.misses(base);
            for ((slope, value), &property) in
                slopes.iter_mut().zip(&batch.values).zip(&prior.properties)
            {
                *slope += value * by_property[property];
            }
            cost += squares + gram.log_determinant;
        }
        let white = self.root.whiten(&aview1(&slopes));
        Solved { slopes: slopes.into(), evidence: (white.dot(&white) - cost) / 2.0, white }
    }

    pub(super) fn mean(&self, solved: &Solved) -> Array1<f64> {
        self.root.colour(&solved.white)
    }

    /// Each specimen's likeliest properties, given those of its mix.
    pub(super) fn likeliest(
        &self,
        data: &Readings,
        mixes: &[Properties],
        noise: &Noise,
    ) -> Vec<Properties> {
        let mut specimens = Vec::with_capacity(self.specimens.len());
        for ((batch, gram), &mix) in data.batches.iter().zip(&self.batches).zip(mixes) {
            let of_batch = if data.has_replicates() {
                gram.likeliest(mix, &variances(&noise.mix, batch.mean_db))
            } else {
                mix
            };
            let own = self.specimens[batch.specimens.clone()]
                .iter()
                .zip(&data.specimens[batch.specimens.clone()]);
            specimens.extend(own.map(|(gram, specimen)| {
                gram.likeliest(of_batch, &variances(&noise.specimen, specimen.mean_db))
            }));
        }
        specimens
    }
}

/// Σ Φᵀ·G·Φ over the batches, where Φ takes the weights to a batch's properties.
fn weight_precision(prior: &Prior, data: &Readings, batches: &[Full]) -> Array2<f64> {
    let order = prior.properties.len();
    let mut upper = vec![0.0; order * order];
    let mut coupled = vec![0.0; order];
    vectorized(
        #[inline(always)]
        || {
            for (batch, gram) in data.batches.iter().zip(batches) {
                let mut current = COUNT;
                for (weight, (&value, &property)) in
                    batch.values.iter().zip(&prior.properties).enumerate()
                {
                    // A property's weights stand together, and share this row.
                    if property != current {
                        current = property;
                        let others = batch.values.iter().zip(&prior.properties);
                        for (coupled, (value, &other)) in
                            coupled.iter_mut().zip(others).skip(weight)
                        {
                            *coupled = gram.sums[property][other] * value;
                        }
                    }
                    let sums = &mut upper[weight * order + weight..(weight + 1) * order];
                    sums.iter_mut()
                        .zip(&coupled[weight..])
                        .for_each(|(sum, coupled)| *sum += value * coupled);
                }
            }
        },
    );
    Array2::from_shape_fn((order, order), |(i, j)| upper[i.min(j) * order + i.max(j)])
}
