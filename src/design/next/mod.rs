//! What to cast next.

mod extreme;
mod first;
mod meeting;

use std::fmt;
use std::ops::RangeInclusive;

use ndarray::Array2;

use super::Requirement;
use super::space::{Bounds, Limit, Space};
use crate::Result;
use crate::dataset::{Column, Samples, Schema, aligned, count_labels};
use crate::error::ensure;
use crate::model::{Interval, Predict};
use crate::util::span::span;
use crate::util::{limits, text};

/// The level of a suggestion's range.
const LEVEL: f64 = 0.9;

#[derive(Clone, Debug)]
enum Goal {
    /// 1 for the highest, and -1 for the lowest.
    Extreme(f64),
    Meeting(Box<Requirement>),
}

/// A goal, and the choice of the mixes that would do most for it.
///
/// An input that is neither fixed nor bounded stays in its measured range. Bounds and candidates may
/// lie beyond the data, even where the model would decline to predict.
///
/// ```
/// use emishield::{design::Next, prelude::*};
///
/// let data = Table::parse("fibre_pct,strength_mpa\n0,30\n0.2,35\n0.4,39\n0.6,42\n0.8,44\n")?.dataset("strength_mpa")?;
/// let model = GaussianProcess::trainer().fit(&data)?.model;
///
/// let batch = Next::highest().bound("fibre_pct", 0.0..=2.0).count(2).suggest(&model, &data)?;
/// assert!(batch[0].row[0] > 0.8 && batch[0].row != batch[1].row);
/// assert!(batch[0].range.unwrap().upper > 44.0);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Next {
    goal: Goal,
    count: usize,
    limits: Vec<(String, Limit)>,
    band_hz: Option<RangeInclusive<f64>>,
    candidates: Option<Array2<f64>>,
}

/// One mix to cast. It prints as one line.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// The inputs, at the frequency that is worst for the goal.
    pub row: Vec<f64>,
    /// What they are.
    pub columns: Vec<Column>,
    /// Its position among the candidates, counted from 0, if there were any.
    pub candidate: Option<usize>,
    /// The prediction with its 90% interval. A first plan has none.
    pub range: Option<Interval>,
    /// Why it was chosen.
    pub reason: String,
}

/// The rows that are still on offer, each with its position among the caller's.
struct Candidates {
    rows: Vec<Vec<f64>>,
    positions: Vec<usize>,
}

impl Candidates {
    /// Takes a row off the list, with any copies of it, and gives its position.
    fn take(&mut self, row: &[f64]) -> usize {
        let position = self.positions
            [self.rows.iter().position(|own| own == row).expect("it was chosen from these")];
        (self.rows, self.positions) =
            self.rows.drain(..).zip(self.positions.drain(..)).filter(|(own, _)| own != row).unzip();
        position
    }
}

impl Next {
    /// For the highest value of the target. Over a band, the worst frequency counts.
    pub fn highest() -> Self {
        Self::new(Goal::Extreme(1.0))
    }

    /// For the lowest.
    pub fn lowest() -> Self {
        Self::new(Goal::Extreme(-1.0))
    }

    /// For meeting a requirement at the least cost. Its band, bounds and other limits apply.
    pub fn meeting(requirement: Requirement) -> Self {
        Self::new(Goal::Meeting(Box::new(requirement)))
    }

    fn new(goal: Goal) -> Self {
        Self { goal, count: 1, limits: Vec::new(), band_hz: None, candidates: None }
    }

