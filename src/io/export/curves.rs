//! From one table to its curves.

use super::stated::Stated;
use super::{Curve, Run};
use crate::Result;
use crate::dataset::{Column, Name, Unit, count_labels, number_in_order, rows_by_label};
use crate::error::{ensure, error};
use crate::io::heading::{Heading, Setting, take_settings, words};
use crate::io::sheet::words::is_missing;
use crate::io::{Form, Parameter, Table};
use crate::util::{limits, text};

/// No analyser reaches this many kHz, so frequencies without a unit that get this high are in Hz.
pub(in crate::io) const SURELY_HZ: f64 = 1e8;

pub(super) fn names_frequency(column: &Column) -> bool {
    let name = column.name().to_lowercase();
    let is_named = words(&name).iter().any(|word| word.starts_with("freq") || *word == "stimulus");
    (is_named && column.could_be_in("Hz")) || name == "f" || unit_of_frequency(column).is_some()
}

fn unit_of_frequency(column: &Column) -> Option<Unit> {
    column.known_unit().or(Unit::parse(column.name())).filter(|unit| unit.is_like("Hz"))
}

/// A column of values, and what is known of it.
struct Values {
    column: usize,
    /// The position of its frequencies among the table's.
    axis: usize,
    name: String,
    heading: Heading,
    settings: Vec<Setting>,
}

/// A table, with what is stated of it.
pub(super) struct Block<'a> {
    table: &'a Table,
    by_file: Stated,
    by_caller: &'a Stated,
    /// The columns of frequencies. Each serves the columns after it.
    axes: Vec<usize>,
}

impl<'a> Block<'a> {
    pub(super) fn new(table: &'a Table, by_caller: &'a Stated) -> Self {
        let columns = table.columns();
        let mut axes: Vec<_> =
            (0..columns.len()).filter(|&column| names_frequency(&columns[column])).collect();
        // Beside a column that is named for it, another in hertz is a setting.
        let is_named = |&column: &usize| columns[column].quantity().contains("freq");
        if axes.iter().any(is_named) {
            axes.retain(is_named);
        }
        Self {
            table,
            by_file: Stated::in_titles(&table.titles().collect::<Vec<_>>()),
            by_caller,
            axes,
        }
    }

    pub(super) fn names_frequency(&self) -> bool {
        !self.axes.is_empty()
    }

    pub(super) fn curves(mut self) -> Result<Vec<Curve>> {
        let table = self.table;
        if self.axes.is_empty() {
            self.axes.push(
                (0..table.columns().len())
                    .find(|&column| !table.is_incidental(column))
                    .unwrap_or(0),
            );
        }
        let frequencies = self
            .axes
            .iter()
            .map(|&column| self.frequencies_hz(column))
            .collect::<Result<Vec<_>>>()?;
        let (swept, values): (Vec<_>, Vec<_>) = {
            let has_repeats = has_repeats(&frequencies[0]);
            self.columns().into_iter().partition(|values| self.is_swept(values, has_repeats))
        };
        let mut values: Vec<_> = values
            .into_iter()
            .filter(|values| values.heading.parameter.is_some() || !table.is_text(values.column))
            .collect();
        let cases = rows_by_label(&number_in_order((0..table.len()).map(|row| {
            swept.iter().map(|setting| table.row(row).cell(setting.column)).collect::<Vec<_>>()
        })));
        // A bare `Phase` or `Imag` goes with the column before it.
        for position in 1..values.len() {
            if matches!(values[position].heading.form(), Some(Form::Phase | Form::Imaginary)) {
                values[position].heading.parameter =
                    values[position].heading.parameter.or(values[position - 1].heading.parameter);
            }
        }
        let is_any_named = values.iter().any(|values| values.heading.parameter.is_some());

        let mut curves = Vec::new();
        for rows in &cases {
            let settings: Vec<_> =
                swept.iter().map(|setting| self.setting(setting.column, rows[0])).collect();
            for on_axis in values.chunk_by(|a, b| a.axis == b.axis) {
                let axis = on_axis[0].axis;
                let rows = self.rows_on_axis(rows, on_axis, &frequencies[axis])?;
                let runs = Run::all(&rows, |row| {
                    frequencies[axis][row].expect("rows without one were left out")
                })?;
                ensure!(
                    curves.len() + runs.len() * on_axis.len() <= limits::CURVES,
                    TooLarge,
                    "there are more curves than the limit of {}",
                    limits::CURVES
                );
                for run in &runs {
                    for (position, values) in on_axis.iter().enumerate() {
                        let mut curve = self.curve(values, run);
                        curve.settings.extend(settings.iter().chain(&run.setting).cloned());
                        self.complete(&mut curve, axis, position, on_axis.len(), is_any_named);
                        curves.push(curve);
                    }
                }
            }
        }
        Ok(curves)
    }

