//! A model's answers for the rows of a table.

use std::fmt;
use std::io::Write;

use ndarray::{Array2, Axis};

use super::Table;
use super::sheet::words::is_missing;
use super::table::Source;
use crate::dataset::{Column, Conversion, Schema, find_column, match_column};
use crate::error::ensure;
use crate::model::{Interval, Predict};
use crate::util::text;
use crate::{Error, Result};

/// The answer for one row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The prediction. A declined row has one only after [`Predictions::extrapolate`].
    pub value: Option<f64>,
    /// The interval, after [`Predictions::add_intervals`]. A declined row has none.
    pub interval: Option<Interval>,
    /// Why the model declined, if it did.
    pub declined: Option<Error>,
}

/// An answer for every row of a table, in order.
///
/// ```
/// use emishield::{prelude::*, published};
///
/// // The columns may come in any order, and in any unit that converts.
/// let table = Table::parse(
///     "Frequency (MHz),Thickness (cm),fibre_vol_pct,water_cement,sand_cement,aspect_ratio
///      1100,10,0.5,0.3,1.2,250
///      1100,50,0.5,0.3,1.2,250",
/// )?;
/// let model = published::cement_linear();
/// let answers = table.predict(&model)?;
/// approx::assert_abs_diff_eq!(answers.rows()[0].value.unwrap(), 45.558, epsilon = 1e-9);
///
/// let mut csv = Vec::new();
/// answers.write_csv(&mut csv)?;
/// assert!(csv.ends_with(b"2,,thickness_mm = 500 mm is outside the model's range of 3.8 to 100 mm\n"));
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone)]
pub struct Predictions<'a> {
    parts: Vec<Part<'a>>,
    rows: Vec<Prediction>,
    has_intervals: bool,
}

/// The rows that one model answers.
#[derive(Clone)]
struct Part<'a> {
    model: &'a dyn Predict,
    /// Their positions in the table.
    positions: Vec<usize>,
    inputs: Array2<f64>,
}

impl Table {
    /// Predicts or declines each row. Columns are matched by name, converted to the model's units or
    /// refused, and spare ones ignored. A MATLAB network has no names, and takes the columns in order.
    ///
    /// A row that lacks a [measured input](Schema::measurements) is predicted from its [recipe](Predict::recipe).
    pub fn predict<'a>(&self, model: &'a dyn Predict) -> Result<Predictions<'a>> {
        self.naming(|| {
            let blank = Prediction { value: None, interval: None, declined: None };
            let mut rows = vec![blank; self.len()];
            let mut parts = Vec::new();
            for (model, positions) in self.rows_by_model(model) {
                let part = (positions.len() < self.len()).then(|| self.with_rows(&positions));
                let Rows { inputs, unknown_levels } =
                    part.as_ref().unwrap_or(self).rows_of(model.schema().inputs(), &[])?;
                for (&row, answer) in positions.iter().zip(model.predict_each(&inputs)?) {
                    (rows[row].value, rows[row].declined) =
                        (answer.as_ref().ok().copied(), answer.err());
                }
                for (place, error) in unknown_levels {
                    rows[positions[place]].declined = Some(error);
                }
                parts.push(Part { model, positions, inputs });
            }
            Ok(Predictions { parts, rows, has_intervals: false })
        })
    }

    /// The rows that have every measurement, for the model itself, and the others, for its recipe.
    fn rows_by_model<'a>(&self, model: &'a dyn Predict) -> Vec<(&'a dyn Predict, Vec<usize>)> {
        let Some(recipe) = model.recipe() else { return vec![(model, (0..self.len()).collect())] };
        let schema = model.schema();
        let find =
            |&input: &usize| find_column(self.columns(), &schema.inputs()[input].quantity()).ok();
        let columns: Option<Vec<_>> = schema.measurements().iter().map(find).collect();
        let is_complete = |&row: &usize| {
            let is_filled = |&column: &usize| !is_missing(self.row(row).cell(column));
            columns.as_ref().is_some_and(|columns| columns.iter().all(is_filled))
        };
        let (complete, others) = (0..self.len()).partition(is_complete);
        let mut parts: Vec<(_, Vec<_>)> = vec![(model, complete), (recipe.model(), others)];
        parts.retain(|(_, rows)| !rows.is_empty());
        parts
    }

    /// Each row as a schema's inputs, matched as [`Self::predict`] matches them, for a list of candidates.
    /// A mix has no frequency and no [measurements](Schema::measurements), so those are left at 0, unless
    /// the measurements are all that describes it.
    pub fn mixes(&self, schema: &Schema) -> Result<Array2<f64>> {
        self.naming(|| {
            let Rows { inputs, unknown_levels } = self.recipes(schema)?;
            let fault = unknown_levels.into_iter().next();
            fault.map_or(Ok(inputs), |(row, error)| {
                Err(error.at(format_args!("line {}", self.row(row).line)))
            })
        })
    }

    /// The same without the rows that have a level that the schema lacks.
    pub(super) fn known_mixes(&self, schema: &Schema) -> Result<Array2<f64>> {
        if self.is_empty() {
            return Ok(Array2::zeros((0, schema.inputs().len())));
        }
        let Rows { inputs, unknown_levels } = self.recipes(schema)?;
        let mut is_known = vec![true; self.len()];
        unknown_levels.iter().for_each(|&(row, _)| is_known[row] = false);
        Ok(inputs.select(Axis(0), &Vec::from_iter((0..self.len()).filter(|&row| is_known[row]))))
    }

    fn recipes(&self, schema: &Schema) -> Result<Rows> {
        let measured = schema.measurements().iter().copied().filter(|_| schema.has_recipe());
        self.rows_of(schema.inputs(), &Vec::from_iter(measured.chain(schema.frequency())))
    }

    /// Gives each input that this table holds as words the levels that it has here. A table that is
    /// only a header has no levels of its own, so a first plan takes those of its candidates.
    pub fn with_its_levels(&self, schema: &Schema) -> Result<Schema> {
        self.naming(|| {
            let with_levels = |column: &Column| match match_column(self.columns(), column) {
                Ok((position, _)) if !column.is_category() && self.is_text(position) => {
                    Ok(Column::category(column.name(), self.labels(position)?.names))
                }
                _ => Ok(column.clone()),
            };
            let inputs = schema.inputs().iter().map(with_levels).collect::<Result<Vec<_>>>()?;
            Schema::new(inputs, schema.target().clone())?
                .with_roles(schema.frequency(), schema.thickness())?
                .with_measurements(schema.measurements().to_vec())
        })
    }

    fn rows_of(&self, wanted: &[Column], left_out: &[usize]) -> Result<Rows> {
        let is_nameless =
            (1..).zip(wanted).all(|(number, column)| column.name() == format!("input_{number}"));
        let in_order = is_nameless && !self.names().any(|name| name == "input_1");
        let filled: Vec<_> = (0..self.columns().len())
            .filter(|&column| in_order && !self.is_incidental(column))
            .collect();
        ensure!(
            !in_order || filled.len() >= wanted.len(),
            InvalidData,
            "the network takes {} inputs, and the table has {} columns",
            wanted.len(),
            filled.len()
        );
        let (mut sources, mut unknown) = (Vec::new(), Vec::new());
        for (input, column) in wanted.iter().enumerate() {
            if left_out.contains(&input) {
                sources.push(Source::Values(vec![0.0; self.len()]));
                continue;
            }
            let found = if in_order {
                Ok((filled[input], Conversion::NONE))
            } else {
                match_column(self.columns(), column)
            };
            let (position, conversion) = found.map_err(|error| {
                if self.has_header() { error } else { error.at("the table has no header") }
            })?;
            sources.push(if column.is_category() {
                let labels = self.labels(position)?;
                let levels: Vec<_> = labels.names.iter().map(|name| column.level(name)).collect();
                unknown.extend(
                    labels
                        .rows
                        .iter()
                        .enumerate()
                        .filter_map(|(row, &label)| Some((row, levels[label].clone().err()?))),
                );
                Source::Values(
                    labels
                        .rows
                        .iter()
                        .map(|&label| *levels[label].as_ref().unwrap_or(&-1.0))
                        .collect(),
                )
            } else {
                Source::Numbers(position, conversion)
            });
        }
        Ok(Rows { inputs: self.matrix(&sources)?, unknown_levels: unknown })
    }
}

