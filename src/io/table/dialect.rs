//! Cutting text into records and cells.

use std::borrow::Cow;

use super::number::is_missing;

/// How a text table is cut into cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    /// A space stands for any run of spaces and tabs.
    pub(super) delimiter: u8,
    /// The byte that lines are counted by.
    pub(super) line_end: u8,
}

impl Dialect {
    /// Shows each record to `visit` with its line, counted from 0, and the offset of its end.
    pub(super) fn records(
        self,
        bytes: &[u8],
        mut visit: impl FnMut(usize, usize, &mut dyn Iterator<Item = Cow<'_, str>>) -> bool,
    ) {
        let spaced = self.delimiter == b' ';
        let bytes: Cow<'_, [u8]> = if spaced {
            bytes.iter().map(|&b| if b == b'\t' { b' ' } else { b }).collect()
        } else {
            bytes.into()
        };
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.delimiter)
            .from_reader(&*bytes);
        let (mut record, mut counted, mut line) = (csv::ByteRecord::new(), 0, 0);
        // Reading bytes from memory, with any number of fields, cannot fail.
        while reader.read_byte_record(&mut record).unwrap_or(false) {
            let end = reader.position().byte() as usize;
            let content = bytes[counted..end]
                .iter()
                .rposition(|b| !b"\r\n".contains(b))
                .map_or(counted, |last| counted + last);
            line += memchr::memchr_iter(self.line_end, &bytes[counted..content]).count();
            counted = content;
            let whole = std::str::from_utf8(record.as_slice()).ok();
            let cell = |index| {
                let known =
                    whole.zip(record.range(index)).and_then(|(whole, range)| whole.get(range));
                known.map_or_else(|| String::from_utf8_lossy(&record[index]), Cow::Borrowed)
            };
            if !visit(
                line,
                end,
                &mut (0..record.len()).map(cell).filter(|cell| !(spaced && cell.is_empty())),
            ) {
                break;
            }
        }
    }
}

/// Without spaces, and without the quotes that a space after the separator hides from the CSV reader.
pub(super) fn tidy(cell: &str) -> &str {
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
