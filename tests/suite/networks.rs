use approx::{assert_abs_diff_eq, assert_relative_eq};
use emishield::mlp::{Activation, Algorithm, Damping, Stop};
use emishield::ndarray::{Array2, ShapeBuilder, s};
use emishield::prelude::*;

use crate::support::*;

#[path = "../../benches/common/mod.rs"]
mod peers;

const ALGORITHMS: [Algorithm; 4] = [
    Algorithm::LevenbergMarquardt,
    Algorithm::BayesianRegularization,
    Algorithm::ScaledConjugateGradient,
    Algorithm::Rprop,
];

/// The counter sees only its own thread, so the work runs in a pool of one.
fn allocations(work: impl FnOnce() + Send) -> allocation_counter::AllocationInfo {
    on_threads(1, || allocation_counter::measure(work))
}

#[test]
fn lm_reaches_the_same_error_as_numpy_and_jax() {
    for (rows, sizes, expected) in [
        (242, [6, 2], 0.010925),
        (242, [6, 10], 0.0039825),
        (1008, [2, 10], 0.00332983),
        (1030, [8, 20], 0.00248484),
    ] {
        let data = peers::synthetic(rows, sizes[0]);
        let Fitted { model, report } = peers::peer_trainer(&sizes).fit(&data).unwrap();
        assert_eq!((report.epochs, report.stop), (50, Stop::Epochs));
        assert_relative_eq!(model.score(&data).unwrap().mse, expected, max_relative = 1e-4);
    }
}

#[test]
fn every_algorithm_finds_the_optimum_of_a_linear_network() {
    let data = of_rows(&scattered::<4>(200), |row, [a, b, c, d]| {
        1.0 + 3.0 * a - 2.0 * b + 0.5 * c - d + 0.05 * noise(row)
    });
    let optimum = Linear::trainer().fit(&data).unwrap().model.score(&data).unwrap().mse;
    // Regularisation has another optimum, which is tested below.
    for algorithm in ALGORITHMS.into_iter().filter(|&own| own != Algorithm::BayesianRegularization)
    {
        let model = Mlp::trainer()
            .hidden([])
            .algorithm(algorithm)
            .validation_share(0.0)
            .fit(&data)
            .unwrap()
            .model;
        assert_relative_eq!(model.score(&data).unwrap().mse, optimum, max_relative = 1e-6);
    }
}

#[test]
fn every_algorithm_learns_a_curve_under_every_activation() {
    let data = of_rows(&scattered::<2>(150), |_, [a, b]| (2.0 * a).sin() + a * b);
    for algorithm in ALGORITHMS {
        for (hidden, output) in [
            (Activation::Tansig, Activation::Linear),
            (Activation::Logsig, Activation::Logsig),
            (Activation::Logsig, Activation::Tansig),
        ] {
            let trainer = Mlp::trainer()
                .hidden([6, 4])
                .activations([hidden])
                .output_activation(output)
                .algorithm(algorithm);
            let scores = trainer
                .validation_share(0.0)
                .epochs(300)
                .fit(&data)
                .unwrap()
                .model
                .score(&data)
                .unwrap();
            assert!(scores.r_squared.unwrap() > 0.98, "{algorithm}, {hidden}, {output}: {scores}");
        }
    }
}

/// scikit-learn's `BayesianRidge`, on the same mapped columns and a column of ones.
#[test]
fn the_evidence_rule_matches_bayesian_ridge() {
    let data = dataset("a,b,y\n1,5,3.1\n2,3,6.4\n3,8,7.9\n4,1,4.2\n5,7,10.8\n6,2,9.7\n7,9,11.9\n");
    let Fitted { model, report } = Mlp::trainer()
        .hidden([])
        .algorithm(Algorithm::BayesianRegularization)
        .min_gradient(0.0)
        .fit(&data)
        .unwrap();
    let layer = &model.layers()[0];
    assert_abs_diff_eq!(
        &[layer.biases[0], layer.weights[[0, 0]], layer.weights[[0, 1]]][..],
        &[0.0443691, 0.6499496, 0.3378733][..],
        epsilon = 1e-5
    );
    assert_abs_diff_eq!(report.effective_weights.unwrap(), 2.560220, epsilon = 1e-4);
}

