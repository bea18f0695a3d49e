//! SE against frequency, and its values at a frequency or over a band.

use std::ops::RangeInclusive;

use crate::Result;
use crate::error::ensure;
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
    /// |S11|, if it was measured.
    pub reflection: Option<f64>,
    /// The sample standard deviation of SE, in a [mean](Sweep::mean) of repeats.
    pub spread_db: Option<f64>,
    /// The SE is within 6 dB of what the set-up can measure, so the true SE may be higher.
    pub at_noise_floor: bool,
}

impl Point {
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

/// One specimen's SE at one or more frequencies, in rising order.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Unchecked")
)]
pub struct Sweep {
    pub(super) points: Vec<Point>,
}

/// A [`Sweep`] as it is read, before its checks.
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
struct Unchecked {
    points: Vec<Point>,
}

impl TryFrom<Unchecked> for Sweep {
    type Error = crate::Error;

    fn try_from(Unchecked { points }: Unchecked) -> Result<Self> {
        let frequencies_hz: Vec<_> = points.iter().map(|point| point.frequency_hz).collect();
        Self::with_reflections(
            &frequencies_hz,
            points.iter().map(|point| (point.se_db, point.reflection)),
        )?;
        ensure!(frequencies_hz.is_sorted(), InvalidData, "a sweep's frequencies must rise");
        ensure!(
            points.iter().filter_map(|point| point.spread_db).all(|spread| spread >= 0.0),
            InvalidData,
            "a spread cannot be negative"
        );
        Ok(Self { points })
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
    pub(crate) fn with_reflections(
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
        ensure!(!frequencies_hz.is_empty(), TooFewSamples, "a sweep needs at least 1 point");
        let mut points = Vec::with_capacity(frequencies_hz.len());
        for (number, (&frequency_hz, (se_db, reflection))) in
            (1..).zip(frequencies_hz.iter().zip(values))
        {
            let in_bounds = |value: f64| (0.0..=limits::MAGNITUDE).contains(&value);
            ensure!(
                in_bounds(frequency_hz),
                InvalidData,
                "point {number}: the frequency must be finite and not negative, not {frequency_hz}"
            );
            ensure!(
                in_bounds(se_db.abs()),
                InvalidData,
                "point {number}, at {} Hz: the SE is {se_db}; |S21| must be finite and above 0",
                text::number(frequency_hz)
            );
            ensure!(
                reflection.is_none_or(in_bounds),
                InvalidData,
                "point {number}: |S11| must be finite and not negative"
            );
            points.push(Point {
                frequency_hz,
                se_db,
                reflection,
                spread_db: None,
                at_noise_floor: false,
            });
        }
        points.sort_by(|a, b| a.frequency_hz.total_cmp(&b.frequency_hz));
        Ok(Self { points })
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
        Ok(Self { points })
    }

    /// The part in a band, with a point at each end. The sweep must cover the band.
    pub fn band(&self, band_hz: RangeInclusive<f64>) -> Result<Self> {
        ensure!(!band_hz.is_empty(), InvalidSetting, "the band {band_hz:?} is empty");
        let start = self.at(*band_hz.start())?;
        let end = self.at(*band_hz.end())?;
        let inside = self.points.iter().filter(|point| band_hz.contains(&point.frequency_hz));
        let mut points: Vec<_> = [start].iter().chain(inside).chain([&end]).copied().collect();
        points.dedup();
        Ok(Self { points })
    }

    /// The point of least SE.
    pub fn least(&self) -> Point {
        self.points.iter().fold(self.points[0], |least, &point| {
            if point.se_db < least.se_db { point } else { least }
        })
    }

    /// The mean SE in dB over frequency, by trapezoids, so that the spacing of the points does not matter.
    pub fn mean_se_db(&self) -> f64 {
        let width = self.points[self.points.len() - 1].frequency_hz - self.points[0].frequency_hz;
        if width == 0.0 {
            return self.points.iter().map(|point| point.se_db).sum::<f64>()
                / self.points.len() as f64;
        }
        self.points
            .windows(2)
            .map(|two| {
                two[0].se_db.midpoint(two[1].se_db) * (two[1].frequency_hz - two[0].frequency_hz)
            })
            .sum::<f64>()
            / width
    }
}
