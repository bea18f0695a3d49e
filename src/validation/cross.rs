//! Making folds, and predicting each from a model that never saw it.

use std::ops::ControlFlow;

use super::folds::{Fold, deal, hold_out};
use super::{CrossValidationReport, FoldNote};
use crate::Result;
use crate::dataset::{Checked, Dataset, Grouping, Samples, Splitter};
use crate::error::{ensure, error};
use crate::metrics::Comparison;
use crate::model::{Fit, as_measured};
use crate::util::random::Random;
use crate::util::span::is_constant;
use crate::util::watch::Watcher;
use crate::util::{limits, text};

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The folds that are finished.
    pub done: usize,
    /// All the folds, over every repeat and candidate.
    pub total: usize,
}

#[derive(Clone, Debug)]
enum Scheme {
    LeaveOneOut,
    KFold(usize),
    HoldOut(f64),
    Rows(Vec<usize>),
}

/// Settings for cross-validation. By default it holds out whole mixes.
///
/// Each fold's learner sees only the other rows, so it refits its mappings too. Folds run in
/// parallel, with the same result on any number of threads. Predictions are pooled, then scored.
#[derive(Clone, Debug)]
#[must_use]
pub struct CrossValidation {
    scheme: Scheme,
    repeats: usize,
    pub(super) grouping: Grouping,
    seed: u64,
    watcher: Watcher<Progress>,
}

/// A fold's predictions, and the inputs that became constant without it.
type Outcome = Result<(Vec<f64>, Vec<usize>)>;

impl CrossValidation {
    fn new(scheme: Scheme) -> Self {
        Self { scheme, repeats: 1, grouping: Grouping::Mix, seed: 0, watcher: Watcher::NONE }
    }

    /// Holds out each mix in turn.
    pub fn leave_one_out() -> Self {
        Self::new(Scheme::LeaveOneOut)
    }

    /// Deals the mixes at random into `folds` parts, and holds out each in turn.
    pub fn k_fold(folds: usize) -> Self {
        Self::new(Scheme::KFold(folds))
    }

    /// Holds out one random share of the mixes, such as 0.3, and scores only those.
    pub fn hold_out(share: f64) -> Self {
        Self::new(Scheme::HoldOut(share))
    }

    /// Holds out these rows, which are in order.
    pub(crate) fn on_rows(rows: Vec<usize>) -> Self {
        Self::new(Scheme::Rows(rows))
    }

    /// Runs it this many times, each with new folds and [new random numbers](Fit::fit_repeat).
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Sets what is held out together.
    pub fn grouping(self, grouping: Grouping) -> Self {
        Self { grouping, ..self }
    }

    /// Sets the seed of the folds. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Calls a closure after each fold, from any thread. If it breaks, the run fails as
    /// [`Cancelled`](crate::ErrorKind::Cancelled).
    pub fn watch(
        self,
        watcher: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        self.watched_by(Watcher::new(watcher))
    }

    pub(crate) fn watched_by(self, watcher: Watcher<Progress>) -> Self {
        Self { watcher, ..self }
    }

    /// Cross-validates a learner. A fold that fails is in the report; if all do, so does this.
    pub fn run<F: Fit + ?Sized>(
        &self,
        learner: &F,
        samples: &dyn Samples,
    ) -> Result<CrossValidationReport> {
        self.run_each(&[learner], &Dataset::from_samples(samples)?, 0)?.swap_remove(0)
    }

    /// The rows of each fold of one repeat.
    pub(crate) fn folds(&self, data: &Dataset, repeat: u64) -> Result<Vec<Vec<usize>>> {
        let units = self.grouping.units(data);
        let needed = if let Scheme::KFold(folds) = self.scheme { folds } else { 2 };
        check_folds(needed, units.len(), self.grouping)?;
        match self.scheme {
            Scheme::LeaveOneOut => Ok(units),
            Scheme::Rows(ref rows) => Ok(vec![rows.clone()]),
            Scheme::KFold(count) => Ok(deal(&units, count, &mut Random::new(self.seed, repeat))),
            Scheme::HoldOut(share) => {
                ensure!(
                    share > 0.0 && share < 1.0,
                    InvalidSetting,
                    "the share to hold out must be between 0 and 1, not {share}"
                );
                let splitter = Splitter::new(1.0 - share, 0.0, share)
                    .grouping(self.grouping)
                    .seed(self.seed.wrapping_add(repeat));
                let [.., test] = splitter.split(data)?.positions;
                Ok(vec![test])
            }
        }
    }

