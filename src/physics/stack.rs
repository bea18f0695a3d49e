//! Layers in series, with free space on both sides.

use super::wave::{Incidence, Wave};
use super::{Layer, PowerSplit, finite};
use crate::Result;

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
        finite(self.wave(frequency_hz)?.se_db())
    }

    /// The SE, and where the power goes.
    pub fn response(&self, frequency_hz: f64) -> Result<PowerSplit> {
        let split = self.wave(frequency_hz)?.power_split();
        finite(split.se_db).map(|_| split)
    }

    fn wave(&self, frequency_hz: f64) -> Result<Wave> {
        let pass = |wave, (index, layer): (usize, &Layer)| {
            layer
                .pass(wave, frequency_hz)
                .map_err(|error| error.at(format_args!("layer {}", index + 1)))
        };
        self.layers.iter().enumerate().try_rfold(Wave::new(frequency_hz, self.incidence)?, pass)
    }
}
