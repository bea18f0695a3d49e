//! Choosing the model, and estimating its error without the benefit of that choice.

mod boosting;
mod cuts;
mod recipe;
mod report;
mod stack;

pub use report::{AutoReport, Ingredient};

use std::ops::ControlFlow;

use super::{Auto, Chosen};
use crate::dataset::{Checked, Dataset, Samples};
use crate::error::ensure;
use crate::gp::train::Screened;
use crate::model::{Fit, Fitted};
use crate::slab::{GREATEST_LEVEL, Physical};
use crate::util::parallel;
use crate::util::watch::Watcher;
use crate::validation::Progress;
use crate::{ErrorKind, Result};
use report::Findings;
use stack::Stack;

/// Settings for the default learner. None needs to be set.
#[derive(Clone, Debug)]
#[must_use]
pub struct AutoTrainer {
    physical: bool,
    seed: u64,
    watcher: Watcher<Progress>,
}

impl Auto {
    /// The default settings for training.
    pub fn trainer() -> AutoTrainer {
        AutoTrainer { physical: true, seed: 0, watcher: Watcher::NONE }
    }
}

impl AutoTrainer {
    /// Sets whether the physical learner is a candidate. By default it is.
    pub fn physical(self, physical: bool) -> Self {
        Self { physical, ..self }
    }

    /// Sets the seed of the folds, the draws and the weights. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Follows or cancels the cross-validation, as [`CrossValidation::watch`](crate::validation::CrossValidation::watch)
    /// does. Each kind of candidate counts its own folds.
    pub fn watch(
        self,
        watcher: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { watcher: Watcher::new(watcher), ..self }
    }

    fn choose(&self, whole: &Dataset) -> Result<Fitted<Auto, AutoReport>> {
        let screened = Screened::of(whole, self.seed)?;
        let mut notes = Vec::new();
        let physical = self.try_physics(&screened, &mut notes)?;
        notes.extend(
            physical
                .as_ref()
                .map_or(&screened.notes, |physical| &physical.report.notes)
                .iter()
                .cloned(),
        );

        let (model, findings) = match physical {
            // Nothing else knows of a waveguide, and the physical learner declines if it is wrong there.
            Some(physical)
                if physical.report.describes_data || !whole.fixture().acts_as_free_space() =>
            {
                alone(physical)
            }
            physical => {
                let stack = Stack { screened: &screened, seed: self.seed, watcher: &self.watcher };
                let (model, mut findings) = stack.fit(&mut notes)?;
                let rmse = physical.map(|physical| physical.report.held_out.rmse);
                findings
                    .ingredients
                    .extend(rmse.map(|rmse| Ingredient::new(report::SLAB, 0.0, rmse)));
                (model, findings)
            }
        };
        let report = AutoReport::new(
            whole,
            &screened,
            &screened.by_mix(self.seed)?,
            &model,
            findings,
            notes,
        )?;
        Ok(Fitted { model, report })
    }

    /// The physical learner's fit, if the table has what it needs. A note says why it could not be tried.
    fn try_physics(
        &self,
        screened: &Screened,
        notes: &mut Vec<String>,
    ) -> Result<Option<Physical>> {
        let schema = screened.data.schema();
        let needs_physics = !screened.data.fixture().acts_as_free_space();
        ensure!(
            self.physical || !needs_physics,
            InvalidSetting,
            "only the physical learner can turn a waveguide's rows into a wall"
        );
        if !needs_physics
            && (!self.physical || schema.thickness().is_none() || schema.frequency().is_none())
        {
            notes.extend(report::unrecognised_thickness(schema).filter(|_| self.physical));
            return Ok(None);
        }
        match Physical::check(&screened.data)
            .and_then(|()| Physical::fit(screened, self.seed, &self.watcher))
        {
            Ok(physical) => Ok(Some(physical)),
            Err(error) if needs_physics || error.kind() == ErrorKind::Cancelled => Err(error),
            Err(error) => {
                notes.push(format!("left out the slab formula: {error}."));
                Ok(None)
            }
        }
    }
}

impl Fit for AutoTrainer {
    type Model = Auto;
    type Report = AutoReport;

    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<Auto, AutoReport>> {
        Checked::new(samples)?.require(5, "choosing a model")?;
        let whole = Dataset::from_samples(samples)?;
        parallel::within(|| {
            let Fitted { mut model, mut report } = self.choose(&whole)?;
            match self.fit_recipe(&whole, &mut report.notes) {
                Ok(None) => {}
                Ok(Some(recipe)) => model = model.with_recipe(recipe)?,
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                Err(error) => report.notes.push(format!("every prediction needs the measured inputs, as no model could be trained without them: {error}.")),
            }
            Ok(Fitted { model, report })
        })
    }

    fn fit_repeat(&self, samples: &dyn Samples, repeat: u64) -> Result<Fitted<Auto, AutoReport>> {
        self.clone().seed(self.seed.wrapping_add(repeat)).fit(samples)
    }
}

/// The physical learner as the whole model.
fn alone(Physical { model, report, new_mixes, .. }: Physical) -> (Auto, Findings) {
    let findings = Findings {
        ingredients: vec![
            Ingredient::new(report::SLAB, 1.0, report.held_out.rmse),
            Ingredient::new(report::PROCESS, 0.0, report.process_rmse),
        ],
        new_mixes,
        new_source: report.new_source,
        scatter: report.scatter,
        greatest_level: GREATEST_LEVEL,
        thickness_range: Some(report.thickness_range),
        diagnostics: Some(report.diagnostics),
    };
    (Chosen::Physical(model).into(), findings)
}
