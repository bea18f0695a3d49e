//! A text table: finding its separator and its decimal mark, and reading its rows.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::dialect::{Records, tidy};
use super::grid::Grid;
use super::layout::{LAYOUT_ROWS, Layout, Merit, Row};
use super::number::{Decimal, Notation};
use crate::Result;
use crate::error::{ensure, error};
use crate::util::limits;

/// In rising order of preference, where none shows a table.
const DELIMITERS: [u8; 5] = *b"\t;| ,";
/// The cells with a point or a comma that settle the decimal mark.
const MARKED_CELLS: usize = 500;
/// The start of a file, in which its separator and its decimal mark must show.
const HEAD_BYTES: usize = 256 << 10;

/// The names of a text's columns, and its rows. Each setting is worked out if it is `None`.
pub(super) fn read(
    text: &str,
    delimiter: Option<char>,
    decimal: Option<Decimal>,
    header_line: Option<usize>,
) -> Result<(Vec<String>, Grid)> {
    ensure!(
        delimiter.is_none_or(|c| c.is_ascii() && !"\"\r\n.+-".contains(c) && !c.is_alphanumeric()),
        InvalidSetting,
        "the separator must be ASCII punctuation, a tab or a space"
    );
    // Lines are counted by their line feeds, which a classic Mac file lacks.
    let text: &str =
        &if text.contains('\n') { Cow::from(text) } else { text.replace('\r', "\n").into() };
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    ensure!(
        !head.contains('\0'),
        InvalidData,
        "it is not text; if it is UTF-16 without a byte-order mark, set its encoding to utf-16le"
    );
    let delimiters = delimiter.map_or_else(|| present_in(head), |delimiter| vec![delimiter as u8]);
    let Reading { delimiter, layout, last_header_line } =
        best_reading(text, &delimiters, header_line)?;

    let notation = decimal.map_or_else(
        || notation(&for_delimiter(head, delimiter), delimiter, last_header_line),
        Notation::Given,
    );
    let mut grid = Grid::new(&layout.names, notation);
    let text = for_delimiter(text, delimiter);
    let mut records = Records::new(&text, delimiter);
    while let Some((line, cells)) = records.next() {
        if line > last_header_line {
            grid.push(line, cells)?;
        }
    }
    Ok((layout.names, grid))
}

fn present_in(head: &str) -> Vec<u8> {
    let is_present = |&delimiter: &u8| {
        delimiter == b',' || for_delimiter(head, delimiter).contains(char::from(delimiter))
    };
    DELIMITERS.into_iter().filter(is_present).collect()
}

/// Where spaces separate cells, tabs do too.
fn for_delimiter(text: &str, delimiter: u8) -> Cow<'_, str> {
    if delimiter == b' ' && text.contains('\t') {
        text.replace('\t', " ").into()
    } else {
        text.into()
    }
}

/// How a text's first rows read under one separator.
struct Reading {
    delimiter: u8,
    layout: Layout,
    /// The data is below this line.
    last_header_line: usize,
}

impl Reading {
    fn new(text: &str, delimiter: u8, header_line: Option<usize>) -> Result<Self> {
        let cut = for_delimiter(text, delimiter);
        let mut records = Records::new(&cut, delimiter);
        let mut rows = Vec::new();
        while rows.len() < LAYOUT_ROWS
            && let Some((line, cells)) = records.next()
        {
            rows.extend(Row::new(
                line,
                cells.take(limits::COLUMNS + 1).map(|cell| tidy(cell).to_owned()).collect(),
            ));
        }
        let mut layout = Layout::find(&rows, header_line, delimiter == b' ')?;
        // Tabs are the surer separator, since a space may be inside a cell.
        if matches!(cut, Cow::Owned(_)) {
            layout.merit.numbers = 0;
        }
        let last_header_line = rows[..layout.body].last().map_or(0, |row| row.line);
        Ok(Self { delimiter, layout, last_header_line })
    }

    /// Of two that read alike, the wider has cut cells in two.
    fn is_better_than(&self, other: &Self) -> bool {
        let rank = |reading: &Self| (reading.layout.merit, Reverse(reading.layout.names.len()));
        rank(self) > rank(other) || other.layout.merit == Merit::default()
    }

    fn is_clearly_a_table(&self) -> bool {
        let Layout { merit, names, .. } = &self.layout;
        merit.header_spans_data || (merit.numbers > 1 && names.len() > 1)
    }
}

/// The reading that looks most like a table. If none clearly does, a separator's own error says more.
fn best_reading(text: &str, delimiters: &[u8], header_line: Option<usize>) -> Result<Reading> {
    let mut best: Option<Reading> = None;
    let mut first_failure = None;
    for &delimiter in delimiters {
        match Reading::new(text, delimiter, header_line) {
            Ok(reading) if best.as_ref().is_none_or(|best| reading.is_better_than(best)) => {
                best = Some(reading)
            }
            Ok(_) => {}
            Err(error) => first_failure = first_failure.or(Some(error)),
        }
    }
    best.filter(|best| first_failure.is_none() || best.is_clearly_a_table())
        .ok_or_else(|| first_failure.unwrap_or_else(|| error!(InvalidData, "the table is empty")))
}

fn notation(head: &str, delimiter: u8, last_header_line: usize) -> Notation {
    let mut records = Records::new(head, delimiter);
    let mut marked = Vec::new();
    while marked.len() < MARKED_CELLS
        && let Some((line, cells)) = records.next()
    {
        if line > last_header_line {
            marked.extend(
                cells.filter(|cell| cell.contains(['.', ','])).map(|cell| tidy(cell).to_owned()),
            );
        }
    }
    Notation::find(marked.iter().map(String::as_str), delimiter)
}
