//! Designs and advice that can be made, and that pass when they are built.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use emishield::ErrorKind::{Declined, InvalidSetting, OutOfReach};
use emishield::dataset::Role;
use emishield::design::{Constraints, Next, Requirement, Wall};
use emishield::model::Domain;
use emishield::physics::Fixture;
use emishield::prelude::*;

use crate::support::*;

fn case(name: &str) -> Table {
    Table::read(format!("tests/fixtures/design/{name}.csv")).unwrap()
}

fn in_free_space(name: &str) -> (Dataset, Auto) {
    let data = case(name).dataset("se_db").unwrap().with_fixture(Fixture::FreeSpace).unwrap();
    let model = Auto::trainer().fit(&data).unwrap().model;
    (data, model)
}

fn x_band(se_db: f64, least_of: &str) -> Requirement {
    Requirement::new(se_db, least_of).band_hz(8.2e9..=12.4e9)
}

fn process(data: &Dataset) -> GaussianProcess {
    GaussianProcess::trainer().fit(data).unwrap().model
}

#[test]
fn a_measured_conductivity_follows_from_the_recipe() {
    let (data, model) = in_free_space("measured_conductivity");
    let model = Model::from_json(&Model::from(model).to_json()).unwrap();
    let requirement = x_band(20.0, "cnt_wt_pct");
    let design = requirement.solve(&model).unwrap();
    // The table's law reaches 20 dB at 6.09%, between specimens of 15.9 and 32 S/m.
    assert!((6.09..6.8).contains(&design.value("cnt_wt_pct").unwrap()), "{design}");
    assert!((15.9..32.0).contains(&design.value("conductivity").unwrap()), "{design}");
    assert_abs_diff_eq!(design.chance.unwrap(), 0.95, epsilon = 0.005);
    for mix in Next::meeting(requirement.clone()).count(3).suggest(&model, &data).unwrap() {
        assert!((5.8..7.2).contains(&mix.row[0]), "{mix}");
    }

    assert_kind(x_band(20.0, "conductivity").solve(&model), InvalidSetting, "is measured");
    let chosen = requirement.clone().bound("conductivity", 1.0..=60.0);
    assert_kind(chosen.solve(&model), InvalidSetting, "is measured");
    let fixed = requirement.clone().fix("conductivity", 32.0).solve(&model).unwrap();
    assert!(fixed.to_string().contains("holds only for a specimen that has this value"));
    let without_a_recipe = Slab::trainer().fit(&data).unwrap().model;
    assert_kind(requirement.solve(&without_a_recipe), InvalidSetting, "is measured");
}

#[test]
fn a_prediction_uses_a_measurement_where_there_is_one() {
    let (_, model) = in_free_space("measured_conductivity");
    let values = |csv: &str| -> Vec<f64> {
        let answers = Table::parse(csv).unwrap().predict(&model).unwrap();
        answers.rows().iter().map(|row| row.value.unwrap()).collect()
    };
    let without = values("cnt_wt_pct,thickness_mm,frequency_ghz\n5,2,8.2");
    let mixed =
        values("cnt_wt_pct,conductivity_s_per_m,thickness_mm,frequency_ghz\n5,32,2,8.2\n5,,2,8.2");
    // The specimens of 5% and of 32 S/m measured 16.2 and 23.2 dB.
    assert_abs_diff_eq!(&mixed[..], &[23.2, 16.2][..], epsilon = 1.0);
    assert_eq!(without[0], mixed[1]);
}

#[test]
fn a_column_that_differs_on_every_replicate_does_not_split_the_mixes() {
    let table = |name: &str| {
        let mut csv = format!("specimen,filler_pct,{name},se_db\n");
        for row in 0..24 {
            let filler = 0.3 * (1 + row / 4) as f64;
            let se_db = 12.0 * filler + noise(50 + row);
            csv += &format!("{row},{filler},{},{se_db}\n", 2.0 + noise(row));
        }
        Table::parse(&csv).unwrap()
    };
    for name in ["Rohdichte", "density_g_cm3", "compressive strength (MPa)", "Rs (Ω/sq)"] {
        let summary = table(name).dataset("se_db").unwrap().summary();
        assert_eq!((summary.mixes, summary.columns[1].role), (6, Role::Measured), "{name}");
        assert_eq!(table(name).select().set(name).dataset().unwrap().summary().mixes, 24);
    }
    // A filler with a new loading on each specimen is set, and so is a dosage in the unit of a density.
    for name in ["control", "four-loadings", "ladder", "six-inputs", "rare-kinds"] {
        assert_eq!(laboratory(name).cast(0).schema().measurements(), [0; 0], "{name}");
    }
    let dosages = Schema::new(["cement_kg_m3", "conductive_filler_pct", "pressure_mpa"], "se_db");
    assert_eq!(dosages.unwrap().measurements(), [0; 0]);
}

