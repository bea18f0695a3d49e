use emishield::design::Requirement;
use emishield::prelude::*;

use crate::support::*;

#[derive(Debug, Default)]
struct Trial {
    /// Of all the test rows together, and the mean over the splits.
    pooled_rmse: f64,
    mean_rmse: f64,
    reported_rmse: f64,
    coverage: f64,
    declined: f64,
}

fn trial(name: &str, splits: &[(Dataset, Dataset)], physical: bool) -> Trial {
    let (rows, count) =
        (splits.iter().map(|(_, test)| test.len() as f64).sum::<f64>(), splits.len() as f64);
    let mut trial = Trial::default();
    for (train, test) in splits {
        let Fitted { model, report } = Auto::trainer().physical(physical).fit(train).unwrap();
        let scores = model.score(test).unwrap();
        trial.pooled_rmse += scores.mse * test.len() as f64 / rows;
        trial.mean_rmse += scores.rmse / count;
        trial.reported_rmse += report.held_out.mse / count;
        for (answer, target) in
            model.predict_intervals(&test.inputs(), 0.9).unwrap().into_iter().zip(test.targets())
        {
            trial.declined += f64::from(answer.is_err()) / rows;
            trial.coverage += f64::from(
                answer.is_ok_and(|interval| (interval.lower..=interval.upper).contains(target)),
            ) / rows;
        }
    }
    let trial = Trial {
        pooled_rmse: trial.pooled_rmse.sqrt(),
        reported_rmse: trial.reported_rmse.sqrt(),
        coverage: trial.coverage / (1.0 - trial.declined),
        ..trial
    };
    println!("{name}: {trial:.3?}");
    trial
}

fn assert_honest(trial: &Trial) {
    assert!((0.87..=0.96).contains(&trial.coverage) && trial.declined < 0.1, "{trial:?}");
    assert!((trial.reported_rmse / trial.pooled_rmse - 1.0).abs() < 0.25, "{trial:?}");
}

