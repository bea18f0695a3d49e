//! Training a network: from settings and samples to a model and its report.

mod initial;
mod report;
mod settings;
#[cfg(test)]
mod tests;

pub use report::{Epoch, MlpReport};
pub use settings::{Algorithm, MlpTrainer};

use super::{Activation, Ensemble, Mlp, Network};
use crate::Result;
use crate::dataset::{Checked, Dataset, Samples, Split, Splitter, aligned};
use crate::error::ensure;
use crate::mapping::{Encoding, Logarithms, MinMax};
use crate::model::{Domain, Fit, Fitted, Predict};
use crate::numeric::kernel::Level;
use crate::numeric::network::{Objective, Shape, count_shards, count_weights};
pub use crate::numeric::optimize::{Damping, Stop};
use crate::numeric::optimize::{Decay, LeastSquares, Lm, Optimizer, Rprop, Rules, Scg, minimize};
use crate::util::random::Random;
use crate::util::{limits, parallel, text};

/// With fewer mixes than this, none can be spared for validation by default.
const MIXES_TO_VALIDATE: usize = 10;

impl Fit for MlpTrainer {
    type Model = Mlp;
    type Report = MlpReport;

    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<Mlp, MlpReport>> {
        self.fit_repeat(samples, 0)
    }

    fn fit_repeat(&self, samples: &dyn Samples, repeat: u64) -> Result<Fitted<Mlp, MlpReport>> {
        self.check()?;
        let by_default =
            self.validation_share.is_none() && self.algorithm != Algorithm::BayesianRegularization;
        let can_spare = by_default && samples.mixes().contains(&(MIXES_TO_VALIDATE - 1));
        let share = self.validation_share.unwrap_or(if can_spare { 0.15 } else { 0.0 });
        if share > 0.0 {
            let split = Splitter::new(1.0 - share, share, 0.0)
                .seed(self.seed.wrapping_add(repeat))
                .split(samples)?;
            return self.fit_parts(&split.train, Some(&split.validation), None, repeat);
        }
        let mut fitted = self.fit_parts(samples, None, None, repeat)?;
        if by_default {
            fitted.report.notes.push(format!(
                "with fewer than {MIXES_TO_VALIDATE} mixes, none was held out to stop training."
            ));
        }
        Ok(fitted)
    }
}

impl MlpTrainer {
    /// Trains on a split's training rows, and stops on its validation rows, if it has any. Its test
    /// rows only add their error to the history. Bayesian regularisation does not stop on validation
    /// unless [`Self::max_failures`] is set.
    ///
    /// ```
    /// use emishield::prelude::*;
    ///
    /// let data = Table::read("data/simulated/textile.csv")?.dataset("se_db")?;
    /// let report = Mlp::trainer().fit_split(&Splitter::new(70.0, 15.0, 15.0).split(&data)?)?.report;
    /// assert_eq!(report.epochs, report.best_epoch + 6);
    /// assert!(report.history.iter().all(|epoch| epoch.test_mse.is_some()));
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn fit_split(&self, split: &Split) -> Result<Fitted<Mlp, MlpReport>> {
        self.check()?;
        let [validation, test] =
            [&split.validation, &split.test].map(|part| Some(part).filter(|part| !part.is_empty()));
        self.fit_parts(&split.train, validation, test, 0)
    }

