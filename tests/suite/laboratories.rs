//! The physical learner in simulated laboratories, whose laws are not its own.

use std::f64::consts::TAU;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use emishield::ErrorKind;
use emishield::physics::{Fixture, Layer, Permittivity, Stack};
use emishield::prelude::*;
use num_complex::Complex64;

use crate::support::*;

/// Filler, w/c, thickness in mm and GHz.
type Row = [f64; 4];

struct Plan {
    mixes: usize,
    thicknesses: &'static [f64],
    ghz: &'static [f64],
    scatter_db: f64,
}

const PLAN: Plan = Plan {
    mixes: 15,
    thicknesses: &[6.0, 9.0, 12.0],
    ghz: &[0.8, 1.3, 2.0, 3.0, 4.2, 5.5],
    scatter_db: 0.4,
};

impl Plan {
    /// Each `run` has its own mixes and scatter.
    fn cast(&self, run: usize, law: impl Fn(Row) -> f64) -> Dataset {
        let (mut rows, mut targets) = (Vec::new(), Vec::new());
        for mix in 0..self.mixes {
            let id = 1_000 * run + mix;
            let filler = 0.2 + 2.8 * (mix as f64 + 0.5 + 0.5 * noise(id)) / self.mixes as f64;
            for (point, &ghz) in self.ghz.iter().enumerate() {
                let row = [
                    filler,
                    0.45 + 0.1 * noise(id + 500),
                    self.thicknesses[mix % self.thicknesses.len()],
                    ghz,
                ];
                targets.push(
                    law(row)
                        + self.scatter_db * gaussian(id)
                        + 0.15 * gaussian(100 * id + point + 99_999),
                );
                rows.push(row);
            }
        }
        let schema =
            Schema::new(["filler_pct", "water_cement", "thickness_mm", "frequency_ghz"], "se_db")
                .unwrap();
        Dataset::from_rows(schema, &rows, &targets).unwrap()
    }
}

fn conductivity([filler, water, ..]: Row) -> f64 {
    0.04 + 5.0 * (1.0 - (-filler * filler / 3.0).exp()) * (1.45 - water)
}

/// The textbook's slab, in a guide whose cut-off may be 0.
fn slab(epsilon: f64, sigma: f64, mu: Complex64, [.., mm, ghz]: Row, cutoff_ghz: f64) -> f64 {
    let sine_squared = (cutoff_ghz / ghz).powi(2);
    let index = (Complex64::new(epsilon, -sigma / (TAU * ghz * 8.854_187_812_8e-3)) * mu
        - sine_squared)
        .sqrt();
    let impedance = mu * (1.0 - sine_squared).sqrt() / index;
    let (gamma, pass) = (
        (impedance - 1.0) / (impedance + 1.0),
        (-Complex64::I * index * TAU * ghz * mm / 299.792_458).exp(),
    );
    -20.0 * ((1.0 - gamma * gamma) * pass / (1.0 - (gamma * pass).powi(2))).norm().log10()
}

fn plain(row: Row) -> f64 {
    slab(4.0 + 4.0 * row[0], conductivity(row), Complex64::ONE, row, 0.0)
}

/// The share of answered rows that are inside their interval, and the share below it.
fn covered_and_unsafe(model: &dyn Predict, data: &Dataset) -> [f64; 2] {
    let intervals = model.predict_intervals(&data.inputs(), 0.9).unwrap();
    let answered: Vec<_> = intervals
        .into_iter()
        .zip(data.targets())
        .filter_map(|(own, &se_db)| Some((own.ok()?, se_db)))
        .collect();
    assert!(!answered.is_empty());
    let below = answered.iter().filter(|(own, se_db)| *se_db < own.lower).count();
    let above = answered.iter().filter(|(own, se_db)| *se_db > own.upper).count();
    [answered.len() - below - above, below].map(|count| count as f64 / answered.len() as f64)
}

#[test]
fn six_mixes_give_intervals_that_cover_and_widen_with_thickness() {
    let (few, new) =
        (Plan { mixes: 6, scatter_db: 0.8, ..PLAN }, Plan { mixes: 60, scatter_db: 0.8, ..PLAN });
    let (mut covered, mut unsafe_when_thick) = (0.0, 0.0);
    for run in 0..12 {
        let Fitted { model, report } = Auto::trainer().fit(&few.cast(run, plain)).unwrap();
        assert!(model.slab().is_some(), "{report}");
        covered += covered_and_unsafe(&model, &new.cast(100 + run, plain))[0] / 12.0;
        unsafe_when_thick += covered_and_unsafe(
            &model,
            &Plan { thicknesses: &[48.0], ..new }.cast(200 + run, plain),
        )[1] / 12.0;
        let width = |mm| {
            model
                .predict_interval(&[1.5, 0.45, mm, 2.0], 0.9)
                .map(|own| own.upper - own.lower)
                .unwrap()
        };
        assert!(width(48.0) > 2.0 * width(9.0));
    }
    assert!(
        (0.85..=0.98).contains(&covered) && unsafe_when_thick < 0.12,
        "{covered} and {unsafe_when_thick}"
    );
}