#[test]
#[ignore = "slow"]
fn accuracy_on_simulated_mortar() {
    let splits = grouped_splits(&dataset(MORTAR));
    let physical = trial("simulated mortar", &splits, true);
    assert!(physical.pooled_rmse <= 1.6);
    assert_honest(&physical);
    assert!(trial("simulated mortar, without physics", &splits, false).pooled_rmse <= 2.4);
    assert!(
        trial("simulated saturating mortar", &grouped_splits(&resimulated(saturating_law)), true)
            .pooled_rmse
            <= 2.4
    );
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn accuracy_on_unseen_concrete_mixes() {
    let table = Table::read(public("uci/concrete.csv")).unwrap();
    let trial = trial(
        "concrete, grouped",
        &grouped_splits(&table.select().group(table.names().take(7)).dataset().unwrap()),
        true,
    );
    assert!(trial.pooled_rmse <= 5.3);
    assert_honest(&trial);
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn accuracy_on_the_standard_splits() {
    for (name, limit) in [("yacht", 0.30), ("energy", 0.38), ("concrete", 4.3)] {
        assert!(trial(name, &standard_splits(name), true).mean_rmse <= limit);
    }
}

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
    let best = wall(60.0).solve(&model).unwrap();
    assert!(
        !best.is_met
            && best.to_string().contains("out of reach")
            && model.predict_one(&best.row).is_ok()
    );
    assert_fails(wall(20.0).fix("thickness_mm", 900.0).solve(&model), &["thickness_mm", "range"]);
    assert_fails(wall(20.0).band_hz(1e9..=60e9).solve(&model), &["frequency_ghz", "range"]);
    assert_fails(wall(20.0).level(0.999).solve(&model), &["999 specimens"]);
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
    let design =
        Requirement::with_cost(1.0, |row| row[0] * row[0] + row[1] * row[1]).solve(&plane).unwrap();
    approx::assert_abs_diff_eq!(&design.row[..], &[0.4, 0.2][..], epsilon = 2e-3);
    assert_eq!(design.level, None);

    let model = Linear::trainer().fit(&dataset(TEXTILE)).unwrap().model;
    let fabric = Requirement::new(25.0, "ni_cu_pct").band_hz(0.1e9..=1.5e9);
    let (free, held) =
        (fabric.solve(&model).unwrap(), fabric.fix_level("coating", "none").solve(&model).unwrap());
    assert!(free.row[1] == 5.0 && held.row[1] == 0.0 && free.cost < held.cost);
}

#[test]
fn twenty_rows_are_enough_and_threads_do_not_change_the_bits() {
    let rows = scattered::<2>(220);
    let law = |row: usize, [a, b]: [f64; 2]| 3.0 * a + b * b + 0.1 * noise(row);
    let [one, eight] = [1, 8].map(|threads| {
        on_threads(threads, || Auto::trainer().fit(&of_rows(&rows[..20], law)).unwrap())
    });
    assert!(one.model == eight.model && one.report == eight.report);
    assert!(one.model.score(&of_rows(&rows[20..], law)).unwrap().rmse < 0.2);
    assert_fails(one.model.predict_interval(&rows[0], 0.99), &["99 specimens", "had 20"]);
    assert_fails(one.model.predict_interval(&rows[0], 90.0), &["between 0 and 1"]);
    assert_fails(Auto::trainer().fit(&of_rows(&rows[..3], law)), &["at least 5 rows"]);
}

#[test]
fn noise_is_not_reported_as_skill() {
    let report =
        Auto::trainer().fit(&of_rows(&scattered::<4>(60), |row, _| noise(row))).unwrap().report;
    assert!(report.held_out.r_squared.unwrap() < 0.05, "{report}");
}

#[test]
fn one_specimen_and_constant_targets_are_handled_and_said() {
    let one = partition(&dataset(MORTAR), |row| row >= 12).0;
    assert!(Auto::trainer().fit(&one).unwrap().report.to_string().contains("one specimen"));
    let flat = Auto::trainer().fit(&of_rows(&scattered::<2>(12), |_, _| 7.0)).unwrap().model;
    approx::assert_abs_diff_eq!(
        flat.predict_interval(&[0.0, 0.0], 0.9).unwrap().upper,
        7.0,
        epsilon = 1e-6
    );
}

#[test]
fn a_slip_and_an_unrecognised_thickness_are_pointed_out() {
    let text = MORTAR.replace("thickness_mm", "d_mm").replacen("17.04", "1704", 1);
    let notes = Auto::trainer()
        .fit(&partition(&dataset(&text), |row| row >= 96).0)
        .unwrap()
        .report
        .notes
        .join(" ");
    assert!(
        notes.contains("if `d_mm` is the thickness") && notes.contains("row 3 makes"),
        "{notes}"
    );
    assert!(
        dataset("a,SE (dB)\n1,-20\n2,-30\n").summary().to_string().contains("every SE is negative")
    );
}

#[test]
fn conformal_intervals_cover_new_specimens_and_widen_with_the_error() {
    // 400 specimens of 3 rows, whose scatter grows with the target.
    let rows: Vec<_> =
        scattered::<1>(400).into_iter().flat_map(|[x]| [[x, 0.0], [x, 1.0], [x, 2.0]]).collect();
    let data = of_rows(&rows, |row, [x, _]| 10.0 * x + (1.1 + x) * noise(row / 3))
        .with_groups((0..1200).map(|row| row / 3))
        .unwrap();
    let (train, test) = partition(&data, |row| row >= 450);
    let model = Conformal::new(Linear::trainer()).fit(&train).unwrap().model;
    let intervals = model.predict_intervals(&test.inputs(), 0.9).unwrap();
    let covered = intervals
        .iter()
        .zip(test.targets())
        .filter(|(interval, target)| {
            interval.as_ref().is_ok_and(|i| (i.lower..=i.upper).contains(target))
        })
        .count();
    assert!((0.85..0.96).contains(&(covered as f64 / 750.0)), "{covered}");
    let width = |x| {
        model
            .predict_interval(&[x, 1.0], 0.9)
            .map(|interval| interval.upper - interval.lower)
            .unwrap()
    };
    assert!(width(0.9) > 3.0 * width(-0.9));
}
