//! Predicts each row of a table, as CSV.

mod common;

use std::path::PathBuf;

use clap::Parser;
use emishield::{ErrorKind, Result};

/// Predicts each row of a table, as CSV. A row that the model declines has the reason as its status.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    model: common::ModelSource,
    /// The rows to predict. Columns are matched by name, or taken in order for a MATLAB network
    table: PathBuf,
    /// The level of the intervals, where the model has them [default: 0.9]
    #[arg(long)]
    level: Option<f64>,
    /// Also give values outside the model's domain
    #[arg(long)]
    extrapolate: bool,
    #[command(flatten)]
    format: common::Format,
}

fn run(args: &Args) -> Result<()> {
    let model = args.model.load()?;
    let mut predictions = args.format.read(&args.table)?.predict(&model)?;
    match predictions.add_intervals(args.level.unwrap_or(0.9)) {
        Err(error) if error.kind() == ErrorKind::Unsupported && args.level.is_none() => {}
        Err(error) if error.kind() == ErrorKind::Unsupported || args.level.is_none() => {
            eprintln!("No intervals: {error}")
        }
        other => other?,
    }
    if args.extrapolate {
        predictions.extrapolate();
    }
    predictions.write_csv(std::io::stdout().lock())
}

fn main() -> std::process::ExitCode {
    common::exit(run(&Args::parse()))
}