    pub(crate) fn fit_parts(
        &self,
        train: &dyn Samples,
        validation: Option<&Dataset>,
        test: Option<&Dataset>,
        repeat: u64,
    ) -> Result<Fitted<Mlp, MlpReport>> {
        let schema = self.start.as_ref().map_or(train.schema(), |start| start.schema());
        let converted = (schema != train.schema()).then(|| aligned(train, schema)).transpose()?;
        let data = Checked::new(converted.as_ref().map_or(train, |converted| converted))?;
        let [validation, test] =
            [validation, test].map(|part| part.map(|part| aligned(part, schema)).transpose());
        let (validation, test) = (validation?, test?);

        let (encoding, target) = self.mappings(&data)?;
        let untrained = self.untrained(encoding.len(), repeat)?;
        let is_shared = count_shards(data.len(), &untrained.shapes) > 1;
        let train = || {
            self.train(&encoding, target, untrained, &data, [validation.as_ref(), test.as_ref()])
        };
        let (network, mut report) = if is_shared { parallel::within(train) } else { train() }?;
        let unused = schema.inputs().iter().enumerate().filter(|(input, _)| !encoding.uses(*input));
        report.left_out = unused.map(|(_, column)| column.name().to_owned()).collect();
        if !report.left_out.is_empty() {
            report.notes.push(format!("left out as constant: {}.", text::names(&report.left_out)));
        }
        if report.weights > report.rows && self.algorithm != Algorithm::BayesianRegularization {
            report.notes.push(format!(
                "there are more weights ({}) than rows ({}), so a close fit proves nothing.",
                report.weights, report.rows
            ));
        }
        let mut domain = domain(&data, validation.as_ref())?;
        if let Some(start) = &self.start {
            domain.hold_to(start.domain(), |input| !encoding.uses(input));
        }
        let body = Ensemble::new(encoding, vec![network], target)?;
        Ok(Fitted { model: Mlp::from_parts(schema.clone(), domain, body)?, report })
    }

    fn mappings(&self, data: &Checked<'_>) -> Result<(Encoding, MinMax)> {
        data.require(2, "a network")?;
        if let Some(start) = &self.start {
            return Ok((start.body.encoding().clone(), start.body.target()));
        }
        let encoding = Encoding::fit(data, self.mapping_range.clone(), Logarithms::None)?;
        ensure!(
            encoding.len() > 0,
            InvalidData,
            "every input is constant in the training rows, so a network has nothing to learn from"
        );
        // A bounded output must be able to reach the targets.
        let target_range = match self.output_activation {
            Activation::Linear => self.mapping_range.clone(),
            Activation::Tansig => -1.0..=1.0,
            Activation::Logsig => 0.0..=1.0,
        };
        Ok((encoding, MinMax::of_target(data.target_span, target_range)?))
    }

    fn untrained(&self, inputs: usize, stream: u64) -> Result<Network> {
        let given = self.start.as_ref().map(|start| &start.body.members()[0]);
        let shapes = given.map_or_else(|| self.shapes(inputs), |network| network.shapes.clone());
        let count = count_weights(&shapes)?;
        ensure!(
            count <= limits::DENSE_WEIGHTS || !self.algorithm.is_second_order(),
            TooLarge,
            "{} takes at most {} weights, and this network has {count}; use fewer neurons, or scaled conjugate gradient (SCG)",
            self.algorithm,
            limits::DENSE_WEIGHTS
        );
        let drawn = || {
            initial::nguyen_widrow(
                &shapes,
                &self.mapping_range,
                &mut Random::new(self.seed, stream.wrapping_add(1)),
            )
        };
        Ok(Network { weights: given.map_or_else(drawn, |network| network.weights.clone()), shapes })
    }

    fn check_work(&self, weights: usize, rows: usize) -> Result<()> {
        /// Training seldom runs longer than this, whatever its limit.
        const LIKELY_EPOCHS: usize = 1_000;
        let [count, rows, epochs] =
            [weights, rows, self.epochs.min(LIKELY_EPOCHS)].map(|own| own as f64);
        let each_epoch = if self.algorithm.is_second_order() {
            count * count * (rows + count)
        } else {
            10.0 * count * rows
        };
        ensure!(
            epochs * each_epoch <= limits::TRAINING_WORK,
            TooLarge,
            "{} with {weights} weights on {rows} rows would run for many minutes; use at most {} epochs, fewer neurons or fewer rows",
            self.algorithm,
            (limits::TRAINING_WORK / each_epoch).floor()
        );
        Ok(())
    }

