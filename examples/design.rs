//! The least of one input that reaches a required SE over a band.

mod common;

use std::io::{Write, stdout};

use clap::Parser;
use emishield::design::Requirement;
use emishield::{Predict, Result, plot};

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
    /// The level of the interval whose lower bound must reach the SE
    #[arg(long, default_value_t = 0.9)]
    level: f64,
    /// Design on the prediction itself. A model without intervals needs this
    #[arg(long, conflicts_with = "level")]
    no_margin: bool,
    /// Print one JSON object instead of the report
    #[arg(long)]
    json: bool,
    /// Print the least cost of this many levels up to the required one instead, as CSV
    #[arg(long, value_name = "N", conflicts_with = "json")]
    trade_off: Option<u16>,
    /// Draw that curve
    #[arg(long, value_name = "FILE.svg", requires = "trade_off")]
    plot: Option<std::path::PathBuf>,
    #[command(flatten)]
    conditions: common::Conditions,
}

fn run(args: &Args) -> Result<()> {
    let model = args.model.load()?;
    let requirement = Requirement::new(args.require, &args.least).level(args.level);
    let requirement = if args.no_margin { requirement.without_margin() } else { requirement };
    let requirement = args.conditions.apply(requirement, model.schema())?;
    if let Some(count) = args.trade_off {
        let designs = requirement.trade_off(
            &model,
            (1..=count).map(|step| args.require * f64::from(step) / f64::from(count)),
        )?;
        args.plot
            .iter()
            .try_for_each(|path| plot::trade_off(&designs).y_label(&args.least).save(path))?;
        let rows: String = designs
            .iter()
            .map(|design| format!("{},{}\n", design.checks[0].limit, design.cost))
            .collect();
        return Ok(write!(stdout(), "required_db,cost\n{rows}")?);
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