#[test]
fn bayesian_regularisation_beats_plain_lm_on_a_small_noisy_table() {
    let (rows, law) = (scattered::<2>(530), |[a, b]: [f64; 2]| (2.0 * a).sin() + 0.5 * b);
    let (train, truth) = (
        of_rows(&rows[..30], |row, x| law(x) + 0.3 * noise(row)),
        of_rows(&rows[30..], |_, x| law(x)),
    );
    for seed in 0..5 {
        let rmse = |algorithm| {
            Mlp::trainer()
                .algorithm(algorithm)
                .validation_share(0.0)
                .epochs(200)
                .seed(seed)
                .fit(&train)
                .unwrap()
                .model
                .score(&truth)
                .unwrap()
                .rmse
        };
        assert!(
            rmse(Algorithm::BayesianRegularization) < 0.5 * rmse(Algorithm::LevenbergMarquardt)
        );
    }
}

#[test]
fn validation_returns_the_best_weights_six_epochs_later() {
    let split = Splitter::new(70.0, 15.0, 15.0).split(&dataset(MORTAR)).unwrap();
    let Fitted { model, report } = Mlp::trainer().fit_split(&split).unwrap();
    assert_eq!((report.stop, report.epochs), (Stop::Validation, report.best_epoch + 6));
    let least = report
        .history
        .iter()
        .filter_map(|epoch| epoch.validation_mse)
        .fold(f64::INFINITY, f64::min);
    assert_relative_eq!(model.score(&split.validation).unwrap().mse, least, max_relative = 1e-9);
    assert_relative_eq!(
        model.score(&split.test).unwrap().mse,
        report.history[report.best_epoch].test_mse.unwrap(),
        max_relative = 1e-9
    );
}

#[test]
fn an_exact_fit_ends_with_a_reason() {
    let data = of_rows(&[[1.0], [2.0], [3.0], [4.0], [5.0]], |_, [x]| 2.0 * x);
    for (algorithm, damping) in ALGORITHMS
        .into_iter()
        .flat_map(|algorithm| [(algorithm, Damping::Tenfold), (algorithm, Damping::GainRatio)])
    {
        let Fitted { model, report } = Mlp::trainer()
            .algorithm(algorithm)
            .damping(damping)
            .min_gradient(0.0)
            .epochs(5000)
            .fit(&data)
            .unwrap();
        assert!(model.score(&data).unwrap().rmse < 1e-2, "{report}");
        assert!(
            algorithm != Algorithm::LevenbergMarquardt
                || [Stop::NoProgress, Stop::Goal].contains(&report.stop),
            "{report}"
        );
    }
    assert_eq!(Mlp::trainer().goal_mse(0.01).fit(&data).unwrap().report.stop, Stop::Goal);
}

#[test]
fn xor_trains_with_more_weights_than_rows_and_says_so() {
    let data =
        of_rows(&[[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]], |_, [a, b]| f64::from(a != b));
    let Fitted { model, report } = Mlp::trainer().hidden([5]).fit(&data).unwrap();
    assert!(model.score(&data).unwrap().rmse < 1e-5);
    assert!(report.to_string().contains("more weights (21) than rows (4)"));
}

#[test]
fn huge_or_constant_targets_give_finite_models() {
    for targets in [[0.0, 1e100, -1e100], [7.0; 3], [0.0, 1e-200, -1e-200]] {
        let data = of_rows(&[[1.0], [2.0], [3.0]], |row, _| targets[row]);
        for algorithm in ALGORITHMS {
            let model = Mlp::trainer().algorithm(algorithm).fit(&data).unwrap().model;
            assert!(model.extrapolate(&data.inputs()).is_ok(), "{algorithm} on {targets:?}");
        }
    }
}

#[test]
fn too_many_weights_for_lm_suggest_scg_which_needs_little_memory() {
    let data = of_rows(&scattered::<3>(40), |_, [a, ..]| a);
    let trainer = Mlp::trainer().hidden([20_000]).epochs(2).validation_share(0.0);
    assert!(
        allocations(|| assert_fails(trainer.fit(&data), &["100001", "SCG"])).bytes_max < 100_000
    );
    for algorithm in [Algorithm::ScaledConjugateGradient, Algorithm::Rprop] {
        let used = allocations(|| drop(trainer.clone().algorithm(algorithm).fit(&data).unwrap()));
        assert!(used.bytes_max < 400 * 100_001, "{used:?}");
    }
    assert_fails(Mlp::trainer().hidden([usize::MAX, usize::MAX]).fit(&data), &["limit"]);
    assert_fails(Mlp::trainer().hidden([0]).fit(&data), &["at least one neuron"]);
}

#[test]
fn threads_do_not_change_the_bits() {
    let data = peers::synthetic(9_001, 3);
    for algorithm in ALGORITHMS {
        let [one, two, eight] = [1, 2, 8].map(|threads| {
            on_threads(threads, || {
                Mlp::trainer().algorithm(algorithm).epochs(8).seed(3).fit(&data).unwrap().model
            })
        });
        assert!(one == two && one == eight, "{algorithm}");
    }
}

