//! Choosing the blend, and estimating its error without the benefit of that choice.

use std::ops::ControlFlow;

use ndarray::Array2;

use super::blend::{Blend, mix};
use super::recipe::Recipe;
use super::{Auto, AutoReport, Ingredient, report, weights};
use crate::dataset::{Checked, Dataset, Grouping, Samples, row_major};
use crate::error::{ensure, error};
use crate::interval::{Calibration, HeldOut};
use crate::metrics::{Comparison, Metric, Score};
use crate::model::{Domain, Fit, Fitted, Predict};
use crate::slab::Slab;
use crate::validation::{CrossValidation, Progress, complement, run_watched};
use crate::watch::Watcher;
use crate::{Result, parallel};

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

/// How much is trained. More rows settle a model better, so they need fewer folds and members.
struct Effort {
    folds: usize,
    fold_members: u64,
    members: u64,
}

impl Effort {
    fn of(rows: usize) -> Self {
        match rows {
            ..=3_000 => Self { folds: 10, fold_members: 5, members: 24 },
            3_001..=30_000 => Self { folds: 5, fold_members: 3, members: 6 },
            _ => Self { folds: 3, fold_members: 2, members: 2 },
        }
    }
}

impl AutoTrainer {
    /// Sets whether the physical learner is a candidate. By default it is.
    pub fn physical(self, physical: bool) -> Self {
        Self { physical, ..self }
    }

    /// Sets the seed of the folds and the weights. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Follows or cancels the cross-validation, as [`CrossValidation::watch`] does.
    pub fn watch(
        self,
        watcher: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { watcher: Watcher::new(watcher), ..self }
    }

    /// Each recipe's predictions for every row, from the fold that held it out.
    fn cross_validate(
        &self,
        recipes: &[Recipe],
        data: &Dataset,
        folds: &[Vec<usize>],
        members: u64,
    ) -> Result<Vec<Result<HeldOut>>> {
        let opinions = run_watched(recipes.len() * folds.len(), &self.watcher, |task| {
            let (recipe, fold) = (&recipes[task / folds.len()], task % folds.len());
            let first = (1 + fold as u64) << 16;
            let part = recipe.fit(
                &data.subset(&complement(&folds[fold], data.len())),
                self.seed,
                first..first + members,
            )?;
            let opinion =
                part.opinion(data.inputs().ncols(), &row_major(data.subset(&folds[fold]).inputs()));
            ensure!(
                opinion.values.iter().chain(&opinion.doubts).all(|value| value.abs() < 1e140),
                Numerical,
                "it has no finite value for a held-out row"
            );
            Ok(opinion)
        })?;
        let gather = |opinions: &[Result<HeldOut>]| {
            let mut all = HeldOut::new(data.len());
            for (rows, opinion) in folds.iter().zip(opinions) {
                opinion
                    .as_ref()
                    .map(|opinion| all.record(rows, &opinion.values, &opinion.doubts))
                    .map_err(Clone::clone)?;
            }
            Ok(all)
        };
        Ok(opinions.chunks(folds.len()).map(gather).collect())
    }
}

