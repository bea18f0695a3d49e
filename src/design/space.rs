//! Where a search may go: the bounds of each input.

use std::ops::RangeInclusive;

use crate::Result;
use crate::error::{ensure, error};
use crate::model::Predict;
use crate::util::text;

/// A design is given to this many significant digits of its value or, if that is less, of its range.
const DIGITS: i32 = 4;

/// What the caller allows one input.
#[derive(Clone, Debug)]
pub(super) enum Limit {
    Between(f64, f64),
    Level(String),
}

/// The frequencies that a design must hold over, in the model's unit.
#[derive(Clone, Copy)]
pub(super) struct Band {
    pub(super) input: usize,
    pub(super) ends: [f64; 2],
}

pub(super) struct Space {
    pub(super) bounds: Vec<[f64; 2]>,
    pub(super) band: Option<Band>,
    is_category: Vec<bool>,
}

impl Space {
    /// An input stays in its measured range, unless the caller's `limits` lead out of it.
    pub(super) fn new(
        model: &dyn Predict,
        band_hz: Option<&RangeInclusive<f64>>,
        limits: &[(String, Limit)],
    ) -> Result<Self> {
        let (schema, domain) = (model.schema(), model.domain());
        schema.check_width(domain.ranges.len())?;
        let band = band_hz.map(|band_hz| Band::new(model, band_hz)).transpose()?;
        let mut allowed = domain.ranges.clone();
        let mut bounds = domain.measured.clone();
        for (input, column) in
            schema.inputs().iter().enumerate().filter(|(_, column)| column.is_category())
        {
            // Rounding then gives each level the same room.
            allowed[input] = [-0.49, column.levels().len() as f64 - 0.51];
            bounds[input] = Some(allowed[input]);
        }
        for (name, limit) in limits {
            let input = schema.position(name)?;
            let column = &schema.inputs()[input];
            let [least, greatest] = match limit {
                Limit::Between(least, greatest) => [*least, *greatest],
                Limit::Level(level) => [column.level(level)?; 2],
            };
            ensure!(
                least <= greatest,
                InvalidSetting,
                "the bounds of {name}, {least} to {greatest}, are empty"
            );
            ensure!(
                band.is_none_or(|band| band.input != input),
                InvalidSetting,
                "{name} is set by the band, so it cannot be fixed or bounded too"
            );
            let [low, high] = allowed[input];
            ensure!(
                least <= high && greatest >= low,
                Declined,
                "{name} is held outside the range that is left for it, {} to {}",
                text::number(low),
                column.show(high)
            );
            allowed[input] = [least.max(low), greatest.min(high)];
            bounds[input] = Some(allowed[input]);
        }
        if let Some(Band { input, ends: [first, _] }) = band {
            bounds[input] = Some([first; 2]);
        }
        ensure!(
            schema
                .frequency()
                .is_none_or(|input| bounds[input].is_some_and(|[low, high]| low == high)),
            InvalidSetting,
            "the model depends on frequency, so the requirement needs a band"
        );
        let known = |(bounds, column): (Option<[f64; 2]>, &crate::dataset::Column)| {
            bounds.filter(|[low, high]| high - low < 1e300).ok_or_else(|| {
                error!(
                    InvalidSetting,
                    "the model has no measured range for {}; fix or bound it",
                    column.name()
                )
            })
        };
        Ok(Self {
            bounds: bounds.into_iter().zip(schema.inputs()).map(known).collect::<Result<_>>()?,
            band,
            is_category: schema.inputs().iter().map(|column| column.is_category()).collect(),
        })
    }

    /// The row that a point of the search stands for, with values short enough to print in full. So
    /// what is checked is what gets built.
    pub(super) fn row(&self, point: &[f64]) -> Vec<f64> {
        let printable = |(input, &value): (usize, &f64)| {
            let [low, high] = self.bounds[input];
            if self.is_category[input] {
                return value.round() + 0.0;
            }
            if value == low || value == high {
                return value;
            }
            let finer = (value.abs() / (high - low)).log10().ceil().clamp(0.0, 12.0) as i32;
            text::rounded(value, (DIGITS + finer) as usize).clamp(low, high)
        };
        point.iter().enumerate().map(printable).collect()
    }
}

impl Band {
    fn new(model: &dyn Predict, band_hz: &RangeInclusive<f64>) -> Result<Self> {
        let (input, unit_hz) = model.schema().frequency_in_hz()?;
        // Twelve digits undo the rounding of a change of unit, which could take an end out of the range.
        let [least, greatest] =
            [band_hz.start(), band_hz.end()].map(|hz| text::rounded(hz / unit_hz, 12));
        ensure!(
            least > 0.0 && least <= greatest && greatest.is_finite(),
            InvalidSetting,
            "the band must be finite, rising and above 0 Hz, not {band_hz:?}"
        );
        Ok(Self { input, ends: [least, greatest] })
    }
}
