//! The S-parameters moved from the ports to the specimen's faces.

use std::f64::consts::TAU;

use num_complex::Complex64;

use super::delay::{self, Turn};
use super::noise::{self, Noise};
use crate::Result;
use crate::error::{ensure, error};
use crate::measurement::Scattering;
use crate::physics::LIGHT_SPEED;
use crate::physics::wave::square_root;

/// Pure noise reaches this many standard deviations at one point in 270,000.
const LEAST_SIGNAL: f64 = 5.0;

/// β of the empty line.
pub(super) fn phase_constant(frequency_hz: f64, cutoff_hz: f64) -> f64 {
    TAU / LIGHT_SPEED * ((frequency_hz - cutoff_hz) * (frequency_hz + cutoff_hz)).sqrt()
}

/// The checked geometry.
pub(super) struct Holder {
    pub(super) cutoff_hz: f64,
    pub(super) thickness_m: f64,
    /// The line on both sides together. `None` if the ports' planes are the specimen's faces.
    pub(super) empty_m: Option<f64>,
    pub(super) offset_m: Option<f64>,
    pub(super) thickness_tolerance_m: f64,
    pub(super) holder_tolerance_m: f64,
}

/// One frequency, as the specimen alone gives it.
#[derive(Clone, Copy)]
pub(super) struct Faces {
    pub(super) frequency_hz: f64,
    /// τ.
    pub(super) transmission: Complex64,
    /// ρ.
    pub(super) reflection: Complex64,
    /// Whether ρ is from both ports, and so does not depend on the offset.
    pub(super) is_position_free: bool,
    pub(super) noise: Noise,
    /// γ₀t: the passage of a wave through as much empty line.
    pub(super) empty_passage: Complex64,
    /// (k_c/k₀)².
    cutoff_share: f64,
}

impl Faces {
    pub(super) fn passes_a_signal(&self) -> bool {
        self.transmission.norm_sqr() > (LEAST_SIGNAL * self.noise.transmission).powi(2)
    }

    /// (k₀t)².
    pub(super) fn free_phase_squared(&self) -> f64 {
        self.empty_passage.im.powi(2) / (1.0 - self.cutoff_share)
    }

    /// εμ of a material whose γt is `passage`.
    pub(super) fn product(&self, passage: Complex64) -> Complex64 {
        self.cutoff_share - passage * passage / self.free_phase_squared()
    }

    /// The inverse of [`Self::product`], with a positive phase.
    pub(super) fn passage(&self, product: Complex64) -> Complex64 {
        Complex64::I * square_root((product - self.cutoff_share) * self.free_phase_squared())
    }
}

impl Holder {
    pub(super) fn faces(&self, points: &[Scattering], calibration: f64) -> Result<Vec<Faces>> {
        ensure!(
            self.empty_m.is_some() || reflects_alike(points),
            InvalidSetting,
            "S11 and S22 differ in phase, so the specimen does not fill its holder; set the holder's length"
        );
        let empty_m = self.empty_m.unwrap_or(0.0);
        let constants: Vec<_> =
            points.iter().map(|point| phase_constant(point.frequency_hz, self.cutoff_hz)).collect();
        let advances: Vec<_> =
            constants.iter().map(|constant| Complex64::cis(constant * empty_m)).collect();
        let mean = |point: &Scattering| {
            (point.s21.complex() + point.s12.unwrap_or(point.s21).complex()) / 2.0
        };
        let transmissions: Vec<_> =
            points.iter().zip(&advances).map(|(point, advance)| mean(point) * advance).collect();
        let noises = noise::of(points, &transmissions, calibration);
        let offset_m = self.offset_m(points, &constants)?;
        let faces = |position: usize| {
            let point = &points[position];
            let from_port_1 =
                point.s11.complex() * Complex64::cis(2.0 * constants[position] * offset_m);
            // The product of the reflections does not depend on the offset, which only picks its root.
            let from_both = point.s22.map(|s22| {
                let root = square_root(point.s11.complex() * s22.complex()) * advances[position];
                if (root * from_port_1.conj()).re < 0.0 { -root } else { root }
            });
            Faces {
                frequency_hz: point.frequency_hz,
                transmission: transmissions[position],
                reflection: from_both.unwrap_or(from_port_1),
                is_position_free: from_both.is_some(),
                noise: noises[position],
                empty_passage: Complex64::new(0.0, constants[position] * self.thickness_m),
                cutoff_share: (self.cutoff_hz / point.frequency_hz).powi(2),
            }
        };
        Ok((0..points.len()).map(faces).collect())
    }

    /// S11/S22 turns with twice the difference between the lines on the two sides.
    fn offset_m(&self, points: &[Scattering], constants: &[f64]) -> Result<f64> {
        let Some(empty_m) = self.empty_m.filter(|&empty_m| empty_m > 0.0) else { return Ok(0.0) };
        let turn = |(point, &phase_constant): (&Scattering, &f64)| {
            Some(Turn { phase_constant, value: point.s11.complex() * point.s22?.complex().conj() })
        };
        let Some(turns) = points.iter().zip(constants).map(turn).collect::<Option<Vec<_>>>() else {
            return self.offset_m.ok_or_else(|| {
                error!(
                    InvalidSetting,
                    "without S22 the specimen's place in its holder matters; set the offset exactly"
                )
            });
        };
        ensure!(
            self.offset_m.is_some() || delay::has_slope(&turns),
            InvalidSetting,
            "the sweep is too narrow to show where the specimen sits; set the offset roughly"
        );
        let roughly_m = self.offset_m.map_or(0.0, |offset_m| 4.0 * offset_m - 2.0 * empty_m);
        Ok((delay::length_m(&turns, roughly_m) + 2.0 * empty_m) / 4.0)
    }
}

/// Whether the two ports see the specimen at about the same distance, as far as the sweep shows.
fn reflects_alike(points: &[Scattering]) -> bool {
    /// The cosine of a difference in phase of about 35°, which no calibration leaves.
    const ALIKE: f64 = 0.8;
    /// Weaker reflections may be the line's own.
    const LEAST_REFLECTION: f64 = 0.1;
    let products =
        points.iter().filter_map(|point| Some(point.s11.complex() * point.s22?.complex().conj()));
    let (in_phase, size) = products
        .fold((0.0, 0.0), |(real, size), own| (real + own.re, size + own.norm_sqr().sqrt()));
    in_phase >= ALIKE * size || size < LEAST_REFLECTION.powi(2) * points.len() as f64
}
