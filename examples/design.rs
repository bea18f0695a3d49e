//! The least of one input that reaches a required SE over a band.

mod common;

use std::io::{Write, stdout};

use clap::Parser;
use emishield::Result;
use emishield::design::Requirement;

/// Finds the least of one input that reaches a required SE over a band. An input leaves its
/// measured range only where --fix says so. If the SE is out of reach, the error gives the nearest design.
///
/// For instance: design mortar.json --least fibre_vol_pct --require 20 --band-ghz 1,6
/// --fix thickness_mm=20,water_cement=0.4,sand_cement=1,aspect_ratio=625
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    model: common::ModelSource,
    /// The input to keep least
    #[arg(long, value_name = "COL")]
    least: String,
    /// The SE to reach, in dB
    #[arg(long, value_name = "DB")]
    require: f64,
    /// The band over which the worst SE counts
    #[arg(long, value_name = "LOW,HIGH", value_parser = common::band)]
    band_ghz: Option<(f64, f64)>,
    /// Inputs to fix at a number or a level, or to bound as COL=LOW:HIGH. The others are free
    #[arg(long, value_name = "COL=VALUE", value_delimiter = ',', value_parser = assignment)]
    fix: Vec<(String, String)>,
    /// The level of the interval whose lower bound must reach the SE
    #[arg(long, default_value_t = 0.9)]
    level: f64,
    /// Design on the prediction itself. A model without intervals needs this
    #[arg(long, conflicts_with = "level")]
    no_margin: bool,
    /// Print one JSON object instead of the report
    #[arg(long)]
    json: bool,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.rsplit_once('=')
        .map(|(name, value)| (name.to_owned(), value.trim().to_owned()))
        .ok_or("write COL=VALUE")
}

fn run(args: &Args) -> Result<()> {
    let model = args.model.load()?;
    let schema = emishield::Predict::schema(&model);
    let mut requirement = Requirement::new(args.require, &args.least).level(args.level);
    if args.no_margin {
        requirement = requirement.without_margin();
    }
    if let Some((low, high)) = args.band_ghz {
        requirement = requirement.band_hz(low * 1e9..=high * 1e9);
    }
    for (name, value) in &args.fix {
        let (low, high) = value.split_once(':').unwrap_or((value, value));
        requirement =
            match (low.parse(), high.parse(), schema.inputs()[schema.position(name)?].levels()) {
                (Ok(low), Ok(high), []) => requirement.bound(name, low..=high),
                _ => requirement.fix_level(name, value),
            };
    }
    let design = requirement.solve(&model)?;
    if args.json {
        writeln!(stdout(), "{}", serde_json::json!(design))?
    } else {
        write!(stdout(), "{design}")?
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    common::exit(run(&Args::parse()))
}
