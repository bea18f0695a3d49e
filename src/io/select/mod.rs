//! Giving a table's columns their parts in a dataset.

mod build;
mod parts;
mod readings;
mod results;
mod specimens;
mod wide;

use std::path::Path;

use ndarray::Array2;

pub use specimens::Specimens;

use super::sheet::words::is_missing;
use super::{Export, ExportReader, Table};
use crate::Result;
use crate::dataset::{Dataset, Samples, Schema, find_column};

/// The choice of a table's target, inputs and groups.
///
/// ```
/// use emishield::prelude::*;
///
/// let table = Table::parse("id,lab,d,grade,se_db\nA,x,4,low,11\nB,x,10,high,n/a\nC,y,20,high,30\n")?;
/// let selection = table.select().group(["id"]).source("lab").unit("d", "mm").thickness("d").ordinal("grade");
/// assert!(selection.dataset().unwrap_err().to_string().starts_with("line 3 (data row 2), column `se_db`"));
///
/// let (data, dropped_lines) = selection.dataset_of_complete_rows()?;
/// assert_eq!((data.len(), dropped_lines), (2, vec![3]));
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Selection<'a> {
    table: &'a Table,
    target: Option<String>,
    inputs: Option<Vec<String>>,
    group: Option<Vec<String>>,
    source: Option<String>,
    frequency: Option<String>,
    thickness: Option<String>,
    /// Each with whether it is ordinal.
    categories: Vec<(String, bool)>,
    /// Each with whether it is measured, and not set.
    measurements: Vec<(String, bool)>,
    units: Vec<(String, String)>,
    sweep_reader: ExportReader,
}

impl Table {
    /// Starts to choose columns. By default the last is the target, one named `specimen` or `sample` is the
    /// group, and the others are inputs, but for other results such as SE_R and SE_A. A column of SE for
    /// each frequency or replicate is the target too. The dataset's [summary](Dataset::summary) says what was done.
    ///
    /// ```
    /// use emishield::prelude::*;
    ///
    /// let table = Table::parse("Sample,CNT (wt%),8.2 GHz,12.4 GHz\nA,1,20,21\nB,2,30,32\n")?;
    /// let data = table.select().dataset()?;
    /// assert_eq!(data.inputs().row(3).to_vec(), [2.0, 12.4]);
    /// assert_eq!(data.targets().to_vec(), [20.0, 21.0, 30.0, 32.0]);
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn select(&self) -> Selection<'_> {
        Selection {
            table: self,
            target: None,
            inputs: None,
            group: None,
            source: None,
            frequency: None,
            thickness: None,
            categories: vec![],
            measurements: vec![],
            units: vec![],
            sweep_reader: Export::reader(),
        }
    }
}

fn owned<S: Into<String>>(names: impl IntoIterator<Item = S>) -> Option<Vec<String>> {
    Some(names.into_iter().map(Into::into).collect())
}

