//! Either paper's whole method, on your own table, in one call.
//!
//! The papers' data is not available, so this reproduces their methods, never their figures.

use std::fmt;
use std::ops::ControlFlow;

use crate::Result;
use crate::dataset::{Dataset, Grouping, Samples, Split, Splitter, Summary, count_labels};
use crate::linear::{Linear, LinearReport};
use crate::metrics::{Score, Scores};
use crate::mlp::{Activation, Algorithm, Damping, Mlp, MlpReport, MlpTrainer};
use crate::model::{Fit, Fitted, Predict};
use crate::util::watch::Watcher;
use crate::validation::{CrossValidation, Progress, Search, SearchReport};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Paper {
    Cement,
    Textile,
}

/// Settings for a paper's study. Rows are split singly, as in the papers, and the chosen models
/// are then also scored on unseen specimens.
///
/// ```
/// use emishield::{prelude::*, study::Study};
///
/// let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
/// let few = data.select_rows(&(0..480).step_by(6).collect::<Vec<_>>())?;
/// let study = Study::cement().repeats(1).run(&few)?;
/// assert_eq!(study.search.candidates.len(), 10);
/// assert_eq!((study.split.train.len(), study.split.test.len()), (56, 24));
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Study {
    paper: Paper,
    repeats: usize,
    seed: u64,
    watcher: Watcher<Progress>,
}

/// A study's tables and models. `plot::study` draws its figures.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct StudyReport {
    /// The data: the cement paper's Table 1.
    pub summary: Summary,
    /// The regression on the training rows.
    pub regression: LinearReport,
    /// The search: the cement paper's Table 2, or the textile paper's Tables 4 and 5.
    pub search: SearchReport<MlpReport>,
    /// The training of the winner on the training rows.
    pub training: MlpReport,
    /// Each model's scores on the parts of the split, and then on unseen specimens.
    pub scores: Vec<(String, Scores)>,
    /// The row-wise split.
    #[serde(skip)]
    pub split: Split,
    /// The regression.
    #[serde(skip)]
    pub linear: Linear,
    /// The winner.
    #[serde(skip)]
    pub network: Mlp,
}

impl Study {
    /// A 70/30 split, within each source if the rows have sources. Then least squares, and a search
    /// over 1 to 10 tansig neurons × 10 repeats × leave-one-out. Leave-one-out leaves nothing to
    /// stop on, so each fit is capped at 50 epochs.
    pub fn cement() -> Self {
        Self { paper: Paper::Cement, repeats: 10, seed: 0, watcher: Watcher::NONE }
    }

    /// A 70/15/15 split, without frequency among the inputs. Then a search over 10, 12, 15 and 18
    /// logsig neurons × one or two hidden layers × four algorithms, for up to 300 epochs. The validation
    /// rows stop each one and choose the winner.
    pub fn textile() -> Self {
        Self { paper: Paper::Textile, repeats: 1, ..Self::cement() }
    }

    /// Sets how many times the search trains each candidate.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Sets the seed of the splits and the weights. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Follows or cancels the search, as [`CrossValidation::watch`] does.
    pub fn watch(
        self,
        watcher: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { watcher: Watcher::new(watcher), ..self }
    }

    /// Runs the study.
    pub fn run(&self, samples: &dyn Samples) -> Result<StudyReport> {
        let mut data = Dataset::from_samples(samples)?;
        let summary = data.summary();
        if self.paper == Paper::Textile {
            let inputs = samples.schema().inputs().iter().enumerate();
            let kept: Vec<_> = inputs
                .filter(|(input, _)| Some(*input) != samples.schema().frequency())
                .map(|(_, column)| column.name())
                .collect();
            data = data.select_inputs(&kept)?;
        }
        let splitter = match self.paper {
            Paper::Cement => {
                Splitter::new(70.0, 0.0, 30.0).within_sources(data.sources().is_some())
            }
            Paper::Textile => Splitter::new(70.0, 15.0, 15.0),
        };
        let split = splitter.grouping(Grouping::Row).seed(self.seed).split(&data)?;
        let candidates = self.candidates();
        let search = self.search(&candidates, &split)?;
        let winner = &candidates[search.winner].1;
        let Fitted { model: network, report: training } = winner.fit_split(&split)?;
        let Fitted { model: linear, report: regression } = Linear::trainer().fit(&split.train)?;

        let by_specimen =
            CrossValidation::k_fold(count_labels(&data.mixes()).clamp(2, 10)).seed(self.seed);
        let unseen = [by_specimen.run(&Linear::trainer(), &data), by_specimen.run(winner, &data)];
        let mut scores = Vec::new();
        for ((name, model), unseen) in
            [("regression", &linear as &dyn Predict), ("network", &network)].into_iter().zip(unseen)
        {
            for (part, rows) in split.parts() {
                scores.push((format!("{name}, {part} rows"), model.score(rows)?));
            }
            scores
                .extend(unseen?.scores.map(|unseen| (format!("{name}, unseen specimens"), unseen)));
        }
        Ok(StudyReport { summary, regression, search, training, scores, split, linear, network })
    }

