//! The textile paper's equations, worked through, then its method on a table.

mod common;

use std::io::{Write, stdout};

use clap::Parser;
use emishield::Result;
use emishield::mapping::{Mapping, MinMax};
use emishield::measurement::{Powers, Sweep, Use};
use emishield::physics::{Layer, Stack};
use emishield::study::Study;

fn equations() -> Result<()> {
    for (equation, to) in [(1, 0.0..=1.0), (6, -1.0..=1.0)] {
        let mut content = [15.0];
        MinMax::new(5.0..=30.0, to.clone())?.forward(&mut content);
        writeln!(
            stdout(),
            "Eq. {equation}  15% Ni/Cu, of 5 to 30%, mapped onto {to:?}: {:.1}",
            content[0]
        )?;
    }

    let sheet = Stack::new([Layer::sheet(10.0)]).response(1.5e9)?;
    let powers = Powers { without_specimen: &[1.0], with_specimen: &[sheet.transmitted] };
    let point =
        Sweep::from_magnitudes(&[1.5e9], &[sheet.reflected.sqrt()], &[sheet.transmitted.sqrt()])?
            .least();
    writeln!(
        stdout(),
        "Eq. 7  A 10 Ω/sq sheet passes {:.3}% of the power: SE = {:.2} dB",
        100.0 * sheet.transmitted,
        Sweep::from_powers(&[1.5e9], powers)?.least().se_db
    )?;
    writeln!(
        stdout(),
        "Eq. 8  It reflects {:.1}%, and absorbs {:.1}%: S11 = {:.2} dB",
        100.0 * sheet.reflected,
        100.0 * sheet.absorbed,
        point.reflection_db().unwrap_or(0.0)
    )?;

    for (content, se_db) in [(15, 25.92), (25, 26.86)] {
        let [general, professional] = [Use::General, Use::Professional].map(|class| {
            class.grade(se_db).map_or("ungraded".to_owned(), |grade| grade.to_string())
        });
        writeln!(
            stdout(),
            "Table 2  The paper's {content}% fabric, {se_db} dB: {general} for general use, {professional} for professional use"
        )?;
    }
    writeln!(
        stdout(),
        "Only 20 to 30 dB as very good for general use is the paper's; the other limits were not checked against FTTS-FA-003."
    )?;
    Ok(())
}

fn run(args: &common::PaperArgs) -> Result<()> {
    equations()?;
    writeln!(
        stdout(),
        "\nThe paper's method: a 70/15/15 split without frequency, and 10, 12, 15 or 18 logsig neurons"
    )?;
    writeln!(stdout(), "in one or two layers, by four algorithms, for up to 300 epochs.\n")?;
    args.run(Study::textile(), common::TEXTILE)
}

fn main() -> std::process::ExitCode {
    common::exit(run(&common::PaperArgs::parse()))
}
