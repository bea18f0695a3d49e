//! Wide sheets: a column of the target for each frequency or replicate.

use std::collections::HashMap;

use super::Selection;
use super::readings::{Reading, Readings};
use super::results::STATISTICS;
use crate::Result;
use crate::dataset::{Column, Name, StatedFrequency, Unit, letters};
use crate::error::{ensure, error};
use crate::io::export::SURELY_HZ;
use crate::io::heading::Heading;
use crate::io::sheet::words::is_missing;
use crate::io::{Form, Parameter};
use crate::util::text;

const REPLICATE_WORDS: [&str; 10] = [
    "rep",
    "replicate",
    "repeat",
    "run",
    "trial",
    "test",
    "specimen",
    "sample",
    "measurement",
    "reading",
];
const LINKING_WORDS: [&str; 5] = ["at", "f", "freq", "frequency", "no"];

/// A column's name, as that of one in a series: `SE at 8.2 GHz (dB)`, `SE_2` or `Rep 3`.
pub(super) struct Member {
    /// The words that the series has in common, in lower case.
    pub(super) stem: String,
    unit: Option<String>,
    /// Its digits and its unit.
    pub(super) frequency: Option<(String, Unit)>,
    /// The digits that end the name.
    number: Option<String>,
    is_called_replicate: bool,
}

impl Member {
    pub(super) fn of(column: &Column) -> Self {
        let mut name = column.name().to_owned();
        let frequency = StatedFrequency::find(column.name()).map(|stated| {
            name.replace_range(stated.span, " ");
            (stated.number.to_owned(), stated.unit)
        });
        // pandas tells the second `SE (dB)` from the first as `SE (dB).1`.
        if let Some(copy) = name.rfind(").").filter(|&at| name[at + 2..].parse::<usize>().is_ok()) {
            name.truncate(copy + 1);
        }
        let name = name.trim_end_matches([' ', '_', '@', ',']).replace("( )", "");
        let quantity = Name::parse(name.trim_end()).quantity.trim_end_matches(')');
        let before_number =
            quantity.trim_end_matches(|c: char| c.is_ascii_digit() || ".,".contains(c));
        let number = quantity[before_number.len()..].trim_start_matches(['.', ',']);
        // The digits of `S21` are part of its name.
        let is_numbered = !number.is_empty()
            && Heading::parse(quantity).parameter == Heading::parse(before_number).parameter;
        let lower = if is_numbered { before_number } else { quantity }.to_lowercase();
        let words = || lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let is_idle = |word: &&str| {
            REPLICATE_WORDS.contains(word) || LINKING_WORDS.contains(word) || *word == "db"
        };
        Self {
            stem: words().filter(|word| !is_idle(word)).collect::<Vec<_>>().join(" "),
            unit: column.unit().map(str::to_owned),
            frequency,
            number: is_numbered.then(|| number.to_owned()),
            is_called_replicate: is_numbered && words().any(|word| REPLICATE_WORDS.contains(&word)),
        }
    }

    fn as_column(&self) -> Column {
        let column = Column::new(&*self.stem);
        self.unit.iter().fold(column, |column, unit| column.with_unit(unit))
    }

    fn is_s21_in_db(&self) -> bool {
        let heading =
            Heading::parse(&format!("{} {}", self.stem, self.unit.as_deref().unwrap_or_default()));
        heading.parameter == Some(Parameter::S21) && heading.form() == Some(Form::Decibels)
    }

    /// A column that is named only for its frequency is taken for SE, unless its unit is another.
    pub(super) fn is_se(&self) -> bool {
        let column = self.as_column();
        let is_only_frequency =
            self.frequency.is_some() || (self.number.is_some() && !self.is_called_replicate);
        let is_unnamed_se = self.stem.is_empty()
            && (column.unit() == Some("dB") || (is_only_frequency && column.unit().is_none()));
        column.is_named_se() || self.stem == "set" || is_unnamed_se || self.is_s21_in_db()
    }
}

/// The columns that together hold the target.
pub(super) struct Series {
    /// In rising order.
    pub(super) columns: Vec<usize>,
    pub(super) target: Column,
    /// Each column's, unless they are replicates.
    frequencies_hz: Option<Vec<f64>>,
    /// -1 if the columns hold S21, and else 1.
    sign: f64,
}

