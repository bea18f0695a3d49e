//! From held-out errors to the width of an interval.

use crate::dataset::rows_by_label;
use crate::error::ensure;
use crate::model::{Predict, check_level};
use crate::span::span;
use crate::{Result, text};

/// Quantiles are kept in steps of one over this, so the model's size does not grow with its data.
const STEPS: usize = 500;

/// Each row's prediction and doubt, from a model that never saw its specimen.
#[derive(Clone)]
pub(crate) struct HeldOut {
    pub(crate) values: Vec<f64>,
    pub(crate) doubts: Vec<f64>,
}

impl HeldOut {
    pub(crate) fn new(rows: usize) -> Self {
        Self { values: vec![0.0; rows], doubts: vec![0.0; rows] }
    }

    pub(crate) fn record(&mut self, rows: &[usize], values: &[f64], doubts: &[f64]) {
        for ((&row, &value), &doubt) in rows.iter().zip(values).zip(doubts) {
            (self.values[row], self.doubts[row]) = (value, doubt);
        }
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Calibration {
    /// The least target. A prediction's height is measured from it.
    floor: f64,
    /// The error's scale is these times 1, the prediction's height and the doubt.
    scale: [f64; 3],
    /// The 1/500, 2/500, … quantiles of error over scale, with each specimen weighing the same.
    quantiles: Vec<f64>,
    specimens: usize,
}

impl Calibration {
    pub(crate) fn new(observed: &[f64], held_out: &HeldOut, specimens: &[usize]) -> Self {
        let sizes: Vec<_> = rows_by_label(specimens).iter().map(Vec::len).collect();
        let weights: Vec<_> = specimens
            .iter()
            .map(|&specimen| 1.0 / (sizes[specimen] * sizes.len()) as f64)
            .collect();
        let errors: Vec<_> = observed
            .iter()
            .zip(&held_out.values)
            .map(|(observed, value)| (observed - value).abs())
            .collect();
        let mut calibration = Self {
            floor: span(observed.iter().copied())[0],
            scale: [0.0; 3],
            quantiles: vec![],
            specimens: sizes.len(),
        };
        let terms: Vec<_> = held_out
            .values
            .iter()
            .zip(&held_out.doubts)
            .map(|(&value, &doubt)| calibration.terms(value, doubt))
            .collect();
        calibration.scale = fit_scale(&errors, &terms, &weights);

        let mut ratios: Vec<_> = (0..errors.len())
            .map(|row| (errors[row] / dot(calibration.scale, terms[row]), weights[row]))
            .collect();
        ratios.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut reached = 1e-9;
        for (ratio, weight) in ratios {
            reached += weight;
            calibration.quantiles.resize(STEPS.min((reached * STEPS as f64) as usize), ratio);
        }
        calibration
    }

    #[cfg(feature = "io")]
    pub(crate) fn check(&self) -> Result<()> {
        let sound = self.quantiles.len() == STEPS
            && self.quantiles.is_sorted()
            && self.scale.iter().chain(&self.quantiles).all(|&value| value >= 0.0)
            && self.specimens > 0;
        ensure!(sound, InvalidData, "the calibration of the intervals is not valid");
        Ok(())
    }

    /// A new specimen is the worst of n + 1 once in n + 1 times, so n of them can vouch for no more.
    pub(crate) fn greatest_level(&self) -> f64 {
        self.specimens as f64 / (self.specimens as f64 + 1.0)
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
            "an interval at level {level} needs at least {} specimens, and the model had {}, which support levels up to {}",
            (level / (1.0 - level) - 1e-6).ceil(),
            self.specimens,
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

/// The mixture of the terms under which the errors are likeliest, as Laplace errors. The constant
/// and the doubt each keep a tenth, so that an interval never vanishes and always answers to doubt.
fn fit_scale(errors: &[f64], terms: &[[f64; 3]], weights: &[f64]) -> [f64; 3] {
    let mean = |of: &dyn Fn(usize) -> f64| {
        weights.iter().enumerate().map(|(row, weight)| weight * of(row)).sum::<f64>()
    };
    let sizes = [0, 1, 2].map(|term| mean(&|row| terms[row][term]).max(1e-100));
    let mixtures = (1..=9).flat_map(|constant| {
        (1..=10 - constant).map(move |doubt| [constant, 10 - constant - doubt, doubt])
    });
    let scored = mixtures.map(|tenths| {
        let scale = [0, 1, 2].map(|term| {
            if sizes[term] > 1e-100 { f64::from(tenths[term]) / 10.0 / sizes[term] } else { 0.0 }
        });
        (
            mean(&|row| errors[row] / dot(scale, terms[row])).ln()
                + mean(&|row| dot(scale, terms[row]).ln()),
            scale,
        )
    });
    scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or([1.0, 0.0, 0.0], |(_, scale)| scale)
}
