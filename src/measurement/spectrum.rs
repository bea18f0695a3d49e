//! One quantity against frequency, and its mean over a band.

use std::ops::RangeInclusive;

use super::Quantity;
use super::sweep::SAME_FREQUENCY;
use crate::Result;
use crate::error::ensure;
use crate::util::text;

/// A [`Quantity`] of one [`Specimen`](super::Specimen), at the frequencies where it is defined.
#[derive(Clone, Debug, PartialEq)]
pub struct Spectrum {
    quantity: Quantity,
    frequencies_hz: Vec<f64>,
    values: Vec<f64>,
}

impl Spectrum {
    /// From rising frequencies, each with its value if it has one.
    pub(super) fn new(
        quantity: Quantity,
        points: impl Iterator<Item = (f64, Option<f64>)>,
    ) -> Result<Self> {
        let (frequencies_hz, values): (Vec<_>, Vec<_>) =
            points.filter_map(|(hz, value)| Some((hz, value?))).unzip();
        ensure!(!values.is_empty(), Declined, "{quantity} is defined at no frequency");
        Ok(Self { quantity, frequencies_hz, values })
    }

    /// What it holds.
    pub fn quantity(&self) -> Quantity {
        self.quantity
    }

    /// The frequencies, which rise. There is at least one.
    pub fn frequencies_hz(&self) -> &[f64] {
        &self.frequencies_hz
    }

    /// The value at each.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The first and the last frequency.
    pub fn band_hz(&self) -> RangeInclusive<f64> {
        self.frequencies_hz[0]..=self.frequencies_hz[self.frequencies_hz.len() - 1]
    }

    /// The mean over a band that it covers, by trapezoids, so that the spacing of the points does not matter.
    pub fn mean(&self, band_hz: RangeInclusive<f64>) -> Result<f64> {
        ensure!(!band_hz.is_empty(), InvalidSetting, "the band {band_hz:?} is empty");
        let (first, last) = self.band_hz().into_inner();
        ensure!(
            *band_hz.start() >= first * (1.0 - SAME_FREQUENCY)
                && *band_hz.end() <= last * (1.0 + SAME_FREQUENCY),
            Declined,
            "{} is known only from {} to {} GHz, and the band is {} to {} Hz",
            self.quantity,
            text::number(first / 1e9),
            text::number(last / 1e9),
            text::number(*band_hz.start()),
            text::number(*band_hz.end())
        );
        let [start, end] = [*band_hz.start(), *band_hz.end()].map(|hz| hz.clamp(first, last));
        let inside = self
            .frequencies_hz
            .iter()
            .copied()
            .zip(self.values.iter().copied())
            .filter(|&(hz, _)| start < hz && hz < end);
        let points: Vec<_> = [(start, self.at(start))]
            .into_iter()
            .chain(inside)
            .chain([(end, self.at(end))])
            .collect();
        Ok(mean_by_trapezoids(&points))
    }

    fn at(&self, frequency_hz: f64) -> f64 {
        let next = self.frequencies_hz.partition_point(|&hz| hz < frequency_hz);
        let Some(previous) = next.checked_sub(1) else { return self.values[0] };
        let share = (frequency_hz - self.frequencies_hz[previous])
            / (self.frequencies_hz[next] - self.frequencies_hz[previous]);
        self.values[previous] + share * (self.values[next] - self.values[previous])
    }
}

/// The mean of values at rising frequencies. There must be one.
pub(super) fn mean_by_trapezoids(points: &[(f64, f64)]) -> f64 {
    let [(first_hz, first), (last_hz, _)] = [points[0], points[points.len() - 1]];
    let area = |two: &[(f64, f64)]| {
        let [(low_hz, low), (high_hz, high)] = [two[0], two[1]];
        low.midpoint(high) * (high_hz - low_hz)
    };
    if last_hz > first_hz {
        points.windows(2).map(area).sum::<f64>() / (last_hz - first_hz)
    } else {
        first
    }
}
