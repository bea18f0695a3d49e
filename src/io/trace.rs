//! A sweep from any of an analyser's files.

use std::path::Path;

use super::{Table, Touchstone, file};
use crate::dataset::{Column, Unit};
use crate::error::{ensure, error};
use crate::measurement::Sweep;
use crate::{Result, text};

/// No analyser reaches this many kHz, so frequencies without a unit that get this high are in Hz.
const SURELY_HZ: f64 = 1e8;

/// Names of a trace that do not say what was measured, or that say transmission.
const PLAIN_TRACES: [&str; 9] = [
    "column",
    "trace",
    "formatteddata",
    "db",
    "magnitude",
    "mag",
    "logmag",
    "amplitude",
    "transmission",
];

impl Sweep {
    /// Reads the SE from port 1 to port 2 of a [`Touchstone`] file (`.s2p`, `.ts` and so on), or from
    /// a trace that was exported as a [table](Table::sweep).
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let network = match &*extension {
            named if named == "ts" || named.ends_with('p') => Some(Touchstone::read(path)?),
            "" | "txt" | "dat" => Touchstone::read(path).ok(),
            _ => None,
        };
        match network {
            Some(network) => file::naming(path, || network.sweep(1, 2)),
            None => Table::read(path)?.sweep(),
        }
    }
}

/// What a column of an S-parameter holds.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Decibels,
    Linear,
    Real,
    Imaginary,
    Phase,
    Unstated,
}

/// The form of a column that holds `parameter`, such as `S21(DB)`, `re:Trc1_S21` or `s21i`.
fn form(column: &Column, parameter: &str) -> Option<Form> {
    let name = column.name().to_lowercase();
    let (before, after) = name.split_once(parameter)?;
    let has = |words: &[&str]| {
        [before, after]
            .iter()
            .flat_map(|part| part.split(|c: char| !c.is_alphabetic()))
            .any(|word| words.contains(&word))
    };
    let forms: [(&[&str], Form); 5] = [
        (&["deg", "degrees", "ang", "angle", "phase", "rad", "arg", "delay"], Form::Phase),
        (&["db", "log", "logmag", "mlog"], Form::Decibels),
        (&["re", "r", "real"], Form::Real),
        (&["im", "i", "imag", "imaginary"], Form::Imaginary),
        (&["lin", "linear", "linmag", "mlin"], Form::Linear),
    ];
    Some(forms.iter().find(|(words, _)| has(words)).map_or(Form::Unstated, |(_, form)| *form))
}

impl Table {
    /// The sweep in an analyser's trace: a frequency column, and S21 in dB, as a linear magnitude or as
    /// real and imaginary parts, or else SE. S11 is taken too, if it is there.
    ///
    /// ```
    /// use emishield::io::Table;
    ///
    /// let trace = Table::parse("!CSV A.01.01\nBEGIN CH1_DATA\nFreq(MHz),S21(DB),S21(DEG)\n100,-31.5,12\n200,-30,9\nEND\n")?;
    /// assert_eq!(trace.sweep()?.at(100e6)?.se_db, 31.5);
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn sweep(&self) -> Result<Sweep> {
        self.naming(|| {
            let columns = self.columns();
            let is_frequency = |column: &Column| column.quantity().starts_with("freq") || column.converts_to("Hz");
            let frequency = columns.iter().position(is_frequency).unwrap_or(0);
            let values = self.column(frequency)?;
            let conversion = columns[frequency].unit().or(Unit::parse(columns[frequency].name()).map(|unit| unit.symbol)).or(values.iter().any(|&value| value >= SURELY_HZ).then_some("Hz"));
            let conversion = conversion.and_then(|unit| Unit::conversion(unit, "Hz")).ok_or_else(|| {
                error!(InvalidData, "{} gives no unit of frequency; name the column, for instance, `Frequency (MHz)`", text::quoted(columns[frequency].name()))
            })?;
            let frequencies_hz: Vec<_> = values.into_iter().map(|value| conversion.apply(value)).collect();

            let reflections = self.loss_db("s11")?;
            let se_db = self.loss_db("s21")?.map_or_else(|| self.other_trace(frequency), Ok)?;
            let reflection = |point: usize| reflections.as_ref().map(|losses| 10f64.powf(-losses[point] / 20.0));
            Sweep::with_reflections(&frequencies_hz, se_db.into_iter().enumerate().map(|(point, se_db)| (se_db, reflection(point))))
        })
    }

    /// -20·log of an S-parameter's magnitude, if the table has it.
    fn loss_db(&self, parameter: &str) -> Result<Option<Vec<f64>>> {
        let find = |wanted: Form| {
            let found: Vec<_> = (0..self.columns().len())
                .filter(|&c| form(&self.columns()[c], parameter) == Some(wanted))
                .collect();
            ensure!(
                found.len() < 2,
                InvalidData,
                "{} all hold {}; keep one",
                text::names(found.iter().map(|&c| self.columns()[c].name())),
                parameter.to_uppercase()
            );
            found.first().map(|&position| self.column(position)).transpose()
        };
        let from_db =
            |values: Vec<f64>| Ok(Some(values.into_iter().map(|value| 0.0 - value).collect()));
        let loss = |magnitude: f64| 0.0 - 20.0 * magnitude.log10();
        if let Some(values) = find(Form::Decibels)? {
            return from_db(values);
        }
        if let (Some(real), Some(imaginary)) = (find(Form::Real)?, find(Form::Imaginary)?) {
            return Ok(Some(
                real.into_iter()
                    .zip(imaginary)
                    .map(|(real, imaginary)| loss(real.hypot(imaginary)))
                    .collect(),
            ));
        }
        if let Some(values) = find(Form::Linear)? {
            return Ok(Some(values.into_iter().map(loss).collect()));
        }
        let Some(values) = find(Form::Unstated)? else { return Ok(None) };
        ensure!(
            is_surely_db(&values),
            InvalidData,
            "the column of {} does not say its form; add `(dB)` or `(lin)` to its name",
            parameter.to_uppercase()
        );
        from_db(values)
    }

    /// SE from a column that is named for it, or from a lone trace that can only be S21 in dB.
    fn other_trace(&self, frequency: usize) -> Result<Vec<f64>> {
        let columns = self.columns();
        if let Some(position) = columns.iter().position(|column| column.is_named_se()) {
            return self.column(position);
        }
        let is_plain = |(position, column): (usize, &Column)| {
            let name = column.quantity();
            position == frequency
                || PLAIN_TRACES.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit()))
        };
        let are_plain = columns.iter().enumerate().all(is_plain);
        let mut traces = (0..columns.len())
            .filter(|&position| position != frequency)
            .map(|position| self.column(position))
            .collect::<Result<Vec<_>>>()
            .unwrap_or_default();
        // Some analysers write a second column of zeros beside a scalar trace.
        traces.retain(|values| values.iter().any(|&value| value != 0.0));
        match &traces[..] {
            [only] if are_plain && is_surely_db(only) => {
                Ok(only.iter().map(|value| 0.0 - value).collect())
            }
            _ => Err(error!(
                InvalidData,
                "none of the columns {} is clearly the transmission; name it `S21 (dB)` or `SE (dB)`",
                text::names(self.names())
            )),
        }
    }
}

/// A passive specimen's S21 in dB is negative, but for noise, and no linear form is below -1.
fn is_surely_db(values: &[f64]) -> bool {
    values.iter().all(|&value| value < 1.0) && values.iter().any(|&value| value < -1.0)
}
