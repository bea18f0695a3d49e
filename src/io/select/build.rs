//! From the chosen columns to a dataset.

use ndarray::{Array2, Axis};

use super::Selection;
use super::parts::{Parts, Target};
use super::readings::Readings;
use crate::Result;
use crate::dataset::{
    Column, Dataset, Samples, Schema, alike_but_for, differing_on_replicates, number_in_order,
};
use crate::error::{ensure, error};
use crate::io::heading::words;
use crate::io::table::{Labels, Source};
use crate::util::text;

/// More distinct texts than this are taken for names of specimens, unless declared a category.
const UNDECLARED_LEVELS: usize = 20;

impl Selection<'_> {
    pub(super) fn with_unit(&self, position: usize) -> Result<Column> {
        let mut column = self.table.columns()[position].clone();
        for (name, unit) in &self.units {
            // A wide sheet has its frequencies in its names, and no column of them.
            let is_of_names =
                Column::new(&**name).quantity() == "frequency" && self.find(name).is_err();
            if !is_of_names && self.find(name)? == position {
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
            let is_identifier =
                words(&table.columns()[position].name().to_lowercase()).last() == Some(&"id");
            if ordinal.is_none()
                && self.inputs.is_none()
                && is_identifier
                && !table.is_text(position)
            {
                return Err(could_identify(
                    table.columns()[position].name(),
                    table.labels(position)?.names.len(),
                ));
            }
            if ordinal.is_none() && !table.is_text(position) {
                return Ok((self.with_unit(position)?, position.into()));
            }
            let (name, Labels { names, rows }) =
                (table.columns()[position].name(), table.labels(position)?);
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
        self.build_rows(parts)
    }

    pub(super) fn build_rows(&self, parts: &Parts) -> Result<Dataset> {
        let data = match &parts.target {
            Target::Series(series) => self.spread(parts, self.readings_in_series(series)?)?,
            &Target::Column(target) => {
                let (columns, sources) = self.input_columns(parts)?;
                let schema = self.with_roles(Schema::new(columns, self.with_unit(target)?)?)?;
                let inputs = self.table.matrix(&sources)?;
                let targets = self.table.matrix(&[target.into()])?.remove_axis(Axis(1));
                let mut data = Dataset::new(schema, inputs, targets)?;
                if let Some(groups) = self.groups(parts)? {
                    data = data.with_groups(groups)?;
                }
                self.finish(data, parts, |row| row)?
            }
        };
        self.check_no_identifier(&data)?;
        Ok(data)
    }

    /// A row of the dataset for each reading.
    pub(super) fn spread(
        &self,
        parts: &Parts,
        Readings { target, list, notes, fixture }: Readings,
    ) -> Result<Dataset> {
        let (mut columns, sources) = self.input_columns(parts)?;
        let mixes = self.table.matrix(&sources)?;
        let is_swept = list.first().is_none_or(|reading| reading.frequency_hz.is_some());
        columns.extend(is_swept.then(|| Column::new("frequency_ghz")));
        let inputs = Array2::from_shape_fn((list.len(), columns.len()), |(reading, input)| {
            let reading = &list[reading];
            mixes
                .get((reading.row, input))
                .copied()
                .or(reading.frequency_hz.map(|hz| hz / 1e9))
                .expect("the last input is the frequency")
        });
        let mut schema = Schema::new(columns, target)?;
        if is_swept {
            schema = schema.with_frequency("frequency_ghz")?;
        }
        let schema = self.with_roles(schema)?;
        let specimens = match (self.groups(parts)?, schema.frequency().filter(|_| !is_swept)) {
            (Some(groups), _) => groups,
            (None, Some(frequency)) => alike_but_for(mixes.view(), &[Some(frequency)]),
            (None, None) => (0..self.table.len()).collect(),
        };
        let mut data =
            Dataset::new(schema, inputs, list.iter().map(|reading| reading.value).collect())?
                .with_groups(
                    list.iter().map(|reading| (specimens[reading.row], reading.replicate)),
                )?;
        data = fixture.into_iter().try_fold(data, Dataset::with_fixture)?;
        data.notes = notes;
        self.finish(data, parts, |reading| list[reading].row)
    }

    /// Gives the schema the roles that were declared.
    fn with_roles(&self, mut schema: Schema) -> Result<Schema> {
        if let Some(name) = &self.frequency {
            schema = schema.with_frequency(name)?;
        }
        if let Some(name) = &self.thickness {
            schema = schema.with_thickness(name)?;
        }
        for (name, is_measured) in &self.measurements {
            schema = if *is_measured { schema.with_measured(name) } else { schema.with_set(name) }?;
        }
        Ok(schema)
    }

    /// Takes an input that differs on every replicate for a measurement, unless it was declared to be set.
    /// That is the safe reading, since otherwise each replicate would count as a mix of its own.
    fn with_likely_measurements(&self, data: Dataset) -> Result<Dataset> {
        let measurements = [data.schema().measurements(), &differing_on_replicates(&data)].concat();
        let schema = self.with_roles(data.schema().clone().with_measurements(measurements)?)?;
        Ok(data.with_schema(schema))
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

    /// A label for each of the table's rows, if there is a group.
    fn groups(&self, parts: &Parts) -> Result<Option<Vec<usize>>> {
        let labels =
            parts.group.iter().map(|&column| self.table.labels(column).map(|labels| labels.rows));
        labels
            .reduce(|so_far, next| Ok(number_in_order(so_far?.into_iter().zip(next?))))
            .transpose()
    }

    /// Adds the sources and the notes, and checks the sign. `table_row` gives where a row of the data came from.
    fn finish(
        &self,
        mut data: Dataset,
        parts: &Parts,
        table_row: impl Fn(usize) -> usize,
    ) -> Result<Dataset> {
        if let Some(column) = parts.source {
            let sources = self.table.labels(column)?.rows;
            let rows = 0..data.len();
            data = data.with_sources(rows.map(|row| sources[table_row(row)]))?;
        }
        data.notes.extend(self.table.notes());
        if !parts.left_out.is_empty() {
            let names = text::names(
                parts.left_out.iter().map(|&column| self.table.columns()[column].name()),
            );
            data.notes.push(format!("these are results, not inputs, and were left out: {names}. To use one, list the inputs."));
        }
        data.check_sign(|row| {
            let table_row = table_row(row);
            let name = match parts.group[..] {
                [column] => self.table.labels(column).ok(),
                _ => None,
            };
            let name = name.map(|labels| text::quoted(&labels.names[labels.rows[table_row]]) + " ");
            format!("the specimen {}at data row {}", name.unwrap_or_default(), table_row + 1)
        })?;
        self.with_likely_measurements(data)
    }
}

fn could_identify(name: &str, count: usize) -> crate::Error {
    error!(
        InvalidSetting,
        "{} holds {count} different labels, which could name specimens or be levels; set it as the group, declare it a category, or list the inputs",
        text::quoted(name)
    )
}
