//! The covariance of a least-squares fit, and the exact intervals that follow from it.

use crate::Result;
use crate::error::error;
use crate::mapping::Encoding;
use crate::model::check_level;
use crate::numeric::distribution::student_quantile;

/// With z a row's scaled features, its leverage is |zᵀR⁻¹|².
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Uncertainty {
    pub(super) intercept: bool,
    pub(super) features: Encoding,
    /// R⁻¹ as a packed triangle, column by column.
    pub(super) inverse_r: Vec<f64>,
    /// In the target's unit.
    pub(super) residual_sd: f64,
    pub(super) degrees_of_freedom: usize,
}

impl Uncertainty {
    pub(super) fn order(&self) -> usize {
        usize::from(self.intercept) + self.features.len()
    }

    pub(crate) fn check(&self, schema: &crate::dataset::Schema) -> Result<()> {
        let sound = self.inverse_r.len() == self.order() * (self.order() + 1) / 2
            && self.residual_sd >= 0.0
            && self.degrees_of_freedom > 0;
        crate::error::ensure!(sound, InvalidData, "the covariance does not fit the coefficients");
        self.features.check(schema)
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.order()).map(|j| &self.inverse_r[j * (j + 1) / 2..][..=j])
    }

    /// Writes zᵀR⁻¹, which is the row's share of Q, from the values of its features.
    pub(super) fn rotate(&self, features: impl Iterator<Item = f64>, rotated: &mut Vec<f64>) {
        rotated.clear();
        rotated.extend(self.intercept.then_some(1.0).into_iter().chain(features));
        for j in (0..rotated.len()).rev() {
            rotated[j] = self.inverse_r[j * (j + 1) / 2..][..=j]
                .iter()
                .zip(&*rotated)
                .map(|(r, z)| r * z)
                .sum();
        }
    }

    pub(super) fn margins<'a>(
        known: Option<&Self>,
        rows: impl Iterator<Item = &'a [f64]>,
        level: f64,
        margins: &mut [f64],
    ) -> Result<()> {
        check_level(level)?;
        let known = known.ok_or_else(|| {
            error!(Unsupported, "exact intervals need a model trained on independent rows, with more rows than coefficients; where specimens have several rows, train through `Conformal`")
        })?;
        let width =
            known.residual_sd * student_quantile(1.0 - level, known.degrees_of_freedom as f64);
        let mut rotated = Vec::new();
        for (row, margin) in rows.zip(margins) {
            known.rotate(known.features.0.iter().map(|feature| feature.of(row)), &mut rotated);
            *margin = width * (1.0 + rotated.iter().map(|q| q * q).sum::<f64>()).sqrt();
        }
        Ok(())
    }
}
