//! From a posterior's standard deviation to the width of an interval.

use crate::Result;
use crate::error::ensure;
use crate::model::{Estimates, check_level, write_bounds};
use crate::numeric::distribution::student_quantile;

/// The distribution of a held-out error over the standard deviation that was predicted for it.
///
/// A posterior whose own settings were fitted is too sure of itself. This scales it to the errors
/// that it really made, and widens it further when those are few.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Student {
    pub(super) scale: f64,
    pub(super) degrees_of_freedom: f64,
    /// A standard deviation that is added in quadrature. A curve may be following the scatter of its
    /// rows, so it must not look too sure near them.
    #[serde(default)]
    pub(super) floor: f64,
}

impl Student {
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(
            self.scale >= 0.0 && self.floor >= 0.0 && self.degrees_of_freedom >= 1.0,
            InvalidData,
            "the calibration of the intervals is not valid"
        );
        Ok(())
    }

    /// Writes the interval about each estimate.
    pub(crate) fn bounds(
        &self,
        mut estimates: Estimates,
        level: f64,
        bounds: &mut [[f64; 2]],
    ) -> Result<()> {
        self.widen(level, &mut estimates.doubts)?;
        write_bounds(&estimates.values, &estimates.doubts, bounds);
        Ok(())
    }

    /// Turns standard deviations into the half-widths of intervals.
    pub(crate) fn widen(&self, level: f64, deviations: &mut [f64]) -> Result<()> {
        check_level(level)?;
        let t = student_quantile(1.0 - level, self.degrees_of_freedom);
        for deviation in deviations {
            *deviation = t * ((self.scale * *deviation).powi(2) + self.floor.powi(2)).sqrt();
        }
        Ok(())
    }
}
