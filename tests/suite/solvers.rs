//! What every solver must do. `tests/lapack` runs this file with LAPACK as the `Solver`.

use approx::assert_abs_diff_eq;
use emishield::linalg::LinearSolver;
use emishield::mlp::Algorithm;
use emishield::ndarray::array;
use emishield::prelude::*;

use crate::Solver;

#[test]
fn small_systems_have_their_known_solutions() {
    let (matrix, mut values) = (array![[3.0, 2.0], [f64::NAN, 1.0]], [8.0, 7.0]);
    Solver.solve(&matrix, &[1.0, 2.0], &mut values).unwrap();
    assert_abs_diff_eq!(&values[..], &[1.25, 1.5][..], epsilon = 1e-14);
    Solver.inverse_diagonal(&matrix, &[1.0, 2.0], &mut values).unwrap();
    assert_abs_diff_eq!(&values[..], &[0.375, 0.5][..], epsilon = 1e-14);
    assert!(Solver.solve(&matrix, &[0.0, 0.0], &mut values).is_err());
    assert!(Solver.solve(&matrix, &[0.0], &mut values).is_err());
}

#[test]
fn a_dependent_column_is_left_out() {
    let rows: Vec<_> = (0..700).map(f64::from).map(|x| [x, 2.0 * x, x.sin()]).collect();
    let targets: Vec<_> = rows.iter().map(|row| 1.0 + 3.0 * row[0] - row[2]).collect();
    let data =
        Dataset::from_rows(Schema::new(["a", "b", "c"], "y").unwrap(), &rows, &targets).unwrap();
    let Fitted { model, report } = Linear::trainer().solver(Solver).fit(&data).unwrap();
    assert_eq!(report.left_out(), ["b"]);
    assert_abs_diff_eq!(model.slopes(), &[3.0, 0.0, -1.0][..], epsilon = 1e-10);
}

#[test]
fn second_order_training_recovers_a_network() {
    let rows: Vec<_> = (0..60).map(|i| [f64::from(i) / 10.0 - 3.0]).collect();
    let targets: Vec<_> = rows.iter().map(|[x]| 2.0 * (1.5 * x - 0.5).tanh() + 1.0).collect();
    let data = Dataset::from_rows(Schema::new(["x"], "y").unwrap(), &rows, &targets).unwrap();
    for algorithm in [Algorithm::LevenbergMarquardt, Algorithm::BayesianRegularization] {
        let model = Mlp::trainer()
            .hidden([2])
            .algorithm(algorithm)
            .validation_share(0.0)
            .solver(Solver)
            .fit(&data)
            .unwrap()
            .model;
        assert!(model.score(&data).unwrap().rmse < 1e-4, "{algorithm}");
    }
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn nist_linear_sets_have_their_certified_digits() {
    let folder =
        std::path::PathBuf::from(std::env::var("EMISHIELD_DATA").expect("EMISHIELD_DATA is set"));
    let numbers = |line: &str| {
        line.split_whitespace().filter_map(|word| word.parse().ok()).collect::<Vec<f64>>()
    };
    for name in [
        "Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley", "Wampler1", "Wampler2",
        "Wampler3", "Wampler4", "Wampler5",
    ] {
        let text = std::fs::read_to_string(folder.join(format!("nist/linear/{name}.dat"))).unwrap();
        let certified: Vec<_> = text
            .lines()
            .filter(|line| line.trim_start().starts_with('B'))
            .map(numbers)
            .filter(|row| row.len() == 2)
            .collect();
        let data: Vec<_> =
            text.lines().skip(60).map(numbers).filter(|row| !row.is_empty()).collect();
        let intercept = !name.starts_with("NoInt");
        let width = certified.len() - usize::from(intercept);
        let inputs = |row: &Vec<f64>| {
            if name == "Longley" {
                row[1..].to_vec()
            } else {
                (1..=width as i32).map(|power| row[1].powi(power)).collect()
            }
        };
        let (rows, targets): (Vec<_>, Vec<_>) =
            data.iter().map(|row| (inputs(row), row[0])).unzip();
        let data = Dataset::from_rows(
            Schema::new((0..width).map(|i| format!("x{i}")), "y").unwrap(),
            &rows,
            &targets,
        )
        .unwrap();

        let found = Linear::trainer()
            .intercept(intercept)
            .solver(Solver)
            .fit(&data)
            .unwrap()
            .report
            .coefficients();
        let pairs = found[usize::from(!intercept)..]
            .iter()
            .zip(&certified)
            .flat_map(|(found, row)| [(found.estimate, row[0]), (found.standard_error, row[1])]);
        let worst = pairs
            .map(|(found, certified)| {
                (found.unwrap() - certified).abs()
                    / if certified == 0.0 { 1.0 } else { certified.abs() }
            })
            .fold(0.0, f64::max);
        println!("{name}: {:.1} digits", -worst.log10());
        assert!(
            worst < if ["Filip", "Wampler5"].contains(&name) { 1e-5 } else { 1e-7 },
            "{name}: {worst:e}"
        );
    }
}
