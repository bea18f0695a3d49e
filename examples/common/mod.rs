//! What the examples share: table options, the progress bar and the exit status.

#![allow(dead_code, reason = "each example uses its own part")]

use std::io::{Write, stdout};
use std::ops::{ControlFlow, RangeInclusive};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use emishield::dataset::{Dataset, Samples, Schema};
use emishield::design::{Constraints, Requirement};
use emishield::io::{Decimal, Export, ExportReader, MatlabNetwork, Model, Selection, Table};
use emishield::measurement::{Extraction, Quantity};
use emishield::ndarray::Array2;
use emishield::physics::Fixture;
use emishield::plot::{self, Figure};
use emishield::study::Study;
use emishield::validation::Progress;
use emishield::{ErrorKind, Result, published};
use indicatif::{ProgressBar, ProgressFinish};

pub(crate) const MORTAR: &str = include_str!("../../data/simulated/mortar.csv");
pub(crate) const TEXTILE: &str = include_str!("../../data/simulated/textile.csv");
pub(crate) const SIMULATED: &str = "Simulated data, not measurements";

/// Prints a failure as one plain message. A reader that closes the pipe is none.
pub(crate) fn exit(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    let cause = std::error::Error::source(&error)
        .and_then(|source| source.downcast_ref::<std::io::Error>());
    if cause.is_some_and(|cause| cause.kind() == std::io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

/// A watcher that draws a bar on standard error, if that is a terminal.
pub(crate) fn progress_bar() -> impl Fn(&Progress) -> ControlFlow<()> + Send + Sync {
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    move |progress| {
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
        ControlFlow::Continue(())
    }
}

pub(crate) fn save_figures(
    folder: &Path,
    figures: Vec<(String, Figure)>,
    caption: &str,
) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|cause| {
        emishield::Error::new(ErrorKind::Io, format!("{}: {cause}", folder.display()))
    })?;
    figures
        .into_iter()
        .try_for_each(|(name, figure)| figure.caption(caption).save(folder.join(name + ".svg")))
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading an ambiguous table")]
pub(crate) struct Format {
    /// The separator
    #[arg(long)]
    delimiter: Option<char>,
    /// The decimal mark
    #[arg(long, value_parser = decimal, value_name = "point|comma")]
    decimal: Option<Decimal>,
    /// The encoding, such as windows-1252 [default: UTF-8]
    #[arg(long)]
    encoding: Option<String>,
    /// The line of the header, or 0 for none
    #[arg(long, value_name = "N")]
    header_line: Option<usize>,
    /// The sheet of a workbook (build with --features xlsx)
    #[arg(long)]
    sheet: Option<String>,
}

impl Format {
    pub(crate) fn read(&self, path: &Path) -> Result<Table> {
        let mut reader = Table::reader();
        reader = self
            .delimiter
            .into_iter()
            .fold(reader, |reader, delimiter| reader.delimiter(delimiter));
        reader = self.decimal.into_iter().fold(reader, |reader, mark| reader.decimal(mark));
        reader = self.encoding.iter().fold(reader, |reader, label| reader.encoding(label));
        reader = self.header_line.into_iter().fold(reader, |reader, line| reader.header_line(line));
        self.sheet.iter().fold(reader, |reader, name| reader.sheet(name)).read(path)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading an ambiguous export")]
pub(crate) struct Curves {
    /// What the columns hold, if the file does not say: "S21 dB", "S21 real imaginary", "SE"
    #[arg(long, value_name = "WORDS")]
    parameter: Option<String>,
    /// The unit of the frequencies, if the file does not say
    #[arg(long, value_name = "UNIT")]
    frequency_unit: Option<String>,
    /// Which of several transmissions: its number, or words of its name or settings
    #[arg(long, value_name = "CHOICE")]
    curve: Option<String>,
}

impl Curves {
    pub(crate) fn reader(&self) -> ExportReader {
        let mut reader = Export::reader();
        reader = self.parameter.iter().fold(reader, |reader, words| reader.parameter(words));
        reader =
            self.frequency_unit.iter().fold(reader, |reader, unit| reader.frequency_unit(unit));
        self.curve.iter().fold(reader, |reader, choice| reader.curve(choice))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "The holder")]
pub(crate) struct Holder {
    /// The line: "free space", coax, or a standard guide such as WR-90
    #[arg(long, value_name = "NAME")]
    fixture: Option<Fixture>,
    /// The cut-off of any other waveguide
    #[arg(long, value_name = "HZ", conflicts_with = "fixture")]
    cutoff: Option<f64>,
    /// The distance between the ports' planes, in metres [default: the thickness]
    #[arg(long, value_name = "M")]
    holder: Option<f64>,
    /// From port 1 to the specimen, roughly [default: found from the sweep]
    #[arg(long, value_name = "M")]
    offset: Option<f64>,
    /// A sweep of the empty holder, which gives its length
    #[arg(long, value_name = "FILE")]
    empty: Option<PathBuf>,
    /// Take μ as 1
    #[arg(long)]
    non_magnetic: bool,
    /// The thickness's standard uncertainty [default: 20e-6, or 5% if that is less]
    #[arg(long, value_name = "M")]
    thickness_tolerance: Option<f64>,
    /// That of the holder's length [default: 50e-6, and 0.2% of the empty line]
    #[arg(long, value_name = "M")]
    holder_tolerance: Option<f64>,
    /// That of the calibration [default: 0.006]
    #[arg(long, value_name = "U")]
    calibration: Option<f64>,
    /// A rough ε′·μ′, if the sweep does not show how many wavelengths thick the specimen is
    #[arg(long, value_name = "PRODUCT")]
    estimate: Option<f64>,
}

impl Holder {
    pub(crate) fn extraction(&self, reader: &ExportReader) -> Result<Extraction> {
        let mut extraction = Extraction::new().non_magnetic(self.non_magnetic);
        let fixture = self.fixture.or(fixture(self.cutoff));
        extraction = fixture.into_iter().fold(extraction, Extraction::fixture);
        extraction = self.holder.into_iter().fold(extraction, Extraction::holder_m);
        extraction = self.offset.into_iter().fold(extraction, Extraction::offset_m);
        extraction = self
            .thickness_tolerance
            .into_iter()
            .fold(extraction, Extraction::thickness_tolerance_m);
        extraction =
            self.holder_tolerance.into_iter().fold(extraction, Extraction::holder_tolerance_m);
        extraction =
            self.calibration.into_iter().fold(extraction, Extraction::calibration_uncertainty);
        extraction = self.estimate.into_iter().fold(extraction, Extraction::estimate);
        let empty = self.empty.as_ref().map(|path| reader.read(path)?.two_port()).transpose()?;
        Ok(empty.into_iter().fold(extraction, Extraction::empty_holder))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "The data")]
pub(crate) struct Data {
    /// A table of specimens [default: the bundled simulated one]
    table: Option<PathBuf>,
    /// A table of mixes to join to TABLE, if that has a column of SE for each specimen
    #[arg(long, value_name = "TABLE", requires = "table", conflicts_with_all = ["target", "drop_incomplete"])]
    mixes: Option<PathBuf>,
    /// The column of TABLE that names each specimen's sweep, relative to the table
    #[arg(long, value_name = "COL", requires = "table", conflicts_with_all = ["mixes", "target", "drop_incomplete"])]
    files: Option<String>,
    /// The column to predict [default: the last]
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// The inputs [default: all the others that are not results]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    inputs: Option<Vec<String>>,
    /// What identifies a specimen [default: a column named specimen]
    #[arg(long, value_name = "COL[,COL]", value_delimiter = ',')]
    group: Option<Vec<String>>,
    /// The column that names each row's study or laboratory
    #[arg(long, value_name = "COL")]
    source: Option<String>,
    /// The frequency [default: the name that begins with freq]
    #[arg(long, value_name = "COL")]
    frequency: Option<String>,
    /// The thickness [default: the name that begins with thick]
    #[arg(long, value_name = "COL")]
    thickness: Option<String>,
    /// The line that the rows were measured in: "free space", coax, or a standard guide such as WR-90
    #[arg(long, value_name = "NAME")]
    fixture: Option<Fixture>,
    /// Or a waveguide's cut-off: 6.557e9 for WR-90
    #[arg(long, value_name = "HZ", conflicts_with = "fixture")]
    cutoff: Option<f64>,
    /// Columns that hold levels
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    category: Vec<String>,
    /// Columns that are measured on a specimen, not set [default: the usual names, and any that differ on every replicate]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    measured: Vec<String>,
    /// Columns that are set, although they look measured
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    set: Vec<String>,
    /// Categories to take as one number
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    ordinal: Vec<String>,
    /// Leave out rows that have an empty or n/a cell, and list them
    #[arg(long)]
    drop_incomplete: bool,
    #[command(flatten)]
    pub(crate) format: Format,
    #[command(flatten)]
    curves: Curves,
}

impl Data {
    /// What the data is, for a heading or a caption.
    pub(crate) fn origin(&self) -> String {
        self.table.as_ref().map_or_else(
            || format!("{SIMULATED}: the bundled table"),
            |path| path.display().to_string(),
        )
    }

    pub(crate) fn is_at(&self, path: &Path) -> bool {
        let path = path.canonicalize().ok();
        path.is_some()
            && self.table.iter().chain(&self.mixes).any(|table| table.canonicalize().ok() == path)
    }

    /// The number of rows that were read, and the dataset.
    pub(crate) fn load(&self, bundled: &str) -> Result<(usize, Dataset)> {
        let path = self.mixes.as_ref().or(self.table.as_ref());
        let table = path.map_or_else(|| Table::parse(bundled), |path| self.format.read(path))?;
        let selection = self.select(table.select());
        let fixture = self.fixture.or(fixture(self.cutoff));
        if let Some((files, path)) = self.files.as_ref().zip(path) {
            let extraction = fixture.into_iter().fold(Extraction::new(), Extraction::fixture);
            let folder = path.parent().unwrap_or(Path::new("."));
            let specimens = selection.sweep_reader(self.curves.reader()).specimens(
                files,
                folder,
                &extraction,
            )?;
            return Ok((table.len(), specimens.dataset(Quantity::SeTotal)?));
        }
        let (data, dropped) = match self.table.as_ref().filter(|_| self.mixes.is_some()) {
            Some(sweeps) => {
                (selection.dataset_of_curves(&self.curves.reader().read(sweeps)?)?, vec![])
            }
            None if self.drop_incomplete => selection.dataset_of_complete_rows()?,
            None => (selection.dataset()?, vec![]),
        };
        if self.drop_incomplete {
            eprintln!("Dropped {} incomplete rows, at lines {dropped:?}", dropped.len());
        }
        Ok((data.len() + dropped.len(), self.in_fixture(data)?))
    }

    /// The dataset, and the mixes of any rows that have no result yet.
    pub(crate) fn load_campaign(&self, bundled: &str) -> Result<(Dataset, Option<Array2<f64>>)> {
        let Some(path) =
            self.table.as_ref().filter(|_| self.mixes.is_none() && self.files.is_none())
        else {
            return Ok((self.load(bundled)?.1, None));
        };
        let table = self.format.read(path)?;
        let selection = self.select(table.select());
        let data = if self.drop_incomplete {
            self.load(bundled)?.1
        } else {
            self.in_fixture(selection.dataset_of_results()?)?
        };
        let pending = selection.pending(data.schema())?;
        Ok((data, Some(pending)))
    }

    fn in_fixture(&self, data: Dataset) -> Result<Dataset> {
        self.fixture.or(fixture(self.cutoff)).into_iter().try_fold(data, Dataset::with_fixture)
    }

    /// The columns of a table that has no rows yet.
    pub(crate) fn schema_if_empty(&self) -> Result<Option<Schema>> {
        let Some(path) = self.table.as_ref().filter(|_| self.mixes.is_none()) else {
            return Ok(None);
        };
        let table = self.format.read(path)?;
        table.is_empty().then(|| self.select(table.select()).schema()).transpose()
    }

    fn select<'a>(&self, mut selection: Selection<'a>) -> Selection<'a> {
        selection = self.target.iter().fold(selection, |selection, name| selection.target(name));
        selection = self.inputs.iter().fold(selection, |selection, names| selection.inputs(names));
        selection = self.group.iter().fold(selection, |selection, names| selection.group(names));
        selection = self.source.iter().fold(selection, |selection, name| selection.source(name));
        selection =
            self.frequency.iter().fold(selection, |selection, name| selection.frequency(name));
        selection =
            self.thickness.iter().fold(selection, |selection, name| selection.thickness(name));
        selection =
            self.category.iter().fold(selection, |selection, name| selection.category(name));
        selection = self
            .curves
            .frequency_unit
            .iter()
            .fold(selection, |selection, unit| selection.unit("frequency", unit));
        selection =
            self.measured.iter().fold(selection, |selection, name| selection.measured(name));
        selection = self.set.iter().fold(selection, |selection, name| selection.set(name));
        self.ordinal.iter().fold(selection, |selection, name| selection.ordinal(name))
    }
}

/// Works through a paper's equations, then runs its method on a table.
#[derive(clap::Parser)]
pub(crate) struct PaperArgs {
    /// The seed of the splits and the weights
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// A folder for the figures
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
    #[command(flatten)]
    data: Data,
}

impl PaperArgs {
    pub(crate) fn run(&self, study: Study, bundled: &str) -> Result<()> {
        let (_, data) = self.data.load(bundled)?;
        writeln!(stdout(), "{}", self.data.origin())?;
        let report = study.seed(self.seed).watch(progress_bar()).run(&data)?;
        write!(stdout(), "{report}")?;
        self.plots.iter().try_for_each(|folder| {
            save_figures(folder, plot::study(&report, &data)?, &self.data.origin())
        })
    }
}

#[derive(clap::Args)]
pub(crate) struct ModelSource {
    /// A saved model, a MATLAB .m file, cement-linear or cement-network
    model: PathBuf,
    /// Which of a MATLAB network's outputs, from 1
    #[arg(long, value_name = "N")]
    output: Option<usize>,
}

impl ModelSource {
    pub(crate) fn load(&self) -> Result<Model> {
        match self.model.to_string_lossy().to_lowercase().as_str() {
            "cement-linear" => {
                eprintln!(
                    "Eq. 9 is the paper's claim, which misses its own data by 40 dB. Do not build on it."
                );
                Ok(published::cement_linear().into())
            }
            "cement-network" => Ok(published::cement_network().into()),
            name if name.ends_with(".m") => {
                let network = MatlabNetwork::read(&self.model)?;
                if self.output.is_none() && network.outputs() > 1 {
                    eprintln!(
                        "The network has {} outputs. This is the first; --output picks another.",
                        network.outputs()
                    );
                }
                Ok(network.output(self.output.unwrap_or(1))?.into())
            }
            _ => Model::load(&self.model),
        }
    }
}

/// What a design must do, beyond its SE and its cost.
#[derive(clap::Args)]
#[command(next_help_heading = "The requirement")]
pub(crate) struct Conditions {
    /// The band over which the worst SE counts
    #[arg(long, value_name = "LOW,HIGH", value_parser = band)]
    pub(crate) band_ghz: Option<(f64, f64)>,
    /// Inputs to fix at a number or a level, or to bound as COL=LOW:HIGH. The others are free
    #[arg(long, value_name = "COL=VALUE", value_delimiter = ',', value_parser = assignment)]
    pub(crate) fix: Vec<(String, String)>,
    /// Inputs that come in whole multiples of a step
    #[arg(long, value_name = "COL=STEP", value_delimiter = ',', value_parser = numbered)]
    step: Vec<(String, f64)>,
    /// An input that comes only in some values
    #[arg(long, value_name = "COL=A,B", value_parser = stock)]
    stock: Vec<(String, Vec<f64>)>,
    /// Inputs whose sum has a value or a range, such as cnt_pct+fibre_pct=0:5
    #[arg(long, value_name = "A+B=LOW:HIGH", value_parser = sum)]
    sum: Vec<(String, RangeInclusive<f64>)>,
    /// Another band, with its own SE
    #[arg(long, value_name = "LOW,HIGH=DB", value_parser = |text: &str| numbered(text).and_then(|(own, se_db)| Ok((band(&own)?, se_db))))]
    and_band_ghz: Vec<((f64, f64), f64)>,
    /// Hold the SE at every angle up to this, in both polarisations
    #[arg(long, value_name = "DEGREES")]
    angle: Option<f64>,
    /// How far inputs may be off when built
    #[arg(long, value_name = "COL=SIZE", value_delimiter = ',', value_parser = numbered)]
    tolerance: Vec<(String, f64)>,
    /// A saved model of another property, and its least value
    #[arg(long, value_name = "MODEL=LIMIT", value_parser = numbered)]
    at_least: Vec<(String, f64)>,
    /// The same, and its greatest
    #[arg(long, value_name = "MODEL=LIMIT", value_parser = numbered)]
    at_most: Vec<(String, f64)>,
}

impl Conditions {
    pub(crate) fn constraints(&self, schema: &Schema) -> Constraints {
        let mut all = Constraints::new();
        for (name, value) in &self.fix {
            let has_levels = schema
                .position(name)
                .is_ok_and(|input| !schema.inputs()[input].levels().is_empty());
            all = match range(value).filter(|_| !has_levels) {
                Some(range) => all.bound(name, range),
                None => all.fix_level(name, value),
            };
        }
        all = self.step.iter().fold(all, |all, (name, step)| all.step(name, *step));
        all = self.stock.iter().fold(all, |all, (name, values)| all.stock(name, values.clone()));
        self.sum.iter().fold(all, |all, (names, range)| {
            all.sum(names.split('+').map(|name| (name.trim(), 1.0)), range.clone())
        })
    }

    pub(crate) fn apply(
        &self,
        mut requirement: Requirement,
        schema: &Schema,
    ) -> Result<Requirement> {
        let in_hz = |(low, high): (f64, f64)| low * 1e9..=high * 1e9;
        requirement = self.band_ghz.map(in_hz).into_iter().fold(requirement, Requirement::band_hz);
        requirement = self
            .and_band_ghz
            .iter()
            .fold(requirement, |own, &(band, se_db)| own.and_band_hz(in_hz(band), se_db));
        requirement =
            self.angle.iter().fold(requirement, |own, &degrees| own.angles_deg(0.0..=degrees));
        requirement =
            self.tolerance.iter().fold(requirement, |own, (name, size)| own.tolerance(name, *size));
        for (path, limit) in &self.at_least {
            requirement = requirement.and_at_least(*limit, Model::load(path)?);
        }
        for (path, limit) in &self.at_most {
            requirement = requirement.and_at_most(*limit, Model::load(path)?);
        }
        Ok(requirement.within(self.constraints(schema)))
    }
}

/// Reads `LOW:HIGH`, or one number.
fn range(text: &str) -> Option<RangeInclusive<f64>> {
    let (low, high) = text.split_once(':').unwrap_or((text, text));
    Some(low.parse().ok()?..=high.parse().ok()?)
}

fn sum(text: &str) -> Result<(String, RangeInclusive<f64>), &'static str> {
    let (names, value) = assignment(text)?;
    Ok((names, range(&value).ok_or("write a number or LOW:HIGH after the =")?))
}

