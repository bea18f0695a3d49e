//! Choosing the law's stiffness, and finding how far it can be trusted.

use super::{Laws, Mixes, Slab, SlabReport, fit_laws};
use crate::dataset::{Checked, Dataset, Samples, row_major};
use crate::error::ensure;
use crate::mapping::Logarithms;
use crate::metrics::{Comparison, Scores};
use crate::mlp::{Algorithm, Mlp, decay_strength};
use crate::model::{Domain, Fit, Fitted};
use crate::validation::{CrossValidation, complement};
use crate::{Result, parallel};

/// The error of a specimen that the weights' decay assumes. Cross-validation also tries a third and three times it.
pub(crate) const USUAL_NOISE_DB: f64 = 0.5;
const NOISES_DB: [f64; 3] = [USUAL_NOISE_DB / 3.0, USUAL_NOISE_DB, USUAL_NOISE_DB * 3.0];
const MEMBERS: usize = 4;
/// The multiples of the measured thicknesses that the domain may reach.
const REACHES: [f64; 6] = [1.5, 2.0, 3.0, 4.0, 6.0, 10.0];
/// The domain ends where the jackknife error of the SE would pass this.
const TOLERANCE_DB: f64 = 3.0;

/// Settings for training a [`Slab`]. It needs a thickness and a frequency with units, and SE in dB.
///
/// Cross-validation by specimen chooses how much the law may bend, and tests the formula.
#[derive(Clone, Debug)]
#[must_use]
pub struct SlabTrainer {
    seed: u64,
}

impl Slab {
    /// The default settings for training.
    pub fn trainer() -> SlabTrainer {
        SlabTrainer { seed: 0 }
    }
}

impl SlabTrainer {
    /// Sets the seed of the folds and the initial weights. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed }
    }

    /// Each fold's law, and the scores of their held-out predictions.
    fn cross_validate(
        &self,
        data: &Dataset,
        folds: &[Vec<usize>],
        noise_db: f64,
        by_thickness: bool,
    ) -> Result<(Vec<Laws>, Scores)> {
        let fit = |fold: usize| {
            let mixes =
                Mixes::new(&data.subset(&complement(&folds[fold], data.len())), by_thickness)?;
            Ok(fit_laws(&mixes, noise_db, self.seed, fold as u64..fold as u64 + 1))
        };
        let laws = parallel::map(folds.len(), fit).into_iter().collect::<Result<Vec<_>>>()?;
        let (mut observed, mut predicted) = (Vec::new(), Vec::new());
        for (laws, fold) in laws.iter().zip(folds) {
            let held_out = data.subset(fold);
            observed.extend(held_out.targets());
            predicted.extend(evaluate(laws, &held_out));
        }
        Ok((laws, Comparison { observed: &observed, predicted: &predicted }.scores()?))
    }
}

fn evaluate(laws: &Laws, data: &Dataset) -> Vec<f64> {
    let mut values = vec![0.0; data.len()];
    laws.evaluate(data.inputs().ncols(), &row_major(data.inputs()), &mut values);
    values
}

/// The root mean square, over the rows' mixes at one thickness, of the folds' jackknife error.
fn jackknife_db(folds: &[Laws], data: &Dataset, thickness: f64) -> Result<f64> {
    let mut rows = data.inputs().to_owned();
    rows.column_mut(folds[0].thickness.0).fill(thickness);
    let probes = data.with_values(data.schema().clone(), rows, data.targets().to_owned())?;
    let values: Vec<_> = folds.iter().map(|laws| evaluate(laws, &probes)).collect();
    let variance = |row: usize| {
        values.iter().map(|fold| fold[row]).collect::<ndarray::Array1<f64>>().var(0.0)
            * (folds.len() - 1) as f64
    };
    Ok(((0..data.len()).map(variance).sum::<f64>() / data.len() as f64).sqrt())
}

impl Fit for SlabTrainer {
    type Model = Slab;
    type Report = SlabReport;

    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<Slab, SlabReport>> {
        let data = Dataset::from_samples(samples)?;
        let (checked, mixes, specimens) =
            (Checked::new(&data)?, Mixes::new(&data, false)?, data.count_specimens());
        ensure!(
            specimens >= 3,
            TooFewSamples,
            "the physical learner needs at least 3 specimens, and there are {specimens}; `MaterialFit` fits a single sweep"
        );
        let validation = CrossValidation::k_fold(specimens.min(6)).seed(self.seed);
        let folds = validation.folds(&data, 0)?;
        let trials = NOISES_DB
            .iter()
            .map(|&noise_db| Ok((noise_db, self.cross_validate(&data, &folds, noise_db, false)?)))
            .collect::<Result<Vec<_>>>()?;
        let (noise_db, (fold_laws, held_out)) = trials
            .into_iter()
            .min_by(|a, b| a.1.1.rmse.total_cmp(&b.1.1.rmse))
            .expect("there are three trials");
        let laws = fit_laws(&mixes, noise_db, self.seed, 0..MEMBERS as u64);
        let training =
            Comparison { observed: &checked.targets, predicted: &evaluate(&laws, &data) }
                .scores()?;

        let (input, [thinnest, thickest]) = (laws.thickness.0, checked.spans[laws.thickness.0]);
        let is_tested = thickest >= 1.2 * thinnest;
        let mut network = Mlp::trainer()
            .algorithm(Algorithm::BayesianRegularization)
            .hidden([4, 4])
            .epochs(60)
            .seed(self.seed);
        (network.logarithms, network.decay_strength) =
            (Logarithms::Most, decay_strength(data.len(), specimens));
        let mut report = SlabReport {
            specimens,
            training,
            held_out,
            free_thickness_rmse: is_tested
                .then(|| self.cross_validate(&data, &folds, noise_db, true))
                .transpose()?
                .map(|(_, scores)| scores.rmse),
            network_rmse: validation
                .run(&network, &data)
                .ok()
                .and_then(|report| report.scores)
                .map(|scores| scores.rmse),
            describes_data: true,
            thickness_range: [thinnest, thickest],
            notes: vec![],
        };
        report.judge(is_tested);

        let bridged: &[usize] =
            if report.describes_data { &[input, laws.frequency.0] } else { &[] };
        let mut domain = Domain::of(&checked, bridged);
        if report.describes_data {
            domain = domain.with_output_range(0.0..=f64::MAX)?;
            // With one thickness the data never tested the formula, so it is trusted only a little way.
            for reach in REACHES.into_iter().take_while(|&reach| is_tested || reach <= 2.0) {
                domain.ranges[input][0] = thinnest / reach;
                if jackknife_db(&fold_laws, &data, reach * thickest)? > TOLERANCE_DB {
                    break;
                }
                domain.ranges[input][1] = reach * thickest;
            }
        }
        report.thickness_range = domain.ranges[input];
        Ok(Fitted { model: Slab::from_parts(data.schema().clone(), domain, laws)?, report })
    }

    fn fit_repeat(&self, samples: &dyn Samples, repeat: u64) -> Result<Fitted<Slab, SlabReport>> {
        Self { seed: self.seed.wrapping_add(repeat) }.fit(samples)
    }
}
