//! A material's ε and μ at each frequency of a measurement.

use std::fmt;

use super::sweep::SAME_FREQUENCY;
use crate::Result;
use crate::error::{ensure, error};
use crate::physics::{Permittivity, Relative, not_negative};
use crate::util::text;

/// Undetermined points are bridged if their neighbours' frequencies are within this ratio.
const WIDEST_GAP: f64 = 1.25;
/// A negative loss of up to this share of the value is measurement error. So is one within three uncertainties.
const SPURIOUS_GAIN: f64 = 0.1;

/// ε and μ, or their standard uncertainties.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Constants {
    /// ε′ and ε″.
    pub permittivity: Relative,
    /// μ′ and μ″.
    pub permeability: Relative,
}

/// Why a sweep does not determine the material at a frequency. It prints as the reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Undetermined {
    /// The specimen is a whole number of half waves thick, so it hardly reflects.
    Resonance,
    /// The transmission is lost in the noise.
    Opaque,
    /// The reflection is too near a metal's to tell ε from μ.
    Reflective,
    /// The specimen is too small a part of a wavelength.
    Thin,
    /// The tolerances of the thickness and the holder swamp the result.
    Tolerances,
    /// The sweep does not show how many wavelengths thick the specimen is.
    Ambiguous,
    /// The line carries no wave at this frequency.
    BelowCutoff,
    /// No passive material gives these S-parameters.
    NoSolution,
    /// The material's table has no values here.
    Missing,
}

impl fmt::Display for Undetermined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Resonance => "a half-wave resonance: take the specimen as non-magnetic or cut it thinner",
            Self::Opaque => "too opaque to pass a signal: cut the specimen thinner",
            Self::Reflective => "too reflective to tell ε from μ: take the specimen as non-magnetic",
            Self::Thin => "too thin for this frequency: use a thicker specimen or take it as non-magnetic",
            Self::Tolerances => "swamped by the tolerances of the thickness and the holder",
            Self::Missing => "its table has no values there",
            Self::Ambiguous => "an unknown number of wavelengths thick: give an estimate of ε′·μ′",
            Self::BelowCutoff => "not above the line's cut-off",
            Self::NoSolution => "no passive material gives these S-parameters: check the geometry and the calibration",
        })
    }
}

/// One frequency of a [`MeasuredMaterial`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct MaterialPoint {
    /// The frequency.
    pub frequency_hz: f64,
    /// ε and μ, or why there are none. Noise can make a small loss negative.
    pub value: Result<Constants, Undetermined>,
    /// The standard uncertainty of each of the four numbers, if it is known.
    pub uncertainty: Option<Constants>,
}

/// ε and μ against frequency, [extracted](super::Extraction) from a sweep or read from a table.
///
/// As a [`Permittivity`] it interpolates, and declines outside its band and in a wide gap of
/// undetermined points. A loss that measurement error has made negative counts as 0 there.
///
/// ```
/// use emishield::io::Export;
/// use emishield::physics::{Layer, Stack};
///
/// let material = Export::parse("Frequency (GHz),e',e'',u',u''\n8,12,4,1.2,0.4\n12,10,4,1.0,0.4\n")?.material()?;
/// let wall = Stack::new([Layer::slab(0.02, material)]);
/// approx::assert_abs_diff_eq!(wall.se_db(10e9)?, 48.786, epsilon = 1e-3);
/// assert!(wall.se_db(2.4e9).is_err());
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Unchecked")
)]
pub struct MeasuredMaterial {
    points: Vec<MaterialPoint>,
    notes: Vec<String>,
}

/// A [`MeasuredMaterial`] as it is read, before its checks.
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
struct Unchecked {
    points: Vec<MaterialPoint>,
    notes: Vec<String>,
}

impl TryFrom<Unchecked> for MeasuredMaterial {
    type Error = crate::Error;

    fn try_from(Unchecked { mut points, notes }: Unchecked) -> Result<Self> {
        ensure!(!points.is_empty(), TooFewSamples, "a material needs at least 1 point");
        for (number, point) in (1..).zip(&points) {
            let check = |value: Constants| {
                value
                    .permittivity
                    .checked("permittivity")
                    .and(value.permeability.checked("permeability"))
            };
            let checked = not_negative(point.frequency_hz, "the frequency")
                .and(point.value.ok().map(check).transpose());
            checked.map_err(|error| error.at(format_args!("point {number}")))?;
        }
        points.sort_by(|a, b| a.frequency_hz.total_cmp(&b.frequency_hz));
        ensure!(
            points.is_sorted_by(|a, b| a.frequency_hz < b.frequency_hz),
            InvalidData,
            "a material has one value at each frequency"
        );
        Ok(Self { points, notes })
    }
}

