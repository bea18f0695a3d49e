//! The Gaussian process, stacked with boosted trees where there are enough mixes to weigh them.

use super::Ingredient;
use super::report::{self, Findings};
use crate::Result;
use crate::auto::blend::{Blend, Part, mix};
use crate::auto::{Auto, Intervals, Trees};
use crate::dataset::{Budget, Checked, Dataset, Samples, row_major};
use crate::gp::train::Screened;
use crate::interval::Student;
use crate::model::{Domain, Estimates};
use crate::util::parallel;
use crate::util::random::Random;
use crate::util::watch::Watcher;
use crate::validation::{Folds, Progress, Scatter};

/// With fewer mixes, chance would set the trees' weight.
const MIXES_FOR_TREES: usize = 30;
/// The rows that trees learn from: all but the surplus points of long sweeps.
const FOR_TREES: Budget = Budget { points: 48, spare_rows: 2_000, most_rows: usize::MAX };
/// The process keeps a share, since the intervals take their shape from its standard deviation.
const GREATEST_TREE_WEIGHT: f64 = 0.9;

pub(super) struct Stack<'a> {
    pub(super) screened: &'a Screened,
    pub(super) seed: u64,
    pub(super) watcher: &'a Watcher<Progress>,
}

/// The held-out estimates on one kind of fold.
struct HeldOut {
    process: Estimates,
    trees: Option<Estimates>,
    tree_weight: f64,
    /// Each fold's are under the weight that the other folds chose.
    stacked: Estimates,
}

impl Stack<'_> {
    pub(super) fn fit(&self, notes: &mut Vec<String>) -> Result<(Auto, Findings)> {
        let Screened { data, learnt, .. } = self.screened;
        let by_mix = self.screened.by_mix(self.seed)?;
        let has_trees = by_mix.groups() >= MIXES_FOR_TREES;
        // The model's trees grow beside those of the folds, which keeps every thread busy.
        let (new_mixes, trees) = parallel::join(
            || self.hold_out(&by_mix, has_trees),
            || has_trees.then(|| self.trees(data, 0)).transpose(),
        );
        let (new_mixes, trees) = (new_mixes?, trees?);
        let tree_weight = new_mixes.tree_weight;
        let mut student = Student::fit(&by_mix, &new_mixes.stacked);
        let mut new_source = None;
        // With several sources, an interval is for a new one.
        if let Some(by_source) = self.screened.by_source(self.seed)? {
            let new_sources = self.hold_out(&by_source, tree_weight > 0.0)?.stacked;
            student = Student::fit(&by_source, &new_sources);
            new_source = Some(new_sources.scores(data)?);
        }

        let means = by_mix.means();
        if !by_mix.beats_the_mean(&new_mixes.stacked) {
            notes.push(
                "nothing was learnt that clearly beats the mean on held-out rows, so no interval is narrower than the held-out error.".to_owned(),
            );
        }
        let candidates = [
            (report::PROCESS, 1.0 - tree_weight, Some(&new_mixes.process)),
            ("boosted trees", tree_weight, new_mixes.trees.as_ref()),
            ("the mean", 0.0, Some(&means)),
        ];
        let mut ingredients = Vec::new();
        for (name, weight, estimates) in candidates {
            if let Some(estimates) = estimates {
                ingredients.push(Ingredient::new(name, weight, estimates.scores(data)?.rmse));
            }
        }

        let mut parts = vec![(1.0 - tree_weight, Part::Process(Box::new(learnt.process.clone())))];
        parts.extend(trees.filter(|_| tree_weight > 0.0).map(|trees| (tree_weight, trees)));
        let domain = Domain::of_a_posterior(data)?.with_experience(data, &new_mixes.stacked.values);
        let model = Auto::blended(
            data.schema().clone(),
            domain,
            Blend(parts),
            Intervals::Student(student),
        )?;
        let findings = Findings {
            ingredients,
            new_mixes: new_mixes.stacked,
            new_source,
            scatter: Scatter::new(data, learnt.variances()),
            greatest_level: 1.0,
            thickness_range: None,
            diagnostics: None,
        };
        Ok((model, findings))
    }

    fn trees(&self, data: &Dataset, stream: usize) -> Result<Part> {
        let data = data.subset(&FOR_TREES.rows(data, self.seed));
        Ok(Part::Trees(Trees::fit(
            &Checked::new(&data)?,
            &mut Random::new(self.seed, stream as u64),
        )))
    }

    fn hold_out(&self, folds: &Folds<'_>, has_trees: bool) -> Result<HeldOut> {
        let process = self.screened.learnt.held_out(folds, self.seed, self.watcher)?;
        if !has_trees {
            return Ok(HeldOut {
                stacked: process.clone(),
                process,
                trees: None,
                tree_weight: 0.0,
            });
        }
        let trees = folds.predict(self.watcher, |fold| {
            let (trees, test) = (self.trees(&fold.train(), 1 + fold.number)?, fold.test());
            Ok(trees.opinion(test.inputs().ncols(), &row_major(test.inputs())))
        })?;

        // Stacking (Breiman 1996): the weight is that of the least held-out squared error.
        let targets = folds.data.targets();
        let normal_equation = |rows: &Vec<usize>| {
            rows.iter().fold([0.0; 2], |[products, squares], &row| {
                let error = process.values[row] - targets[row];
                let difference = process.values[row] - trees.values[row];
                [products + error * difference, squares + difference * difference]
            })
        };
        let of_folds: Vec<_> = folds.rows.iter().map(normal_equation).collect();
        let weight_without = |left_out: Option<usize>| {
            let others = (0..of_folds.len()).filter(|&fold| Some(fold) != left_out);
            let [products, squares] =
                [0, 1].map(|which| others.clone().map(|fold| of_folds[fold][which]).sum::<f64>());
            (products / squares.max(f64::MIN_POSITIVE)).clamp(0.0, GREATEST_TREE_WEIGHT)
        };
        let mut stacked = Estimates::zeros(targets.len());
        for (fold, rows) in folds.rows.iter().enumerate() {
            let weight = weight_without(Some(fold));
            for &row in rows {
                (stacked.values[row], stacked.doubts[row]) =
                    mix([(1.0 - weight, &process), (weight, &trees)].into_iter(), row);
            }
        }
        Ok(HeldOut { process, trees: Some(trees), tree_weight: weight_without(None), stacked })
    }
}
