use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use approx::assert_abs_diff_eq;
use emishield::dataset::Grouping;
use emishield::linear::LinearReport;
use emishield::metrics::Score;
use emishield::prelude::*;
use emishield::study::Study;
use emishield::{Error, ErrorKind, Result};

use crate::support::*;

/// Least squares without its closed form. It fails if a target of -1 is missing from training.
struct BruteForce {
    needs_marker: bool,
}

impl Fit for BruteForce {
    type Model = Linear;
    type Report = LinearReport;

    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<Linear, LinearReport>> {
        if self.needs_marker && !samples.targets().iter().any(|&target| target == -1.0) {
            return Err(Error::new(ErrorKind::Numerical, "the marker is missing"));
        }
        Linear::trainer().fit(samples)
    }
}

#[test]
fn leave_one_out_of_the_mean_pools_before_it_scores() {
    let data = of_rows(&[[0.0]; 3], |row, _| [1.0, 2.0, 6.0][row]);
    let report = CrossValidation::leave_one_out()
        .grouping(Grouping::Row)
        .run(&Linear::trainer(), &data)
        .unwrap();
    let predicted: Vec<_> = report.predicted[0].iter().flatten().copied().collect();
    assert_abs_diff_eq!(&predicted[..], &[4.0, 3.5, 1.5][..], epsilon = 1e-12);
    assert_abs_diff_eq!(report.scores.unwrap().rmse, 3.2404, epsilon = 5e-5);
    assert_abs_diff_eq!(report.score(&Score::RSquared).unwrap(), -1.25, epsilon = 1e-12);
}

#[test]
fn the_closed_form_equals_brute_force() {
    for data in [
        dataset(MORTAR),
        dataset(TEXTILE).select_rows(&(0..1440).step_by(7).collect::<Vec<_>>()).unwrap(),
    ] {
        assert!(
            Linear::trainer()
                .held_out(&data, &[vec![0], vec![1, 2, 3]])
                .iter()
                .all(Option::is_some)
        );
        for scheme in [
            CrossValidation::leave_one_out(),
            CrossValidation::leave_one_out().grouping(Grouping::Row),
            CrossValidation::k_fold(4).repeats(2),
        ] {
            let values = |report: Result<emishield::validation::CrossValidationReport>| {
                report
                    .unwrap()
                    .predicted
                    .concat()
                    .into_iter()
                    .map(Option::unwrap)
                    .collect::<Vec<_>>()
            };
            assert_abs_diff_eq!(
                &values(scheme.run(&Linear::trainer(), &data))[..],
                &values(scheme.run(&BruteForce { needs_marker: false }, &data))[..],
                epsilon = 1e-9
            );
        }
    }
}

/// If a held-out row reached the fold's mapping, stopping or weights, changing it would change what
/// the fold predicts for the other rows that it holds out.
#[test]
fn no_held_out_row_reaches_its_fold() {
    let data = dataset(MORTAR);
    let (mut inputs, mut targets) = (data.inputs().to_owned(), data.targets().to_owned());
    inputs.row_mut(0).mapv_inplace(|value| value * 1e3);
    targets.iter_mut().take(12).for_each(|target| *target = 1e4);
    let poisoned = Dataset::new(data.schema().clone(), inputs, targets)
        .unwrap()
        .with_groups(data.specimens())
        .unwrap();

    let [clean, dirty] = [data, poisoned].map(|data| {
        let by_specimen = CrossValidation::k_fold(5).grouping(Grouping::Specimen);
        by_specimen.run(&Mlp::trainer(), &data).unwrap().predicted.remove(0)
    });
    let unchanged: Vec<_> = (1..480).filter(|&row| clean[row] == dirty[row]).collect();
    assert_eq!(
        (unchanged.len(), &unchanged[..11]),
        (480 / 5 - 1, &(1..12).collect::<Vec<_>>()[..])
    );
}

#[test]
fn validation_rows_do_not_reach_the_mappings() {
    let data = of_rows(&[[1.0], [2.0], [3.0], [50.0]], |_, [x]| x);
    let split = emishield::dataset::Split::new(&data, [vec![0, 1, 2], vec![3], vec![]]).unwrap();
    let model = Mlp::trainer().fit_split(&split).unwrap().model;
    assert_eq!(
        [model.input_mappings()[0].1.from_range(), model.target_mapping().from_range()],
        [1.0..=3.0, 1.0..=3.0]
    );
}

