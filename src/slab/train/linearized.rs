//! The posterior of the weights, which is Gaussian once the slab formula is linearised.

use fearless_simd::{Level, dispatch, prelude::*};

use super::gram::{Deviations, Full, Gram, variances};
use super::prior::Prior;
use super::readings::{Readings, Specimens};
use crate::numeric::kernel::Eight;
use crate::numeric::kernel::cholesky::Root;
use crate::numeric::kernel::eight::{dot, four_dots};
use crate::slab::properties::{CONDUCTIVITY, COUNT, Conditions, Materials};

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
    /// The variance of a point, in dB².
    #[inline(always)]
    pub(super) fn of_points(&self, se_db: Eight) -> Eight {
        se_db * se_db * self.point_share.powi(2) + self.point_db.powi(2)
    }

    /// Turns specimens' likelihood for readings with an error of 1 dB into that of the mean about which
    /// their properties scatter by these `deviations`.
    #[inline(always)]
    pub(super) fn spread<S: Simd, const N: usize, const LEN: usize>(
        &self,
        simd: S,
        gram: &mut Gram<N, LEN>,
        specimens: &Specimens,
        deviations: &Deviations,
    ) {
        /// No slab matches a real sweep more closely than this, in dB and as a share of the SE. A smoother
        /// sweep would otherwise bend the material to follow each of its wiggles.
        const CLOSEST: [f64; 2] = [0.08, 0.015];
        let least = specimens.mean_db.load(simd).abs().mul_add(CLOSEST[1], CLOSEST[0]);
        let variance = self.of_points(specimens.mean_db).load(simd).max(least * least);
        gram.weigh(simd, specimens.count, Eight::all(1.0) / Eight::from(variance));
        gram.scatter(simd, &variances(deviations, specimens.mean_db));
    }
}

/// What the formula is linearised under.
pub(super) struct Setting<'a> {
    /// Each specimen's properties.
    pub(super) at: &'a [Materials],
    /// The properties where the weights and the law of conduction give 0.
    pub(super) centres: Materials,
    pub(super) conditions: Conditions,
    pub(super) noise: &'a Noise,
    /// The standard deviation of each family of weights.
    pub(super) sizes: &'a [f64],
}

/// The likelihood at each level, with the scatter of the levels below integrated out.
pub(super) struct Linearized {
    /// Of each specimen's own properties, for readings with an error of 1 dB.
    pub(super) readings: Vec<Full>,
    /// Of its batch's properties, from each specimen.
    specimens: Vec<Full>,
    /// Of each mix's properties. Without replicates it is empty, as it would be the specimens'.
    batches: Vec<Full>,
    /// The slopes of each batch's log-likelihood at the centres.
    slopes: Vec<Materials>,
    /// Twice the logarithm of the chance of the data there, negated, but for what the weights explain.
    cost: f64,
    /// The upper triangle of the precision that the data gives the weights.
    pub(super) precision: Vec<f64>,
    /// Of that precision plus the prior's.
    pub(super) root: Root,
}

/// The posterior for one law of conduction.
pub(super) struct Solved {
    /// The slope of the log-likelihood by each weight, where they are 0.
    pub(super) slopes: Vec<f64>,
    /// L⁻¹·slopes.
    white: Vec<f64>,
    /// The logarithm of the chance of the data, up to a constant.
    pub(super) evidence: f64,
}

impl Linearized {
    pub(super) fn new(prior: &Prior, data: &Readings, setting: &Setting<'_>) -> Option<Self> {
        let Setting { at, centres, conditions, noise, sizes } = setting;
        let mut readings = vec![Full::ZERO; data.specimens.len()];
        for ((gram, specimens), at) in readings.iter_mut().zip(&data.specimens).zip(*at) {
            gram.add_specimens(specimens, at, conditions);
        }
        let mut specimens = readings.clone();
        let mut batches =
            vec![Full::ZERO; if data.has_replicates { data.batches.len() } else { 0 }];
        let mut slopes = Vec::with_capacity(data.batches.len());
        let mut cost = 0.0;
        dispatch!(Level::new(), simd => {
            for (gram, own) in specimens.iter_mut().zip(&data.specimens) {
                noise.spread(simd, gram, own, &noise.specimen);
            }
            for (sum, own) in batches.iter_mut().zip(&data.batches) {
                for gram in &specimens[own.specimens.clone()] {
                    sum.add(simd, gram);
                }
                sum.scatter(simd, &variances(&noise.mix, own.mean_db));
            }
            for gram in top_level(&specimens, &batches) {
                let (own, squares) = gram.misses(simd, centres);
                slopes.push(own);
                cost += (squares + gram.log_determinant).sum();
            }
        });

        let precision = weight_precision(prior, data, top_level(&specimens, &batches));
        let mut prior_precisions = vec![0.0; prior.properties.len()];
        for (family, size) in prior.families.iter().zip(*sizes) {
            prior_precisions[family.weights.clone()].fill(size.powi(-2));
            cost += 2.0 * family.weights.len() as f64 * size.ln();
        }
        let root = Root::of(&precision, &prior_precisions)?;
        cost += root.log_determinant();
        Some(Self { readings, specimens, batches, slopes, cost, precision, root })
    }

