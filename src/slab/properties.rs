//! What the physical learner knows of a specimen.

use crate::numeric::kernel::Eight;

/// One specimen's material and misfit. The constants below are its positions.
///
/// With v = ln(f/f₀) and τ = ln(t/t₀), the material has ln σ = `CONDUCTIVITY` + d·v + d₂·v² + κ·τ + cosines,
/// ln(ε′ - 1) = `PERMITTIVITY` + e·v, and may have a [`Relaxation`]. The misfit is in dB.
pub(super) type Properties = [f64; COUNT];
/// The properties of eight specimens, side by side.
pub(super) type Materials = [Eight; COUNT];

/// ln σ at f₀ and t₀, in S/m.
pub(super) const CONDUCTIVITY: usize = 0;
/// ln(ε′ - 1) at f₀.
pub(super) const PERMITTIVITY: usize = 1;
/// The misfit that is the same at every frequency.
pub(super) const OFFSET: usize = 2;
/// The first of the misfit's cosines across the band.
pub(super) const RIPPLE: usize = 3;
pub(super) const RIPPLES: usize = 8;
/// The cosines in which one specimen may differ from another.
pub(super) const OWN_RIPPLES: usize = 3;
/// d.
pub(super) const CONDUCTIVITY_BY_FREQUENCY: usize = RIPPLE + RIPPLES;
/// d₂.
pub(super) const CONDUCTIVITY_CURVATURE: usize = 12;
/// κ. Fibres line up near a mould, so a wall need not conduct as a thin specimen does.
pub(super) const CONDUCTIVITY_BY_THICKNESS: usize = 13;
/// e.
pub(super) const PERMITTIVITY_BY_FREQUENCY: usize = 14;
/// ln χ, the strength of the relaxation.
pub(super) const RELAXATION_STRENGTH: usize = 15;
/// ln(fᵣ/f₀).
pub(super) const RELAXATION_FREQUENCY: usize = 16;
/// The misfit's slope and curvature across the measured thicknesses.
pub(super) const OFFSET_BY_THICKNESS: usize = 17;
pub(super) const OFFSET_CURVATURE: usize = 18;
/// The first of the cosines across the band by which ln σ departs from its curve.
pub(super) const DISPERSION: usize = 19;
pub(super) const DISPERSIONS: usize = 4;
/// What is added to the SE of a leak, in dB.
pub(super) const LEAK: usize = DISPERSION + DISPERSIONS;
pub(super) const COUNT: usize = LEAK + 1;

/// A specimen's own ripple grows with its SE, as any unevenness of its material shows more. This is
/// its size beside that of a specimen of 10 dB.
#[inline(always)]
pub(super) fn ripple_growth(se_db: Eight) -> Eight {
    (se_db.map(f64::abs) + 2.0) * (1.0 / 12.0)
}

/// A measured range, in logarithms of SI units.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct LogRange {
    /// The mean over the rows: ln f₀ or ln t₀.
    pub(super) mean: f64,
    pub(super) middle: f64,
    pub(super) half_width: f64,
}

/// Where χ/(1 + jf/fᵣ) is added, if anywhere.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Relaxation {
    None,
    /// To ε, as the water in a mortar adds it.
    Dielectric,
    /// To μ.
    Magnetic,
}

/// What acts on a specimen's properties, beyond the slab formula.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Physics {
    pub(super) relaxation: Relaxation,
    /// The SE of the leak round the specimen, or of the analyser's noise floor.
    pub(super) ceiling_db: Option<f64>,
    /// Whether the conductor is far thinner than the specimen, as a fabric's coating is. The specimen
    /// then has a sheet resistance of 1/σt, and no skin effect.
    #[serde(default)]
    pub(super) is_sheet: bool,
}

/// The [`Physics`] of eight specimens, which may each have a ceiling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Conditions {
    pub(super) relaxation: Relaxation,
    pub(super) ceilings_db: Option<Eight>,
    pub(super) is_sheet: bool,
}

impl Conditions {
    #[cfg(feature = "train")]
    pub(super) const PLAIN: Self =
        Self { relaxation: Relaxation::None, ceilings_db: None, is_sheet: false };

    /// The share of the thickness that conducts. A sheet is a slab that is too thin for it to matter.
    #[inline(always)]
    pub(super) fn conducting_share(&self) -> f64 {
        if self.is_sheet { 1e-6 } else { 1.0 }
    }

    /// 1 if σ may change with frequency, and 0 for a sheet, whose metal conducts alike at all of them.
    #[inline(always)]
    pub(super) fn dispersive(&self) -> f64 {
        f64::from(!self.is_sheet)
    }

    /// Of up to eight specimens that differ at most in their ceilings.
    pub(super) fn of(each: &[Physics]) -> Self {
        Self {
            relaxation: each[0].relaxation,
            is_sheet: each[0].is_sheet,
            ceilings_db: each
                .iter()
                .any(|own| own.ceiling_db.is_some())
                .then(|| Eight::of_each(each, |own| own.ceiling_db.unwrap_or(1e300))),
        }
    }
}
