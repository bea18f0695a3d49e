use approx::assert_abs_diff_eq;
use emishield::ErrorKind;
use emishield::design::Requirement;
use emishield::mapping::Mapping;
use emishield::model::{Domain, Remap};
use emishield::physics::{Layer, Relative, Stack};
use emishield::prelude::*;

use crate::support::*;

#[test]
fn designs_meet_their_requirement_under_the_true_law() {
    let model = Auto::trainer().fit(&dataset(MORTAR)).unwrap().model;
    let wall = |se_db| {
        Requirement::new(se_db, "fibre_vol_pct")
            .band_hz(1e9..=6e9)
            .fix("thickness_mm", 20.0)
            .fix("water_cement", 0.4)
            .fix("sand_cement", 1.0)
            .fix("aspect_ratio", 625.0)
    };
    let truth = |fibre| {
        (100..=600)
            .map(|step| mortar_law([fibre, 0.4, 1.0, 20.0, 625.0, f64::from(step) / 100.0]))
            .fold(f64::INFINITY, f64::min)
    };
    for required in [15.0, 20.0, 25.0] {
        let design = wall(required).solve(&model).unwrap();
        let (fibre, optimum) = (
            design.value("fibre_vol_pct").unwrap(),
            (100..2000)
                .map(|step| f64::from(step) / 1e3)
                .find(|&fibre| truth(fibre) >= required)
                .unwrap(),
        );
        println!(
            "simulated mortar, {required} dB: {fibre:.3}% gives {:.2} dB; the optimum is {optimum}%",
            truth(fibre)
        );
        assert!(design.is_met && truth(fibre) >= required && fibre <= 1.25 * optimum);
    }
    let best = wall(60.0).nearest(&model).unwrap();
    assert!(
        !best.is_met
            && best.to_string().contains("out of reach")
            && model.predict_one(&best.row).is_ok()
    );
    assert_fails(wall(20.0).fix("thickness_mm", 900.0).solve(&model), &["thickness_mm", "range"]);
    assert_fails(wall(20.0).band_hz(1e9..=60e9).solve(&model), &["frequency_ghz", "range"]);
    assert_fails(wall(20.0).level(0.999).solve(&model), &["up to 0.99"]);
    assert_fails(Requirement::new(20.0, "fibre_vol_pct").solve(&model), &["needs a band"]);
}

#[test]
fn a_design_finds_a_known_optimum_among_several_inputs_and_levels() {
    // The least a² + b² with 2a + b ≥ 1 is at (0.4, 0.2).
    let plane = Linear::new(
        Schema::new(["a", "b"], "y").unwrap(),
        emishield::model::Domain::new([-5.0..=5.0, -5.0..=5.0]).unwrap(),
        0.0,
        vec![2.0, 1.0],
    )
    .unwrap();
    let design = Requirement::with_cost(1.0, |row| row[0] * row[0] + row[1] * row[1])
        .without_margin()
        .solve(&plane)
        .unwrap();
    approx::assert_abs_diff_eq!(&design.row[..], &[0.4, 0.2][..], epsilon = 2e-3);
    assert_eq!(design.level, None);

    let model = Linear::trainer().fit(&dataset(TEXTILE)).unwrap().model;
    let fabric = Requirement::new(25.0, "ni_cu_pct").band_hz(0.1e9..=1.5e9).without_margin();
    let (free, held) =
        (fabric.solve(&model).unwrap(), fabric.fix_level("coating", "none").solve(&model).unwrap());
    assert!(free.row[1] == 5.0 && held.row[1] == 0.0 && free.cost < held.cost);
}

/// Two 1.07 Ω sheets, with an air gap between them.
#[derive(Debug)]
struct TwoSheets(Schema, Domain);

impl Predict for TwoSheets {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn domain(&self) -> &Domain {
        &self.1
    }

    fn evaluate(&self, rows: &[f64], values: &mut [f64]) {
        for (row, value) in rows.chunks_exact(2).zip(values) {
            let gap = Layer::slab(row[0] / 1e3, Relative::VACUUM);
            *value = Stack::new([Layer::sheet(1.07), gap, Layer::sheet(1.07)])
                .se_db(row[1] * 1e9)
                .unwrap();
        }
    }
}

