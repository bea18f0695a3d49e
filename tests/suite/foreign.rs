//! Each public trait, implemented from outside, and run through the crate's machinery.

use std::fmt::Debug;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use approx::assert_abs_diff_eq;
use emishield::Result;
use emishield::design::Requirement;
use emishield::explain::Importance;
use emishield::linalg::{LinearSolver, PureRust};
use emishield::mapping::Mapping;
use emishield::metrics::{Comparison, Metric};
use emishield::model::{Domain, Remap};
use emishield::ndarray::{Array2, ArrayRef2, ArrayView1, ArrayView2, s};
use emishield::physics::{Layer, Permittivity, Relative, Stack};
use emishield::prelude::*;

use crate::support::{assert_fails, noise};

/// Simulated readings, a column to each, with the SE last. SE is about 4·√thickness.
struct Logbook {
    schema: Schema,
    columns: Array2<f64>,
}

impl Logbook {
    fn new() -> Self {
        let reading = |(field, n): (usize, usize)| {
            [1.0 + n as f64, noise(n + 99), 4.0 * (1.0 + n as f64).sqrt() + 0.3 * noise(n)][field]
        };
        Self {
            schema: Schema::new(["thickness_mm", "humidity"], "se_db").unwrap(),
            columns: Array2::from_shape_fn((3, 60), reading),
        }
    }
}

impl Samples for Logbook {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn inputs(&self) -> ArrayView2<'_, f64> {
        self.columns.slice(s![..2, ..]).reversed_axes()
    }

    fn targets(&self) -> ArrayView1<'_, f64> {
        self.columns.row(2)
    }
}

#[derive(Debug)]
struct Root;

impl Mapping for Root {
    fn forward(&self, values: &mut [f64]) {
        values.iter_mut().for_each(|value| *value = value.sqrt());
    }

    fn inverse(&self, values: &mut [f64]) {
        values.iter_mut().for_each(|value| *value *= *value);
    }
}

#[derive(Debug)]
struct WorstError;

impl Metric for WorstError {
    fn name(&self) -> &str {
        "worst error"
    }

    fn of(&self, values: Comparison<'_>) -> Option<f64> {
        values.observed.iter().zip(values.predicted).map(|(o, p)| (o - p).abs()).reduce(f64::max)
    }
}

/// Learns SE = slope·(first input)^power.
struct PowerLaw(f64);

#[derive(Debug)]
struct Curve {
    schema: Schema,
    domain: Domain,
    power: f64,
    slope: f64,
}

impl Fit for PowerLaw {
    type Model = Curve;
    type Report = ();

    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<Curve, ()>> {
        let (domain, x) = (Domain::learn(samples)?, samples.inputs().column(0).powf(self.0));
        Ok(Fitted {
            model: Curve {
                schema: samples.schema().clone(),
                domain,
                power: self.0,
                slope: x.dot(&samples.targets()) / x.dot(&x),
            },
            report: (),
        })
    }
}

impl Predict for Curve {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn domain(&self) -> &Domain {
        &self.domain
    }

    fn evaluate(&self, rows: &[f64], values: &mut [f64]) {
        rows.chunks_exact(2)
            .zip(values)
            .for_each(|(row, value)| *value = self.slope * row[0].powf(self.power));
    }
}

