//! Giving a table's columns their parts in a dataset.

mod build;
mod parts;

use std::path::Path;

use super::Table;
use super::number::is_missing;
use crate::Result;
use crate::dataset::{Dataset, Samples, find_column};
use crate::error::error;
use crate::measurement::Sweep;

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
    units: Vec<(String, String)>,
}

impl Table {
    /// Starts to choose columns. By default the last is the target, one named `specimen` or `sample` is the
    /// group, and the others are inputs.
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
            units: vec![],
        }
    }
}

fn owned<S: Into<String>>(names: impl IntoIterator<Item = S>) -> Option<Vec<String>> {
    Some(names.into_iter().map(Into::into).collect())
}

impl Selection<'_> {
    /// Sets the target.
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

    /// Gives the unit of a column whose name does not.
    pub fn unit(mut self, name: &str, unit: &str) -> Self {
        self.units.push((name.to_owned(), unit.to_owned()));
        self
    }

    /// The dataset. An empty or `n/a` cell in a chosen column is an error.
    pub fn dataset(&self) -> Result<Dataset> {
        self.table.naming(|| self.build(&self.parts()?))
    }

    /// The dataset without the rows that have an empty or `n/a` cell in a chosen column, and the lines of those rows.
    pub fn dataset_of_complete_rows(&self) -> Result<(Dataset, Vec<usize>)> {
        let table = self.table;
        table.naming(|| {
            let parts = self.parts()?;
            let used = || {
                parts.inputs.iter().chain(&parts.group).chain(&parts.source).chain([&parts.target])
            };
            let is_complete = |&row: &usize| {
                !used().any(|&column| table.grid.row(row)[column].word().is_some_and(is_missing))
            };
            let (complete, dropped): (Vec<_>, Vec<_>) = (0..table.len()).partition(is_complete);
            let rest = Table {
                grid: table.grid.select(&complete),
                path: None,
                columns: table.columns.clone(),
                is_named: table.is_named.clone(),
            };
            let data = Selection { table: &rest, ..self.clone() }.build(&parts)?;
            Ok((data, dropped.into_iter().map(|row| table.grid.line(row)).collect()))
        })
    }

    /// The dataset of a table of mixes, in which the column `files` names each row's sweep, relative
    /// to `folder`. The inputs gain `frequency_ghz`, and the target is `se_db`.
    pub fn dataset_of_sweeps(&self, files: &str, folder: impl AsRef<Path>) -> Result<Dataset> {
        let table = self.table;
        table.naming(|| {
            let parts = self.clone().target(files).parts()?;
            let (columns, sources) = self.input_columns(&parts)?;
            let mixes = table.matrix(&sources)?;
            let names = table.labels(parts.target)?;
            let read = |(row, &name): (usize, &usize)| {
                // Labels count up from 0, so a new one is its row's position.
                if name != row {
                    return Err(table.at_cell(
                        row,
                        parts.target,
                        error!(InvalidData, "an earlier row names the same file"),
                    ));
                }
                Sweep::read(folder.as_ref().join(&names.names[name]))
                    .map_err(|error| table.at_cell(row, parts.target, error))
            };
            let sweeps = names.rows.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
            let data = Dataset::from_sweeps(
                columns,
                mixes.rows().into_iter().map(|mix| mix.to_vec()).zip(&sweeps),
            )?;
            let schema = self.with_roles(data.schema().clone())?;
            let data =
                data.with_values(schema, data.inputs().to_owned(), data.targets().to_owned())?;
            let rows = data.specimens();
            self.label(data, &parts, |labels| rows.iter().map(|&row| labels[row]).collect())
        })
    }

    fn find(&self, name: &str) -> Result<usize> {
        find_column(&self.table.columns, name)
    }
}