#[test]
fn a_design_holds_between_the_points_of_its_band() {
    let wall = TwoSheets(
        Schema::new(["gap_mm", "frequency_ghz"], "se_db").unwrap(),
        Domain::new([1.0..=200.0, 1.0..=6.0]).unwrap(),
    );
    let requirement = Requirement::new(60.0, "gap_mm").band_hz(1e9..=6e9).without_margin();
    let fixed = requirement.clone().fix("gap_mm", 104.67);
    assert_kind(fixed.solve(&wall), ErrorKind::OutOfReach, "gap_mm = 104.67");
    // At a whole number of half waves the sheets act as one of half their resistance.
    let nearest = fixed.nearest(&wall).unwrap();
    assert_abs_diff_eq!(
        nearest.worst_db,
        20.0 * (1.0 + 376.730_313 / 1.07_f64).log10(),
        epsilon = 0.01
    );
    let half_waves = nearest.row[1] / (299.792_458 / 2.0 / 104.67);
    assert_abs_diff_eq!(half_waves, half_waves.round(), epsilon = 1e-3);
    // Every gap of over 25 mm has such a dip in the band.
    assert_kind(
        requirement.bound("gap_mm", 30.0..=200.0).solve(&wall),
        ErrorKind::OutOfReach,
        "50.9",
    );
}

#[test]
fn a_design_on_a_step_holds_at_its_printed_values() {
    let rows: Vec<_> =
        (0..200).map(|row| [f64::from(row % 20) / 10.0 + 0.55, noise(row as usize)]).collect();
    let model = Auto::trainer()
        .fit(&of_rows(
            &rows,
            |row, [x, _]| if x > 1.5 { 11.0 } else { 6.0 } + 0.05 * noise(row + 999),
        ))
        .unwrap()
        .model;
    let design = Requirement::new(10.0, "x1").fix("x2", 0.0).solve(&model).unwrap();
    let printed = design.to_string();
    let value: f64 =
        printed.lines().find_map(|line| line.strip_prefix("x1")).unwrap().trim().parse().unwrap();
    assert!(
        value.to_string().len() <= 5
            && model.predict_interval(&[value, 0.0], 0.9).unwrap().lower >= 10.0,
        "{printed}"
    );
}

#[test]
fn a_design_leaves_the_data_only_where_it_is_led_and_says_so() {
    let model = Slab::trainer().fit(&dataset(MORTAR)).unwrap().model;
    let wall = Requirement::new(30.0, "fibre_vol_pct").band_hz(1e9..=6e9);
    let inside = wall.solve(&model).unwrap();
    assert!(
        inside.value("thickness_mm").unwrap() <= 30.0
            && inside.value("water_cement").unwrap() >= 0.3
            && inside.notes.is_empty(),
        "{inside}"
    );
    let thick = wall.bound("thickness_mm", 10.0..=60.0).solve(&model).unwrap();
    assert!(
        thick.cost < inside.cost
            && thick.notes.len() == 1
            && thick.notes[0].contains("thickness_mm"),
        "{thick}"
    );
}

#[derive(Debug)]
struct Reciprocal;

impl Mapping for Reciprocal {
    fn forward(&self, values: &mut [f64]) {
        values.iter_mut().for_each(|value| *value = value.recip());
    }

    fn inverse(&self, values: &mut [f64]) {
        self.forward(values);
    }
}

#[test]
fn intervals_come_through_a_mapping_and_a_model_without_any_needs_the_callers_word() {
    let rows: Vec<_> = (1..=40).map(|x| [f64::from(x)]).collect();
    let data = of_rows(&rows, |row, [x]| 1.0 / (1.0 - x / 50.0 + 0.02 * noise(row)));
    let model =
        Remap::new(Linear::trainer()).column("y", |_| Ok(Reciprocal)).fit(&data).unwrap().model;
    let cost = |requirement: Requirement| requirement.solve(&model).unwrap().cost;
    // The table's values are whole, and so would the design's be.
    let finely = || emishield::design::Constraints::new().step("x1", 0.01);
    let requirement = || Requirement::new(2.0, "x1").within(finely());
    // The law reaches 2 at 25, and its noise has a standard deviation of 0.58 in x.
    assert_abs_diff_eq!(cost(requirement().without_margin()), 25.0, epsilon = 0.3);
    assert_abs_diff_eq!(cost(requirement()), 25.0 + 1.7 * 0.58, epsilon = 0.3);
    assert!(cost(requirement().level(0.99)) > cost(requirement()) + 0.4);

    let bare = Mlp::trainer().fit(&data).unwrap().model;
    assert_kind(requirement().solve(&bare), ErrorKind::Unsupported, "margin");
}

#[test]
fn a_version_1_model_keeps_a_design_inside_what_was_measured() {
    let model = Model::from_json(&crate::model_file::fixture(1, "linear")).unwrap();
    let design = Requirement::new(0.0, "ni_cu_pct").band_hz(0.1e9..=1e9).solve(&model).unwrap();
    assert_eq!(design.cost, 5.0);
}
