//! What papers plot against frequency.

use std::fmt;
use std::str::FromStr;

use super::{Constants, Point};
use crate::dataset::Column;
use crate::error::error;
use crate::physics::conduction_loss;
use crate::physics::wave::Wave;
use crate::util::text;

/// A quantity that papers report. It prints as an axis shows it, and parses from that or from its [column](Self::column)'s name.
///
/// ```
/// use emishield::measurement::Quantity;
///
/// assert_eq!("SE_A".parse(), Ok(Quantity::SeAbsorption));
/// assert_eq!(Quantity::Conductivity.to_string(), "AC conductivity (S/m)");
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Quantity {
    /// SE_T = -10·log T.
    SeTotal,
    /// SE_R = -10·log(1 - R).
    SeReflection,
    /// SE_A = SE_T - SE_R.
    SeAbsorption,
    /// R = |S11|².
    Reflectance,
    /// A = 1 - R - T.
    Absorptance,
    /// T = |S21|².
    Transmittance,
    /// SE_T over the density, in dB·cm³/g.
    SpecificSe,
    /// That over the thickness, in dB·cm²/g.
    SpecificSePerThickness,
    /// ε′.
    PermittivityReal,
    /// ε″.
    PermittivityLoss,
    /// μ′.
    PermeabilityReal,
    /// μ″.
    PermeabilityLoss,
    /// The AC conductivity ωε₀ε″, in S/m.
    Conductivity,
    /// ε″/ε′.
    DielectricLossTangent,
    /// μ″/μ′.
    MagneticLossTangent,
    /// 1/Re γ in free space, in mm.
    SkinDepth,
}

/// Each quantity's column and label, in the order of the variants.
const NAMES: [(Quantity, &str, &str); 16] = [
    (Quantity::SeTotal, "se_t_db", "SE_T (dB)"),
    (Quantity::SeReflection, "se_r_db", "SE_R (dB)"),
    (Quantity::SeAbsorption, "se_a_db", "SE_A (dB)"),
    (Quantity::Reflectance, "reflectance", "R"),
    (Quantity::Absorptance, "absorptance", "A"),
    (Quantity::Transmittance, "transmittance", "T"),
    (Quantity::SpecificSe, "sse (dB·cm³/g)", "SSE (dB·cm³/g)"),
    (Quantity::SpecificSePerThickness, "sse_t (dB·cm²/g)", "SSE/t (dB·cm²/g)"),
    (Quantity::PermittivityReal, "eps_real", "ε′"),
    (Quantity::PermittivityLoss, "eps_loss", "ε″"),
    (Quantity::PermeabilityReal, "mu_real", "μ′"),
    (Quantity::PermeabilityLoss, "mu_loss", "μ″"),
    (Quantity::Conductivity, "ac_conductivity_s_per_m", "AC conductivity (S/m)"),
    (Quantity::DielectricLossTangent, "tan_delta_eps", "tan δ_ε"),
    (Quantity::MagneticLossTangent, "tan_delta_mu", "tan δ_μ"),
    (Quantity::SkinDepth, "skin_depth_mm", "Skin depth (mm)"),
];

impl Quantity {
    /// Every quantity: those of the sweep, and then those of the material.
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.into_iter().map(|(quantity, ..)| quantity)
    }

    /// Its column in a dataset, such as `se_a_db` or `eps_real`.
    pub fn column(self) -> Column {
        Column::new(NAMES[self as usize].1)
    }

    /// The quantity whose column has this name, whatever its unit.
    pub(crate) fn of_column(column: &Column) -> Option<Self> {
        let name = column.quantity();
        Self::all().find(|quantity| quantity.column().quantity() == name)
    }

    /// Whether it belongs to the material, whatever the specimen's thickness and fixture.
    pub(crate) fn is_of_material(self) -> bool {
        self as usize >= Self::PermittivityReal as usize
    }

    /// `None` where it is undefined. The specific ones give SE_T, which the caller divides.
    pub(super) fn of_point(self, point: &Point) -> Option<f64> {
        match self {
            Self::SeReflection => point.power_split()?.mismatch_db,
            Self::SeAbsorption => point.power_split()?.dissipation_db,
            Self::Reflectance => Some(point.power_split()?.reflected),
            Self::Absorptance => Some(point.power_split()?.absorbed),
            Self::Transmittance => Some(10f64.powf(-point.se_db / 10.0)),
            _ => Some(point.se_db),
        }
    }

    /// `None` where it is undefined, as the skin depth is without loss.
    pub(super) fn of_material(
        self,
        frequency_hz: f64,
        Constants { permittivity, permeability }: Constants,
    ) -> Option<f64> {
        let value = match self {
            Self::PermittivityReal => permittivity.real,
            Self::PermittivityLoss => permittivity.loss,
            Self::PermeabilityReal => permeability.real,
            Self::PermeabilityLoss => permeability.loss,
            Self::Conductivity => permittivity.loss / conduction_loss(1.0, frequency_hz),
            Self::DielectricLossTangent => permittivity.loss / permittivity.real,
            Self::MagneticLossTangent => permeability.loss / permeability.real,
            Self::SkinDepth if permittivity.is_passive_with(permeability) => {
                1e3 / Wave::normal(frequency_hz)
                    .propagation(permittivity.complex(), permeability.complex())
                    .re
            }
            _ => return None,
        };
        value.is_finite().then_some(value)
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(NAMES[*self as usize].2)
    }
}

impl FromStr for Quantity {
    type Err = crate::Error;

    fn from_str(name: &str) -> crate::Result<Self> {
        let column = Column::new(name);
        let by_label = || Self::all().find(|quantity| quantity.to_string() == name);
        let total = column.is_named_se().then_some(Self::SeTotal);
        total.or_else(|| Self::of_column(&column)).or_else(by_label).ok_or_else(|| {
            error!(
                InvalidSetting,
                "{} is none of {}",
                text::quoted(name),
                text::names(NAMES.map(|(_, column, _)| column))
            )
        })
    }
}
