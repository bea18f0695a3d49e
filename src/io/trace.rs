//! A sweep from any of an analyser's files.

use std::path::Path;

use super::{Table, Touchstone, file};
use crate::Result;
use crate::dataset::{Column, Unit};
use crate::error::{ensure, error};
use crate::measurement::Sweep;
use crate::util::text;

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

/// The words that state each form. The first that is found counts.
const FORM_WORDS: [(Form, &[&str]); 5] = [
    (Form::Phase, &["deg", "degrees", "ang", "angle", "phase", "rad", "arg", "delay"]),
    (Form::Decibels, &["db", "log", "logmag", "mlog"]),
    (Form::Real, &["re", "r", "real"]),
    (Form::Imaginary, &["im", "i", "imag", "imaginary"]),
    (Form::Linear, &["lin", "linear", "linmag", "mlin"]),
];

#[derive(Clone, Copy, Debug)]
enum Parameter {
    S11,
    S21,
}

impl Parameter {
    /// The form in which a column such as `S21(DB)`, `re:Trc1_S21` or `s21i` holds this parameter, if it does.
    fn form_in(self, column: &Column) -> Option<Form> {
        let name = column.name().to_lowercase();
        let (before, after) = name.split_once(match self {
            Self::S11 => "s11",
            Self::S21 => "s21",
        })?;
        let words: Vec<_> = [before, after]
            .into_iter()
            .flat_map(|part| part.split(|c: char| !c.is_alphabetic()))
            .collect();
        let stated = FORM_WORDS.iter().find(|(_, own)| words.iter().any(|word| own.contains(word)));
        Some(stated.map_or(Form::Unstated, |(form, _)| *form))
    }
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
            let is_frequency =
                |column: &Column| column.quantity().starts_with("freq") || column.converts_to("Hz");
            let frequency = self.columns().iter().position(is_frequency).unwrap_or(0);
            let frequencies_hz = self.in_hz(frequency)?;
            let return_loss_db = self.loss_db(Parameter::S11)?;
            let se_db = match self.loss_db(Parameter::S21)? {
                Some(se_db) => se_db,
                None => self.unnamed_trace_db(frequency)?,
            };
            let reflection = |point: usize| {
                return_loss_db.as_ref().map(|losses| 10f64.powf(-losses[point] / 20.0))
            };
            let points =
                se_db.into_iter().enumerate().map(|(point, se_db)| (se_db, reflection(point)));
            Sweep::with_reflections(&frequencies_hz, points)
        })
    }

    /// A column of frequencies. Its unit ends its name, or is its name, or can only be the hertz.
    fn in_hz(&self, position: usize) -> Result<Vec<f64>> {
        let column = &self.columns()[position];
        let values = self.column(position)?;
        let named = column.unit().or(Unit::parse(column.name()).map(|unit| unit.symbol));
        let implied = values.iter().any(|&value| value >= SURELY_HZ).then_some("Hz");
        let Some(conversion) = named.or(implied).and_then(|unit| Unit::conversion(unit, "Hz"))
        else {
            return Err(error!(
                InvalidData,
                "{} gives no unit of frequency; name the column, for instance, `Frequency (MHz)`",
                text::quoted(column.name())
            ));
        };
        Ok(values.into_iter().map(|value| conversion.apply(value)).collect())
    }

    /// The one column that holds a parameter in a form, if there is any.
    fn trace(&self, parameter: Parameter, form: Form) -> Result<Option<Vec<f64>>> {
        let columns = self.columns();
        let found: Vec<_> = (0..columns.len())
            .filter(|&position| parameter.form_in(&columns[position]) == Some(form))
            .collect();
        ensure!(
            found.len() < 2,
            InvalidData,
            "{} all hold {parameter:?}; keep one",
            text::names(found.iter().map(|&position| columns[position].name()))
        );
        found.first().map(|&position| self.column(position)).transpose()
    }

    /// -20·log of an S-parameter's magnitude, if the table has it in any form.
    fn loss_db(&self, parameter: Parameter) -> Result<Option<Vec<f64>>> {
        let trace = |form| self.trace(parameter, form);
        let in_db = |magnitude: f64| 20.0 * magnitude.log10();
        let gains_db = if let Some(gains_db) = trace(Form::Decibels)? {
            gains_db
        } else if let (Some(real), Some(imaginary)) = (trace(Form::Real)?, trace(Form::Imaginary)?)
        {
            real.into_iter()
                .zip(imaginary)
                .map(|(real, imaginary)| in_db(real.hypot(imaginary)))
                .collect()
        } else if let Some(magnitudes) = trace(Form::Linear)? {
            magnitudes.into_iter().map(in_db).collect()
        } else if let Some(values) = trace(Form::Unstated)? {
            ensure!(
                is_surely_db(&values),
                InvalidData,
                "the column of {parameter:?} does not say its form; add `(dB)` or `(lin)` to its name"
            );
            values
        } else {
            return Ok(None);
        };
        Ok(Some(as_losses(&gains_db)))
    }

    /// SE from a column that is named for it, or from a lone trace that can only be S21 in dB.
    fn unnamed_trace_db(&self, frequency: usize) -> Result<Vec<f64>> {
        let columns = self.columns();
        if let Some(position) = columns.iter().position(Column::is_named_se) {
            return self.column(position);
        }
        let unclear = || {
            error!(
                InvalidData,
                "none of the columns {} is clearly the transmission; name it `S21 (dB)` or `SE (dB)`",
                text::names(self.names())
            )
        };
        let mut traces = Vec::new();
        for position in (0..columns.len()).filter(|&position| position != frequency) {
            let name = columns[position].quantity();
            let is_plain =
                PLAIN_TRACES.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit()));
            traces.push(self.column(position).ok().filter(|_| is_plain).ok_or_else(unclear)?);
        }
        // Some analysers write a second column of zeros beside a scalar trace.
        traces.retain(|values| values.iter().any(|&value| value != 0.0));
        match &traces[..] {
            [only] if is_surely_db(only) => Ok(as_losses(only)),
            _ => Err(unclear()),
        }
    }
}

/// Subtracting from 0, unlike negating, never gives -0.
fn as_losses(gains_db: &[f64]) -> Vec<f64> {
    gains_db.iter().map(|gain_db| 0.0 - gain_db).collect()
}

/// A passive specimen's S21 in dB is negative, but for noise, and no linear form is below -1.
fn is_surely_db(values: &[f64]) -> bool {
    values.iter().all(|&value| value < 1.0) && values.iter().any(|&value| value < -1.0)
}