#[test]
fn a_measured_range_that_binds_is_named_with_the_way_out() {
    let (_, model) = in_free_space("one_thickness");
    let thinnest = |se_db| x_band(se_db, "thickness_mm").fix("cnt_wt_pct", 10.0);
    let text = thinnest(20.0).solve(&model).unwrap().to_string();
    assert!(text.contains("only value that was measured") && !text.contains("Binds"), "{text}");
    assert_kind(thinnest(40.0).solve(&model), OutOfReach, "bound it to let it leave");
    let free = thinnest(20.0).bound("thickness_mm", 0.5..=5.0).solve(&model).unwrap();
    assert!((1.04..1.3).contains(&free.value("thickness_mm").unwrap()), "{free}");
}

#[test]
fn a_guides_band_gives_no_wall_until_the_fixture_is_stated() {
    let data = case("one_thickness").dataset("se_db").unwrap();
    let reloaded = |model: Model| Model::from_json(&model.to_json()).unwrap();
    let physical = reloaded(Auto::trainer().fit(&data).unwrap().model.into());
    for model in [&physical, &reloaded(process(&data).into())] {
        assert_kind(x_band(20.0, "cnt_wt_pct").solve(model), InvalidSetting, "with_fixture");
    }
    assert_kind(Wall::layers().learnt("panel", physical).build(), InvalidSetting, "WR-90");
}

#[test]
fn a_mixture_keeps_its_total() {
    let data = case("mixture").dataset("se_db").unwrap();
    let model = process(&data);
    let advice = Next::highest().count(3).suggest(&model, &data).unwrap();
    let design = Requirement::new(25.0, "carbon").tolerance("carbon", 0.5).solve(&model).unwrap();
    assert_eq!(advice.len(), 3);
    for row in advice.iter().map(|mix| &mix.row).chain([&design.row]) {
        assert_relative_eq!(row.iter().sum::<f64>(), 100.0, max_relative = 1e-9);
    }
    assert_kind(model.predict_one(&[50.0, 25.0, 30.0]), Declined, "add up to 105");
    let too_much = Requirement::new(25.0, "carbon").fix("polymer", 70.0).fix("ferrite", 40.0);
    assert_kind(too_much.solve(&model), InvalidSetting, "a total of 100");
}

#[test]
fn a_total_is_found_among_other_inputs_of_the_same_unit() {
    let row =
        |[a, b, c]: [f64; 3]| [20.0 + 9.0 * a, 3.0 + c, 30.0 + 7.0 * b, 50.0 - 9.0 * a - 7.0 * b];
    let rows: Vec<_> =
        scattered::<3>(12).into_iter().map(|x| row(x).map(|v| (v * 10.0).round() / 10.0)).collect();
    let model = process(&of_rows(&rows, |_, [a, b, ..]| a + b));
    assert!(model.predict_one(&[20.0, 3.3, 30.0, 50.0]).is_ok());
    assert_kind(model.predict_one(&[20.0, 3.0, 30.0, 52.0]), Declined, "add up to 100");
}

#[test]
fn layers_stay_whole_and_cost_their_number() {
    let fewest = Requirement::new(20.0, "layers").fix("filler_pct", 3.0);
    let data = case("layers").dataset("se_db").unwrap();
    for mix in Next::meeting(fewest.clone()).count(3).suggest(&process(&data), &data).unwrap() {
        assert_eq!(mix.row[0].fract(), 0.0, "{mix}");
    }
    assert_eq!(fewest.solve(&process(&data)).unwrap().row[0], 4.0);

    let ordinal = case("layers").select().ordinal("layers").dataset().unwrap();
    let design =
        Requirement::new(25.0, "layers").fix("filler_pct", 3.0).solve(&process(&ordinal)).unwrap();
    assert_eq!((design.level_of("layers").unwrap(), design.cost), ("6", 6.0));
}

