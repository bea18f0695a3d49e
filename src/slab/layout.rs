//! How the physical learner reads a row.

use super::formula::Points;
use super::properties::LogRange;
use super::terms::Terms;
use crate::numeric::kernel::Eight;
use crate::physics::Incidence;

/// The thickness or the frequency among a row's inputs.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Axis {
    pub(super) input: usize,
    /// The size of its unit, in metres or hertz.
    pub(super) unit: f64,
    pub(super) measured: LogRange,
}

impl Axis {
    pub(super) fn of(&self, row: &[f64]) -> f64 {
        row[self.input] * self.unit
    }
}

/// A row's thickness and frequency, and the terms of its mix.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Layout {
    pub(super) thickness: Axis,
    pub(super) frequency: Axis,
    #[serde(flatten)]
    pub(super) terms: Terms,
}

impl Layout {
    /// Of up to eight rows.
    pub(super) fn points(&self, rows: &[&[f64]], incidence: Incidence) -> Points {
        let along = |axis: &Axis| (Eight::of_each(rows, |row| axis.of(row)), axis.measured);
        Points::new(along(&self.frequency), along(&self.thickness), incidence)
    }

    /// Whether two rows differ only in their thickness and frequency.
    pub(super) fn have_one_mix(&self, a: &[f64], b: &[f64]) -> bool {
        let is_of_the_point =
            |input| input == self.frequency.input || input == self.thickness.input;
        (0..a.len()).all(|input| a[input] == b[input] || is_of_the_point(input))
    }
}

/// What was worked out for the last mix. A sweep repeats its mix, so that serves many rows.
pub(super) struct LastMix<'a, T>(pub(super) Option<(&'a [f64], T)>);

impl<'a, T> LastMix<'a, T> {
    pub(super) fn get(
        &mut self,
        layout: &Layout,
        row: &'a [f64],
        work_out: impl FnOnce() -> T,
    ) -> &T {
        self.0.take_if(|(earlier, _)| !layout.have_one_mix(earlier, row));
        &self.0.get_or_insert_with(|| (row, work_out())).1
    }
}
