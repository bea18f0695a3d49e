use emishield::ErrorKind;
use emishield::prelude::*;

use crate::support::*;

#[test]
fn twenty_rows_are_enough_and_threads_do_not_change_the_bits() {
    let rows = scattered::<2>(220);
    let law = |row: usize, [a, b]: [f64; 2]| 3.0 * a + b * b + 0.1 * noise(row);
    let [one, eight] = [1, 8].map(|threads| {
        on_threads(threads, || Auto::trainer().fit(&of_rows(&rows[..20], law)).unwrap())
    });
    assert!(one.model == eight.model && one.report == eight.report);
    assert!(one.model.score(&of_rows(&rows[20..], law)).unwrap().rmse < 0.2);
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
        notes.contains("if `d_mm` is the thickness") && notes.contains("row 3 was set aside"),
        "{notes}"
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

#[test]
fn conformal_intervals_keep_their_level_on_nine_and_ten_specimens() {
    for count in [9, 10] {
        let laboratory = |run: usize| {
            let rows = &scattered::<1>(40 * (run + 1))[40 * run..];
            let data = of_rows(rows, |row, [x]| 10.0 + 5.0 * x + gaussian(40 * run + row))
                .with_groups(0..40)
                .unwrap();
            let (train, test) = partition(&data, |row| row >= count);
            let model = Conformal::new(Linear::trainer()).fit(&train).unwrap().model;
            let answered = model.predict_each(&test.inputs()).unwrap().iter().flatten().count();
            coverage(&model, &test) * test.len() as f64 / answered as f64
        };
        let covered = (0..400).map(laboratory).sum::<f64>() / 400.0;
        assert!((0.89..0.96).contains(&covered), "{count} specimens cover {covered}");
    }
}

#[test]
fn replicates_are_held_out_together() {
    let data = training_case("replicates").dataset("se_db").unwrap();
    let report = Auto::trainer().fit(&data).unwrap().report;
    assert_eq!((report.specimens, report.mixes, report.folds), (24, 8, 8));
    assert!(
        report.held_out.rmse > 2.0 * report.scatter.specimen && report.scatter.mix.is_some(),
        "{report}"
    );
    let split = Splitter::new(50.0, 25.0, 25.0).split(&data).unwrap();
    assert!(split.parts().all(|(_, part)| part.summary().specimens == 3 * part.summary().mixes));
}

#[test]
fn laboratories_are_held_out_whole_and_widen_the_interval() {
    let data = training_case("labs").select().source("lab").dataset().unwrap();
    let Fitted { model, report } = Auto::trainer().fit(&data).unwrap();
    assert!(report.new_source.unwrap().rmse > report.held_out.rmse.max(3.0), "{report}");
    assert!(
        report.scatter.source.unwrap() > 5.0 * report.scatter.specimen
            && report.to_string().contains("new laboratory")
    );
    let interval = model.predict_interval(&[1.0, 10.0, 2.0], 0.9).unwrap();
    assert!(interval.upper - interval.lower > 10.0);
}

#[test]
fn sweeps_of_an_unnamed_column_are_not_scored_as_independent() {
    let data = training_case("frequency_named_f").dataset("se_db").unwrap();
    let shuffled: Vec<_> = (0..data.len()).map(|row| row * 101 % data.len()).collect();
    for data in [data.select_rows(&shuffled).unwrap(), data] {
        assert_eq!(data.summary().specimens, 12);
        assert!(Auto::trainer().fit(&data).unwrap().report.held_out.rmse > 1.0);
        assert!(!Linear::trainer().fit(&data).unwrap().report.rows_are_independent);
    }
    // The factors of a designed experiment are no sweep.
    let grid: Vec<_> = (0..100).map(|row| [f64::from(row / 10), f64::from(row % 10)]).collect();
    assert_eq!(of_rows(&grid, |row, [a, b]| 0.1 * (a + b) + noise(row)).summary().specimens, 100);
}

#[test]
fn a_specimen_of_the_wrong_sign_is_named() {
    assert_kind(
        training_case("one_specimen_negative").dataset("se_db"),
        ErrorKind::InvalidData,
        "`S2-0`",
    );
    let schema = Schema::new(["x"], "se_db").unwrap();
    let data = Dataset::from_rows(schema, &scattered::<1>(6), &[9.0, 8.0, -12.0, 7.0, -0.3, 11.0])
        .unwrap();
    assert_kind(Auto::trainer().fit(&data), ErrorKind::InvalidData, "row 3");
}

#[test]
fn one_bad_cell_moves_neither_the_fit_nor_the_intervals_much() {
    let text = std::fs::read_to_string("tests/fixtures/training/slipped_decimal.csv").unwrap();
    let clean = text.replace("163.00", "16.30");
    for physical in [true, false] {
        let fit = |text: &str| Auto::trainer().physical(physical).fit(&dataset(text)).unwrap();
        let row = [0.95, 0.4, 10.0, 3.3];
        let Fitted { model, report } = fit(&clean);
        assert!(report.set_aside.is_empty());
        let expected = model.predict_interval(&row, 0.9).unwrap();
        for slip in ["10,3.3,163.00", "10,3.3,1.63", "100,3.3,16.30"] {
            let Fitted { model, report } = fit(&clean.replace("10,3.3,16.30", slip));
            let found = model.predict_interval(&row, 0.9).unwrap();
            assert_eq!(report.set_aside, [15], "{slip}");
            approx::assert_abs_diff_eq!(
                &[found.lower, found.upper][..],
                &[expected.lower, expected.upper][..],
                epsilon = 0.5
            );
        }
    }
}

#[test]
fn noise_is_said_to_be_that_and_gets_no_narrow_interval() {
    let data = training_case("noise").dataset("se_db").unwrap();
    let Fitted { model, report } = Auto::trainer().fit(&data).unwrap();
    assert!(report.to_string().contains("nothing was learnt"));
    // Cast again, the same mixes would get each other's values.
    let others: Vec<_> =
        (0..data.len()).map(|row| data.targets()[(row + 30) % data.len()]).collect();
    let data =
        Dataset::new(data.schema().clone(), data.inputs().to_owned(), others.into()).unwrap();
    assert!(coverage(&model, &data) >= 0.85);
}

#[test]
fn a_gaussian_process_covers_new_rows_of_a_large_table_with_a_category() {
    let schema = Schema::new(
        [
            emishield::dataset::Column::new("x"),
            emishield::dataset::Column::category("c", ["A", "B", "C"]),
        ],
        "y",
    )
    .unwrap();
    let rows: Vec<_> = (0..3_000).map(|row| [noise(row), (row % 3) as f64]).collect();
    let law = |(row, &[x, level]): (usize, &[f64; 2])| {
        (4.0 * x + level * level).sin() + 0.1 * gaussian(row)
    };
    let data =
        Dataset::from_rows(schema, &rows, &rows.iter().enumerate().map(law).collect::<Vec<_>>())
            .unwrap();
    let (train, test) = partition(&data, |row| row >= 2_400);
    let Fitted { model, report } = GaussianProcess::trainer().fit(&train).unwrap();
    assert!(
        model.score(&test).unwrap().rmse < 0.11 && (report.scatter.specimen - 0.1).abs() < 0.01,
        "{report}"
    );
    assert!((0.87..0.94).contains(&coverage(&model, &test)));
}

#[test]
fn a_step_in_one_of_many_inputs_is_found() {
    let rows: Vec<[f64; 120]> =
        (0..300).map(|row| std::array::from_fn(|input| noise(120 * row + input))).collect();
    let data = of_rows(&rows, |row, inputs| 5.0 * inputs[97].signum() + 0.3 * gaussian(row));
    let report = Auto::trainer().fit(&data).unwrap().report;
    // A straight line through the step would miss by 2.5.
    assert!(report.held_out.rmse < 1.5, "{report}");
}

#[test]
fn trees_learn_rare_levels() {
    let levels = (0..40).map(|level| format!("L{level}"));
    let schema = Schema::new(
        [
            emishield::dataset::Column::new("x"),
            emishield::dataset::Column::new("z"),
            emishield::dataset::Column::category("c", levels),
        ],
        "y",
    )
    .unwrap();
    let rows: Vec<_> =
        (0..600).map(|row| [noise(row), noise(5_000 + row), (row % 40) as f64]).collect();
    let targets: Vec<_> =
        rows.iter().map(|&[x, _, level]| x + 4.0 * noise(9_000 + level as usize)).collect();
    let report =
        Auto::trainer().fit(&Dataset::from_rows(schema, &rows, &targets).unwrap()).unwrap().report;
    let trees = report.ingredients.iter().find(|own| own.name == "boosted trees").unwrap();
    // The levels alone have a standard deviation of about 2.3.
    assert!(trees.held_out_rmse.unwrap() < 0.4, "{report}");
}

#[test]
fn a_large_table_and_a_sweep_give_the_same_bits_on_any_threads() {
    let large = of_rows(&scattered::<3>(700), |row, [a, b, c]| a * b + c + 0.1 * noise(row));
    for data in [large, dataset(MORTAR)] {
        let answers = |threads| {
            on_threads(threads, || {
                let Fitted { model, report } = Auto::trainer().fit(&data).unwrap();
                (model.predict_intervals(&data.inputs(), 0.9).unwrap(), model, report)
            })
        };
        assert!(answers(1) == answers(3));
    }
}

#[test]
fn a_wide_table_answers_new_rows_and_does_not_flatter_itself() {
    let rows: Vec<[f64; 80]> =
        (0..460).map(|row| std::array::from_fn(|input| noise(80 * row + input))).collect();
    let data = of_rows(&rows, |row, x| {
        4.0 * x[3] + 3.0 * (2.0 * x[40]).sin() + 3.0 * x[9] * x[3] + 0.7 * gaussian(row)
    });
    let (train, test) = partition(&data, |row| row >= 60);
    let Fitted { model, report } = Auto::trainer().fit(&train).unwrap();
    assert!(report.held_out.rmse > 0.75 * model.score(&test).unwrap().rmse, "{report}");
    let answered = model.predict_each(&test.inputs()).unwrap().into_iter().flatten().count();
    assert!(answered > test.len() / 2);
}
