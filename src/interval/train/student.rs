//! Fitting Student's t to held-out errors.

use super::even_weights;
use crate::dataset::{Samples, count_labels, number_in_order};
use crate::interval::Student;
use crate::model::Estimates;
use crate::numeric::distribution::{student_log_density, student_quantile};
use crate::validation::Folds;

/// The tails that errors may have, as degrees of freedom. The last is nearly normal.
const TAILS: [f64; 6] = [3.0, 4.0, 6.0, 10.0, 20.0, 100.0];
/// The level that is most often asked for.
const USUAL_LEVEL: f64 = 0.9;

impl Student {
    /// Rows whose doubt is NaN are passed over.
    pub(crate) fn fit(folds: &Folds<'_>, held_out: &Estimates) -> Self {
        let targets = folds.data.targets();
        let rows: Vec<_> = (0..targets.len()).filter(|&row| held_out.doubts[row] > 0.0).collect();
        let ratio = |&row: &usize| (targets[row] - held_out.values[row]) / held_out.doubts[row];
        let ratios: Vec<_> = rows.iter().map(ratio).collect();
        let labels = number_in_order(rows.iter().map(|&row| folds.labels[row]));
        let weights = even_weights(&labels);
        let mean = |of: &dyn Fn(f64) -> f64| {
            ratios.iter().zip(&weights).map(|(&r, w)| w * of(r)).sum::<f64>()
        };

        let mut best =
            (f64::NEG_INFINITY, Self { scale: 0.0, degrees_of_freedom: TAILS[0], floor: 0.0 });
        for tail in TAILS {
            // Expectation-maximisation, which converges within these steps.
            let mut variance = mean(&|r| r * r).max(f64::MIN_POSITIVE);
            for _ in 0..25 {
                variance = mean(&|r| (tail + 1.0) * r * r / (tail + r * r / variance))
                    .max(f64::MIN_POSITIVE);
            }
            let scale = variance.sqrt();
            let log_density = student_log_density(tail);
            let likelihood = mean(&|r| log_density(r / scale)) - scale.ln();
            if likelihood > best.0 {
                let from_few_groups = (count_labels(&labels) as f64 - 1.0).max(2.0);
                best = (
                    likelihood,
                    Self {
                        scale,
                        degrees_of_freedom: 1.0 / (1.0 / tail + 1.0 / from_few_groups),
                        floor: 0.0,
                    },
                );
            }
        }
        // The middle of the errors may fit a scale that their tail does not, and it is the tail that counts.
        let mut sizes: Vec<_> =
            ratios.iter().map(|ratio| ratio.abs()).zip(weights.iter().copied()).collect();
        sizes.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let mut below = 0.0;
        let usual = sizes.into_iter().find(|(_, weight)| {
            below += weight;
            below >= USUAL_LEVEL
        });
        let Self { scale, degrees_of_freedom, .. } = best.1;
        let by_tail = usual.map_or(0.0, |(size, _)| size)
            / student_quantile(1.0 - USUAL_LEVEL, degrees_of_freedom);
        Self { scale: scale.max(by_tail), degrees_of_freedom, floor: floor(folds, held_out) }
    }
}

/// The scatter that a curve may have taken for signal. If it does not beat the mean, that is all of its
/// held-out error. Otherwise it is the share of a typical error that a few settings can absorb.
fn floor(folds: &Folds<'_>, held_out: &Estimates) -> f64 {
    /// The groups' worth of scatter that tuning the lengths and variances absorbs.
    const ABSORBED: f64 = 2.0;
    /// The median size of a standard normal value.
    const MEDIAN_SIZE: f64 = 0.6745;
    let mut errors = (&folds.data.targets() - &ndarray::aview1(&held_out.values)).abs().to_vec();
    let count = errors.len();
    if !folds.beats_the_mean(held_out) {
        return (errors.iter().map(|error| error * error).sum::<f64>() / count as f64).sqrt();
    }
    let median = *errors.select_nth_unstable_by(count / 2, f64::total_cmp).1;
    median / MEDIAN_SIZE * (ABSORBED / folds.groups() as f64).sqrt()
}
