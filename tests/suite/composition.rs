//! What a dependent builds from the crate's parts: wrappers, rows by name, errors as data, and serde.

use std::error::Error as _;
use std::fmt::Debug;
use std::sync::Arc;

use emishield::dataset::Value;
use emishield::design::{Design, Requirement};
use emishield::interval::Calibrated;
use emishield::mapping::MinMax;
use emishield::measurement::{Law, MaterialFit, Sweep};
use emishield::model::{AnyLearner, Domain, Interval, Remap};
use emishield::prelude::*;
use emishield::{ErrorKind, Rule, published};
use proptest::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::support::*;

fn small_table(seed: usize) -> Dataset {
    let rows: Vec<_> = (0..36)
        .map(|row| {
            [1.0 + noise(seed + row / 3), [5.0, 10.0][row / 3 % 2], [1.0, 2.0, 4.0][row % 3]]
        })
        .collect();
    let law = |(row, &[filler, mm, ghz]): (usize, &[f64; 3])| {
        slab_db(6.0.into(), 0.1 + 2.0 * filler, mm, ghz) + 0.2 * noise(seed + 99 + row)
    };
    let schema = Schema::new(["filler_pct", "thickness_mm", "frequency_ghz"], "se_db").unwrap();
    Dataset::from_rows(schema, &rows, &rows.iter().enumerate().map(law).collect::<Vec<_>>())
        .unwrap()
}

/// What a model says of a row inside its data, and of one far outside.
#[derive(Debug, PartialEq)]
struct Answers {
    value: f64,
    interval: Option<Interval>,
    refusal: Option<Rule>,
}

fn answers(model: impl Predict, data: &Dataset) -> Answers {
    let row = data.inputs().row(4).to_vec();
    Answers {
        value: model.predict_one(&row).unwrap(),
        interval: model.predict_interval(&row, 0.8).ok(),
        refusal: model
            .predict_one(&[50.0, 5.0, 2.0])
            .unwrap_err()
            .refusal()
            .map(|refusal| refusal.rule),
    }
}

proptest! {
    #![proptest_config(seeded(2))]

    #[test]
    fn every_wrapper_passes_on_intervals_repeats_and_domains(seed in 0..1000usize, repeat in 1..9u64) {
        let data = small_table(seed);
        let learners = [
            AnyLearner::new(Linear::trainer()),
            AnyLearner::new(Mlp::trainer().hidden([2]).epochs(20)),
            AnyLearner::new(GaussianProcess::trainer()),
            AnyLearner::new(Slab::trainer()),
            AnyLearner::new(Auto::trainer()),
            AnyLearner::new(Conformal::new(Mlp::trainer().hidden([2]).epochs(20))),
        ];
        for learner in learners {
            let model = learner.fit_repeat(&data, repeat).unwrap().model;
            let own = answers(&model, &data);
            prop_assert_eq!(own.refusal, Some(Rule::Range));
            prop_assert_eq!(&answers(Box::new(model.clone()) as Box<dyn Predict>, &data), &own);
            prop_assert_eq!(&answers(Arc::new(model.clone()) as Arc<dyn Predict>, &data), &own);

            let boxed: Box<dyn Fit<Model = Model, Report = String>> = Box::new(Arc::new(&learner));
            let search = Search::new(CrossValidation::k_fold(2), [("only", boxed)]);
            prop_assert_eq!(&search.fit_repeat(&data, repeat).unwrap().model, &model);
            let unchanged = Remap::new(&learner).column("filler_pct", |_| Ok(Unchanged));
            prop_assert_eq!(&answers(unchanged.fit_repeat(&data, repeat).unwrap().model, &data), &own);
            let calibrated = Conformal::new(&learner).folds(2).fit_repeat(&data, repeat).unwrap().model;
            prop_assert_eq!(calibrated.model(), &model);
            let wrapped = answers(calibrated, &data);
            prop_assert!(wrapped.interval.is_some() && (wrapped.value, wrapped.refusal) == (own.value, own.refusal));
        }
    }
}

#[derive(Debug)]
struct Unchanged;

impl emishield::mapping::Mapping for Unchanged {
    fn forward(&self, _: &mut [f64]) {}

    fn inverse(&self, _: &mut [f64]) {}
}

#[test]
fn a_mapped_physical_model_still_answers_for_a_wall_from_a_waveguide() {
    let data = small_table(1)
        .with_fixture(emishield::physics::Fixture::Waveguide { cutoff_hz: 0.5e9 })
        .unwrap();
    let learner =
        Remap::new(Slab::trainer()).column("filler_pct", |values| MinMax::fit(values, 1.0..=2.0));
    let model = learner.fit(&data).unwrap().model;
    assert!(model.predict_interval(&[1.0, 30.0, 2.0], 0.9).is_ok());
    assert_kind(model.predict_one(&[50.0, 5.0, 2.0]), ErrorKind::Declined, "filler_pct = 50");
}

#[test]
fn a_row_by_name_cannot_be_swapped_or_left_short() {
    let schema = dataset(TEXTILE).schema().clone();
    let (ghz, coating, loading) = (
        ("Frequency (GHz)", Value::Number(1.0)),
        ("coating", Value::Level("b")),
        ("ni_cu_pct", Value::Number(15.0)),
    );
    assert_eq!(schema.row([ghz, coating, loading]).unwrap(), [15.0, 2.0, 1.0]);
    assert_kind(schema.row([ghz, coating]), ErrorKind::InvalidData, "ni_cu_pct");
    assert_kind(schema.row([ghz, coating, loading, ghz]), ErrorKind::InvalidData, "frequency_ghz");
    assert_kind(schema.row([("humidity", 1.0)]), ErrorKind::InvalidSetting, "humidity");
    assert_kind(schema.row([("frequency_mhz", 1.0)]), ErrorKind::InvalidSetting, "MHz");
    assert_kind(schema.row([("coating", 1.0)]), ErrorKind::InvalidData, "coating");
    assert_kind(schema.row([("coating", "Z")]), ErrorKind::Declined, "`Z`");
    assert_kind(schema.row([("ni_cu_pct", f64::NAN)]), ErrorKind::InvalidData, "ni_cu_pct");
}

