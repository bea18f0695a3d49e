//! The rows of data below a header, as numbers and words.

use super::dialect::{is_ruled, starts_comment, tidy};
use super::number::{Notation, could_be_number};
use crate::Result;
use crate::dataset::Column;
use crate::error::ensure;
use crate::util::limits;

/// A cell's content. An empty cell is an empty word.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cell {
    Number(f64),
    Word(Box<str>),
}

impl Cell {
    pub(super) fn word(&self) -> Option<&str> {
        match self {
            Self::Number(_) => None,
            Self::Word(word) => Some(word),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Grid {
    notation: Notation,
    /// For each column, whether it is in per cent, so that its cells may repeat the sign.
    is_percent: Vec<bool>,
    /// Row-major.
    cells: Vec<Cell>,
    /// Each row's line in the file, counted from 1.
    lines: Vec<usize>,
}

impl Grid {
    pub(super) fn new(names: &[String], notation: Notation) -> Self {
        let is_percent =
            names.iter().map(|name| Column::new(&**name).unit() == Some("%")).collect();
        Self { notation, is_percent, cells: vec![], lines: vec![] }
    }

    /// Adds a row, unless it is empty, a comment, a ruled line or an analyser's marker.
    pub(super) fn push<'a>(
        &mut self,
        line: usize,
        cells: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<()> {
        let cells = cells.map(tidy);
        if self.is_no_data(cells.clone()) {
            return Ok(());
        }
        let width = self.width();
        ensure!(
            self.cells.len() + width <= limits::CELLS,
            TooLarge,
            "line {line}: the table is past the limit of {} cells",
            limits::CELLS
        );
        let mut cells = cells.enumerate();
        for (column, text) in cells.by_ref().take(width) {
            let cell = match self.notation.parse(text) {
                Some(number) => Cell::Number(number),
                None => self.percentage_or_word(text, column, line)?,
            };
            self.cells.push(cell);
        }
        let last_filled = cells.filter(|(_, text)| !text.is_empty()).last();
        let filled = last_filled.map_or(width, |(column, _)| column + 1);
        ensure!(
            filled == width,
            InvalidData,
            "line {line}: it has {filled} cells, and the table has {width} columns; name every column, and quote any cell that holds the separator, such as a decimal comma; or set the line of the header"
        );
        self.lines.push(line);
        self.cells.resize_with(self.len() * width, || Cell::Word("".into()));
        Ok(())
    }

    fn is_no_data<'a>(&self, cells: impl Iterator<Item = &'a str> + Clone) -> bool {
        let Some((column, first)) = cells.clone().enumerate().find(|(_, cell)| !cell.is_empty())
        else {
            return true;
        };
        if starts_comment(first) {
            // `#3` may name a specimen, so it starts a comment only in a row without numbers.
            let is_remark = first.starts_with('!')
                || first[1..].starts_with(' ')
                || (first.len() == 1 && column == 0);
            return is_remark || !cells.take(self.width()).any(could_be_number);
        }
        let is_marker = |cell: &str| cell == "END" || cell.starts_with("BEGIN ") || is_ruled(cell);
        is_marker(first)
            && cells
                .enumerate()
                .all(|(column, cell)| cell.is_empty() || (column < self.width() && is_marker(cell)))
    }

    /// A cell that is not a bare number.
    fn percentage_or_word(&self, text: &str, column: usize, line: usize) -> Result<Cell> {
        let percentage = text.strip_suffix('%').filter(|_| self.is_percent[column]);
        if let Some(number) = percentage.and_then(|text| self.notation.parse(text.trim_end())) {
            return Ok(Cell::Number(number));
        }
        // A quote that is never closed would swallow the rows after it.
        let looks_like_a_row = |line: &str| {
            let numbers =
                line.split([',', ';', '\t', ' ']).filter(|part| could_be_number(part)).count();
            2 * numbers >= self.width().max(2)
        };
        ensure!(
            !text.split(['\n', '\r']).skip(1).any(looks_like_a_row),
            InvalidData,
            "line {}: a quote opens here and takes in the rows below; close it",
            line.saturating_sub(text.matches('\n').count())
        );
        Ok(Cell::Word(text.into()))
    }

    fn width(&self) -> usize {
        self.is_percent.len()
    }

    pub(super) fn len(&self) -> usize {
        self.lines.len()
    }

    pub(super) fn line(&self, row: usize) -> usize {
        self.lines[row]
    }

    pub(super) fn row(&self, row: usize) -> &[Cell] {
        &self.cells[row * self.width()..][..self.width()]
    }

    /// Only these rows.
    pub(super) fn select(&self, rows: &[usize]) -> Self {
        Self {
            notation: self.notation,
            is_percent: self.is_percent.clone(),
            cells: rows.iter().flat_map(|&row| self.row(row)).cloned().collect(),
            lines: rows.iter().map(|&row| self.lines[row]).collect(),
        }
    }
}
