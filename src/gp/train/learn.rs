//! Fitting a Gaussian process, and predicting rows as if it had not seen them.

use ndarray::{Array2, Axis};

use super::tune;
use crate::Result;
use crate::dataset::{Budget, Checked, Dataset, Grouping, Samples, row_major};
use crate::error::error;
use crate::gp::covariance::{JITTER, Scope};
use crate::gp::process::{Definition, Process};
use crate::gp::warp::Warp;
use crate::mapping::{Encoding, Feature, Logarithms, MinMax, Transform};
use crate::model::Estimates;
use crate::numeric::kernel::InverseRoot;
use crate::numeric::kernel::eight::abreast;
use crate::util::limits;
use crate::util::watch::Watcher;
use crate::validation::{Folds, Progress, Variances};

/// The rows on which the variances and lengths are chosen. Each step of that costs their number cubed.
const TUNING: Budget = Budget { points: 6, spare_rows: 200, most_rows: 1_000 };
/// The rows that the process keeps.
const KEPT: Budget = Budget { points: 24, spare_rows: 600, most_rows: limits::PROCESS_ROWS };
/// With fewer groups than this, one of them sways the variances and lengths, so a fold chooses its own.
const GROUPS_TO_SHARE_TUNING: usize = 30;
/// So it does if there are more of those than groups, up to this many rows. Past that it would take too long.
const ROWS_TO_TUNE_ANEW: usize = 400;

/// A process, with what it takes to leave rows out of it.
pub(crate) struct Learnt {
    pub(crate) process: Process,
    /// Where each of the process's rows is in the data.
    pub(super) positions: Vec<usize>,
    /// K⁻¹.
    pub(super) inverse: Array2<f64>,
}

/// One feature for each input that varies. A category's is the position of its level.
fn features(data: &Checked<'_>) -> Result<Encoding> {
    let mut features = Encoding::fit(data, -1.0..=1.0, Logarithms::Wide)?;
    features.0.dedup_by_key(|feature| feature.input);
    for feature in
        features.0.iter_mut().filter(|feature| matches!(feature.transform, Transform::Level(_)))
    {
        *feature = Feature { transform: Transform::Value, mapping: MinMax::IDENTITY, ..*feature };
    }
    Ok(features)
}

/// The process of these rows, and their positions in its order.
fn fit(data: &Dataset, seed: u64) -> Result<(Process, Vec<usize>)> {
    let checked = Checked::new(data)?;
    let inputs: Vec<_> = checked.rows().collect();
    let features = features(&checked)?;
    let blank = Definition {
        categories: features
            .0
            .iter()
            .map(|feature| checked.schema.inputs()[feature.input].is_one_hot())
            .collect(),
        features,
        warp: Warp::new(&checked.targets, tune::USUAL_BEND),
        components: vec![],
        points: vec![],
        labels: vec![],
        targets: vec![],
        nuggets: vec![],
    };
    let levels =
        [Grouping::Source, Grouping::Mix, Grouping::Specimen].map(|level| level.labels(data));
    let labels = |row: usize| [0, 1, 2].map(|level| levels[level][row]);
    let within = |budget: Budget| {
        let mut positions = budget.rows(data, seed);
        positions.sort_by_key(|&row| labels(row));
        let definition = Definition {
            points: positions.iter().map(|&row| blank.point(inputs[row])).collect(),
            labels: positions.iter().map(|&row| labels(row)).collect(),
            targets: positions.iter().map(|&row| checked.targets[row]).collect(),
            nuggets: vec![JITTER; positions.len()],
            ..blank.clone()
        };
        (definition, positions)
    };

    let (mut tuning, _) = within(TUNING);
    tuning.components = tune::prior(&tuning);
    let (mut kept, positions) = within(KEPT);
    let (components, bend) = tune::tuned(&tuning);
    kept.components = components;
    kept.warp = Warp::new(&kept.targets, bend);
    // More rows than were tuned on may be too alike to factorise, if they have no noise at all.
    let with_nugget = |nugget| {
        Process::try_from(Definition { nuggets: vec![nugget; positions.len()], ..kept.clone() })
    };
    let process = with_nugget(JITTER)
        .or_else(|_| with_nugget(1e2 * JITTER))
        .or_else(|_| with_nugget(1e4 * JITTER))?;
    Ok((process, positions))
}

impl Learnt {
    pub(crate) fn of(data: &Dataset, seed: u64) -> Result<Self> {
        let (process, positions) = fit(data, seed)?;
        Ok(Self { inverse: process.root.inverse(), process, positions })
    }