    /// Cross-validates several learners on the same folds. Each `run` has repeats of its own.
    pub(super) fn run_each<F: Fit + ?Sized>(
        &self,
        learners: &[&F],
        data: &Dataset,
        run: u64,
    ) -> Result<Vec<Result<CrossValidationReport>>> {
        ensure!(
            (1..=10_000).contains(&self.repeats),
            InvalidSetting,
            "the repeats must be from 1 to 10,000, not {}",
            self.repeats
        );
        let numbered =
            |repeat: usize| run.wrapping_mul(self.repeats as u64).wrapping_add(repeat as u64);
        let folds = (0..self.repeats)
            .map(|repeat| self.folds(data, numbered(repeat)))
            .collect::<Result<Vec<_>>>()?;
        let (per_repeat, folds) = (folds[0].len(), folds.concat());
        let closed: Vec<_> =
            learners.iter().map(|learner| learner.held_out(data, &folds)).collect();

        let refits = closed
            .iter()
            .map(|own| folds.len().saturating_sub(own.iter().flatten().count()))
            .max()
            .unwrap_or(0);
        ensure!(
            refits.saturating_mul(data.len()) <= limits::REFITTED_ROWS,
            TooLarge,
            "{refits} fits of {} rows would run for many minutes; use fewer folds or repeats",
            data.len()
        );
        let outcomes = hold_out(data, &folds, learners.len(), &self.watcher, |learner, fold| {
            match closed[learner].get(fold.number) {
                Some(Some(values)) if values.len() == folds[fold.number].len() => {
                    Ok((values.clone(), vec![]))
                }
                _ => train_without(learners[learner], &fold, numbered(fold.number / per_repeat)),
            }
        })?;
        Ok(outcomes.iter().map(|outcomes| self.report(data, &folds, outcomes)).collect())
    }

    fn report(
        &self,
        data: &Dataset,
        folds: &[Vec<usize>],
        outcomes: &[Outcome],
    ) -> Result<CrossValidationReport> {
        if let (Err(error), true) = (&outcomes[0], outcomes.iter().all(Result::is_err)) {
            return Err(error.clone().at("every fold failed"));
        }
        let per_repeat = folds.len() / self.repeats;
        let mut report = CrossValidationReport {
            grouping: self.grouping,
            folds: per_repeat,
            scores: None,
            observed: data.targets().to_vec(),
            predicted: vec![vec![None; data.len()]; self.repeats],
            failures: vec![],
            notes: vec![],
        };
        for (index, (rows, outcome)) in folds.iter().zip(outcomes).enumerate() {
            let note = |message| FoldNote {
                repeat: index / per_repeat,
                fold: index % per_repeat,
                first_row: rows[0],
                message,
            };
            match outcome {
                Ok((values, lost)) => {
                    rows.iter().zip(values).for_each(|(&row, &value)| {
                        report.predicted[index / per_repeat][row] = Some(value)
                    });
                    if !lost.is_empty() {
                        let names = text::names(
                            lost.iter().map(|&input| data.schema().inputs()[input].name()),
                        );
                        report.notes.push(note(format!(
                            "lost the column {names}, which is constant in the other rows"
                        )));
                    }
                }
                Err(error) => report.failures.push(note(error.to_string())),
            }
        }
        if report.failures.is_empty() {
            let (observed, predicted) = report.pooled();
            report.scores =
                Some(Comparison { observed: &observed, predicted: &predicted }.scores()?);
        }
        Ok(report)
    }
}

pub(super) fn check_folds(folds: usize, groups: usize, grouping: Grouping) -> Result<()> {
    ensure!(folds >= 2, InvalidSetting, "cross-validation needs at least 2 folds, not {folds}");
    ensure!(
        groups >= folds,
        TooFewSamples,
        "this cross-validation needs at least {folds} {}, and there are {groups}; use fewer folds, or another grouping",
        grouping.plural()
    );
    Ok(())
}

fn train_without<F: Fit + ?Sized>(learner: &F, fold: &Fold<'_>, repeat: u64) -> Outcome {
    let (train, test) = (fold.train(), fold.test());
    let values = as_measured(&learner.fit_repeat(&train, repeat)?.model, &test);
    let values = values.map_err(|cause| error!(Numerical, "among the held-out rows, {cause}"))?;
    let spans = Checked::new(&train)?.spans;
    let lost = |&input: &usize| {
        let [least, greatest] = spans[input];
        is_constant(least, greatest)
            && test
                .values(input)
                .iter()
                .any(|&value| !is_constant(least.min(value), greatest.max(value)))
    };
    Ok((values, (0..spans.len()).filter(lost).collect()))
}
