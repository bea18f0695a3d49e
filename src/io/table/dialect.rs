//! Cutting text into records and cells.

use super::number::is_missing;

/// The records of a text table.
pub(super) struct Records<'a> {
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
    record: csv::StringRecord,
    /// Whether cells are separated by runs of spaces.
    is_spaced: bool,
    /// The byte that lines are counted by.
    line_end: u8,
    /// The line of the last record, and how much of the text lies before that record's end.
    line: usize,
    counted: usize,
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
            line_end: if text.contains('\n') { b'\n' } else { b'\r' },
            line: 1,
            counted: 0,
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
        // The reader's own count of lines passes over empty ones.
        let passed = self.text[self.counted..self.reader.position().byte() as usize]
            .trim_end_matches(['\r', '\n']);
        self.line += passed.bytes().filter(|&byte| byte == self.line_end).count();
        self.counted += passed.len();
        let is_spaced = self.is_spaced;
        Some((self.line, self.record.iter().filter(move |cell| !(is_spaced && cell.is_empty()))))
    }
}

/// Without spaces, and without the quotes that a space after the separator hides from the CSV reader.
pub(super) fn tidy(cell: &str) -> &str {
    if cell.starts_with(|c: char| c.is_ascii_digit())
        && cell.ends_with(|c: char| c.is_ascii_digit())
    {
        return cell;
    }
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
