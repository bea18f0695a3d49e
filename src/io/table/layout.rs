//! Finding the header and the data among a table's first rows.

use std::collections::BTreeMap;

use super::dialect::{is_ruled, starts_comment};
use super::number::{could_be_number, is_missing};
use crate::Result;
use crate::dataset::{Column, Unit};
use crate::error::{ensure, error};
use crate::util::limits;

/// The rows that show the layout.
pub(super) const LAYOUT_ROWS: usize = 300;

/// A row that is not empty, without its trailing empty cells.
pub(super) struct Row {
    /// Counted from 1.
    pub(super) line: usize,
    pub(super) cells: Vec<String>,
    /// The columns that hold numbers.
    numbers: Vec<usize>,
}

impl Row {
    pub(super) fn new(line: usize, mut cells: Vec<String>) -> Option<Self> {
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some(Self {
            line,
            numbers: (0..cells.len()).filter(|&column| could_be_number(&cells[column])).collect(),
            cells,
        })
    }

    fn is_comment(&self) -> bool {
        starts_comment(&self.cells[0])
    }

    fn is_units(&self) -> bool {
        let words = || self.cells.iter().filter(|cell| !is_missing(cell));
        let is_unit = |cell: &&String| {
            Unit::parse(cell).is_some()
                || (cell.starts_with(['(', '[']) && cell.ends_with([')', ']']))
        };
        words().filter(is_unit).count() * 2 > words().count()
            && self.numbers.iter().all(|&column| self.cells[column] == "1")
    }
}

pub(super) struct Layout {
    /// Empty for a column without a name.
    pub(super) names: Vec<String>,
    /// The position of the first row after the header.
    pub(super) body: usize,
    pub(super) merit: Merit,
}

/// How well rows read as a table, which chooses the separator.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Merit {
    pub(super) header_spans_data: bool,
    pub(super) numbers: usize,
}

/// The rows of data: those whose numbers are in the commonest columns.
struct Data<'a> {
    rows: &'a [Row],
    /// Whether the rows were cut at every space.
    is_spaced: bool,
    /// The columns that hold numbers.
    columns: &'a [usize],
    /// The position of the first such row, and how many numbers they all hold.
    first: usize,
    numbers: usize,
    /// The cells in the shortest of them.
    width: usize,
}

impl<'a> Data<'a> {
    /// A pattern of more columns counts for more.
    fn find(rows: &'a [Row], is_spaced: bool) -> Option<Self> {
        let mut patterns = BTreeMap::new();
        for (first, row) in rows.iter().enumerate() {
            let is_remark = row.is_comment() && row.cells[0].len() == 1;
            if !row.numbers.is_empty() && !is_remark {
                let new = Self {
                    rows,
                    is_spaced,
                    columns: &row.numbers,
                    first,
                    numbers: 0,
                    width: usize::MAX,
                };
                let data = patterns.entry(&row.numbers).or_insert(new);
                data.numbers += row.numbers.len();
                data.width = data.width.min(row.cells.len());
            }
        }
        patterns.into_values().max_by_key(|data| (data.numbers, data.first))
    }

    /// Whether a row has a number where the data has them.
    fn overlaps(&self, row: &Row) -> bool {
        self.columns.iter().any(|column| row.numbers.binary_search(column).is_ok())
    }

    /// Whether a row has words above most of the data's numbers.
    fn could_be_headed_by(&self, row: &Row) -> bool {
        let is_named =
            |&&column: &&usize| row.cells.get(column).is_some_and(|cell| !is_missing(cell));
        2 * self.columns.iter().filter(is_named).count() > self.columns.len()
            && !self.overlaps(row)
            && !row.cells.iter().all(|cell| is_ruled(cell))
            && (!self.is_spaced || names(row, true).len() >= self.width)
    }

