//! Samples whose shapes and values have been checked, with the extent of each column.

use std::borrow::Cow;

use ndarray::{ArrayView, Dimension};

use super::{Samples, Schema};
use crate::Result;
use crate::error::{ensure, error};
use crate::numeric::kernel::spans;
use crate::physics::Fixture;
use crate::util::{limits, text};

/// What every learner starts from.
pub(crate) struct Checked<'a> {
    pub(crate) schema: &'a Schema,
    /// Row-major.
    pub(crate) inputs: Cow<'a, [f64]>,
    pub(crate) targets: Cow<'a, [f64]>,
    /// The least and greatest value of each input.
    pub(crate) spans: Vec<[f64; 2]>,
    pub(crate) target_span: [f64; 2],
    /// For each input, which of its levels occur.
    pub(crate) levels_seen: Vec<Vec<bool>>,
    pub(crate) fixture: Fixture,
    pub(crate) is_fixture_stated: bool,
}

impl<'a> Checked<'a> {
    pub(crate) fn new(samples: &'a dyn Samples) -> Result<Self> {
        let (schema, (rows, width)) = (samples.schema(), samples.inputs().dim());
        schema.check_width(width)?;
        let lengths = [
            ("targets", Some(samples.targets().len())),
            ("group labels", samples.groups().map(<[_]>::len)),
            ("source labels", samples.sources().map(<[_]>::len)),
        ];
        for (what, len) in lengths.map(|(what, len)| (what, len.unwrap_or(rows))) {
            ensure!(len == rows, InvalidData, "there are {rows} rows of inputs and {len} {what}");
        }
        let inputs = row_major(samples.inputs());
        let targets = row_major(samples.targets());
        let (spans, target_span) = (spans(&inputs, width), spans(&targets, 1)[0]);
        let levels_seen =
            schema.inputs().iter().map(|column| vec![false; column.levels().len()]).collect();
        let mut checked = Self {
            schema,
            inputs,
            targets,
            spans,
            target_span,
            levels_seen,
            fixture: samples.fixture(),
            is_fixture_stated: samples.is_fixture_stated(),
        };

        let in_bounds = |&[least, greatest]: &[f64; 2]| {
            least >= -limits::MAGNITUDE && greatest <= limits::MAGNITUDE
        };
        if !(checked.spans.iter().chain([&target_span]).all(in_bounds) && checked.mark_levels()) {
            checked.find_fault()?;
        }
        Ok(checked)
    }

    pub(crate) fn len(&self) -> usize {
        self.targets.len()
    }

    pub(crate) fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.inputs.chunks_exact(self.spans.len())
    }

    /// Fails unless there are at least `needed` rows.
    pub(crate) fn require(&self, needed: usize, purpose: impl std::fmt::Display) -> Result<()> {
        ensure!(
            self.len() >= needed,
            TooFewSamples,
            "{purpose} needs at least {needed} rows, and there are {}",
            self.len()
        );
        Ok(())
    }

    /// Notes the levels that occur, and says whether every value of a category is one.
    fn mark_levels(&mut self) -> bool {
        let categories =
            self.levels_seen.iter_mut().enumerate().filter(|(_, seen)| !seen.is_empty());
        for (input, seen) in categories {
            for &value in self.inputs.iter().skip(input).step_by(self.spans.len()) {
                match seen.get_mut(value as usize) {
                    Some(seen) if value as usize as f64 == value => *seen = true,
                    _ => return false,
                }
            }
        }
        true
    }

    #[cold]
    fn find_fault(&self) -> Result<()> {
        for (row, (inputs, target)) in self.rows().zip(self.targets.iter()).enumerate() {
            for (column, &value) in self.schema.columns().iter().zip(inputs.iter().chain([target]))
            {
                column
                    .check(value)
                    .map_err(|cause| error!(InvalidData, "row {}: {cause}", row + 1))?;
                ensure!(
                    value.abs() <= limits::MAGNITUDE,
                    TooLarge,
                    "row {}: {} = {} is past the limit of ±{:e}; change its unit",
                    row + 1,
                    column.name(),
                    text::number(value),
                    limits::MAGNITUDE
                );
            }
        }
        Ok(())
    }
}

/// An array's values in logical order, copied only if they are not held so.
pub(crate) fn row_major<D: Dimension>(array: ArrayView<'_, f64, D>) -> Cow<'_, [f64]> {
    match array.to_slice() {
        Some(values) => Cow::Borrowed(values),
        None => Cow::Owned(array.as_standard_layout().into_owned().into_raw_vec_and_offset().0),
    }
}
