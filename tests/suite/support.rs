//! Data and helpers that the tests share.

use std::fmt::Debug;
use std::path::PathBuf;

use emishield::prelude::*;
use num_complex::Complex64;
use proptest::test_runner::{Config, RngSeed};

use crate::simulator::formulas::Wave;
pub(crate) use crate::simulator::formulas::{Holder, band};
use crate::simulator::{Laboratory, catalogue};

pub(crate) const MORTAR: &str = include_str!("../../data/simulated/mortar.csv");
pub(crate) const TEXTILE: &str = include_str!("../../data/simulated/textile.csv");

pub(crate) fn dataset(csv: &str) -> Dataset {
    Table::parse(csv).unwrap().select().dataset().unwrap()
}

pub(crate) fn public(path: &str) -> PathBuf {
    PathBuf::from(std::env::var("EMISHIELD_DATA").expect("EMISHIELD_DATA names the data folder"))
        .join(path)
}

pub(crate) fn uci(name: &str) -> Dataset {
    Table::read(public(&format!("uci/{name}.csv"))).unwrap().select().dataset().unwrap()
}

/// The training and the test rows of each of a UCI table's 20 standard splits.
pub(crate) fn standard_splits(name: &str) -> Vec<(Dataset, Dataset)> {
    let (data, lines) =
        (uci(name), std::fs::read_to_string(public(&format!("uci/{name}.test_rows.txt"))).unwrap());
    let split = |line: &str| {
        let test: Vec<usize> = line.split_whitespace().map(|row| row.parse().unwrap()).collect();
        partition(&data, |row| test.contains(&row))
    };
    lines.lines().map(split).collect()
}

/// Every fifth specimen held out in turn.
pub(crate) fn grouped_splits(data: &Dataset) -> Vec<(Dataset, Dataset)> {
    let specimens = data.specimens();
    (0..5).map(|fold| partition(data, |row| specimens[row] % 5 == fold)).collect()
}

/// The rows that are kept, and those that are held out.
pub(crate) fn partition(data: &Dataset, holds_out: impl Fn(usize) -> bool) -> (Dataset, Dataset) {
    let (test, train): (Vec<_>, Vec<_>) = (0..data.len()).partition(|&row| holds_out(row));
    (data.select_rows(&train).unwrap(), data.select_rows(&test).unwrap())
}

pub(crate) fn of_rows<const N: usize>(
    rows: &[[f64; N]],
    target: impl Fn(usize, [f64; N]) -> f64,
) -> Dataset {
    let targets: Vec<_> =
        rows.iter().enumerate().map(|(position, &row)| target(position, row)).collect();
    Dataset::from_rows(Schema::new((1..=N).map(|i| format!("x{i}")), "y").unwrap(), rows, &targets)
        .unwrap()
}

