//! A plane wave, followed back through layers from the far side.

use std::f64::consts::{LOG10_E, TAU};
use std::fmt;

use num_complex::Complex64;

use super::{LIGHT_SPEED, PowerSplit, VACUUM_IMPEDANCE, positive};
use crate::Result;
use crate::error::ensure;
use crate::util::text;

pub(crate) const DB_PER_NEPER: f64 = 20.0 * LOG10_E;

/// How the wave arrives.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Incidence {
    /// Head on, as in free space or a coaxial holder.
    #[default]
    Normal,
    /// At an angle, with the electric field along the surface.
    Te {
        /// From the normal: 0 up to 90.
        angle_deg: f64,
    },
    /// At an angle, with the magnetic field along the surface.
    Tm {
        /// From the normal: 0 up to 90.
        angle_deg: f64,
    },
    /// The TE mode of a waveguide that the layers fill.
    Waveguide {
        /// The empty guide's cut-off: 6.557e9 for WR-90.
        cutoff_hz: f64,
    },
}

impl Incidence {
    /// Whether the wave arrives head on, however that is written.
    pub(crate) fn is_normal(self) -> bool {
        matches!(self, Self::Normal | Self::Te { angle_deg: 0.0 } | Self::Tm { angle_deg: 0.0 })
    }
}

impl fmt::Display for Incidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Te { angle_deg } if angle_deg > 0.0 => {
                write!(f, "TE at {}°", text::statistic(angle_deg))
            }
            Self::Tm { angle_deg } if angle_deg > 0.0 => {
                write!(f, "TM at {}°", text::statistic(angle_deg))
            }
            Self::Waveguide { cutoff_hz } => {
                write!(f, "in a guide with a cut-off of {} GHz", text::statistic(cutoff_hz / 1e9))
            }
            _ => f.write_str("head on"),
        }
    }
}

/// The fields along the surface, scaled so that both are 1 in the transmitted wave.
///
/// Each slab's growth e^(γt) is kept apart, in nepers, so no thickness overflows.
#[derive(Clone, Copy)]
pub(crate) struct Wave {
    pub(crate) wavenumber: f64,
    pub(crate) sine_squared: f64,
    pub(crate) cosine: f64,
    pub(super) transverse_magnetic: bool,
    electric: Complex64,
    magnetic: Complex64,
    nepers: f64,
}

/// A slab's [cosh γt, η·sinh γt; sinh γt/η, cosh γt] over e^(γt), or a sheet's [1, 0; 1/Z, 1].
#[derive(Clone, Copy)]
pub(crate) struct Matrix {
    cosh: Complex64,
    series: Complex64,
    shunt: Complex64,
    nepers: f64,
}

impl Wave {
    /// A wave at normal incidence that has passed nothing yet.
    pub(crate) fn normal(frequency_hz: f64) -> Self {
        let wavenumber = TAU / LIGHT_SPEED * frequency_hz;
        let one = Complex64::ONE;
        Self {
            wavenumber,
            sine_squared: 0.0,
            cosine: 1.0,
            transverse_magnetic: false,
            electric: one,
            magnetic: one,
            nepers: 0.0,
        }
    }

    #[inline]
    pub(crate) fn new(frequency_hz: f64, incidence: Incidence) -> Result<Self> {
        let normal = Self::normal(positive(frequency_hz, "the frequency in Hz")?);
        let (sine, cosine) = match incidence {
            Incidence::Normal => return Ok(normal),
            Incidence::Te { angle_deg } | Incidence::Tm { angle_deg } => {
                ensure!(
                    (0.0..90.0).contains(&angle_deg),
                    InvalidData,
                    "the angle must be from 0 up to 90 degrees, not {angle_deg}"
                );
                angle_deg.to_radians().sin_cos()
            }
            Incidence::Waveguide { cutoff_hz } => {
                let sine = positive(cutoff_hz, "the cut-off in Hz")? / frequency_hz;
                ensure!(
                    sine < 1.0,
                    InvalidData,
                    "{frequency_hz:e} Hz is not above the guide's cut-off of {cutoff_hz:e} Hz"
                );
                (sine, (1.0 - sine * sine).sqrt())
            }
        };
        Ok(Self {
            sine_squared: sine * sine,
            cosine,
            transverse_magnetic: matches!(incidence, Incidence::Tm { .. }),
            ..normal
        })
    }

    /// γ across the layers, with a real part of 0 or more.
    pub(crate) fn propagation(
        &self,
        permittivity: Complex64,
        permeability: Complex64,
    ) -> Complex64 {
        square_root(self.sine_squared - permittivity * permeability) * self.wavenumber
    }

    /// The same wave, where it meets a perfect conductor.
    pub(super) fn on_metal(self) -> Self {
        Self { electric: Complex64::ZERO, ..self }
    }