impl Selection<'_> {
    /// Sets the target: a column, or what several hold, as `strength` is for `strength_1` and `strength_2`.
    pub fn target(self, name: &str) -> Self {
        Self { target: Some(name.to_owned()), ..self }
    }

    /// Sets the inputs, and their order.
    pub fn inputs<S: Into<String>>(self, names: impl IntoIterator<Item = S>) -> Self {
        Self { inputs: owned(names), ..self }
    }

    /// Sets what identifies a specimen. A single column is never an input; several stay inputs.
    pub fn group<S: Into<String>>(self, names: impl IntoIterator<Item = S>) -> Self {
        Self { group: owned(names), ..self }
    }

    /// Sets the column that names each row's study or laboratory. It is not an input.
    pub fn source(self, name: &str) -> Self {
        Self { source: Some(name.to_owned()), ..self }
    }

    /// Sets the frequency, if its name does not begin with `freq`.
    pub fn frequency(self, name: &str) -> Self {
        Self { frequency: Some(name.to_owned()), ..self }
    }

    /// Sets the thickness, if its name does not begin with `thick`.
    pub fn thickness(self, name: &str) -> Self {
        Self { thickness: Some(name.to_owned()), ..self }
    }

    /// Declares an input that is [measured](Schema::measurements) on each specimen. One that differs on
    /// every replicate is taken as such without this, and so are the usual names.
    pub fn measured(mut self, name: &str) -> Self {
        self.measurements.push((name.to_owned(), true));
        self
    }

    /// Declares an input that the laboratory sets, although it looks like a measurement.
    pub fn set(mut self, name: &str) -> Self {
        self.measurements.push((name.to_owned(), false));
        self
    }

    /// Declares a category. A column that holds only words is one without this.
    pub fn category(mut self, name: &str) -> Self {
        self.categories.push((name.to_owned(), false));
        self
    }

    /// Declares a category that models take as one number: its levels count from 0 in order of first appearance.
    pub fn ordinal(mut self, name: &str) -> Self {
        self.categories.push((name.to_owned(), true));
        self
    }

    /// Gives the unit of a column whose name does not. That of `frequency` serves names such as `8.2`.
    pub fn unit(mut self, name: &str, unit: &str) -> Self {
        self.units.push((name.to_owned(), unit.to_owned()));
        self
    }

    /// Sets how [`Self::dataset_of_sweeps`] reads each file.
    pub fn sweep_reader(self, sweep_reader: ExportReader) -> Self {
        Self { sweep_reader, ..self }
    }

    /// The dataset. An empty or `n/a` cell in a chosen column is an error, unless it is one of
    /// several frequencies or replicates in its row.
    pub fn dataset(&self) -> Result<Dataset> {
        self.table.naming(|| self.build(&self.parts()?))
    }

    /// The columns of that dataset. A table that is only a header has these too.
    pub fn schema(&self) -> Result<Schema> {
        self.table.naming(|| Ok(self.build_rows(&self.parts()?)?.schema().clone()))
    }

    /// The dataset without the rows that have an empty or `n/a` cell in a chosen column, and the lines of those rows.
    pub fn dataset_of_complete_rows(&self) -> Result<(Dataset, Vec<usize>)> {
        let table = self.table;
        table.naming(|| {
            let parts = self.parts()?;
            let is_complete = |&row: &usize| {
                let is_filled = |&column: &usize| !is_missing(table.row(row).cell(column));
                parts.inputs.iter().chain(&parts.group).chain(&parts.source).all(is_filled)
                    && parts.target.columns().iter().any(is_filled)
            };
            let (complete, dropped): (Vec<_>, Vec<_>) = (0..table.len()).partition(is_complete);
            let data =
                Selection { table: &table.with_rows(&complete), ..self.clone() }.build(&parts)?;
            Ok((data, dropped.into_iter().map(|row| table.row(row).line).collect()))
        })
    }

    /// The dataset of the rows that have a result. The others are [pending](Self::pending).
    pub fn dataset_of_results(&self) -> Result<Dataset> {
        self.table.naming(|| {
            let parts = self.parts()?;
            Selection { table: &self.rows_with_results(&parts, true), ..self.clone() }.build(&parts)
        })
    }

    /// The [mixes](Table::mixes) of the rows that await their result, for `Next::pending`. A row with a
    /// level that the schema lacks is left out.
    ///
    /// ```
    /// use emishield::prelude::*;
    ///
    /// let table = Table::parse("fibre_pct,se_db\n0,3\n1,20\n1.5,\n2,31\n")?;
    /// let data = table.select().dataset_of_results()?;
    /// assert_eq!((data.len(), table.select().pending(data.schema())?.column(0).to_vec()), (3, vec![1.5]));
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn pending(&self, schema: &Schema) -> Result<Array2<f64>> {
        self.table.naming(|| self.rows_with_results(&self.parts()?, false).known_mixes(schema))
    }

    /// The rows that have a result, or those that have none.
    fn rows_with_results(&self, parts: &parts::Parts, has_result: bool) -> Table {
        let is_wanted = |&row: &usize| {
            let is_filled = |&column: &usize| !is_missing(self.table.row(row).cell(column));
            parts.target.columns().iter().any(is_filled) == has_result
        };
        self.table.with_rows(&Vec::from_iter((0..self.table.len()).filter(is_wanted)))
    }

    /// The dataset of a table of mixes, in which the column `files` names each row's sweep, relative
    /// to `folder`. The inputs gain `frequency_ghz`, and the target is `se_db`.
    pub fn dataset_of_sweeps(&self, files: &str, folder: impl AsRef<Path>) -> Result<Dataset> {
        self.table.naming(|| {
            let files = self.find(files)?;
            self.spread(&self.parts_beside(files)?, self.readings_in_files(files, folder.as_ref())?)
        })
    }

    /// The dataset of a table of mixes and one sheet of their sweeps, with a column for each
    /// specimen. A curve belongs to the row whose specimen it names, and is SE unless it says that
    /// it is S21. Several curves for one row are replicates.
    ///
    /// ```
    /// use emishield::{io::Export, prelude::*};
    ///
    /// let sweeps = Export::parse("Frequency (GHz),CNT-1,CNT-1.5\n8.2,20,30\n12.4,21,32\n")?;
    /// let mixes = Table::parse("Sample,CNT (wt%)\nCNT-1.5,1.5\nCNT-1,1\n")?;
    /// let data = mixes.select().dataset_of_curves(&sweeps)?;
    /// assert_eq!((data.inputs().row(1).to_vec(), data.targets()[1]), (vec![1.0, 12.4], 21.0));
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn dataset_of_curves(&self, sweeps: &Export) -> Result<Dataset> {
        self.table.naming(|| {
            let names = self.column_of_names()?;
            self.spread(&self.parts_beside(names)?, self.readings_in_curves(names, sweeps)?)
        })
    }

    fn find(&self, name: &str) -> Result<usize> {
        find_column(self.table.columns(), name)
    }
}
