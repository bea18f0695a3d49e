//! An axis: linear, logarithmic or a list of names.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

use crate::util::span::{is_constant, span};
use crate::util::text;

#[derive(Clone, Debug, Default)]
pub(super) struct Scale {
    pub(super) label: String,
    /// The names at 0, 1, 2 and so on.
    pub(super) names: Vec<String>,
    /// Whether it is logarithmic, if the values are positive and span more than a decade.
    logarithmic: bool,
    /// In the axis's own units.
    ends: [f64; 2],
}

impl Scale {
    pub(super) fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    pub(super) fn logarithmic(label: impl Into<String>) -> Self {
        Self { logarithmic: true, ..Self::linear(label) }
    }

    pub(super) fn of(column: &crate::dataset::Column) -> Self {
        Self { names: column.levels().to_vec(), ..Self::linear(column.label()) }
    }

    /// The axis with room for these values.
    pub(super) fn fitted(&self, values: impl Iterator<Item = f64>) -> Self {
        let [least, greatest] =
            Some(span(values)).filter(|[least, greatest]| least <= greatest).unwrap_or([0.0, 1.0]);
        let mut scale = Self {
            logarithmic: self.logarithmic && least > 0.0 && greatest > 10.0 * least,
            ..self.clone()
        };
        let [low, high] = [least, greatest].map(|value| scale.position(value).clamp(-1e300, 1e300));
        let pad = if is_constant(low * 1e-3 + high * 0.999, high) {
            0.1 * high.abs().max(1.0)
        } else {
            0.04 * (high - low)
        };
        scale.ends = if self.names.is_empty() {
            [low - pad, high + pad]
        } else {
            [-0.5, self.names.len() as f64 - 0.5]
        };
        scale
    }

    fn position(&self, value: f64) -> f64 {
        if self.logarithmic { value.log10() } else { value }
    }

    /// Where a value lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        (self.position(value) - self.ends[0]) / (self.ends[1] - self.ends[0])
    }
}

impl Ranged for Scale {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        start + (self.share(*value).clamp(-1.0, 2.0) * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let [low, high] = self.ends;
        if hint.max_num_points() == 0 {
            Vec::new()
        } else if !self.names.is_empty() {
            (0..self.names.len())
                .step_by(self.names.len().div_ceil(30))
                .map(|position| position as f64)
                .collect()
        } else if self.logarithmic {
            let steps: &[f64] = if high - low < 2.6 { &[1.0, 2.0, 5.0] } else { &[1.0] };
            let decades = (low.floor() as i32..=high as i32).step_by(1 + (high - low) as usize / 8);
            decades
                .flat_map(|decade| steps.iter().map(move |step| step * 10f64.powi(decade)))
                .filter(|&value| (0.0..=1.0).contains(&self.share(value)))
                .collect()
        } else {
            RangedCoordf64::from(low..high).key_points(hint)
        }
    }

    fn range(&self) -> Range<f64> {
        let [low, high] = self.ends.map(|end| if self.logarithmic { 10f64.powf(end) } else { end });
        low..high
    }
}

impl ValueFormatter<f64> for Scale {
    fn format_ext(&self, value: &f64) -> String {
        let is_zero = !self.logarithmic && value.abs() < 1e-9 * (self.ends[1] - self.ends[0]);
        self.names.get(*value as usize).map_or_else(
            || text::number(if is_zero { 0.0 } else { *value }),
            |name| text::printable(name, 24),
        )
    }
}
