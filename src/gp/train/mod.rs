//! Training a Gaussian process by itself.

mod evidence;
mod learn;
mod outliers;
mod screen;
mod tune;

pub(crate) use learn::Learnt;
pub(crate) use screen::Screened;

use std::fmt;

use super::GaussianProcess;
use crate::Result;
use crate::dataset::{Checked, Dataset, Grouping, Samples};
use crate::interval::Student;
use crate::metrics::Scores;
use crate::model::{Domain, Fit, Fitted};
use crate::util::text;
use crate::util::watch::Watcher;
use crate::validation::{Scatter, held_out_table};

/// Settings for training a [`GaussianProcess`]. None needs to be set.
#[derive(Clone, Debug)]
#[must_use]
pub struct GaussianProcessTrainer {
    seed: u64,
}

/// How a [`GaussianProcess`] should do on new rows.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct GaussianProcessReport {
    /// What was held out: mixes, or rows if there is only one specimen.
    pub grouping: Grouping,
    /// The scores on those.
    pub held_out: Scores,
    /// The scores with whole sources held out, if there are several.
    pub new_source: Option<Scores>,
    /// The scatter at each level.
    pub scatter: Scatter,
    /// Cautions for the reader, such as the rows that were set aside.
    pub notes: Vec<String>,
}

impl GaussianProcess {
    /// The default settings for training.
    pub fn trainer() -> GaussianProcessTrainer {
        GaussianProcessTrainer { seed: 0 }
    }
}

impl GaussianProcessTrainer {
    /// Sets the seed of the folds, and of the rows that stand for a large table. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed }
    }
}

impl Fit for GaussianProcessTrainer {
    type Model = GaussianProcess;
    type Report = GaussianProcessReport;

    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<GaussianProcess, GaussianProcessReport>> {
        Checked::new(samples)?.require(3, "a Gaussian process")?;
        let screened = Screened::of(&Dataset::from_samples(samples)?, self.seed)?;
        let Screened { data, learnt, notes, .. } = &screened;

        let by_mix = screened.by_mix(self.seed)?;
        let new_mixes = learnt.held_out(&by_mix, self.seed, &Watcher::NONE)?;
        let mut student = Student::fit(&by_mix, &new_mixes);
        let mut new_source = None;
        if let Some(by_source) = screened.by_source(self.seed)? {
            let new_sources = learnt.held_out(&by_source, self.seed, &Watcher::NONE)?;
            student = Student::fit(&by_source, &new_sources);
            new_source = Some(new_sources.scores(data)?);
        }

        let report = GaussianProcessReport {
            grouping: by_mix.grouping,
            held_out: new_mixes.scores(data)?,
            new_source,
            scatter: Scatter::new(data, learnt.variances()),
            notes: notes.clone(),
        };
        let domain = Domain::of_a_posterior(data)?.with_experience(data, &new_mixes.values);
        let model = GaussianProcess::from_parts(
            data.schema().clone(),
            domain,
            screened.learnt.process,
            student,
        )?;
        Ok(Fitted { model, report })
    }

    fn fit_repeat(
        &self,
        samples: &dyn Samples,
        repeat: u64,
    ) -> Result<Fitted<GaussianProcess, GaussianProcessReport>> {
        Self { seed: self.seed.wrapping_add(repeat) }.fit(samples)
    }
}

impl fmt::Display for GaussianProcessReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Gaussian process")?;
        write!(
            f,
            "{}{}",
            held_out_table(self.grouping, self.held_out, self.new_source),
            self.scatter
        )?;
        text::notes(f, &self.notes)
    }
}
