//! From bytes to a table.

use std::path::Path;

use super::grid::Grid;
use super::number::{Decimal, not_utf8};
use super::{Table, delimited, workbook};
use crate::Result;
use crate::dataset::Column;
use crate::error::error;
use crate::io::file;
use crate::util::{limits, text};

/// How `.xlsx` (a zip archive) and `.xls` files begin.
const WORKBOOK_SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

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
    decimal: Option<Decimal>,
    encoding: Option<String>,
    header_line: Option<usize>,
    sheet: Option<String>,
}

impl Table {
    /// The default settings for reading.
    pub fn reader() -> TableReader {
        TableReader::default()
    }

    fn assemble((names, grid): (Vec<String>, Grid)) -> Result<Self> {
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
            grid,
        })
    }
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
            let bytes = file::read_bytes(path, limits::TABLE_BYTES)?;
            if WORKBOOK_SIGNATURES.iter().any(|signature| bytes.starts_with(signature)) {
                file::check_size(bytes.len() as u64, limits::FILE_BYTES)?;
                return Table::assemble(workbook::read(
                    bytes,
                    self.sheet.as_deref(),
                    self.decimal,
                    self.header_line,
                )?);
            }
            let label = self.encoding.as_deref().unwrap_or("utf-8");
            let encoding = encoding_rs::Encoding::for_label(label.as_bytes()).ok_or_else(|| {
                error!(InvalidSetting, "{} is not an encoding", text::quoted(label))
            })?;
            let (text, ..) = encoding.decode(&bytes);
            self.parse(&text)
        })?;
        Ok(Table { path: Some(path.to_owned()), ..table })
    }

    /// Reads text.
    pub fn parse(&self, text: &str) -> Result<Table> {
        let text = text.trim_start_matches('\u{feff}');
        Table::assemble(delimited::read(text, self.delimiter, self.decimal, self.header_line)?)
    }
}
