//! Which cells a workbook shows as percentages.

use std::collections::HashMap;
use std::io::{Cursor, Read};

/// Whether a number format multiplies by 100. A `%` that is quoted, escaped or only pads does not.
pub(super) fn is_shown_by(format: &str) -> bool {
    let mut letters = format.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '%' => return true,
            '\\' | '_' | '*' => letters.next(),
            '"' => letters.find(|&closing| closing == '"'),
            '[' => letters.find(|&closing| closing == ']'),
            _ => None,
        };
    }
    false
}

// Record types, from [MS-XLS] section 2.3.
const BEGINNING: u16 = 0x0809;
const END: u16 = 0x000a;
const SHEET: u16 = 0x0085;
const FORMAT: u16 = 0x041e;
const CELL_STYLE: u16 = 0x00e0;
/// `Number`, `RK` and `Formula`, which each begin with a row, a column and a style.
const SINGLE_CELLS: [u16; 3] = [0x0203, 0x027e, 0x0006];
const RUN_OF_CELLS: u16 = 0x00bd;
/// `0%` and `0.00%`.
const BUILT_IN: [u16; 2] = [9, 10];
const BIFF_8: u16 = 0x0600;

/// The rows and columns of the percentages on one sheet of an `.xls` file. calamine drops its formats.
pub(super) fn in_xls(bytes: &[u8], sheet: usize) -> std::io::Result<Vec<(u32, u32)>> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes))?;
    let name = if file.is_stream("Workbook") { "Workbook" } else { "Book" };
    let mut stream = Vec::new();
    file.open_stream(name)?.read_to_end(&mut stream)?;

    let mut is_percent: HashMap<_, _> = BUILT_IN.map(|format| (format, true)).into();
    let mut style_formats = Vec::new();
    let mut sheet_starts = Vec::new();
    let mut version = BIFF_8;
    for (kind, data) in records(&stream) {
        match kind {
            BEGINNING => version = word(data, 0),
            FORMAT => {
                is_percent.extend([(word(data, 0), is_shown_by(&format_code(data, version)))])
            }
            CELL_STYLE => style_formats.push(word(data, 2)),
            SHEET => {
                sheet_starts.push(usize::from(word(data, 0)) | usize::from(word(data, 2)) << 16)
            }
            _ => {}
        }
    }
    let mut places = Vec::new();
    let own = sheet_starts.get(sheet).and_then(|&start| stream.get(start..));
    for (kind, data) in records(own.unwrap_or_default()) {
        let count = match kind {
            RUN_OF_CELLS => data.len().saturating_sub(6) / 6,
            kind => usize::from(SINGLE_CELLS.contains(&kind)),
        };
        for cell in 0..count {
            let format = style_formats.get(usize::from(word(data, 4 + 6 * cell)));
            if format.and_then(|format| is_percent.get(format)) == Some(&true) {
                places.push((word(data, 0).into(), u32::from(word(data, 2)) + cell as u32));
            }
        }
    }
    Ok(places)
}

/// The type and the data of each record, up to the end of this part of the stream.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let kind = word(stream, 0);
        let (data, rest) = stream.get(4..)?.split_at_checked(word(stream, 2).into())?;
        stream = rest;
        (kind != END).then_some((kind, data))
    })
}

/// Two bytes, or 0 past the end.
fn word(data: &[u8], at: usize) -> u16 {
    data.get(at..at + 2).map_or(0, |two| u16::from_le_bytes([two[0], two[1]]))
}

fn format_code(data: &[u8], version: u16) -> String {
    let is_wide = version == BIFF_8 && word(data, 4) & 1 == 1;
    let encoding = if is_wide { encoding_rs::UTF_16LE } else { encoding_rs::WINDOWS_1252 };
    let code = data.get(if version == BIFF_8 { 5 } else { 3 }..).unwrap_or_default();
    encoding.decode_without_bom_handling(code).0.into_owned()
}
