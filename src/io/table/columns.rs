//! A table's columns as numbers or as labels, with the place of the first cell that is neither.

use std::collections::HashMap;

use ndarray::Array2;

use super::Table;
use super::block::Cell;
use super::number::{could_be_number, is_missing, is_quantity};
use super::reader::not_utf8;
use crate::dataset::{Conversion, level_key};
use crate::error::error;
use crate::{Error, Result, parallel, text};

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

    pub(super) fn cells(&self, column: usize) -> impl Iterator<Item = Cell<'_>> {
        self.blocks
            .iter()
            .flat_map(move |block| (0..block.len()).map(move |row| block.cell(row, column)))
    }

    /// The file's line of each row.
    pub(in crate::io) fn lines(&self) -> impl Iterator<Item = usize> {
        self.blocks.iter().flat_map(|block| (0..block.len()).map(|row| block.line(row)))
    }

    pub(in crate::io) fn at_cell(&self, row: usize, column: usize, error: Error) -> Error {
        error.at(format_args!(
            "line {} (data row {}), column {}",
            self.lines().nth(row).unwrap_or(0),
            row + 1,
            text::quoted(self.columns[column].name())
        ))
    }

    /// Whether a column holds text and nothing like a number. One slip never makes a category.
    pub(super) fn is_text(&self, column: usize) -> bool {
        let mut filled = self
            .cells(column)
            .filter(|cell| !matches!(cell, Cell::Word(word) if is_missing(word)))
            .peekable();
        filled.peek().is_some() && filled.all(|cell| matches!(cell, Cell::Word(word) if !could_be_number(word) && !is_quantity(word)))
    }

    /// A row-major matrix with a column for each source.
    pub(in crate::io) fn matrix(&self, sources: &[Source]) -> Result<Array2<f64>> {
        let mut matrix = Array2::zeros((self.len(), sources.len()));
        let (mut rest, mut first) = (matrix.as_slice_mut().unwrap_or_default(), 0);
        let mut parts = Vec::with_capacity(self.blocks.len());
        for block in &self.blocks {
            parts.push((
                block,
                first,
                rest.split_off_mut(..block.len() * sources.len()).unwrap_or_default(),
                None,
            ));
            first += block.len();
        }
        parallel::for_each(&mut parts, |(block, first, values, fault)| {
            for (row, values) in values.chunks_exact_mut(sources.len().max(1)).enumerate() {
                for (value, source) in values.iter_mut().zip(sources) {
                    *value = match *source {
                        Source::Values(ref values) => values[*first + row],
                        Source::Numbers(column, conversion) => match block.cell(row, column) {
                            Cell::Number(number) if conversion == Conversion::NONE => number,
                            Cell::Number(number) => conversion.apply(number),
                            Cell::Word(word) => return *fault = Some((*first + row, column, word)),
                        },
                    };
                }
            }
        });
        match parts.into_iter().find_map(|(.., fault)| fault) {
            Some((row, column, word)) => Err(self.at_cell(row, column, not_a_number(word))),
            None => Ok(matrix),
        }
    }

    pub(in crate::io) fn labels(&self, column: usize) -> Result<Labels> {
        let (mut labels, mut numbers) =
            (Labels { names: Vec::new(), rows: Vec::with_capacity(self.len()) }, HashMap::new());
        let (mut previous, last_rows) = (None, self.len().saturating_sub(3));
        for (row, cell) in self.cells(column).enumerate() {
            if previous.replace(cell) == Some(cell) {
                labels.rows.push(labels.rows[row - 1]);
                continue;
            }
            let name = match cell {
                Cell::Number(number) => text::exact(number),
                Cell::Word(word) if is_missing(word) => {
                    return Err(self.at_cell(row, column, not_a_number(word)));
                }
                Cell::Word(word) if word.contains('\u{fffd}') => {
                    return Err(self.at_cell(row, column, not_utf8(word)));
                }
                Cell::Word(word) => word.to_owned(),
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
