//! A table's columns as numbers or as labels, with the place of the first cell that is neither.

use std::collections::HashMap;

use ndarray::{Array2, ArrayViewMut2, Axis};

use super::Table;
use crate::dataset::{Conversion, level_key};
use crate::error::error;
use crate::io::sheet::words::{is_formula, is_missing, is_spreadsheet_error};
use crate::io::sheet::{could_be_number, is_quantity};
use crate::util::{parallel, text};
use crate::{Error, Result};

/// The cells that one thread turns into numbers at a time.
const CHUNK_CELLS: usize = 1 << 16;

/// Where a column of a matrix comes from.
pub(in crate::io) enum Source {
    Numbers(usize, Conversion),
    /// One value for each row.
    Values(Vec<f64>),
}

impl From<usize> for Source {
    fn from(column: usize) -> Self {
        Self::Numbers(column, Conversion::NONE)
    }
}

/// A column's distinct texts, whatever their case and spacing, and which of them each row has.
pub(in crate::io) struct Labels {
    pub(in crate::io) names: Vec<String>,
    pub(in crate::io) rows: Vec<usize>,
}

impl Table {
    pub(in crate::io) fn column(&self, position: usize) -> Result<Vec<f64>> {
        Ok(self.matrix(&[position.into()])?.into_raw_vec_and_offset().0)
    }

