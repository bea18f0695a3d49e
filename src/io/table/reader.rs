//! From bytes to a table.

use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Table;
use super::block::Block;
use super::chunks::Chunks;
use super::dialect::{Dialect, tidy};
use super::layout::{Layout, Row};
use super::number::{Decimal, Notation};
use crate::dataset::Column;
use crate::error::{ensure, error};
use crate::io::file;
use crate::{Result, limits, parallel, text};

/// The rows that show the layout. The decimal mark goes by a whole chunk.
pub(super) const LAYOUT_ROWS: usize = 300;
/// In order of preference when they read equally well.
const DELIMITERS: [u8; 5] = *b"\t;| ,";

/// Settings for a table whose form is ambiguous. Whatever is not set is worked out.
///
/// ```
/// use emishield::io::{Decimal, Table};
///
/// let text = "mass;se_db\n1,234;20\n";
/// assert!(Table::parse(text)?.numbers("mass").unwrap_err().to_string().contains("decimal"));
/// assert_eq!(Table::reader().decimal(Decimal::Comma).parse(text)?.numbers("mass")?, [1.234]);
/// assert_eq!(Table::reader().decimal(Decimal::Point).parse(text)?.numbers("mass")?, [1234.0]);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct TableReader {
    delimiter: Option<char>,
    pub(super) decimal: Option<Decimal>,
    encoding: Option<String>,
    pub(super) header_line: Option<usize>,
    #[cfg_attr(not(feature = "xlsx"), allow(dead_code))]
    pub(super) sheet: Option<String>,
}

impl Table {
    /// The default settings for reading.
    pub fn reader() -> TableReader {
        TableReader::default()
    }

    /// Numbers the blocks' lines from `line`, and checks them.
    pub(super) fn assemble(
        names: Vec<String>,
        mut blocks: Vec<Block>,
        mut line: usize,
    ) -> Result<Self> {
        for block in &mut blocks {
            (block.first_line, line) = (line, line + block.line_count);
            block.check()?;
        }
        if let Some(name) = names.iter().find(|name| name.contains('\u{fffd}')) {
            return Err(not_utf8(name).at("the header"));
        }
        let column = |(number, name): (usize, &String)| {
            Column::new(if name.is_empty() { format!("column_{number}") } else { name.clone() })
        };
        Ok(Self {
            path: None,
            columns: (1..).zip(&names).map(column).collect(),
            is_named: names.iter().map(|name| !name.is_empty()).collect(),
            blocks,
        })
    }
}

pub(super) fn not_utf8(cell: &str) -> crate::Error {
    error!(
        InvalidSetting,
        "{} is not UTF-8; save the file as \"CSV UTF-8\", or set its encoding, such as windows-1252",
        text::quoted(cell)
    )
}

impl TableReader {
    /// Sets the separator. A space stands for any run of spaces and tabs.
    pub fn delimiter(self, delimiter: char) -> Self {
        Self { delimiter: Some(delimiter), ..self }
    }

    /// Sets the decimal mark.
    pub fn decimal(self, decimal: Decimal) -> Self {
        Self { decimal: Some(decimal), ..self }
    }

    /// Sets a file's encoding, such as `windows-1252`. The default is UTF-8, or what a byte-order mark says.
    pub fn encoding(self, label: &str) -> Self {
        Self { encoding: Some(label.to_owned()), ..self }
    }

    /// Sets the line of the header, counted from 1, or 0 for none.
    pub fn header_line(self, line: usize) -> Self {
        Self { header_line: Some(line), ..self }
    }

    /// Sets a workbook's sheet. The default is the only one that holds numbers.
    pub fn sheet(self, name: &str) -> Self {
        Self { sheet: Some(name.to_owned()), ..self }
    }

