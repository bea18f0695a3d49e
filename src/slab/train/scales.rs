//! The standard deviations of the scatter and of the weights, as functions of the hyperparameters.
//!
//! The hyperparameters are standard normal before the data is seen, and the logarithm of each standard
//! deviation is linear in a few of them.

use std::ops::AddAssign;

use ndarray::{Array1, Array2};

use crate::numeric::kernel::{Eight, InverseRoot};
use crate::slab::properties::{OWN_RIPPLES, RIPPLE, ripple_growth};

/// The properties that scatter among batches and specimens. They are the first ones.
pub(super) const SCATTERED: usize = RIPPLE + OWN_RIPPLES;
/// Where each level's standard deviations start. A level has one for ln σ, ln(ε′ - 1), dB and the ripples.
pub(super) const MIX: usize = 0;
pub(super) const SPECIMEN: usize = MIX + RIPPLE + 1;
/// A point has one in dB, and one as a share of the SE.
pub(super) const POINT: usize = SPECIMEN + RIPPLE + 1;
/// Each weight has one.
pub(super) const WEIGHTS: usize = POINT + 2;

/// A positive number that is uncertain.
#[derive(Clone, Copy, Debug)]
pub(super) struct LogNormal {
    pub(super) median: f64,
    /// The standard deviation of its logarithm.
    pub(super) width: f64,
}

impl LogNormal {
    pub(super) const fn new(median: f64, width: f64) -> Self {
        Self { median, width }
    }

    /// Within a factor of three, more often than not.
    pub(super) const fn about(median: f64) -> Self {
        Self::new(median, 1.0)
    }

    pub(super) const fn exactly(median: f64) -> Self {
        Self::new(median, 0.0)
    }

    /// The value that a standard normal one stands for.
    pub(super) fn at(self, normal: f64) -> f64 {
        self.median * (self.width * normal).exp()
    }
}

/// One standard deviation.
struct Scale {
    median: f64,
    /// The hyperparameters that it depends on, each with the slope of its logarithm.
    slopes: Vec<(usize, f64)>,
}

/// Every standard deviation. The first hyperparameters are the relevances of the numeric inputs.
pub(super) struct Scales {
    each: Vec<Scale>,
    pub(super) hyperparameters: usize,
}

impl Scales {
    pub(super) fn new(scatter: Vec<LogNormal>, inputs: usize) -> Self {
        let mut scales = Self { each: vec![], hyperparameters: inputs };
        scatter.into_iter().for_each(|prior| scales.add_family(prior, vec![vec![]]));
        scales
    }

    /// Adds standard deviations that share one hyperparameter. Each member lists any others that it has.
    pub(super) fn add_family(&mut self, prior: LogNormal, members: Vec<Vec<(usize, f64)>>) {
        let shared = (prior.width > 0.0 && !members.is_empty())
            .then_some((self.hyperparameters, prior.width));
        self.hyperparameters += usize::from(shared.is_some());
        for mut slopes in members {
            slopes.extend(shared);
            self.each.push(Scale { median: prior.median, slopes });
        }
    }

    /// The medians of the priors, but with more scatter, which lets the first steps of a fit move freely.
    pub(super) fn with_generous_scatter(&self) -> Array1<f64> {
        let mut hyperparameters = Array1::zeros(self.hyperparameters);
        for scale in &self.each[..WEIGHTS] {
            hyperparameters[scale.slopes[0].0] = 1.0;
        }
        hyperparameters
    }

    /// The variances of the scatter, and of the first so many weights.
    pub(super) fn at(&self, hyperparameters: &Array1<f64>, weights: usize) -> Variances {
        let variance = |Scale { median, slopes }: &Scale| {
            let logarithm: f64 =
                slopes.iter().map(|&(which, slope)| slope * hyperparameters[which]).sum();
            median * median * (2.0 * logarithm).exp()
        };
        Variances(self.each[..WEIGHTS + weights].iter().map(variance).collect())
    }