#[test]
fn a_percolation_threshold_is_found() {
    let law = |row: Row| {
        slab(
            4.0 + 4.0 * row[0],
            0.03 + 4.0 * (row[0] - 1.4).max(0.0).powf(1.6),
            Complex64::ONE,
            row,
            0.0,
        )
    };
    let model = Slab::trainer().fit(&PLAN.cast(1, law)).unwrap().model;
    for filler in [0.7, 1.3, 1.7, 2.5] {
        let row = [filler, 0.45, 12.0, 2.0];
        assert_abs_diff_eq!(model.predict_one(&row).unwrap(), law(row), epsilon = 0.7);
    }
}

#[test]
fn a_magnetic_filler_is_found_and_goes_into_a_layer() {
    let mu = |filler: f64, ghz: f64| 1.0 + 1.5 * filler / Complex64::new(1.0, ghz / 2.5);
    let law =
        |row: Row| slab(4.0 + 4.0 * row[0], 0.2 * conductivity(row), mu(row[0], row[3]), row, 0.0);
    let Fitted { model, report } = Slab::trainer().fit(&PLAN.cast(2, law)).unwrap();
    assert!(report.is_magnetic && report.describes_data, "{report}");
    let row = [2.0, 0.45, 24.0, 3.0];
    let material = model.material(&row).unwrap();
    assert_relative_eq!(
        material.permeability_at(3e9).unwrap().loss,
        -mu(2.0, 3.0).im,
        max_relative = 0.35
    );
    assert_kind(material.at(20e9), ErrorKind::Declined, "band");
    assert_relative_eq!(
        Stack::new([Layer::slab(0.024, material)]).se_db(3e9).unwrap(),
        law(row),
        max_relative = 0.1
    );
    assert!(!Slab::trainer().fit(&PLAN.cast(2, plain)).unwrap().report.is_magnetic);
}

#[test]
fn a_ceiling_is_found_and_not_promised_past() {
    let law = |row: Row| -10.0 * (10f64.powf(-plain(row) / 10.0) + 10f64.powf(-1.7)).log10();
    let Fitted { model, report } = Slab::trainer().fit(&PLAN.cast(3, law)).unwrap();
    assert_abs_diff_eq!(report.ceiling_db.unwrap(), 17.0, epsilon = 1.0);
    assert!(model.predict_interval(&[2.5, 0.45, 48.0, 3.0], 0.9).unwrap().lower < 17.0);
    assert_eq!(Slab::trainer().fit(&PLAN.cast(3, plain)).unwrap().report.ceiling_db, None);
}

#[test]
fn a_waveguides_rows_give_a_wall_in_free_space() {
    let plan = Plan {
        thicknesses: &[2.0, 3.0, 4.5],
        ghz: &[8.2, 9.0, 10.0, 11.0, 12.4],
        scatter_db: 0.2,
        ..PLAN
    };
    let in_guide =
        |row: Row| slab(4.0 + 4.0 * row[0], conductivity(row), Complex64::ONE, row, 6.557);
    let data = plan.cast(4, in_guide).with_fixture(Fixture::WR90).unwrap();
    let Fitted { model, report } = Auto::trainer().fit(&data).unwrap();
    assert!(report.held_out.rmse < 0.5 && model.score(&data).unwrap().rmse < 0.4, "{report}");
    let row = [2.0, 0.45, 3.0, 8.2];
    assert!(in_guide(row) > plain(row) + 2.5);
    assert_abs_diff_eq!(model.predict_one(&row).unwrap(), plain(row), epsilon = 0.3);

    assert_kind(Auto::trainer().physical(false).fit(&data), ErrorKind::InvalidSetting, "waveguide");
    assert_kind(PLAN.cast(4, plain).with_fixture(Fixture::WR90), ErrorKind::InvalidData, "row 1");
}

#[test]
fn a_measured_conductivity_goes_into_the_formula_even_if_it_is_off_by_a_factor() {
    for (factor, unit, s_per_m) in
        [(1.0, "conductivity_s_per_m", 1.0), (3.0, "Conductivity (S/cm)", 100.0)]
    {
        let law = |sigma: f64, mm, ghz| slab_db(6.0.into(), factor * sigma, mm, ghz);
        let (mut rows, mut targets) = (Vec::new(), Vec::new());
        for (specimen, sigma) in [0.1, 0.3, 40.0, 100.0, 0.2].into_iter().enumerate() {
            for ghz in [1.0, 2.0, 4.0, 8.0] {
                let mm = [1.0, 2.0][specimen % 2];
                targets.push(
                    law(sigma, mm, ghz)
                        + 0.3 * gaussian(specimen)
                        + 0.1 * gaussian(50 + rows.len()),
                );
                rows.push([sigma / s_per_m, mm, ghz]);
            }
        }
        let schema = Schema::new([unit, "thickness_mm", "frequency_ghz"], "se_db").unwrap();
        let model = Slab::trainer()
            .fit(&Dataset::from_rows(schema, &rows, &targets).unwrap())
            .unwrap()
            .model;
        assert_abs_diff_eq!(
            model.predict_one(&[5.0 / s_per_m, 2.0, 4.0]).unwrap(),
            law(5.0, 2.0, 4.0),
            epsilon = 0.8
        );
    }
}

