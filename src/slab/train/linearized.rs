//! The posterior of the weights, which is Gaussian once the slab formula is linearised and the
//! standard deviations are given.

use fearless_simd::{Level, dispatch};
use ndarray::{Array1, aview1};

use super::features::Features;
use super::gram::{Departures, Eliminated, Gram, Moments};
use super::readings::Readings;
use super::scales::{MIX, POINT, SPECIMEN, Score, Variances, WEIGHTS};
use crate::numeric::kernel::{Eight, InverseRoot};
use crate::slab::properties::{CONDUCTIVITY, COUNT, Materials};

/// A linear model of the readings.
#[derive(Clone, Copy)]
pub(super) struct Linearized<'a> {
    pub(super) data: &'a Readings,
    /// The likelihood of each specimen's properties, for readings with an error of 1 dB.
    pub(super) readings: &'a [Gram],
    pub(super) features: &'a Features,
    /// The properties where the weights and the law of conduction give 0.
    pub(super) centres: &'a Materials,
}

/// That model for given standard deviations, with the scatter integrated out.
pub(super) struct Conditional<'a> {
    model: Linearized<'a>,
    pub(super) variances: Variances,
    of_specimens: Vec<Eliminated>,
    /// Without replicates this is empty, as a batch is then a specimen.
    of_batches: Vec<Eliminated>,
    /// The likelihood of each mix's properties.
    mixes: Vec<Gram>,
    /// The slopes of its logarithm at the centres, and the squared residuals there.
    slopes: Vec<Materials>,
    squares: f64,
    /// Of the covariance of the readings, with the weights integrated out too.
    pub(super) log_determinant: f64,
    /// Of the precision of the weights.
    pub(super) root: InverseRoot,
}

/// The solution for one law of conduction.
pub(super) struct Solved {
    /// What the law adds to each batch's ln σ.
    law: Vec<Eight>,
    /// Lᵀ times the mean of the weights.
    white: Array1<f64>,
    /// The least sum of squares, over the readings, the departures and the weights.
    pub(super) squares: f64,
}

/// A value of everything that is Gaussian.
#[derive(Clone)]
pub(super) struct Effects {
    pub(super) weights: Vec<f64>,
    pub(super) of_batches: Vec<Departures>,
    pub(super) of_specimens: Vec<Departures>,
}

/// The posterior, in brief.
pub(super) struct Summary {
    pub(super) mean: Effects,
    /// What the data says of each standard deviation.
    pub(super) scores: Vec<Score>,
    /// The variance of each specimen's ln σ.
    pub(super) conductivity_variances: Vec<Eight>,
}

impl<'a> Linearized<'a> {
    /// `None` if the arithmetic fails.
    pub(super) fn given(self, variances: Variances) -> Option<Conditional<'a>> {
        let Self { data, readings, features, centres } = self;
        let mut of_specimens = Vec::with_capacity(data.specimens.len());
        let mut of_batches = Vec::new();
        let mut mixes = vec![Gram::ZERO; data.batches.len()];
        let mut slopes = Vec::with_capacity(mixes.len());
        let (mut squares, mut log_determinant) = (0.0, 0.0);
        let mut gram = Gram::ZERO;
        dispatch!(Level::new(), simd => for (mix, batches) in mixes.iter_mut().zip(&data.batches) {
            for place in batches.specimens.clone() {
                let specimens = &data.specimens[place];
                let of_points = variances.about_the_formula(specimens.mean_db);
                gram.set_weighed(simd, &readings[place], specimens.count, of_points);
                of_specimens.push(gram.scatter(simd, variances.of_level(SPECIMEN, specimens.mean_db)));
                mix.add(simd, &gram);
            }
            if data.has_replicates {
                of_batches.push(mix.scatter(simd, variances.of_level(MIX, batches.mean_db)));
            }
            let (at_centres, residuals) = mix.residuals(simd, centres);
            slopes.push(at_centres);
            squares += residuals.sum();
            log_determinant += mix.log_determinant.sum();
        });

        let precisions: Vec<_> = variances.of_weights().iter().map(|v| v.recip()).collect();
        let root = InverseRoot::of(&features.precision(&mixes), &precisions)?;
        log_determinant += root.log_determinant() - precisions.iter().map(|p| p.ln()).sum::<f64>();
        (squares + log_determinant).is_finite().then_some(Conditional {
            model: self,
            variances,
            of_specimens,
            of_batches,
            mixes,
            slopes,
            squares,
            log_determinant,
            root,
        })
    }
}

