//! What to cast next.

mod extreme;
mod first;
mod meeting;

use std::fmt;
use std::ops::RangeInclusive;

use ndarray::Array2;

use super::bounds::{Bounds, Grid};
use super::space::{Origin, Space};
use super::{Constraints, Requirement};
use crate::Result;
use crate::dataset::{Column, Dataset, Samples, Schema, aligned, rows_by_label};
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
    constraints: Constraints,
    band_hz: Option<RangeInclusive<f64>>,
    candidates: Option<Array2<f64>>,
    pending: Option<Array2<f64>>,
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
    /// Its chance of meeting the requirement, or of beating the best specimen. A first plan has none.
    pub chance: Option<f64>,
    /// Why it was chosen.
    pub reason: String,
}

/// The rows that are still on offer, each with its position among the caller's.
struct Candidates {
    rows: Vec<Vec<f64>>,
    positions: Vec<usize>,
}

/// What a batch is chosen from.
struct Choices {
    bounds: Bounds,
    candidates: Option<Candidates>,
    pending: Vec<Vec<f64>>,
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
        Self {
            goal,
            count: 1,
            constraints: Constraints::new(),
            band_hz: None,
            candidates: None,
            pending: None,
        }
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
    pub fn fix_level(self, input: &str, level: &str) -> Self {
        self.within(Constraints::new().fix_level(input, level))
    }

    /// Keeps an input within bounds.
    pub fn bound(self, input: &str, bounds: RangeInclusive<f64>) -> Self {
        self.within(Constraints::new().bound(input, bounds))
    }

    /// Adds a description of what can be made, which may also have steps, stock values and sums.
    pub fn within(self, constraints: Constraints) -> Self {
        Self { constraints: self.constraints.and(constraints), ..self }
    }

    /// Sets the mixes that are cast and await their results, as rows of the model's inputs. None is
    /// suggested again, and the batch keeps away from them.
    pub fn pending(self, mixes: Array2<f64>) -> Self {
        Self { pending: Some(mixes), ..self }
    }

    /// Sets the band. For the highest or the lowest value, the default is the measured one.
    pub fn band_hz(self, band_hz: RangeInclusive<f64>) -> Self {
        Self { band_hz: Some(band_hz), ..self }
    }

    /// Chooses among these rows of the model's inputs, such as `Table::mixes` gives. Their
    /// frequency is ignored, and so is a row that breaks a constraint.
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
            Goal::Meeting(requirement) => self.towards_meeting(model, requirement, samples),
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
            space.limit(&requirement.constraints)?;
        }
        space.limit(&self.constraints)?;
        if let Some(frequency) = space.frequency.filter(|&input| !space.is_limited(input)) {
            space.hold_frequency(frequency, 0.0)?;
        }
        let Choices { bounds, candidates, pending } = self.choices(&mut space)?;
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
            chance: None,
            reason: "there is no model yet, so the plan spreads its mixes evenly".to_owned(),
        };
        Ok(first::plan(&bounds, candidates, pending, self.count)?
            .into_iter()
            .map(suggestion)
            .collect())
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

    /// Any candidates are those that keep the constraints and are not pending. Their spread then gives the bounds.
    fn choices(&self, space: &mut Space) -> Result<Choices> {
        let pending =
            self.pending.as_ref().map_or(Ok(vec![]), |rows| mixes(space, rows, "pending mix"))?;
        let Some(all) = &self.candidates else {
            return Ok(Choices {
                bounds: space.bounds()?.searchable()?,
                candidates: None,
                pending,
            });
        };
        ensure!(all.nrows() > 0, InvalidData, "the list of candidates is empty");
        let is_allowed = |row: &Vec<f64>| {
            let keeps_its_own = space.inputs.iter().zip(row).all(|(input, &value)| {
                let range @ [low, high] = input.limits.unwrap_or([f64::MIN, f64::MAX]);
                (low..=high).contains(&value)
                    && input
                        .grid
                        .as_ref()
                        .is_none_or(|grid: &Grid| grid.nearest(value, range) == value)
            });
            keeps_its_own
                && space.sums.iter().all(|sum| sum.violation(row) <= sum.tolerance)
                && !pending.contains(row)
        };
        let (positions, rows): (Vec<_>, Vec<_>) = mixes(space, all, "candidate")?
            .into_iter()
            .enumerate()
            .filter(|(_, row)| is_allowed(row))
            .unzip();
        ensure!(
            !rows.is_empty(),
            InvalidSetting,
            "none of the {} candidates is inside the bounds, keeps the other constraints and is not pending",
            all.nrows()
        );
        for (position, input) in space.inputs.iter_mut().enumerate() {
            input.limits = Some(span(rows.iter().map(|row| row[position])));
        }
        Ok(Choices {
            bounds: space.bounds()?,
            candidates: Some(Candidates { rows, positions }),
            pending,
        })
    }
}

/// A row as a search holds it, in which the frequency and the measurements are not the mix's own.
fn as_mix(space: &Space, row: &[f64]) -> Vec<f64> {
    let value =
        |(position, (input, &value)): (usize, (&super::space::Input, &f64))| match input.origin {
            Origin::Follows => 0.0,
            _ if input.origin == Origin::Measured || space.frequency == Some(position) => {
                input.limits.or(input.measured).map_or(0.0, |[first, _]| first)
            }
            _ => value,
        };
    space.inputs.iter().zip(row).enumerate().map(value).collect()
}

/// The caller's rows as mixes. `what` names one of them in an error.
fn mixes(space: &Space, rows: &Array2<f64>, what: &str) -> Result<Vec<Vec<f64>>> {
    let names = text::names(space.columns.iter().map(Column::name));
    ensure!(
        rows.ncols() == space.columns.len(),
        InvalidData,
        "a {what} has {} values, and the inputs are {names}",
        rows.ncols()
    );
    let checked = |(number, row): (usize, ndarray::ArrayView1<'_, f64>)| {
        let row = as_mix(space, &row.to_vec());
        let checked =
            space.columns.iter().zip(&row).try_for_each(|(column, &value)| column.check(value));
        checked.map(|()| row).map_err(|error| error.at(format_args!("{what} {number}")))
    };
    (1..).zip(rows.rows()).map(checked).collect()
}

/// The mix of each specimen that has a result.
fn cast(space: &Space, data: &Dataset) -> Vec<Vec<f64>> {
    rows_by_label(&data.specimens()).iter().map(|rows| as_mix(space, data.row(rows[0]))).collect()
}

/// A reason, with a word on a mix that repeats one of those `cast`, and on any input that is beyond the data.
fn with_caution(mut reason: String, space: &Space, row: &[f64], cast: &[Vec<f64>]) -> String {
    let mix = as_mix(space, row);
    if cast.iter().any(|other| mix.starts_with(other)) {
        reason += "; it is a repeat of a mix that is already cast";
    }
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
