//! How a material's permittivity depends on frequency.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::fmt::Debug;

use num_complex::Complex64;

use super::{conduction_loss, not_negative, positive};
use crate::Result;
use crate::error::ensure;

/// A relative permittivity or permeability, `real` - j·`loss`. As a [`Permittivity`] it is the same
/// at every frequency.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Relative {
    /// ε′ or μ′.
    pub real: f64,
    /// ε″ or μ″. A negative value is gain, which a slab refuses unless the other one's loss outweighs
    /// it, as it may in a measured pair.
    pub loss: f64,
}

impl Relative {
    /// Free space.
    pub const VACUUM: Self = Self { real: 1.0, loss: 0.0 };

    pub(crate) fn complex(self) -> Complex64 {
        Complex64::new(self.real, -self.loss)
    }

    pub(crate) fn of(value: Complex64) -> Self {
        Self { real: value.re, loss: 0.0 - value.im }
    }

    /// Whether a wave in a material with this ε and this μ loses power, or keeps it. An analyser
    /// often gives a lossy magnetic specimen a slightly negative ε″.
    pub(crate) fn is_passive_with(self, other: Self) -> bool {
        let decays = self.real > 0.0
            && other.real > 0.0
            && self.loss * other.real + other.loss * self.real > 0.0;
        (self.loss >= 0.0 && other.loss >= 0.0) || decays
    }

    pub(crate) fn checked(self, what: &str) -> Result<Self> {
        ensure!(
            self.real.is_finite() && self.loss.is_finite(),
            InvalidData,
            "the {what} must be finite, not {} - {}j",
            self.real,
            self.loss
        );
        ensure!(
            self.real != 0.0 || self.loss != 0.0,
            InvalidData,
            "the {what} is 0; that of free space is 1"
        );
        Ok(self)
    }
}

/// A material's relative permittivity, conduction included.
///
/// ```
/// use emishield::physics::{Layer, Permittivity, Relative, Stack};
///
/// /// ε′ of 5 and a loss tangent of 0.1.
/// #[derive(Debug)]
/// struct Board;
///
/// impl Permittivity for Board {
///     fn at(&self, _frequency_hz: f64) -> emishield::Result<Relative> {
///         Ok(Relative { real: 5.0, loss: 0.5 })
///     }
/// }
///
/// let se_db = |thickness_m| Stack::new([Layer::slab(thickness_m, Board)]).se_db(1e9);
/// assert!(se_db(1.0)? > se_db(0.1)?);
/// # Ok::<(), emishield::Error>(())
/// ```
pub trait Permittivity: Debug + Send + Sync {
    /// The value at a frequency. Fails outside the band where it holds.
    fn at(&self, frequency_hz: f64) -> Result<Relative>;

    /// The relative permeability of a material that knows it. The default is 1.
    fn permeability_at(&self, frequency_hz: f64) -> Result<Relative> {
        let _ = frequency_hz;
        Ok(Relative::VACUUM)
    }
}

impl Permittivity for Relative {
    fn at(&self, _frequency_hz: f64) -> Result<Relative> {
        self.checked("material")
    }
}

/// Adds conduction to a permittivity.
fn conducting(value: Relative, conductivity_s_per_m: f64, frequency_hz: f64) -> Result<Relative> {
    let loss = conduction_loss(
        not_negative(conductivity_s_per_m, "the conductivity")?,
        positive(frequency_hz, "the frequency in Hz")?,
    );
    Relative { loss: value.loss + loss, ..value }.checked("permittivity")
}

/// A constant ε′ and a constant conductivity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conductive {
    /// ε′.
    pub permittivity: f64,
    /// σ.
    pub conductivity_s_per_m: f64,
}

impl Conductive {
    /// Annealed copper, 5.8e7 S/m, which gives the losses in MIL-HDBK-419A's Table 8-4 from 1 kHz to 10 GHz.
    pub const COPPER: Self = Self { permittivity: 1.0, conductivity_s_per_m: 5.8e7 };
}

impl Permittivity for Conductive {
    fn at(&self, frequency_hz: f64) -> Result<Relative> {
        conducting(
            Relative { real: positive(self.permittivity, "the permittivity")?, loss: 0.0 },
            self.conductivity_s_per_m,
            frequency_hz,
        )
    }
}

/// ε∞ + Δε/(1 + jωτ) - jσ/(ωε₀): cement Eq. 1, with conduction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Debye {
    /// ε∞.
    pub high_frequency: f64,
    /// Δε, the static permittivity less ε∞.
    pub strength: f64,
    /// τ.
    pub relaxation_time_s: f64,
    /// σ, which may be 0.
    pub conductivity_s_per_m: f64,
}

impl Permittivity for Debye {
    fn at(&self, frequency_hz: f64) -> Result<Relative> {
        let Self { high_frequency, strength, relaxation_time_s, conductivity_s_per_m } = *self;
        ColeCole {
            high_frequency,
            strength,
            relaxation_time_s,
            exponent: 1.0,
            conductivity_s_per_m,
        }
        .at(frequency_hz)
    }
}