    /// Sets the size of the batch. The default is 1.
    pub fn count(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// Fixes an input.
    pub fn fix(self, input: &str, value: f64) -> Self {
        self.bound(input, value..=value)
    }

    /// Fixes a category.
    pub fn fix_level(mut self, input: &str, level: &str) -> Self {
        self.limits.push((input.to_owned(), Limit::Level(level.to_owned())));
        self
    }

    /// Keeps an input within bounds.
    pub fn bound(mut self, input: &str, bounds: RangeInclusive<f64>) -> Self {
        self.limits.push((input.to_owned(), Limit::Between(*bounds.start(), *bounds.end())));
        self
    }

    /// Sets the band. For the highest or the lowest value, the default is the measured one.
    pub fn band_hz(self, band_hz: RangeInclusive<f64>) -> Self {
        Self { band_hz: Some(band_hz), ..self }
    }

    /// Chooses among these rows of the model's inputs, such as `Table::mixes` gives. Their
    /// frequency is ignored, and so is a row outside any bounds.
    pub fn among(self, candidates: Array2<f64>) -> Self {
        Self { candidates: Some(candidates), ..self }
    }

    /// The batch, best first, from a model with intervals and the samples that it learnt from. It is
    /// shorter than was asked for only if there are no more distinct mixes.
    pub fn suggest(&self, model: &dyn Predict, samples: &dyn Samples) -> Result<Vec<Suggestion>> {
        self.check_count()?;
        model.bounds(&[], LEVEL, &mut [])?;
        match &self.goal {
            Goal::Extreme(sign) => {
                self.towards_extreme(model, &aligned(samples, model.schema())?, *sign)
            }
            Goal::Meeting(requirement) => {
                self.towards_meeting(model, requirement, count_labels(&samples.specimens()))
            }
        }
    }

    /// A plan for a laboratory with no specimens yet, spread evenly through the bounds or among the candidates.
    ///
    /// ```
    /// use emishield::{design::Next, prelude::*};
    ///
    /// let schema = Schema::new(["fibre_pct", "thickness_mm", "frequency_ghz"], "se_db")?;
    /// let plan = Next::highest().bound("fibre_pct", 0.0..=2.0).bound("thickness_mm", 5.0..=25.0).count(5).first_plan(&schema)?;
    /// let mut loadings: Vec<_> = plan.iter().map(|mix| mix.row[0]).collect();
    /// loadings.sort_by(f64::total_cmp);
    /// assert_eq!(loadings, [0.0, 0.5, 1.0, 1.5, 2.0]);
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn first_plan(&self, schema: &Schema) -> Result<Vec<Suggestion>> {
        self.check_count()?;
        let mut space = Space::of_schema(schema);
        if let Goal::Meeting(requirement) = &self.goal {
            space.limit(&requirement.limits)?;
        }
        space.limit(&self.limits)?;
        if let Some(frequency) = space.frequency.filter(|&input| !space.is_limited(input)) {
            space.hold_frequency(frequency, 0.0)?;
        }
        let (bounds, candidates) = self.choices(&mut space)?;
        if let Some(input) = schema.thickness() {
            let [thinnest, _] = bounds.ranges[input];
            ensure!(
                thinnest > 0.0,
                InvalidSetting,
                "{} must stay above 0, and may be {thinnest}",
                space.columns[input].name()
            );
        }
        let suggestion = |(row, candidate)| Suggestion {
            row,
            columns: space.columns.clone(),
            candidate,
            range: None,
            reason: "there is no model yet, so the plan spreads its mixes evenly".to_owned(),
        };
        Ok(first::plan(&bounds, candidates, self.count).into_iter().map(suggestion).collect())
    }

    fn check_count(&self) -> Result<()> {
        ensure!(self.count > 0, InvalidSetting, "a batch needs at least 1 mix");
        ensure!(
            self.count <= limits::BATCH,
            TooLarge,
            "a batch of {} is past the limit of {}",
            self.count,
            limits::BATCH
        );
        Ok(())
    }

    /// The bounds and, if there are candidates, those inside the caller's limits. Their spread then gives the other bounds.
    fn choices(&self, space: &mut Space) -> Result<(Bounds, Option<Candidates>)> {
        let Some(all) = &self.candidates else { return Ok((space.bounds()?.searchable()?, None)) };
        let names = text::names(space.columns.iter().map(Column::name));
        ensure!(
            all.ncols() == space.columns.len(),
            InvalidData,
            "a candidate has {} values, and the inputs are {names}",
            all.ncols()
        );
        ensure!(all.nrows() > 0, InvalidData, "the list of candidates is empty");
        let mut candidates = Candidates { rows: Vec::new(), positions: Vec::new() };
        for (position, row) in all.rows().into_iter().enumerate() {
            let mut row = row.to_vec();
            space.frequency.iter().for_each(|&input| {
                row[input] = space.inputs[input].limits.map_or(0.0, |[first, _]| first)
            });
            let checked =
                space.columns.iter().zip(&row).try_for_each(|(column, &value)| column.check(value));
            checked.map_err(|error| error.at(format_args!("candidate {}", position + 1)))?;
            if space.inputs.iter().zip(&row).all(|(input, value)| {
                input.limits.is_none_or(|[low, high]| (low..=high).contains(value))
            }) {
                candidates.rows.push(row);
                candidates.positions.push(position);
            }
        }
        ensure!(
            !candidates.rows.is_empty(),
            InvalidSetting,
            "none of the {} candidates is inside the bounds",
            all.nrows()
        );
        for (position, input) in space.inputs.iter_mut().enumerate() {
            input.limits = Some(span(candidates.rows.iter().map(|row| row[position])));
        }
        Ok((space.bounds()?, Some(candidates)))
    }
}

/// A reason, with a word on any input that is beyond the data.
fn with_caution(reason: String, space: &Space, row: &[f64]) -> String {
    space
        .beyond_the_data(&[row.to_vec()])
        .iter()
        .fold(reason, |reason, note| format!("{reason}; {}", note.trim_end_matches('.')))
}

impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values =
            self.columns.iter().zip(&self.row).filter(|(column, _)| !column.converts_to("Hz"));
        let values: Vec<_> = values
            .map(|(column, &value)| format!("{} = {}", column.name(), column.show(value)))
            .collect();
        let range = self.range.map(|range| format!(", predicted {range}")).unwrap_or_default();
        write!(f, "{}{range}: {}", values.join(", "), self.reason)
    }
}
