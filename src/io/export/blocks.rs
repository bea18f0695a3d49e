//! The tables of a file that has one for each trace, channel or run.

use std::sync::Arc;

use super::curves::names_frequency;
use crate::Result;
use crate::dataset::Column;
use crate::error::ensure;
use crate::io::Table;
use crate::io::sheet::{Decimal, Header, Row, Shape, Sheet, could_be_number};

pub(super) fn tables(sheet: Sheet, decimal: Option<Decimal>) -> Result<Vec<Table>> {
    let sheet = Arc::new(sheet);
    let mut tables = Vec::new();
    let mut start = 0;
    while let Some(first) = (start..sheet.len()).find(|&row| starts_data(&sheet, row)) {
        let shape = Shape::of_row(&sheet, first);
        let mut header = if first > start && counts_points(sheet.row(first - 1)) {
            Header {
                names: vec![String::new(); shape.width],
                top: first,
                comments: Vec::new(),
                body: first,
            }
        } else {
            Header::find(&sheet, start, &shape, None)?
        };
        let end = end_of_data(&sheet, &shape);
        // Some analysers write a column of zeros, without a name, beside a scalar trace.
        let is_zero =
            |cell: &str| could_be_number(cell) && !cell.contains(|c| ('1'..='9').contains(&c));
        let is_padded = |row: Row<'_>| row.is_comment() || is_zero(row.cell(header.names.len()));
        if shape.width == header.names.len() + 1
            && (first..end).all(|row| is_padded(sheet.row(row)))
        {
            header.names.push(String::new());
        }
        tables.push(Table::new(sheet.clone(), start..end, header, decimal)?);
        start = end;
    }
    ensure!(
        !tables.is_empty(),
        InvalidData,
        "no row has a frequency and a value as plain numbers; put units in the columns' names, and the parts of a complex number in two columns"
    );
    Ok(tables)
}

/// Whether a row is like `Values;401`, which ends a list of settings that has no header below it.
fn counts_points(row: Row<'_>) -> bool {
    ["values", "points"].iter().any(|word| row.cell(0).eq_ignore_ascii_case(word))
        && could_be_number(row.cell(1))
}

fn heads_frequencies(row: Row<'_>) -> bool {
    row.len > 1
        && row.numbers().next().is_none()
        && row.cells().any(|name| names_frequency(&Column::new(name)))
}

/// A row of numbers, which starts with one or lies right under a header.
fn starts_data(sheet: &Sheet, position: usize) -> bool {
    let row = sheet.row(position);
    let is_under_header = || {
        position > 0
            && sheet.row(position - 1).len >= row.len
            && heads_frequencies(sheet.row(position - 1))
    };
    !row.is_comment()
        && row.numbers().nth(1).is_some()
        && (row.filled_cells().next().is_some_and(could_be_number) || is_under_header())
}

/// The data ends at `END`, or where another header follows. Any other row of words stays, and is an error.
fn end_of_data(sheet: &Sheet, shape: &Shape) -> usize {
    let is_data = |row: Row<'_>| {
        let has_two_numbers = || row.numbers().nth(1).is_some();
        !row.is_comment() && (could_be_number(row.cell(0)) || has_two_numbers())
    };
    let mut end = shape.first + 1;
    for position in shape.first + 1..sheet.len() {
        let row = sheet.row(position);
        if is_data(row) {
            end = position + 1;
        } else if row.is_marker() && row.cell(0).eq_ignore_ascii_case("END") {
            return position;
        } else if heads_frequencies(row) && (!row.is_comment() || row.len >= shape.width) {
            return end;
        }
    }
    sheet.len()
}
