//! The result of cross-validation.

use std::fmt;

use crate::dataset::Grouping;
use crate::metrics::{Comparison, Metric, Scores};
use crate::util::text;

/// Held-out predictions and their pooled scores.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct CrossValidationReport {
    /// What was held out together.
    pub grouping: Grouping,
    /// The folds in each repeat.
    pub folds: usize,
    /// The scores of all the held-out predictions together. `None` if a fold failed, since a score
    /// without its rows would flatter the learner.
    pub scores: Option<Scores>,
    /// Each row's target.
    pub observed: Vec<f64>,
    /// For each repeat, each row's prediction, if it was held out and its fold did not fail.
    pub predicted: Vec<Vec<Option<f64>>>,
    /// The folds that failed, with the reason.
    pub failures: Vec<FoldNote>,
    /// The folds that lost a column.
    pub notes: Vec<FoldNote>,
}

/// Something that happened in one fold. Positions count from 0.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct FoldNote {
    /// The repeat.
    pub repeat: usize,
    /// The fold within it.
    pub fold: usize,
    /// The first row that it held out.
    pub first_row: usize,
    /// What happened.
    pub message: String,
}

impl CrossValidationReport {
    /// Any metric of the pooled predictions. `None` if it is undefined, or a fold failed.
    pub fn score(&self, metric: &dyn Metric) -> Option<f64> {
        let (observed, predicted) = self.pooled();
        self.scores
            .and_then(|_| metric.of(Comparison { observed: &observed, predicted: &predicted }))
    }

    pub(super) fn pooled(&self) -> (Vec<f64>, Vec<f64>) {
        let pairs = self.predicted.iter().flat_map(|repeat| self.observed.iter().zip(repeat));
        pairs.filter_map(|(&observed, &predicted)| Some((observed, predicted?))).unzip()
    }
}

impl fmt::Display for FoldNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "fold {} of repeat {}, from row {}: {}",
            self.fold + 1,
            self.repeat + 1,
            self.first_row + 1,
            self.message
        )
    }
}

impl fmt::Display for CrossValidationReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Cross-validation on held-out {}: {} folds × {}",
            self.grouping.plural(),
            self.folds,
            self.predicted.len()
        )?;
        match self.scores {
            Some(scores) => scores.fmt(f)?,
            None => writeln!(f, "No score, because {} of the folds failed.", self.failures.len())?,
        }
        text::notes(f, self.failures.iter().take(5).chain(self.notes.iter().take(5)))
    }
}

/// The scores on held-out groups and, if there are any, on held-out sources.
pub(crate) fn held_out_table(
    grouping: Grouping,
    held_out: Scores,
    new_source: Option<Scores>,
) -> impl fmt::Display {
    let rows = [(grouping, Some(held_out)), (Grouping::Source, new_source)];
    Scores::table(rows.into_iter().filter_map(|(grouping, scores)| {
        Some((format!("on unseen {}", grouping.plural()), scores?))
    }))
}
