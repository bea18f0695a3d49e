//! From the properties of one specimen to its SE.

use std::f64::consts::{LN_10, PI};

use num_complex::Complex64;

use crate::physics::conduction_loss;
use crate::physics::wave::Wave;

/// One specimen's material and misfit. The constants below are its positions.
///
/// With v = ln(f/f₀) and τ = ln(t/t₀), the material has ln σ = `CONDUCTIVITY` + d·v + d₂·v² + κ·τ + cosines,
/// ln(ε′ - 1) = `PERMITTIVITY` + e·v, and may have a [`Relaxation`]. The misfit is in dB.
pub(super) type Properties = [f64; COUNT];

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
pub(super) const COUNT: usize = DISPERSION + DISPERSIONS;

/// The properties that multiply a term of the misfit.
pub(super) const MISFIT: [std::ops::Range<usize>; 2] =
    [OFFSET..RIPPLE + RIPPLES, OFFSET_BY_THICKNESS..DISPERSION];

/// A specimen's own ripple grows with its SE, as any unevenness of its material shows more. This is
/// its size beside that of a specimen of 10 dB.
pub(super) fn ripple_growth(se_db: f64) -> f64 {
    (2.0 + se_db.abs()) / 12.0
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
}

/// A frequency, and its place in the measured band.
#[derive(Clone, Copy)]
pub(super) struct Frequency {
    hz: f64,
    /// v.
    log_ratio: f64,
    /// Cosines across the band, each over its order.
    cosines: [f64; RIPPLES],
}

impl Frequency {
    pub(super) fn new(hz: f64, band: LogRange) -> Self {
        let log_hz = hz.ln();
        let mut cosines = [0.0; RIPPLES];
        if band.half_width > 0.0 {
            let first = (PI * ((log_hz - band.middle) / band.half_width + 1.0) / 2.0).cos();
            let (mut previous, mut own) = (1.0, first);
            for (order, cosine) in (1..).map(f64::from).zip(&mut cosines) {
                *cosine = own / order;
                (previous, own) = (own, 2.0 * first * own - previous);
            }
        }
        Self { hz, log_ratio: log_hz - band.mean, cosines }
    }

    /// The slope and the curvature already do the work of the first two cosines.
    fn dispersion_terms(&self) -> &[f64] {
        &self.cosines[2..][..DISPERSIONS]
    }

    /// The material's response, for ln σ at f₀.
    pub(super) fn response(
        &self,
        properties: &Properties,
        log_conductivity: f64,
        relaxation: Relaxation,
    ) -> Response {
        let v = self.log_ratio;
        let curve =
            v * (properties[CONDUCTIVITY_BY_FREQUENCY] + v * properties[CONDUCTIVITY_CURVATURE]);
        let cosines: f64 = properties[DISPERSION..]
            .iter()
            .zip(self.dispersion_terms())
            .map(|(weight, term)| weight * term)
            .sum();
        Response {
            susceptibility: (properties[PERMITTIVITY] + v * properties[PERMITTIVITY_BY_FREQUENCY])
                .exp(),
            conduction: conduction_loss((log_conductivity + curve + cosines).exp(), self.hz),
            relaxing: if relaxation == Relaxation::None {
                Complex64::ZERO
            } else {
                properties[RELAXATION_STRENGTH].exp()
                    / Complex64::new(1.0, (v - properties[RELAXATION_FREQUENCY]).exp())
            },
            is_magnetic: relaxation == Relaxation::Magnetic,
        }
    }
}

/// The parts of ε and μ at one frequency.
#[derive(Clone, Copy)]
pub(super) struct Response {
    susceptibility: f64,
    /// σ/(ωε₀).
    conduction: f64,
    relaxing: Complex64,
    is_magnetic: bool,
}

impl Response {
    pub(super) fn permittivity(&self) -> Complex64 {
        let plain = Complex64::new(1.0 + self.susceptibility, -self.conduction);
        if self.is_magnetic { plain } else { plain + self.relaxing }
    }

    pub(super) fn permeability(&self) -> Complex64 {
        if self.is_magnetic { 1.0 + self.relaxing } else { Complex64::ONE }
    }
}

/// A thickness and a frequency, in a fixture.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) wave: Wave,
    frequency: Frequency,
    pub(super) thickness_m: f64,
    /// τ.
    log_thickness: f64,
    /// What each property adds to the misfit.
    pub(super) misfit_terms: Properties,
}

