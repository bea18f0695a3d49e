//! Several values of the target for each row of a table: from its own columns, from files or from curves.

use std::path::Path;

use super::Selection;
use crate::Result;
use crate::dataset::{Column, level_key};
use crate::error::{ensure, error};
use crate::io::export::mentions;
use crate::io::{Export, Form, Parameter};
use crate::measurement::{Point, Sweep};
use crate::physics::Fixture;
use crate::util::{parallel, text};

/// The most sweeps whose notes are repeated in a dataset's.
const NOTED_SWEEPS: usize = 5;

pub(super) struct Reading {
    /// The table's row.
    pub(super) row: usize,
    /// Which of that row's specimens it is of.
    pub(super) replicate: usize,
    pub(super) frequency_hz: Option<f64>,
    pub(super) value: f64,
}

pub(super) struct Readings {
    pub(super) target: Column,
    /// All have a frequency, or none has.
    pub(super) list: Vec<Reading>,
    pub(super) notes: Vec<String>,
    /// `None` if no file states it.
    pub(super) fixture: Option<Fixture>,
}

/// The one fixture of the sweeps that make a dataset, each with its name.
pub(super) fn shared_fixture<'a>(
    sweeps: impl IntoIterator<Item = (&'a str, Option<Fixture>)>,
) -> Result<Option<Fixture>> {
    let sweeps: Vec<_> = sweeps.into_iter().collect();
    let stated = sweeps.iter().find_map(|&(_, fixture)| fixture);
    let mut sweeps = sweeps.into_iter().map(|(name, fixture)| (name, fixture.unwrap_or_default()));
    let (first, fixture) = sweeps.next().unwrap_or_default();
    match sweeps.find(|&(_, own)| !own.is_like(fixture)) {
        None => Ok(stated),
        Some((name, other)) => Err(error!(
            InvalidData,
            "{} is read as from {fixture}, and {} as from {other}; if they are from one fixture, state it in every header, or set it on the extraction of their specimens",
            text::quoted(first),
            text::quoted(name)
        )),
    }
}

impl Readings {
    pub(super) fn of(target: Column) -> Self {
        Self { target, list: Vec::new(), notes: Vec::new(), fixture: None }
    }

    fn of_se() -> Self {
        Self::of(Column::new("se_db"))
    }

    fn add(&mut self, row: usize, replicate: usize, name: &str, sweep: &Sweep) {
        let reading = |point: &Point| Reading {
            row,
            replicate,
            frequency_hz: Some(point.frequency_hz),
            value: point.se_db,
        };
        self.list.extend(sweep.points().iter().map(reading));
        self.note(name, sweep.notes());
    }

    pub(super) fn note(&mut self, name: &str, notes: &[String]) {
        if self.notes.len() < NOTED_SWEEPS {
            self.notes
                .extend(notes.iter().map(|note| format!("in {}, {note}.", text::quoted(name))));
        }
    }
}

impl Selection<'_> {
    /// Each row's label in a column, which no two rows share.
    pub(super) fn distinct_names(&self, column: usize, what: &str) -> Result<Vec<String>> {
        let labels = self.table.labels(column)?;
        // Labels count up from 0, so a new one is its row's position.
        match (0..labels.rows.len()).find(|&row| labels.rows[row] != row) {
            Some(row) => Err(self.table.at_cell(
                row,
                column,
                error!(InvalidData, "an earlier row names the same {what}"),
            )),
            None => Ok(labels.names),
        }
    }

    pub(super) fn readings_in_files(&self, column: usize, folder: &Path) -> Result<Readings> {
        let names = self.distinct_names(column, "file")?;
        let sweeps = parallel::map(names.len(), |row| {
            let export = self.sweep_reader.read(folder.join(&names[row]))?;
            Ok((export.sweep()?, export.fixture()?))
        });
        let (mut readings, mut fixtures) = (Readings::of_se(), Vec::new());
        for (row, read) in sweeps.into_iter().enumerate() {
            let (sweep, fixture) = read.map_err(|error| self.table.at_cell(row, column, error))?;
            readings.add(row, 0, &names[row], &sweep);
            fixtures.push(fixture);
        }
        Ok(Readings {
            fixture: shared_fixture(names.iter().map(String::as_str).zip(fixtures))?,
            ..readings
        })
    }

    pub(super) fn readings_in_curves(&self, column: usize, export: &Export) -> Result<Readings> {
        let names = self.distinct_names(column, "specimen")?;
        let mut readings = Readings { fixture: export.fixture()?, ..Readings::of_se() };
        let mut replicates = vec![0; names.len()];
        for (position, curve) in export.curves().iter().enumerate() {
            let label = curve.to_string();
            let named = (0..names.len()).filter(|&row| mentions(&label, &names[row]));
            let row = named.max_by_key(|&row| names[row].len());
            // A specimen may be called `S11`, or `5%`.
            let is_only_its_name = row.is_some_and(|row| {
                level_key(curve.name()).replace(" (db)", "") == level_key(&names[row])
            });
            let is_unstated = curve.parameter().is_none()
                && !matches!(curve.form(), Some(Form::Uncertainty | Form::Phase));
            if !(is_only_its_name || is_unstated || export.gives_se(position)) {
                continue;
            }
            let row = row.ok_or_else(|| {
                error!(InvalidData, "the curve {} names none of the specimens {}; add its row, or delete its column", text::quoted(&label), text::names(&names))
            })?;
            let is_transmission =
                !is_only_its_name && curve.parameter().is_some_and(Parameter::is_transmission);
            let sweep = export.naming(|| {
                if is_transmission {
                    export.sweep_of(position)
                } else {
                    Sweep::new(curve.frequencies_hz(), curve.values()?)
                }
            })?;
            readings.add(row, replicates[row], &label, &sweep);
            replicates[row] += 1;
        }
        ensure!(!readings.list.is_empty(), InvalidData, "no curve holds SE or a transmission");
        let unmeasured: Vec<_> = names
            .iter()
            .zip(replicates)
            .filter(|&(_, count)| count == 0)
            .map(|(name, _)| name)
            .collect();
        readings.notes.extend(
            (!unmeasured.is_empty())
                .then(|| format!("there is no curve for {}.", text::names(unmeasured))),
        );
        Ok(readings)
    }
}