impl MeasuredMaterial {
    /// From each frequency's values, in any order.
    pub fn new(values: impl IntoIterator<Item = (f64, Constants)>) -> Result<Self> {
        let point = |(frequency_hz, value)| MaterialPoint {
            frequency_hz,
            value: Ok(value),
            uncertainty: None,
        };
        Self::of_points(values.into_iter().map(point).collect(), Vec::new())
    }

    pub(crate) fn of_points(points: Vec<MaterialPoint>, notes: Vec<String>) -> Result<Self> {
        Unchecked { points, notes }.try_into()
    }

    /// Every point, in rising order of frequency.
    pub fn points(&self) -> &[MaterialPoint] {
        &self.points
    }

    /// The frequencies at which it was determined.
    pub fn frequencies_hz(&self) -> Vec<f64> {
        self.determined().map(|(frequency_hz, _)| frequency_hz).collect()
    }

    /// What the extraction found out about the holder, and cautions.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(super) fn determined(&self) -> impl Iterator<Item = (f64, Constants)> + Clone {
        self.points.iter().filter_map(|point| Some((point.frequency_hz, point.value.ok()?)))
    }

    fn constants_at(&self, frequency_hz: f64) -> Result<Constants> {
        let ghz = |hz: f64| text::number(hz / 1e9);
        let [first, last] =
            [self.points[0], self.points[self.points.len() - 1]].map(|point| point.frequency_hz);
        ensure!(
            frequency_hz >= first * (1.0 - SAME_FREQUENCY)
                && frequency_hz <= last * (1.0 + SAME_FREQUENCY),
            Declined,
            "{} GHz is outside this material's band of {} to {} GHz",
            ghz(frequency_hz),
            ghz(first),
            ghz(last)
        );
        let next = self
            .points
            .partition_point(|point| point.frequency_hz < frequency_hz * (1.0 - SAME_FREQUENCY))
            .min(self.points.len() - 1);
        let is_exact = self.points[next].frequency_hz <= frequency_hz * (1.0 + SAME_FREQUENCY);
        let previous = if is_exact { next } else { next - 1 };
        let below = self.points[..=previous].iter().rfind(|point| point.value.is_ok());
        let above = self.points[next..].iter().find(|point| point.value.is_ok());
        let reason = self.points[previous].value.and(self.points[next].value).err();
        let neighbours = below.zip(above).filter(|(below, above)| {
            reason.is_none() || above.frequency_hz <= WIDEST_GAP * below.frequency_hz
        });
        let Some((below, above)) = neighbours else {
            let reason = reason.expect("only an undetermined point lacks neighbours");
            return Err(error!(
                Declined,
                "the material was not determined at {} GHz ({reason})",
                ghz(frequency_hz)
            ));
        };
        let span_hz = above.frequency_hz - below.frequency_hz;
        let share = if span_hz > 0.0 { (frequency_hz - below.frequency_hz) / span_hz } else { 0.0 };
        let (below, above) = (below.passive()?, above.passive()?);
        let between = |below: Relative, above: Relative| {
            Relative::of(below.complex() + share * (above.complex() - below.complex()))
        };
        let value = Constants {
            permittivity: between(below.permittivity, above.permittivity),
            permeability: between(below.permeability, above.permeability),
        };
        Ok(value.without_gain())
    }
}

impl Constants {
    fn without_gain(self) -> Self {
        let clipped = |value: Relative| Relative { loss: value.loss.max(0.0), ..value };
        if self.permittivity.is_passive_with(self.permeability) {
            return self;
        }
        Self { permittivity: clipped(self.permittivity), permeability: clipped(self.permeability) }
    }
}

impl MaterialPoint {
    /// Whether the value has more gain than measurement error explains.
    pub(super) fn has_gain(&self) -> bool {
        let Ok(Constants { permittivity, permeability }) = self.value else { return false };
        let exceeds = |value: Relative, uncertainty: Option<Relative>| {
            -value.loss
                > (SPURIOUS_GAIN * value.real.abs())
                    .max(3.0 * uncertainty.map_or(0.0, |own| own.loss))
        };
        !permittivity.is_passive_with(permeability)
            && (exceeds(permittivity, self.uncertainty.map(|own| own.permittivity))
                || exceeds(permeability, self.uncertainty.map(|own| own.permeability)))
    }

    fn passive(&self) -> Result<Constants> {
        let gain = || {
            error!(
                InvalidData,
                "the material has gain at {} GHz; write ε′ - jε″ with ε″ of 0 or more",
                text::number(self.frequency_hz / 1e9)
            )
        };
        self.value.ok().filter(|_| !self.has_gain()).ok_or_else(gain)
    }
}

impl Permittivity for MeasuredMaterial {
    fn at(&self, frequency_hz: f64) -> Result<Relative> {
        Ok(self.constants_at(frequency_hz)?.permittivity)
    }

    fn permeability_at(&self, frequency_hz: f64) -> Result<Relative> {
        Ok(self.constants_at(frequency_hz)?.permeability)
    }
}
