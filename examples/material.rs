//! A two-port sweep to ε and μ at each frequency, as CSV.

mod common;

use std::io::{BufWriter, stdout};
use std::path::PathBuf;

use clap::Parser;
use emishield::Result;

/// Prints ε and μ at each frequency of a two-port sweep, with their standard uncertainties.
///
/// The file's own header gives the defaults for the geometry.
#[derive(Parser)]
struct Args {
    file: PathBuf,
    /// The specimen's thickness, in metres
    #[arg(long, value_name = "M")]
    thickness: Option<f64>,
    #[command(flatten)]
    holder: common::Holder,
    #[command(flatten)]
    curves: common::Curves,
}

fn run(args: &Args) -> Result<()> {
    let reader = args.curves.reader();
    let extraction =
        args.thickness.into_iter().fold(args.holder.extraction(&reader)?, |extraction, metres| {
            extraction.thickness_m(metres)
        });
    let material = extraction.extract(&reader.read(&args.file)?.two_port()?)?;
    material.notes().iter().for_each(|note| eprintln!("Note: {note}."));
    material.write_csv(BufWriter::new(stdout().lock()))
}

fn main() -> std::process::ExitCode {
    common::exit(run(&Args::parse()))
}
