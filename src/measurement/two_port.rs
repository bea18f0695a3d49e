//! Complex S-parameters against frequency.

use num_complex::Complex64;

use super::{Point, Sweep};
use crate::Result;
use crate::error::ensure;
use crate::physics::{Fixture, not_negative};
use crate::util::limits;

/// A complex S-parameter, with time as e^(+jωt): a delay is a negative phase.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Phasor {
    /// The real part.
    pub real: f64,
    /// The imaginary part.
    pub imaginary: f64,
}

impl Phasor {
    /// From a linear magnitude and a phase.
    pub fn polar(magnitude: f64, phase_deg: f64) -> Self {
        let (sine, cosine) = phase_deg.to_radians().sin_cos();
        Self { real: magnitude * cosine, imaginary: magnitude * sine }
    }

    pub(super) fn complex(self) -> Complex64 {
        Complex64::new(self.real, self.imaginary)
    }
}

/// The S-parameters at one frequency.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scattering {
    /// The frequency.
    pub frequency_hz: f64,
    /// The reflection at port 1.
    pub s11: Phasor,
    /// The transmission from port 1.
    pub s21: Phasor,
    /// The transmission from port 2, if it was measured.
    pub s12: Option<Phasor>,
    /// The reflection at port 2, likewise.
    pub s22: Option<Phasor>,
    /// The standard uncertainties of S11 and of S21, as distances in the complex plane, if the file gives them.
    pub uncertainties: Option<[f64; 2]>,
}

impl Scattering {
    /// What a sweep from port 1 gives.
    pub fn forward(frequency_hz: f64, s11: Phasor, s21: Phasor) -> Self {
        Self { frequency_hz, s11, s21, s12: None, s22: None, uncertainties: None }
    }

    /// Adds what a sweep from port 2 gives.
    #[must_use]
    pub fn with_reverse(self, s12: Phasor, s22: Phasor) -> Self {
        Self { s12: Some(s12), s22: Some(s22), ..self }
    }

    fn check(&self) -> Result<()> {
        not_negative(self.frequency_hz, "the frequency")?;
        let mut values = [self.s11, self.s21].into_iter().chain(self.s12).chain(self.s22);
        ensure!(
            values.all(|value| value.complex().l1_norm() <= limits::MAGNITUDE),
            InvalidData,
            "an S-parameter is not finite"
        );
        self.uncertainties
            .iter()
            .flatten()
            .try_for_each(|&value| not_negative(value, "an uncertainty").map(drop))
    }
}

/// Where a specimen sat. Each part may be unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Geometry {
    /// The kind of line.
    pub fixture: Option<Fixture>,
    /// The specimen's thickness.
    pub thickness_m: Option<f64>,
    /// The distance between the two ports' reference planes.
    pub holder_m: Option<f64>,
    /// The distance from port 1's plane to the specimen.
    pub offset_m: Option<f64>,
}

/// A two-port sweep with its phases, in rising order of frequency.
///
/// ```
/// use emishield::io::Export;
///
/// let text = "Sample thickness = 2 mm\nFreq (GHz),s11r,s11i,s21r,s21i\n1,-0.9,0,0,0.1\n";
/// let two_port = Export::parse(text)?.two_port()?;
/// assert_eq!(two_port.geometry().thickness_m, Some(0.002));
/// approx::assert_abs_diff_eq!(two_port.points()[0].s21.imaginary, 0.1, epsilon = 1e-12);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct TwoPort {
    points: Vec<Scattering>,
    pub(crate) geometry: Geometry,
}

impl TwoPort {
    /// From points in any order, no two at one frequency.
    pub fn new(points: impl IntoIterator<Item = Scattering>) -> Result<Self> {
        let mut points: Vec<_> = points.into_iter().collect();
        ensure!(!points.is_empty(), TooFewSamples, "a sweep needs at least 1 point");
        for (number, point) in (1..).zip(&points) {
            point.check().map_err(|error| error.at(format_args!("point {number}")))?;
        }
        points.sort_by(|a, b| a.frequency_hz.total_cmp(&b.frequency_hz));
        ensure!(
            points.is_sorted_by(|a, b| a.frequency_hz < b.frequency_hz),
            InvalidData,
            "one sweep never repeats a frequency"
        );
        Ok(Self { points, geometry: Geometry::default() })
    }

    /// The points, of which there is at least one.
    pub fn points(&self) -> &[Scattering] {
        &self.points
    }

    /// What the file's header says of the holder and the specimen.
    pub fn geometry(&self) -> Geometry {
        self.geometry
    }

    pub(crate) fn band_hz(&self) -> [f64; 2] {
        [self.points[0].frequency_hz, self.points[self.points.len() - 1].frequency_hz]
    }

    /// At most so many of its points, evenly spaced.
    pub(crate) fn thinned(&self, most: usize) -> Self {
        let points = self.points.iter().copied().step_by(self.points.len().div_ceil(most));
        Self { points: points.collect(), geometry: self.geometry }
    }

    /// The SE from port 1 to port 2, with the reflection.
    pub fn sweep(&self) -> Result<Sweep> {
        let point = |point: &Scattering| Point {
            phase_deg: Some(point.s21.complex().arg().to_degrees()),
            reflection: Some(point.s11.complex().norm()),
            ..Point::new(point.frequency_hz, 0.0 - 20.0 * point.s21.complex().norm().log10())
        };
        Sweep::of_points(self.points.iter().map(point).collect())
    }
}
