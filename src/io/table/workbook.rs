//! `.xlsx` and `.xls` workbooks, which take the same path as text once they are cells.

use std::io::Cursor;

use calamine::{Data, Reader, Sheets};

use super::Decimal;
use super::dialect::tidy;
use super::grid::Grid;
use super::layout::{LAYOUT_ROWS, Layout, Row};
use super::number::Notation;
use crate::Result;
use crate::dataset::level_key;
use crate::error::{ensure, error};
use crate::util::{limits, text};

/// A filled cell of a sheet. Rows and columns count from 0.
struct Filled {
    row: usize,
    column: usize,
    data: Data,
}

type Cells = Vec<Filled>;

/// The names of a sheet's columns, and its rows. Each setting is worked out if it is `None`.
pub(super) fn read(
    bytes: Vec<u8>,
    sheet: Option<&str>,
    decimal: Option<Decimal>,
    header_line: Option<usize>,
) -> Result<(Vec<String>, Grid)> {
    // calamine indexes by what a file claims, so a damaged one can make it panic.
    let sheet = std::panic::catch_unwind(|| choose_sheet(bytes, sheet));
    let mut cells = sheet.unwrap_or_else(|_| Err(damaged("its structure is broken")))?;
    cells.sort_by_key(|cell| (cell.row, cell.column));

    // A stored number has no decimal mark, so text cells alone decide it, and numbers are written to match.
    let texts = cells.iter().filter_map(|Filled { data, .. }| {
        if let Data::String(text) = data { Some(tidy(text)) } else { None }
    });
    let notation = decimal.map_or_else(|| Notation::find(texts, b'\t'), Notation::Given);
    let text = |data: &Data| match data {
        Data::Float(value)
            if matches!(
                notation,
                Notation::Given(Decimal::Comma) | Notation::Found(Decimal::Comma)
            ) =>
        {
            text::exact(*value).replace('.', ",")
        }
        Data::Float(value) => text::exact(*value),
        Data::DateTime(_) => "(a date)".to_owned(),
        other => tidy(&other.to_string()).to_owned(),
    };
    let mut rows = cells.chunk_by(|a, b| a.row == b.row).filter_map(|filled| {
        let mut row = vec![String::new(); filled[filled.len() - 1].column + 1];
        filled.iter().for_each(|cell| row[cell.column] = text(&cell.data));
        Row::new(filled[0].row + 1, row)
    });
    let first: Vec<_> = rows.by_ref().take(LAYOUT_ROWS).collect();
    let layout = Layout::find(&first, header_line, false)?;
    let mut grid = Grid::new(&layout.names, notation);
    for row in first.into_iter().skip(layout.body).chain(rows) {
        grid.push(row.line, row.cells.iter().map(String::as_str))?;
    }
    Ok((layout.names, grid))
}

fn damaged(cause: impl std::fmt::Display) -> crate::Error {
    error!(InvalidData, "the workbook cannot be read: {cause}")
}

fn choose_sheet(bytes: Vec<u8>, wanted: Option<&str>) -> Result<Cells> {
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(&bytes[..])).map_err(damaged)?;
    let names = workbook.sheet_names();
    if let Some(wanted) = wanted {
        let name = names.iter().find(|name| level_key(name) == level_key(wanted));
        return cells(
            &mut workbook,
            name.ok_or_else(|| {
                error!(
                    InvalidSetting,
                    "there is no sheet {}; the sheets are {}",
                    text::quoted(wanted),
                    text::names(&names)
                )
            })?,
        );
    }
    let worksheets: Vec<_> = workbook
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.typ == calamine::SheetType::WorkSheet)
        .map(|sheet| sheet.name.clone())
        .collect();
    let mut sheets = worksheets
        .iter()
        .map(|name| Ok((name, cells(&mut workbook, name)?)))
        .collect::<Result<Vec<_>>>()?;
    sheets.retain(|(_, cells)| !cells.is_empty());
    if sheets.len() > 1 {
        sheets.retain(|(_, cells)| {
            cells.iter().any(|cell| matches!(cell.data, Data::Float(_) | Data::Int(_)))
        });
    }
    ensure!(
        sheets.len() < 2,
        InvalidSetting,
        "the sheets {} all hold numbers; set the sheet to read",
        text::names(sheets.iter().map(|(name, _)| name))
    );
    sheets
        .pop()
        .map(|(_, cells)| cells)
        .ok_or_else(|| error!(InvalidData, "no sheet holds numbers"))
}

fn cells(workbook: &mut Sheets<Cursor<&[u8]>>, name: &str) -> Result<Cells> {
    let mut cells = Cells::new();
    let mut keep = |(row, column): (u32, u32), data: Data| {
        if data != Data::Empty {
            ensure!(
                (column as usize) < limits::COLUMNS && cells.len() < limits::CELLS,
                TooLarge,
                "the sheet is past the limit of {} columns or {} cells",
                limits::COLUMNS,
                limits::CELLS
            );
            cells.push(Filled { row: row as usize, column: column as usize, data });
        }
        Ok(())
    };
    // As a range, one stray cell in a far corner of an `.xlsx` sheet would take all the memory there is.
    if let Sheets::Xlsx(workbook) = workbook {
        let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
        while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
            let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
            // A `%` in quotes or after a backslash is only a label.
            let is_percent = format.is_some_and(|format| {
                format
                    .format_code
                    .replace("\\%", "")
                    .split('"')
                    .step_by(2)
                    .any(|part| part.contains('%'))
            });
            let data = match cell.get_value().clone().into() {
                // The sheet stores 0.002 where it shows 0.2%. Moving the exponent keeps the digits.
                Data::Float(share) if is_percent => {
                    Data::Float(format!("{share}e2").parse().unwrap_or(share))
                }
                data => data,
            };
            keep(cell.get_position(), data)?;
        }
    } else {
        let range = workbook.worksheet_range(name).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        range.used_cells().try_for_each(|(row, column, data)| {
            keep((top + row as u32, left + column as u32), data.clone())
        })?;
    }
    Ok(cells)
}