impl Selection<'_> {
    /// The series of SE or, failing that, the one of frequencies or replicates that ends the table, but for its statistics.
    pub(super) fn default_series(&self, free: &[usize]) -> Result<Option<Series>> {
        if let Some(series) = self.series(free, |member| member.is_se())? {
            return Ok(Some(series));
        }
        let mut from_the_end =
            free.iter().rev().map(|&column| Member::of(&self.table.columns()[column]));
        let last = from_the_end
            .find(|member| !member.stem.split(' ').any(|word| STATISTICS.contains(&word)));
        match last.filter(|last| last.frequency.is_some() || last.is_called_replicate) {
            Some(last) => self.series(free, |member| member.stem == last.stem),
            None => Ok(None),
        }
    }

    pub(super) fn series_named(&self, name: &str, free: &[usize]) -> Result<Option<Series>> {
        let wanted = Column::new(name);
        self.series(free, |member| {
            if wanted.is_named_se() {
                member.is_se()
            } else {
                letters(&member.stem) == wanted.quantity()
            }
        })
    }

    fn series(&self, free: &[usize], belongs: impl Fn(&Member) -> bool) -> Result<Option<Series>> {
        let all = self.table.columns();
        let mut members: Vec<_> =
            free.iter().map(|&column| (column, Member::of(&all[column]))).collect();
        members.retain(|(column, member)| self.table.is_named(*column) && belongs(member));
        // A plain `SE` beside them is their mean, and S21 beside SE is its source.
        let rank = |member: &Member| {
            (
                !member.is_s21_in_db(),
                member.frequency.is_some(),
                member.frequency.is_none() && member.number.is_some(),
            )
        };
        let best = members.iter().map(|(_, member)| rank(member)).max();
        members.retain(|(_, member)| Some(rank(member)) == best);
        let (columns, members): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        let [first, _, ..] = &members[..] else { return Ok(None) };
        if let Some(other) = members.iter().position(|member| {
            member.unit.is_some() && member.unit != first.unit && first.unit.is_some()
        }) {
            let names = text::names([0, other].map(|member| all[columns[member]].name()));
            return Err(error!(InvalidData, "{names} are in different units; bring them to one"));
        }
        let target = if first.is_se() {
            Column::new("se_db")
        } else {
            let name = if first.stem.is_empty() { "value" } else { &first.stem };
            Column::new(
                first
                    .unit
                    .as_ref()
                    .map_or_else(|| name.to_owned(), |unit| format!("{name} ({unit})")),
            )
        };
        let frequencies_hz = self.frequencies_hz(&members).map_err(|error| {
            error.at(format_args!("column {}", text::quoted(all[columns[0]].name())))
        })?;
        Ok(Some(Series {
            columns,
            target,
            frequencies_hz,
            sign: if first.is_s21_in_db() { -1.0 } else { 1.0 },
        }))
    }

    /// `None` for replicates, which are numbered from 1 or not at all.
    fn frequencies_hz(&self, members: &[Member]) -> Result<Option<Vec<f64>>> {
        let number = |digits: &str| {
            let number = self.table.number_in(digits).or_else(|| digits.parse().ok());
            let with_comma = || {
                digits
                    .split_once(',')
                    .filter(|(_, decimals)| decimals.len() != 3)
                    .and(digits.replace(',', ".").parse().ok())
            };
            number.or_else(with_comma).ok_or_else(|| {
                error!(
                    InvalidSetting,
                    "{} is no number, or needs the decimal mark to be set",
                    text::quoted(digits)
                )
            })
        };
        let in_hz = |digits: &str, unit: &str| {
            let conversion = Unit::conversion(unit, "Hz").ok_or_else(|| {
                error!(InvalidSetting, "{} is not a unit of frequency", text::quoted(unit))
            });
            Ok(conversion?.apply(number(digits)?))
        };
        if let Some(stated) =
            members.iter().map(|member| member.frequency.as_ref()).collect::<Option<Vec<_>>>()
        {
            return stated
                .into_iter()
                .map(|(digits, unit)| in_hz(digits, unit.symbol))
                .collect::<Result<_>>()
                .map(Some);
        }
        let Some(numbers) =
            members.iter().map(|member| member.number.as_deref()).collect::<Option<Vec<_>>>()
        else {
            return Ok(None);
        };
        let given = self
            .units
            .iter()
            .find(|(name, _)| Column::new(&**name).quantity() == "frequency")
            .filter(|(name, _)| self.find(name).is_err());
        let is_surely_hz =
            numbers.iter().any(|digits| number(digits).is_ok_and(|number| number >= SURELY_HZ));
        if let Some(unit) = given.map(|(_, unit)| &**unit).or(is_surely_hz.then_some("Hz")) {
            return numbers
                .into_iter()
                .map(|digits| in_hz(digits, unit))
                .collect::<Result<_>>()
                .map(Some);
        }
        let count_from_1 =
            (1..).zip(&numbers).all(|(count, digits): (usize, _)| digits.parse() == Ok(count));
        ensure!(
            members[0].is_called_replicate || (count_from_1 && !members[0].stem.is_empty()),
            InvalidSetting,
            "the number in its name could be a frequency or a replicate's; add `GHz` or `rep` to such names, give the unit of `frequency`, or set the target"
        );
        Ok(None)
    }

    /// One column of a sheet of specimens must not predict another.
    pub(super) fn check_no_column_per_specimen(&self, free: &[usize]) -> Result<()> {
        let table = self.table;
        let columns = table.columns();
        let is_frequency = |&column: &usize| {
            columns[column].quantity() == "frequency" || columns[column].converts_to("Hz")
        };
        let (frequencies, others): (Vec<_>, Vec<_>) = free.iter().copied().partition(is_frequency);
        let could_be_sweep = |&column: &usize| {
            columns[column].unit().is_none_or(|unit| unit == "dB") && !table.is_text(column)
        };
        let totals = others.iter().filter(|&&column| columns[column].is_named_se()).count();
        let is_one_sweep = |&column: &usize| {
            let cells = table.cells(column).filter(|cell| !cell.is_empty());
            let values: Option<Vec<_>> = cells.map(|cell| table.number_in(cell)).collect();
            values.is_some_and(|values| {
                values.len() > 1
                    && (values.is_sorted_by(|a, b| a < b) || values.is_sorted_by(|a, b| a > b))
            })
        };
        let is_sheet_of_specimens = self.inputs.is_none()
            && frequencies.first() == free.first()
            && others.len() > 1
            && totals != 1
            && others.iter().all(could_be_sweep)
            && frequencies.iter().all(is_one_sweep);
        ensure!(
            !is_sheet_of_specimens,
            InvalidSetting,
            "the table holds {} sweeps, a column for each of {}; join it to a table of mixes or, if these are inputs, set the target",
            others.len(),
            text::names(others.iter().map(|&column| columns[column].name()))
        );
        Ok(())
    }

    pub(super) fn readings_in_series(&self, series: &Series) -> Result<Readings> {
        let table = self.table;
        // A column that has the frequency of an earlier one is another replicate.
        let mut seen = HashMap::<_, usize>::new();
        let frequency_hz = |member: usize| series.frequencies_hz.as_ref().map(|all| all[member]);
        let replicates: Vec<_> = (0..series.columns.len())
            .map(|member| {
                *seen
                    .entry(frequency_hz(member).map(f64::to_bits))
                    .and_modify(|count| *count += 1)
                    .or_default()
            })
            .collect();
        let mut list = Vec::new();
        for row in 0..table.len() {
            let is_filled =
                |&member: &usize| !is_missing(table.row(row).cell(series.columns[member]));
            let mut filled: Vec<_> = (0..series.columns.len()).filter(is_filled).collect();
            // A row with no value at all fails at its first cell.
            filled.extend(filled.is_empty().then_some(0));
            for member in filled {
                let value = series.sign * table.number(row, series.columns[member])?;
                list.push(Reading {
                    row,
                    replicate: replicates[member],
                    frequency_hz: frequency_hz(member),
                    value,
                });
            }
        }
        let name = |column: Option<&usize>| {
            text::quoted(column.map_or("", |&column| table.columns()[column].name()))
        };
        let mut notes = vec![format!(
            "the {} columns from {} to {} were read as {} of {}.",
            series.columns.len(),
            name(series.columns.first()),
            name(series.columns.last()),
            if series.frequencies_hz.is_some() { "sweeps" } else { "replicates" },
            text::quoted(series.target.name())
        )];
        let empty = table.len() * series.columns.len() - list.len();
        notes.extend((empty > 0).then(|| format!("{empty} of their cells have no value.")));
        Ok(Readings { list, notes, ..Readings::of(series.target.clone()) })
    }
}
