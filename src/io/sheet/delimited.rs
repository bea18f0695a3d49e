//! Text: finding its separator, and cutting it into cells.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::shape::{LAYOUT_CELLS, LAYOUT_ROWS};
use super::{Header, Origin, Shape, Sheet, could_be_number};
use crate::Result;
use crate::error::ensure;

/// In rising order of preference, where none shows a table.
const SEPARATORS: [u8; 5] = *b"\t;| ,";
/// The start of a file, in which its separator must show.
const HEAD_BYTES: usize = 1 << 20;

impl Sheet {
    /// The separator is worked out if it is `None`, with the help of the header's line if that is given.
    pub(in crate::io) fn of_text(
        text: &str,
        separator: Option<char>,
        header_line: Option<usize>,
    ) -> Result<Self> {
        ensure!(
            separator
                .is_none_or(|c| c.is_ascii() && !"\"\r\n.+-".contains(c) && !c.is_alphanumeric()),
            InvalidSetting,
            "the separator must be ASCII punctuation, a tab or a space"
        );
        let text = text.trim_start_matches('\u{feff}');
        // Lines are counted by their line feeds, which a classic Mac file lacks.
        let text: &str =
            &if text.contains('\n') { Cow::from(text) } else { text.replace('\r', "\n").into() };
        let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
        ensure!(
            !head.contains('\0'),
            InvalidData,
            "it is not text; if it is UTF-16 without a byte-order mark, set its encoding to utf-16le"
        );
        let mut sheet = Self::new(Origin::Text {
            separator: separator
                .map_or_else(|| best_separator(head, header_line), |given| given as u8),
        });
        sheet.text.reserve(text.len());
        sheet.cut(text, |_| true)?;
        Ok(sheet)
    }

    /// Adds the text's rows for as long as the sheet `wants_more`.
    fn cut(&mut self, text: &str, wants_more: impl Fn(&Self) -> bool) -> Result<()> {
        let Origin::Text { separator } = self.origin else { unreachable!("a workbook is no text") };
        let is_spaced = self.is_spaced();
        let text: &str = &if is_spaced && text.contains('\t') {
            text.replace('\t', "  ").into()
        } else {
            Cow::from(text)
        };
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .from_reader(text.as_bytes());
        let mut record = csv::StringRecord::new();
        while wants_more(self)
            && reader.read_record(&mut record).expect("text in memory can be read")
        {
            // The reader may have passed the record's line end, and so be on a later line.
            let passed = text.as_bytes()[..reader.position().byte() as usize].iter().rev();
            let line_ends =
                passed.take_while(|byte| b"\r\n".contains(byte)).filter(|&&byte| byte == b'\n');
            let line = reader.position().line() as usize - line_ends.count();
            if self.lines.last().is_none_or(|&last| line > last + 1) {
                check_quotes(&record, line)?;
            }
            if is_spaced {
                self.push_words(&record);
            } else {
                let start = self.text.len();
                self.text.push_str(record.as_slice());
                let ends = (0..record.len()).filter_map(|cell| record.range(cell));
                self.cell_bounds.extend(ends.map(|range| start + range.end));
            }
            self.end_row(line)?;
        }
        Ok(())
    }

    /// Adds the cells of a row that runs of spaces separate.
    fn push_words(&mut self, record: &csv::StringRecord) {
        let mut is_after_wide_gap = false;
        for cell in record {
            if cell.is_empty() {
                is_after_wide_gap = true;
                continue;
            }
            self.text.extend(std::mem::take(&mut is_after_wide_gap).then_some(' '));
            self.push_cell(cell);
        }
    }
}

/// A quote that is never closed would swallow the rows after it.
fn check_quotes(record: &csv::StringRecord, last_line: usize) -> Result<()> {
    let looks_like_a_row = |line: &str| {
        let numbers =
            line.split([',', ';', '\t', ' ']).filter(|part| could_be_number(part)).count();
        2 * numbers >= record.len().max(2)
    };
    for cell in record {
        ensure!(
            !cell.split(['\n', '\r']).skip(1).any(looks_like_a_row),
            InvalidData,
            "line {}: a quote opens here and takes in the rows below; close it",
            last_line.saturating_sub(cell.trim_end().matches('\n').count())
        );
    }
    Ok(())
}

/// How well a text reads as a table under one separator.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    header_spans_data: bool,
    numbers: usize,
    /// Of two that read alike, the wider has cut cells in two.
    width: Reverse<usize>,
}

impl Merit {
    fn of(head: &str, separator: u8, header_line: Option<usize>) -> Self {
        let mut sheet = Sheet::new(Origin::Text { separator });
        // A fault is reported when the whole text is cut, if this separator is chosen.
        let _ = sheet
            .cut(head, |sheet| sheet.len() < LAYOUT_ROWS && sheet.cell_bounds.len() < LAYOUT_CELLS);
        let Some(shape) = Shape::commonest(&sheet) else {
            // Without numbers, rows of equal length are the only sign that a separator is right.
            let mut lengths = (0..sheet.len())
                .map(|row| sheet.row(row))
                .filter(|row| !row.is_comment())
                .map(|row| row.len);
            let width = lengths.next().unwrap_or(0);
            let is_even = width > 1 && lengths.all(|len| len == width);
            return if is_even {
                Self { header_spans_data: false, numbers: 1, width: Reverse(width) }
            } else {
                Self::default()
            };
        };
        let keeps_a_separator =
            |cell: &str| cell.strip_suffix([',', ';']).is_some_and(could_be_number);
        if sheet.is_spaced() && sheet.row(shape.first).cells().any(keeps_a_separator) {
            return Self::default();
        }
        let header = Header::find(&sheet, 0, &shape, header_line).ok().filter(Header::has_names);
        let named = header.map_or(0, |header| header.names.len());
        // Tabs are the surer separator, since a space may be inside a cell.
        let has_cut_at_tabs = sheet.is_spaced() && head.contains('\t');
        Self {
            header_spans_data: shape.least_width > 1 && named >= shape.least_width,
            numbers: if has_cut_at_tabs { 0 } else { shape.numbers },
            width: Reverse(shape.width.max(named)),
        }
    }
}

fn best_separator(head: &str, header_line: Option<usize>) -> u8 {
    let is_present = |&separator: &u8| {
        separator == b','
            || head.contains(char::from(separator))
            || (separator == b' ' && head.contains('\t'))
    };
    let mut best = (Merit::default(), b',');
    for separator in SEPARATORS.into_iter().filter(is_present) {
        let merit = Merit::of(head, separator, header_line);
        if merit > best.0 || best.0 == Merit::default() {
            best = (merit, separator);
        }
    }
    best.1
}
