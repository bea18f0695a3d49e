//! The cement paper's equations, worked through, then its method on a table.

mod common;

use std::io::{Write, stdout};

use clap::Parser;
use emishield::measurement::{Powers, Sweep};
use emishield::physics::{self, Conductive, Debye, Layer, Permittivity};
use emishield::published::{self, CementMix};
use emishield::study::Study;
use emishield::{Predict, Result};

fn physical_equations() -> Result<()> {
    let debye = Debye {
        high_frequency: 5.0,
        strength: 3.0,
        relaxation_time_s: 1e-10,
        conductivity_s_per_m: 0.0,
    }
    .at(1e9)?;
    writeln!(
        stdout(),
        "Eq. 1  A made-up Debye material at 1 GHz: ε = {:.3} - {:.3}j",
        debye.real,
        debye.loss
    )?;
    writeln!(stdout(), "Eq. 2  A photon at 1 GHz: {:.4e} J", physics::photon_energy_j(1e9)?)?;

    let (thickness_m, hz) = (10e-6, 1e6);
    let foil = Layer::slab(thickness_m, Conductive::COPPER);
    let terms = foil.schelkunoff(hz)?;
    let skin_depth_m = foil.skin_depth_m(hz)?;
    let corrected =
        physics::good_conductor_reflection_db(Conductive::COPPER.conductivity_s_per_m, 1.0, hz)?;
    let printed_eq_4 = -(corrected + 10.0 * std::f64::consts::TAU.log10());
    let printed_eq_5 = 20.0 * (1.0 - (-2.0 * thickness_m / skin_depth_m).exp()).log10();
    writeln!(stdout(), "Eq. 3  10 µm of copper at 1 MHz: SE = {:.2} dB, the sum of", terms.se_db)?;
    writeln!(
        stdout(),
        "Eq. 4    reflection {:.2} dB (good-conductor form {corrected:.2}; as printed {printed_eq_4:.2})",
        terms.reflection_db
    )?;
    writeln!(
        stdout(),
        "Eq. 5    multiple reflection {:.2} dB (as printed, without its phase, {printed_eq_5:.2})",
        terms.multiple_reflection_db
    )?;
    writeln!(
        stdout(),
        "Eq. 6    absorption {:.2} dB, for a skin depth of {:.1} µm",
        terms.absorption_db,
        1e6 * skin_depth_m
    )?;
    let measured =
        Sweep::from_powers(&[1e9], Powers { without_specimen: &[1e-3], with_specimen: &[1e-6] })?;
    writeln!(
        stdout(),
        "Eq. 7  1 mW without the specimen and 1 µW with it: {:.0} dB\n",
        measured.least().se_db
    )?;
    Ok(())
}

fn printed_models() -> Result<()> {
    let linear = published::cement_linear();
    let network = published::cement_network();
    writeln!(stdout(), "Eq. 9, as printed\n{linear}\n\nEqs. 13 to 16, as printed\n{network}")?;
    writeln!(
        stdout(),
        "These are for reproduction and comparison. To design, retrain on measurements."
    )?;
    let means = CementMix {
        fibre_vol_pct: 0.27,
        water_cement: 0.38,
        sand_cement: 1.05,
        thickness_mm: 52.16,
        aspect_ratio: 322.88,
    };
    let thick = CementMix {
        fibre_vol_pct: 0.5,
        water_cement: 0.3,
        sand_cement: 1.2,
        thickness_mm: 100.0,
        aspect_ratio: 250.0,
    };
    for (label, row) in [
        ("Table 1's means, where the mean SE is 37.04 dB", means.at_ghz(3.37)),
        ("A 100 mm specimen", thick.at_ghz(1.1)),
    ] {
        writeln!(stdout(), "{label}: {row:?}")?;
        for (name, answer) in
            [("Eq. 9", linear.predict_one(&row)), ("Eq. 13", network.predict_one(&row))]
        {
            writeln!(
                stdout(),
                "  {name}: {}",
                answer.map_or_else(
                    |reason| format!("declined: {reason}"),
                    |se_db| format!("{se_db:.3} dB")
                )
            )?;
        }
    }
    Ok(())
}

fn run(args: &common::PaperArgs) -> Result<()> {
    physical_equations()?;
    printed_models()?;
    writeln!(
        stdout(),
        "\nThe paper's method: a 70/30 split, least squares, and 1 to 10 neurons × 10 repeats × leave-one-out."
    )?;
    writeln!(
        stdout(),
        "Leave-one-out has no validation stop, so each fit is capped at 50 epochs.\n"
    )?;
    args.run(Study::cement(), common::MORTAR)
}

fn main() -> std::process::ExitCode {
    common::exit(run(&common::PaperArgs::parse()))
}
