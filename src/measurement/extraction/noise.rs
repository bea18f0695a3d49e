//! The uncertainty of a sweep's S-parameters, measured from the sweep itself.

use num_complex::Complex64;

use crate::measurement::Scattering;

/// Noise changes along a sweep, and this many points fix its variance to 25%.
const BLOCK: usize = 32;

/// The standard uncertainty of either part of each mean S-parameter.
#[derive(Clone, Copy)]
pub(super) struct Noise {
    pub(super) transmission: f64,
    pub(super) reflection: f64,
    /// The part of the first that changes from point to point.
    pub(super) scatter: f64,
}

/// A slab is reciprocal and symmetric, so whatever parts S21 from S12, or |S11| from |S22|, is error.
pub(super) fn of(
    points: &[Scattering],
    transmissions: &[Complex64],
    calibration: f64,
) -> Vec<Noise> {
    let mut noises = Vec::with_capacity(points.len());
    let blocks = (points.len() / BLOCK).max(1);
    for block in 0..blocks {
        let range = block * points.len() / blocks..(block + 1) * points.len() / blocks;
        let (points, transmissions) = (&points[range.clone()], &transmissions[range]);
        let mean = |value: &dyn Fn(&Scattering) -> Option<f64>| {
            points.iter().filter_map(value).sum::<f64>() / points.len() as f64
        };
        let unreciprocal =
            mean(&|point| Some((point.s21.complex() - point.s12?.complex()).norm_sqr() / 8.0));
        let asymmetric = mean(&|point| {
            Some(
                (point.s11.complex().norm_sqr().sqrt() - point.s22?.complex().norm_sqr().sqrt())
                    .powi(2)
                    / 4.0,
            )
        });
        let variance = if unreciprocal > 0.0 { unreciprocal } else { roughness(transmissions) };
        noises.extend(points.iter().zip(transmissions).map(|(point, transmission)| {
            let [stated_reflection, stated_transmission] = point.uncertainties.unwrap_or_default();
            let of_reflection = calibration.max(stated_reflection);
            let of_transmission =
                (calibration * transmission.norm_sqr().sqrt()).max(stated_transmission);
            Noise {
                scatter: variance.sqrt(),
                transmission: (variance + of_transmission.powi(2)).sqrt(),
                reflection: (variance.max(asymmetric) + of_reflection.powi(2)).sqrt(),
            }
        }));
    }
    noises
}

/// Whether a sweep is reciprocal to the last digits and smoother than any analyser's.
pub(super) fn is_computed(points: &[Scattering]) -> bool {
    /// The best analysers' trace noise is ten times this share.
    const SMOOTH: f64 = 1e-6;
    let is_reciprocal = |point: &Scattering| {
        point.s12.is_some_and(|s12| (s12.complex() - point.s21.complex()).l1_norm() <= 1e-12)
    };
    let is_smooth = |block: &[Scattering]| {
        let logarithms: Vec<_> =
            block.iter().map(|point| point.s21.complex().norm().ln().into()).collect();
        roughness(&logarithms) < SMOOTH * SMOOTH
    };
    points.iter().all(is_reciprocal) && points.chunks_exact(BLOCK / 2).any(is_smooth)
}

/// The variance of white noise, from sixth differences, which leave next to nothing of a smooth curve.
fn roughness(values: &[Complex64]) -> f64 {
    const SIXTH_DIFFERENCE: [f64; 7] = [1.0, -6.0, 15.0, -20.0, 15.0, -6.0, 1.0];
    const GAIN: f64 = 924.0;
    if values.len() < BLOCK / 2 {
        return 0.0;
    }
    let squared_difference = |window: &[Complex64]| {
        window
            .iter()
            .zip(SIXTH_DIFFERENCE)
            .map(|(value, weight)| value * weight)
            .sum::<Complex64>()
            .norm_sqr()
    };
    let windows = values.windows(SIXTH_DIFFERENCE.len());
    let count = windows.len() as f64;
    windows.map(squared_difference).sum::<f64>() / (2.0 * GAIN * count)
}
