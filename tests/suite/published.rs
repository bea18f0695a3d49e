use approx::assert_abs_diff_eq;
use emishield::ndarray::arr2;
use emishield::{ErrorKind, Predict, published};

use crate::support::assert_fails;

/// The inputs, then Eq. 9, Eq. 13 on [0, 1] and Eq. 13 on [-1, 1], computed with 40 digits.
const ERRATA: [([f64; 6], [f64; 3]); 5] = [
    ([0.27, 0.38, 1.05, 52.16, 322.88, 3.37], [-3.247968, -325.006303430, -141.960298312]),
    ([0.7, 0.3, 1.0, 10.0, 625.0, 1.0], [-129.2015, -351.886712060, -141.961049761]),
    ([0.5, 0.5, 1.2, 100.0, 250.0, 5.0], [195.049, 118.684402101, -126.111852831]),
    ([0.5, 0.3, 1.2, 100.0, 250.0, 1.1], [45.558, 32.430943879, -140.648605252]),
    ([4.0, 0.5, 1.0, 3.9, 250.0, 1.5], [27.9692, -351.530720958, -141.961056942]),
];

#[test]
fn the_equations_give_the_reference_values() {
    let models: [&dyn Predict; 3] = [
        &published::cement_linear(),
        &published::cement_network(),
        &published::cement_network_matlab_mapping(),
    ];
    for (row, expected) in ERRATA {
        for (model, expected) in models.iter().zip(expected) {
            assert_abs_diff_eq!(
                model.extrapolate(&arr2(&[row])).unwrap()[0],
                expected,
                epsilon = 1e-9
            );
        }
    }
}

#[test]
fn eq_9_answers_only_for_plausible_results_inside_table_1() {
    let model = published::cement_linear();
    let verdicts =
        ERRATA.map(|(row, _)| model.predict_one(&row).map_err(|error| error.kind()).err());
    assert_eq!(
        verdicts,
        [
            Some(ErrorKind::Declined),
            Some(ErrorKind::Declined),
            Some(ErrorKind::Declined),
            None,
            None
        ]
    );
    assert_fails(model.predict_one(&ERRATA[2].0), &["195.049 dB", "10.2 to 68.13"]);
    assert_fails(
        model.predict_one(&[0.5, 0.3, 1.2, 100.1, 250.0, 1.1]),
        &["thickness_mm", "3.8 to 100"],
    );
}

#[test]
fn eq_13_always_declines_and_gives_its_value() {
    for (row, expected) in ERRATA {
        assert_fails(
            published::cement_network().predict_one(&row),
            &["impossible", &expected[1].to_string()[..5]],
        );
        assert_fails(
            published::cement_network_matlab_mapping().predict(&arr2(&[row])),
            &["impossible"],
        );
    }
}

#[test]
fn models_print_as_the_paper_does() {
    assert!(
        published::cement_linear()
            .to_string()
            .starts_with("se_db = -730.81 + 6.47·fibre_vol_pct + 691.49·water_cement")
    );
    let network = published::cement_network();
    assert!(network.to_string().contains("W2 = [6.062 -0.4057]\nb2 = [-0.516]"));
    assert!(network.source().unwrap().contains("10.3390/s23042084"));
}
