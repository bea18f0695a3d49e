//! The weights of a blend, from its candidates' held-out errors.

use ndarray::{Array1, Array2};

use crate::auto::blend::mix;
use crate::dataset::Samples;
use crate::model::Estimates;
use crate::util::random::Random;
use crate::validation::Folds;

/// Resamples of the folds. Averaging over them keeps one odd specimen from choosing the blend.
const RESAMPLES: usize = 40;
/// Picks in each resample.
const PICKS: usize = 20;
/// A candidate with over this many times the least squared error could help only by luck.
const CONTENDER: f64 = 1.6;
/// A smaller share is not worth its time and space.
const LEAST_WEIGHT: f64 = 0.03;

/// The weights from every fold, and each fold's estimates under weights that were chosen without it.
/// Each candidate's errors count times its handicap.
pub(super) fn weigh(
    candidates: &[&Estimates],
    handicaps: &[f64],
    folds: &Folds<'_>,
) -> (Vec<f64>, Estimates) {
    let targets = folds.data.targets();
    let of_fold = |rows: &Vec<usize>| {
        let errors = Array2::from_shape_fn((rows.len(), candidates.len()), |(place, candidate)| {
            handicaps[candidate]
                * (candidates[candidate].values[rows[place]] - targets[rows[place]])
        });
        errors.t().dot(&errors)
    };
    let products: Vec<_> = folds.rows.iter().map(of_fold).collect();
    let mut held_out = Estimates::zeros(targets.len());
    for (fold, rows) in folds.rows.iter().enumerate() {
        let others: Vec<_> = products[..fold].iter().chain(&products[fold + 1..]).collect();
        let weights = choose(&others);
        for &row in rows {
            (held_out.values[row], held_out.doubts[row]) =
                mix(weights.iter().copied().zip(candidates.iter().copied()), row);
        }
    }
    (choose(&products.iter().collect::<Vec<_>>()), held_out)
}

/// Each fold's matrix sums the products of each two candidates' errors, so a blend's squared error is wᵀ·M·w.
fn choose(folds: &[&Array2<f64>]) -> Vec<f64> {
    let count = folds[0].nrows();
    let mut random = Random::new(0, 0);
    let mut weights = Array1::zeros(count);
    for _ in 0..RESAMPLES {
        let mut products = Array2::zeros((count, count));
        for _ in 0..folds.len() {
            products += folds[random.below(folds.len())];
        }
        weights += &picks(&products);
    }
    weights /= weights.sum();

    // Fitted weights are noisy, so a third of the whole is shared among the contenders by merit alone.
    let errors = folds.iter().fold(Array1::<f64>::zeros(count), |sum, fold| sum + fold.diag());
    let best = errors.fold(f64::INFINITY, |best, &error| best.min(error));
    let merits =
        errors.mapv(
            |error| if error <= CONTENDER * best { (best / error).powi(3).min(1.0) } else { 0.0 },
        );
    weights.scaled_add(0.5 / merits.sum(), &merits);

    let least = LEAST_WEIGHT * weights.sum();
    weights.mapv_inplace(|weight| if weight < least { 0.0 } else { weight });
    // The first candidate always has a share, since the intervals are its posterior's.
    weights[0] = weights[0].max(3.0 * least);
    (&weights / weights.sum()).to_vec()
}

/// How often each candidate is picked, by greedy selection with replacement (Caruana et al. 2004).
fn picks(products: &Array2<f64>) -> Array1<f64> {
    let mut counts = Array1::zeros(products.nrows());
    let mut overlaps = Array1::<f64>::zeros(products.nrows());
    let least = products.diag().fold(f64::INFINITY, |least, &error| least.min(error));
    let is_a_contender = |&candidate: &usize| products[[candidate, candidate]] <= CONTENDER * least;
    for _ in 0..PICKS {
        let growth =
            |candidate: usize| 2.0 * overlaps[candidate] + products[[candidate, candidate]];
        let best = (0..counts.len())
            .filter(is_a_contender)
            .min_by(|&a, &b| growth(a).total_cmp(&growth(b)))
            .unwrap_or(0);
        counts[best] += 1.0;
        overlaps += &products.row(best);
    }
    counts
}