    /// Every column but the frequencies, the row numbers and the zeros that pad a scalar trace.
    fn columns(&self) -> Vec<Values> {
        let table = self.table;
        let columns = table.columns();
        let is_padding = |column: usize| {
            let is_nameless =
                !table.is_named(column) || columns[column].name() == columns[column - 1].name();
            is_nameless
                && !self.axes.contains(&(column - 1))
                && (0..table.len()).all(|row| table.number(row, column) == Ok(0.0))
        };
        let is_idle =
            |column: usize| table.is_incidental(column) || (column > 0 && is_padding(column));
        let values = |column: usize| {
            let (name, settings) = take_settings(columns[column].name());
            let comment = table.comment(column);
            let mut heading = Heading::parse(&name);
            heading.parameter = heading.parameter.or_else(|| Heading::parse(&comment).parameter);
            let name = if settings.is_empty() {
                columns[column].name()
            } else {
                name.trim_end_matches([' ', '-'])
            };
            let axis = self.axes.partition_point(|&axis| axis < column).saturating_sub(1);
            Values {
                column,
                axis,
                name: format!("{name} {comment}").replace(" ()", "").trim_end().to_owned(),
                heading,
                settings,
            }
        };
        (0..columns.len())
            .filter(|column| self.axes.binary_search(column).is_err() && !is_idle(*column))
            .map(values)
            .collect()
    }

    /// Whether a column holds a setting that stays the same along each curve.
    fn is_swept(&self, values: &Values, has_repeats: bool) -> bool {
        let could_be = values.heading.parameter.is_none()
            && values.heading.unit.as_deref() != Some("dB")
            && (values.column < self.axes[0] || has_repeats);
        could_be
            && 2 * count_labels(&number_in_order(self.table.cells(values.column)))
                <= self.table.len().max(2)
    }

    fn setting(&self, column: usize, row: usize) -> Setting {
        let Name { quantity, unit } = Name::parse(self.table.columns()[column].name());
        let value = self.table.row(row).cell(column);
        (
            quantity.trim_end_matches(" []").to_owned(),
            unit.map_or_else(|| value.to_owned(), |unit| format!("{value} {unit}")),
        )
    }

    /// `None` where the cell is empty, as it is below a shorter curve.
    fn frequencies_hz(&self, column: usize) -> Result<Vec<Option<f64>>> {
        let table = self.table;
        let number = |row| {
            (!table.row(row).cell(column).is_empty()).then(|| table.number(row, column)).transpose()
        };
        let values = (0..table.len()).map(number).collect::<Result<Vec<_>>>()?;
        let own = &table.columns()[column];
        // The analysers that write these names (Keysight's ENA, Siglent's, Rohde & Schwarz's) always write hertz.
        let is_in_hz_by_maker =
            |name: &str| name.eq_ignore_ascii_case("formatted data") || name.contains("Trc");
        let is_surely_hz = table.names().any(is_in_hz_by_maker)
            || values.iter().flatten().any(|&value| value >= SURELY_HZ);
        let stated = unit_of_frequency(own)
            .or(self.by_file.frequency_unit)
            .or(self.by_caller.frequency_unit);
        let unit = stated.map(|unit| unit.symbol).or(is_surely_hz.then_some("Hz"));
        let name = text::quoted(own.name());
        ensure!(
            names_frequency(own) || own.unit().is_none(),
            InvalidData,
            "no column is the frequency; the first is {name}"
        );
        let conversion = unit.and_then(|unit| Unit::conversion(unit, "Hz")).ok_or_else(|| {
            error!(InvalidSetting, "{name} gives no unit of frequency; set the frequency's unit, or name the column as in `Frequency (MHz)`")
        })?;
        Ok(values.into_iter().map(|value| value.map(|value| conversion.apply(value))).collect())
    }