    /// Trains one network. `watched` is the validation and the test rows.
    fn train(
        &self,
        encoding: &Encoding,
        target: MinMax,
        Network { shapes, mut weights }: Network,
        data: &Checked<'_>,
        watched: [Option<&Dataset>; 2],
    ) -> Result<(Network, MlpReport)> {
        self.check_work(weights.len(), data.len())?;
        let objective_of =
            |data: &Checked<'_>| objective(Level::new(), &shapes, encoding, target, data);
        let [validation, test] = watched.map(|part| {
            part.map(|part| Checked::new(part).map(|part| objective_of(&part))).transpose()
        });
        let mut training = objective_of(data);
        let mut watched = [validation?, test?];
        let to_physical = target.gain().powi(-2);
        let rules = Rules {
            epochs: self.epochs,
            goal_mse: self.goal_mse / to_physical,
            min_gradient: self.min_gradient.unwrap_or(self.algorithm.min_gradient()),
        };
        let max_failures =
            self.max_failures.or(self.algorithm.max_failures()).filter(|_| watched[0].is_some());

        let mut history = Vec::<Epoch>::with_capacity(self.epochs.min(1000) + 1);
        let mut best = (0, weights.clone());
        let mut optimizer = self.optimizer(&mut training, weights.len());
        let stop = minimize(&mut *optimizer, &mut weights, rules, |weights, mse| {
            let [validation_mse, test_mse] = watched.each_mut().map(|part| {
                part.as_mut().map(|part| part.cost(weights) / part.len() as f64 * to_physical)
            });
            let epoch = Epoch {
                number: history.len(),
                training_mse: mse * to_physical,
                validation_mse,
                test_mse,
            };
            let improved = history.get(best.0).is_none_or(|best| {
                if max_failures.is_some() {
                    validation_mse < best.validation_mse
                } else {
                    mse.is_finite()
                }
            });
            if improved {
                best.0 = epoch.number;
                best.1.copy_from_slice(weights);
            }
            history.push(epoch);
            let failed = max_failures.is_some_and(|limit| epoch.number - best.0 >= limit);
            self.watcher
                .cancels(&epoch)
                .then_some(Stop::Cancelled)
                .or(failed.then_some(Stop::Validation))
        });
        ensure!(
            history[best.0].training_mse.is_finite(),
            Numerical,
            "the starting weights give no finite error on these rows"
        );

        let report = MlpReport {
            algorithm: self.algorithm,
            layers: std::iter::once(shapes[0].inputs)
                .chain(shapes.iter().map(|shape| shape.neurons))
                .collect(),
            weights: weights.len(),
            effective_weights: optimizer.effective_parameters(),
            rows: data.len(),
            epochs: history.len() - 1,
            best_epoch: best.0,
            stop,
            history,
            left_out: vec![],
            notes: vec![],
        };
        Ok((Network { shapes, weights: best.1 }, report))
    }

    fn optimizer<'a>(
        &'a self,
        objective: &'a mut Objective,
        weights: usize,
    ) -> Box<dyn Optimizer + 'a> {
        let lm = |objective, decay| {
            Box::new(Lm::new(objective, &*self.solver, weights, self.damping, decay))
        };
        match self.algorithm {
            Algorithm::LevenbergMarquardt => lm(objective, Decay::None),
            Algorithm::BayesianRegularization => lm(objective, Decay::Evidence),
            Algorithm::ScaledConjugateGradient => Box::new(Scg::new(objective, weights)),
            Algorithm::Rprop => Box::new(Rprop::new(objective, weights)),
        }
    }
}

/// A network's error on some rows, in mapped units.
fn objective(
    level: Level,
    shapes: &[Shape],
    encoding: &Encoding,
    target: MinMax,
    data: &Checked<'_>,
) -> Objective {
    let targets: Vec<_> = data.targets.iter().map(|&value| target.apply(value)).collect();
    Objective::new(
        level,
        shapes,
        (&data.inputs, data.spans.len()),
        &targets,
        #[inline(always)]
        |inputs, features| encoding.encode(inputs, features),
    )
}

/// The domain of the training rows, and of the validation rows on which the weights were chosen,
/// unless those vary an input or have a level that the network had no chance to learn.
fn domain(train: &Checked<'_>, validation: Option<&Dataset>) -> Result<Domain> {
    let Some(validation) = validation else { return Ok(Domain::of(train)) };
    let rows: Vec<_> = train.rows().collect();
    let own = Dataset::from_rows(train.schema.clone(), &rows, &train.targets)?;
    let own = if train.is_fixture_stated { own.with_fixture(train.fixture)? } else { own };
    let both = own.followed_by(validation)?;
    let both = Checked::new(&both)?;
    let features =
        |data| Encoding::fit(data, 0.0..=1.0, Logarithms::None).map(|encoding| encoding.len());
    Ok(Domain::of(if features(&both)? == features(train)? { &both } else { train }))
}
