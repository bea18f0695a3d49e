//! The SE of a stack of layers, as CSV.

mod common;

use std::io::{Write, stdout};

use clap::Parser;
use emishield::Result;
use emishield::physics::{Conductive, Incidence, Layer, Relative, Stack};

/// Prints the exact SE of a stack of layers.
///
/// For instance, a 10 Ω/sq fabric on 100 mm of mortar: wall 1e9,2.4e9 sheet:10 0.1,6,0.05
#[derive(Parser)]
#[command(allow_negative_numbers = true)]
struct Args {
    /// One or more frequencies, with commas between
    #[arg(value_name = "HZ", value_delimiter = ',', num_args = 1, required = true, action = clap::ArgAction::Set)]
    frequencies_hz: Vec<f64>,
    /// From the source side: thickness_m,eps_r,sigma_s_per_m[,mu_r] or sheet:ohms_per_square
    #[arg(value_name = "LAYER", required = true, value_parser = layer)]
    layers: Vec<Layer>,
    /// The angle from the normal, in degrees
    #[arg(long, default_value_t = 0.0)]
    angle: f64,
    /// The magnetic field lies along the surface, not the electric one
    #[arg(long)]
    tm: bool,
}

fn layer(text: &str) -> Result<Layer, String> {
    let sheet = text.strip_prefix("sheet:");
    let numbers = sheet
        .unwrap_or(text)
        .split(',')
        .map(|word| word.trim().parse().map_err(|_| format!("`{word}` is not a number")));
    match (sheet, &numbers.collect::<Result<Vec<f64>, _>>()?[..]) {
        (Some(_), &[ohms]) => Ok(Layer::sheet(ohms)),
        (None, &[thickness_m, permittivity, conductivity_s_per_m, ref rest @ ..])
            if rest.len() < 2 =>
        {
            let permeability = Relative { real: *rest.first().unwrap_or(&1.0), loss: 0.0 };
            Ok(Layer::magnetic_slab(
                thickness_m,
                Conductive { permittivity, conductivity_s_per_m },
                permeability,
            ))
        }
        _ => {
            Err("write thickness_m,eps_r,sigma_s_per_m[,mu_r] or sheet:ohms_per_square".to_owned())
        }
    }
}

fn run(Args { frequencies_hz, layers, angle: angle_deg, tm }: Args) -> Result<()> {
    let stack = Stack::new(layers).incidence(if tm {
        Incidence::Tm { angle_deg }
    } else {
        Incidence::Te { angle_deg }
    });
    let responses =
        frequencies_hz.iter().map(|&hz| stack.response(hz)).collect::<Result<Vec<_>>>()?;
    writeln!(stdout(), "frequency_hz,se_db,{}", common::POWER_COLUMNS)?;
    for (hz, response) in frequencies_hz.iter().zip(responses) {
        writeln!(stdout(), "{hz},{},{}", response.se_db, common::power_cells(Some(response)))?;
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    common::exit(run(Args::parse()))
}
