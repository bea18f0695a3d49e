//! From an export's curves to sweeps of SE.

use std::collections::BTreeSet;
use std::path::Path;

use super::trace::Trace;
use super::{Curve, Export, mentions};
use crate::dataset::Column;
use crate::error::{ensure, error};
use crate::io::{Form, Parameter, Table};
use crate::measurement::{Point, Sweep};
use crate::util::text;
use crate::{Error, ErrorKind, Result};

impl Sweep {
    /// Reads the one transmission in an analyser's file: [`Export::read`], then [`Export::sweep`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Export::read(path)?.sweep()
    }
}

impl Table {
    /// The sweep in a table that was read with settings of its own, as [`Export::sweep`] gives it.
    ///
    /// ```
    /// use emishield::io::Table;
    ///
    /// let trace = Table::reader().delimiter(':').parse("Freq(MHz):S21(DB):S21(DEG)\n100:-31.5:12\n200:-30:9\n")?;
    /// assert_eq!(trace.sweep()?.at(100e6)?.se_db, 31.5);
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn sweep(&self) -> Result<Sweep> {
        self.naming(|| Export::reader().in_tables(std::slice::from_ref(self))?.sweep())
    }
}

impl Export {
    /// The sweep of the one transmission: SE if the file has it, or else S21, or else any other
    /// between two ports. It has the phase and the reflection too, where the file does.
    /// If there is none, or several, the error lists the curves.
    pub fn sweep(&self) -> Result<Sweep> {
        self.naming(|| self.sweep_of_only(self.transmissions(|_| true)?))
    }

    /// The sweep of every such transmission, each with its curve.
    pub fn sweeps(&self) -> Result<Vec<(&Curve, Sweep)>> {
        let with_curve = |position: usize| Ok((&self.curves[position], self.sweep_of(position)?));
        self.naming(|| self.transmissions(|_| true)?.into_iter().map(with_curve).collect())
    }

    /// The sweep of one S-parameter.
    pub(in crate::io) fn sweep_between(&self, parameter: Parameter) -> Result<Sweep> {
        let holds_it = |&position: &usize| {
            self.curves[position].parameter == Some(parameter) && self.is_best_level(position)
        };
        self.sweep_of_only((0..self.curves.len()).filter(holds_it).collect())
    }

    fn sweep_of_only(&self, positions: Vec<usize>) -> Result<Sweep> {
        self.sweep_of(self.only(positions)?)
    }

    pub(super) fn only(&self, positions: Vec<usize>) -> Result<usize> {
        ensure!(
            positions.len() == 1,
            InvalidSetting,
            "there are {} transmission curves, {}; choose the curve, or take them all",
            positions.len(),
            self.list(positions.iter().copied())
        );
        Ok(positions[0])
    }

    /// Whether a curve gives SE, directly or as a transmission.
    pub(in crate::io) fn gives_se(&self, position: usize) -> bool {
        let curve = &self.curves[position];
        match curve.parameter {
            Some(Parameter::Shielding) => {
                matches!(curve.form, None | Some(Form::Decibels | Form::Loss))
            }
            parameter => {
                parameter.is_some_and(Parameter::is_transmission) && self.is_best_level(position)
            }
        }
    }

    /// The chosen curves that give SE, of the most direct kind. There is at least one.
    pub(super) fn transmissions(&self, is_wanted: fn(Parameter) -> bool) -> Result<Vec<usize>> {
        let is_candidate = |&position: &usize| {
            self.gives_se(position) && self.curves[position].parameter.is_some_and(is_wanted)
        };
        let mut found = self.chosen((0..self.curves.len()).filter(is_candidate).collect())?;
        let rank = |&position: &usize| match self.curves[position].parameter {
            Some(Parameter::Shielding)
                if Column::new(self.curves[position].name()).is_named_se() =>
            {
                0
            }
            // `Required SE` or `SE by theory` is no surer than the transmission beside it.
            Some(Parameter::Shielding | Parameter::S21) => 1,
            Some(Parameter::Scattering { to_port: 1, from_port: 2 }) => 2,
            _ => 3,
        };
        let best = found.iter().map(rank).min().ok_or_else(|| self.no_transmission())?;
        found.retain(|position| rank(position) == best);
        Ok(found)
    }

