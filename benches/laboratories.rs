//! How the default learner and its designs do in simulated laboratories. It times nothing.

#[path = "../tests/suite/simulator/mod.rs"]
mod simulator;

use std::io::{Write, stdout};

use clap::Parser;
use simulator::{catalogue, report};

/// Prints a Markdown table of how the default learner and its designs do on simulated data.
#[derive(Parser)]
struct Args {
    /// Groups (learning, designing, sheets or walls) or laboratories [default: all]
    #[arg(value_name = "GROUP or NAME", value_parser = known)]
    names: Vec<String>,
    /// How many times each laboratory casts its specimens
    #[arg(long, default_value_t = 24, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// Cargo passes this to every bench.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

fn known(name: &str) -> Result<String, String> {
    if catalogue::select(name).is_empty() {
        let names: Vec<_> = catalogue::all().map(|(_, laboratory)| laboratory.name).collect();
        return Err(format!("name a group, or one of {}", names.join(", ")));
    }
    Ok(name.to_owned())
}

fn main() -> std::io::Result<()> {
    let Args { names, seeds, .. } = Args::parse();
    let laboratories: Vec<_> = if names.is_empty() {
        catalogue::all().map(|(_, laboratory)| laboratory).collect()
    } else {
        names.iter().flat_map(|name| catalogue::select(name)).collect()
    };
    write!(stdout(), "{}", report::table(&laboratories, seeds))
}