#[test]
fn advice_that_repeats_a_mix_says_so() {
    let data = case("layers").dataset("se_db").unwrap();
    let batch = Next::highest().count(3).suggest(&process(&data), &data).unwrap();
    assert_eq!(batch[0].row, [6.0, 5.0]);
    for mix in batch {
        let is_cast = data.inputs().rows().into_iter().any(|row| row.to_vec() == mix.row);
        assert_eq!(mix.reason.contains("repeat"), is_cast, "{mix}");
    }
}

#[test]
fn pending_specimens_are_not_advised_again() {
    let table = case("pending");
    let data = table.select().dataset_of_results().unwrap();
    let pending = table.select().pending(data.schema()).unwrap();
    assert_eq!((data.len(), pending.nrows()), (8, 3));
    let (model, anywhere) = (process(&data), Next::highest().count(3));
    let on_the_grid = anywhere.clone().among(case("grid").mixes(data.schema()).unwrap());
    let unaware = on_the_grid.suggest(&model, &data).unwrap();
    assert!(pending.rows().into_iter().any(|row| row.to_vec() == unaware[0].row));
    for next in [anywhere, on_the_grid] {
        let batch = next.pending(pending.clone()).suggest(&model, &data).unwrap();
        assert_eq!(batch.len(), 3);
        for (mix, other) in
            batch.iter().flat_map(|mix| pending.rows().into_iter().map(move |row| (mix, row)))
        {
            assert!((mix.row[0] - other[0]).hypot(mix.row[1] - other[1]) > 0.2, "{mix}");
        }
    }
}

#[test]
fn constant_results_are_said_to_teach_nothing_and_the_space_is_filled() {
    let data = case("constant").dataset("se_db").unwrap();
    let mix = Next::highest().suggest(&process(&data), &data).unwrap().remove(0);
    assert!(mix.reason.contains("nothing was learnt") && mix.row[0] == 5.0, "{mix}");
}

#[test]
fn a_first_plan_takes_its_levels_from_the_candidates() {
    let candidates = case("plan_candidates");
    let header = case("plan_header").select().category("filler").schema().unwrap();
    let schema = candidates.with_its_levels(&header).unwrap();
    let next = Next::highest().count(2).among(candidates.mixes(&schema).unwrap());
    let plan = next.first_plan(&schema).unwrap();
    assert!(plan.len() == 2 && plan[0].candidate != plan[1].candidate);
}

#[test]
fn one_description_serves_a_requirement_advice_and_a_first_plan() {
    let can_be_made = Constraints::new()
        .bound("cnt_pct", 0.0..=3.0)
        .bound("graphene_pct", 0.0..=7.0)
        .fix("thickness_mm", 2.0)
        .step("graphene_pct", 0.5)
        .sum([("cnt_pct", 1.0), ("graphene_pct", 1.0)], f64::NEG_INFINITY..=5.0);
    let data = laboratory("synergy").cast(0);
    let model = Auto::trainer().fit(&data).unwrap().model;
    let next = Next::highest().count(4).within(can_be_made.clone());
    let bounds = Constraints::new()
        .fix("thickness_mm", 2.0)
        .step("graphene_pct", 0.5)
        .sum([("cnt_pct", 1.0), ("graphene_pct", 1.0)], 0.0..=5.0);
    let design = x_band(12.0, "cnt_pct").within(bounds).solve(&model).unwrap();
    let mixes =
        [next.suggest(&model, &data).unwrap(), next.first_plan(data.schema()).unwrap()].concat();
    assert_eq!(mixes.len(), 8);
    for row in mixes.iter().map(|mix| &mix.row).chain([&design.row]) {
        assert!(row[0] + row[1] <= 5.0 + 1e-9 && (2.0 * row[1]).fract() == 0.0, "{row:?}");
    }
}