impl Conditional<'_> {
    /// `law` has what the law of conduction adds to each batch's ln σ.
    pub(super) fn solve(&self, law: Vec<Eight>) -> Solved {
        let mut squares = self.squares;
        let mut slopes = self.slopes.clone();
        let by_weights = dispatch!(Level::new(), simd => {
            for ((slopes, gram), &shift) in slopes.iter_mut().zip(&self.mixes).zip(&law) {
                let unshifted = slopes[CONDUCTIVITY];
                for (property, slope) in slopes.iter_mut().enumerate() {
                    *slope -= *gram.sum(CONDUCTIVITY, property) * shift;
                }
                squares -= (shift * (unshifted + slopes[CONDUCTIVITY])).sum();
            }
            self.model.features.project(simd, &slopes)
        });
        let white = self.root.whiten(&aview1(&by_weights));
        Solved { law, squares: squares - white.dot(&white), white }
    }

    /// The logarithm of the probability of the data, up to a constant.
    pub(super) fn log_evidence(&self, solved: &Solved) -> f64 {
        -(solved.squares + self.log_determinant) / 2.0
    }

    pub(super) fn mean(&self, solved: &Solved) -> Array1<f64> {
        self.root.colour(&solved.white)
    }

    pub(super) fn summary(&self, solved: &Solved) -> Summary {
        let Linearized { data, readings, features, centres } = self.model;
        let weights = self.mean(solved).to_vec();
        let of_weights = self.root.inverse();
        let mut scores = vec![Score::default(); WEIGHTS];
        let priors = weights.iter().zip(self.variances.of_weights()).zip(of_weights.diag());
        scores.extend(
            priors.map(|((mean, prior), left)| Score::of(mean * mean / prior, 1.0 - left / prior)),
        );

        let mixes = mixes(features, centres, &solved.law, &weights);
        let mut effects = Effects { weights, of_batches: vec![], of_specimens: vec![] };
        let of_weights = of_weights.as_slice().expect("the inverse is row-major");
        let mut conductivity_variances = Vec::with_capacity(data.specimens.len());
        let blank = Moments { mean: *centres, covariance: [[Eight::ZERO; COUNT]; COUNT] };
        let [mut of_batch, mut of_specimen] = [Box::new(blank.clone()), Box::new(blank)];
        dispatch!(Level::new(), simd => for (batch, (batches, mix)) in data.batches.iter().zip(&mixes).enumerate() {
            of_batch.mean = *mix;
            features.propagate(simd, batch, of_weights, &mut of_batch.covariance);
            if let Some(eliminated) = self.of_batches.get(batch) {
                effects.of_batches.push(eliminated.descend(simd, &mut of_batch, &mut scores[MIX..]));
            }
            for place in batches.specimens.clone() {
                of_specimen.clone_from(&of_batch);
                let departures = self.of_specimens[place].descend(simd, &mut of_specimen, &mut scores[SPECIMEN..]);
                effects.of_specimens.push(departures);
                conductivity_variances.push(of_specimen.covariance[CONDUCTIVITY][CONDUCTIVITY]);

                let specimens = &data.specimens[place];
                let variance = self.variances.about_the_formula(specimens.mean_db);
                let observed = readings[place].residuals(simd, &of_specimen.mean).1 / variance;
                let expected = specimens.count - readings[place].trace(simd, &of_specimen.covariance) / variance;
                let [flat, relative] = self.variances.of_points(specimens.mean_db);
                let shown = (flat + relative) / (variance * variance);
                for lane in 0..8 {
                    let score = Score::of(observed[lane], expected[lane]);
                    scores[POINT] += score.shared(flat[lane] * shown[lane]);
                    scores[POINT + 1] += score.shared(relative[lane] * shown[lane]);
                }
            }
        });
        Summary { mean: effects, scores, conductivity_variances }
    }
}

/// Each batch's properties before its scatter.
pub(super) fn mixes(
    features: &Features,
    centres: &Materials,
    law: &[Eight],
    weights: &[f64],
) -> Vec<Materials> {
    let mut mixes = vec![*centres; law.len()];
    mixes.iter_mut().zip(law).for_each(|(mix, &shift)| mix[CONDUCTIVITY] += shift);
    features.add_to(&mut mixes, weights);
    mixes
}