/// ε∞ + Δε/(1 + (jωτ)ᵃ) - jσ/(ωε₀).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColeCole {
    /// ε∞.
    pub high_frequency: f64,
    /// Δε.
    pub strength: f64,
    /// τ.
    pub relaxation_time_s: f64,
    /// a, above 0 and up to 1, which is Debye's law. Many texts write it as 1 - α.
    pub exponent: f64,
    /// σ, which may be 0.
    pub conductivity_s_per_m: f64,
}

impl Permittivity for ColeCole {
    fn at(&self, frequency_hz: f64) -> Result<Relative> {
        ensure!(
            self.exponent > 0.0 && self.exponent <= 1.0,
            InvalidData,
            "the Cole-Cole exponent must be above 0 and at most 1, not {}",
            self.exponent
        );
        let phase =
            TAU * frequency_hz * not_negative(self.relaxation_time_s, "the relaxation time")?;
        let power = if self.exponent == 1.0 {
            Complex64::new(0.0, phase)
        } else {
            Complex64::from_polar(phase.powf(self.exponent), FRAC_PI_2 * self.exponent)
        };
        let relaxation = not_negative(self.strength, "the relaxation strength")? / (1.0 + power);
        let value = Relative {
            real: positive(self.high_frequency, "ε∞")? + relaxation.re,
            loss: -relaxation.im,
        };
        conducting(value, self.conductivity_s_per_m, frequency_hz)
    }
}

/// ε∞ + χ·(f/fᵣ)ⁿ⁻¹·(1 - j·cot(nπ/2)).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Jonscher {
    /// ε∞.
    pub high_frequency: f64,
    /// χ, the real susceptibility at the reference frequency.
    pub susceptibility: f64,
    /// n, between 0 and 1.
    pub exponent: f64,
    /// fᵣ.
    pub reference_hz: f64,
}

impl Permittivity for Jonscher {
    fn at(&self, frequency_hz: f64) -> Result<Relative> {
        ensure!(
            self.exponent > 0.0 && self.exponent < 1.0,
            InvalidData,
            "the Jonscher exponent must be between 0 and 1, not {}",
            self.exponent
        );
        let ratio = frequency_hz / positive(self.reference_hz, "the reference frequency")?;
        let real = not_negative(self.susceptibility, "the susceptibility")?
            * ratio.powf(self.exponent - 1.0);
        let value = Relative {
            real: positive(self.high_frequency, "ε∞")? + real,
            loss: real / (FRAC_PI_2 * self.exponent).tan(),
        };
        conducting(value, 0.0, frequency_hz)
    }
}

/// The building materials of ITU-R P.2040: ε′ = a and σ = c·fᵈ, with f in GHz.
///
/// The constants are as NVIDIA's Sionna RT lists them; an earlier revision has other values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Itu {
    /// a.
    pub permittivity: f64,
    /// c, the conductivity at 1 GHz.
    pub conductivity_s_per_m: f64,
    /// d.
    pub exponent: f64,
    /// The least and the greatest frequency at which it holds. Others are declined.
    pub band_hz: [f64; 2],
}

impl Itu {
    /// From 1 to 100 GHz.
    pub const CONCRETE: Self = Self::listed(5.24, 0.0462, 0.7822, [1e9, 100e9]);
    /// From 1 to 40 GHz.
    pub const BRICK: Self = Self::listed(3.91, 0.0238, 0.16, [1e9, 40e9]);
    /// From 1 to 100 GHz.
    pub const PLASTERBOARD: Self = Self::listed(2.73, 0.0085, 0.9395, [1e9, 100e9]);
    /// From 1 MHz to 100 GHz.
    pub const WOOD: Self = Self::listed(1.99, 0.0047, 1.0718, [1e6, 100e9]);
    /// From 100 MHz to 100 GHz.
    pub const GLASS: Self = Self::listed(6.31, 0.0036, 1.3394, [100e6, 100e9]);

    const fn listed(
        permittivity: f64,
        conductivity_s_per_m: f64,
        exponent: f64,
        band_hz: [f64; 2],
    ) -> Self {
        Self { permittivity, conductivity_s_per_m, exponent, band_hz }
    }
}

impl Permittivity for Itu {
    fn at(&self, frequency_hz: f64) -> Result<Relative> {
        let [ghz, least, greatest] =
            [frequency_hz, self.band_hz[0], self.band_hz[1]].map(|hz| hz / 1e9);
        ensure!(
            ghz >= least && ghz <= greatest,
            Declined,
            "{ghz} GHz is outside this material's band of {least} to {greatest} GHz"
        );
        Conductive {
            permittivity: self.permittivity,
            conductivity_s_per_m: self.conductivity_s_per_m * ghz.powf(self.exponent),
        }
        .at(frequency_hz)
    }
}