    /// `law` has what the law of conduction adds to each batch's ln σ.
    pub(super) fn solve(&self, prior: &Prior, data: &Readings, law: &[Eight]) -> Solved {
        let grams = top_level(&self.specimens, &self.batches);
        let mut cost = self.cost;
        let mut slopes = vec![0.0; prior.properties.len()];
        let mut by_property = vec![Eight::ZERO; COUNT * law.len()];
        dispatch!(Level::new(), simd => {
            for (batch, ((gram, centred), &shift)) in grams.iter().zip(&self.slopes).zip(law).enumerate() {
                for (property, slope) in centred.iter().enumerate() {
                    let change = gram.sum(CONDUCTIVITY, property).load(simd) * shift.load(simd);
                    by_property[property * law.len() + batch] = (slope.load(simd) - change).into();
                }
                cost -= (shift * (centred[CONDUCTIVITY] + by_property[CONDUCTIVITY * law.len() + batch])).sum();
            }
            for (weight, (slope, property)) in slopes.iter_mut().zip(&prior.properties).enumerate() {
                *slope = dot(simd, data.values(weight), &by_property[property * law.len()..]).reduce_sum();
            }
        });
        let white = self.root.whiten(&slopes);
        let explained = ndarray::aview1(&white).dot(&ndarray::aview1(&white));
        Solved { slopes, evidence: (explained - cost) / 2.0, white }
    }

    pub(super) fn mean(&self, solved: &Solved) -> Vec<f64> {
        self.root.colour(&solved.white)
    }

    /// Each specimen's likeliest properties, given those of its mix.
    pub(super) fn likeliest(
        &self,
        data: &Readings,
        mixes: &[Materials],
        noise: &Noise,
    ) -> Vec<Materials> {
        let mut likeliest = Vec::with_capacity(self.specimens.len());
        dispatch!(Level::new(), simd => for (batch, (own, mix)) in data.batches.iter().zip(mixes).enumerate() {
            let of_batch = match self.batches.get(batch) {
                Some(gram) => &gram.likeliest(simd, mix, &variances(&noise.mix, own.mean_db)),
                None => mix,
            };
            for place in own.specimens.clone() {
                let variances = variances(&noise.specimen, data.specimens[place].mean_db);
                likeliest.push(self.specimens[place].likeliest(simd, of_batch, &variances));
            }
        });
        likeliest
    }
}

/// The likelihood of each mix's properties.
fn top_level<'a>(specimens: &'a [Full], batches: &'a [Full]) -> &'a [Full] {
    if batches.is_empty() { specimens } else { batches }
}

/// The upper triangle of Σ Φᵀ·G·Φ over the batches, where Φ takes the weights to a batch's properties.
fn weight_precision(prior: &Prior, data: &Readings, grams: &[Full]) -> Vec<f64> {
    let order = prior.properties.len();
    let len = grams.len();
    let mut upper = vec![0.0; order * order];
    // G·Φ for one property: a row for each weight.
    let mut coupled = vec![Eight::ZERO; order * len];
    let mut current = COUNT;
    dispatch!(Level::new(), simd => for (weight, &property) in prior.properties.iter().enumerate() {
        // A property's weights stand together, and share those rows.
        if property != current {
            current = property;
            for other in weight..order {
                let products = coupled[other * len..].iter_mut().zip(grams).zip(data.values(other));
                for ((product, gram), value) in products {
                    *product = (gram.sum(property, prior.properties[other]).load(simd) * value.load(simd)).into();
                }
            }
        }
        let own = data.values(weight);
        let (fours, rest) = upper[weight * order..][weight..order].as_chunks_mut::<4>();
        for (sums, rows) in fours.iter_mut().zip(coupled[weight * len..].chunks_exact(4 * len)) {
            let others = [&rows[..len], &rows[len..], &rows[2 * len..], &rows[3 * len..]];
            for (sum, products) in sums.iter_mut().zip(four_dots(simd, own, others)) {
                *sum = products.reduce_sum();
            }
        }
        for (sum, row) in rest.iter_mut().rev().zip(coupled.rchunks_exact(len)) {
            *sum = dot(simd, own, row).reduce_sum();
        }
    });
    upper
}