#[test]
fn a_range_of_many_decades_is_searched_to_its_optimum() {
    for range in [0.01..=1e4, 0.0..=1e7] {
        let wall = Wall::layers().sheet("foil", range).build().unwrap();
        let greatest =
            Requirement::with_cost_of(60.0, ["foil_resistance_ohm_per_sq"], |[ohms]| -ohms);
        let design = greatest.band_hz(1e9..=2e9).solve(&wall).unwrap();
        // 20·log(1 + 376.73/2R) is 60 dB at this resistance.
        assert_relative_eq!(design.row[0], 376.73 / 1998.0, max_relative = 0.01);
    }
}

#[test]
fn what_cannot_be_meant_is_named() {
    let schema = Schema::new(["filler_pct", "frequency_ghz"], "se_db").unwrap();
    let domain = Domain::new([0.0..=2.0, 1.0..=6.0]).unwrap();
    let plane = Linear::new(schema.clone(), domain, 0.0, vec![10.0, 1.0]).unwrap();
    let least = |input| Requirement::new(10.0, input).band_hz(1e9..=6e9).without_margin();
    assert_kind(least("frequency_ghz").solve(&plane), InvalidSetting, "frequency cannot be chosen");
    for (constraints, cause) in [
        (Constraints::new().step("filler_pct", 0.0), "step of filler_pct"),
        (Constraints::new().step("filler_pct", 3.0).bound("filler_pct", 0.5..=2.0), "no multiple"),
        (Constraints::new().stock("filler_pct", [5.0]), "no stock value"),
        (Constraints::new().sum([("filler_pct", f64::NAN)], 0.0..=1.0), "finite coefficient"),
        (Constraints::new().sum([("filler_pct", 1.0)], 3.0..=4.0), "no mix within"),
    ] {
        assert_kind(least("filler_pct").within(constraints).solve(&plane), InvalidSetting, cause);
    }
    let plan = Next::highest().bound("filler_pct", 0.0..=150.0).first_plan(&schema);
    assert_kind(plan, InvalidSetting, "over 100%");
    let mesh = Wall::layers().mesh("screen", 1.0..=5.0, 0.1..=0.1, f64::NAN).build();
    assert_kind(mesh, InvalidSetting, "conductivity of `screen`");
}

#[test]
fn a_wall_is_drawn_over_the_bounds_of_its_layer() {
    let wall = Wall::layers()
        .slab("board", emishield::physics::Itu::CONCRETE, 20.0..=80.0)
        .build()
        .unwrap();
    let figure =
        emishield::plot::predictions(&wall, [("wall", [50.0, 2.0])], "board_thickness_mm", 0.9);
    let svg = figure.unwrap().to_svg().unwrap();
    assert!(svg.contains(">60<") && !svg.contains("e300"), "{svg}");
}

#[test]
fn idle_inputs_stay_where_the_specimens_were() {
    let laboratory = laboratory("idle-6");
    let model = Auto::trainer().fit(&laboratory.cast(0)).unwrap().model;
    let requirement =
        Requirement::new(18.0, "filler_pct").band_hz(1e9..=6e9).fix("thickness_mm", 10.0);
    let design = requirement.solve(&model).unwrap();
    assert!(design.to_string().contains("buy nothing"));
    assert!(design.row[2..8].iter().all(|value| (value - 2.0).abs() < 0.2), "{design}");
}

#[test]
fn designs_pass_despite_idle_inputs_measurements_and_ripple() {
    for name in ["idle-6", "conductivity", "ripple", "sum-to-100"] {
        let score = laboratory(name).score(12);
        assert!(score.found > 0.85 && score.buildable == 1.0, "{name}: {score:?}");
        assert!(score.pass_rate > 0.88 && score.relative_cost < 1.2, "{name}: {score:?}");
    }
}

#[test]
fn several_limits_hold_together() {
    let data = of_rows(&scattered::<2>(40), |row, [a, _]| 20.0 + 10.0 * a + gaussian(row));
    let other = of_rows(&scattered::<2>(40), |row, [a, _]| 20.0 + 10.0 * a + gaussian(99 + row));
    let name = data.schema().inputs()[0].name();
    let requirement = Requirement::new(20.0, name).fix(data.schema().inputs()[1].name(), 0.0);
    let alone = requirement.solve(&process(&data)).unwrap();
    let both = requirement.and_at_least(20.0, process(&other)).solve(&process(&data)).unwrap();
    assert!(both.chance.unwrap() >= 0.95 && both.cost > alone.cost + 0.02, "{alone}{both}");
}