#[test]
fn a_fold_that_loses_a_column_says_so() {
    let data = dataset("fibre,sand_cement,y\n1,1,2\n2,1,4\n3,1,6\n4,1,8.5\n5,1.2,9\n");
    let scheme = CrossValidation::leave_one_out();
    for report in [
        scheme.run(&Linear::trainer(), &data).unwrap(),
        scheme.run(&Mlp::trainer(), &data).unwrap(),
    ] {
        assert_eq!(
            (report.scores.unwrap().rows, report.notes.len(), report.notes[0].first_row),
            (5, 1, 4)
        );
        assert!(report.to_string().contains("lost the column `sand_cement`"));
    }
}

#[test]
fn a_failed_fold_is_reported_and_leaves_no_score() {
    let data = of_rows(&scattered::<1>(6), |row, _| row as f64 - 1.0);
    let report =
        CrossValidation::leave_one_out().run(&BruteForce { needs_marker: true }, &data).unwrap();
    assert_eq!((report.scores, report.failures.len(), report.predicted[0][0]), (None, 1, None));
    assert!(report.to_string().contains("from row 1: the marker is missing"));

    let search = Search::new(
        CrossValidation::leave_one_out(),
        [true, false].map(|needs_marker| (needs_marker, BruteForce { needs_marker })),
    );
    let report = search.fit(&data).unwrap().report;
    assert!(report.winner == 1 && report.to_string().contains("true failed"));
    assert_fails(CrossValidation::k_fold(7).run(&Linear::trainer(), &data), &["at least 7 mixes"]);
    assert_fails(
        CrossValidation::k_fold(2).run(&Mlp::trainer().hidden([0]), &data),
        &["every fold failed", "neuron"],
    );
}

#[test]
fn repeats_differ_and_threads_do_not() {
    let run = || {
        CrossValidation::leave_one_out()
            .repeats(2)
            .run(&Mlp::trainer().hidden([3]).epochs(10), &dataset(MORTAR))
            .unwrap()
    };
    let [one, two, eight] = [1, 2, 8].map(|threads| on_threads(threads, run));
    assert!(one == two && one == eight);
    assert_ne!(one.predicted[0], one.predicted[1]);
}

#[test]
fn a_watcher_sees_every_fold_and_can_cancel() {
    let (data, calls) = (dataset(MORTAR), Arc::new(AtomicUsize::new(0)));
    let seen = calls.clone();
    let counting = CrossValidation::k_fold(4).repeats(3).watch(move |progress| {
        seen.fetch_add(progress.total, Ordering::Relaxed);
        Continue(())
    });
    assert!(counting.run(&Linear::trainer(), &data).is_ok());
    assert_eq!(calls.load(Ordering::Relaxed), 12 * 12);
    let cancelled =
        CrossValidation::leave_one_out().watch(|_| Break(())).run(&Mlp::trainer(), &data);
    assert_eq!(cancelled.unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(
        Auto::trainer().watch(|_| Break(())).fit(&data).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
}

#[test]
fn the_textile_study_shows_how_a_row_wise_split_flatters() {
    let data = dataset(TEXTILE).select_rows(&(0..1440).step_by(5).collect::<Vec<_>>()).unwrap();
    let report = Study::textile().run(&data).unwrap();
    assert_eq!((report.search.candidates.len(), report.network.schema().inputs().len()), (32, 2));
    let rmse = |name: &str| report.scores.iter().find(|(own, _)| own == name).unwrap().1.rmse;
    assert!(rmse("network, unseen specimens") > 2.0 * rmse("network, test rows"));
    assert_eq!(serde_json::to_value(&report).unwrap()["search"]["candidates"][0]["name"], "LM 10");
    assert!(
        emishield::plot::study(&report, &data)
            .unwrap()
            .iter()
            .all(|(_, figure)| roxmltree::Document::parse(&figure.to_svg().unwrap()).is_ok())
    );
}

#[test]
fn the_textile_search_never_sees_the_test_rows() {
    let data = dataset(TEXTILE).select_rows(&(0..1440).step_by(24).collect::<Vec<_>>()).unwrap();
    let clean = Study::textile().run(&data).unwrap();
    let mut targets = data.targets().to_owned();
    clean.split.positions[2].iter().for_each(|&row| targets[row] += 100.0);
    let poisoned = Dataset::new(data.schema().clone(), data.inputs().to_owned(), targets).unwrap();
    assert_eq!(Study::textile().run(&poisoned).unwrap().search.candidates, clean.search.candidates);
    assert_eq!(clean.search.candidates[0].scores.unwrap().rows, clean.split.validation.len());
}

#[test]
fn each_repeat_of_a_search_has_its_own_random_numbers() {
    let search =
        Search::new(CrossValidation::k_fold(2), [("only", Mlp::trainer().hidden([2]).epochs(5))]);
    let report = CrossValidation::leave_one_out()
        .repeats(2)
        .run(&search, &of_rows(&scattered::<1>(8), |row, _| noise(row)))
        .unwrap();
    assert_ne!(report.predicted[0], report.predicted[1]);
}