/// Repeatable noise in [-1, 1).
pub(crate) fn noise(index: usize) -> f64 {
    let mixed =
        (0..3).fold(index as u64 + 1, |z, _| (z ^ (z >> 31)).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    (mixed >> 11) as f64 * 2f64.powi(-52) - 1.0
}

pub(crate) fn scattered<const N: usize>(count: usize) -> Vec<[f64; N]> {
    (0..count)
        .map(|row| std::array::from_fn(|column| noise(1_000_000 + row * N + column)))
        .collect()
}

/// Asserts that a call failed, with each of these in its message.
#[track_caller]
pub(crate) fn assert_fails<T: Debug>(result: emishield::Result<T>, parts: &[&str]) {
    let message = result.expect_err("the call should fail").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub(crate) fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// A slab's SE by the textbook's closed form, apart from the crate's matrices.
pub(crate) fn slab_db(
    permittivity: Complex64,
    conductivity: f64,
    thickness_mm: f64,
    ghz: f64,
) -> f64 {
    Wave { ghz, cutoff_hz: 0.0 }.slab_db(permittivity, conductivity, thickness_mm)
}

/// The law that made the simulated mortar table, without its scatter.
pub(crate) fn mortar_law([fibre, water, sand, thickness, aspect, ghz]: [f64; 6]) -> f64 {
    let k = fibre * aspect / 400.0;
    slab_db((6.0 + 4.0 * k).into(), 0.02 + 1.2 * k.powf(1.3) * (0.4 / water) / sand, thickness, ghz)
}

/// A simulated mortar whose conductivity saturates, in a Debye matrix. `scatter` scales that conductivity.
pub(crate) fn saturating_law(
    [fibre, water, sand, thickness, aspect, ghz]: [f64; 6],
    scatter: f64,
) -> f64 {
    let k = fibre * aspect / 400.0;
    let permittivity = 4.5 + 3.0 * k.tanh() + 25.0 * water / Complex64::new(1.0, ghz / 0.8);
    slab_db(
        permittivity,
        scatter * (0.125 * water + 6.0 * k * k / (1.0 + k * k) / sand.sqrt()),
        thickness,
        ghz,
    )
}

/// The mortar table's specimens under another law, with about its scatter and noise.
pub(crate) fn resimulated(law: impl Fn([f64; 6], f64) -> f64) -> Dataset {
    let data = dataset(MORTAR);
    let (specimens, inputs) = (data.specimens(), data.inputs());
    let target = |row: usize| {
        law(
            std::array::from_fn(|input| inputs[[row, input]]),
            1.0 + 0.087 * noise(5000 + specimens[row]),
        ) + 0.52 * noise(row)
    };
    Dataset::new(data.schema().clone(), inputs.to_owned(), (0..data.len()).map(target).collect())
        .unwrap()
        .with_groups(specimens.clone())
        .unwrap()
}

/// Repeatable standard normal noise.
pub(crate) fn gaussian(index: usize) -> f64 {
    (0..12).map(|term| noise(7_000_000 + 12 * index + term)).sum::<f64>() / 2.0
}

/// One of the simulated tables in `tests/fixtures/training`.
pub(crate) fn training_case(name: &str) -> Table {
    Table::read(format!("tests/fixtures/training/{name}.csv")).unwrap()
}

/// The share of the rows whose target is inside its 90% interval. A declined row is not.
pub(crate) fn coverage(model: &dyn Predict, data: &Dataset) -> f64 {
    let intervals = model.predict_intervals(&data.inputs(), 0.9).unwrap();
    let covered = intervals.iter().zip(data.targets()).filter(|(interval, target)| {
        interval.as_ref().is_ok_and(|interval| (interval.lower..=interval.upper).contains(target))
    });
    covered.count() as f64 / data.len() as f64
}

/// Asserts that a call failed with this kind of error, at a place that its message names.
#[track_caller]
pub(crate) fn assert_kind<T: Debug>(
    result: emishield::Result<T>,
    kind: emishield::ErrorKind,
    place: &str,
) {
    let error = result.expect_err("the call should fail");
    assert!(
        error.kind() == kind && error.to_string().contains(place),
        "{error:?} is not {kind:?} at {place:?}"
    );
}

/// One of the invented tables in `tests/fixtures/tables`.
pub(crate) fn table_case(name: &str) -> Table {
    Table::read(format!("tests/fixtures/tables/{name}")).unwrap()
}

/// The simulated laboratory of this name.
pub(crate) fn laboratory(name: &str) -> Laboratory {
    let [laboratory] = &catalogue::select(name)[..] else { panic!("{name} is no laboratory") };
    laboratory.clone()
}

impl Holder {
    /// A Touchstone file, with normal noise of this size in each part of each S-parameter.
    pub(crate) fn touchstone(
        self,
        frequencies_hz: &[f64],
        material: impl Fn(f64) -> [Complex64; 2],
        noise: f64,
    ) -> String {
        let line = |(point, &hz): (usize, &f64)| {
            let [permittivity, permeability] = material(hz);
            let parts = self
                .scattering(hz, permittivity, permeability)
                .into_iter()
                .flat_map(|value| [value.re, value.im]);
            let noisy = parts.enumerate().map(|(part, value)| {
                format!(
                    " {:e}",
                    value + noise * gaussian(8 * point + part + (self.thickness_m * 1e9) as usize)
                )
            });
            format!("{hz}{}\n", noisy.collect::<String>())
        };
        "# Hz S RI R 50\n".to_owned()
            + &frequencies_hz.iter().enumerate().map(line).collect::<String>()
    }
}