    /// The search, which never sees the test rows.
    fn search(
        &self,
        candidates: &[(String, MlpTrainer)],
        split: &Split,
    ) -> Result<SearchReport<MlpReport>> {
        let set = |validation: CrossValidation| {
            validation
                .grouping(Grouping::Row)
                .repeats(self.repeats)
                .seed(self.seed)
                .watched_by(self.watcher.clone())
        };
        if self.paper == Paper::Cement {
            return Ok(Search::new(set(CrossValidation::leave_one_out()), candidates.to_vec())
                .fit(&split.train)?
                .report);
        }
        let stopped = candidates
            .iter()
            .map(|(name, trainer)| (name, Stopped { trainer, validation: &split.validation }));
        let validation_rows =
            (split.train.len()..split.train.len() + split.validation.len()).collect();
        let search =
            Search::new(set(CrossValidation::on_rows(validation_rows)), stopped).metric(Score::Mse);
        Ok(search.fit(&split.train.followed_by(&split.validation)?)?.report)
    }

    fn candidates(&self) -> Vec<(String, MlpTrainer)> {
        let base = Mlp::trainer().damping(Damping::Tenfold).seed(self.seed);
        if self.paper == Paper::Cement {
            let base = base.mapping_range(0.0..=1.0).validation_share(0.0).epochs(50);
            return (1..=10)
                .map(|neurons| (neurons.to_string(), base.clone().hidden([neurons])))
                .collect();
        }
        let mut candidates = Vec::new();
        for (name, algorithm) in [
            ("LM", Algorithm::LevenbergMarquardt),
            ("SCG", Algorithm::ScaledConjugateGradient),
            ("Rprop", Algorithm::Rprop),
            ("BR", Algorithm::BayesianRegularization),
        ] {
            let mut base =
                base.clone().algorithm(algorithm).activations([Activation::Logsig]).epochs(300);
            if algorithm != Algorithm::BayesianRegularization {
                base = base.max_failures(6);
            }
            for layers in 1..=2 {
                for neurons in [10, 12, 15, 18] {
                    candidates.push((
                        format!("{name} {}", vec![neurons.to_string(); layers].join("-")),
                        base.clone().hidden(vec![neurons; layers]),
                    ));
                }
            }
        }
        candidates
    }
}

/// A network that stops on the study's own validation rows.
struct Stopped<'a> {
    trainer: &'a MlpTrainer,
    validation: &'a Dataset,
}

impl Fit for Stopped<'_> {
    type Model = Mlp;
    type Report = MlpReport;

    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<Mlp, MlpReport>> {
        self.fit_repeat(samples, 0)
    }

    fn fit_repeat(&self, samples: &dyn Samples, repeat: u64) -> Result<Fitted<Mlp, MlpReport>> {
        self.trainer.fit_parts(samples, Some(self.validation), None, repeat)
    }
}

impl fmt::Display for StudyReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}{:.5}\n", self.summary, self.regression, self.linear)?;
        writeln!(f, "Search over networks\n{}\n{}{:.4}", self.search, self.training, self.network)?;
        writeln!(f, "The paper's row-wise scores, beside cross-validation on unseen specimens")?;
        Scores::table(self.scores.iter().cloned()).fmt(f)
    }
}
