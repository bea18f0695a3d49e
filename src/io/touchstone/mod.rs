//! Touchstone files, versions 1 and 2.

mod parser;

use std::path::Path;

use super::file;
use crate::Result;
use crate::error::ensure;
use crate::measurement::Sweep;

/// The magnitudes of a network's S-parameters, as an analyser or a simulator wrote them.
///
/// ```
/// use emishield::io::Touchstone;
///
/// let file = Touchstone::parse("# GHz S MA R 50\n1 0.9 0 0.01 0 0.1 0 0.9 0\n")?;
/// assert_eq!(file.sweep(1, 2)?.at(1e9)?.se_db, 40.0);
/// assert_eq!(file.sweep(2, 1)?.at(1e9)?.se_db, 20.0);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Touchstone {
    ports: usize,
    layout: Layout,
    format: Format,
    hz_per_unit: f64,
    /// For each point, its frequency and then its pairs of numbers.
    values: Vec<f64>,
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
        file::parse_text(path.as_ref(), |text| parser::parse(text, ports_in_name(path.as_ref())))
    }

    /// Reads text. Version 1's number of ports follows from the length of its first point.
    pub fn parse(text: &str) -> Result<Self> {
        parser::parse(text, None)
    }

    /// The number of ports.
    pub fn ports(&self) -> usize {
        self.ports
    }

    /// The SE from one port to another, counted from 1, with the reflection at the first.
    pub fn sweep(&self, from_port: usize, to_port: usize) -> Result<Sweep> {
        let exists = |port| (1..=self.ports).contains(&port);
        ensure!(
            exists(from_port) && exists(to_port) && from_port != to_port,
            InvalidSetting,
            "SE needs two different ports from 1 to {}, not {from_port} and {to_port}",
            self.ports
        );
        let points = || self.values.chunks_exact(point_len(self.ports, self.layout));
        let pairs = |to: usize| {
            let place = 1 + 2 * self.place(to - 1, from_port - 1);
            points().map(move |point| (point[place], point[place + 1]))
        };
        let is_measured = |to: usize| pairs(to).any(|pair| pair != (0.0, 0.0));
        // Where only the forward sweep was taken, instruments fill both reverse columns with zeros.
        let filler =
            !is_measured(to_port) && (self.format != Format::Decibels || !is_measured(from_port));
        ensure!(
            !filler,
            InvalidData,
            "S{to_port}{from_port} was not measured: the file has only zeros for it"
        );
        let magnitude = |(first, second): (f64, f64)| match self.format {
            Format::MagnitudeAngle => first.abs(),
            Format::Decibels => 10f64.powf(first / 20.0),
            Format::RealImaginary => first.hypot(second),
        };
        let se_db = |pair: (f64, f64)| {
            0.0 - if self.format == Format::Decibels {
                pair.0
            } else {
                20.0 * magnitude(pair).log10()
            }
        };
        let has_reflection = is_measured(from_port);
        let values = pairs(to_port)
            .zip(pairs(from_port))
            .map(|(through, back)| (se_db(through), has_reflection.then(|| magnitude(back))));
        Sweep::with_reflections(
            &points().map(|point| point[0] * self.hz_per_unit).collect::<Vec<_>>(),
            values,
        )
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
