//! A learnt mix, as a material for a layer.

use super::posterior::Posterior;
use super::properties::{
    CONDUCTIVITY, CONDUCTIVITY_BY_THICKNESS, Frequency, LogRange, Physics, Properties, Response,
};
use crate::Result;
use crate::error::ensure;
use crate::physics::{Permittivity, Relative};
use crate::util::text;

/// The material that a [`Slab`](super::Slab) gives one mix at one thickness, with its permeability.
/// It declines outside the measured band.
///
/// It is the middle of the posterior, without its uncertainty, its misfit or any ceiling. SE settles
/// the loss well, and the real part only where the specimens show thickness resonances.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct LearntMaterial {
    properties: Properties,
    physics: Physics,
    measured: LogRange,
    band_hz: [f64; 2],
}

impl LearntMaterial {
    pub(super) fn new(posterior: &Posterior, row: &[f64], band_hz: [f64; 2]) -> Self {
        let Posterior { layout, typical, .. } = posterior;
        let mut properties = typical.properties(layout, row);
        let log_thickness = layout.thickness.of(row).ln() - layout.thickness.measured.mean;
        properties[CONDUCTIVITY] += properties[CONDUCTIVITY_BY_THICKNESS] * log_thickness;
        Self { properties, physics: typical.physics, measured: layout.frequency.measured, band_hz }
    }

    fn response(&self, frequency_hz: f64) -> Result<Response> {
        let [least, greatest] = self.band_hz;
        ensure!(
            (least..=greatest).contains(&frequency_hz),
            Declined,
            "{} Hz is outside this material's band of {} to {} Hz",
            text::number(frequency_hz),
            text::number(least),
            text::number(greatest)
        );
        Ok(Frequency::new(frequency_hz, self.measured).response(
            &self.properties,
            self.properties[CONDUCTIVITY],
            self.physics.relaxation,
        ))
    }
}

impl Permittivity for LearntMaterial {
    fn at(&self, frequency_hz: f64) -> Result<Relative> {
        Ok(Relative::of(self.response(frequency_hz)?.permittivity()))
    }

    fn permeability_at(&self, frequency_hz: f64) -> Result<Relative> {
        Ok(Relative::of(self.response(frequency_hz)?.permeability()))
    }
}
