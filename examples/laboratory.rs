//! From a folder of sweeps and a table of mixes to a saved model, figures and a design.

mod common;

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use clap::Parser;
use emishield::design::Requirement;
use emishield::explain::PartialDependence;
use emishield::metrics::Comparison;
use emishield::{Result, plot, prelude::*};

/// Learns from a folder of sweeps, saves the model and its figures, and finds the thinnest wall.
#[derive(Parser)]
struct Args {
    /// The folder for the results
    output: PathBuf,
    /// A table of mixes, with a thickness and a column `file` that names each one's sweep, relative
    /// to the table [default: sweeps made from the bundled simulated mortar]
    #[arg(long, value_name = "TABLE")]
    mixes: Option<PathBuf>,
    /// The SE to reach, in dB
    #[arg(long, value_name = "DB", default_value_t = 30.0)]
    require: f64,
    /// The band over which the worst SE counts
    #[arg(long, value_name = "LOW,HIGH", default_value = "1,6", value_parser = common::band)]
    band_ghz: (f64, f64),
    /// The level of the interval whose lower bound must reach the SE
    #[arg(long, default_value_t = 0.9)]
    level: f64,
    #[command(flatten)]
    curves: common::Curves,
}

fn run(args: &Args) -> Result<()> {
    let (mixes, origin) = match &args.mixes {
        Some(path) => (path.clone(), path.display().to_string()),
        None => {
            (simulate_laboratory(&args.output.join("simulated"))?, common::SIMULATED.to_owned())
        }
    };
    let data = Table::read(&mixes)?
        .select()
        .sweep_reader(args.curves.reader())
        .dataset_of_sweeps("file", mixes.parent().unwrap_or(Path::new(".")))?;
    let Fitted { model, report } = Auto::trainer().watch(common::progress_bar()).fit(&data)?;
    writeln!(stdout(), "{origin}\n{}\n{report}", data.summary())?;

    let held_out = Comparison { observed: &report.observed, predicted: &report.predicted };
    let figures = [
        ("sweeps", plot::against_frequency(&data, "thickness")?),
        ("held_out", plot::agreement(data.schema().target(), [("unseen specimens", held_out)])?),
        ("thickness", plot::dependence(&PartialDependence::of(&model, &data, "thickness")?)),
    ];
    common::save_figures(
        &args.output,
        figures.map(|(name, figure)| (name.to_owned(), figure)).into(),
        &origin,
    )?;
    Model::from(model.clone()).save(args.output.join("model.json"))?;

    let (low, high) = args.band_ghz;
    write!(
        stdout(),
        "{}",
        Requirement::new(args.require, "thickness")
            .level(args.level)
            .band_hz(low * 1e9..=high * 1e9)
            .nearest(&model)?
    )?;
    Ok(())
}

/// Writes the bundled table as a laboratory would hold it, and returns the table of mixes.
fn simulate_laboratory(folder: &Path) -> Result<PathBuf> {
    std::fs::create_dir_all(folder)?;
    let mut mixes =
        "file,fibre_vol_pct,water_cement,sand_cement,thickness_mm,aspect_ratio\n".to_owned();
    let rows: Vec<Vec<_>> =
        common::MORTAR.lines().skip(1).map(|line| line.split(',').collect()).collect();
    for specimen in rows.chunk_by(|a, b| a[0] == b[0]) {
        let file = format!("{}.csv", specimen[0][0]);
        let points: String = specimen.iter().map(|row| row[6..].join(",") + "\n").collect();
        std::fs::write(
            folder.join(&file),
            format!("# {}\nFrequency (GHz),SE (dB)\n{points}", common::SIMULATED),
        )?;
        mixes += &format!("{file},{}\n", specimen[0][1..6].join(","));
    }
    std::fs::write(folder.join("mixes.csv"), mixes)?;
    Ok(folder.join("mixes.csv"))
}

fn main() -> std::process::ExitCode {
    common::exit(run(&Args::parse()))
}
