//! Choosing among learners by cross-validation.

use std::fmt;
use std::sync::Arc;

use super::CrossValidation;
use crate::Result;
use crate::dataset::{Dataset, Grouping, Samples};
use crate::error::error;
use crate::metrics::{Metric, Score, Scores};
use crate::model::{Fit, Fitted};
use crate::util::text;

/// Candidates that are cross-validated on the same folds. It is itself a [`Fit`], whose model is
/// the winner refitted on every row.
///
/// The winner's score is the best of several, and so a little too good. Cross-validate the search
/// itself for an honest one.
///
/// ```
/// use emishield::prelude::*;
///
/// let data = Table::read("data/simulated/textile.csv")?.dataset("se_db")?;
/// let candidates = [1, 4].map(|neurons| (neurons, Mlp::trainer().hidden([neurons]).epochs(30)));
/// let Fitted { model, report } = Search::new(CrossValidation::k_fold(4), candidates).fit(&data)?;
///
/// let winner = &report.candidates[report.winner];
/// assert!(report.candidates.iter().all(|candidate| winner.score <= candidate.score));
/// assert_eq!(model.layers()[0].biases.len().to_string(), winner.name);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Search<F> {
    validation: CrossValidation,
    candidates: Vec<(String, F)>,
    metric: Arc<dyn Metric>,
}

/// The table of a [`Search`], and the report of the winner's refit.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct SearchReport<R> {
    /// The name of the metric that chose the winner.
    pub metric: String,
    /// What was held out together.
    pub grouping: Grouping,
    /// Every candidate, in the order given.
    pub candidates: Vec<Candidate>,
    /// The winner's position. The earlier wins a tie.
    pub winner: usize,
    /// The report of the winner, refitted on every row.
    pub refit: R,
}

/// One line of a [`SearchReport`].
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// Its name.
    pub name: String,
    /// Its score by the search's metric.
    pub score: Option<f64>,
    /// Its other scores.
    pub scores: Option<Scores>,
    /// Why it has none: the first fold that failed.
    pub failure: Option<String>,
}

impl<F: Fit> Search<F> {
    /// A search among named candidates for the least RMSE.
    pub fn new<N: fmt::Display>(
        validation: CrossValidation,
        candidates: impl IntoIterator<Item = (N, F)>,
    ) -> Self {
        let candidates =
            candidates.into_iter().map(|(name, learner)| (name.to_string(), learner)).collect();
        Self { validation, candidates, metric: Arc::new(Score::Rmse) }
    }

    /// Sets the metric that chooses the winner.
    pub fn metric(self, metric: impl Metric + 'static) -> Self {
        Self { metric: Arc::new(metric), ..self }
    }
}

impl<F: Fit> Fit for Search<F> {
    type Model = F::Model;
    type Report = SearchReport<F::Report>;

    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<F::Model, Self::Report>> {
        self.fit_repeat(samples, 0)
    }

    fn fit_repeat(
        &self,
        samples: &dyn Samples,
        repeat: u64,
    ) -> Result<Fitted<F::Model, Self::Report>> {
        let learners: Vec<_> = self.candidates.iter().map(|(_, learner)| learner).collect();
        let reports =
            self.validation.run_each(&learners, &Dataset::from_samples(samples)?, repeat)?;
        let candidate =
            |((name, _), report): (&(String, F), &Result<super::CrossValidationReport>)| {
                Candidate {
                    name: name.clone(),
                    score: report
                        .as_ref()
                        .ok()
                        .and_then(|report| report.score(&*self.metric))
                        .filter(|score| score.is_finite()),
                    scores: report.as_ref().ok().and_then(|report| report.scores),
                    failure: report.as_ref().map_or_else(
                        |error| Some(error.to_string()),
                        |report| report.failures.first().map(ToString::to_string),
                    ),
                }
            };
        let candidates: Vec<_> = self.candidates.iter().zip(&reports).map(candidate).collect();

        let sign = if self.metric.lower_is_better() { 1.0 } else { -1.0 };
        let scored = candidates
            .iter()
            .enumerate()
            .filter_map(|(position, candidate)| Some((position, sign * candidate.score?)));
        let Some((winner, _)) = scored.min_by(|a, b| a.1.total_cmp(&b.1)) else {
            let cause = candidates.iter().find_map(|candidate| candidate.failure.as_ref());
            return Err(error!(
                InvalidSetting,
                "no candidate has a {}: {}",
                self.metric.name(),
                cause.map_or("there are none, or it is undefined here", |cause| cause)
            ));
        };
        let Fitted { model, report: refit } = learners[winner].fit_repeat(samples, repeat)?;
        Ok(Fitted {
            model,
            report: SearchReport {
                metric: self.metric.name().to_owned(),
                grouping: self.validation.grouping,
                candidates,
                winner,
                refit,
            },
        })
    }
}

impl<R> fmt::Display for SearchReport<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scored = self.candidates.iter().enumerate().filter_map(|(position, candidate)| {
            Some((
                format!("{} {}", if position == self.winner { '*' } else { ' ' }, candidate.name),
                candidate.scores?,
            ))
        });
        Scores::table(scored).fmt(f)?;
        writeln!(f, "* has the best {} on held-out {}.", self.metric, self.grouping.plural())?;
        text::notes(
            f,
            self.candidates.iter().filter_map(|candidate| {
                Some(format!("{} failed: {}", candidate.name, candidate.failure.as_ref()?))
            }),
        )
    }
}
