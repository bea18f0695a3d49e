//! SE against frequency, and its values at a frequency or over a band.

use std::ops::RangeInclusive;

use super::spectrum::mean_by_trapezoids;
use crate::Result;
use crate::error::{ensure, error};
use crate::physics::{PowerSplit, positive};
use crate::util::{limits, text};

/// Frequencies that differ by less than this share are the same, as files round them.
pub(super) const SAME_FREQUENCY: f64 = 1e-9;

/// One frequency of a [`Sweep`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Point {
    /// The frequency.
    pub frequency_hz: f64,
    /// -20·log|S21| (Eq. 7 of both papers, with attenuation positive).
    pub se_db: f64,
    /// The phase of S21, if it was measured.
    pub phase_deg: Option<f64>,
    /// |S11|, if it was measured.
    pub reflection: Option<f64>,
    /// The sample standard deviation of SE, in a [mean](Sweep::mean) of repeats.
    pub spread_db: Option<f64>,
    /// The SE is within 6 dB of what the set-up can measure, so the true SE may be higher.
    pub at_noise_floor: bool,
}

impl Point {
    pub(crate) fn new(frequency_hz: f64, se_db: f64) -> Self {
        Self {
            frequency_hz,
            se_db,
            phase_deg: None,
            reflection: None,
            spread_db: None,
            at_noise_floor: false,
        }
    }

    fn check(&self) -> Result<()> {
        let Self { frequency_hz, se_db, .. } = *self;
        let in_bounds = |value: f64| (0.0..=limits::MAGNITUDE).contains(&value);
        ensure!(
            in_bounds(frequency_hz),
            InvalidData,
            "the frequency must be finite and not negative, not {frequency_hz}"
        );
        ensure!(
            in_bounds(se_db.abs()),
            InvalidData,
            "at {} Hz the SE is {se_db}; |S21| must be finite and above 0",
            text::number(frequency_hz)
        );
        ensure!(
            self.reflection.is_none_or(in_bounds),
            InvalidData,
            "|S11| must be finite and not negative"
        );
        ensure!(
            self.phase_deg.is_none_or(|phase| in_bounds(phase.abs())),
            InvalidData,
            "the phase must be finite"
        );
        ensure!(self.spread_db.is_none_or(in_bounds), InvalidData, "a spread cannot be negative");
        Ok(())
    }

    /// 20·log|S11| (textile Eq. 8).
    pub fn reflection_db(&self) -> Option<f64> {
        self.reflection
            .filter(|&reflection| reflection > 0.0)
            .map(|reflection| 20.0 * reflection.log10())
    }

    /// Where the power went, if the reflection was measured.
    pub fn power_split(&self) -> Option<PowerSplit> {
        self.reflection.map(|reflection| {
            PowerSplit::new(self.se_db, reflection * reflection, 1.0 - reflection * reflection)
        })
    }
}

/// The powers received at each frequency, in any one linear unit, named so that they cannot be swapped.
#[derive(Clone, Copy, Debug)]
pub struct Powers<'a> {
    /// With the holder empty.
    pub without_specimen: &'a [f64],
    /// With the specimen in place.
    pub with_specimen: &'a [f64],
}

/// One specimen's SE at one or more frequencies, in rising order. None is repeated.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Unchecked")
)]
pub struct Sweep {
    pub(super) points: Vec<Point>,
    pub(crate) references_ohm: Option<[f64; 2]>,
    pub(crate) notes: Vec<String>,
}

/// A [`Sweep`] as it is read, before its checks.
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
struct Unchecked {
    points: Vec<Point>,
    references_ohm: Option<[f64; 2]>,
    #[cfg_attr(feature = "serde", serde(default))]
    notes: Vec<String>,
}

impl TryFrom<Unchecked> for Sweep {
    type Error = crate::Error;

