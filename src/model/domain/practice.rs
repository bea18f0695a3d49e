//! What a design must know of how the specimens were made and measured.

use crate::dataset::Checked;
use crate::physics::Fixture;

/// None of this makes a model decline to predict.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Practice {
    /// The inputs without a unit whose values were all whole.
    pub(crate) whole: Vec<usize>,
    /// The standard waveguide whose band the rows have, if no fixture was stated.
    pub(crate) possible_guide: Option<String>,
    /// Each input's median among the specimens, or nothing if that is not known.
    pub(crate) medians: Vec<f64>,
    /// How much lower the bound of a specimen's worst frequency is than that of the frequency that is
    /// predicted to be worst.
    pub(crate) dip: f64,
}

impl Practice {
    pub(super) fn of(data: &Checked<'_>) -> Self {
        let is_whole = |&input: &usize| {
            let column = &data.schema.inputs()[input];
            column.unit().is_none()
                && !column.is_category()
                && data.rows().all(|row| row[input] == (row[input] as i64) as f64)
        };
        let may_be_a_guide = !data.is_fixture_stated && data.schema.target().is_in_db();
        let possible_guide = data.schema.frequency().filter(|_| may_be_a_guide).and_then(|_| {
            let (input, hz) = data.schema.frequency_in_hz().ok()?;
            Fixture::guides_for(data.spans[input].map(|end| end * hz)).next()
        });
        Self {
            whole: (0..data.spans.len()).filter(is_whole).collect(),
            possible_guide: possible_guide.map(|guide| guide.to_string()),
            ..Self::default()
        }
    }

    /// Fails if the rows may be a waveguide's, as a good shield reads up to 4 dB above its wall there.
    #[cfg(feature = "train")]
    pub(crate) fn check_fixture(&self) -> crate::Result<()> {
        let Some(guide) = &self.possible_guide else { return Ok(()) };
        Err(crate::error::error!(
            InvalidSetting,
            "the model's band is that of {guide}, where a specimen shields more than its wall, and no fixture was stated; train it again with the fixture set, by `Dataset::with_fixture` or --fixture"
        ))
    }
}

#[cfg(feature = "train")]
impl super::Domain {
    /// Records where the specimens were, and how far their sweeps dip below their held-out `predictions`.
    pub(crate) fn with_experience(
        mut self,
        data: &crate::dataset::Dataset,
        predictions: &[f64],
    ) -> Self {
        use crate::dataset::{Samples, rows_by_label};
        use ndarray::Array1;
        /// The standard normal value that goes with the lower bound of a 90% interval.
        const DEVIATIONS: f64 = 1.645;

        let specimens = rows_by_label(&data.specimens());
        let median = |input: usize| {
            let mut values: Vec<_> =
                specimens.iter().map(|rows| data.row(rows[0])[input]).collect();
            *values.select_nth_unstable_by(specimens.len() / 2, f64::total_cmp).1
        };
        self.practice.medians = (0..self.ranges.len()).map(median).collect();

        let targets = data.targets();
        let shortfalls = |rows: &Vec<usize>| {
            let least = |of: &dyn Fn(usize) -> f64| {
                rows.iter().copied().min_by(|&a, &b| of(a).total_cmp(&of(b))).unwrap_or(0)
            };
            let [expected, found] = [least(&|row| predictions[row]), least(&|row| targets[row])];
            (predictions[expected] - targets[expected], predictions[expected] - targets[found])
        };
        let (there, anywhere): (Vec<_>, Vec<_>) = specimens.iter().map(shortfalls).unzip();
        let [there, anywhere] = [there, anywhere].map(|shortfalls| {
            let shortfalls = Array1::from(shortfalls);
            shortfalls.sum() / shortfalls.len() as f64 + DEVIATIONS * shortfalls.std(0.0)
        });
        self.practice.dip = (anywhere - there).max(0.0);
        self
    }
}
