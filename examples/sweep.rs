//! A network analyser's file to SE, as CSV.

mod common;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::Parser;
use emishield::Result;
use emishield::io::{Decimal, Export, ExportReader, Touchstone};
use emishield::measurement::{Law, MaterialFit, Specimen};

/// Prints the SE in a Touchstone file or an instrument's export.
#[derive(Parser)]
struct Args {
    file: PathBuf,
    /// Print the file's curves instead
    #[arg(long)]
    list: bool,
    /// Print the means over a band instead: SE_T, SE_R, SE_A, R, A and T
    #[arg(long, value_name = "LOW,HIGH", value_parser = common::band, conflicts_with = "material")]
    mean_ghz: Option<(f64, f64)>,
    /// An ASTM D4935 reference sweep to subtract
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,
    /// Interpolate the reference to the file's frequencies
    #[arg(long, requires = "reference")]
    resample: bool,
    /// A sweep through a metal plate; points within 6 dB of it are flagged
    #[arg(long, value_name = "FILE")]
    noise_floor: Option<PathBuf>,
    /// The source port of a Touchstone file
    #[arg(long, default_value_t = 1)]
    from_port: usize,
    /// The receiving port
    #[arg(long, default_value_t = 2)]
    to_port: usize,
    /// Fit a permittivity to a slab this thick, and print that instead
    #[arg(long, value_name = "THICKNESS_M")]
    material: Option<f64>,
    /// The form of that permittivity
    #[arg(long, default_value = "constant", value_parser = ["constant", "conductive", "debye"])]
    law: String,
    /// The cut-off of the waveguide that held the slab
    #[arg(long, value_name = "HZ", requires = "material")]
    cutoff: Option<f64>,
    #[command(flatten)]
    curves: common::Curves,
    /// The decimal mark
    #[arg(long, value_parser = common::decimal, value_name = "point|comma")]
    decimal: Option<Decimal>,
    /// The sheet of a workbook (build with --features xlsx)
    #[arg(long)]
    sheet: Option<String>,
}

impl Args {
    fn export(&self, path: &Path) -> Result<Export> {
        let reader = self.decimal.into_iter().fold(self.curves.reader(), ExportReader::decimal);
        self.sheet.iter().fold(reader, |reader, name| reader.sheet(name)).read(path)
    }
}

fn list(args: &Args) -> Result<()> {
    for (number, curve) in (1..).zip(args.export(&args.file)?.curves()) {
        let parameter =
            curve.parameter().map_or("not stated".to_owned(), |parameter| parameter.to_string());
        let form = curve.form().map_or("not stated".to_owned(), |form| format!("{form:?}"));
        let points = curve.frequencies_hz().len();
        writeln!(
            std::io::stdout(),
            "{number}: {curve} (parameter {parameter}, form {form}, {points} points)"
        )?;
    }
    Ok(())
}

fn run(args: &Args) -> Result<()> {
    let read = |path: &Path| match (args.from_port, args.to_port) {
        (1, 2) => args.export(path)?.sweep(),
        (from, to) => Touchstone::read(path)?.sweep(from, to),
    };
    let mut sweep = read(&args.file)?;
    if let Some(path) = &args.noise_floor {
        sweep = sweep.with_noise_floor(&read(path)?)?;
    }
    if let Some(path) = &args.reference {
        let reference = if args.resample {
            read(path)?.resampled(&sweep.frequencies_hz())?
        } else {
            read(path)?
        };
        sweep = sweep.relative_to(&reference)?;
    }
    sweep.notes().iter().for_each(|note| eprintln!("Note: {note}."));
    if sweep.points().iter().all(|point| point.se_db < -1.0) {
        eprintln!(
            "Every SE is negative, which is gain. Is a sign reversed, or are the two files swapped?"
        );
    }
    let mut out = BufWriter::new(std::io::stdout().lock());
    if let Some(thickness_m) = args.material {
        let law = match args.law.as_str() {
            "conductive" => Law::Conductive,
            "debye" => Law::ConductiveDebye,
            _ => Law::Constant,
        };
        let fixture = common::fixture(args.cutoff).or(args.export(&args.file)?.fixture()?);
        let fit =
            fixture.into_iter().fold(MaterialFit::new(law, thickness_m), MaterialFit::fixture);
        write!(out, "{}", fit.fit(&sweep)?)?;
    } else if let Some((low, high)) = args.mean_ghz {
        write!(
            out,
            "{}",
            Specimen::new(args.file.display().to_string(), sweep)
                .band_means(low * 1e9..=high * 1e9)?
        )?;
    } else {
        writeln!(
            out,
            "frequency_hz,se_db,reflection_db,{},at_noise_floor,phase_deg",
            common::POWER_COLUMNS
        )?;
        for point in sweep.points() {
            let reflection = common::cell(point.reflection_db());
            let power = common::power_cells(point.power_split());
            writeln!(
                out,
                "{},{},{reflection},{power},{},{}",
                point.frequency_hz,
                point.se_db,
                point.at_noise_floor,
                common::cell(point.phase_deg)
            )?;
        }
    }
    Ok(out.flush()?)
}

fn main() -> std::process::ExitCode {
    let args = Args::parse();
    common::exit(if args.list { list(&args) } else { run(&args) })
}
