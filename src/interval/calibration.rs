//! From held-out errors to the width of an interval.

use super::even_weights;
use crate::dataset::Samples;
use crate::error::ensure;
use crate::model::{Predict, check_level};
use crate::span::span;
use crate::validation::{Estimates, Folds};
use crate::{Result, text};

/// Quantiles are kept in steps of one over this, so the model's size does not grow with its data.
const STEPS: usize = 500;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Calibration {
    /// The least target. A prediction's height is measured from it.
    floor: f64,
    /// The error's scale is these times 1, the prediction's height and the doubt.
    scale: [f64; 3],
    /// The 1/500, 2/500, … quantiles of error over scale, with each mix weighing the same.
    quantiles: Vec<f64>,
    #[serde(alias = "specimens")]
    mixes: usize,
}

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
        calibration.scale = fit_scale(&misses.iter().collect::<Vec<_>>());

        // A scale that was fitted to an error would make that error look usual, so each fold's errors
        // are measured against a scale from the other folds.
        let mut ratios = Vec::with_capacity(misses.len());
        for rows in &folds.rows {
            let others =
                misses.iter().enumerate().filter(|(row, _)| rows.binary_search(row).is_err());
            let scale = fit_scale(&others.map(|(_, miss)| miss).collect::<Vec<_>>());
            ratios.extend(rows.iter().map(|&row| {
                (misses[row].size / dot(scale, misses[row].terms), misses[row].weight)
            }));
        }
        ratios.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut reached = 1e-9;
        for (ratio, weight) in ratios {
            reached += weight;
            calibration.quantiles.resize(STEPS.min((reached * STEPS as f64) as usize), ratio);
        }
        calibration
    }

    pub(crate) fn check(&self) -> Result<()> {
        let sound = self.quantiles.len() == STEPS
            && self.quantiles.is_sorted()
            && self.scale.iter().chain(&self.quantiles).all(|&value| value >= 0.0)
            && self.mixes > 0;
        ensure!(sound, InvalidData, "the calibration of the intervals is not valid");
        Ok(())
    }

    /// A new mix is the worst of n + 1 once in n + 1 times, so n of them can vouch for no more.
    pub(crate) fn greatest_level(&self) -> f64 {
        self.mixes as f64 / (self.mixes as f64 + 1.0)
    }

    fn terms(&self, value: f64, doubt: f64) -> [f64; 3] {
        [1.0, (value - self.floor).max(0.0), doubt]
    }

    pub(crate) fn margins(
        &self,
        model: &dyn Predict,
        rows: &[f64],
        level: f64,
        margins: &mut [f64],
    ) -> Result<()> {
        check_level(level)?;
        let share = level / self.greatest_level() - 1e-9;
        ensure!(
            share <= 1.0,
            TooFewSamples,
            "an interval at level {level} needs at least {} mixes, and the model had {}, which support levels up to {}",
            (level / (1.0 - level) - 1e-6).ceil(),
            self.mixes,
            text::level(self.greatest_level())
        );
        let quantile = self.quantiles[((share * STEPS as f64) as usize).min(STEPS - 1)];
        let mut doubts = vec![0.0; margins.len()];
        model.evaluate(rows, margins);
        model.doubt(rows, &mut doubts);
        margins.iter_mut().zip(doubts).for_each(|(margin, doubt)| {
            *margin = quantile * dot(self.scale, self.terms(*margin, doubt))
        });
        Ok(())
    }
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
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