    pub(crate) fn variances(&self) -> Variances {
        Variances {
            source: self.process.variance(Scope::Source),
            mix: self.process.variance(Scope::Mix),
            specimen: self.process.variance(Scope::Specimen),
            point: self.process.variance(Scope::Point),
        }
    }

    /// Each row's value and standard deviation, from a process that never saw its fold. Only the rows
    /// that the process keeps are sure to have a standard deviation; that of others is NaN.
    pub(crate) fn held_out(
        &self,
        folds: &Folds<'_>,
        seed: u64,
        watcher: &Watcher<Progress>,
    ) -> Result<Estimates> {
        if !self.needs_tuning_anew(folds.groups()) {
            return self.held_out_quickly(folds, watcher);
        }
        let mut is_kept = vec![false; folds.data.len()];
        self.positions.iter().for_each(|&row| is_kept[row] = true);
        folds.predict(watcher, |fold| {
            let (process, _) = fit(&fold.train(), seed)?;
            let test = fold.test();
            let rows = row_major(test.inputs());
            let width = test.inputs().ncols();
            let mut estimates =
                Estimates { values: vec![0.0; test.len()], doubts: vec![f64::NAN; test.len()] };
            process.evaluate(width, &rows, &mut estimates.values);

            let kept: Vec<_> =
                (0..test.len()).filter(|&place| is_kept[folds.rows[fold.number][place]]).collect();
            let deviations =
                process.estimates(width, &row_major(test.subset(&kept).inputs())).doubts;
            kept.iter()
                .zip(deviations)
                .for_each(|(&place, deviation)| estimates.doubts[place] = deviation);
            Ok(estimates)
        })
    }

    /// The factor by which [`Self::held_out`] understates the errors. Settings that were tuned on a group
    /// predict it too well, in square by about their number over that of the groups.
    fn optimism(&self, groups: usize) -> f64 {
        if self.needs_tuning_anew(groups) {
            1.0
        } else {
            (1.0 + (self.count_settings() as f64 / groups as f64).min(1.0)).sqrt()
        }
    }

    fn count_settings(&self) -> usize {
        self.process.definition.components.iter().map(|own| 1 + own.precisions.len()).sum()
    }

    /// Whether each fold must choose its own variances and lengths, since one group sways them.
    fn needs_tuning_anew(&self, groups: usize) -> bool {
        groups < GROUPS_TO_SHARE_TUNING
            || (groups < self.count_settings() && self.positions.len() <= ROWS_TO_TUNE_ANEW)
    }

    /// The same in closed form, with the variances and lengths that all the rows chose.
    fn held_out_quickly(
        &self,
        folds: &Folds<'_>,
        watcher: &Watcher<Progress>,
    ) -> Result<Estimates> {
        let Self { process, positions, inverse, .. } = self;
        // Smaller doubts make the calibration widen the intervals.
        let shrinkage = self.optimism(folds.groups()).recip();
        folds.predict(watcher, |fold| {
            let test = fold.test();
            let mut estimates =
                Estimates { values: vec![0.0; test.len()], doubts: vec![f64::NAN; test.len()] };
            let place_in_fold =
                |own: usize| folds.rows[fold.number].binary_search(&positions[own]).ok();
            let (left_out, places): (Vec<_>, Vec<_>) =
                (0..positions.len()).filter_map(|own| Some((own, place_in_fold(own)?))).unzip();
            let mut weights = process.weights.clone();
            if !left_out.is_empty() {
                // The block of K⁻¹ is the precision of the rows that are left out, given the others.
                let rows = inverse.select(Axis(0), &left_out);
                let block =
                    Array2::from_shape_fn([left_out.len(); 2], |(i, j)| rows[[i, left_out[j]]]);
                let root = InverseRoot::of(&block, &vec![0.0; left_out.len()])
                    .ok_or_else(|| error!(Numerical, "the rows are too alike to leave some out"))?;
                weights -= &root.solve(&process.weights.select(Axis(0), &left_out)).dot(&rows);
                for ((&place, &own), variance) in
                    places.iter().zip(&left_out).zip(root.inverse().diag())
                {
                    estimates.doubts[place] =
                        (variance - process.definition.nuggets[own]).max(JITTER).sqrt();
                }
            }
            process.evaluate_with(
                &abreast(&weights),
                test.inputs().ncols(),
                &row_major(test.inputs()),
                &mut estimates.values,
            );
            for (doubt, &value) in estimates.doubts.iter_mut().zip(&estimates.values) {
                *doubt *= process.definition.warp.unit_at(value) * shrinkage;
            }
            Ok(estimates)
        })
    }
}
