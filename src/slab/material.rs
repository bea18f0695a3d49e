//! A learnt mix, as a material for a layer.

use num_complex::Complex64;

use super::posterior::Posterior;
use super::properties::{CONDUCTIVITY, CONDUCTIVITY_BY_THICKNESS, Conditions, LogRange, Physics};
use super::response::Frequencies;
use crate::Result;
use crate::error::ensure;
use crate::numeric::kernel::Eight;
use crate::physics::{Permittivity, Relative};
use crate::util::text;

/// The material that a [`Slab`](super::Slab) gives one mix at one thickness, with its permeability.
/// It declines outside the measured band.
///
/// It is the middle of the posterior, without its uncertainty, its misfit or any ceiling. SE settles
/// the loss well, and the real part only where the specimens show thickness resonances.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct LearntMaterial {
    /// A material that an earlier release stored has fewer, and the rest are 0.
    properties: Vec<f64>,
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
        Self {
            properties: properties.to_vec(),
            physics: typical.physics,
            measured: layout.frequency.measured,
            band_hz,
        }
    }

    /// ε and μ.
    fn constants(&self, frequency_hz: f64) -> Result<[Complex64; 2]> {
        let [least, greatest] = self.band_hz;
        ensure!(
            (least..=greatest).contains(&frequency_hz),
            Declined,
            "{} Hz is outside this material's band of {} to {} Hz",
            text::number(frequency_hz),
            text::number(least),
            text::number(greatest)
        );
        let frequencies = Frequencies::new(Eight::all(frequency_hz), self.measured);
        Ok(frequencies.constants(
            &std::array::from_fn(|place| Eight::all(*self.properties.get(place).unwrap_or(&0.0))),
            &Eight::ZERO,
            &Conditions::of(&[self.physics]),
        )[0])
    }
}

impl Permittivity for LearntMaterial {
    fn at(&self, frequency_hz: f64) -> Result<Relative> {
        Ok(Relative::of(self.constants(frequency_hz)?[0]))
    }

    fn permeability_at(&self, frequency_hz: f64) -> Result<Relative> {
        Ok(Relative::of(self.constants(frequency_hz)?[1]))
    }
}
