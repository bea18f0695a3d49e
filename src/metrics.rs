//! Scores of predictions against observations.
//!
//! ```
//! use emishield::metrics::{Comparison, Metric, Score};
//!
//! let values = Comparison { observed: &[0.0, 10.0], predicted: &[1.0, 11.0] };
//! assert_eq!(Score::Rmse.of(values), Some(1.0));
//! assert_eq!(Score::MapePercent.of(values), None); // an observation is 0
//! assert_eq!(values.scores()?.mae, 1.0);
//! # Ok::<(), emishield::Error>(())
//! ```

use std::fmt;

use crate::Result;
use crate::error::ensure;
use crate::util::span::is_constant;
use crate::util::text;

/// Observed and predicted values, named so that they cannot be swapped.
#[derive(Clone, Copy, Debug)]
pub struct Comparison<'a> {
    /// What was measured.
    pub observed: &'a [f64],
    /// What the model gave, in the same order.
    pub predicted: &'a [f64],
}

/// A way to score predictions.
pub trait Metric: fmt::Debug + Send + Sync {
    /// The name that tables print.
    fn name(&self) -> &str;

    /// Whether a lower score is a better one.
    fn lower_is_better(&self) -> bool {
        true
    }

    /// The score, or `None` where it is undefined.
    fn of(&self, values: Comparison<'_>) -> Option<f64>;
}

/// The crate's own metrics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Score {
    /// Root mean squared error, in the target's unit.
    Rmse,
    /// Mean squared error (cement Eq. 12, textile Eq. 10).
    Mse,
    /// Mean absolute error, in the target's unit.
    Mae,
    /// Mean absolute percentage error: 100 times textile Eq. 11. Undefined if an observation is 0.
    MapePercent,
    /// Pearson's correlation (textile Eq. 9). Undefined if either side is constant.
    PearsonR,
    /// 1 - SSE/SST, which is negative for a model worse than the mean. Undefined if the
    /// observations are constant.
    RSquared,
}

impl Metric for Score {
    fn name(&self) -> &str {
        match self {
            Self::Rmse => "RMSE",
            Self::Mse => "MSE",
            Self::Mae => "MAE",
            Self::MapePercent => "MAPE %",
            Self::PearsonR => "r",
            Self::RSquared => "R²",
        }
    }

    fn lower_is_better(&self) -> bool {
        !matches!(self, Self::PearsonR | Self::RSquared)
    }

    fn of(&self, values: Comparison<'_>) -> Option<f64> {
        if values.observed.len() != values.predicted.len() {
            return None;
        }
        let score = match self {
            Self::Rmse => Self::Mse.of(values)?.sqrt(),
            Self::Mse => values.mean(|o, p| (o - p).powi(2)),
            Self::Mae => values.mean(|o, p| (o - p).abs()),
            Self::MapePercent => 100.0 * values.mean(|o, p| ((o - p) / o).abs()),
            Self::PearsonR => {
                let (observed_mean, observed_sd) = spread(values.observed)?;
                let (predicted_mean, predicted_sd) = spread(values.predicted)?;
                let covariance = values.mean(|o, p| (o - observed_mean) * (p - predicted_mean));
                (covariance / observed_sd / predicted_sd).clamp(-1.0, 1.0)
            }
            Self::RSquared => 1.0 - Self::Mse.of(values)? / spread(values.observed)?.1.powi(2),
        };
        score.is_finite().then_some(score)
    }
}

/// The mean and the root mean square deviation of values that are not constant.
fn spread(values: &[f64]) -> Option<(f64, f64)> {
    let [least, greatest] = crate::util::span::span(values.iter().copied());
    let view = ndarray::aview1(values);
    (!is_constant(least, greatest)).then_some((view.mean()?, view.std(0.0)))
}

impl Comparison<'_> {
    fn mean(&self, term: impl Fn(f64, f64) -> f64) -> f64 {
        self.observed.iter().zip(self.predicted).map(|(&o, &p)| term(o, p)).sum::<f64>()
            / self.observed.len() as f64
    }

    /// Every [`Score`] at once. Fails on no values, unequal lengths or a value that is not finite.
    pub fn scores(self) -> Result<Scores> {
        let rows = self.observed.len();
        ensure!(
            rows == self.predicted.len(),
            InvalidData,
            "{rows} observed values do not go with {} predicted ones",
            self.predicted.len()
        );
        ensure!(rows > 0, TooFewSamples, "scoring needs at least 1 row");
        for (row, (o, p)) in self.observed.iter().zip(self.predicted).enumerate() {
            ensure!(
                o.is_finite() && p.is_finite(),
                InvalidData,
                "row {}: observed {o} and predicted {p} must both be finite",
                row + 1
            );
        }
        let (Some(mse), Some(mae)) = (Score::Mse.of(self), Score::Mae.of(self)) else {
            return Err(crate::error::error!(Numerical, "the errors are too large to square"));
        };
        let near_zero = 0.05 * self.mean(|o, _| o.abs());
        Ok(Scores {
            rows,
            rmse: mse.sqrt(),
            mse,
            mae,
            mape_percent: Score::MapePercent.of(self),
            mape_is_meaningful: self.observed.iter().all(|o| o.abs() > near_zero),
            pearson_r: Score::PearsonR.of(self),
            r_squared: Score::RSquared.of(self),
        })
    }
}

/// Every [`Score`] of one set of predictions. `None` is undefined.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Scores {
    /// How many rows were scored.
    pub rows: usize,
    /// [`Score::Rmse`].
    pub rmse: f64,
    /// [`Score::Mse`].
    pub mse: f64,
    /// [`Score::Mae`].
    pub mae: f64,
    /// [`Score::MapePercent`].
    pub mape_percent: Option<f64>,
    /// False if an observation is under 5% of the mean size, where it swamps the percentage error.
    pub mape_is_meaningful: bool,
    /// [`Score::PearsonR`].
    pub pearson_r: Option<f64>,
    /// [`Score::RSquared`].
    pub r_squared: Option<f64>,
}

impl Scores {
    /// Prints several named sets of scores as one table.
    pub fn table<N: fmt::Display>(
        sets: impl IntoIterator<Item = (N, Scores)>,
    ) -> impl fmt::Display {
        ScoreTable(sets.into_iter().map(|(name, scores)| (name.to_string(), scores)).collect())
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Self::table([("", *self)]).fmt(f)
    }
}

struct ScoreTable(Vec<(String, Scores)>);

impl fmt::Display for ScoreTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.0.iter().map(|(name, s)| {
            let [rmse, mse, mae, mape, r, r2] =
                [Some(s.rmse), Some(s.mse), Some(s.mae), s.mape_percent, s.pearson_r, s.r_squared]
                    .map(text::statistic);
            [name.clone(), s.rows.to_string(), rmse, mse, mae, mape, r, r2]
        });
        text::table(f, ["", "rows", "RMSE", "MSE", "MAE", "MAPE %", "r", "R²"], rows)?;
        let misleading = self.0.iter().any(|(_, scores)| !scores.mape_is_meaningful);
        text::notes(
            f,
            misleading
                .then_some("MAPE means little here, because some observed values are near 0."),
        )
    }
}
