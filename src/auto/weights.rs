//! The weights of a blend, from its candidates' held-out errors.

use ndarray::{Array1, Array2};

use crate::random::Random;

/// Resamples of the folds. Averaging over them keeps one odd specimen from choosing the blend.
const RESAMPLES: usize = 40;
/// Picks in each resample.
const PICKS: usize = 20;
/// A smaller share is not worth its time and space.
const LEAST_WEIGHT: f64 = 0.03;
/// The physical learner stands alone if its MSE is within this factor of the blend's,
/// since only alone can it answer for other thicknesses.
const PHYSICAL_ALLOWANCE: f64 = 1.2;

/// Each fold's matrix sums the products of each two candidates' errors, so a blend's squared error is wᵀ·M·w.
pub(super) fn choose(folds: &[&Array2<f64>], physical: Option<usize>) -> Vec<f64> {
    let (count, mut random) = (folds[0].nrows(), Random::new(0, 0));
    let total = |pick: &mut dyn FnMut(usize) -> usize| {
        (0..folds.len()).fold(Array2::zeros((count, count)), |sum, fold| sum + folds[pick(fold)])
    };
    let mut weights = (0..RESAMPLES).fold(Array1::zeros(count), |sum, _| {
        sum + picks(&total(&mut |_| random.below(folds.len())))
    });
    let least = LEAST_WEIGHT * weights.sum();
    weights.mapv_inplace(|weight| if weight < least { 0.0 } else { weight });
    weights /= weights.sum();

    let products = total(&mut |fold| fold);
    match physical.filter(|&slab| {
        products[[slab, slab]] <= PHYSICAL_ALLOWANCE * weights.dot(&products.dot(&weights))
    }) {
        Some(slab) => (0..count).map(|candidate| f64::from(candidate == slab)).collect(),
        None => weights.to_vec(),
    }
}

/// How often each candidate is picked, by greedy selection with replacement (Caruana et al. 2004).
fn picks(products: &Array2<f64>) -> Array1<f64> {
    let (mut counts, mut overlaps) =
        (Array1::zeros(products.nrows()), Array1::<f64>::zeros(products.nrows()));
    for _ in 0..PICKS {
        let growth =
            |candidate: usize| 2.0 * overlaps[candidate] + products[[candidate, candidate]];
        let best = (0..counts.len()).min_by(|&a, &b| growth(a).total_cmp(&growth(b))).unwrap_or(0);
        counts[best] += 1.0;
        overlaps += &products.row(best);
    }
    counts
}
