//! Giving a table's columns their parts in a dataset.

use std::path::Path;

use super::Table;
use super::block::Cell;
use super::columns::{Labels, Source};
use super::number::is_missing;
use crate::dataset::{Column, Dataset, Samples, Schema, find_column, number_in_order};
use crate::error::{ensure, error};
use crate::measurement::Sweep;
use crate::{Result, text};

/// More distinct texts than this are taken for names of specimens, unless declared a category.
const UNDECLARED_LEVELS: usize = 20;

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

/// The positions of the chosen columns.
struct Parts {
    target: usize,
    inputs: Vec<usize>,
    group: Vec<usize>,
    source: Option<usize>,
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

    /// Whether the column is a margin of the sheet, holds remarks, or only counts the rows.
    pub(in crate::io) fn is_furniture(&self, column: usize) -> bool {
        let name =
            if self.is_named[column] { self.columns[column].quantity() } else { String::new() };
        let counts_from = |first: usize| {
            self.cells(column).zip(first..).all(|(cell, count)| cell == Cell::Number(count as f64))
        };
        match &*name {
            "note" | "notes" | "remark" | "remarks" | "comment" | "comments" => {
                self.cells(column).any(|cell| matches!(cell, Cell::Word(_)))
            }
            "" if !self.is_named[column]
                && self.cells(column).all(|cell| cell == Cell::Word("")) =>
            {
                true
            }
            "" | "no" | "nr" | "id" | "index" | "row" | "unnamed0" => {
                self.has_header() && self.len() > 2 && (counts_from(0) || counts_from(1))
            }
            _ => false,
        }
    }
}

/// Whether the name is `specimen`, `Sample ID` or the like.
fn names_specimens(column: &Column) -> bool {
    let name = column.quantity();
    let rest = name.strip_prefix("specimen").or(name.strip_prefix("sample"));
    rest.is_some_and(|rest| ["", "id", "no", "nr", "number", "name"].contains(&rest))
}