impl Fit for AutoTrainer {
    type Model = Auto;
    type Report = AutoReport;

    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<Auto, AutoReport>> {
        let data = Dataset::from_samples(samples)?;
        let (checked, effort, mut notes) =
            (Checked::new(&data)?, Effort::of(data.len()), Vec::new());
        checked.require(5, "choosing a model")?;
        let (grouping, units) = if data.count_specimens() > 1 {
            (Grouping::Specimen, data.specimens())
        } else {
            (Grouping::Row, (0..data.len()).collect())
        };
        let unit_count = units.iter().max().map_or(0, |last| last + 1);
        let folds = CrossValidation::k_fold(effort.folds.min(unit_count))
            .grouping(grouping)
            .seed(self.seed)
            .folds(&data, 0)?;

        let recipes = Recipe::all(&data, unit_count, self.physical);
        let mut candidates = Vec::new();
        for (recipe, opinion) in
            recipes.iter().zip(self.cross_validate(&recipes, &data, &folds, effort.fold_members)?)
        {
            match opinion {
                Ok(opinion) => candidates.push((recipe, opinion)),
                Err(cause) => notes.push(format!("left out {}: {cause}.", recipe.name())),
            }
        }
        if candidates.is_empty() {
            return Err(error!(Numerical, "no learner could be trained: {}", notes.join(" ")));
        }
        let physical = candidates.iter().position(|(recipe, _)| **recipe == Recipe::Slab);
        let opinions: Vec<_> = candidates.iter().map(|(_, opinion)| opinion).collect();
        let (weights, held_out) = weigh(&opinions, &checked.targets, &folds, physical);

        let chosen: Vec<_> =
            weights.iter().zip(&candidates).filter(|(weight, _)| **weight > 0.0).collect();
        let parts = parallel::map(chosen.len(), |index| {
            Ok((*chosen[index].0, chosen[index].1.0.fit(&data, self.seed, 0..effort.members)?))
        });
        let blend = Blend(parts.into_iter().collect::<Result<_>>()?);
        let mut domain = Domain::of(&checked, &[]);
        let alone = physical
            .filter(|&position| weights[position] == 1.0)
            .and_then(|_| Slab::trainer().seed(self.seed).fit(&data).ok());
        if let Some(Fitted { model, report }) = &alone {
            domain = model.domain().clone();
            notes.extend(report.notes.iter().cloned());
        }

        notes.extend(report::cautions(&data, &held_out.values, self.physical));
        let calibration = Calibration::new(&checked.targets, &held_out, &units);
        let compare = |predicted| Comparison { observed: &checked.targets, predicted };
        let ingredient = |((recipe, opinion), &weight): (&(&Recipe, HeldOut), &f64)| Ingredient {
            name: recipe.name(),
            weight,
            held_out_rmse: Score::Rmse
                .of(Comparison { observed: &checked.targets, predicted: &opinion.values }),
        };
        let report = AutoReport {
            grouping,
            specimens: unit_count,
            folds: folds.len(),
            held_out: compare(&held_out.values).scores()?,
            greatest_level: calibration.greatest_level(),
            ingredients: candidates.iter().zip(&weights).map(ingredient).collect(),
            thickness_range: alone.map(|fitted| fitted.report.thickness_range),
            observed: checked.targets.to_vec(),
            predicted: held_out.values.clone(),
            notes,
        };
        Ok(Fitted {
            model: Auto::from_parts(data.schema().clone(), domain, blend, calibration)?,
            report,
        })
    }

    fn fit_repeat(&self, samples: &dyn Samples, repeat: u64) -> Result<Fitted<Auto, AutoReport>> {
        self.clone().seed(self.seed.wrapping_add(repeat)).fit(samples)
    }
}

/// The weights from every fold, and each fold's predictions under weights chosen without it.
fn weigh(
    opinions: &[&HeldOut],
    targets: &[f64],
    folds: &[Vec<usize>],
    physical: Option<usize>,
) -> (Vec<f64>, HeldOut) {
    let of_fold = |rows: &Vec<usize>| {
        let errors = Array2::from_shape_fn((rows.len(), opinions.len()), |(row, candidate)| {
            opinions[candidate].values[rows[row]] - targets[rows[row]]
        });
        errors.t().dot(&errors)
    };
    let products: Vec<_> = folds.iter().map(of_fold).collect();
    let without = |skipped: Option<usize>| {
        let kept: Vec<_> = products
            .iter()
            .enumerate()
            .filter(|(fold, _)| Some(*fold) != skipped)
            .map(|(_, own)| own)
            .collect();
        weights::choose(&kept, physical)
    };
    let mut held_out = HeldOut::new(targets.len());
    for (fold, rows) in folds.iter().enumerate() {
        let weights = without(Some(fold));
        for &row in rows {
            (held_out.values[row], held_out.doubts[row]) =
                mix(weights.iter().copied().zip(opinions.iter().copied()), row);
        }
    }
    (without(None), held_out)
}
