//! The SE of a stack of layers, as CSV.

mod common;

use std::io::{Write, stdout};

use clap::Parser;
use emishield::Result;
use emishield::measurement::MeasuredMaterial;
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
    /// From the source side: thickness_m,eps_r,sigma_s_per_m[,mu_r], sheet:ohms_per_square,
    /// mesh:pitch_m,radius_m,sigma_s_per_m, or
    /// measured:thickness_m,FILE with a table of ε and μ
    #[arg(value_name = "LAYER", required = true, value_parser = layer)]
    layers: Vec<Result<Layer>>,
    /// Put a metal plate behind the layers, and print their reflection loss
    #[arg(long)]
    on_metal: bool,
    /// The angle from the normal, in degrees
    #[arg(long, default_value_t = 0.0)]
    angle: f64,
    /// The magnetic field lies along the surface, not the electric one
    #[arg(long)]
    tm: bool,
}

/// A wrong call is the outer error, and a file that cannot be read the inner.
fn layer(text: &str) -> Result<Result<Layer>, String> {
    let number = |word: &str| word.trim().parse().map_err(|_| format!("`{word}` is not a number"));
    let (kind, values) = text.split_once(':').unwrap_or(("", text));
    if let ("measured", Some((thickness_m, path))) = (kind, values.split_once(',')) {
        let thickness_m = number(thickness_m)?;
        return Ok(MeasuredMaterial::read(path).map(|material| Layer::slab(thickness_m, material)));
    }
    match (kind, &values.split(',').map(number).collect::<Result<Vec<f64>, _>>()?[..]) {
        ("mesh", &[pitch_m, radius_m, conductivity_s_per_m]) => Ok(Ok(Layer::mesh(pitch_m, radius_m, conductivity_s_per_m))),
        ("sheet", &[ohms]) => Ok(Ok(Layer::sheet(ohms))),
        ("", &[thickness_m, permittivity, conductivity_s_per_m, ref rest @ ..]) if rest.len() < 2 => {
            let permeability = Relative { real: *rest.first().unwrap_or(&1.0), loss: 0.0 };
            Ok(Ok(Layer::magnetic_slab(thickness_m, Conductive { permittivity, conductivity_s_per_m }, permeability)))
        }
        _ => Err("write thickness_m,eps_r,sigma_s_per_m[,mu_r], sheet:ohms_per_square, mesh:pitch_m,radius_m,sigma_s_per_m or measured:thickness_m,FILE".to_owned()),
    }
}

fn run(Args { frequencies_hz, layers, on_metal, angle: angle_deg, tm }: Args) -> Result<()> {
    let incidence = if tm { Incidence::Tm { angle_deg } } else { Incidence::Te { angle_deg } };
    let stack = Stack::new(layers.into_iter().collect::<Result<Vec<_>>>()?).incidence(incidence);
    let row = |&hz: &f64| {
        if on_metal {
            return Ok(format!("{hz},{}\n", stack.reflection_loss_db(hz)?));
        }
        let response = stack.response(hz)?;
        Ok(format!("{hz},{},{}\n", response.se_db, common::power_cells(Some(response))))
    };
    let rows = frequencies_hz.iter().map(row).collect::<Result<String>>()?;
    let columns = if on_metal {
        "reflection_loss_db".to_owned()
    } else {
        format!("se_db,{}", common::POWER_COLUMNS)
    };
    Ok(write!(stdout(), "frequency_hz,{columns}\n{rows}")?)
}

fn main() -> std::process::ExitCode {
    common::exit(run(Args::parse()))
}
