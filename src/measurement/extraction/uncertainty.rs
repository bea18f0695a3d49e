//! How noise and tolerances carry through to ε and μ, and when they leave nothing to say.

use std::ops::{Add, Mul};

use num_complex::Complex64;

use super::faces::{Faces, Holder};
use super::noise::Noise;
use crate::measurement::{Constants, MaterialPoint, Undetermined};
use crate::physics::Relative;

/// A point is declined if the S-parameters alone give ε or μ an uncertainty past this share.
pub(super) const NOISIEST: f64 = 0.2;
/// The same with the tolerances.
const LOOSEST: f64 = 1.0;

/// The slopes of a complex value by τ, by ρ, and by ln t at the same τ and ρ.
#[derive(Clone, Copy)]
pub(super) struct Slopes {
    pub(super) by_transmission: Complex64,
    pub(super) by_reflection: Complex64,
    pub(super) by_thickness: Complex64,
}

impl Add for Slopes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            by_transmission: self.by_transmission + other.by_transmission,
            by_reflection: self.by_reflection + other.by_reflection,
            by_thickness: self.by_thickness + other.by_thickness,
        }
    }
}

impl Mul<Complex64> for Slopes {
    type Output = Self;

    fn mul(self, factor: Complex64) -> Self {
        Self {
            by_transmission: self.by_transmission * factor,
            by_reflection: self.by_reflection * factor,
            by_thickness: self.by_thickness * factor,
        }
    }
}

impl Slopes {
    /// The standard uncertainty of either part, from the S-parameters alone.
    pub(super) fn noise(&self, noise: Noise) -> f64 {
        ((self.by_transmission * noise.transmission).norm_sqr()
            + (self.by_reflection * noise.reflection).norm_sqr())
        .sqrt()
    }

    /// That of each part, with the tolerances.
    fn uncertainty(&self, faces: &Faces, holder: &Holder) -> Relative {
        let line = faces.empty_passage / holder.thickness_m;
        let turning = |slope: Complex64, value: Complex64| {
            if holder.empty_m.is_some() { slope * value * line } else { Complex64::ZERO }
        };
        let by_transmission = turning(self.by_transmission, faces.transmission);
        let by_reflection = turning(self.by_reflection, faces.reflection);
        let (by_length, by_offset) = if faces.is_position_free {
            (by_transmission + by_reflection, Complex64::ZERO)
        } else {
            (by_transmission, 2.0 * by_reflection)
        };
        let shifts = [
            by_length * holder.holder_tolerance_m,
            by_offset * holder.holder_tolerance_m,
            // A thicker specimen leaves less empty line.
            (self.by_thickness / holder.thickness_m - by_length) * holder.thickness_tolerance_m,
        ];
        let variance = self.noise(faces.noise).powi(2);
        let total = |part: fn(&Complex64) -> f64| {
            shifts.iter().map(part).fold(variance, |sum, shift| sum + shift * shift).sqrt()
        };
        Relative { real: total(|shift| shift.re), loss: total(|shift| shift.im) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Solution {
    pub(super) permittivity: Complex64,
    pub(super) permeability: Complex64,
    pub(super) permittivity_slopes: Slopes,
    pub(super) permeability_slopes: Slopes,
    /// What to blame if it is too noisy.
    pub(super) weakness: Undetermined,
    /// The share of a value past which its noise is too much.
    pub(super) noisiest: f64,
}

pub(super) fn judge(
    faces: &Faces,
    solution: Result<Solution, Undetermined>,
    holder: &Holder,
) -> MaterialPoint {
    let declined = |reason| MaterialPoint {
        frequency_hz: faces.frequency_hz,
        value: Err(reason),
        uncertainty: None,
    };
    let solution = match solution {
        Ok(solution) => solution,
        Err(reason) => return declined(reason),
    };
    let parts = [
        (solution.permittivity, solution.permittivity_slopes),
        (solution.permeability, solution.permeability_slopes),
    ];
    let is_within = |uncertainty: f64, share: f64, value: Complex64| {
        value.is_finite() && uncertainty.powi(2) < share * share * value.norm_sqr()
    };
    if !parts
        .iter()
        .all(|(value, slopes)| is_within(slopes.noise(faces.noise), solution.noisiest, *value))
    {
        return declined(solution.weakness);
    }
    let uncertainties = parts.map(|(_, slopes)| slopes.uncertainty(faces, holder));
    if !parts
        .iter()
        .zip(uncertainties)
        .all(|((value, _), own)| is_within(own.real.max(own.loss), LOOSEST, *value))
    {
        return declined(Undetermined::Tolerances);
    }
    let [permittivity, permeability] = uncertainties;
    let point = MaterialPoint {
        frequency_hz: faces.frequency_hz,
        value: Ok(Constants {
            permittivity: Relative::of(solution.permittivity),
            permeability: Relative::of(solution.permeability),
        }),
        uncertainty: Some(Constants { permittivity, permeability }),
    };
    if point.has_gain() { declined(Undetermined::NoSolution) } else { point }
}

/// Whether most of a sweep's values are impossible: with gain, or with a wave much faster than light.
/// The geometry is then wrong, and the other points are possible only by chance.
pub(super) fn is_impossible(points: &[MaterialPoint]) -> bool {
    /// |εμ| is 1 or more, but near a sharp resonance.
    const LEAST_PRODUCT: f64 = 0.7;
    let is_possible = |point: &MaterialPoint| match point.value {
        Ok(own) => Some(
            (own.permittivity.complex() * own.permeability.complex()).norm_sqr()
                > LEAST_PRODUCT.powi(2),
        ),
        Err(Undetermined::NoSolution) => Some(false),
        Err(_) => None,
    };
    let verdicts = || points.iter().filter_map(is_possible);
    2 * verdicts().filter(|&possible| possible).count() < verdicts().count()
}
