//! A text file or a workbook as rows of cells, which tables and exports both read.

mod delimited;
mod header;
mod number;
mod shape;
pub(super) mod words;
#[cfg_attr(not(feature = "xlsx"), path = "no_workbook.rs")]
mod workbook;

pub(super) use header::Header;
pub use number::Decimal;
pub(super) use number::{Notation, could_be_number, is_quantity};
pub(super) use shape::Shape;

use crate::Result;
use crate::error::ensure;
use crate::util::limits;

/// How zip archives (`.xlsx`, `.ods`) and `.xls` files begin.
const WORKBOOK_SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

pub(super) fn is_workbook(bytes: &[u8]) -> bool {
    WORKBOOK_SIGNATURES.iter().any(|signature| bytes.starts_with(signature))
}

/// The rows that are not empty, each without its trailing empty cells.
#[derive(Debug)]
pub(super) struct Sheet {
    /// Every cell, one after another.
    text: String,
    /// Where each cell starts in the text, and where the last ends.
    cell_bounds: Vec<usize>,
    /// Each row's first cell, and one past the last row's.
    row_bounds: Vec<usize>,
    /// Each row's line in the file, counted from 1.
    lines: Vec<usize>,
    origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    /// A space stands for any run of spaces. A cell after several starts with one.
    Text { separator: u8 },
    /// Its numbers were written out in this notation.
    #[cfg_attr(not(feature = "xlsx"), expect(dead_code))]
    Workbook(Notation),
}

impl Sheet {
    fn new(origin: Origin) -> Self {
        Self {
            text: String::new(),
            cell_bounds: vec![0],
            row_bounds: vec![0],
            lines: Vec::new(),
            origin,
        }
    }

    fn push_cell(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.cell_bounds.push(self.text.len());
    }

    /// Makes a row of the cells that were pushed since the last one.
    fn end_row(&mut self, line: usize) -> Result<()> {
        let first = self.row_bounds[self.len()];
        let mut end = self.cell_bounds.len() - 1;
        while end > first && tidy(self.raw_cell(end - 1)).is_empty() {
            end -= 1;
        }
        self.cell_bounds.truncate(end + 1);
        self.text.truncate(self.cell_bounds[end]);
        ensure!(
            end - first <= limits::SHEET_COLUMNS && end <= limits::CELLS,
            TooLarge,
            "line {line}: the table is past the limit of {} columns or {} cells",
            limits::SHEET_COLUMNS,
            limits::CELLS
        );
        if end > first {
            self.row_bounds.push(end);
            self.lines.push(line);
        }
        Ok(())
    }

    #[inline]
    fn raw_cell(&self, cell: usize) -> &str {
        &self.text[self.cell_bounds[cell]..self.cell_bounds[cell + 1]]
    }

    pub(super) fn len(&self) -> usize {
        self.lines.len()
    }

    #[inline]
    pub(super) fn row(&self, row: usize) -> Row<'_> {
        let first = self.row_bounds[row];
        Row { sheet: self, line: self.lines[row], first, len: self.row_bounds[row + 1] - first }
    }

    fn is_spaced(&self) -> bool {
        self.origin == Origin::Text { separator: b' ' }
    }

    /// How the numbers are written, going by the first of these rows.
    pub(super) fn notation(&self, rows: &[usize], given: Option<Decimal>) -> Notation {
        /// The cells that are searched for a decimal mark.
        const CELLS: usize = 50_000;
        match (self.origin, given) {
            (Origin::Workbook(notation), _) => notation,
            (_, Some(decimal)) => Notation::Given(decimal),
            (Origin::Text { separator }, None) => Notation::find(
                rows.iter().flat_map(|&row| self.row(row).cells()).take(CELLS),
                separator,
            ),
        }
    }
}

/// One row of a sheet.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    sheet: &'a Sheet,
    pub(super) line: usize,
    first: usize,
    pub(super) len: usize,
}

impl<'a> Row<'a> {
    /// Empty past the row's end.
    #[inline(always)]
    pub(super) fn cell(self, column: usize) -> &'a str {
        if column < self.len { tidy(self.sheet.raw_cell(self.first + column)) } else { "" }
    }

    pub(super) fn cells(self) -> impl Iterator<Item = &'a str> + Clone {
        (0..self.len).map(move |column| self.cell(column))
    }

    pub(super) fn filled_cells(self) -> impl Iterator<Item = &'a str> + Clone {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// The columns that hold numbers.
    pub(super) fn numbers(self) -> impl Iterator<Item = usize> {
        (0..self.len).filter(move |&column| could_be_number(self.cell(column)))
    }

    /// The row as one line of words.
    pub(super) fn text(self) -> String {
        self.filled_cells().collect::<Vec<_>>().join(" ")
    }

    #[inline]
    pub(super) fn is_comment(self) -> bool {
        let first = self.filled_cells().next().unwrap_or_default();
        // `#3` may name a specimen, so it starts a comment only in a row without numbers.
        words::starts_comment(first) && {
            let is_remark =
                first.starts_with('!') || first[1..].starts_with(' ') || self.cell(0).len() == 1;
            is_remark || self.numbers().next().is_none()
        }
    }

    /// Whether the row is a ruled line, or an analyser's `BEGIN` or `END`.
    #[inline]
    pub(super) fn is_marker(self) -> bool {
        let first = self.cell(0);
        ["BEGIN", "END"]
            .iter()
            .any(|word| first.eq_ignore_ascii_case(word) && self.numbers().next().is_none())
            || first.starts_with("BEGIN ")
            || first.starts_with("```")
            || self.cells().all(words::is_ruled)
    }

    /// Whether two or more spaces lie before the cell.
    fn follows_wide_gap(self, column: usize) -> bool {
        self.sheet.raw_cell(self.first + column).starts_with(' ')
    }
}

/// Without spaces, and without the quotes that a space after the separator hides from the CSV reader.
#[inline]
fn tidy(cell: &str) -> &str {
    let ends = [cell.as_bytes().first(), cell.as_bytes().last()];
    if ends.iter().all(|end| end.is_some_and(u8::is_ascii_graphic)) { cell } else { strip(cell) }
}

fn strip(cell: &str) -> &str {
    let trimmed = cell.trim_matches(|c: char| {
        c.is_whitespace() || ['\u{feff}', '\u{200b}', '\u{1a}'].contains(&c)
    });
    let quoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    quoted.filter(|_| cell.starts_with(' ')).map_or(trimmed, str::trim)
}