    /// Reads a text file or, with the `xlsx` feature, an `.xlsx` or `.xls` workbook.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Table> {
        let path = path.as_ref();
        let table = file::naming(path, || {
            let (mut file, mut start) = (file::open(path, limits::TABLE_BYTES)?, Vec::new());
            (&mut file).take(4).read_to_end(&mut start)?;
            if [&b"PK\x03\x04"[..], b"\xd0\xcf\x11\xe0"].contains(&&*start) {
                #[cfg(feature = "xlsx")]
                return super::workbook::read(self, file::read_bytes(path)?);
                #[cfg(not(feature = "xlsx"))]
                return Err(error!(
                    Unsupported,
                    "it is a workbook; turn on emishield's `xlsx` feature, or save it as CSV"
                ));
            }
            let known = |label: &String| {
                encoding_rs::Encoding::for_label(label.as_bytes()).ok_or_else(|| {
                    error!(InvalidSetting, "{} is not an encoding", text::quoted(label))
                })
            };
            let encoding = self.encoding.as_ref().map(known).transpose()?;
            self.stream(
                DecodeReaderBytesBuilder::new()
                    .encoding(encoding)
                    .bom_override(true)
                    .utf8_passthru(true)
                    .strip_bom(true)
                    .build(start.chain(file)),
            )
        });
        Ok(Table { path: Some(path.to_owned()), ..table? })
    }

    /// Reads text.
    pub fn parse(&self, text: &str) -> Result<Table> {
        self.stream(text.trim_start_matches('\u{feff}').as_bytes())
    }

    fn stream(&self, source: impl Read + Send) -> Result<Table> {
        ensure!(
            self.delimiter
                .is_none_or(|c| c.is_ascii() && !"\"\r\n.+-".contains(c) && !c.is_alphanumeric()),
            InvalidSetting,
            "the separator must be ASCII punctuation, a tab or a space"
        );
        let mut chunks = Chunks::new(source);
        let head = chunks.next().transpose()?.unwrap_or_default();
        ensure!(
            !head.contains(&0),
            InvalidData,
            "it is not text; if it is UTF-16 without a byte-order mark, set its encoding to utf-16le"
        );
        let (dialect, layout, start) = self.survey(&head)?;
        let (above, head) = head.split_at(start);

        let notation = self.decimal.map(Notation::Given).unwrap_or_else(|| {
            let mut marked = Vec::new();
            // A few hundred marks settle it.
            dialect.records(head, |_, _, cells| {
                marked.extend(
                    cells
                        .filter(|cell| cell.contains(['.', ',']))
                        .map(|cell| tidy(&cell).to_owned()),
                );
                marked.len() < 500
            });
            Notation::find(marked.iter().map(String::as_str), dialect.delimiter)
        });
        let empty = Block::new(&layout.names);
        let parse = |bytes: &[u8]| empty.parse(bytes, dialect, notation);
        let mut blocks = vec![parse(head)];
        if !chunks.is_done {
            blocks.extend(
                parallel::map_stream(chunks, |chunk| chunk.map(|bytes| parse(&bytes)))
                    .into_iter()
                    .collect::<Result<Vec<_>>>()?,
            );
        }
        Table::assemble(
            layout.names,
            blocks,
            1 + memchr::memchr_iter(dialect.line_end, above).count(),
        )
    }

    /// The separator under which the first rows read best, their layout, and where the data starts.
    fn survey(&self, head: &[u8]) -> Result<(Dialect, Layout, usize)> {
        let line_end = if head.contains(&b'\n') { b'\n' } else { b'\r' };
        let present = DELIMITERS.into_iter().filter(|&delimiter| {
            delimiter == b','
                || head.contains(&delimiter)
                || (delimiter == b' ' && head.contains(&b'\t'))
        });
        let (mut best, mut failure) = (None::<(Dialect, Layout, usize)>, None);
        for delimiter in
            self.delimiter.map_or_else(|| present.collect(), |delimiter| vec![delimiter as u8])
        {
            let (dialect, mut rows, mut ends) =
                (Dialect { delimiter, line_end }, Vec::new(), vec![0]);
            dialect.records(head, |line, end, cells| {
                let row = Row::new(
                    line + 1,
                    cells.take(limits::COLUMNS + 1).map(|cell| tidy(&cell).to_owned()).collect(),
                );
                ends.extend(row.is_some().then_some(end));
                rows.extend(row);
                rows.len() < LAYOUT_ROWS
            });
            match Layout::find(&rows, self.header_line, delimiter == b' ') {
                Ok(mut layout) => {
                    // Tabs are the surer separator: a space may be inside a cell.
                    layout.merit.1 *= usize::from(delimiter != b' ' || !head.contains(&b'\t'));
                    // Of two that read alike, the wider has cut cells in two.
                    let rank =
                        |layout: &Layout| (layout.merit, std::cmp::Reverse(layout.names.len()));
                    if best.as_ref().is_none_or(|(_, other, _)| {
                        rank(&layout) > rank(other) || other.merit == (false, 0)
                    }) {
                        let start = ends[layout.body];
                        // The end of a record stops between CR and LF.
                        best = Some((
                            dialect,
                            layout,
                            start
                                + usize::from(start > 0 && head[start - 1..].starts_with(b"\r\n")),
                        ));
                    }
                }
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        match (best, failure) {
            (Some(best), failure)
                if failure.is_none()
                    || best.1.merit.0
                    || (best.1.merit.1 > 1 && best.1.names.len() > 1) =>
            {
                Ok(best)
            }
            (_, failure) => {
                Err(failure.unwrap_or_else(|| error!(InvalidData, "the table is empty")))
            }
        }
    }
}
