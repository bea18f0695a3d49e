//! Which columns are the target, the inputs and the labels.

use super::Selection;
use crate::Result;
use crate::dataset::Column;
use crate::error::error;
use crate::io::table::{Table, grid::Cell};
use crate::util::text;

/// The positions of the chosen columns.
pub(super) struct Parts {
    pub(super) target: usize,
    pub(super) inputs: Vec<usize>,
    pub(super) group: Vec<usize>,
    pub(super) source: Option<usize>,
}

impl Selection<'_> {
    pub(super) fn parts(&self) -> Result<Parts> {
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
            .filter(|&column| !is_label(column) && !table.is_incidental(column))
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
}

impl Table {
    /// Whether the column is a margin of the sheet, holds remarks, or only counts the rows.
    pub(in crate::io) fn is_incidental(&self, column: usize) -> bool {
        let name =
            if self.is_named[column] { self.columns[column].quantity() } else { String::new() };
        let counts_from = |first: usize| {
            self.cells(column).zip(first..).all(|(cell, count)| *cell == Cell::Number(count as f64))
        };
        match &*name {
            "note" | "notes" | "remark" | "remarks" | "comment" | "comments" => {
                self.cells(column).any(|cell| matches!(cell, Cell::Word(_)))
            }
            "" if !self.is_named[column]
                && self.cells(column).all(|cell| cell.word() == Some("")) =>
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