#[test]
fn the_same_priors_suit_a_film_and_a_thick_wall() {
    let film = |row: Row| slab(3.0, 2e3 * row[0].powf(2.0), Complex64::ONE, row, 0.0);
    let wall = |row: Row| {
        slab(5.0 + row[0], (0.03 + 0.04 * row[0]) * row[3].powf(0.7), Complex64::ONE, row, 0.0)
    };
    let laws = [(&[0.01, 0.02, 0.03], film as fn(Row) -> f64), (&[100.0, 200.0, 300.0], wall)];
    for (thicknesses, law) in laws {
        let mut covered = 0.0;
        for run in 0..4 {
            let Fitted { model, report } =
                Slab::trainer().fit(&Plan { thicknesses, ..PLAN }.cast(run, law)).unwrap();
            let new = Plan { thicknesses, mixes: 60, ..PLAN }.cast(50 + run, law);
            assert!(report.describes_data && model.score(&new).unwrap().rmse < 1.2, "{report}");
            covered += covered_and_unsafe(&model, &new)[0] / 4.0;
        }
        assert!((0.82..=0.99).contains(&covered), "{thicknesses:?} cover {covered}");
    }
}

#[test]
fn the_held_out_error_of_three_mixes_is_small_under_every_seed() {
    let (mut rows, mut targets) = (Vec::new(), Vec::new());
    for filler in [0.5, 1.0, 2.0f64] {
        for mm in [5.0, 10.0, 20.0] {
            let sigma = 1.5 * filler.powf(1.5) * (0.04 * gaussian(rows.len())).exp();
            for ghz in band([1.0, 6.0], 11) {
                let se_db = slab_db((5.0 + 4.0 * filler).into(), sigma, mm, ghz);
                targets.push(se_db + 0.2 * gaussian(1000 + rows.len()));
                rows.push([filler, mm, ghz]);
            }
        }
    }
    let schema = Schema::new(["cnt_wt_pct", "thickness_mm", "frequency_ghz"], "se_db").unwrap();
    let data = Dataset::from_rows(schema, &rows, &targets).unwrap();
    let errors = [0, 1, 2, 3, 4, 5]
        .map(|seed| Slab::trainer().seed(seed).fit(&data).unwrap().report.held_out.rmse);
    println!("{errors:.2?}");
    assert!(errors.iter().all(|rmse| (0.3..3.0).contains(rmse)), "{errors:?}");
}

/// 30 mixes of ten inputs to train on and 60 to test. Each draw has its own mixes and noise.
fn ten_input_laboratory(draw: usize) -> (Dataset, Dataset) {
    let (mut rows, mut targets) = (Vec::new(), Vec::new());
    for (mix, amounts) in scattered::<10>(90 * (draw + 1)).into_iter().enumerate().skip(90 * draw) {
        let filler = [0.0, 0.3, 0.6, 1.0, 1.5, 2.0][mix % 6];
        let sigma =
            0.03 + 3.0 * filler * filler * (0.4 * amounts[1] - 0.3 * amounts[2] * amounts[3]).exp();
        for ghz in [1.0, 2.5, 6.0] {
            let mm = [5.0, 10.0][mix / 6 % 2];
            targets
                .push(slab_db((5.0 + 3.0 * filler).into(), sigma, mm, ghz) + 0.4 * gaussian(mix));
            rows.push([&[filler], &amounts[1..], &[mm, ghz]].concat());
        }
    }
    let names = (0..10)
        .map(|input| format!("x{input}"))
        .chain(["thickness_mm".to_owned(), "frequency_ghz".to_owned()]);
    let data = Dataset::from_rows(Schema::new(names, "se_db").unwrap(), &rows, &targets).unwrap();
    partition(&data, |row| row >= 90)
}

#[test]
fn ten_mix_inputs_and_a_control_without_filler_train() {
    let (train, test) = ten_input_laboratory(0);
    let [one, two] =
        [1, 2].map(|threads| on_threads(threads, || Slab::trainer().fit(&train).unwrap().model));
    let rmse = one.score(&test).unwrap().rmse;
    let without_physics =
        GaussianProcess::trainer().fit(&train).unwrap().model.score(&test).unwrap().rmse;
    assert!(one == two && rmse < 0.75 * without_physics, "{rmse} and {without_physics}");
}

/// Coverage is a promise over draws: that of a single one is often ten points off.
#[test]
fn intervals_cover_with_ten_mix_inputs() {
    let covered = [0, 1, 2].map(|draw| {
        let (train, test) = ten_input_laboratory(draw);
        covered_and_unsafe(&Slab::trainer().fit(&train).unwrap().model, &test)[0]
    });
    assert!((0.85..0.98).contains(&(covered.iter().sum::<f64>() / 3.0)), "{covered:?}");
}
