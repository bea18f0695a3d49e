//! What to cast next: on invented laws, in simulated laboratories, and on measured pools of recipes.

use emishield::ErrorKind::{InvalidData, InvalidSetting, Unsupported};
use emishield::dataset::Column;
use emishield::design::{Next, Requirement};
use emishield::ndarray::{Array2, Axis, array};
use emishield::prelude::*;
use rayon::prelude::*;

use crate::simulator::{Laboratory, Mix, Random, named};
use crate::support::*;

fn hill([a, b]: [f64; 2]) -> f64 {
    -(a - 0.4).powi(2) - 2.0 * (b + 0.3).powi(2)
}

#[test]
fn a_batch_is_distinct_mixes_with_their_ranges_and_reasons() {
    let data = of_rows(&scattered::<2>(12), |_, row| hill(row));
    let model = GaussianProcess::trainer().fit(&data).unwrap().model;
    let batch = Next::highest().count(5).suggest(&model, &data).unwrap();
    assert!(
        hill([batch[0].row[0], batch[0].row[1]])
            > data.targets().fold(f64::MIN, |best, &own| best.max(own))
    );
    for (place, mix) in batch.iter().enumerate() {
        assert!(
            batch[..place]
                .iter()
                .all(|other| (other.row[0] - mix.row[0]).hypot(other.row[1] - mix.row[1]) > 0.03)
        );
        assert!(
            mix.range.is_some_and(|range| range.lower < range.upper)
                && mix.reason.contains("chance")
        );
    }
    let lowest =
        &Next::lowest().bound("x1", -3.0..=0.0).fix("x2", 0.5).suggest(&model, &data).unwrap()[0];
    assert!(
        lowest.row[0] < -1.2
            && lowest.row[1] == 0.5
            && lowest.reason.contains("outside the measured range"),
        "{lowest}"
    );
    assert_eq!(
        Next::highest()
            .fix("x1", 0.0)
            .fix("x2", 0.0)
            .count(3)
            .suggest(&model, &data)
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn candidates_are_ranked_and_never_repeated() {
    let data = of_rows(&scattered::<2>(30), |_, row| hill(row));
    let model = GaussianProcess::trainer().fit(&data).unwrap().model;
    let candidates = array![[-0.9, 0.9], [0.4, -0.3], [0.4, -0.3], [0.3, -0.2]];
    let chosen = |next: Next| {
        next.among(candidates.clone())
            .count(9)
            .suggest(&model, &data)
            .map(|batch| batch.iter().flat_map(|mix| mix.candidate).collect::<Vec<_>>())
    };
    assert_eq!(chosen(Next::highest()).unwrap(), [1, 3, 0]);
    assert_eq!(chosen(Next::lowest()).unwrap()[0], 0);
    assert_eq!(chosen(Next::highest().bound("x1", -1.0..=0.35)).unwrap(), [3, 0]);
    assert_eq!(chosen(Next::meeting(Requirement::new(-0.5, "x1"))).unwrap(), [3, 1, 0]);
    assert_kind(chosen(Next::highest().fix("x1", 5.0)), InvalidSetting, "4 candidates");
    assert_kind(
        Next::highest().among(array![[f64::NAN, 0.0]]).suggest(&model, &data),
        InvalidData,
        "candidate 1",
    );
    assert_kind(Next::highest().count(0).suggest(&model, &data), InvalidSetting, "batch");
    assert_kind(
        Next::highest().suggest(&Mlp::trainer().fit(&data).unwrap().model, &data),
        Unsupported,
        "intervals",
    );
}

#[test]
fn a_batch_for_a_requirement_lies_on_both_sides_of_the_design() {
    let data = of_rows(&scattered::<1>(30), |row, [x]| 10.0 * x + 0.1 * gaussian(row));
    let model = Linear::trainer().fit(&data).unwrap().model;
    let requirement = Requirement::new(2.0, "x1");
    let designed = requirement.solve(&model).unwrap().row[0];
    let batch = Next::meeting(requirement).count(4).suggest(&model, &data).unwrap();
    let even = batch.iter().find(|mix| mix.reason.contains("50%")).unwrap();
    approx::assert_abs_diff_eq!(even.row[0], 0.2, epsilon = 0.01);
    assert!(even.row[0] < designed && batch.iter().any(|mix| mix.row[0] > designed));
}

#[test]
fn a_first_plan_fills_its_bounds() {
    let schema = Schema::new(
        [Column::new("a"), Column::new("b"), Column::category("coating", ["none", "TEOS"])],
        "y",
    )
    .unwrap();
    let next = Next::highest().bound("a", 0.0..=9.0).count(10);
    assert_kind(next.first_plan(&schema), InvalidSetting, "for b");
    let rows: Vec<_> = next
        .bound("b", 0.0..=9.0)
        .first_plan(&schema)
        .unwrap()
        .into_iter()
        .map(|mix| mix.row)
        .collect();
    for input in 0..2 {
        assert!((0..10).all(|value| rows.iter().any(|row| row[input] == f64::from(value))));
    }
    assert_eq!(rows.iter().map(|row| row[2]).sum::<f64>(), 5.0);
    let are_near =
        |a: &[f64], b: &[f64]| a != b && a[2] == b[2] && (a[0] - b[0]).hypot(a[1] - b[1]) < 2.9;
    assert!(!rows.iter().any(|a| rows.iter().any(|b| are_near(a, b))), "{rows:?}");

    let line =
        Array2::from_shape_fn((11, 3), |(row, input)| if input == 0 { row as f64 } else { 0.0 });
    let plan = Next::lowest().among(line).count(3).first_plan(&schema).unwrap();
    assert_eq!(plan.iter().flat_map(|mix| mix.candidate).collect::<Vec<_>>(), [5, 0, 10]);
}

/// How many of a pool's best 5% are found in 30 trials, from five recipes that are not among them.
fn found_in_pool(pool: &Dataset, sign: f64, seed: usize) -> f64 {
    let mut ranked: Vec<_> = (0..pool.len()).collect();
    ranked.sort_by(|&a, &b| (sign * pool.targets()[b]).total_cmp(&(sign * pool.targets()[a])));
    let (best, others) = ranked.split_at(pool.len().div_ceil(20));
    let mut tried = others.to_vec();
    tried.sort_by(|a, b| noise(1000 * seed + a).total_cmp(&noise(1000 * seed + b)));
    tried.truncate(5);
    for _ in 0..30 {
        let data = pool.select_rows(&tried).unwrap();
        let left: Vec<_> = (0..pool.len()).filter(|row| !tried.contains(row)).collect();
        let next = if sign > 0.0 { Next::highest() } else { Next::lowest() }
            .among(pool.inputs().select(Axis(0), &left));
        let model = GaussianProcess::trainer().fit(&data).unwrap().model;
        tried.push(left[next.suggest(&model, &data).unwrap()[0].candidate.unwrap()]);
    }
    tried.iter().filter(|row| best.contains(row)).count() as f64
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn it_finds_as_many_of_the_best_recipes_as_expected_improvement_does() {
    let mean = |name: &str, sign: f64| {
        let pool = Table::read(public(&format!("measured/pool_{name}.csv")))
            .unwrap()
            .select()
            .dataset()
            .unwrap();
        let mean =
            (0..20).into_par_iter().map(|seed| found_in_pool(&pool, sign, seed)).sum::<f64>()
                / 20.0;
        println!("{name}: {mean} of the best 9");
        mean
    };
    assert!(mean("conductivity", 1.0) + mean("nanoparticles", -1.0) >= 12.95);
}

/// A row's filler, water-cement ratio and thickness.
fn mix_of(row: &[f64]) -> Mix {
    named! { filler_pct: row[0], water_cement: row[1], thickness_mm: row[2] }
}

/// The filler of the design, and its chance of passing: after six advised mixes, six spread ones, and twelve.
fn campaigns(laboratory: &Laboratory, seed: usize) -> [[f64; 2]; 3] {
    let learn = |rows: &[Vec<f64>]| {
        let mixes: Vec<_> = rows.iter().map(|row| mix_of(row)).collect();
        let data = laboratory.dataset(&laboratory.measure(&mixes, &mut Random::new(seed as u64)));
        let model = Auto::trainer().fit(&data).unwrap().model;
        (data, model)
    };
    let schema = laboratory.cast(0).schema().clone();
    let required_db = laboratory.nominal_db(&laboratory.reference);
    let requirement = Requirement::new(required_db, "filler_pct")
        .band_hz(1e9..=6e9)
        .fix("water_cement", 0.45)
        .bound("thickness_mm", 5.0..=10.0);
    let spread = |count| {
        let next = Next::highest()
            .bound("filler_pct", 0.1..=2.0)
            .bound("water_cement", 0.35..=0.55)
            .bound("thickness_mm", 5.0..=10.0);
        next.count(count)
            .first_plan(&schema)
            .unwrap()
            .into_iter()
            .map(|mix| mix.row)
            .collect::<Vec<_>>()
    };
    let drawn = |mix: usize, input: usize| noise(50_000 + 100 * seed + 3 * mix + input);
    let first: Vec<_> = (0..4)
        .map(|mix| {
            vec![
                0.1 + 0.475 * (mix as f64 + 0.5 + 0.5 * drawn(mix, 0)),
                0.45 + 0.1 * drawn(mix, 1),
                [5.0, 7.5, 10.0][(mix + seed) % 3],
            ]
        })
        .collect();
    let mut advised = first.clone();
    for _ in 0..2 {
        let (data, model) = learn(&advised);
        let batch = Next::meeting(requirement.clone())
            .bound("filler_pct", 0.1..=2.0)
            .count(3)
            .suggest(&model, &data)
            .unwrap();
        advised.extend(batch.into_iter().map(|mix| mix.row));
    }
    [advised, [first.clone(), spread(6)].concat(), [first, spread(12)].concat()].map(|mixes| {
        let design = requirement.nearest(&learn(&mixes).1).unwrap();
        [
            design.cost,
            laboratory.pass_rate(
                &mix_of(&design.row),
                required_db,
                &mut Random::new(!(seed as u64)),
            ),
        ]
    })
}

#[test]
#[ignore = "takes two minutes"]
fn advised_specimens_give_a_cheaper_design_than_spread_ones() {
    for name in ["smooth", "percolation"] {
        let laboratory = Laboratory { replicates: 1, ..laboratory(name) };
        let outcomes: Vec<_> =
            (0..20).into_par_iter().map(|seed| campaigns(&laboratory, seed)).collect();
        let mean = |plan: usize, figure: usize| {
            outcomes.iter().map(|own| own[plan][figure]).sum::<f64>() / 20.0
        };
        for (plan, label) in ["6 advised", "6 spread", "12 spread"].into_iter().enumerate() {
            println!(
                "simulated {name}, {label}: {:.3}% of filler, passing {:.3}",
                mean(plan, 0),
                mean(plan, 1)
            );
        }
        assert!(mean(0, 0) < mean(1, 0) && mean(0, 1) >= 0.9);
    }
}

#[test]
fn a_band_in_the_wrong_unit_and_impossible_plans_are_refused() {
    let data = dataset(MORTAR);
    let model = Slab::trainer().fit(&data).unwrap().model;
    let in_ghz = Next::highest().band_hz(1.0..=6.0);
    assert_kind(in_ghz.suggest(&model, &data), emishield::ErrorKind::Declined, "1 to 6 Hz");
    assert_kind(
        Next::highest().among(Array2::zeros((0, 6))).suggest(&model, &data),
        InvalidData,
        "empty",
    );

    let schema = Schema::new(["thickness_mm", "frequency_ghz"], "se_db").unwrap();
    let plan = Next::highest().bound("thickness_mm", -5.0..=20.0).first_plan(&schema);
    assert_kind(plan, InvalidSetting, "above 0");
}
