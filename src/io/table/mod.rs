//! Tables as people save them.

mod columns;
mod reader;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) use columns::{Labels, Source};
pub use reader::TableReader;

use super::sheet::{Decimal, Header, Notation, Row, Sheet, could_be_number};
use crate::dataset::{Column, Dataset, find_column};
use crate::error::ensure;
use crate::util::limits;
use crate::{Error, Result};

/// Rows of cells under named columns, from a text file or a workbook.
///
/// The separator, the decimal mark and the header are worked out; where they cannot be, the error
/// names the [`TableReader`] setting that decides. A bad cell is an error only when its column is used.
///
/// ```
/// use emishield::prelude::*;
///
/// let table = Table::parse("Results, May\n\nThickness (mm);Coating;SE (dB)\n4,5;none;11\n10;TEOS;19,5\n")?;
/// assert_eq!(table.numbers("thickness_mm")?, [4.5, 10.0]);
///
/// let data = table.dataset("se_db")?;
/// assert_eq!(data.schema().inputs()[1].levels(), ["none", "TEOS"]);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    path: Option<PathBuf>,
    /// A column without a name is called `column_1`, `column_2` and so on.
    columns: Vec<Column>,
    is_named: Vec<bool>,
    /// For each column, whether its numbers carry a per cent sign.
    has_percent_signs: Vec<bool>,
    sheet: Arc<Sheet>,
    notation: Notation,
    /// The positions in the sheet of the other lines above the data, of the header's comments, and of the data.
    titles: Vec<usize>,
    comments: Vec<usize>,
    rows: Vec<usize>,
    /// The first line that has cells beside the table.
    side_note: Option<usize>,
}

impl Table {
    /// The table in these rows of a sheet, which begin with its titles and its header.
    pub(super) fn new(
        sheet: Arc<Sheet>,
        span: Range<usize>,
        header: Header,
        decimal: Option<Decimal>,
    ) -> Result<Self> {
        let width = header.names.len();
        let mut rows = Vec::with_capacity(span.len());
        let mut side_note = None;
        for position in header.body..span.end {
            let row = sheet.row(position);
            if row.is_comment() || row.is_marker() {
                continue;
            }
            if row.len > width {
                ensure!(
                    row.cell(width).is_empty(),
                    InvalidData,
                    "line {}: it has {} cells, and the table has {width} columns; name every column, and quote any cell that holds the separator, such as a decimal comma; or set the line of the header",
                    row.line,
                    row.len
                );
                side_note.get_or_insert(row.line);
                if row.cells().take(width).all(str::is_empty) {
                    continue;
                }
            }
            rows.push(position);
        }
        ensure!(
            rows.len() * width <= limits::CELLS,
            TooLarge,
            "the table is past the limit of {} cells",
            limits::CELLS
        );

        let mut columns = Vec::with_capacity(width);
        let mut has_percent_signs = Vec::with_capacity(width);
        for (position, name) in header.names.iter().enumerate() {
            let column = Column::new(if name.is_empty() {
                format!("column_{}", position + 1)
            } else {
                name.clone()
            });
            let mut cells = rows.iter().map(|&row| sheet.row(row).cell(position));
            let first =
                cells.find(|cell| cell.contains(|c| ('1'..='9').contains(&c))).unwrap_or_default();
            let has_signs = first.ends_with('%')
                && could_be_number(first)
                && column.known_unit().is_none_or(|unit| unit.symbol.ends_with('%'));
            columns.push(if has_signs && column.unit().is_none() {
                column.with_unit("%")
            } else {
                column
            });
            has_percent_signs.push(has_signs);
        }
        Ok(Self {
            path: None,
            columns,
            is_named: header.names.iter().map(|name| !name.is_empty()).collect(),
            has_percent_signs,
            notation: sheet.notation(&rows, decimal),
            sheet,
            titles: (span.start..header.top)
                .chain(header.body..rows.first().map_or(0, |&first| first))
                .collect(),
            comments: header.comments,
            rows,
            side_note,
        })
    }

    /// Reads a file with the default settings.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::reader().read(path)
    }

    /// Reads text with the default settings.
    pub fn parse(text: &str) -> Result<Self> {
        Self::reader().parse(text)
    }

    /// The number of rows of data.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows of data.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The columns' names.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(Column::name)
    }

    /// One column, which must hold only numbers.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        self.naming(|| self.column(find_column(&self.columns, name)?))
    }

    /// A dataset with this target. A column named `specimen` is the group, and the rest are inputs.
    /// [`Self::select`] says what is left out, and has the other choices.
    pub fn dataset(&self, target: &str) -> Result<Dataset> {
        self.select().target(target).dataset()
    }

    pub(super) fn columns(&self) -> &[Column] {
        &self.columns
    }

    #[inline]
    pub(super) fn row(&self, row: usize) -> Row<'_> {
        self.sheet.row(self.rows[row])
    }

    /// The lines above the data, but for the header.
    pub(super) fn titles(&self) -> impl Iterator<Item = String> {
        self.titles.iter().map(|&row| self.sheet.row(row).text())
    }

    /// What the header's rows of comments say of a column.
    pub(super) fn comment(&self, column: usize) -> String {
        let cells = self.comments.iter().map(|&row| self.sheet.row(row).cell(column));
        cells.filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// What the reader passed over that could have been data.
    pub(super) fn notes(&self) -> Vec<String> {
        let comments = self.comments.iter().map(|&row| {
            format!("line {} was taken for the header's comments.", self.sheet.row(row).line)
        });
        let beside = self
            .side_note
            .map(|line| format!("cells beside the table, as at line {line}, were left out."));
        comments.chain(beside).collect()
    }

    pub(super) fn is_named(&self, column: usize) -> bool {
        self.is_named[column]
    }

    /// Only these rows. The errors of the result do not name the file.
    pub(super) fn with_rows(&self, rows: &[usize]) -> Self {
        Self { path: None, rows: rows.iter().map(|&row| self.rows[row]).collect(), ..self.clone() }
    }

    pub(super) fn has_header(&self) -> bool {
        self.is_named.contains(&true)
    }

    /// Runs `work`, and names the file in its error.
    pub(super) fn naming<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().map_err(|error: Error| {
            self.path.iter().fold(error, |error, path| error.at(path.display()))
        })
    }
}
