//! What an analyser, a simulator or a plotting program wrote, as a list of curves.

mod blocks;
mod curve;
mod curves;
mod material;
mod reader;
mod stated;
mod sweep;
mod trace;
mod two_port;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use curve::Curve;
pub(super) use curve::{Run, mentions};
pub(super) use curves::SURELY_HZ;
pub use reader::ExportReader;

use super::{Form, Parameter};
use crate::Result;
use crate::dataset::number_in_order;
use crate::util::text;

/// The curves in an instrument's file, each with what the file says it is.
///
/// What a file states is used. What it leaves open is an error that names the [`ExportReader`]
/// setting. [File formats](crate::manual::file_formats#exports) lists the layouts.
///
/// ```
/// use emishield::io::{Export, Form};
///
/// let export = Export::parse("t [mm],Freq [GHz],\"dB(S(2,1)) []\"\n1,1,-20\n1,2,-22\n2,1,-40\n2,2,-44\n")?;
/// let thick = &export.curves()[1];
/// assert_eq!((thick.to_string(), thick.form()), ("dB(S(2,1)) [], t=2 mm".into(), Some(Form::Decibels)));
///
/// assert!(export.sweep().is_err()); // there are two, and the message lists them
/// assert_eq!(export.sweeps()?[1].1.at(2e9)?.se_db, 44.0);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Export {
    path: Option<PathBuf>,
    curves: Vec<Curve>,
    /// For each curve, a number that it shares with those of the same settings and frequencies.
    measurements: Vec<usize>,
    /// The curves of each measurement, parameter and form, in order.
    kin: HashMap<(usize, Option<Parameter>, Option<Form>), Vec<usize>>,
    /// The caller's choice among the transmissions.
    choice: Option<String>,
    /// The lines of text above the data.
    titles: Vec<String>,
    /// Each port's, if the file gives them.
    references_ohm: Vec<f64>,
}

impl Export {
    /// Reads a [Touchstone](super::Touchstone) file, a text export or, with the `xlsx` feature, a workbook.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::reader().read(path)
    }

    /// Reads text.
    pub fn parse(text: &str) -> Result<Self> {
        Self::reader().parse(text)
    }

    /// The curves, in the file's order. A magnitude and its phase are two.
    pub fn curves(&self) -> &[Curve] {
        &self.curves
    }

    pub(super) fn new(curves: Vec<Curve>, titles: Vec<String>, references_ohm: Vec<f64>) -> Self {
        let measurements = number_in_order(curves.iter().map(|curve| {
            let frequencies_hz = curve.frequencies_hz();
            let ends =
                [frequencies_hz.first(), frequencies_hz.last()].map(|hz| hz.map(|hz| hz.to_bits()));
            (curve.settings(), frequencies_hz.len(), ends)
        }));
        let mut kin = HashMap::<_, Vec<_>>::new();
        for (position, curve) in curves.iter().enumerate() {
            kin.entry((measurements[position], curve.parameter, curve.form))
                .or_default()
                .push(position);
        }
        Self { path: None, curves, measurements, kin, choice: None, titles, references_ohm }
    }

    pub(super) fn references_ohm(&self) -> &[f64] {
        &self.references_ohm
    }

    /// The curves that were measured with this one, and hold this parameter in this form.
    fn kin(&self, curve: usize, parameter: Option<Parameter>, form: Option<Form>) -> &[usize] {
        self.kin.get(&(self.measurements[curve], parameter, form)).map_or(&[], Vec::as_slice)
    }

    /// The curve that goes with this one. Of several, the second goes with the second, and so on.
    fn companion(
        &self,
        curve: usize,
        parameter: Option<Parameter>,
        form: Option<Form>,
    ) -> Option<usize> {
        let own = &self.curves[curve];
        let siblings = self.kin(curve, own.parameter, own.form);
        let others = self.kin(curve, parameter, form);
        let other = *others.get(siblings.binary_search(&curve).ok()?)?;
        (others.len() == siblings.len() && self.curves[other].frequencies_hz == own.frequencies_hz)
            .then_some(other)
    }

    /// The curves at these positions, numbered as a choice takes them.
    fn list(&self, positions: impl IntoIterator<Item = usize>) -> String {
        text::names(
            positions
                .into_iter()
                .map(|position| format!("{}: {}", position + 1, self.curves[position])),
        )
    }

    /// Runs `work`, and names the file in its error.
    pub(super) fn naming<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().map_err(|error| self.path.iter().fold(error, |error, path| error.at(path.display())))
    }
}