    #[inline]
    pub(crate) fn through_slab(
        self,
        thickness_m: f64,
        permittivity: Complex64,
        permeability: Complex64,
    ) -> Self {
        self.through(self.slab(thickness_m, permittivity, permeability))
    }

    #[inline]
    pub(crate) fn slab(
        &self,
        thickness_m: f64,
        permittivity: Complex64,
        permeability: Complex64,
    ) -> Matrix {
        let phase = self.propagation(permittivity, permeability) * thickness_m;
        let sinh = -0.5 * exp_minus_one(-2.0 * phase);
        // Written with sinh γt/γt, the matrix stays finite where γ is 0.
        let sinc = if phase.norm_sqr() < 1e-200 { Complex64::ONE } else { sinh / phase };
        let common = sinc * Complex64::new(0.0, self.wavenumber * thickness_m);
        let (own, other) = if self.transverse_magnetic {
            (permittivity, permeability)
        } else {
            (permeability, permittivity)
        };
        let oblique = if self.sine_squared == 0.0 {
            other
        } else {
            (other - self.sine_squared / own) / self.cosine
        };
        let first = common * own * self.cosine;
        let second = common * oblique;
        let (series, shunt) =
            if self.transverse_magnetic { (second, first) } else { (first, second) };
        Matrix { cosh: 1.0 - sinh, series, shunt, nepers: phase.re }
    }

    #[inline]
    pub(crate) fn through(self, Matrix { cosh, series, shunt, nepers }: Matrix) -> Self {
        Self {
            electric: cosh * self.electric + series * self.magnetic,
            magnetic: shunt * self.electric + cosh * self.magnetic,
            nepers: self.nepers + nepers,
            ..self
        }
        .rescaled()
    }

    pub(super) fn sheet(&self, impedance_ohm: Complex64) -> Matrix {
        let own = VACUUM_IMPEDANCE
            * if self.transverse_magnetic { self.cosine } else { 1.0 / self.cosine };
        Matrix {
            cosh: Complex64::ONE,
            series: Complex64::ZERO,
            shunt: impedance_ohm.finv() * own,
            nepers: 0.0,
        }
    }

    /// Keeps the fields of a stack of many good reflectors from overflowing.
    #[inline(always)]
    fn rescaled(self) -> Self {
        let size = self.electric.l1_norm() + self.magnetic.l1_norm();
        if size > 1e-50 && size < 1e50 {
            return self;
        }
        Self {
            electric: self.electric / size,
            magnetic: self.magnetic / size,
            nepers: self.nepers + size.ln(),
            ..self
        }
    }

    #[inline]
    fn incident_power(&self) -> f64 {
        (self.electric + self.magnetic).norm_sqr() / 4.0
    }

    pub(crate) fn se_db(&self) -> f64 {
        DB_PER_NEPER * (self.nepers + 0.5 * self.incident_power().ln())
    }

    /// |S11|².
    #[inline]
    pub(crate) fn reflected(&self) -> f64 {
        (self.electric - self.magnetic).norm_sqr() / 4.0 / self.incident_power()
    }

    /// 20·log|S11|, which stops at -300 dB for a perfect match.
    #[inline]
    pub(super) fn reflection_db(&self) -> f64 {
        0.5 * DB_PER_NEPER * self.reflected().clamp(1e-30, f64::MAX).ln()
    }

    pub(super) fn power_split(&self) -> PowerSplit {
        // 1 - |S11|² without the subtraction, which would lose a metal's few digits.
        PowerSplit::new(
            self.se_db(),
            self.reflected(),
            (self.electric * self.magnetic.conj()).re / self.incident_power(),
        )
    }
}

/// The root with a real part of 0 or more, without the trigonometry of the polar form.
pub(crate) fn square_root(z: Complex64) -> Complex64 {
    let size = if z.l1_norm() < 1e150 { z.norm_sqr().sqrt() } else { z.norm() };
    let larger = (0.5 * (size + z.re.abs())).sqrt();
    let smaller = if larger == 0.0 { 0.0 } else { 0.5 * z.im.abs() / larger };
    let (re, im) = if z.re >= 0.0 { (larger, smaller) } else { (smaller, larger) };
    Complex64::new(re, if z.im < 0.0 { -im } else { im })
}

/// eᶻ - 1, which keeps its digits for a thin film.
pub(crate) fn exp_minus_one(z: Complex64) -> Complex64 {
    let (real, (sine, cosine)) = (z.re.exp_m1(), (0.5 * z.im).sin_cos());
    let versine = 2.0 * sine * sine;
    Complex64::new(real - (real + 1.0) * versine, (real + 1.0) * 2.0 * sine * cosine)
}
