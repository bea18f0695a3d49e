use approx::{assert_abs_diff_eq, assert_relative_eq};
use emishield::ErrorKind;
use emishield::prelude::*;

use crate::support::*;

const SMALL: &str = "a,b,y\n1,5,3.1\n2,3,4.4\n3,8,7.9\n4,1,6.2\n5,7,10.8\n6,2,9.7\n7,9,14.9\n";

#[test]
fn tests_and_intervals_match_statsmodels() {
    let Fitted { model, report } = Linear::trainer().fit(&dataset(SMALL)).unwrap();
    let expected = [
        [-6.277844644e-01, 2.647260797e-01, -2.371449255e+00, 7.669977050e-02],
        [1.591963707e+00, 5.225727100e-02, 3.046396562e+01, 6.916592292e-06],
        [4.805573558e-01, 3.630878739e-02, 1.323529069e+01, 1.883073543e-04],
    ];
    for (found, expected) in report.coefficients().iter().zip(expected) {
        let found = [found.estimate, found.standard_error, found.t_value, found.p_value]
            .map(Option::unwrap);
        assert_relative_eq!(&found[..], &expected[..], max_relative = 1e-7);
    }
    assert_relative_eq!(
        &[report.r_squared.unwrap(), report.f_statistic.unwrap()][..],
        &[9.970472912e-01, 6.753441317e+02][..],
        max_relative = 1e-7
    );
    let interval = model.predict_interval(&[3.5, 6.0], 0.9).unwrap();
    assert_relative_eq!(
        &[interval.lower, interval.upper][..],
        &[7.204245499e+00, 8.450619792e+00][..],
        max_relative = 1e-7
    );
}

#[test]
fn exact_intervals_approach_the_normal_ones() {
    for rows in [5_000, 90_000, 300_000] {
        let Fitted { model, report } =
            Linear::trainer().fit(&of_rows(&scattered::<1>(rows), |row, _| noise(row))).unwrap();
        let interval = model.predict_interval(&[0.0], 0.95).unwrap();
        assert_relative_eq!(
            (interval.upper - interval.value) / report.residual_sd.unwrap(),
            1.959964,
            max_relative = 2.5 / rows as f64 + 1e-6
        );
    }
}

#[test]
fn repeated_specimens_have_no_exact_intervals() {
    let Fitted { model, report } = Linear::trainer().fit(&dataset(MORTAR)).unwrap();
    assert!(report.to_string().contains("too small"));
    assert_eq!(
        model.predict_interval(&[0.7, 0.4, 1.0, 20.0, 625.0, 1.5], 0.9).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
}

#[test]
fn constant_columns_are_left_out_and_pin_the_domain() {
    let rows = [[1.0, 100.0, 0.3], [2.0, 100.0, 0.1 + 0.2], [3.0, 100.0, 0.3]];
    let data = of_rows(&rows, |_, [x, ..]| 2.0 * x);
    let (linear, network) =
        (Linear::trainer().fit(&data).unwrap(), Mlp::trainer().hidden([1]).fit(&data).unwrap());
    assert_eq!([linear.report.left_out(), network.report.left_out], [["x2", "x3"]; 2]);
    for model in [&linear.model as &dyn Predict, &network.model] {
        assert_abs_diff_eq!(model.predict_one(&[2.0, 100.0, 0.3]).unwrap(), 4.0, epsilon = 1e-3);
        assert_fails(model.predict_one(&[2.0, 10.0, 0.3]), &["x2 = 10", "100 to 100"]);
    }
}

#[test]
fn a_row_that_breaks_a_relation_is_declined() {
    let rows: Vec<_> = scattered::<2>(30).into_iter().map(|[a, b]| [a, 2.0 * a, b]).collect();
    let Fitted { model, report } =
        Linear::trainer().fit(&of_rows(&rows, |_, [a, _, b]| a + b)).unwrap();
    assert_eq!(report.coefficients()[2].estimate, None);
    assert_abs_diff_eq!(model.predict_one(&[0.2, 0.4, 0.1]).unwrap(), 0.3, epsilon = 1e-12);
    assert_fails(model.predict_one(&[0.2, 0.5, 0.1]), &["about 0.4", "x2 = 0.5"]);
}

#[test]
fn the_unit_of_an_input_changes_nothing_else() {
    let fit = |scale: f64, wobble: f64| {
        let rows: Vec<_> = (0..9).map(|i| [(8.0 + 0.5 * f64::from(i)) * scale]).collect();
        Linear::trainer()
            .fit(&of_rows(&rows, |row, [f]| 20.0 + 2.0 * f / scale + wobble * noise(row)))
            .unwrap()
    };
    let exact = fit(1e9, 0.0).model;
    assert_relative_eq!(
        &[exact.intercept(), exact.slopes()[0]][..],
        &[20.0, 2e-9][..],
        max_relative = 1e-12,
        epsilon = 0.0
    );
    for (hz, ghz) in
        fit(1e9, 0.1).report.coefficients().iter().zip(fit(1.0, 0.1).report.coefficients())
    {
        assert_relative_eq!(hz.t_value.unwrap(), ghz.t_value.unwrap(), max_relative = 1e-10);
    }
}

#[test]
fn too_few_rows_say_how_many_are_needed() {
    let data = dataset(SMALL);
    for rows in [&[][..], &[0], &[0, 1]] {
        assert_fails(Linear::trainer().fit(&data.select_rows(rows).unwrap()), &["at least 3 rows"]);
    }
    let exact = Linear::trainer().fit(&data.select_rows(&[0, 1, 2]).unwrap()).unwrap().report;
    assert_eq!((exact.residual_sd, exact.coefficients()[1].standard_error), (None, None));
    assert!(serde_json::to_string(&exact).is_ok() && !exact.to_string().contains("NaN"));
}

#[test]
fn categories_are_one_hot_or_ordinal() {
    let table = Table::parse("grade,y\nlow,1\nmid,5\nhigh,3\nlow,1\nmid,5\nhigh,3\n").unwrap();
    let one_hot = Linear::trainer().fit(&table.dataset("y").unwrap()).unwrap().model;
    assert_eq!(format!("{one_hot:.6}"), "y = 1 + 4·[grade = mid] + 2·[grade = high]");
    let ordinal =
        Linear::trainer().fit(&table.select().ordinal("grade").dataset().unwrap()).unwrap().model;
    assert_eq!(format!("{ordinal:.6}"), "y = 2 + 1·grade");
    assert_fails(ordinal.predict_one(&[0.5]), &["`low`, `mid`, `high`"]);
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn the_energy_table_loses_its_dependent_column() {
    let Fitted { model, report } = Linear::trainer().fit(&uci("energy")).unwrap();
    assert_eq!(report.left_out(), ["roof_area"]);
    assert!(model.slopes().iter().all(|slope| slope.abs() < 100.0));
}

#[test]
fn a_t_interval_is_right_on_a_large_table() {
    let data =
        of_rows(&scattered::<1>(49_520), |row, [x]| x + if row % 2 == 0 { 1.0 } else { -1.0 });
    let interval =
        Linear::trainer().fit(&data).unwrap().model.predict_interval(&[0.0], 0.75).unwrap();
    // The residuals' standard deviation is 1, and the normal quantile of 0.875 is 1.1503.
    approx::assert_abs_diff_eq!(interval.upper - interval.value, 1.1503, epsilon = 2e-4);
}
