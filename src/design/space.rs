//! Where a search may go: the inputs of all its models, and the bounds of each.

use super::evolve::{self, Effort};
use crate::Result;
use crate::dataset::{Column, Conversion, Schema, find_column, match_column};
use crate::error::{ensure, error};
use crate::model::Predict;
use crate::util::{limits, text};

/// A design is given to this many significant digits of its value or, if that is less, of its range.
const DIGITS: i32 = 4;
const EVERYTHING: [f64; 2] = [f64::MIN, f64::MAX];

/// What the caller allows one input.
#[derive(Clone, Debug)]
pub(super) enum Limit {
    Between(f64, f64),
    Level(String),
}

/// Where one of a model's inputs comes from in a design's row.
pub(super) struct Source {
    pub(super) input: usize,
    conversion: Conversion,
    /// For a category, the model's value for each of the design's levels.
    levels: Vec<f64>,
}

impl Source {
    pub(super) fn of(&self, row: &[f64]) -> f64 {
        let value = row[self.input];
        if self.levels.is_empty() {
            self.conversion.apply(value)
        } else {
            self.levels.get(value as usize).copied().unwrap_or(-1.0)
        }
    }
}

/// One input of a design.
pub(super) struct Input {
    /// Where every model answers.
    allowed: [f64; 2],
    /// Where they all have data, if that is known.
    pub(super) measured: Option<[f64; 2]>,
    /// The caller's.
    pub(super) limits: Option<[f64; 2]>,
}

#[derive(Default)]
pub(super) struct Space {
    pub(super) columns: Vec<Column>,
    pub(super) inputs: Vec<Input>,
    /// The input that a band sets.
    pub(super) frequency: Option<usize>,
}

fn overlap([a, b]: [f64; 2], [c, d]: [f64; 2]) -> Option<[f64; 2]> {
    Some([a.max(c), b.min(d)]).filter(|[least, greatest]| least <= greatest)
}

impl Space {
    /// The inputs of a schema, with no range yet.
    pub(super) fn of_schema(schema: &Schema) -> Self {
        let mut space = Self { frequency: schema.frequency(), ..Self::default() };
        schema.inputs().iter().for_each(|column| space.push(column));
        space
    }

    fn push(&mut self, column: &Column) {
        // Rounding then gives each level the same room.
        let levels = column.is_category().then(|| [-0.49, column.levels().len() as f64 - 0.51]);
        self.inputs.push(Input {
            allowed: levels.unwrap_or(EVERYTHING),
            measured: levels,
            limits: None,
        });
        self.columns.push(column.clone());
    }

    /// Takes in a model. An input that is already here under its name is shared, and any other is added.
    pub(super) fn join(
        &mut self,
        model: &dyn Predict,
        keeps_to_domain: bool,
    ) -> Result<Vec<Source>> {
        let (schema, domain) = (model.schema(), model.domain());
        schema.check_width(domain.ranges.len())?;
        let known = self.columns.len();
        let mut sources = Vec::new();
        for (own, column) in schema.inputs().iter().enumerate() {
            let is_shared =
                self.columns[..known].iter().any(|other| other.quantity() == column.quantity());
            let (input, conversion) = if is_shared {
                match_column(&self.columns[..known], column)?
            } else {
                self.push(column);
                (self.columns.len() - 1, Conversion::NONE)
            };
            let shared = &self.columns[input];
            let name = text::quoted(shared.name());
            ensure!(
                shared.is_category() == column.is_category(),
                InvalidSetting,
                "{name} holds numbers in one model and levels in another"
            );
            let levels =
                shared.levels().iter().map(|level| column.level(level).unwrap_or(-1.0)).collect();
            sources.push(Source { input, conversion, levels });
            if schema.frequency() == Some(own) {
                self.frequency.get_or_insert(input);
            }
            if column.is_category() {
                continue;
            }
            let in_shared_unit = |range: [f64; 2]| {
                range.map(|end| conversion.inverse().apply(end).clamp(f64::MIN, f64::MAX))
            };
            let Input { allowed, measured, .. } = &mut self.inputs[input];
            let clash = || {
                error!(
                    InvalidSetting,
                    "the models were measured over ranges of {name} that do not meet"
                )
            };
            if keeps_to_domain {
                *allowed =
                    overlap(*allowed, in_shared_unit(domain.ranges[own])).ok_or_else(clash)?;
            }
            if let Some(own) = domain.measured[own].map(in_shared_unit) {
                *measured = Some(
                    measured.map_or(Some(own), |so_far| overlap(so_far, own)).ok_or_else(clash)?,
                );
            }
        }
        Ok(sources)
    }

    pub(super) fn position(&self, name: &str) -> Result<usize> {
        find_column(&self.columns, name)
    }