    fn try_from(Unchecked { points, references_ohm, notes }: Unchecked) -> Result<Self> {
        let is_rising = points.is_sorted_by_key(|point| point.frequency_hz);
        let sweep = Self::of_points(points)?;
        ensure!(is_rising, InvalidData, "a sweep's frequencies must rise");
        Ok(Self { references_ohm, notes, ..sweep })
    }
}

impl Sweep {
    /// From SE at frequencies in any order.
    pub fn new(frequencies_hz: &[f64], se_db: &[f64]) -> Result<Self> {
        Self::with_reflections(frequencies_hz, se_db.iter().map(|&se_db| (se_db, None)))
    }

    /// From S21 in dB, which is negative for a shield.
    pub fn from_s21_db(frequencies_hz: &[f64], s21_db: &[f64]) -> Result<Self> {
        Self::with_reflections(frequencies_hz, s21_db.iter().map(|s21_db| (0.0 - s21_db, None)))
    }

    /// From the linear magnitudes of S11 and S21.
    pub fn from_magnitudes(frequencies_hz: &[f64], s11: &[f64], s21: &[f64]) -> Result<Self> {
        ensure!(
            s11.len() == s21.len(),
            InvalidData,
            "there are {} values of S11 and {} of S21",
            s11.len(),
            s21.len()
        );
        Self::with_reflections(
            frequencies_hz,
            s21.iter().zip(s11).map(|(s21, &s11)| (0.0 - 20.0 * s21.log10(), Some(s11))),
        )
    }

    /// From two received powers: 10·log(without/with).
    pub fn from_powers(frequencies_hz: &[f64], powers: Powers<'_>) -> Result<Self> {
        let Powers { without_specimen, with_specimen } = powers;
        ensure!(
            without_specimen.len() == with_specimen.len(),
            InvalidData,
            "there are {} powers without the specimen and {} with it",
            without_specimen.len(),
            with_specimen.len()
        );
        let level = |power: f64| {
            positive(power, "a power (linear, not dBm)").map(|power| 10.0 * power.log10())
        };
        let se_db = without_specimen
            .iter()
            .zip(with_specimen)
            .map(|(&without, &with)| Ok(level(without)? - level(with)?));
        Self::new(frequencies_hz, &se_db.collect::<Result<Vec<_>>>()?)
    }

    /// From each frequency's SE and |S11|.
    fn with_reflections(
        frequencies_hz: &[f64],
        values: impl ExactSizeIterator<Item = (f64, Option<f64>)>,
    ) -> Result<Self> {
        ensure!(
            frequencies_hz.len() == values.len(),
            InvalidData,
            "there are {} frequencies and {} values",
            frequencies_hz.len(),
            values.len()
        );
        let point = |(&hz, (se_db, reflection))| Point { reflection, ..Point::new(hz, se_db) };
        Self::of_points(frequencies_hz.iter().zip(values).map(point).collect())
    }

    pub(crate) fn of_points(mut points: Vec<Point>) -> Result<Self> {
        ensure!(!points.is_empty(), TooFewSamples, "a sweep needs at least 1 point");
        for (number, point) in (1..).zip(&points) {
            point.check().map_err(|error| error.at(format_args!("point {number}")))?;
        }
        points.sort_by(|a, b| a.frequency_hz.total_cmp(&b.frequency_hz));
        if let Some(two) = points.windows(2).find(|two| two[0].frequency_hz == two[1].frequency_hz)
        {
            return Err(error!(
                InvalidData,
                "{} Hz comes twice, and one sweep never repeats a frequency; make a sweep of each repeat",
                text::exact(two[0].frequency_hz)
            ));
        }
        Ok(Self { points, references_ohm: None, notes: Vec::new() })
    }

    /// Other points of the same measurement.
    pub(super) fn with_points(&self, points: Vec<Point>) -> Self {
        Self { points, references_ohm: self.references_ohm, notes: self.notes.clone() }
    }

    /// What its reader had to assume, such as that a bare `S21` is in dB.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The reference impedances of the source port and the receiving one, if its file gave them.
    pub fn reference_impedances_ohm(&self) -> Option<[f64; 2]> {
        self.references_ohm
    }

