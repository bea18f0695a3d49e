//! Exact plane-wave shielding by slabs, sheets and stacks.
//!
//! Time goes as e^(+jωt), so ε = ε′ - jε″. Positive SE is attenuation. Units are SI.
//!
//! ```
//! use emishield::physics::{Itu, Layer, Stack};
//!
//! // A 10 Ω/sq fabric on 100 mm of concrete, at 1 GHz.
//! let wall = Stack::new([Layer::sheet(10.0), Layer::slab(0.1, Itu::CONCRETE)]);
//! let power = wall.response(1e9)?;
//! approx::assert_abs_diff_eq!(power.se_db, 25.1367, epsilon = 5e-5);
//! approx::assert_abs_diff_eq!(power.reflected, 0.9069, epsilon = 5e-5);
//! # Ok::<(), emishield::Error>(())
//! ```

mod absorber;
mod element;
mod fixture;
mod layer;
mod mesh;
mod permittivity;
mod split;
mod stack;
pub(crate) mod wave;

pub use absorber::{Absorption, ReflectionMap};
pub(crate) use element::Element;
pub use fixture::Fixture;
pub use layer::Layer;
pub(crate) use mesh::Mesh;
pub use permittivity::{ColeCole, Conductive, Debye, Itu, Jonscher, Permittivity, Relative};
pub use split::{PowerSplit, SchelkunoffSplit};
pub use stack::Stack;
pub use wave::Incidence;

use crate::Result;
use crate::error::ensure;

/// In m/s.
pub(crate) const LIGHT_SPEED: f64 = 299_792_458.0;
/// In F/m (CODATA 2018).
const VACUUM_PERMITTIVITY: f64 = 8.854_187_812_8e-12;
/// In Ω.
const VACUUM_IMPEDANCE: f64 = 1.0 / (VACUUM_PERMITTIVITY * LIGHT_SPEED);

/// The energy of one photon, h·f (cement Eq. 2).
///
/// ```
/// approx::assert_relative_eq!(emishield::physics::photon_energy_j(1e9)?, 6.626_070_15e-25, epsilon = 0.0);
/// # Ok::<(), emishield::Error>(())
/// ```
pub fn photon_energy_j(frequency_hz: f64) -> Result<f64> {
    Ok(6.626_070_15e-34 * positive(frequency_hz, "the frequency in Hz")?)
}

/// The reflection loss of a good conductor, 10·log(σ/(16·ω·ε₀·μᵣ)): cement Eq. 4 with its sign
/// and its ω put right. [`Layer::schelkunoff`] gives the exact term.
///
/// ```
/// let copper_db = emishield::physics::good_conductor_reflection_db(5.8e7, 1.0, 100e6)?;
/// approx::assert_abs_diff_eq!(copper_db, 88.14, epsilon = 0.005);
/// # Ok::<(), emishield::Error>(())
/// ```
pub fn good_conductor_reflection_db(
    conductivity_s_per_m: f64,
    relative_permeability: f64,
    frequency_hz: f64,
) -> Result<f64> {
    let loss = conduction_loss(
        positive(conductivity_s_per_m, "the conductivity")?,
        positive(frequency_hz, "the frequency in Hz")?,
    );
    finite(10.0 * (loss / (16.0 * positive(relative_permeability, "the permeability")?)).log10())
}

/// σ/(ωε₀): what a conductivity adds to ε″.
pub(crate) fn conduction_loss(conductivity_s_per_m: f64, frequency_hz: f64) -> f64 {
    conductivity_s_per_m / (std::f64::consts::TAU * VACUUM_PERMITTIVITY * frequency_hz)
}

pub(crate) fn positive(value: f64, what: &str) -> Result<f64> {
    ensure!(
        value > 0.0 && value.is_finite(),
        InvalidData,
        "{what} must be finite and above 0, not {value}"
    );
    Ok(value)
}

pub(crate) fn not_negative(value: f64, what: &str) -> Result<f64> {
    ensure!(
        value >= 0.0 && value.is_finite(),
        InvalidData,
        "{what} must be finite and not negative, not {value}"
    );
    Ok(value)
}

fn finite(value: f64) -> Result<f64> {
    ensure!(value.is_finite(), Numerical, "these values give no finite result; check their units");
    Ok(value)
}