    /// Applies the caller's limits. Several on one input all hold.
    pub(super) fn limit(&mut self, limits: &[(String, Limit)]) -> Result<()> {
        for (name, limit) in limits {
            let position = self.position(name)?;
            let column = &self.columns[position];
            let wanted @ [least, greatest] = match limit {
                Limit::Between(least, greatest) => [*least, *greatest],
                Limit::Level(level) => [column.level(level)?; 2],
            };
            ensure!(
                least <= greatest,
                InvalidSetting,
                "the bounds of {name}, {least} to {greatest}, are empty"
            );
            let input = &mut self.inputs[position];
            let [low, high] = input.limits.unwrap_or(input.allowed);
            let clash = || {
                error!(
                    Declined,
                    "{name} is held at {} to {}, outside the range that the models and any earlier bounds leave, {} to {}",
                    text::number(least),
                    text::number(greatest),
                    text::number(low),
                    column.show(high)
                )
            };
            input.limits = Some(overlap(wanted, [low, high]).ok_or_else(clash)?);
        }
        Ok(())
    }

    pub(super) fn is_limited(&self, input: usize) -> bool {
        self.inputs[input].limits.is_some()
    }

    /// Holds the frequency at the first of a band.
    pub(super) fn hold_frequency(&mut self, input: usize, first: f64) -> Result<()> {
        ensure!(
            !self.is_limited(input),
            InvalidSetting,
            "{} is set by the band, so it cannot be fixed or bounded too",
            self.columns[input].name()
        );
        self.inputs[input].limits = Some([first; 2]);
        Ok(())
    }

    /// An input stays in its measured range, unless the caller's limits lead out of it.
    pub(super) fn bounds(&self) -> Result<Bounds> {
        let range = |input: &Input| input.limits.or(input.measured);
        ensure!(
            self.frequency.is_none_or(
                |input| range(&self.inputs[input]).is_some_and(|[low, high]| low == high)
            ),
            InvalidSetting,
            "the model depends on frequency, so the requirement needs a band"
        );
        let known = |(input, column): (&Input, &Column)| {
            let range = range(input).filter(|[low, high]| high - low < 1e300);
            range.ok_or_else(|| {
                error!(
                    InvalidSetting,
                    "there is no measured range for {}; fix or bound it",
                    column.name()
                )
            })
        };
        Ok(Bounds {
            ranges: self.inputs.iter().zip(&self.columns).map(known).collect::<Result<_>>()?,
            is_category: self.columns.iter().map(Column::is_category).collect(),
        })
    }

    /// A note for each input that is outside its measured range, anywhere in these rows.
    pub(super) fn beyond_the_data(&self, rows: &[Vec<f64>]) -> Vec<String> {
        let note = |(position, (input, column)): (usize, (&Input, &Column))| {
            let [least, greatest] = input.measured.filter(|_| !column.is_category())?;
            let outside = rows
                .iter()
                .map(|row| row[position])
                .find(|value| !(least..=greatest).contains(value))?;
            Some(format!(
                "{} = {} is outside the measured range of {} to {}.",
                column.name(),
                column.show(outside),
                text::number(least),
                column.show(greatest)
            ))
        };
        self.inputs.iter().zip(&self.columns).enumerate().filter_map(note).collect()
    }
}

/// The range of each input.
pub(super) struct Bounds {
    pub(super) ranges: Vec<[f64; 2]>,
    pub(super) is_category: Vec<bool>,
}

impl Bounds {
    /// The row that a point of the search stands for, with values short enough to print in full. So
    /// what is checked is what gets built.
    pub(super) fn row(&self, point: &[f64]) -> Vec<f64> {
        let printable = |(input, &value): (usize, &f64)| {
            let [low, high] = self.ranges[input];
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

    pub(super) fn middle(&self) -> Vec<f64> {
        self.row(&self.ranges.iter().map(|[low, high]| low.midpoint(*high)).collect::<Vec<_>>())
    }

    /// The distance between two rows, with each free range as 1. So is a change of level.
    pub(super) fn distance(&self, a: &[f64], b: &[f64]) -> f64 {
        let squared = |input: usize| match self.ranges[input] {
            _ if self.is_category[input] => f64::from(a[input] != b[input]),
            [low, high] if low < high => ((a[input] - b[input]) / (high - low)).powi(2),
            _ => 0.0,
        };
        (0..self.ranges.len()).map(squared).sum::<f64>().sqrt()
    }

    pub(super) fn count_free(&self) -> usize {
        self.ranges.iter().filter(|[low, high]| low < high).count()
    }

    /// The same, if a search can vary so many inputs.
    pub(super) fn searchable(self) -> Result<Self> {
        let free = self.count_free();
        ensure!(
            free <= limits::FREE_INPUTS,
            TooLarge,
            "{free} inputs are free, and a search varies at most {}; fix the others",
            limits::FREE_INPUTS
        );
        Ok(self)
    }

    /// The row of least merit: one of the candidates, or else any inside the bounds. `merit` is as [`evolve::minimize`] takes it.
    pub(super) fn best<M: PartialOrd + Send + Sync>(
        &self,
        candidates: Option<&[Vec<f64>]>,
        effort: Effort,
        merit: impl Fn(&[f64], Option<&M>) -> Option<M> + Sync,
    ) -> Vec<f64> {
        let Some(candidates) = candidates else {
            return self.row(&evolve::minimize(&self.ranges, effort, |point, rival| {
                merit(&self.row(point), rival)
            }));
        };
        let mut best = (None, &candidates[0]);
        for row in candidates {
            if let Some(own) = merit(row, best.0.as_ref())
                .filter(|own| best.0.as_ref().is_none_or(|rival| own < rival))
            {
                best = (Some(own), row);
            }
        }
        best.1.clone()
    }
}
