//! Cutting text into records and cells.

use super::number::is_missing;

/// The records of a text table.
pub(super) struct Records<'a> {
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
    record: csv::StringRecord,
    /// Whether cells are separated by runs of spaces.
    is_spaced: bool,
}

impl<'a> Records<'a> {
    /// With a space as the delimiter, any run of spaces is one.
    pub(super) fn new(text: &'a str, delimiter: u8) -> Self {
        Self {
            text,
            reader: csv::ReaderBuilder::new()
                .has_headers(false)
                .flexible(true)
                .delimiter(delimiter)
                .from_reader(text.as_bytes()),
            record: csv::StringRecord::new(),
            is_spaced: delimiter == b' ',
        }
    }

    /// The next record's last line, counted from 1, and its cells.
    pub(super) fn next(&mut self) -> Option<(usize, impl Iterator<Item = &str> + Clone)> {
        if !self
            .reader
            .read_record(&mut self.record)
            .expect("text in memory, with any number of cells, can be read")
        {
            return None;
        }
        // The reader may have passed the record's line end, and so be on a later line.
        let position = self.reader.position();
        let passed = self.text.as_bytes()[..position.byte() as usize].iter().rev();
        let line_ends = passed.take_while(|byte| b"\r\n".contains(byte));
        let line = position.line() as usize - line_ends.filter(|&&byte| byte == b'\n').count();
        let is_spaced = self.is_spaced;
        Some((line, self.record.iter().filter(move |cell| !(is_spaced && cell.is_empty()))))
    }
}

/// Without spaces, and without the quotes that a space after the separator hides from the CSV reader.
#[inline]
pub(super) fn tidy(cell: &str) -> &str {
    let ends = [cell.as_bytes().first(), cell.as_bytes().last()];
    if ends.iter().all(|end| end.is_some_and(u8::is_ascii_alphanumeric)) {
        cell
    } else {
        strip(cell)
    }
}

fn strip(cell: &str) -> &str {
    let trimmed = cell.trim_matches(|c: char| {
        c.is_whitespace() || ['\u{feff}', '\u{200b}', '\u{1a}'].contains(&c)
    });
    let quoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    quoted.filter(|_| cell.starts_with(' ')).map_or(trimmed, str::trim)
}

/// Whether a row that starts with this cell could be a comment.
pub(super) fn starts_comment(cell: &str) -> bool {
    (cell.starts_with(['#', '!', '%']) || cell.starts_with("//")) && !is_missing(cell)
}

/// Whether the cell could be part of a ruled line.
pub(super) fn is_ruled(cell: &str) -> bool {
    cell.chars().all(|c| "-=_".contains(c))
}
