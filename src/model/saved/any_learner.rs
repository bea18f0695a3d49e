//! Unlike learners under one type.

use std::fmt;
use std::sync::Arc;

use super::Model;
use crate::Result;
use crate::dataset::Samples;
use crate::model::{Fit, Fitted};

/// Any of the crate's learners, so that unlike ones can stand in one list. It trains a [`Model`], and
/// its report is the learner's own as text.
///
/// ```
/// use emishield::{model::AnyLearner, prelude::*};
///
/// let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
/// let candidates = [
///     ("least squares", AnyLearner::new(Linear::trainer())),
///     ("a network", AnyLearner::new(Mlp::trainer())),
///     ("the default", AnyLearner::new(Auto::trainer())),
/// ];
/// let Fitted { model, report } = Search::new(CrossValidation::k_fold(3), candidates).fit(&data)?;
/// assert!(report.winner == 2 && matches!(model, Model::Auto(_)));
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone)]
pub struct AnyLearner(Arc<dyn Fit<Model = Model, Report = String> + Send>);

impl AnyLearner {
    /// Wraps a learner.
    pub fn new(
        learner: impl Fit<Model: Into<Model>, Report: fmt::Display> + Send + 'static,
    ) -> Self {
        Self(Arc::new(Converted(learner)))
    }
}

impl Fit for AnyLearner {
    type Model = Model;
    type Report = String;

    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<Model, String>> {
        self.0.fit(samples)
    }

    fn fit_repeat(&self, samples: &dyn Samples, repeat: u64) -> Result<Fitted<Model, String>> {
        self.0.fit_repeat(samples, repeat)
    }

    fn held_out(&self, samples: &dyn Samples, folds: &[Vec<usize>]) -> Vec<Option<Vec<f64>>> {
        self.0.held_out(samples, folds)
    }
}

impl fmt::Debug for AnyLearner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AnyLearner").finish_non_exhaustive()
    }
}

struct Converted<F>(F);

impl<F: Fit<Model: Into<Model>, Report: fmt::Display>> Fit for Converted<F> {
    type Model = Model;
    type Report = String;

    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<Model, String>> {
        self.fit_repeat(samples, 0)
    }

    fn fit_repeat(&self, samples: &dyn Samples, repeat: u64) -> Result<Fitted<Model, String>> {
        let Fitted { model, report } = self.0.fit_repeat(samples, repeat)?;
        Ok(Fitted { model: model.into(), report: report.to_string() })
    }

    fn held_out(&self, samples: &dyn Samples, folds: &[Vec<usize>]) -> Vec<Option<Vec<f64>>> {
        self.0.held_out(samples, folds)
    }
}