    /// The points, of which there is at least one.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// The points' frequencies.
    pub fn frequencies_hz(&self) -> Vec<f64> {
        self.points.iter().map(|point| point.frequency_hz).collect()
    }

    /// The value at a frequency inside the sweep. Magnitudes are interpolated, so phase cannot
    /// make a false null.
    pub fn at(&self, frequency_hz: f64) -> Result<Point> {
        let first = self.points[0].frequency_hz;
        let last = self.points[self.points.len() - 1].frequency_hz;
        ensure!(
            frequency_hz >= first * (1.0 - SAME_FREQUENCY)
                && frequency_hz <= last * (1.0 + SAME_FREQUENCY),
            Declined,
            "{} Hz is outside the sweep, which runs from {} to {} Hz",
            text::number(frequency_hz),
            text::number(first),
            text::number(last)
        );
        let next = self.points.partition_point(|point| point.frequency_hz < frequency_hz.min(last));
        let below = self.points[next.saturating_sub(1)];
        let above = self.points[next];
        if next == 0 || above.frequency_hz <= frequency_hz {
            return Ok(Point { frequency_hz, ..above });
        }
        let share = (frequency_hz - below.frequency_hz) / (above.frequency_hz - below.frequency_hz);
        let between = |below: f64, above: f64| below + share * (above - below);
        let least = below.se_db.min(above.se_db);
        let magnitude = |point: Point| 10f64.powf((least - point.se_db) / 20.0);
        Ok(Point {
            frequency_hz,
            se_db: least - 20.0 * between(magnitude(below), magnitude(above)).log10(),
            phase_deg: below.phase_deg.zip(above.phase_deg).map(|(below, above)| {
                within_half_a_turn(below + share * within_half_a_turn(above - below))
            }),
            reflection: below
                .reflection
                .zip(above.reflection)
                .map(|(below, above)| between(below, above)),
            spread_db: below
                .spread_db
                .zip(above.spread_db)
                .map(|(below, above)| between(below, above)),
            at_noise_floor: below.at_noise_floor || above.at_noise_floor,
        })
    }

    /// The sweep at other frequencies inside it.
    pub fn resampled(&self, frequencies_hz: &[f64]) -> Result<Self> {
        ensure!(!frequencies_hz.is_empty(), TooFewSamples, "a sweep needs at least 1 point");
        let mut points = frequencies_hz
            .iter()
            .map(|&frequency_hz| self.at(frequency_hz))
            .collect::<Result<Vec<_>>>()?;
        points.sort_by(|a, b| a.frequency_hz.total_cmp(&b.frequency_hz));
        points.dedup();
        Ok(self.with_points(points))
    }

    /// The part in a band, with a point at each end. The sweep must cover the band.
    pub fn band(&self, band_hz: RangeInclusive<f64>) -> Result<Self> {
        ensure!(!band_hz.is_empty(), InvalidSetting, "the band {band_hz:?} is empty");
        let start = self.at(*band_hz.start())?;
        let end = self.at(*band_hz.end())?;
        let inside = self.points.iter().filter(|point| band_hz.contains(&point.frequency_hz));
        let mut points: Vec<_> = [start].iter().chain(inside).chain([&end]).copied().collect();
        points.dedup();
        Ok(self.with_points(points))
    }

    /// The point of least SE.
    pub fn least(&self) -> Point {
        self.points.iter().fold(self.points[0], |least, &point| {
            if point.se_db < least.se_db { point } else { least }
        })
    }

    /// The mean SE in dB over frequency, by trapezoids, so that the spacing of the points does not matter.
    pub fn mean_se_db(&self) -> f64 {
        mean_by_trapezoids(
            &self.points.iter().map(|point| (point.frequency_hz, point.se_db)).collect::<Vec<_>>(),
        )
    }
}

/// The same angle, from -180° to 180°.
pub(super) fn within_half_a_turn(angle_deg: f64) -> f64 {
    angle_deg - 360.0 * (angle_deg / 360.0).round()
}
