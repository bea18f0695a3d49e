//! Layers in series, with free space on both sides.

use super::absorber::check_rising;
use super::wave::{Incidence, Wave};
use super::{Absorption, Element, Layer, PowerSplit, finite};
use crate::{Error, Result};

/// A wall or a laminate. The SEs of its layers do not add: two 10 Ω sheets give 31.7 dB touching,
/// and 57.5 dB a quarter of a wave apart.
///
/// ```
/// use emishield::physics::{Incidence, Itu, Layer, Stack};
///
/// let wall = Stack::new([Layer::slab(0.2, Itu::CONCRETE)]).incidence(Incidence::Te { angle_deg: 45.0 });
/// approx::assert_abs_diff_eq!(wall.se_db(1e9)?, 9.1135, epsilon = 5e-5);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Stack {
    layers: Vec<Layer>,
    incidence: Incidence,
}

impl Stack {
    /// The layers in the order that the wave meets them, at normal incidence.
    pub fn new(layers: impl IntoIterator<Item = Layer>) -> Self {
        Self { layers: layers.into_iter().collect(), incidence: Incidence::Normal }
    }

    /// Sets how the wave arrives.
    pub fn incidence(self, incidence: Incidence) -> Self {
        Self { incidence, ..self }
    }

    /// The exact SE, which is finite however thick the layers.
    pub fn se_db(&self, frequency_hz: f64) -> Result<f64> {
        finite(self.wave(frequency_hz, |wave| wave)?.se_db())
    }

    /// The SE, and where the power goes.
    pub fn response(&self, frequency_hz: f64) -> Result<PowerSplit> {
        let split = self.wave(frequency_hz, |wave| wave)?.power_split();
        finite(split.se_db).map(|_| split)
    }

    /// The reflection loss with a metal plate behind the last layer: 20·log|S11|, which is negative.
    ///
    /// ```
    /// use emishield::physics::{Layer, Relative, Stack};
    ///
    /// // Salisbury's screen: a sheet of 377 Ω, a quarter of a wave from the metal at 10 GHz.
    /// let screen = Stack::new([Layer::sheet(377.0), Layer::slab(7.495e-3, Relative::VACUUM)]);
    /// assert!(screen.reflection_loss_db(10e9)? < -60.0);
    ///
    /// let hz: Vec<_> = (20..=180).map(|step| f64::from(step) * 1e8).collect();
    /// assert_eq!(screen.absorption(&hz)?.bands_hz, [[6.3e9, 13.7e9]]);
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn reflection_loss_db(&self, frequency_hz: f64) -> Result<f64> {
        finite(self.wave(frequency_hz, Wave::on_metal)?.reflection_db())
    }

    /// The least reflection loss on metal at these rising frequencies, and the bands below -10 dB.
    pub fn absorption(&self, frequencies_hz: &[f64]) -> Result<Absorption> {
        check_rising(frequencies_hz, "frequencies")?;
        let losses_db = frequencies_hz
            .iter()
            .map(|&hz| self.reflection_loss_db(hz))
            .collect::<Result<Vec<_>>>()?;
        Ok(Absorption::of(frequencies_hz, &losses_db))
    }

    /// The wave at the front, from what lies `behind` the layers.
    fn wave(&self, frequency_hz: f64, behind: fn(Wave) -> Wave) -> Result<Wave> {
        let wave = behind(Wave::new(frequency_hz, self.incidence)?);
        let at_layer =
            |place: usize| move |error: Error| error.at(format_args!("layer {}", place + 1));
        let elements = self
            .layers
            .iter()
            .enumerate()
            .map(|(place, layer)| layer.element(frequency_hz).map_err(at_layer(place)));
        let elements = elements.collect::<Result<Vec<_>>>()?;
        let pass = |wave: Wave, place| {
            Ok(wave.through(Element::matrix(&elements, place, &wave).map_err(at_layer(place))?))
        };
        (0..elements.len()).try_rfold(wave, pass)
    }
}
