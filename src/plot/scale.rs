//! An axis: linear, logarithmic or a list of names.

use super::label::label;
use crate::dataset::Column;
use crate::util::span::{is_constant, span};
use crate::util::text;

/// The most names that an axis shows.
const NAMES: usize = 60;

#[derive(Clone, Debug, Default)]
pub(super) struct Scale {
    pub(super) label: String,
    /// The names at 0, 1, 2 and so on.
    pub(super) names: Vec<String>,
    /// Whether it is logarithmic, if the values are positive and span more than a factor of 20.
    pub(super) logarithmic: bool,
    /// The values at its ends, if they do not follow from the data.
    pub(super) limits: Option<[f64; 2]>,
    /// Whether bars stand on it, so that there is no margin below 0.
    pub(super) starts_at_zero: bool,
}

impl Scale {
    pub(super) fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    pub(super) fn logarithmic(label: impl Into<String>) -> Self {
        Self { logarithmic: true, ..Self::linear(label) }
    }

    pub(super) fn of(column: &Column) -> Self {
        Self { names: column.levels().to_vec(), ..Self::linear(label(column)) }
    }

    /// The axis with room for these values.
    pub(super) fn fitted(&self, values: impl Iterator<Item = f64>) -> Axis<'_> {
        let of_data = || {
            Some(span(values)).filter(|[least, greatest]| least <= greatest).unwrap_or([0.0, 1.0])
        };
        let [least, greatest] = self.limits.unwrap_or_else(of_data);
        let mut axis = Axis {
            scale: self,
            logarithmic: self.logarithmic && least > 0.0 && greatest > 20.0 * least,
            ends: [0.0; 2],
        };
        let [low, high] = [least, greatest].map(|value| axis.position(value).clamp(-1e300, 1e300));
        let margin = if is_constant(low * 1e-3 + high * 0.999, high) {
            0.1 * high.abs().max(1.0)
        } else if self.limits.is_some() {
            0.0
        } else {
            0.04 * (high - low)
        };
        axis.ends = match self.names.len() {
            count if count > 0 && self.limits.is_none() => [-0.6, count as f64 - 0.4],
            _ if self.starts_at_zero && low == 0.0 => [low, high + margin],
            _ => [low - margin, high + margin],
        };
        axis
    }
}

/// A scale with its ends.
pub(super) struct Axis<'a> {
    scale: &'a Scale,
    logarithmic: bool,
    /// As [`Self::position`] gives them.
    ends: [f64; 2],
}

impl Axis<'_> {
    fn position(&self, value: f64) -> f64 {
        if self.logarithmic { value.max(f64::MIN_POSITIVE).log10() } else { value }
    }

    /// Where a value lies, from 0 to 1 if it is inside.
    pub(super) fn share(&self, value: f64) -> f64 {
        ((self.position(value) - self.ends[0]) / (self.ends[1] - self.ends[0])).clamp(-1e3, 1e3)
    }

    /// About so many round values, each as its share and its text.
    pub(super) fn ticks(&self, count: f64) -> Vec<(f64, String)> {
        let names = &self.scale.names;
        let ticks: Vec<_> = if names.is_empty() {
            self.round_values(count)
                .into_iter()
                .map(|value| (value, text::exact(text::rounded(value + 0.0, 12)).replace('-', "−")))
                .collect()
        } else {
            (0..names.len())
                .step_by(names.len().div_ceil(NAMES))
                .map(|place| (place as f64, super::label::shortened(&names[place])))
                .collect()
        };
        ticks
            .into_iter()
            .map(|(value, text)| (self.share(value), text))
            .filter(|(share, _)| (-1e-9..=1.0 + 1e-9).contains(share))
            .collect()
    }

    fn round_values(&self, count: f64) -> Vec<f64> {
        let [low, high] = self.ends;
        if self.logarithmic {
            let steps: &[f64] =
                if 3.0 * (high - low) < count + 2.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
            let decades = (low.floor() as i32..=high.ceil() as i32)
                .step_by(1 + ((high - low) / (count + 2.0)) as usize);
            return decades
                .flat_map(|decade| steps.iter().map(move |step| step * 10f64.powi(decade)))
                .collect();
        }
        let least_step = (high - low) / count.max(2.0);
        let decade = 10f64.powf(least_step.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|step| step * decade)
            .find(|&step| step >= least_step)
            .unwrap_or(10.0 * decade);
        (0..=count.max(2.0) as u32 + 1)
            .map(|tick| ((low / step).floor() + f64::from(tick)) * step)
            .collect()
    }
}