    /// Those of these curves that the caller's choice names.
    pub(super) fn chosen(&self, positions: Vec<usize>) -> Result<Vec<usize>> {
        let Some(choice) = self.choice.as_ref().filter(|_| !positions.is_empty()) else {
            return Ok(positions);
        };
        let words = choice.trim().replace(" =", "=").replace("= ", "=");
        let those = |test: &dyn Fn(usize, &Curve) -> bool| -> Vec<usize> {
            positions
                .iter()
                .copied()
                .filter(|&position| test(position, &self.curves[position]))
                .collect()
        };
        let has_setting = |curve: &Curve| {
            let without_unit = |(name, value): &(String, String)| {
                format!("{name}={}", value.trim_end_matches(char::is_alphabetic))
            };
            curve
                .settings()
                .iter()
                .any(|setting| without_unit(setting).eq_ignore_ascii_case(&words))
        };
        let describe =
            |curve: &Curve| format!("{curve} {}", curve.parameter.unwrap_or(Parameter::Other));
        let mut chosen =
            those(&|position, curve| words.parse() == Ok(position + 1) || curve.name() == words);
        if chosen.is_empty() && words.parse::<usize>().is_err() {
            chosen = those(&|_, curve| has_setting(curve) || mentions(&describe(curve), &words));
        }
        ensure!(
            !chosen.is_empty(),
            InvalidSetting,
            "{} is none of the transmission curves, {}",
            text::quoted(choice),
            self.list(positions)
        );
        Ok(chosen)
    }

    fn no_transmission(&self) -> Error {
        let all = 0..self.curves.len();
        let is_open = |&position: &usize| self.curves[position].parameter.is_none();
        if all.clone().any(|position| is_open(&position)) {
            return error!(
                InvalidSetting,
                "the file does not say what {} holds; set the parameter and its form, such as `S21 dB`, or name the column `S21 (dB)` or `SE (dB)`",
                text::names(all.filter(is_open).map(|position| self.curves[position].name()))
            );
        }
        let held = self.curves.iter().map(|curve| {
            let parameter = curve.parameter.expect("no curve is open");
            curve.form.map_or(parameter.to_string(), |form| {
                format!("{parameter} as {}", format!("{form:?}").to_lowercase())
            })
        });
        let held: BTreeSet<_> = held.collect();
        error!(
            InvalidData,
            "the file holds {}, and not the magnitude of a transmission such as S21",
            text::names(held)
        )
    }

    /// The sweep of a curve that gives SE, or that the caller takes for SE.
    pub(in crate::io) fn sweep_of(&self, position: usize) -> Result<Sweep> {
        let curve = &self.curves[position];
        let ports = match curve.parameter {
            Some(Parameter::Scattering { to_port, from_port }) => Some([from_port, to_port]),
            _ => None,
        };
        let from_port = ports.map_or(1, |[from_port, _]| from_port);
        let mut notes = Vec::new();
        let reflection = match self
            .level_beside(position, Parameter::s(from_port, from_port))
            .map(|level| self.trace(level))
        {
            Some(Err(open)) if open.kind() == ErrorKind::InvalidSetting => {
                notes.push(format!("the reflection was left out: {open}"));
                None
            }
            other => other.transpose()?,
        };
        let through = match ports {
            Some(_) => self.measured_transmission(position, reflection.as_ref())?,
            None => Trace {
                gains_db: curve.values()?.iter().map(|se_db| -se_db).collect(),
                phases_deg: None,
                assumption: None,
            },
        };
        let reflection = reflection.filter(|reflection| !reflection.is_filler());
        let points = curve.frequencies_hz.iter().enumerate().map(|(point, &frequency_hz)| Point {
            phase_deg: through.phases_deg.as_ref().map(|phases| phases[point]),
            reflection: reflection
                .as_ref()
                .map(|reflection| 10f64.powf(reflection.gains_db[point] / 20.0)),
            // Subtracting from 0, unlike negating, never gives -0.
            ..Point::new(frequency_hz, 0.0 - through.gains_db[point])
        });
        let mut sweep = Sweep::of_points(points.collect())?;
        notes.extend(
            through
                .assumption
                .into_iter()
                .chain(reflection.and_then(|reflection| reflection.assumption)),
        );
        notes.extend(
            curve
                .has_joints
                .then(|| "where segments share a frequency, its first reading was kept".to_owned()),
        );
        sweep.notes = notes;
        let reference_ohm = |port: usize| self.references_ohm.get(port - 1).copied();
        sweep.references_ohm =
            ports.and_then(|[from, to]| Some([reference_ohm(from)?, reference_ohm(to)?]));
        Ok(sweep)
    }

    /// Fails for a filler. Full transmission is none where nothing is reflected: that is an ideal line.
    pub(super) fn measured_transmission(
        &self,
        position: usize,
        reflection: Option<&Trace>,
    ) -> Result<Trace> {
        let through = self.trace(position)?;
        let is_matched =
            reflection.is_some_and(|reflection| reflection.gains_db[0] == f64::NEG_INFINITY);
        ensure!(
            !through.is_filler() || (through.gains_db[0] == 0.0 && is_matched),
            InvalidData,
            "{} was not measured: the file has one filler value for it throughout; if another transmission was, choose that curve",
            self.curves[position].parameter.unwrap_or(Parameter::Other)
        );
        Ok(through)
    }
}
