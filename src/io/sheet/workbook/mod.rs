//! Workbooks. Each cell is written out as the sheet shows it, and then takes the same path as text.

mod cells;
mod percent;

use std::io::Cursor;

use calamine::{Data, Reader, SheetType, SheetVisible};

use super::{Decimal, Notation, Origin, Sheet, could_be_number, tidy};
use crate::Result;
use crate::dataset::level_key;
use crate::error::{ensure, error};
use crate::io::file;
use crate::util::{limits, text};
use cells::{Cells, Filled, Workbook};

impl Sheet {
    /// The named sheet or, by default, the only visible one that holds numbers.
    pub(in crate::io) fn of_workbook(
        bytes: &[u8],
        name: Option<&str>,
        decimal: Option<Decimal>,
    ) -> Result<Self> {
        file::check_size(bytes.len() as u64, limits::FILE_BYTES)?;
        // calamine indexes by what a file claims, so a damaged one can make it panic.
        let cells = std::panic::catch_unwind(|| choose_sheet(bytes, name));
        let cells = cells.unwrap_or_else(|_| Err(damaged("its structure is broken")))?;

        // A stored number has no decimal mark, so text cells alone decide it, and numbers are written to match.
        let texts = cells.values().filter_map(|cell| {
            if let Data::String(text) = &cell.data { Some(tidy(text)) } else { None }
        });
        let notation = decimal.map_or_else(|| Notation::find(texts, b'\t'), Notation::Given);
        let mut sheet = Self::new(Origin::Workbook(notation));
        let mut cells = cells.iter().peekable();
        while let Some(&(&(row, _), _)) = cells.peek() {
            let mut written = 0;
            while let Some((&(_, column), cell)) = cells.next_if(|((own, _), _)| *own == row) {
                (written..column).for_each(|_| sheet.push_cell(""));
                sheet.push_cell(&shown(cell, notation));
                written = column + 1;
            }
            sheet.end_row(row as usize + 1)?;
        }
        Ok(sheet)
    }
}

fn shown(cell: &Filled, notation: Notation) -> String {
    let number = |value: f64| {
        let text = text::exact(value);
        if notation.has_decimal_comma() { text.replace('.', ",") } else { text }
    };
    // The sheet stores 0.002 where it shows 0.2%. Moving the exponent keeps the digits.
    let percentage = |share: f64| number(format!("{share}e2").parse().unwrap_or(share)) + "%";
    match cell.data {
        Data::Float(share) if cell.is_percent => percentage(share),
        Data::Int(share) if cell.is_percent => percentage(share as f64),
        Data::Float(value) => number(value),
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64() * 86_400.0).round() as i64;
            format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        Data::DateTime(date) => match date.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        ref other => other.to_string(),
    }
}

fn damaged(cause: impl std::fmt::Display) -> crate::Error {
    error!(InvalidData, "the workbook cannot be read: {cause}")
}

fn choose_sheet(bytes: &[u8], wanted: Option<&str>) -> Result<Cells> {
    let sheets = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(damaged)?;
    let listed = sheets.sheets_metadata().to_vec();
    let mut workbook = Workbook::new(bytes, sheets)?;
    if let Some(wanted) = wanted {
        let position = listed
            .iter()
            .position(|sheet| level_key(&sheet.name) == level_key(wanted))
            .ok_or_else(|| {
                let names = text::names(listed.iter().map(|sheet| &sheet.name));
                error!(
                    InvalidSetting,
                    "there is no sheet {}; the sheets are {names}",
                    text::quoted(wanted)
                )
            })?;
        return workbook.cells(position, &listed[position].name);
    }
    let mut filled = Vec::new();
    for (position, sheet) in listed.iter().enumerate() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            filled.push((&sheet.name, workbook.cells(position, &sheet.name)?));
        }
    }
    filled.retain(|(_, cells)| !cells.is_empty());
    if filled.len() > 1 {
        filled.retain(|(_, cells)| {
            cells.values().any(|cell| could_be_number(&shown(cell, Notation::Unknown)))
        });
    }
    ensure!(
        filled.len() < 2,
        InvalidSetting,
        "the sheets {} all hold numbers; set the sheet to read",
        text::names(filled.iter().map(|(name, _)| name))
    );
    let only = filled.pop().map(|(_, cells)| cells);
    only.ok_or_else(|| {
        error!(InvalidData, "no visible sheet holds numbers; to read a hidden one, set the sheet")
    })
}
