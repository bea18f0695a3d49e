//! From a folder of sweeps and a table of mixes to materials, a paper's figures, a saved model and a design.

mod common;

use std::f64::consts::TAU;
use std::fs::File;
use std::io::{BufWriter, Write, stdout};
use std::path::{Path, PathBuf};

use clap::Parser;
use emishield::design::Requirement;
use emishield::explain::PartialDependence;
use emishield::measurement::{Quantity, Specimen};
use emishield::metrics::Comparison;
use emishield::physics::ReflectionMap;
use emishield::plot::{self, Figure};
use emishield::{Result, prelude::*};
use num_complex::Complex64;

/// Extracts each specimen's material, draws what papers report, learns from the sweeps, and finds the thinnest wall.
#[derive(Parser)]
struct Args {
    /// The folder for the results
    output: PathBuf,
    /// A table of mixes, with a thickness and a column `file` that names each one's sweep, relative
    /// to the table [default: a simulated laboratory]
    #[arg(long, value_name = "TABLE")]
    mixes: Option<PathBuf>,
    /// The SE to reach, in dB
    #[arg(long, value_name = "DB", default_value_t = 30.0)]
    require: f64,
    /// The band of the means and of the requirement [default: what all the sweeps cover]
    #[arg(long, value_name = "LOW,HIGH", value_parser = common::band)]
    band_ghz: Option<(f64, f64)>,
    /// The level of the interval whose lower bound must reach the SE
    #[arg(long, default_value_t = 0.9)]
    level: f64,
    #[command(flatten)]
    holder: common::Holder,
    #[command(flatten)]
    curves: common::Curves,
}

type Figures = Vec<(String, Figure)>;

fn run(args: &Args) -> Result<()> {
    let (mixes, origin) = match &args.mixes {
        Some(path) => (path.clone(), path.display().to_string()),
        None => {
            (simulate_laboratory(&args.output.join("simulated"))?, common::SIMULATED.to_owned())
        }
    };
    writeln!(stdout(), "{origin}")?;
    let table = Table::read(&mixes)?;
    let reader = args.curves.reader();
    let extraction = args.holder.extraction(&reader)?;
    let specimens = table.select().sweep_reader(reader).specimens(
        "file",
        mixes.parent().unwrap_or(Path::new(".")),
        &extraction,
    )?;
    let data = specimens.dataset(Quantity::SeTotal)?;
    let (low_hz, high_hz) = args
        .band_ghz
        .map_or_else(|| common_band_hz(specimens.all()), |(low, high)| (low * 1e9, high * 1e9));

    std::fs::create_dir_all(&args.output)?;
    let mut means = csv::Writer::from_writer(File::create(args.output.join("band_means.csv"))?);
    let names = Quantity::all().map(|quantity| quantity.column().name().to_owned());
    means
        .write_record(["specimen".to_owned()].into_iter().chain(names))
        .map_err(std::io::Error::from)?;
    let mut figures = Figures::new();
    for (number, specimen) in (1..).zip(specimens.all()) {
        let own = specimen.band_means(low_hz..=high_hz)?;
        let cells = Quantity::all().map(|quantity| common::cell(own.of(quantity)));
        means
            .write_record([common::text_cell(specimen.name())].into_iter().chain(cells))
            .map_err(std::io::Error::from)?;
        figures.extend(report_material(specimen, number, &args.output)?);
    }
    means.flush()?;
    for quantity in Quantity::all() {
        let having: Vec<_> =
            specimens.all().iter().filter(|specimen| specimen.spectrum(quantity).is_ok()).collect();
        let name = quantity.column().name().split(' ').next().unwrap_or_default().to_owned();
        figures.extend(
            plot::spectra(having.iter().copied(), quantity)
                .ok()
                .filter(|_| !having.is_empty())
                .map(|figure| (name, figure)),
        );
    }
    match plot::shielding_bars(specimens.all(), low_hz..=high_hz) {
        Ok(bars) => figures.push(("se_bars".to_owned(), bars)),
        Err(reason) => writeln!(stdout(), "No bars of SE_R and SE_A: {reason}")?,
    }
    common::save_figures(&args.output, figures, &origin)?;

    let Fitted { model, report } = Auto::trainer().watch(common::progress_bar()).fit(&data)?;
    writeln!(stdout(), "\n{}\n{report}", data.summary())?;
    Model::from(model.clone()).save(args.output.join("model.json"))?;
    let design = Requirement::new(args.require, "thickness")
        .level(args.level)
        .band_hz(low_hz..=high_hz)
        .nearest(&model)?;
    write!(stdout(), "{design}")?;
    if !design.is_met && model.slab().is_some() {
        writeln!(
            stdout(),
            "That is within the measured thicknesses. For a thicker wall, run `design` on model.json with --fix."
        )?;
    }

    let held_out = Comparison { observed: &report.observed, predicted: &report.predicted };
    let figures = [
        ("sweeps", plot::against_frequency(&data, "thickness")?),
        ("held_out", plot::agreement(data.schema().target(), [("Unseen mixes", held_out)])?),
        ("thickness", plot::dependence(&PartialDependence::of(&model, &data, "thickness")?)),
        (
            "design",
            plot::predictions(&model, [("The design", &design.row)], "frequency", args.level)?,
        ),
    ];
    common::save_figures(
        &args.output,
        figures.map(|(name, figure)| (name.to_owned(), figure)).into(),
        &origin,
    )
}

