//! Finding the header and the data among a table's first rows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::dialect::{is_ruled, starts_comment};
use super::number::{could_be_number, is_missing};
use crate::dataset::Unit;
use crate::error::{ensure, error};
use crate::{Result, limits};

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
    /// How well the rows read as a table, to choose a separator: whether a header spans the data,
    /// and how many numbers there are.
    pub(super) merit: (bool, usize),
}

impl Layout {
    /// `header_line` is the user's choice, with 0 for none. `spaced` rows were cut at every space.
    pub(super) fn find(rows: &[Row], header_line: Option<usize>, spaced: bool) -> Result<Self> {
        // The data is the commonest pattern of numbers, with wider patterns counting for more.
        let mut patterns = BTreeMap::<_, (usize, Reverse<usize>)>::new();
        for (position, row) in rows.iter().enumerate().filter(|(_, row)| {
            !row.numbers.is_empty() && (!row.is_comment() || row.cells[0].len() > 1)
        }) {
            patterns.entry(&row.numbers).or_insert((0, Reverse(position))).0 += row.numbers.len();
        }
        let commonest = patterns.iter().max_by_key(|(_, (count, Reverse(first)))| (*count, *first));
        let Some((&pattern, &(count, Reverse(first)))) = commonest else {
            return Self::of_words(rows);
        };
        let width = rows
            .iter()
            .filter(|row| row.numbers == *pattern)
            .map(|row| row.cells.len())
            .min()
            .unwrap_or(0);

        let has_data =
            |row: &Row| pattern.iter().any(|column| row.numbers.binary_search(column).is_ok());
        let is_header = |row: &Row| {
            let named = pattern
                .iter()
                .filter(|&&column| row.cells.get(column).is_some_and(|cell| !is_missing(cell)))
                .count();
            let is_rule = row.cells.iter().all(|cell| is_ruled(cell));
            !is_rule
                && !has_data(row)
                && named * 2 > pattern.len()
                && (!spaced || names(row, spaced).len() >= width)
        };
        let mut above = (0..first).rev().filter(|&position| is_header(&rows[position]));
        let header = match header_line {
            Some(0) => None,
            Some(line) => Some(rows.iter().position(|row| row.line == line).ok_or_else(|| {
                error!(InvalidSetting, "line {line} is empty, or too far down to be the header")
            })?),
            // A row of units, a comment or a subtitle may lie between the names and the data.
            None => above.next().map(|nearest| {
                let spans = |position: usize| names(&rows[position], spaced).len() == width;
                let is_names =
                    |&position: &usize| !rows[position].is_comment() && !rows[position].is_units();
                if is_names(&nearest) && (spans(nearest) || !spaced) {
                    nearest
                } else {
                    above
                        .find(|position| {
                            is_names(position) && (spans(*position) || rows[nearest].is_units())
                        })
                        .unwrap_or(nearest)
                }
            }),
        };
        // Too few names right above the data are a header that does not fit it, and no title.
        let is_short_header = |&position: &usize| {
            let row = &rows[position];
            row.numbers.is_empty()
                && !row.is_comment()
                && row.cells.len() >= if spaced { width.max(3) - 1 } else { 2 }
        };
        let header = header
            .or(first.checked_sub(1).filter(|_| header_line.is_none()).filter(is_short_header));
        let Some(header) = header else {
            // Damaged rows just above the first sound one are data too, and must not pass for titles.
            let damaged = rows[..first]
                .iter()
                .rev()
                .take_while(|row| {
                    row.cells.len() * 2 > width
                        && (has_data(row) || row.cells.iter().any(|cell| is_missing(cell)))
                        && !row.is_comment()
                })
                .count();
            let widest = rows[first..]
                .iter()
                .filter(|row| row.numbers == *pattern)
                .map(|row| row.cells.len())
                .max()
                .unwrap_or(width);
            return Self {
                names: vec![String::new(); widest],
                body: first - damaged,
                merit: (false, count),
            }
            .checked();
        };

        let (mut names, mut body) = (names(&rows[header], spaced), header + 1);
        ensure!(
            !spaced || names.len() <= width,
            InvalidData,
            "line {}: the header has {} words, and the rows have {width} cells; quote each name that has a space, or use another separator",
            rows[header].line,
            names.len()
        );
        if let Some(units) = rows.get(body).filter(|row| body < first && row.is_units()) {
            ensure!(
                !spaced || units.cells.len() == names.len(),
                InvalidData,
                "line {}: the row of units must have a cell, such as `-`, for every column",
                units.line
            );
            for (name, unit) in names.iter_mut().zip(&units.cells) {
                let unit = unit.trim_matches(['(', ')', '[', ']']);
                if !is_missing(unit)
                    && unit != "1"
                    && crate::dataset::Column::new(&**name).unit()
                        != Unit::parse(unit).map(|unit| unit.symbol).or(Some(""))
                {
                    *name = format!("{name} ({unit})");
                }
            }
            body += 1;
        }
        Self { merit: (width > 1 && names.len() >= width, count), names, body }.checked()
    }

    /// A table without numbers, such as a list of levels, or only a header.
    fn of_words(rows: &[Row]) -> Result<Self> {
        let header = rows
            .iter()
            .position(|row| !row.is_comment())
            .ok_or_else(|| error!(InvalidData, "the table is empty"))?;
        let is_even = rows[header..].iter().all(|row| row.cells.len() == rows[header].cells.len());
        Self { names: rows[header].cells.clone(), body: header + 1, merit: (false, 0) }
            .checked()
            .map(|layout| Self {
                merit: (false, usize::from(is_even && layout.names.len() > 1)),
                ..layout
            })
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
