//! From the chosen columns to a dataset.

use super::{Selection, parts::Parts};
use crate::Result;
use crate::dataset::{Column, Dataset, Samples, Schema, number_in_order};
use crate::error::{ensure, error};
use crate::io::table::columns::{Labels, Source};
use crate::util::text;

/// More distinct texts than this are taken for names of specimens, unless declared a category.
const UNDECLARED_LEVELS: usize = 20;

impl Selection<'_> {
    fn with_unit(&self, position: usize) -> Result<Column> {
        let mut column = self.table.columns[position].clone();
        for (name, unit) in &self.units {
            if self.find(name)? == position {
                column = column.with_unit(unit);
            }
        }
        Ok(column)
    }

    pub(super) fn input_columns(&self, parts: &Parts) -> Result<(Vec<Column>, Vec<Source>)> {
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

    pub(super) fn build(&self, parts: &Parts) -> Result<Dataset> {
        ensure!(
            !self.table.is_empty(),
            TooFewSamples,
            "the table has no rows of data, and a model needs at least {}",
            parts.inputs.len() + 1
        );
        let (columns, sources) = self.input_columns(parts)?;
        let schema = self.with_roles(Schema::new(columns, self.with_unit(parts.target)?)?)?;
        let inputs = self.table.matrix(&sources)?;
        let targets = self.table.matrix(&[parts.target.into()])?;
        let data = Dataset::new(schema, inputs, targets.remove_axis(ndarray::Axis(1)))?;
        self.check_no_identifier(&data)?;
        self.label(data, parts, |labels| labels)
    }

    /// Gives the schema the frequency and the thickness that were set.
    pub(super) fn with_roles(&self, mut schema: Schema) -> Result<Schema> {
        if let Some(name) = &self.frequency {
            schema = schema.with_frequency(name)?;
        }
        if let Some(name) = &self.thickness {
            schema = schema.with_thickness(name)?;
        }
        Ok(schema)
    }

    /// A category with a level for each mix tells a model nothing about a new one.
    fn check_no_identifier(&self, data: &Dataset) -> Result<()> {
        let schema = data.schema();
        let is_chosen = self.inputs.is_some() || !self.categories.is_empty();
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
    pub(super) fn label(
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
        if let Some(column) = parts.source {
            data = data.with_sources(spread(self.table.labels(column)?.rows))?;
        }
        data.check_sign(|row| {
            let table_row = spread((0..self.table.len()).collect())[row];
            let name = match parts.group[..] {
                [column] => self.table.labels(column).ok(),
                _ => None,
            };
            let name = name.map(|labels| text::quoted(&labels.names[labels.rows[table_row]]) + " ");
            format!("the specimen {}at data row {}", name.unwrap_or_default(), table_row + 1)
        })?;
        Ok(data)
    }
}

fn could_identify(name: &str, count: usize) -> crate::Error {
    error!(
        InvalidSetting,
        "{} holds {count} different texts, which could name specimens or be levels; set it as the group, declare it a category, or list the inputs",
        text::quoted(name)
    )
}