#[test]
fn errors_hold_their_refusal_and_their_source() {
    let model = Linear::trainer()
        .fit(&of_rows(&[[10.0], [12.0], [98.0], [100.0]], |_, [x]| x))
        .unwrap()
        .model;
    let error = model.predict(&emishield::ndarray::array![[11.0], [50.0]]).unwrap_err();
    let gap = error.refusal().unwrap();
    assert_eq!((gap.rule, &*gap.column, gap.value), (Rule::Gap, "x1", 50.0));
    assert!(gap.range.contains(&20.0) && !gap.range.contains(&12.0));
    let impossible =
        published::cement_linear().predict_one(&[0.7, 0.3, 1.0, 10.0, 625.0, 1.0]).unwrap_err();
    assert_eq!(
        impossible.refusal().map(|own| (own.rule, own.range.clone())),
        Some((Rule::Result, 10.2..=68.13))
    );

    let missing = Table::read("no/such.csv").unwrap_err();
    assert_eq!(
        missing.source().unwrap().downcast_ref::<std::io::Error>().unwrap().kind(),
        std::io::ErrorKind::NotFound
    );
}

/// Asserts that a value comes back from JSON, and does not once the part at `pointer` is `spoilt`.
#[track_caller]
fn assert_comes_back<T: Serialize + DeserializeOwned + PartialEq + Debug>(
    value: &T,
    pointer: &str,
    spoilt: serde_json::Value,
) {
    let mut json: serde_json::Value =
        serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap();
    assert_eq!(&T::deserialize(&json).unwrap(), value);
    *json.pointer_mut(pointer).unwrap() = spoilt;
    assert!(T::deserialize(&json).is_err());
}

#[test]
fn each_kind_of_value_comes_back_through_its_checks() {
    let data = small_table(3);
    assert_comes_back(data.schema(), "/thickness", json!(9));
    assert_comes_back::<Domain>(&Domain::learn(&data).unwrap(), "/ranges/0", json!([2.0, 1.0]));
    assert_comes_back(
        &Linear::trainer().fit(&data).unwrap().model,
        "/model/linear/intercept",
        json!(0.0),
    );
    assert_comes_back(&Mlp::trainer().fit(&data).unwrap().model, "/version", json!(99));
    assert_comes_back(
        &GaussianProcess::trainer().fit(&data).unwrap().model,
        "/checksum",
        json!(""),
    );
    let auto = Auto::trainer().fit(&data).unwrap().model;
    assert_comes_back(&auto, "/format", json!(""));
    assert_comes_back(auto.slab().unwrap(), "/format", json!(""));
    assert!(serde_json::from_str::<Linear>(&serde_json::to_string(&auto).unwrap()).is_err());

    let calibrated: Calibrated<Linear> =
        Conformal::new(Linear::trainer()).fit(&data).unwrap().model;
    assert_comes_back(&calibrated, "/calibration/quantiles", json!([]));
    assert_comes_back(&auto.predict_interval(&[1.0, 5.0, 2.0], 0.9).unwrap(), "/lower", json!(1e3));
    let design: Design =
        Requirement::new(5.0, "filler_pct").band_hz(1e9..=2e9).solve(&calibrated).unwrap();
    assert_comes_back(&design, "/worst_db", json!(1.0));

    let ghz: Vec<_> = (1..=20).map(f64::from).collect();
    let se_db: Vec<_> = ghz.iter().map(|&ghz| slab_db(6.0.into(), 1.0, 10.0, ghz)).collect();
    let sweep = Sweep::new(&ghz.iter().map(|ghz| ghz * 1e9).collect::<Vec<_>>(), &se_db).unwrap();
    assert_comes_back(&sweep, "/points/0/frequency_hz", json!(-1.0));
    let material = MaterialFit::new(Law::Conductive, 0.01).fit(&sweep).unwrap();
    assert_comes_back(&material.extrapolating(), "/law", json!("debye"));
}

#[test]
fn the_simulated_tables_follow_their_stated_laws() {
    let rms_miss = |data: Dataset, law: &dyn Fn(&[f64]) -> f64| {
        let misses = data
            .inputs()
            .rows()
            .into_iter()
            .zip(data.targets())
            .map(|(row, se_db)| se_db - law(&row.to_vec()))
            .collect::<Vec<_>>();
        (misses.iter().map(|miss| miss * miss).sum::<f64>() / misses.len() as f64).sqrt()
    };
    assert!(rms_miss(dataset(MORTAR), &|row| mortar_law(row.try_into().unwrap())) < 0.55);
    let textile = |row: &[f64]| {
        let resistance_ohm = (8.7 + 195.0 * (-row[0] / 2.82).exp())
            * [1.0, 1.48, 1.24, 1.15, 1.12, 0.83][row[1] as usize];
        20.0 * (1.0 + 376.73 / (2.0 * resistance_ohm)).log10()
    };
    assert!(rms_miss(dataset(TEXTILE), &textile) < 0.3);
}
