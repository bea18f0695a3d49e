//! Ordinary least squares.

mod factor;
mod report;

pub use report::{Coefficient, LinearReport};

use std::sync::Arc;

use ndarray::Array2;

use super::{Linear, Uncertainty};
use crate::Result;
use crate::dataset::{Checked, Samples};
use crate::error::ensure;
use crate::linalg::{LinearSolver, PureRust};
use crate::mapping::{Encoding, Feature, Logarithms, MinMax, Transform};
use crate::model::{Domain, Fit, Fitted, Predict};
use crate::numeric::optimize::dot;
use crate::util::limits;
use factor::Factor;

/// Settings for ordinary least squares, by QR on scaled columns.
///
/// A column that is constant, or that earlier columns determine, is left out and reported. The first
/// level of a category is the baseline. If every row is a specimen of its own, the model has exact
/// [intervals](Predict::predict_interval).
#[derive(Clone, Debug)]
#[must_use]
pub struct LinearTrainer {
    intercept: bool,
    solver: Arc<dyn LinearSolver>,
}

impl Linear {
    /// The default settings for training: an intercept, and the pure-Rust solver.
    pub fn trainer() -> LinearTrainer {
        LinearTrainer { intercept: true, solver: Arc::new(PureRust) }
    }
}

impl LinearTrainer {
    /// Sets whether there is an intercept.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }

    /// Sets the solver.
    pub fn solver(self, solver: impl LinearSolver + 'static) -> Self {
        Self { solver: Arc::new(solver), ..self }
    }

    /// The scaled columns and target. Without an intercept they are not centred, as that would add one.
    fn scaled(&self, data: &Checked<'_>) -> Result<(Vec<Feature>, MinMax)> {
        if self.intercept {
            let mut features = Encoding::fit(data, -1.0..=1.0, Logarithms::None)?.0;
            let mut previous = None;
            features.retain(|feature| {
                feature.transform == Transform::Value
                    || previous.replace(feature.input) == Some(feature.input)
            });
            return Ok((features, MinMax::of_target(data.target_span, -1.0..=1.0)?));
        }
        let through_origin = |[least, greatest]: [f64; 2]| {
            MinMax::new(0.0..=least.abs().max(greatest.abs()).max(1e-150), 0.0..=1.0)
        };
        let mut features = Encoding::plain(data.schema).0;
        for feature in features.iter_mut().filter(|feature| feature.transform == Transform::Value) {
            feature.mapping = through_origin(data.spans[feature.input])?;
        }
        Ok((features, through_origin(data.target_span)?))
    }

    /// The fit, with its covariance whether or not the rows are independent.
    fn solve(&self, data: &Checked<'_>) -> Result<(Linear, LinearReport, Uncertainty)> {
        // With under two rows every column is constant, and would not be counted.
        if data.len() < 2 {
            data.require(
                Encoding::plain(data.schema).len() + usize::from(self.intercept),
                "this regression",
            )?;
        }
        let (features, target) = self.scaled(data)?;
        let needed = features.len() + usize::from(self.intercept);
        ensure!(
            needed <= limits::DENSE_WEIGHTS,
            TooLarge,
            "{needed} coefficients are more than the limit of {}",
            limits::DENSE_WEIGHTS
        );
        data.require(needed, "this regression")?;

        let factor = Factor::new(data, self.intercept, features, target, &*self.solver)?;
        let degrees_of_freedom = data.len() - factor.coefficients.len();
        let scaled_sd = (factor.unexplained / degrees_of_freedom.max(1) as f64).sqrt();
        let known = Uncertainty {
            intercept: self.intercept,
            features: Encoding(factor.features),
            inverse_r: factor.inverse,
            residual_sd: scaled_sd / target.gain(),
            degrees_of_freedom,
        };

        // Each estimate and its standard error, back in physical units.
        let terms = Encoding::plain(data.schema).0;
        let mut estimates = vec![None; 1 + terms.len()];
        let mut term = 0;
        for (feature, k) in known.features.0.iter().zip(usize::from(self.intercept)..) {
            while (terms[term].input, terms[term].transform) != (feature.input, feature.transform) {
                term += 1;
            }
            let spread =
                known.columns().skip(k).map(|column| column[k] * column[k]).sum::<f64>().sqrt();
            estimates[1 + term] = Some(
                [factor.coefficients[k], scaled_sd * spread]
                    .map(|value| value * feature.mapping.gain() / target.gain()),
            );
        }
        if self.intercept {
            let origin = || known.features.0.iter().map(|feature| feature.mapping.apply(0.0));
            let value = factor.coefficients[0]
                + origin().zip(&factor.coefficients[1..]).map(|(z, beta)| z * beta).sum::<f64>();
            let mut rotated = Vec::with_capacity(known.order());
            known.rotate(origin(), &mut rotated);
            estimates[0] = Some([
                target.undo(value),
                known.residual_sd * rotated.iter().map(|q| q * q).sum::<f64>().sqrt(),
            ]);
        }

        let value = |estimate: &Option<[f64; 2]>| estimate.map_or(0.0, |[value, _]| value);
        let model = Linear::new(
            data.schema.clone(),
            Domain::of(data),
            value(&estimates[0]),
            estimates[1..].iter().map(value).collect(),
        )?;
        let report =
            LinearReport::new(data, estimates, &known, [factor.explained, factor.unexplained]);
        Ok((model, report, known))
    }

