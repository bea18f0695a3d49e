//! The scale and the quantiles of held-out errors.

use super::even_weights;
use crate::dataset::Samples;
use crate::interval::calibration::{Calibration, STEPS, dot};
use crate::model::Estimates;
use crate::util::random::Random;
use crate::util::span::span;
use crate::validation::Folds;

/// The scale has three numbers, which a sample of this many errors settles. The quantiles take every error.
const SCALE_ROWS: usize = 10_000;

impl Calibration {
    pub(crate) fn new(folds: &Folds<'_>, held_out: &Estimates) -> Self {
        let observed = folds.data.targets();
        let mut calibration = Self {
            floor: span(observed.iter().copied())[0],
            scale: [0.0; 3],
            quantiles: vec![],
            mixes: folds.groups(),
        };
        let miss = |(row, weight): (usize, f64)| Miss {
            size: (observed[row] - held_out.values[row]).abs(),
            terms: calibration.terms(held_out.values[row], held_out.doubts[row]),
            weight,
        };
        let misses: Vec<_> =
            even_weights(&folds.labels).into_iter().enumerate().map(miss).collect();
        let mut sample = Random::new(0, 0).permutation(misses.len());
        sample.truncate(SCALE_ROWS);
        sample.sort_unstable();
        let scale_without = |rows: &[usize]| {
            let others = sample.iter().filter(|row| rows.binary_search(row).is_err());
            fit_scale(&others.map(|&row| &misses[row]).collect::<Vec<_>>())
        };
        calibration.scale = scale_without(&[]);

        // A scale that was fitted to an error would make that error look usual, so each fold's errors
        // are measured against a scale from the other folds.
        let mut ratios = Vec::with_capacity(misses.len());
        for rows in &folds.rows {
            let scale = scale_without(rows);
            ratios.extend(rows.iter().map(|&row| {
                (misses[row].size / dot(scale, misses[row].terms), misses[row].weight)
            }));
        }
        ratios.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        let mut reached = 1e-9;
        for (ratio, weight) in ratios {
            reached += weight;
            calibration.quantiles.resize(STEPS.min((reached * STEPS as f64) as usize), ratio);
        }
        calibration
    }
}

/// One held-out error.
struct Miss {
    size: f64,
    terms: [f64; 3],
    weight: f64,
}

/// The mixture of the terms under which the errors are likeliest, as Laplace errors. The constant
/// and the doubt each keep a tenth, so that an interval never vanishes and always widens with the doubt.
fn fit_scale(misses: &[&Miss]) -> [f64; 3] {
    let total: f64 = misses.iter().map(|miss| miss.weight).sum();
    let mean = |of: &dyn Fn(&Miss) -> f64| {
        misses.iter().map(|miss| miss.weight * of(miss)).sum::<f64>() / total
    };
    let sizes = [0, 1, 2].map(|term| mean(&|miss| miss.terms[term]));
    let mut best = (f64::INFINITY, [1.0, 0.0, 0.0]);
    for constant in 1..=9 {
        for doubt in 1..=10 - constant {
            let tenths = [constant, 10 - constant - doubt, doubt];
            let scale = [0, 1, 2].map(|term| {
                if sizes[term] > 1e-100 {
                    f64::from(tenths[term]) / 10.0 / sizes[term]
                } else {
                    0.0
                }
            });
            let cost = mean(&|miss| miss.size / dot(scale, miss.terms)).ln()
                + mean(&|miss| dot(scale, miss.terms).ln());
            if cost < best.0 {
                best = (cost, scale);
            }
        }
    }
    best.1
}
