//! Statistics of each column.

use std::fmt;

use super::{Dataset, Samples, count_labels, swept_input};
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
    /// Cautions for the reader.
    pub notes: Vec<String>,
}

/// One line of a [`Summary`]. A category has no statistics.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ColumnSummary {
    /// The column's name.
    pub name: String,
    /// `input`, `frequency`, `thickness`, `conductivity`, `category` or `target`.
    pub role: &'static str,
    /// The unit, if it is known.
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

impl Summary {
    pub(super) fn of(data: &Dataset) -> Self {
        let schema = data.schema();
        let columns = schema.columns().iter().enumerate().map(|(c, column)| {
            let values =
                Some(data.values(c)).filter(|values| !values.is_empty() && !column.is_category());
            let span = values.map(|values| span(values.iter().copied()));
            let roles = [
                (c == schema.inputs().len(), "target"),
                (Some(c) == schema.frequency(), "frequency"),
                (Some(c) == schema.thickness(), "thickness"),
                (Some(c) == schema.conductivity(), "conductivity"),
                (column.is_category(), "category"),
            ];
            ColumnSummary {
                name: column.name().to_owned(),
                role: roles.iter().find(|role| role.0).map_or("input", |role| role.1),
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
        let mut notes = Vec::new();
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
                c.role.to_owned(),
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
