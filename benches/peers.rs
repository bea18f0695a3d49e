//! The work that other tools were timed on, from the same data and weights.

mod common;

use std::hint::black_box;
use std::time::Instant;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use emishield::dataset::Grouping;
use emishield::prelude::*;

/// Rows, sizes from the inputs on, and the MSE that the peers reach after 50 epochs.
const SHAPES: [(usize, &[usize], f64); 6] = [
    (242, &[6, 2], 0.010925),
    (242, &[6, 10], 0.003982),
    (1008, &[2, 10], 0.003330),
    (1030, &[8, 20], 0.002485),
    (10_000, &[8, 20, 10], 0.003119),
    (100_000, &[8, 20], 0.003342),
];

/// A whole fit, checks and domain included, over its 50 epochs.
fn lm_epoch(c: &mut Criterion) {
    let mut group = c.benchmark_group("lm-epoch");
    group.sampling_mode(SamplingMode::Flat);
    for (rows, sizes, mse) in SHAPES {
        let (data, trainer) = (common::synthetic(rows, sizes[0]), common::peer_trainer(sizes));
        let shape = sizes.iter().map(usize::to_string).collect::<Vec<_>>().join("-");
        for threads in [1, 2] {
            let pool = common::threads(threads);
            group.bench_function(format!("{rows}x{shape}/{threads} threads"), |b| {
                b.iter_custom(|fits| {
                    pool.install(|| {
                        let started = Instant::now();
                        for _ in 0..fits {
                            let report = trainer.fit(&data).unwrap().report;
                            approx::assert_abs_diff_eq!(
                                report.history[50].training_mse,
                                mse,
                                epsilon = 1e-6
                            );
                        }
                        started.elapsed() / 50
                    })
                });
            });
        }
    }
}

/// The cement paper's search is ten repeats of this one, so its time is multiplied by ten.
fn search(c: &mut Criterion) {
    let candidates = (1..=10).map(|neurons| (neurons, common::peer_trainer(&[6, neurons])));
    let search = Search::new(CrossValidation::leave_one_out().grouping(Grouping::Row), candidates);
    let (data, pool) = (common::synthetic(242, 6), common::threads(2));
    c.benchmark_group("search").sampling_mode(SamplingMode::Flat).bench_function(
        "24200 fits/2 threads",
        |b| {
            b.iter_custom(|repeats| {
                let started = Instant::now();
                (0..repeats).for_each(|_| drop(pool.install(|| search.fit(&data).unwrap())));
                started.elapsed() * 10
            });
        },
    );
}

fn predict(c: &mut Criterion) {
    let data = common::synthetic(1_000_000, 6);
    let row = data.inputs().row(0).to_vec();
    for neurons in [2, 10] {
        let model = common::peer_predictor(neurons);
        c.bench_function(&format!("predict/1000000x6-{neurons}"), |b| {
            b.iter(|| model.predict(&data.inputs()).unwrap())
        });
        c.bench_function(&format!("predict/one row 6-{neurons}"), |b| {
            b.iter(|| black_box(&model).predict_one(black_box(&row)).unwrap())
        });
    }
}

fn ols(c: &mut Criterion) {
    for rows in [346, 1_000_000] {
        let data = common::synthetic(rows, 6);
        c.bench_function(&format!("ols/{rows}x6"), |b| {
            b.iter(|| Linear::trainer().fit(&data).unwrap())
        });
    }
}

criterion_group! { name = benches; config = common::criterion(); targets = lm_epoch, search, predict, ols }
criterion_main!(benches);