fn common_band_hz(specimens: &[Specimen]) -> (f64, f64) {
    specimens.iter().map(|specimen| specimen.sweep().points()).fold(
        (0.0, f64::INFINITY),
        |(low, high), points| {
            (points[0].frequency_hz.max(low), points[points.len() - 1].frequency_hz.min(high))
        },
    )
}

/// Saves a specimen's ε and μ, and says how it would do as an absorber on metal.
fn report_material(specimen: &Specimen, number: usize, folder: &Path) -> Result<Figures> {
    let name = specimen.name();
    let material = match specimen.spectrum(Quantity::PermittivityReal).and(specimen.material()) {
        Ok(material) => material,
        Err(reason) => {
            return Ok(writeln!(stdout(), "No material: {reason}").map(|()| Figures::new())?);
        }
    };
    material
        .write_csv(BufWriter::new(File::create(folder.join(format!("material_{number}.csv")))?))?;
    material.notes().iter().try_for_each(|note| writeln!(stdout(), "{name}: {note}."))?;

    let frequencies_hz = material.frequencies_hz();
    let thicknesses_m: Vec<_> = (10..=200).map(|step| f64::from(step) * 0.05e-3).collect();
    let map = ReflectionMap::new(material.clone(), &thicknesses_m, &frequencies_hz)?;
    let (thickness_m, best) = map.widest();
    writeln!(
        stdout(),
        "{name} (material_{number}.csv): ε and μ at {} of {} points. On metal, {:.2} mm is best: {:.2} GHz below -10 dB, and {:.1} dB at the least.",
        frequencies_hz.len(),
        material.points().len(),
        1e3 * thickness_m,
        best.bandwidth_hz() / 1e9,
        best.least_db
    )?;
    let few =
        ReflectionMap::new(material.clone(), &[1e-3, 1.5e-3, 2e-3, 3e-3, 5e-3], &frequencies_hz)?;
    Ok(vec![
        (
            format!("reflection_map_{number}"),
            plot::reflection_map(&map).title(&format!("Reflection loss of {name}")),
        ),
        (format!("reflection_loss_{number}"), plot::reflection_loss(&few).title(name)),
    ])
}

/// Writes the sweeps of an invented composite in a coaxial line, and returns the table of mixes.
fn simulate_laboratory(folder: &Path) -> Result<PathBuf> {
    std::fs::create_dir_all(folder)?;
    let mut mixes = format!("# {}\nspecimen,file,cnt_wt_pct,thickness_mm\n", common::SIMULATED);
    for (number, (cnt, thickness_mm)) in (1..)
        .zip([0.5, 1.0, 2.0, 3.0, 5.0].into_iter().flat_map(|cnt: f64| [(cnt, 2.0), (cnt, 7.0)]))
    {
        let conductivity = 1.6 * cnt.powf(1.8) * (1.0 + 0.04 * f64::sin(2.4 * f64::from(number)));
        let mut text = format!("! {}\n# GHz S RI R 50\n", common::SIMULATED);
        for ghz in (20..=180).map(|step| f64::from(step) / 10.0) {
            let relaxation = 2.0 * cnt / Complex64::new(1.0, ghz / 6.0);
            let index =
                (3.0 + 3.0 * cnt + relaxation - Complex64::I * 17.975 * conductivity / ghz).sqrt();
            let at_face = (1.0 - index) / (1.0 + index);
            let pass = (-Complex64::I * index * TAU * ghz * thickness_mm / 299.792_458).exp();
            let echoes = 1.0 - (at_face * pass).powi(2);
            let [s11, s21] = [at_face * (1.0 - pass * pass), pass * (1.0 - at_face * at_face)]
                .map(|value| value / echoes);
            text += &format!(
                "{ghz}{}\n",
                [s11, s21, s21, s11]
                    .map(|value| format!(" {:.5} {:.5}", value.re, value.im))
                    .concat()
            );
        }
        std::fs::write(folder.join(format!("{number}.s2p")), text)?;
        mixes += &format!("{cnt} wt% × {thickness_mm} mm,{number}.s2p,{cnt},{thickness_mm}\n");
    }
    std::fs::write(folder.join("mixes.csv"), mixes)?;
    Ok(folder.join("mixes.csv"))
}

fn main() -> std::process::ExitCode {
    common::exit(run(&Args::parse()))
}