    /// Taking rows G out changes their fitted values by -Q_G·(I - Q_GᵀQ_G)⁻¹·Q_Gᵀ·e_G.
    fn without(
        &self,
        data: &Checked<'_>,
        model: &Linear,
        known: &Uncertainty,
        fold: &[usize],
    ) -> Option<Vec<f64>> {
        // Past this, the other rows barely determine the fit: a column may be lost, so it is trained afresh.
        const AMPLIFICATION: f64 = 1e4;
        let order = known.order();
        let mut values = vec![0.0; fold.len()];
        let mut shares = vec![Vec::new(); fold.len()];
        let mut change = vec![0.0; order];
        for ((&position, value), share) in fold.iter().zip(&mut values).zip(&mut shares) {
            let row = data.rows().nth(position)?;
            model.evaluate(row, std::slice::from_mut(value));
            known.rotate(known.features.0.iter().map(|feature| feature.of(row)), share);
            change
                .iter_mut()
                .zip(&*share)
                .for_each(|(change, q)| *change += q * (data.targets[position] - *value));
        }
        if let [share] = &shares[..] {
            let rest = 1.0 - dot(share, share);
            return (rest * AMPLIFICATION > 1.0)
                .then(|| vec![values[0] - dot(share, &change) / rest]);
        }
        let q = Array2::from_shape_vec((fold.len(), order), shares.concat()).ok()?;
        let removed = -q.t().dot(&q);
        let ones = vec![1.0; order];
        let mut diagonal = vec![0.0; order];
        self.solver.inverse_diagonal(&removed, &ones, &mut diagonal).ok()?;
        self.solver.solve(&removed, &ones, &mut change).ok()?;
        let held_out = values.iter().zip(&shares).map(|(value, share)| value - dot(share, &change));
        diagonal.iter().all(|&entry| entry < AMPLIFICATION).then(|| held_out.collect())
    }
}

impl Fit for LinearTrainer {
    type Model = Linear;
    type Report = LinearReport;

    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<Linear, LinearReport>> {
        let (mut model, mut report, known) = self.solve(&Checked::new(samples)?)?;
        report.rows_are_independent = rows_are_independent(samples);
        model.uncertainty =
            Some(known).filter(|known| report.rows_are_independent && known.degrees_of_freedom > 0);
        Ok(Fitted { model, report })
    }

    fn held_out(&self, samples: &dyn Samples, folds: &[Vec<usize>]) -> Vec<Option<Vec<f64>>> {
        let solved = Checked::new(samples).and_then(|data| Ok((self.solve(&data)?, data)));
        let held_out = |fold: &Vec<usize>| {
            solved
                .as_ref()
                .ok()
                .and_then(|((model, _, known), data)| self.without(data, model, known, fold))
        };
        folds.iter().map(held_out).collect()
    }
}

/// Without groups or a sweep, equal rows are separate measurements, which are independent.
fn rows_are_independent(samples: &dyn Samples) -> bool {
    let ungrouped = samples.groups().is_none()
        && (samples.schema().inputs().len() == 1 || crate::dataset::swept_input(samples).is_none());
    ungrouped || samples.specimens().last().is_some_and(|last| last + 1 == samples.targets().len())
}
