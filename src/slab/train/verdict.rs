//! Whether the slab formula describes the data, so that the model may leave it.

use ndarray::Array1;

use crate::Result;
use crate::dataset::{Dataset, Samples, row_major};
use crate::model::Estimates;
use crate::numeric::kernel::Eight;
use crate::slab::formula::Points;
use crate::slab::posterior::Posterior;
use crate::slab::properties::{CONDUCTIVITY_BY_THICKNESS, Materials};
use crate::util::text;
use crate::validation::{Folds, Variances};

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

/// What speaks against the formula, in words.
pub(super) fn faults(posterior: &Posterior, variances: Variances, data: &Dataset) -> Vec<String> {
    let spread_db = data.targets().std(0.0);
    let (kappa, misfit_db) = departures(posterior, data);
    let scatter_db = (variances.mix + variances.specimen + variances.point).sqrt();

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

/// The mean κ of the rows, and the standard deviation of their misfit.
fn departures(Posterior { layout, typical, .. }: &Posterior, data: &Dataset) -> (f64, f64) {
    let rows = row_major(data.inputs());
    let of_each_row = |answer: fn(&Points, &Materials) -> Eight| {
        let mut values = vec![0.0; data.len()];
        let rows = rows.chunks_exact(data.inputs().ncols());
        typical.write_each(layout, data.fixture().incidence(), rows, &mut values, answer);
        Array1::from(values)
    };
    let kappas = of_each_row(|_, materials| materials[CONDUCTIVITY_BY_THICKNESS]);
    (kappas.sum() / kappas.len() as f64, of_each_row(Points::misfit_db).std(0.0))
}
