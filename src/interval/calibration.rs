//! From held-out errors to the width of an interval.

use crate::Result;
use crate::error::ensure;
use crate::model::{Predict, check_level};
use crate::util::text;

/// Quantiles are kept in steps of one over this, so the model's size does not grow with its data.
pub(super) const STEPS: usize = 500;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Calibration {
    /// The least target. A prediction's height is measured from it.
    pub(super) floor: f64,
    /// The error's scale is these times 1, the prediction's height and the doubt.
    pub(super) scale: [f64; 3],
    /// The 1/500, 2/500, … quantiles of error over scale, with each mix weighing the same.
    pub(super) quantiles: Vec<f64>,
    #[serde(alias = "specimens")]
    pub(super) mixes: usize,
}

impl Calibration {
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

    pub(super) fn terms(&self, value: f64, doubt: f64) -> [f64; 3] {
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

pub(super) fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
