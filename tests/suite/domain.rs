use std::sync::LazyLock;

use emishield::ndarray::{Array2, arr2};
use emishield::prelude::*;
use proptest::prelude::*;

use crate::support::*;

const ORDINARY: [f64; 6] = [0.7, 0.4, 1.0, 20.0, 625.0, 1.5];

fn changed(input: usize, value: f64) -> [f64; 6] {
    std::array::from_fn(|i| if i == input { value } else { ORDINARY[i] })
}

#[test]
fn inputs_past_the_margin_are_declined_by_name_and_can_be_extrapolated() {
    let model = Mlp::trainer().fit(&dataset(MORTAR)).unwrap().model;
    assert!(model.predict_one(&changed(3, 31.0)).is_ok());
    assert_fails(
        model.predict_one(&changed(3, 30_000.0)),
        &["thickness_mm = 30000 mm", "3.2 to 31.3 mm"],
    );
    assert_fails(model.predict_one(&changed(5, 0.0)), &["frequency_ghz"]);
    assert!(model.extrapolate(&arr2(&[changed(3, 30_000.0)])).is_ok());
}

#[test]
fn bad_rows_are_named_by_every_call() {
    let model = Mlp::trainer().fit(&dataset(MORTAR)).unwrap().model;
    for value in [f64::NAN, f64::INFINITY] {
        let mut rows = arr2(&[ORDINARY; 700]);
        rows[[650, 1]] = value;
        assert_fails(model.predict(&rows), &["row 651", "water_cement"]);
        assert_fails(model.extrapolate(&rows), &["row 651", "water_cement"]);
        assert_fails(
            model.predict_each(&rows).unwrap().swap_remove(650),
            &["water_cement", "finite"],
        );
    }
    assert_fails(model.predict_one(&[1.0]), &["1 values", "6 inputs"]);
    assert_fails(model.predict(&Array2::zeros((2, 0))), &["0 values"]);
    assert!(model.predict(&Array2::zeros((0, 6))).unwrap().is_empty());
}

#[test]
fn a_gap_in_thickness_is_declined_unless_physics_bridges_it() {
    let data = dataset(MORTAR);
    let (ends, _) = partition(&data, |row| [10.0, 20.0].contains(&data.inputs()[[row, 3]]));
    assert_fails(
        Mlp::trainer().fit(&ends).unwrap().model.predict_one(&changed(3, 17.0)),
        &["thickness_mm = 17 mm", "gap"],
    );
    let bridged = Slab::trainer().fit(&ends).unwrap().model.predict_one(&changed(3, 17.0)).unwrap();
    approx::assert_abs_diff_eq!(bridged, mortar_law(changed(3, 17.0)), epsilon = 1.0);
}

#[test]
fn values_never_seen_together_are_declined() {
    let rows: Vec<_> =
        scattered::<3>(400).into_iter().filter(|[a, b, _]| a.min(*b) < -0.5).collect();
    let model = Linear::trainer().fit(&of_rows(&rows, |_, [a, b, c]| a - b + c)).unwrap().model;
    assert!(model.predict_one(&[0.9, -0.9, 0.0]).is_ok());
    assert_fails(model.predict_one(&[0.9, 0.9, 0.0]), &["x1 = 0.9", "together with x2 = 0.9"]);
}

#[test]
fn an_unseen_level_is_declined_with_the_known_ones() {
    let data = dataset(TEXTILE);
    let model = Mlp::trainer()
        .fit(&partition(&data, |row| data.inputs()[[row, 1]] == 5.0).0)
        .unwrap()
        .model;
    assert_fails(
        model.predict_one(&[10.0, 5.0, 1.0]),
        &["coating = E", "`none`, `A`, `B`, `C`, `D`"],
    );
    let table = Table::parse("ni_cu_pct,coating,frequency_ghz\n10, b ,1\n10,TEOS,1\n").unwrap();
    let mut answers = table.predict(&model).unwrap();
    answers.extrapolate();
    assert_eq!(answers.rows()[0].value, model.predict_one(&[10.0, 2.0, 1.0]).ok());
    assert_fails(
        answers.rows()[1].declined.clone().map_or(Ok(()), Err),
        &["`TEOS`", "`none`, `A`"],
    );
    assert_eq!(answers.rows()[1].value, None);
}

#[test]
fn scoring_drops_no_row_and_converts_units() {
    let data = dataset(MORTAR);
    let model = Linear::trainer()
        .fit(&partition(&data, |row| data.inputs()[[row, 3]] > 10.0).0)
        .unwrap()
        .model;
    let scores = model.score(&data).unwrap();
    assert_eq!(scores.rows, 480);
    let mut inputs = data.inputs().to_owned();
    inputs.column_mut(5).mapv_inplace(|ghz| ghz * 1e3);
    let schema = Schema::new(
        data.schema().inputs()[..5].iter().cloned().chain(["Freq [MHz]".into()]),
        "SE (dB)",
    )
    .unwrap();
    approx::assert_relative_eq!(
        model
            .score(&Dataset::new(schema, inputs, data.targets().to_owned()).unwrap())
            .unwrap()
            .rmse,
        scores.rmse,
        max_relative = 1e-12
    );
}

static MODELS: LazyLock<[Linear; 2]> = LazyLock::new(|| {
    let bent: Vec<_> = scattered::<3>(90)
        .into_iter()
        .map(|[a, b, c]| [a, 0.7 * a + 0.3 * b, c.signum() * c.abs().powf(0.1)])
        .collect();
    [scattered(900), bent]
        .map(|rows| Linear::trainer().fit(&of_rows(&rows, |_, [a, b, c]| a + b + c)).unwrap().model)
});

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_batch_and_a_single_row_get_the_same_verdict(row in [-1.2..1.2, -1.2..1.2, -1.2..1.2], place in 0..70usize, which in 0..2usize) {
        let (model, mut rows) = (&MODELS[which], vec![[0.1, 0.1, 0.95]; 70]);
        rows[place] = row;
        prop_assert_eq!(model.predict(&arr2(&rows)).ok().map(|values| values[place]), model.predict_one(&row).ok());
        prop_assert_eq!(&model.predict_each(&arr2(&rows)).unwrap()[place], &model.predict_one(&row));
    }

    #[test]
    fn every_training_row_is_inside(rows in prop::collection::vec([-1e3..1e3, 0.0..1e-3, 1e9..1e10], 4..80)) {
        let data = of_rows(&rows, |_, [a, ..]| a);
        prop_assert!(Linear::trainer().fit(&data).unwrap().model.predict(&data.inputs()).is_ok());
    }
}

#[test]
#[ignore = "needs EMISHIELD_DATA"]
fn concrete_with_every_ingredient_at_its_maximum_is_declined() {
    let data = uci("concrete");
    let mut row: Vec<_> =
        data.summary().columns[..8].iter().map(|column| column.max.unwrap()).collect();
    let model = Mlp::trainer().fit(&data).unwrap().model;
    for age in [365.0, 28.0] {
        row[7] = age;
        assert_eq!(model.predict_one(&row).unwrap_err().kind(), emishield::ErrorKind::Declined);
    }
}