fn stock(text: &str) -> Result<(String, Vec<f64>), &'static str> {
    let (name, values) = assignment(text)?;
    let values = values.split(',').map(|value| value.trim().parse().ok()).collect::<Option<_>>();
    Ok((name, values.ok_or("write numbers after the =, with commas between them")?))
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.rsplit_once('=')
        .map(|(name, value)| (name.to_owned(), value.trim().to_owned()))
        .ok_or("write NAME=VALUE")
}

fn numbered(text: &str) -> Result<(String, f64), &'static str> {
    let (name, value) = assignment(text)?;
    Ok((name, value.parse().map_err(|_| "write a number after the =")?))
}

/// The waveguide with this cut-off, if one is given.
pub(crate) fn fixture(cutoff_hz: Option<f64>) -> Option<Fixture> {
    cutoff_hz.map(|cutoff_hz| Fixture::Waveguide { cutoff_hz })
}

pub(crate) fn decimal(text: &str) -> Result<Decimal, &'static str> {
    match text {
        "point" => Ok(Decimal::Point),
        "comma" => Ok(Decimal::Comma),
        _ => Err("write point or comma"),
    }
}

/// Reads `LOW,HIGH`.
pub(crate) fn band(text: &str) -> Result<(f64, f64), &'static str> {
    text.split_once(',')
        .and_then(|(low, high)| low.trim().parse().ok().zip(high.trim().parse().ok()))
        .ok_or("give two numbers, such as 1,6")
}

/// A cell of CSV that is empty where the value is undefined.
pub(crate) fn cell(value: Option<f64>) -> String {
    value.map(|value| format!("{value:?}")).unwrap_or_default()
}

/// A cell of CSV that a spreadsheet will not take for a formula.
pub(crate) fn text_cell(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.to_owned() }
}

pub(crate) const POWER_COLUMNS: &str = "mismatch_db,dissipation_db,reflected,absorbed,transmitted";

pub(crate) fn power_cells(split: Option<emishield::physics::PowerSplit>) -> String {
    split
        .map_or([None; 5], |s| {
            [
                s.mismatch_db,
                s.dissipation_db,
                Some(s.reflected),
                Some(s.absorbed),
                Some(s.transmitted),
            ]
        })
        .map(cell)
        .join(",")
}