    pub(in crate::io) fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(move |row| self.row(row).cell(column))
    }

    pub(in crate::io) fn at_cell(&self, row: usize, column: usize, error: Error) -> Error {
        let name = text::quoted(self.columns[column].name());
        error.at(format_args!("line {} (data row {}), column {name}", self.row(row).line, row + 1))
    }

    /// A number in the table's notation, wherever it stands.
    pub(in crate::io) fn number_in(&self, text: &str) -> Option<f64> {
        self.notation.parse(text)
    }

    /// The usual case of [`Self::number`], which is quick.
    #[inline(always)]
    fn plain_number(&self, cell: &str, column: usize) -> Option<f64> {
        self.notation.parse(cell).filter(|_| !self.has_percent_signs[column])
    }

    pub(in crate::io) fn number(&self, row: usize, column: usize) -> Result<f64> {
        let cell = self.row(row).cell(column);
        let number = match (self.has_percent_signs[column], cell.strip_suffix('%')) {
            (false, None) => self.notation.parse(cell),
            (true, Some(number)) => self.notation.parse(number.trim_end()),
            // Only 0 is the same on both scales.
            (_, number) => {
                self.notation.parse(number.unwrap_or(cell)).filter(|&number| number == 0.0)
            }
        };
        number.ok_or_else(|| self.at_cell(row, column, self.not_a_number(cell, row, column)))
    }

    /// Whether a column holds text and nothing like a number. One slip never makes a category.
    pub(in crate::io) fn is_text(&self, column: usize) -> bool {
        let mut filled = self.cells(column).filter(|cell| !is_missing(cell)).peekable();
        filled.peek().is_some() && filled.all(|cell| !could_be_number(cell) && !is_quantity(cell))
    }

    /// Whether the column is a margin of the sheet, holds remarks, or only counts the rows.
    pub(in crate::io) fn is_incidental(&self, column: usize) -> bool {
        let is_named = self.is_named(column);
        let name = if is_named { self.columns[column].quantity() } else { String::new() };
        let counts_from = |first: usize| {
            (0..self.len()).all(|row| self.number(row, column) == Ok((first + row) as f64))
        };
        match &*name {
            "note" | "notes" | "remark" | "remarks" | "comment" | "comments" => {
                !self.cells(column).all(could_be_number)
            }
            "" if !is_named && self.cells(column).all(str::is_empty) => true,
            "pnt" | "point" => counts_from(0) || counts_from(1),
            "" | "no" | "nr" | "id" | "index" | "row" | "run" | "trial" | "unnamed0" => {
                self.has_header() && self.len() > 2 && (counts_from(0) || counts_from(1))
            }
            _ => false,
        }
    }

    /// A row-major matrix with a column for each source.
    pub(in crate::io) fn matrix(&self, sources: &[Source]) -> Result<Array2<f64>> {
        let mut matrix = Array2::zeros((self.len(), sources.len()));
        let chunk_rows = CHUNK_CELLS.div_ceil(sources.len().max(1));
        let mut chunks: Vec<_> = (0..)
            .step_by(chunk_rows)
            .zip(matrix.axis_chunks_iter_mut(Axis(0), chunk_rows))
            .map(|(first, values)| (first, values, Ok(())))
            .collect();
        parallel::for_each(&mut chunks, |(first, values, outcome)| {
            *outcome = self.fill(*first, sources, values)
        });
        chunks.into_iter().try_for_each(|(.., outcome)| outcome)?;
        Ok(matrix)
    }

    fn fill(
        &self,
        first_row: usize,
        sources: &[Source],
        matrix: &mut ArrayViewMut2<'_, f64>,
    ) -> Result<()> {
        for (row, mut values) in (first_row..).zip(matrix.rows_mut()) {
            let cells = self.row(row);
            for (value, source) in values.iter_mut().zip(sources) {
                *value = match *source {
                    Source::Values(ref values) => values[row],
                    Source::Numbers(column, conversion) => {
                        let number = self.plain_number(cells.cell(column), column);
                        conversion.apply(number.map_or_else(|| self.number(row, column), Ok)?)
                    }
                };
            }
        }
        Ok(())
    }

    /// Labels stay text, so `1.1` and `1.10` are two. Only a decimal comma becomes a point.
    pub(in crate::io) fn labels(&self, column: usize) -> Result<Labels> {
        let mut labels = Labels { names: Vec::new(), rows: Vec::with_capacity(self.len()) };
        let mut numbers = HashMap::new();
        let mut previous = None;
        for (row, cell) in self.cells(column).enumerate() {
            if previous.replace(cell) == Some(cell) {
                labels.rows.push(labels.rows[row - 1]);
                continue;
            }
            let has_decimal_comma =
                self.notation.has_decimal_comma() && self.notation.parse(cell).is_some();
            let name = if has_decimal_comma { cell.replace(',', ".") } else { cell.to_owned() };
            let count = labels.names.len();
            let label = *numbers.entry(level_key(&name)).or_insert(count);
            if label == count {
                self.check_label(cell, row, column)
                    .map_err(|error| self.at_cell(row, column, error))?;
                labels.names.push(name);
            }
            labels.rows.push(label);
        }
        Ok(labels)
    }

    fn check_label(&self, cell: &str, row: usize, column: usize) -> Result<()> {
        let is_near_the_end = row + 3 >= self.len();
        if is_missing(cell) || is_spreadsheet_error(cell) || is_formula(cell) {
            Err(self.not_a_number(cell, row, column))
        } else if cell.contains('\u{fffd}') {
            Err(not_utf8(cell))
        } else if is_near_the_end
            && ["total", "totals", "sum", "mean", "average"].contains(&&*level_key(cell))
        {
            Err(error!(
                InvalidData,
                "{} looks like a summary and not a measurement; delete the row",
                text::quoted(cell)
            ))
        } else {
            Ok(())
        }
    }

    #[cold]
    fn not_a_number(&self, word: &str, row: usize, column: usize) -> Error {
        let cell = text::quoted(word);
        let could_be_percent =
            self.columns[column].known_unit().is_none_or(|unit| unit.symbol.ends_with('%'));
        let has_no_number = self.row(row).numbers().next().is_none();
        if word.is_empty() && has_no_number && self.row(row).filled_cells().count() == 1 {
            error!(
                InvalidData,
                "the cell is empty, and its row is only text; delete the row, or start it with `# `"
            )
        } else if word.contains('±') {
            error!(
                InvalidData,
                "{cell} is a value with its spread; put the two in columns of their own"
            )
        } else if is_missing(word) {
            let cell = if word.is_empty() {
                "the cell is empty".to_owned()
            } else {
                format!("{cell} is a missing value")
            };
            error!(InvalidData, "{cell}; fill it in, or leave out its row or its column")
        } else if is_formula(word) {
            error!(
                InvalidData,
                "the formula {cell} has no stored value; open the file in a spreadsheet program, and save it"
            )
        } else if is_spreadsheet_error(word) {
            error!(
                InvalidData,
                "{cell} is a spreadsheet's error, not a finite number; correct its formula, or delete the row"
            )
        } else if could_be_percent
            && could_be_number(word)
            && word.ends_with('%') != self.has_percent_signs[column]
        {
            error!(
                InvalidData,
                "{cell} may be on another scale than the cells above, as only some are percentages; format the whole column alike"
            )
        } else if is_quantity(word) {
            error!(InvalidData, "{cell} is not a plain number; put the unit in the column's name")
        } else if could_be_number(word) {
            error!(
                InvalidSetting,
                "{cell} has a mark that could group thousands, or that the table's other numbers do not use; correct it, or set the decimal mark to point or comma"
            )
        } else if has_no_number {
            error!(
                InvalidData,
                "{cell} is not a finite number, and its row has none; correct or delete the row or, if it holds the names, set the line of the header"
            )
        } else {
            error!(
                InvalidData,
                "{cell} is not a finite number; correct it or delete its row or, if the column is an input with levels, declare it a category"
            )
        }
    }
}

pub(super) fn not_utf8(cell: &str) -> Error {
    error!(
        InvalidSetting,
        "{} is not UTF-8; save the file as \"CSV UTF-8\", or set its encoding, such as windows-1252",
        text::quoted(cell)
    )
}
