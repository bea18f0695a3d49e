//! Answers that do not hang on chance, and that stay within what was tried.

use approx::assert_relative_eq;
use emishield::design::{Requirement, Wall};
use emishield::physics::Fixture;
use emishield::prelude::*;
use emishield::{ErrorKind, Rule};
use rayon::prelude::*;

use crate::support::*;

fn building_materials() -> Dataset {
    Table::read(public("measured/building_materials.csv")).unwrap().dataset("se_db").unwrap()
}

#[test]
fn every_seed_designs_the_same_thick_wall() {
    let data = dataset(MORTAR);
    let wall = Requirement::new(70.0, "thickness_mm")
        .band_hz(1e9..=2e9)
        .bound("thickness_mm", 4.0..=300.0)
        .fix("fibre_vol_pct", 0.7)
        .fix("water_cement", 0.4)
        .fix("sand_cement", 1.0)
        .fix("aspect_ratio", 625.0);
    let thickness_mm = |seed| {
        let model = Auto::trainer().seed(seed).fit(&data).unwrap().model;
        wall.solve(&model).unwrap().value("thickness_mm").unwrap()
    };
    let each: Vec<_> = (0..12).into_par_iter().map(thickness_mm).collect();
    for &mm in &each {
        assert_relative_eq!(mm, each[0], max_relative = 0.08);
        assert!(mortar_law([0.7, 0.4, 1.0, mm, 625.0, 1.0]) > 70.0, "{each:?}");
    }
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn every_seed_explains_the_building_materials_alike() {
    let data = building_materials();
    let fit = |seed| Slab::trainer().seed(seed).fit(&data).unwrap().report;
    let reports: Vec<_> = (0..40).into_par_iter().map(fit).collect();
    for report in &reports {
        assert!(!report.is_magnetic && report.describes_data, "{report}");
        assert_relative_eq!(report.held_out.rmse, reports[0].held_out.rmse, max_relative = 1e-6);
    }
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn a_building_specimen_that_is_left_out_is_covered_or_declined_under_every_seed() {
    let data = building_materials();
    let specimens = data.specimens();
    for seed in 0..10 {
        let left_out = |specimen| {
            let (train, test) = partition(&data, |row| specimens[row] == specimen);
            let model = Auto::trainer().seed(seed).fit(&train).unwrap().model;
            let intervals = model.predict_intervals(&test.inputs(), 0.9).unwrap();
            let answered: Vec<_> = (intervals.into_iter().zip(test.targets()))
                .filter_map(|(interval, &se_db)| Some((interval.ok()?, se_db)))
                .collect();
            let below = answered.iter().filter(|(interval, se_db)| *se_db < interval.lower).count();
            let above = answered.iter().filter(|(interval, se_db)| *se_db > interval.upper).count();
            if seed == 0 {
                let rmse = model.score(&test).unwrap().rmse;
                let (row, rows) = (test.inputs().row(0).to_vec(), answered.len());
                println!(
                    "{row:?}: RMSE {rmse:.1} dB; of {rows} answered, {below} below, {above} above"
                );
            }
            [answered.len(), below]
        };
        let counts: Vec<_> = (0..10).into_par_iter().map(left_out).collect();
        let [answered, below] =
            [0, 1].map(|which| counts.iter().map(|one| one[which]).sum::<usize>());
        println!("seed {seed}: {below} of {answered} rows below");
        assert!(10 * below <= answered, "seed {seed}: {counts:?}");
        assert!(counts.iter().filter(|[answered, _]| *answered > 0).count() >= 6);
    }
}

#[test]
fn a_model_of_resonant_specimens_fits_each_of_them() {
    (0..8).into_par_iter().for_each(|seed| {
        let data = laboratory("resonant").cast(seed);
        let Fitted { model, report } = Auto::trainer().fit(&data).unwrap();
        let specimens = data.specimens();
        for specimen in 0..report.specimens {
            let (_, sweep) = partition(&data, |row| specimens[row] == specimen);
            // The laboratory's 3% of scatter in ε′ moves a sharp resonance by up to about this much.
            assert!(model.score(&sweep).unwrap().rmse < 2.5, "seed {seed}: {report}");
        }
    });
}

#[test]
fn a_ceiling_needs_evidence() {
    for path in ["sheets/no_ceiling.csv", "design/measured_conductivity.csv"] {
        let table = Table::read(format!("tests/fixtures/{path}")).unwrap();
        let coatings = table.names().filter(|name| *name == "coating");
        let selection = coatings.fold(table.select(), |selection, name| selection.category(name));
        let data = selection.dataset().unwrap().with_fixture(Fixture::Coaxial).unwrap();
        for seed in 0..4 {
            let report = Slab::trainer().seed(seed).fit(&data).unwrap().report;
            assert_eq!(report.ceiling_db, None, "{path}");
            assert!(report.diagnostics.structures.iter().all(|structure| !structure.has_leak));
        }
    }
}

#[test]
fn the_report_gives_the_weights_of_the_structures_and_the_convergence() {
    let report = Auto::trainer().fit(&laboratory("percolation").cast(0)).unwrap().report;
    let diagnostics = report.diagnostics.as_ref().unwrap();
    assert_relative_eq!(diagnostics.structures.iter().map(|one| one.weight).sum::<f64>(), 1.0);
    assert_eq!(diagnostics.structures[0].conduction[0], "filler_pct");
    assert!(diagnostics.has_converged && (1.0..=1.1).contains(&diagnostics.r_hat));
    assert!(report.to_string().contains("R-hat"));
}

#[test]
fn one_factor_at_a_time_keeps_its_gaussian_process() {
    // The mean of these tables is 7.5 dB off.
    assert!(laboratory("one-at-a-time").score(6).new_mixes.rmse_db < 4.0);
}

#[test]
fn a_steep_step_is_kept_and_a_mistyped_value_beside_it_is_not() {
    let rows: Vec<_> = (0..40).map(|row| [0.1 * f64::from(row)]).collect();
    for threshold in [1.25, 2.05, 3.75, 3.85] {
        let law =
            |row: usize, [x]: [f64; 1]| 2.0 + 30.0 * f64::from(x > threshold) + 0.1 * noise(row);
        assert_eq!(Auto::trainer().fit(&of_rows(&rows, law)).unwrap().report.set_aside, [0; 0]);
    }
    let mistyped = |row: usize, [x]: [f64; 1]| {
        (2.0 + 9.0 * (x - 3.0).max(0.0) + 0.1 * noise(row)) * if row == 12 { 10.0 } else { 1.0 }
    };
    assert_eq!(Auto::trainer().fit(&of_rows(&rows, mistyped)).unwrap().report.set_aside, [12]);
}

#[test]
fn the_rival_in_a_slab_report_is_the_process_as_it_scores_itself() {
    let data = laboratory("building").cast(1);
    let process = GaussianProcess::trainer().fit(&data).unwrap().report;
    assert_eq!(Slab::trainer().fit(&data).unwrap().report.process_rmse, process.held_out.rmse);
}

#[test]
fn a_level_is_declined_at_a_loading_that_it_was_never_cast_near() {
    let data = laboratory("rare-kinds").cast(0);
    for physical in [true, false] {
        let model = Auto::trainer().physical(physical).fit(&data).unwrap().model;
        let model = Model::from_json(&Model::from(model).to_json()).unwrap();
        let mut row = data.inputs().row(data.len() - 1).to_vec();
        let filler = model.schema().position("filler_pct").unwrap();
        assert!(model.predict_one(&row).is_ok());
        row[filler] *= 1.8;
        assert_kind(
            model.predict_one(&row),
            ErrorKind::Declined,
            "never tried with kind = graphite",
        );
    }
}

#[test]
fn two_fillers_that_were_never_cast_together_are_declined() {
    let data = laboratory("synergy-unmixed").cast(0);
    for physical in [true, false] {
        let model = Auto::trainer().physical(physical).fit(&data).unwrap().model;
        let answer = |cnt, graphene| model.predict_one(&[cnt, graphene, 2.0, 10.0]);
        assert!(answer(1.2, 0.0).is_ok() && answer(0.0, 3.0).is_ok());
        assert_eq!(answer(0.3, 1.0).unwrap_err().refusal().unwrap().rule, Rule::Combination);
    }
}

#[test]
fn a_sheet_gains_six_decibels_when_its_thickness_doubles() {
    let table = Table::read("tests/fixtures/sheets/no_ceiling.csv").unwrap();
    let model =
        Slab::trainer().fit(&table.select().category("coating").dataset().unwrap()).unwrap().model;
    let wall = Wall::layers().learnt("fabric", model.clone()).build().unwrap();
    for (mm, se_db) in [(0.2, 76.0), (0.3, 79.5)] {
        let answer = model.predict_interval(&[3.0, mm, 700.0], 0.9).unwrap();
        assert!((answer.value - se_db).abs() < 1.0 && answer.lower < se_db, "{answer}");
        assert_relative_eq!(
            wall.predict_one(&[3.0, mm, 0.7]).unwrap(),
            answer.value,
            epsilon = 1e-6
        );
    }
    assert_kind(model.material(&[3.0, 0.1, 700.0]), ErrorKind::Declined, "thin sheets");
}
