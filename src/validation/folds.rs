//! The one loop that holds rows out and predicts them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::Progress;
use crate::Result;
use crate::dataset::{Dataset, Grouping, Samples, count_labels, rows_by_label};
use crate::error::ensure;
use crate::model::Estimates;
use crate::util::parallel;
use crate::util::random::Random;
use crate::util::watch::Watcher;

/// Deals groups of rows at random into `count` folds, each with its rows in order.
pub(super) fn deal(groups: &[Vec<usize>], count: usize, random: &mut Random) -> Vec<Vec<usize>> {
    let mut folds = vec![Vec::new(); count];
    for (turn, group) in random.permutation(groups.len()).into_iter().enumerate() {
        folds[turn % count].extend(&groups[group]);
    }
    folds.iter_mut().for_each(|fold| fold.sort_unstable());
    folds
}

/// One turn of cross-validation.
pub(crate) struct Fold<'a> {
    /// From 0.
    pub(crate) number: usize,
    data: &'a Dataset,
    held_out: &'a [usize],
}

impl Fold<'_> {
    pub(crate) fn train(&self) -> Dataset {
        let mut held_out = self.held_out.iter().peekable();
        let kept: Vec<_> =
            (0..self.data.len()).filter(|row| held_out.next_if_eq(&row).is_none()).collect();
        self.data.subset(&kept)
    }

    pub(crate) fn test(&self) -> Dataset {
        self.data.subset(self.held_out)
    }
}

/// Runs `work` for each of so many learners on each fold, in parallel, and tells the watcher of each
/// that ends. The results are by learner, then by fold.
pub(super) fn hold_out<T: Send>(
    data: &Dataset,
    folds: &[Vec<usize>],
    learners: usize,
    watcher: &Watcher<Progress>,
    work: impl Fn(usize, Fold<'_>) -> T + Send + Sync,
) -> Result<Vec<Vec<T>>> {
    let total = learners * folds.len();
    let done = AtomicUsize::new(0);
    let cancelled = AtomicBool::new(false);
    let outcomes = parallel::map(total, |task| {
        if cancelled.load(Relaxed) {
            return None;
        }
        let number = task % folds.len();
        let outcome = work(task / folds.len(), Fold { number, data, held_out: &folds[number] });
        let progress = Progress { done: done.fetch_add(1, Relaxed) + 1, total };
        cancelled.fetch_or(watcher.cancels(&progress), Relaxed);
        Some(outcome)
    });
    ensure!(
        !cancelled.into_inner(),
        Cancelled,
        "cross-validation was cancelled after {} of {total} folds",
        done.into_inner()
    );
    let mut outcomes = outcomes.into_iter().flatten();
    Ok((0..learners).map(|_| outcomes.by_ref().take(folds.len()).collect()).collect())
}

/// Folds that hold out every row once.
pub(crate) struct Folds<'a> {
    pub(crate) data: &'a Dataset,
    pub(crate) grouping: Grouping,
    /// Each row's group.
    pub(crate) labels: Vec<usize>,
    /// Each fold's rows.
    pub(crate) rows: Vec<Vec<usize>>,
}

impl<'a> Folds<'a> {
    /// At most `most` folds.
    pub(crate) fn new(
        data: &'a Dataset,
        grouping: Grouping,
        most: usize,
        seed: u64,
    ) -> Result<Self> {
        let labels = grouping.labels(data);
        let groups = rows_by_label(&labels);
        super::cross::check_folds(most.min(groups.len().max(2)), groups.len(), grouping)?;
        let rows = deal(&groups, most.min(groups.len()), &mut Random::new(seed, 0));
        Ok(Self { data, grouping, labels, rows })
    }

    /// The number of groups.
    pub(crate) fn groups(&self) -> usize {
        count_labels(&self.labels)
    }

    /// Each row's estimate, from the fold that held it out.
    pub(crate) fn predict(
        &self,
        watcher: &Watcher<Progress>,
        estimate: impl Fn(Fold<'_>) -> Result<Estimates> + Send + Sync,
    ) -> Result<Estimates> {
        let by_fold =
            hold_out(self.data, &self.rows, 1, watcher, |_, fold| estimate(fold))?.swap_remove(0);
        let mut all = Estimates::zeros(self.data.len());
        for (number, (rows, outcome)) in (1..).zip(self.rows.iter().zip(by_fold)) {
            let own = outcome.map_err(|error| error.at(format_args!("fold {number}")))?;
            ensure!(
                own.values.iter().all(|value| value.abs() < 1e140),
                Numerical,
                "fold {number}: there is no finite value for a held-out row"
            );
            for (place, &row) in rows.iter().enumerate() {
                all.values[row] = own.values[place];
                all.doubts[row] = own.doubts[place];
            }
        }
        Ok(all)
    }

    /// For each row, the mean of the rows outside its fold.
    pub(crate) fn means(&self) -> Estimates {
        let targets = self.data.targets();
        let mut means = vec![0.0; targets.len()];
        for rows in &self.rows {
            let outside = targets.sum() - rows.iter().map(|&row| targets[row]).sum::<f64>();
            rows.iter().for_each(|&row| means[row] = outside / (targets.len() - rows.len()) as f64);
        }
        Estimates::bare(means)
    }

    /// Whether held-out predictions beat those means by a standard error.
    pub(crate) fn beats_the_mean(&self, held_out: &Estimates) -> bool {
        self.beats(held_out, &self.means(), 1.0)
    }

    /// Whether `better` has less error than `worse` by more than so many standard errors, with each
    /// group as one observation.
    pub(crate) fn beats(
        &self,
        better: &Estimates,
        worse: &Estimates,
        standard_errors: f64,
    ) -> bool {
        let targets = self.data.targets();
        // Roots of mean squares, so that one extreme group does not swamp the comparison.
        let error = |estimates: &Estimates, rows: &[usize]| {
            let squares = rows.iter().map(|&row| (estimates.values[row] - targets[row]).powi(2));
            (squares.sum::<f64>() / rows.len() as f64).sqrt()
        };
        let gains: ndarray::Array1<f64> = rows_by_label(&self.labels)
            .iter()
            .map(|rows| error(worse, rows) - error(better, rows))
            .collect();
        gains.sum() > standard_errors * gains.std(1.0) * (gains.len() as f64).sqrt()
    }
}
