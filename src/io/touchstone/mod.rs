//! Touchstone files, versions 1 and 2.

mod parser;

use std::path::Path;

use super::export::Run;
use super::{Curve, Export, Form, Parameter, file};
use crate::Result;
use crate::dataset::Conversion;
use crate::error::ensure;
use crate::measurement::Sweep;
pub(super) use parser::begins_like_it;

/// A network's S-parameters, as an analyser or a simulator wrote them.
///
/// ```
/// use emishield::io::Touchstone;
///
/// let file = Touchstone::parse("# GHz S MA R 50\n1 0.9 0 0.01 0 0.1 0 0.9 0\n")?;
/// assert_eq!(file.sweep(1, 2)?.at(1e9)?.se_db, 40.0);
/// assert_eq!(file.sweep(2, 1)?.at(1e9)?.se_db, 20.0);
/// assert_eq!(file.reference_impedances_ohm(), [50.0, 50.0]);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Touchstone(Export);

/// A file's numbers, and how they are laid out.
struct Network {
    ports: usize,
    layout: Layout,
    format: Format,
    to_hz: Conversion,
    /// For each point, its frequency and then its pairs of numbers.
    values: Vec<f64>,
    references_ohm: Vec<f64>,
    /// Those above the data.
    comments: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    MagnitudeAngle,
    Decibels,
    RealImaginary,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Layout {
    Rows,
    /// Version 1 writes a two-port's S21 before its S12.
    Columns,
    Lower,
    Upper,
}

impl Touchstone {
    /// Reads a file. Its extension, such as `.s4p`, gives version 1's number of ports.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        file::parse_text(path.as_ref(), |text| export(text, Some(path.as_ref()))).map(Self)
    }

    /// Reads text. Version 1's number of ports follows from the length of its first point.
    pub fn parse(text: &str) -> Result<Self> {
        export(text, None).map(Self)
    }

    /// The number of ports.
    pub fn ports(&self) -> usize {
        self.reference_impedances_ohm().len()
    }

    /// The real part of each port's reference impedance. Values are never renormalised, since a
    /// measured file says 50 Ω whatever its line.
    pub fn reference_impedances_ohm(&self) -> &[f64] {
        self.0.references_ohm()
    }

    /// The SE from one port to another, counted from 1, with its phase and the reflection at the first.
    pub fn sweep(&self, from_port: usize, to_port: usize) -> Result<Sweep> {
        let exists = |port| (1..=self.ports()).contains(&port);
        ensure!(
            exists(from_port) && exists(to_port) && from_port != to_port,
            InvalidSetting,
            "SE needs two different ports from 1 to {}, not {from_port} and {to_port}",
            self.ports()
        );
        self.0.sweep_between(Parameter::s(to_port, from_port))
    }
}

pub(super) fn export(text: &str, path: Option<&Path>) -> Result<Export> {
    let network = parser::parse(text, path.and_then(ports_in_name))?;
    Ok(Export::new(network.curves()?, network.comments, network.references_ohm))
}

pub(super) fn has_its_extension(path: &Path) -> bool {
    let is =
        |own: &str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(own));
    ports_in_name(path).is_some() || is("ts") || is("snp")
}

impl Format {
    /// The form, the name and the unit of each of a pair's numbers.
    fn parts(self) -> [(Form, &'static str, Option<&'static str>); 2] {
        let phase = (Form::Phase, "phase", Some("deg"));
        match self {
            Self::MagnitudeAngle => [(Form::Magnitude, "magnitude", None), phase],
            Self::Decibels => [(Form::Decibels, "dB", Some("dB")), phase],
            Self::RealImaginary => {
                [(Form::Real, "real", None), (Form::Imaginary, "imaginary", None)]
            }
        }
    }
}

impl Network {
    fn curves(&self) -> Result<Vec<Curve>> {
        let points: Vec<_> = self.values.chunks_exact(point_len(self.ports, self.layout)).collect();
        let frequencies_hz: Vec<_> =
            points.iter().map(|point| self.to_hz.apply(point[0])).collect();
        let runs = Run::all(&(0..points.len()).collect::<Vec<_>>(), |point| frequencies_hz[point])?;
        let mut curves = Vec::new();
        for run in &runs {
            for (from, to) in
                (0..self.ports).flat_map(|from| (0..self.ports).map(move |to| (from, to)))
            {
                let parameter = Parameter::s(to + 1, from + 1);
                for (place, (form, name, unit)) in
                    (1 + 2 * self.place(to, from)..).zip(self.format.parts())
                {
                    // A few files have a negative magnitude, which is no sign of decibels here.
                    let value =
                        |value: f64| if form == Form::Magnitude { value.abs() } else { value };
                    curves.push(Curve {
                        name: format!("{parameter} {name}"),
                        parameter: Some(parameter),
                        form: Some(form),
                        unit: unit.map(str::to_owned),
                        settings: run.setting.iter().cloned().collect(),
                        frequencies_hz: run.frequencies_hz.clone(),
                        values: Ok(run
                            .points
                            .iter()
                            .map(|&point| value(points[point][place]))
                            .collect()),
                        gaps_hz: Vec::new(),
                        has_joints: run.has_joints,
                    });
                }
            }
        }
        Ok(curves)
    }

    fn place(&self, row: usize, column: usize) -> usize {
        let (low, high) = (row.min(column), row.max(column));
        match self.layout {
            Layout::Rows => row * self.ports + column,
            Layout::Columns => column * self.ports + row,
            Layout::Lower => high * (high + 1) / 2 + low,
            Layout::Upper => low * self.ports - low * (low + 1) / 2 + high,
        }
    }
}

/// The `N` of an extension `.sNp`.
fn ports_in_name(path: &Path) -> Option<usize> {
    path.extension()?.to_str()?.to_lowercase().strip_prefix('s')?.strip_suffix('p')?.parse().ok()
}

fn point_len(ports: usize, layout: Layout) -> usize {
    1 + if matches!(layout, Layout::Lower | Layout::Upper) {
        ports * (ports + 1)
    } else {
        2 * ports * ports
    }
}