#[test]
fn the_memory_layout_does_not_change_the_bits() {
    let data = peers::synthetic(700, 5);
    let mut by_columns = Array2::zeros((700, 5).f());
    let mut spaced = Array2::zeros((1400, 10));
    by_columns.assign(&data.inputs());
    spaced.slice_mut(s![..;-2, ..;2]).assign(&data.inputs());

    let trainer = Mlp::trainer().hidden([11, 3]).epochs(5);
    let model = trainer.fit(&data).unwrap().model;
    assert_eq!(
        model,
        trainer
            .fit(
                &Dataset::new(data.schema().clone(), by_columns.clone(), data.targets().to_owned())
                    .unwrap()
            )
            .unwrap()
            .model
    );
    let expected = model.predict(&data.inputs()).unwrap();
    assert_eq!(model.predict(&by_columns).unwrap(), expected);
    assert_eq!(model.predict(&spaced.slice(s![..;-2, ..;2])).unwrap(), expected);
    assert!(
        data.inputs()
            .rows()
            .into_iter()
            .zip(expected)
            .all(|(row, value)| model.predict_one(&row.to_vec()) == Ok(value))
    );
}

#[test]
fn one_row_needs_no_allocation_and_an_epoch_needs_none_either() {
    let data = dataset(MORTAR);
    let trainer = Mlp::trainer().validation_share(0.0);
    let (model, row) =
        (trainer.clone().epochs(20).fit(&data).unwrap().model, data.inputs().row(0).to_vec());
    assert_eq!(allocations(|| assert!(model.predict_one(&row).is_ok())).count_total, 0);
    let [short, long] = [10, 60].map(|epochs| {
        let fit = || trainer.clone().epochs(epochs).fit(&data).unwrap();
        allocations(|| assert_eq!(fit().report.epochs, epochs)).count_total
    });
    assert_eq!(short, long);
}

#[test]
fn a_trained_model_can_be_embedded_again_from_its_parts() {
    let data = dataset(TEXTILE);
    let model = Mlp::trainer().epochs(5).fit(&data).unwrap().model;
    let mappings: Vec<_> = model.input_mappings().into_iter().map(|(_, mapping)| mapping).collect();
    assert_eq!(
        Mlp::new(
            model.schema().clone(),
            model.domain().clone(),
            &mappings,
            &model.layers(),
            model.target_mapping()
        )
        .unwrap(),
        model
    );
    assert_fails(
        Mlp::new(
            model.schema().clone(),
            model.domain().clone(),
            &mappings,
            &model.layers()[1..],
            model.target_mapping(),
        ),
        &["layer 1 takes 10"],
    );
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn every_algorithm_clearly_beats_least_squares_on_concrete() {
    let splits = standard_splits("concrete");
    let mean = |rmse: &dyn Fn(&Dataset, &Dataset) -> f64| {
        splits.iter().map(|(train, test)| rmse(train, test)).sum::<f64>() / 20.0
    };
    let plane =
        mean(&|train, test| Linear::trainer().fit(train).unwrap().model.score(test).unwrap().rmse);
    println!("least squares: {plane:.2}");
    for (algorithm, damping) in [(ALGORITHMS[0], Damping::Tenfold)]
        .into_iter()
        .chain(ALGORITHMS.map(|algorithm| (algorithm, Damping::GainRatio)))
    {
        let rmse = mean(&|train, test| {
            Mlp::trainer()
                .algorithm(algorithm)
                .damping(damping)
                .fit(train)
                .unwrap()
                .model
                .score(test)
                .unwrap()
                .rmse
        });
        println!("{algorithm}, {damping:?}: {rmse:.2}");
        assert!(rmse < 0.8 * plane && (algorithm != Algorithm::LevenbergMarquardt || rmse < 6.5));
    }
}

#[test]
fn work_that_would_take_many_minutes_is_refused() {
    let data = of_rows(&scattered::<2>(20_000), |_, [a, b]| a * b);
    assert_kind(Mlp::trainer().hidden([900]).fit(&data), emishield::ErrorKind::TooLarge, "epochs");
    let each_row = CrossValidation::leave_one_out();
    assert_kind(
        each_row.run(&Mlp::trainer(), &data),
        emishield::ErrorKind::TooLarge,
        "fewer folds",
    );
    // Least squares has a closed form, and so no refits.
    assert_eq!(each_row.run(&Linear::trainer(), &data).unwrap().folds, 20_000);
}