/// Counts its calls, and refuses every third solve, as a failed factorisation would.
#[derive(Debug)]
struct Unreliable(&'static AtomicUsize);

impl LinearSolver for Unreliable {
    fn update_qr(&self, r: &mut ArrayRef2<f64>, rows: &mut ArrayRef2<f64>) -> Result<()> {
        self.0.fetch_add(1, Relaxed);
        PureRust.update_qr(r, rows)
    }

    fn solve(&self, matrix: &ArrayRef2<f64>, shift: &[f64], values: &mut [f64]) -> Result<()> {
        let fails = self.0.fetch_add(1, Relaxed).is_multiple_of(3);
        PureRust.solve(matrix, if fails { &[] } else { shift }, values)
    }

    fn inverse_diagonal(
        &self,
        matrix: &ArrayRef2<f64>,
        shift: &[f64],
        diagonal: &mut [f64],
    ) -> Result<()> {
        PureRust.inverse_diagonal(matrix, shift, diagonal)
    }
}

#[derive(Debug)]
struct Amplifier;

impl Permittivity for Amplifier {
    fn at(&self, frequency_hz: f64) -> Result<Relative> {
        Ok(Relative { real: 1.0, loss: 1.0 - frequency_hz / 1e9 })
    }
}

#[test]
fn a_foreign_learner_is_searched_calibrated_explained_and_inverted() {
    let data = Logbook::new();
    let search = Search::new(
        CrossValidation::k_fold(5),
        [0.25, 0.5, 1.0].map(|power| (power, PowerLaw(power))),
    )
    .metric(WorstError);
    let Fitted { model, report } = Conformal::new(search).fit(&data).unwrap();
    assert_eq!((report.training.winner, report.training.metric.as_str()), (1, "worst error"));
    assert_abs_diff_eq!(model.model().slope, 4.0, epsilon = 0.02);
    assert_eq!(Importance::of(&model, &data, 0).unwrap().inputs[1].rmse_increase, 0.0);

    // 20 dB takes 25 mm, and a little more to cover the noise of ±0.3 dB.
    let design = Requirement::new(20.0, "thickness_mm").fix("humidity", 0.0).solve(&model).unwrap();
    assert!(design.is_met && (25.3..26.2).contains(&design.cost), "{design}");
}

#[test]
fn a_foreign_mapping_and_solver_serve_the_crates_learners() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let (data, trainer) = (Logbook::new(), Linear::trainer().solver(Unreliable(&CALLS)));
    let report = CrossValidation::leave_one_out()
        .run(&Remap::new(trainer).column("thickness", |_| Ok(Root)), &data)
        .unwrap();
    assert!(report.score(&WorstError).unwrap() < 0.4);
    assert_eq!(CALLS.load(Relaxed), 60);

    let network = Mlp::trainer()
        .hidden([3])
        .validation_share(0.0)
        .epochs(40)
        .solver(Unreliable(&CALLS))
        .fit(&data)
        .unwrap()
        .model;
    assert!(network.score(&data).unwrap().rmse < 0.5 && CALLS.load(Relaxed) > 80);
}

#[test]
fn foreign_values_are_checked() {
    let mut data = Logbook::new();
    data.columns[[1, 41]] = f64::NAN;
    assert_fails(Mlp::trainer().fit(&data), &["row 42", "humidity"]);
    assert_fails(Linear::trainer().fit(&data), &["row 42", "humidity"]);
    let stack = Stack::new([Layer::slab(0.1, Amplifier)]);
    assert_abs_diff_eq!(stack.se_db(1e9).unwrap(), 0.0, epsilon = 1e-12);
    assert_fails(stack.se_db(2e9), &["gain"]);
}

#[test]
fn public_types_can_be_shared_cloned_and_printed() {
    use emishield::*;
    fn assert_usual<T: Send + Sync + Clone + Debug>() {}
    fn assert_report<T: Send + Sync + Clone + Debug + std::fmt::Display + serde::Serialize>() {}

    assert_usual::<(
        Error,
        Dataset,
        Table,
        Model,
        Domain,
        Stack,
        Splitter,
        dataset::Split,
        plot::Figure,
        measurement::Sweep,
    )>();
    assert_usual::<(
        mlp::MlpTrainer,
        linear::LinearTrainer,
        slab::SlabTrainer,
        auto::AutoTrainer,
        study::Study,
        measurement::MaterialFit,
    )>();
    assert_usual::<(
        Requirement,
        Search<Conformal<Remap<mlp::MlpTrainer>>>,
        io::Touchstone,
        io::MatlabNetwork,
        io::Selection,
        io::Predictions,
    )>();
    assert_report::<interval::ConformalReport<validation::SearchReport<mlp::MlpReport>>>();
    assert_report::<linear::LinearReport>();
    assert_report::<slab::SlabReport>();
    assert_report::<auto::AutoReport>();
    assert_report::<study::StudyReport>();
    assert_report::<validation::CrossValidationReport>();
    assert_report::<design::Design>();
    assert_report::<measurement::Material>();
    assert_report::<Importance>();
}
