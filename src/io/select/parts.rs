//! Which columns are the target, the inputs and the labels.

use super::Selection;
use super::results::are_results;
use super::wide::Series;
use crate::Result;
use crate::dataset::Column;
use crate::error::{ensure, error};
use crate::util::text;

/// The positions of the chosen columns.
pub(super) struct Parts {
    pub(super) target: Target,
    pub(super) inputs: Vec<usize>,
    pub(super) group: Vec<usize>,
    pub(super) source: Option<usize>,
    /// The results that would otherwise have been inputs.
    pub(super) left_out: Vec<usize>,
}

pub(super) enum Target {
    Column(usize),
    Series(Series),
}

impl Target {
    pub(super) fn columns(&self) -> &[usize] {
        match self {
            Self::Column(column) => std::slice::from_ref(column),
            Self::Series(series) => &series.columns,
        }
    }
}

impl Selection<'_> {
    pub(super) fn parts(&self) -> Result<Parts> {
        self.parts_with(|free| self.choose_target(free))
    }

    /// The parts of a table of mixes, in which this column leads to each row's sweep.
    pub(super) fn parts_beside(&self, column: usize) -> Result<Parts> {
        self.parts_with(|_| Ok(Target::Column(column)))
    }

    /// The column that names the specimens: the group, or else the first that holds text.
    pub(super) fn column_of_names(&self) -> Result<usize> {
        let table = self.table;
        let first_text = || (0..table.columns().len()).find(|&column| table.is_text(column));
        match self.group_columns()?[..] {
            [only] => Ok(only),
            _ => first_text().ok_or_else(|| {
                error!(InvalidSetting, "no column names the specimens; set the group")
            }),
        }
    }

    fn find_all(&self, names: &[String]) -> Result<Vec<usize>> {
        names.iter().map(|name| self.find(name)).collect()
    }

    fn group_columns(&self) -> Result<Vec<usize>> {
        match &self.group {
            Some(names) => self.find_all(names),
            None => Ok(self.table.columns().iter().position(names_specimens).into_iter().collect()),
        }
    }

    fn parts_with(&self, choose_target: impl FnOnce(&[usize]) -> Result<Target>) -> Result<Parts> {
        let table = self.table;
        let group = self.group_columns()?;
        let source = self.source.as_ref().map(|name| self.find(name)).transpose()?;
        let is_label = |column: usize| group == [column] || source == Some(column);
        let mut free: Vec<_> = (0..table.columns().len())
            .filter(|&column| !is_label(column) && !table.is_incidental(column))
            .collect();
        let target = choose_target(&free)?;
        let is_target = |column: &usize| target.columns().binary_search(column).is_ok();

        let mut left_out = Vec::new();
        let inputs = match &self.inputs {
            Some(names) => self.find_all(names)?,
            None => {
                let is_result = are_results(table.columns(), &target);
                free.retain(|column| !is_target(column));
                left_out = free.extract_if(.., |&mut column| is_result[column]).collect();
                if let Some(column) =
                    free.iter().find(|&&column| table.has_header() && !table.is_named(column))
                {
                    return Err(error!(
                        InvalidData,
                        "column {} has values but no name; name it, or list the inputs",
                        column + 1
                    ));
                }
                free
            }
        };
        if let Some(&column) = inputs.iter().find(|&column| is_target(column) || is_label(*column))
        {
            return Err(error!(
                InvalidSetting,
                "{} is the target, the group or the source, so it cannot be an input",
                text::quoted(table.columns()[column].name())
            ));
        }
        Ok(Parts { target, inputs, group, source, left_out })
    }

    fn choose_target(&self, free: &[usize]) -> Result<Target> {
        let columns = self.table.columns();
        if let Some(name) = &self.target {
            return match self.find(name) {
                Ok(column) => Ok(Target::Column(column)),
                Err(unknown) => self.series_named(name, free)?.map(Target::Series).ok_or(unknown),
            };
        }
        let last =
            *free.last().ok_or_else(|| error!(InvalidData, "no column is left for the target"))?;
        self.check_no_column_per_specimen(free)?;
        let has_parts =
            free.iter().any(|&column| ["ser", "sea"].contains(&&*columns[column].quantity()));
        let is_total = |column: &Column| {
            column.is_named_se()
                || (column.quantity() == "set" && has_parts)
                || (column.quantity() == "total" && column.is_in_db())
        };
        let totals: Vec<_> =
            free.iter().copied().filter(|&column| is_total(&columns[column])).collect();
        let series = if totals == [last] { None } else { self.default_series(free)? };
        let target = match (series, &totals[..]) {
            (Some(series), _) => Target::Series(series),
            (None, &[total]) => Target::Column(total),
            (None, _) => Target::Column(last),
        };
        // Only other results may follow the target. Any other column there could be meant as the target.
        let first = &columns[target.columns()[0]];
        if !target.columns().contains(&last)
            && !are_results(columns, &target)[last]
            && !self.lists(last)
        {
            ensure!(
                self.inputs.is_some(),
                InvalidSetting,
                "either the last column, {}, or {} could be the target; set the target",
                text::quoted(columns[last].name()),
                text::quoted(first.name())
            );
            return Ok(Target::Column(last));
        }
        let is_in_hz = |&&column: &&usize| columns[column].converts_to("Hz");
        ensure!(
            !first.converts_to("Hz") || free.iter().filter(is_in_hz).count() < 2,
            InvalidSetting,
            "{} could be one of a column for each frequency; write such names as in `SE 8.2 GHz`, or set the target",
            text::quoted(first.name())
        );
        let is_swept = matches!(target, Target::Column(_))
            && ["frequency", "thickness"].contains(&&*first.quantity());
        ensure!(
            !is_swept,
            InvalidSetting,
            "the last column, {}, is an input, and none is named SE; add the results, set the target, or name the column of the sweeps' files",
            text::quoted(first.name())
        );
        Ok(target)
    }

    /// Whether the caller listed a column as an input.
    fn lists(&self, column: usize) -> bool {
        self.inputs.iter().flatten().any(|name| self.find(name) == Ok(column))
    }
}

/// Whether the name is `specimen`, `Sample ID` or the like.
fn names_specimens(column: &Column) -> bool {
    let name = column.quantity();
    let rest = name.strip_prefix("specimen").or(name.strip_prefix("sample"));
    rest.is_some_and(|rest| ["", "id", "no", "nr", "number", "name"].contains(&rest))
}
