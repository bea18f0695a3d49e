//! Whether the slab formula describes the data, so that the model may leave it.

use ndarray::{Array1, Axis};

use crate::Result;
use crate::dataset::{Budget, Dataset, Samples, row_major, rows_by_label};
use crate::model::Estimates;
use crate::numeric::kernel::Eight;
use crate::slab::draws::Typical;
use crate::slab::formula::Points;
use crate::slab::layout::Layout;
use crate::slab::posterior::Posterior;
use crate::slab::properties::{CONDUCTIVITY_BY_THICKNESS, Conditions, Materials};
use crate::util::text;
use crate::validation::Folds;

/// Past this κ, doubling the thickness changes the conductivity by half, which no casting explains.
const GREATEST_KAPPA: f64 = 0.6;
/// The share of the SE's standard deviation that the misfit may carry.
const GREATEST_MISFIT: f64 = 0.35;
/// The share of the SE's variance that may be left to scatter within a source.
const GREATEST_SCATTER: f64 = 0.6;
/// A rival must cut the held-out RMSE by this share, and by two standard errors.
const RIVAL_MARGIN: f64 = 0.3;
/// Less than this is lost in the scatter of any real specimen.
const NOTICEABLE_DB: f64 = 0.5;

/// A posterior predictive check: whether the predictions for its own specimens are as close as its
/// intervals claim. The mean square of the standardised residuals should be about 1, or less.
pub(super) fn fits_its_specimens(posterior: &Posterior, data: &Dataset, seed: u64) -> Result<bool> {
    const GREATEST_MEAN_SQUARE: f64 = 2.0;
    const CHECKED: Budget = Budget { points: 6, spare_rows: 200, most_rows: 1_000 };
    /// The level of the interval that is two standard deviations wide.
    const ONE_DEVIATION: f64 = 0.6827;
    let data = data.subset(&CHECKED.rows(data, seed));
    let (rows, width) = (row_major(data.inputs()), data.inputs().ncols());
    let (mut values, mut bounds) = (vec![0.0; data.len()], vec![[0.0; 2]; data.len()]);
    posterior.evaluate(data.fixture(), width, &rows, &mut values);
    posterior.bounds(data.fixture().incidence(), width, &rows, ONE_DEVIATION, &mut bounds)?;
    let deviations = Array1::from_iter(bounds.iter().map(|[lower, upper]| (upper - lower) / 2.0));
    let squares = ((Array1::from(values) - data.targets()) / deviations).pow2();
    Ok(squares.sum() <= GREATEST_MEAN_SQUARE * data.len() as f64)
}

/// What speaks against the formula, in words.
pub(super) fn faults(
    layout: &Layout,
    material: &Typical,
    data: &Dataset,
    sources: &[usize],
) -> Vec<String> {
    let spread_db = data.targets().std(0.0);
    let rows = row_major(data.inputs());
    let of_each_row = |answer: &dyn Fn(&Points, &Materials) -> Eight| {
        let mut values = vec![0.0; data.len()];
        let rows = rows.chunks_exact(data.inputs().ncols());
        material.write_each(layout, data.fixture().incidence(), rows, &mut values, answer);
        Array1::from(values)
    };
    let kappa = of_each_row(&|_, at| at[CONDUCTIVITY_BY_THICKNESS]).sum() / data.len() as f64;
    let misfit_db = of_each_row(&Points::misfit_db).std(0.0);
    let conditions = Conditions::of(&[material.physics]);
    let residuals =
        of_each_row(&|points, at| points.shielding(at, &conditions).se_db) - data.targets();
    let within_a_source =
        |rows: &Vec<usize>| residuals.select(Axis(0), rows).var(0.0) * rows.len() as f64;
    let squares: f64 = rows_by_label(sources).iter().map(within_a_source).sum();
    let scatter_db = (squares / data.len() as f64).sqrt();

    let mut faults = Vec::new();
    if kappa.abs() > GREATEST_KAPPA {
        faults.push("SE does not grow with thickness as a slab's does".to_owned());
    }
    if misfit_db > (GREATEST_MISFIT * spread_db).max(NOTICEABLE_DB) {
        faults.push(format!("it needs a correction of {} dB", text::statistic(misfit_db)));
    }
    if scatter_db > (GREATEST_SCATTER.sqrt() * spread_db).max(NOTICEABLE_DB) {
        faults.push("it explains little of its own training rows".to_owned());
    }
    faults
}

/// Whether a rival's held-out predictions are clearly better than the formula's.
pub(super) fn is_beaten(folds: &Folds<'_>, own: &Estimates, rival: &Estimates) -> Result<bool> {
    let [own_db, rival_db] = [own.scores(folds.data)?.rmse, rival.scores(folds.data)?.rmse];
    Ok(rival_db < ((1.0 - RIVAL_MARGIN) * own_db).min(own_db - NOTICEABLE_DB)
        && folds.beats(rival, own, 2.0))
}
