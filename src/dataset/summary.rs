//! Statistics of each column.

use std::fmt;

use super::{Dataset, Samples, Schema, count_labels, swept_input};
use crate::util::span::span;
use crate::util::text;

/// What a dataset holds, and which columns were recognised. It prints as a table.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Summary {
    /// The number of rows.
    pub rows: usize,
    /// The number of [specimens](Samples::specimens).
    pub specimens: usize,
    /// The number of [mixes](Samples::mixes).
    pub mixes: usize,
    /// The inputs, then the target.
    pub columns: Vec<ColumnSummary>,
    /// What was left out or assumed when the data was read, and cautions about it.
    pub notes: Vec<String>,
}

/// One line of a [`Summary`]. A category has no statistics.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ColumnSummary {
    /// The column's name.
    pub name: String,
    /// What the column is taken for.
    pub role: Role,
    /// The unit, if there is one.
    pub unit: Option<String>,
    /// A category's levels.
    pub levels: Vec<String>,
    /// The least value.
    pub min: Option<f64>,
    /// The greatest value.
    pub max: Option<f64>,
    /// The mean.
    pub mean: Option<f64>,
    /// The sample standard deviation.
    pub standard_deviation: Option<f64>,
}

/// What a column is taken for. It prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Role {
    /// Any other input that holds numbers.
    Input,
    /// The [frequency](Schema::frequency).
    Frequency,
    /// The [thickness](Schema::thickness).
    Thickness,
    /// A measured [conductivity](Schema::conductivity).
    Conductivity,
    /// Any other input that is [measured](Schema::measurements) on a specimen.
    Measured,
    /// An input that holds levels.
    Category,
    /// What is predicted.
    Target,
}

impl Role {
    fn of(schema: &Schema, position: usize) -> Self {
        match schema.inputs().get(position) {
            None => Self::Target,
            Some(column) if column.is_category() => Self::Category,
            _ if schema.frequency() == Some(position) => Self::Frequency,
            _ if schema.thickness() == Some(position) => Self::Thickness,
            _ if schema.conductivity() == Some(position) => Self::Conductivity,
            _ if schema.measurements().contains(&position) => Self::Measured,
            _ => Self::Input,
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Summary {
    pub(super) fn of(data: &Dataset) -> Self {
        let schema = data.schema();
        let columns = schema.columns().iter().enumerate().map(|(c, column)| {
            let values =
                Some(data.values(c)).filter(|values| !values.is_empty() && !column.is_category());
            let span = values.map(|values| span(values.iter().copied()));
            ColumnSummary {
                name: column.name().to_owned(),
                role: Role::of(schema, c),
                unit: column.unit().map(str::to_owned),
                levels: column.levels().to_vec(),
                min: span.map(|span| span[0]),
                max: span.map(|span| span[1]),
                mean: values.and_then(|values| values.mean()),
                standard_deviation: values
                    .filter(|values| values.len() > 1)
                    .map(|values| values.std(1.0)),
            }
        });
        let is_reversed = schema.target().is_named_se()
            && !data.is_empty()
            && data.targets().iter().all(|&se_db| se_db < 0.0);
        let mut notes = data.notes.clone();
        notes.extend(super::leaks::notes(data));
        if !schema.measurements().is_empty() {
            notes.push(format!(
                "these are taken as measured on each specimen, so they do not tell mixes apart and no design chooses them: {}. If the laboratory sets one, say so.",
                text::names(schema.measurements().iter().map(|&input| schema.inputs()[input].name()))
            ));
        }
        if is_reversed {
            notes.push(
                "every SE is negative, as S21 would be; here attenuation is positive.".to_owned(),
            );
        }
        if let (None, Some(input)) = (schema.frequency(), swept_input(data)) {
            notes.push(format!(
                "the rows look like sweeps of {}, so each sweep counts as one specimen. If that is the frequency, say so, with its unit.",
                text::quoted(schema.inputs()[input].name())
            ));
        }
        Self {
            rows: data.len(),
            specimens: data.count_specimens(),
            columns: columns.collect(),
            mixes: count_labels(&data.mixes()),
            notes,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} rows of {} specimens of {} mixes", self.rows, self.specimens, self.mixes)?;
        let rows = self.columns.iter().map(|c| {
            let [min, max, mean, sd] =
                [c.min, c.max, c.mean, c.standard_deviation].map(text::statistic);
            [
                c.name.clone(),
                c.role.to_string(),
                c.unit.clone().unwrap_or_default(),
                min,
                max,
                mean,
                sd,
            ]
        });
        text::table(f, ["column", "role", "unit", "min", "max", "mean", "sd"], rows)?;
        let mut categories = self.columns.iter().filter(|column| !column.levels.is_empty());
        categories.try_for_each(|column| {
            writeln!(f, "Levels of {}: {}", column.name, text::names(&column.levels))
        })?;
        text::notes(f, &self.notes)
    }
}