fn could_identify(name: &str, count: usize) -> crate::Error {
    error!(
        InvalidSetting,
        "{} holds {count} different texts, which could name specimens or be levels; set it as the group, declare it a category, or list the inputs",
        text::quoted(name)
    )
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
        self.table.naming(|| {
            let (parts, mut dropped) = (self.parts()?, Vec::new());
            let used: Vec<_> = parts.inputs.iter().chain(&parts.group).chain(&parts.source).chain([&parts.target]).copied().collect();
            let blocks = self.table.blocks.iter().map(|block| {
                block.filtered(|row| {
                    let has_gap = used.iter().any(|&column| matches!(block.cell(row, column), Cell::Word(word) if is_missing(word)));
                    dropped.extend(has_gap.then(|| block.line(row)));
                    !has_gap
                })
            });
            let table = Table { blocks: blocks.collect(), path: None, columns: self.table.columns.clone(), is_named: self.table.is_named.clone() };
            Ok((Selection { table: &table, ..self.clone() }.build(&parts)?, dropped))
        })
    }

    /// The dataset of a table of mixes, in which the column `files` names each row's sweep, relative
    /// to `folder`. The inputs gain `frequency_ghz`, and the target is `se_db`.
    pub fn dataset_of_sweeps(&self, files: &str, folder: impl AsRef<Path>) -> Result<Dataset> {
        let table = self.table;
        table.naming(|| {
            let parts = self.clone().target(files).parts()?;
            let (columns, sources) = self.input_columns(&parts)?;
            let (mixes, names) = (table.matrix(&sources)?, table.labels(parts.target)?);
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
            let rows = data.specimens();
            self.label(data, &parts, |labels| rows.iter().map(|&row| labels[row]).collect())
        })
    }

    fn find(&self, name: &str) -> Result<usize> {
        find_column(&self.table.columns, name)
    }

    fn parts(&self) -> Result<Parts> {
        let table = self.table;
        let find_all = |names: &Vec<String>| {
            names.iter().map(|name| self.find(name)).collect::<Result<Vec<_>>>()
        };
        let named_specimen =
            || Ok(table.columns.iter().position(names_specimens).into_iter().collect());
        let group = self.group.as_ref().map_or_else(named_specimen, find_all)?;
        let source = self.source.as_ref().map(|name| self.find(name)).transpose()?;
        let is_label = |column: usize| group == [column] || source == Some(column);
        let mut free: Vec<_> = (0..table.columns.len())
            .filter(|&column| !is_label(column) && !table.is_furniture(column))
            .collect();
        let target = self.target.as_ref().map_or_else(
            || {
                free.last()
                    .copied()
                    .ok_or_else(|| error!(InvalidData, "no column is left for the target"))
            },
            |name| self.find(name),
        )?;
        free.retain(|&column| column != target);
        let passed_over = free.iter().find(|&&column| table.columns[column].is_named_se());
        if let (None, None, Some(&column)) = (&self.target, &self.inputs, passed_over) {
            let [last, se] =
                [target, column].map(|column| text::quoted(table.columns[column].name()));
            return Err(error!(
                InvalidSetting,
                "the last column, {last}, would be predicted from {se}; set the target and list the inputs"
            ));
        }
        if let (None, Some(column)) = (
            &self.inputs,
            free.iter().find(|&&column| table.has_header() && !table.is_named[column]),
        ) {
            return Err(error!(
                InvalidData,
                "column {} has values but no name; name it, or list the inputs",
                column + 1
            ));
        }
        let inputs = self.inputs.as_ref().map_or(Ok(free), find_all)?;
        if let Some(&column) = inputs.iter().find(|&&column| column == target || is_label(column)) {
            return Err(error!(
                InvalidSetting,
                "{} is the target, the group or the source, so it cannot be an input",
                text::quoted(table.columns[column].name())
            ));
        }
        Ok(Parts { target, inputs, group, source })
    }

    fn with_unit(&self, position: usize) -> Result<Column> {
        let mut column = self.table.columns[position].clone();
        for (name, unit) in &self.units {
            if self.find(name)? == position {
                column = column.with_unit(unit);
            }
        }
        Ok(column)
    }

    fn input_columns(&self, parts: &Parts) -> Result<(Vec<Column>, Vec<Source>)> {
        let table = self.table;
        let declared = self
            .categories
            .iter()
            .map(|(name, ordinal)| Ok((self.find(name)?, *ordinal)))
            .collect::<Result<Vec<_>>>()?;
        let input = |&position: &usize| {
            let ordinal = declared
                .iter()
                .rfind(|(column, _)| *column == position)
                .map(|(_, ordinal)| *ordinal);
            if ordinal.is_none() && !table.is_text(position) {
                return Ok((self.with_unit(position)?, position.into()));
            }
            let (name, Labels { names, rows }) =
                (table.columns[position].name(), table.labels(position)?);
            if ordinal.is_none()
                && self.inputs.is_none()
                && (!table.has_header() || names.len() > UNDECLARED_LEVELS)
            {
                return Err(could_identify(name, names.len()));
            }
            let column = Column::category(name, names);
            Ok((
                if ordinal == Some(true) { column.ordinal() } else { column },
                Source::Values(rows.into_iter().map(|level| level as f64).collect()),
            ))
        };
        parts.inputs.iter().map(input).collect()
    }

    fn build(&self, parts: &Parts) -> Result<Dataset> {
        ensure!(
            !self.table.is_empty(),
            TooFewSamples,
            "the table has no rows of data, and a model needs at least {}",
            parts.inputs.len() + 1
        );
        let (columns, sources) = self.input_columns(parts)?;
        let mut schema = Schema::new(columns, self.with_unit(parts.target)?)?;
        if let Some(name) = &self.frequency {
            schema = schema.with_frequency(name)?;
        }
        if let Some(name) = &self.thickness {
            schema = schema.with_thickness(name)?;
        }
        let (inputs, targets) =
            (self.table.matrix(&sources)?, self.table.matrix(&[parts.target.into()])?);
        let data = Dataset::new(schema, inputs, targets.remove_axis(ndarray::Axis(1)))?;
        self.check_no_identifier(&data)?;
        self.label(data, parts, |labels| labels)
    }

    /// A category with a level for each mix tells a model nothing about a new one.
    fn check_no_identifier(&self, data: &Dataset) -> Result<()> {
        let (schema, is_chosen) =
            (data.schema(), self.inputs.is_some() || !self.categories.is_empty());
        let has_mix = schema.inputs().len() > 1 + usize::from(schema.frequency().is_some());
        if let Some(column) =
            schema.inputs().iter().filter(|_| has_mix && !is_chosen).find(|column| {
                column.levels().len() > 3 && column.levels().len() == data.count_specimens()
            })
        {
            return Err(could_identify(column.name(), column.levels().len()));
        }
        Ok(())
    }

    /// Adds the groups and the sources. `spread` takes a label for each of the table's rows to one for each of the data's.
    fn label(
        &self,
        mut data: Dataset,
        parts: &Parts,
        spread: impl Fn(Vec<usize>) -> Vec<usize>,
    ) -> Result<Dataset> {
        let groups =
            parts.group.iter().map(|&column| self.table.labels(column).map(|labels| labels.rows));
        if let Some(groups) =
            groups.reduce(|so_far, next| Ok(number_in_order(so_far?.into_iter().zip(next?))))
        {
            data = data.with_groups(spread(groups?))?;
        }
        match parts.source {
            Some(column) => data.with_sources(spread(self.table.labels(column)?.rows)),
            None => Ok(data),
        }
    }
}