    /// The rows that have a frequency. A value without one is an error.
    fn rows_on_axis(
        &self,
        rows: &[usize],
        columns: &[Values],
        frequencies_hz: &[Option<f64>],
    ) -> Result<Vec<usize>> {
        let (kept, without): (Vec<_>, Vec<_>) =
            rows.iter().partition(|&&row| frequencies_hz[row].is_some());
        let has_value = |&&row: &&usize| {
            columns.iter().any(|values| !self.table.row(row).cell(values.column).is_empty())
        };
        if let Some(&row) = without.iter().find(has_value) {
            let cause = error!(
                InvalidData,
                "the cell is empty, and the row has a value; fill in its frequency"
            );
            return Err(self.table.at_cell(row, self.axes[columns[0].axis], cause));
        }
        Ok(kept)
    }

    fn curve(&self, values: &Values, run: &Run) -> Curve {
        let table = self.table;
        let is_filled = |&row: &usize| !is_missing(table.row(row).cell(values.column));
        // In a sheet of several specimens, one may have been measured over less of the band.
        let is_one_of_several = table.columns().len() > 2
            && (values.heading.form().is_none()
                || values
                    .heading
                    .parameter
                    .is_none_or(|parameter| parameter == Parameter::Shielding));
        let first =
            run.points.iter().position(is_filled).filter(|_| is_one_of_several).unwrap_or(0);
        let last = run
            .points
            .iter()
            .rposition(is_filled)
            .filter(|_| is_one_of_several)
            .unwrap_or(run.points.len() - 1);
        let is_material = matches!(
            values.heading.parameter,
            Some(Parameter::Permittivity | Parameter::Permeability)
        );
        let is_gap = |&point: &usize| is_material && !is_filled(&run.points[point]);
        let (gaps, kept): (Vec<_>, Vec<_>) = (first..=last).partition(is_gap);
        let in_hz = |points: &[usize]| {
            points.iter().map(|&point| run.frequencies_hz[point]).collect::<Vec<_>>()
        };
        Curve {
            name: values.name.clone(),
            parameter: values.heading.parameter,
            form: values.heading.form(),
            unit: values.heading.unit.clone(),
            settings: self.by_file.settings.iter().chain(&values.settings).cloned().collect(),
            frequencies_hz: if kept.len() == run.points.len() {
                run.frequencies_hz.clone()
            } else {
                in_hz(&kept).into()
            },
            values: kept
                .iter()
                .map(|&point| table.number(run.points[point], values.column))
                .collect(),
            gaps_hz: in_hz(&gaps),
            has_joints: run.has_joints,
        }
    }

    /// Fills in what a curve's name leaves open, from the lines above it and then from the caller.
    fn complete(
        &self,
        curve: &mut Curve,
        axis: usize,
        position: usize,
        on_axis: usize,
        is_any_named: bool,
    ) {
        let (trace, traces) =
            if self.axes.len() > 1 { (axis, self.axes.len()) } else { (position, on_axis) };
        let by_file = self.by_file.parameter(trace, traces).filter(|_| !is_any_named);
        curve.parameter = curve.parameter.or(by_file).or(self.by_caller.parameter(trace, traces));
        if let (None, Some((form, unit))) =
            (curve.form, self.by_file.form(position).or(self.by_caller.form(position)))
        {
            (curve.form, curve.unit) = (Some(form), curve.unit.take().or(unit));
        }
    }
}

fn has_repeats(frequencies_hz: &[Option<f64>]) -> bool {
    let mut seen = std::collections::HashSet::new();
    !frequencies_hz.iter().flatten().all(|hz| seen.insert(hz.to_bits()))
}
