//! Tables as people save them.

mod columns;
mod delimited;
mod dialect;
mod grid;
mod layout;
mod number;
mod reader;
mod select;
#[cfg_attr(not(feature = "xlsx"), path = "no_workbook.rs")]
mod workbook;

use std::path::{Path, PathBuf};

pub(super) use columns::Source;
use grid::Grid;
pub use number::Decimal;
pub use reader::TableReader;
pub use select::Selection;

use crate::dataset::{Column, Dataset, find_column};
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
    grid: Grid,
}

impl Table {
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
        self.grid.len()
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
    /// [`Self::select`] has the other choices.
    pub fn dataset(&self, target: &str) -> Result<Dataset> {
        self.select().target(target).dataset()
    }

    pub(super) fn columns(&self) -> &[Column] {
        &self.columns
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