impl Point {
    pub(super) fn new(
        wave: Wave,
        frequency_hz: f64,
        band: LogRange,
        thickness_m: f64,
        thicknesses: LogRange,
    ) -> Self {
        let frequency = Frequency::new(frequency_hz, band);
        let log_thickness = thickness_m.ln() - thicknesses.mean;
        let mut misfit_terms = [0.0; COUNT];
        misfit_terms[OFFSET] = 1.0;
        misfit_terms[RIPPLE..][..RIPPLES].copy_from_slice(&frequency.cosines);
        // A narrow range counts as one of a factor of four, so that the misfit grows slowly past it.
        let place = log_thickness / thicknesses.half_width.max(2f64.ln());
        misfit_terms[OFFSET_BY_THICKNESS] = place;
        misfit_terms[OFFSET_CURVATURE] = place * place;
        Self { wave, frequency, thickness_m, log_thickness, misfit_terms }
    }

    pub(super) fn se_db(&self, properties: &Properties, physics: Physics) -> f64 {
        self.slab_db(self.response(properties, physics), physics) + self.misfit_db(properties)
    }

    pub(super) fn misfit_db(&self, properties: &Properties) -> f64 {
        MISFIT.into_iter().flatten().map(|term| properties[term] * self.misfit_terms[term]).sum()
    }

    /// The SE, and its derivative by each property.
    pub(super) fn linearized(
        &self,
        properties: &Properties,
        physics: Physics,
    ) -> (f64, Properties) {
        /// Small enough for a slope, and large enough to keep eight digits of it.
        const STEP: f64 = 1e-6;
        let own = self.response(properties, physics);
        let slab_db = self.slab_db(own, physics);
        let slope = |changed| (self.slab_db(changed, physics) - slab_db) / STEP;
        let by_conductivity = slope(Response { conduction: own.conduction * (1.0 + STEP), ..own });
        let by_permittivity =
            slope(Response { susceptibility: own.susceptibility * (1.0 + STEP), ..own });

        let v = self.frequency.log_ratio;
        let mut slopes = self.misfit_terms;
        slopes[CONDUCTIVITY] = by_conductivity;
        slopes[CONDUCTIVITY_BY_FREQUENCY] = by_conductivity * v;
        slopes[CONDUCTIVITY_CURVATURE] = by_conductivity * v * v;
        slopes[CONDUCTIVITY_BY_THICKNESS] = by_conductivity * self.log_thickness;
        for (slope, term) in slopes[DISPERSION..].iter_mut().zip(self.frequency.dispersion_terms())
        {
            *slope = by_conductivity * term;
        }
        slopes[PERMITTIVITY] = by_permittivity;
        slopes[PERMITTIVITY_BY_FREQUENCY] = by_permittivity * v;
        if physics.relaxation != Relaxation::None {
            let relaxed = 1.0 - own.relaxing * (-properties[RELAXATION_STRENGTH]).exp();
            slopes[RELAXATION_STRENGTH] =
                slope(Response { relaxing: own.relaxing * (1.0 + STEP), ..own });
            slopes[RELAXATION_FREQUENCY] =
                slope(Response { relaxing: own.relaxing * (1.0 + STEP * relaxed), ..own });
        }
        (slab_db + self.misfit_db(properties), slopes)
    }

    pub(super) fn response(&self, properties: &Properties, physics: Physics) -> Response {
        let log_conductivity =
            properties[CONDUCTIVITY] + properties[CONDUCTIVITY_BY_THICKNESS] * self.log_thickness;
        self.frequency.response(properties, log_conductivity, physics.relaxation)
    }

    fn slab_db(&self, response: Response, physics: Physics) -> f64 {
        let slab_db = self
            .wave
            .through_slab(self.thickness_m, response.permittivity(), response.permeability())
            .se_db();
        slab_db - physics.leak_db(slab_db)
    }
}

impl Physics {
    /// What the leak takes from a slab's SE, as its power adds to the specimen's.
    pub(super) fn leak_db(self, slab_db: f64) -> f64 {
        let Some(ceiling_db) = self.ceiling_db else { return 0.0 };
        let excess = (slab_db - ceiling_db) * LN_10 / 10.0;
        (excess.max(0.0) + (-excess.abs()).exp().ln_1p()) * 10.0 / LN_10
    }
}
