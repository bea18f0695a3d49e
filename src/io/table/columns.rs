//! A table's columns as numbers or as labels, with the place of the first cell that is neither.

use std::collections::HashMap;

use ndarray::Array2;

use super::Table;
use super::grid::Cell;
use super::number::{could_be_number, is_missing, is_quantity, not_utf8};
use crate::dataset::{Conversion, level_key};
use crate::error::error;
use crate::util::text;
use crate::{Error, Result};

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

    pub(super) fn cells(&self, column: usize) -> impl Iterator<Item = &Cell> {
        (0..self.len()).map(move |row| &self.grid.row(row)[column])
    }

    pub(in crate::io) fn at_cell(&self, row: usize, column: usize, error: Error) -> Error {
        error.at(format_args!(
            "line {} (data row {}), column {}",
            self.grid.line(row),
            row + 1,
            text::quoted(self.columns[column].name())
        ))
    }

    /// Whether a column holds text and nothing like a number. One slip never makes a category.
    pub(super) fn is_text(&self, column: usize) -> bool {
        let mut filled =
            self.cells(column).filter(|cell| !cell.word().is_some_and(is_missing)).peekable();
        let is_text = |word: &str| !could_be_number(word) && !is_quantity(word);
        filled.peek().is_some() && filled.all(|cell| cell.word().is_some_and(is_text))
    }

    /// A row-major matrix with a column for each source.
    pub(in crate::io) fn matrix(&self, sources: &[Source]) -> Result<Array2<f64>> {
        let mut matrix = Array2::zeros((self.len(), sources.len()));
        for (row, mut values) in matrix.rows_mut().into_iter().enumerate() {
            let cells = self.grid.row(row);
            for (value, source) in values.iter_mut().zip(sources) {
                *value = match *source {
                    Source::Values(ref values) => values[row],
                    Source::Numbers(column, conversion) => match &cells[column] {
                        Cell::Number(number) => conversion.apply(*number),
                        Cell::Word(word) => {
                            return Err(self.at_cell(row, column, not_a_number(word)));
                        }
                    },
                };
            }
        }
        Ok(matrix)
    }

    pub(in crate::io) fn labels(&self, column: usize) -> Result<Labels> {
        let mut labels = Labels { names: Vec::new(), rows: Vec::with_capacity(self.len()) };
        let mut numbers = HashMap::new();
        let mut previous = None;
        let last_rows = self.len().saturating_sub(3);
        for (row, cell) in self.cells(column).enumerate() {
            if previous.replace(cell) == Some(cell) {
                labels.rows.push(labels.rows[row - 1]);
                continue;
            }
            let name = match cell {
                Cell::Number(number) => text::exact(*number),
                Cell::Word(word) if is_missing(word) => {
                    return Err(self.at_cell(row, column, not_a_number(word)));
                }
                Cell::Word(word) if word.contains('\u{fffd}') => {
                    return Err(self.at_cell(row, column, not_utf8(word)));
                }
                Cell::Word(word) => word.to_string(),
            };
            let (key, count) = (level_key(&name), numbers.len());
            if row >= last_rows
                && !numbers.contains_key(&key)
                && ["total", "totals", "sum", "mean", "average"].contains(&&*key)
            {
                return Err(self.at_cell(
                    row,
                    column,
                    error!(
                        InvalidData,
                        "{} looks like a summary and not a measurement; delete the row",
                        text::quoted(&name)
                    ),
                ));
            }
            labels.rows.push(*numbers.entry(key).or_insert(count));
            labels.names.extend((numbers.len() > count).then_some(name));
        }
        Ok(labels)
    }
}

fn not_a_number(word: &str) -> Error {
    let cell = text::quoted(word);
    if is_missing(word) {
        let cell = if word.is_empty() {
            "the cell is empty".to_owned()
        } else {
            format!("{cell} is a missing value")
        };
        error!(InvalidData, "{cell}; fill it in, or leave out its row or its column")
    } else if is_quantity(word) {
        error!(InvalidData, "{cell} is not a plain number; put the unit in the column's name")
    } else if could_be_number(word) {
        error!(
            InvalidSetting,
            "{cell} has a mark that could group thousands, or that the table's other numbers do not use; correct it, or set the decimal mark to point or comma"
        )
    } else {
        error!(
            InvalidData,
            "{cell} is not a finite number; correct it or, if the column holds levels, declare it a category"
        )
    }
}
