use approx::assert_abs_diff_eq;
use emishield::metrics::{Comparison, Metric, Score};

use crate::support::assert_fails;

#[test]
fn scores_match_numpy() {
    let scores = Comparison { observed: &[3.0, -0.5, 2.0, 7.0], predicted: &[2.5, 0.0, 2.0, 8.0] }
        .scores()
        .unwrap();
    assert_eq!((scores.mse, scores.mae), (0.375, 0.5));
    assert_abs_diff_eq!(scores.mape_percent.unwrap(), 32.738095238, epsilon = 1e-9);
    assert_abs_diff_eq!(scores.pearson_r.unwrap(), 0.984869618, epsilon = 1e-9);
    assert_abs_diff_eq!(scores.r_squared.unwrap(), 0.948608137, epsilon = 1e-9);
}

#[test]
fn mape_is_relative_to_the_observation_and_flagged_near_zero() {
    assert_eq!(
        Score::MapePercent.of(Comparison { observed: &[100.0], predicted: &[50.0] }),
        Some(50.0)
    );
    let at_zero = Comparison { observed: &[0.0, 10.0], predicted: &[1.0, 11.0] }.scores().unwrap();
    assert_eq!((at_zero.rmse, at_zero.mape_percent), (1.0, None));
    assert!(serde_json::to_value(at_zero).unwrap()["mape_percent"].is_null());
    let note = |least| {
        Comparison { observed: &[least, 10.0], predicted: &[1.0, 11.0] }
            .scores()
            .unwrap()
            .to_string()
            .contains("MAPE means little")
    };
    assert_eq!([0.0, 0.04, 5.0].map(note), [true, true, false]);
}

#[test]
fn constant_observations_have_no_correlation() {
    for observed in [[5.0; 3], [0.3, 0.1 + 0.2, 0.3]] {
        let scores =
            Comparison { observed: &observed, predicted: &[5.0, 5.1, 5.0] }.scores().unwrap();
        assert_eq!((scores.pearson_r, scores.r_squared), (None, None));
    }
}

#[test]
fn bad_values_are_errors() {
    assert_fails(Comparison { observed: &[], predicted: &[] }.scores(), &["at least 1"]);
    assert_fails(
        Comparison { observed: &[1.0], predicted: &[1.0, 2.0] }.scores(),
        &["1 observed", "2 predicted"],
    );
    assert_fails(
        Comparison { observed: &[1.0, 2.0], predicted: &[1.0, f64::NAN] }.scores(),
        &["row 2"],
    );
}
