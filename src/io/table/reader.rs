//! From bytes to a table.

use std::path::Path;
use std::sync::Arc;

use super::Table;
use super::columns::not_utf8;
use crate::Result;
use crate::error::error;
use crate::io::file;
use crate::io::sheet::{self, Decimal, Header, Sheet};
use crate::util::{limits, text};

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

    /// Sets a workbook's sheet. The default is the only visible one that holds numbers.
    pub fn sheet(self, name: &str) -> Self {
        Self { sheet: Some(name.to_owned()), ..self }
    }

    /// Reads a text file or, with the `xlsx` feature, an `.xlsx`, `.xls` or `.ods` workbook.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Table> {
        let path = path.as_ref();
        let table = file::naming(path, || {
            let bytes = file::read_bytes(path, limits::TABLE_BYTES)?;
            if sheet::is_workbook(&bytes) {
                return self.table_in(Sheet::of_workbook(
                    &bytes,
                    self.sheet.as_deref(),
                    self.decimal,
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
        self.table_in(Sheet::of_text(text, self.delimiter, self.header_line)?)
    }

    fn table_in(&self, sheet: Sheet) -> Result<Table> {
        let header = Header::of_table(&sheet, self.header_line)?;
        if let Some(name) = header.names.iter().find(|name| name.contains('\u{fffd}')) {
            return Err(not_utf8(name).at("the header"));
        }
        let span = 0..sheet.len();
        Table::new(Arc::new(sheet), span, header, self.decimal)
    }
}