/// A table's rows as a model takes them.
struct Rows {
    inputs: Array2<f64>,
    /// The rows with a level that the model lacks, which stands as -1.
    unknown_levels: Vec<(usize, Error)>,
}

impl Predictions<'_> {
    /// The answers.
    pub fn rows(&self) -> &[Prediction] {
        &self.rows
    }

    /// Adds intervals at a level such as 0.9. Fails if the model has none at that level.
    pub fn add_intervals(&mut self, level: f64) -> Result<()> {
        for Part { model, positions, inputs } in &self.parts {
            for (&row, interval) in positions.iter().zip(model.predict_intervals(inputs, level)?) {
                self.rows[row].interval = interval.ok();
            }
        }
        self.has_intervals = true;
        Ok(())
    }

    /// Gives each declined row the model's value, where it has one. The row keeps its reason.
    pub fn extrapolate(&mut self) {
        for Part { model, positions, inputs } in &self.parts {
            for (&row, inputs) in positions.iter().zip(inputs.axis_chunks_iter(Axis(0), 1)) {
                let value = &mut self.rows[row].value;
                *value = value.or_else(|| Some(model.extrapolate(&inputs).ok()?[0]));
            }
        }
    }

    /// Writes the columns `row`, `prediction`, `lower` and `upper` if intervals were added, and
    /// `status`, which is `ok` or the reason.
    pub fn write_csv(&self, to: impl Write) -> Result<()> {
        let mut writer = csv::Writer::from_writer(to);
        let mut write = |cells: [&str; 5]| {
            let kept = cells
                .iter()
                .enumerate()
                .filter(|(column, _)| self.has_intervals || !(2..4).contains(column));
            writer.write_record(kept.map(|(_, cell)| cell)).map_err(|error| {
                match error.into_kind() {
                    csv::ErrorKind::Io(cause) => cause,
                    other => std::io::Error::other(format!("{other:?}")),
                }
            })
        };
        write(["row", "prediction", "lower", "upper", "status"])?;
        for (number, row) in (1usize..).zip(&self.rows) {
            let [value, lower, upper] =
                [row.value, row.interval.map(|i| i.lower), row.interval.map(|i| i.upper)]
                    .map(|value| value.map(text::exact).unwrap_or_default());
            let mut status =
                row.declined.as_ref().map_or_else(|| "ok".to_owned(), Error::to_string);
            // A reason may start with a column's name, which a spreadsheet must not take for a formula.
            if status.starts_with(|c: char| "=+-@".contains(c) || c.is_whitespace()) {
                status.insert(0, '\'');
            }
            write([&number.to_string(), &value, &lower, &upper, &status])?;
        }
        Ok(writer.flush()?)
    }
}

impl fmt::Debug for Predictions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Predictions").field("rows", &self.rows).finish_non_exhaustive()
    }
}