    /// The gradient of the log posterior density by the hyperparameters.
    pub(super) fn gradient(&self, hyperparameters: &Array1<f64>, scores: &[Score]) -> Array1<f64> {
        let mut gradient = -hyperparameters;
        for (scale, score) in self.each.iter().zip(scores) {
            for &(which, slope) in &scale.slopes {
                gradient[which] += slope * (score.observed - score.expected);
            }
        }
        gradient
    }

    /// The root of an approximation to that density's curvature, which is always positive definite.
    pub(super) fn curvature(&self, scores: &[Score]) -> Option<InverseRoot> {
        let mut matrix = Array2::zeros([self.hyperparameters; 2]);
        for (Scale { slopes, .. }, score) in self.each.iter().zip(scores) {
            for (&(i, a), &(j, b)) in slopes.iter().flat_map(|i| slopes.iter().map(move |j| (i, j)))
            {
                matrix[[i, j]] += a * b * score.information;
            }
        }
        InverseRoot::of(&matrix, &vec![1.0; self.hyperparameters])
    }
}

/// What the data says of one standard deviation. The log evidence has a slope of `observed - expected`
/// by its logarithm (MacKay 1992).
#[derive(Clone, Copy, Default)]
pub(super) struct Score {
    /// The squares of the posterior means of its effects, over their prior variance.
    observed: f64,
    /// The number of those effects that the data determines.
    expected: f64,
    information: f64,
}

impl Score {
    /// Of one effect, of which the data determines a share from 0 to 1.
    #[inline(always)]
    pub(super) fn of(observed: f64, expected: f64) -> Self {
        // Fisher's information is 2·expected² for an effect by itself, and more among correlated ones.
        let information = (observed + expected) * (1.0 + expected.min(1.0)) / 2.0;
        Self { observed, expected, information: information.max(0.0) }
    }

    /// For a standard deviation that makes up only a share of the effect's variance.
    #[inline(always)]
    pub(super) fn shared(self, share: f64) -> Self {
        Self {
            observed: share * self.observed,
            expected: share * self.expected,
            // The share itself grows with the standard deviation, which adds curvature.
            information: share
                * (self.information + 4.0 * (1.0 - share) * (self.observed - self.expected).abs()),
        }
    }
}

impl AddAssign for Score {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.observed += other.observed;
        self.expected += other.expected;
        self.information += other.information;
    }
}

/// The square of each standard deviation.
#[derive(Clone)]
pub(super) struct Variances(pub(super) Vec<f64>);

impl Variances {
    /// Of each property that scatters at a level, for specimens of this SE.
    #[inline(always)]
    pub(super) fn of_level(&self, level: usize, se_db: Eight) -> [Eight; SCATTERED] {
        let growth = ripple_growth(se_db);
        std::array::from_fn(|property| match property {
            ..RIPPLE => Eight::all(self.0[level + property]),
            _ => growth * growth * self.0[level + RIPPLE],
        })
    }

    /// The two parts of a point's variance, in dB².
    #[inline(always)]
    pub(super) fn of_points(&self, se_db: Eight) -> [Eight; 2] {
        [Eight::all(self.0[POINT]), se_db * se_db * self.0[POINT + 1]]
    }

    /// The variance by which a point is weighed. No slab matches a real sweep more closely than a small
    /// share of its SE, and a smoother sweep would otherwise bend the material to follow each wiggle.
    #[inline(always)]
    pub(super) fn about_the_formula(&self, se_db: Eight) -> Eight {
        const CLOSEST_DB: f64 = 0.08;
        const CLOSEST_SHARE: f64 = 0.015;
        let [flat, relative] = self.of_points(se_db);
        let closest = se_db.map(f64::abs) * CLOSEST_SHARE + CLOSEST_DB;
        let [measured, least] = [flat + relative, closest * closest];
        // A smooth maximum, so that the evidence has a gradient.
        (measured * measured + least * least).map(f64::sqrt)
    }

    pub(super) fn of_weights(&self) -> &[f64] {
        &self.0[WEIGHTS..]
    }
}
