//! A model's answers for the rows of a table.

use std::fmt;
use std::io::Write;

use ndarray::{Array2, Axis};

use super::Table;
use super::table::Source;
use crate::dataset::{Column, Conversion, Schema, match_column};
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
    model: &'a dyn Predict,
    inputs: Array2<f64>,
    rows: Vec<Prediction>,
    has_intervals: bool,
}

impl Table {
    /// Predicts or declines each row. Columns are matched by name, converted to the model's units or
    /// refused, and spare ones ignored. A MATLAB network has no names, and takes the columns in order.
    pub fn predict<'a>(&self, model: &'a dyn Predict) -> Result<Predictions<'a>> {
        self.naming(|| {
            let Rows { inputs, unknown_levels } = self.rows_of(model.schema().inputs(), None)?;
            let answer = |answer: Result<f64>| Prediction {
                value: answer.as_ref().ok().copied(),
                interval: None,
                declined: answer.err(),
            };
            let mut rows: Vec<_> = model.predict_each(&inputs)?.into_iter().map(answer).collect();
            for (row, error) in unknown_levels {
                rows[row].declined = Some(error);
            }
            Ok(Predictions { model, inputs, rows, has_intervals: false })
        })
    }

    /// Each row as a schema's inputs, matched as [`Self::predict`] matches them, for a list of candidates.
    /// A mix has no frequency, so that is left at 0.
    pub fn mixes(&self, schema: &Schema) -> Result<Array2<f64>> {
        self.naming(|| {
            let Rows { inputs, unknown_levels } =
                self.rows_of(schema.inputs(), schema.frequency())?;
            let fault = unknown_levels.into_iter().next();
            fault.map_or(Ok(inputs), |(row, error)| {
                Err(error.at(format_args!("line {}", self.row(row).line)))
            })
        })
    }

    fn rows_of(&self, wanted: &[Column], left_out: Option<usize>) -> Result<Rows> {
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
            if left_out == Some(input) {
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
        let intervals = self.model.predict_intervals(&self.inputs, level)?;
        self.rows
            .iter_mut()
            .zip(intervals)
            .for_each(|(row, interval)| row.interval = interval.ok());
        self.has_intervals = true;
        Ok(())
    }

    /// Gives each declined row the model's value, where it has one. The row keeps its reason.
    pub fn extrapolate(&mut self) {
        for (row, inputs) in self.rows.iter_mut().zip(self.inputs.axis_chunks_iter(Axis(0), 1)) {
            row.value = row.value.or_else(|| Some(self.model.extrapolate(&inputs).ok()?[0]));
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