    /// The position of the row of names. A row of units, a comment or a subtitle may lie between that and the data.
    fn header(&self) -> Option<usize> {
        let mut candidates = self.rows[..self.first]
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, row)| self.could_be_headed_by(row));
        let Some((nearest, below)) = candidates.next() else { return self.short_header() };
        let holds_names = |row: &Row| !row.is_comment() && !row.is_units();
        let spans_data = |row: &Row| names(row, self.is_spaced).len() == self.width;
        if holds_names(below) && (spans_data(below) || !self.is_spaced) {
            return Some(nearest);
        }
        let higher =
            candidates.find(|(_, row)| holds_names(row) && (spans_data(row) || below.is_units()));
        Some(higher.map_or(nearest, |(position, _)| position))
    }

    /// Too few names right above the data are a header that does not fit it, and no title.
    fn short_header(&self) -> Option<usize> {
        let position = self.first.checked_sub(1)?;
        let row = &self.rows[position];
        let fewest = if self.is_spaced { self.width.max(3) - 1 } else { 2 };
        (row.numbers.is_empty() && !row.is_comment() && row.cells.len() >= fewest)
            .then_some(position)
    }

    fn without_header(&self) -> Layout {
        // Damaged rows just above the first sound one are data too, and must not pass for titles.
        let is_damaged = |row: &&Row| {
            let resembles_data =
                self.overlaps(row) || row.cells.iter().any(|cell| is_missing(cell));
            2 * row.cells.len() > self.width && resembles_data && !row.is_comment()
        };
        let damaged = self.rows[..self.first].iter().rev().take_while(is_damaged).count();
        let sound = self.rows[self.first..].iter().filter(|row| row.numbers == self.columns);
        Layout {
            names: vec![
                String::new();
                sound.map(|row| row.cells.len()).fold(self.width, usize::max)
            ],
            body: self.first - damaged,
            merit: Merit { header_spans_data: false, numbers: self.numbers },
        }
    }

    fn under_header(&self, header: usize) -> Result<Layout> {
        let mut names = names(&self.rows[header], self.is_spaced);
        ensure!(
            !self.is_spaced || names.len() <= self.width,
            InvalidData,
            "line {}: the header has {} words, and the rows have {} cells; quote each name that has a space, or use another separator",
            self.rows[header].line,
            names.len(),
            self.width
        );
        let mut body = header + 1;
        if body < self.first && self.rows[body].is_units() {
            add_units(&mut names, &self.rows[body], self.is_spaced)?;
            body += 1;
        }
        let header_spans_data = self.width > 1 && names.len() >= self.width;
        Ok(Layout { names, body, merit: Merit { header_spans_data, numbers: self.numbers } })
    }
}

/// Puts each unit after its name, unless the name already ends with it.
fn add_units(names: &mut [String], units: &Row, is_spaced: bool) -> Result<()> {
    ensure!(
        !is_spaced || units.cells.len() == names.len(),
        InvalidData,
        "line {}: the row of units must have a cell, such as `-`, for every column",
        units.line
    );
    for (name, unit) in names.iter_mut().zip(&units.cells) {
        let unit = unit.trim_matches(['(', ')', '[', ']']);
        let is_in_name = Unit::parse(unit)
            .is_some_and(|known| Column::new(&**name).unit() == Some(known.symbol));
        if !is_missing(unit) && unit != "1" && !is_in_name {
            *name = format!("{name} ({unit})");
        }
    }
    Ok(())
}

impl Layout {
    /// `header_line` is the user's choice, with 0 for none. Rows that are spaced were cut at every space.
    pub(super) fn find(rows: &[Row], header_line: Option<usize>, is_spaced: bool) -> Result<Self> {
        let Some(data) = Data::find(rows, is_spaced) else { return Self::of_words(rows) };
        let header = match header_line {
            None => data.header(),
            Some(0) => None,
            Some(line) => {
                let position = rows.iter().position(|row| row.line == line);
                ensure!(
                    position.is_some(),
                    InvalidSetting,
                    "line {line} is empty, or too far down to be the header"
                );
                position
            }
        };
        match header {
            Some(header) => data.under_header(header)?,
            None => data.without_header(),
        }
        .checked()
    }

    /// A table without numbers, such as a list of levels, or only a header.
    fn of_words(rows: &[Row]) -> Result<Self> {
        let header = rows
            .iter()
            .position(|row| !row.is_comment())
            .ok_or_else(|| error!(InvalidData, "the table is empty"))?;
        let is_even = rows[header..].iter().all(|row| row.cells.len() == rows[header].cells.len());
        let names = rows[header].cells.clone();
        // Rows of equal length are the only sign that this separator is right.
        let merit =
            Merit { header_spans_data: false, numbers: usize::from(is_even && names.len() > 1) };
        Self { names, body: header + 1, merit }.checked()
    }

    fn checked(self) -> Result<Self> {
        ensure!(
            self.names.len() <= limits::COLUMNS,
            TooLarge,
            "{} columns are more than the limit of {}",
            self.names.len(),
            limits::COLUMNS
        );
        ensure!(!self.names.is_empty(), InvalidData, "the header has no names");
        Ok(self)
    }
}

/// A header's names, without the mark of a header that is written as a comment.
fn names(row: &Row, spaced: bool) -> Vec<String> {
    let mut names: Vec<String> = Vec::with_capacity(row.cells.len());
    for (column, cell) in row.cells.iter().enumerate() {
        let name = if column == 0 && (spaced || cell.len() > 1) {
            cell.trim_start_matches(['#', '!']).trim_start()
        } else {
            cell
        };
        match names.last_mut() {
            Some(last) if spaced && name.starts_with(['(', '[']) => {
                *last = format!("{last} {name}")
            }
            _ if spaced && name.is_empty() => {}
            _ => names.push(name.split_whitespace().collect::<Vec<_>>().join(" ")),
        }
    }
    names
}
