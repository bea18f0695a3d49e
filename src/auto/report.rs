//! What the default learner chose, and how well it should do.

use std::fmt;

use crate::dataset::{Dataset, Grouping, Samples};
use crate::metrics::Scores;
use crate::text;

/// What [`Auto`](super::Auto) tried and chose.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct AutoReport {
    /// The estimate for a new specimen. Each fold is predicted by models that never saw it, blended
    /// with weights that were chosen on the other folds.
    pub held_out: Scores,
    /// Every candidate that could be trained.
    pub ingredients: Vec<Ingredient>,
    /// What was held out: specimens, or rows if there is only one specimen.
    pub grouping: Grouping,
    /// How many of those there are.
    pub specimens: usize,
    /// The number of folds.
    pub folds: usize,
    /// The highest level of interval that this many specimens support.
    pub greatest_level: f64,
    /// The thicknesses for which the model answers, if it is the physical learner alone.
    pub thickness_range: Option<[f64; 2]>,
    /// Each row's target.
    pub observed: Vec<f64>,
    /// Each row's held-out prediction.
    pub predicted: Vec<f64>,
    /// Cautions for the reader.
    pub notes: Vec<String>,
}

/// One candidate of an [`AutoReport`].
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Ingredient {
    /// What it is.
    pub name: String,
    /// Its share of the blend, which may be 0.
    pub weight: f64,
    /// Its own cross-validated RMSE.
    pub held_out_rmse: Option<f64>,
}

/// What the reader may want to mend in the data: a thickness that was not recognised, and a likely slip.
pub(super) fn cautions(
    data: &Dataset,
    predicted: &[f64],
    physical: bool,
) -> impl Iterator<Item = String> {
    let schema = data.schema();
    let length = schema.inputs().iter().find(|column| column.converts_to("m"));
    let unused =
        length.filter(|_| physical && schema.frequency().is_some() && schema.thickness().is_none());

    let errors: Vec<_> = data
        .targets()
        .iter()
        .zip(predicted)
        .map(|(observed, predicted)| (observed - predicted).powi(2))
        .collect();
    let worst = (0..errors.len()).max_by(|&a, &b| errors[a].total_cmp(&errors[b]));
    let slip =
        worst.filter(|&row| errors.len() >= 20 && errors[row] > 0.5 * errors.iter().sum::<f64>());
    let show = |value| schema.target().show(value);
    [
        unused.map(|column| {
            format!(
                "the slab formula was not tried; if {} is the thickness, say so.",
                text::quoted(column.name())
            )
        }),
        slip.map(|row| {
            format!(
                "row {} makes over half of the error, with {} where {} was expected; check it.",
                row + 1,
                show(data.targets()[row]),
                show(predicted[row])
            )
        }),
    ]
    .into_iter()
    .flatten()
}

impl fmt::Display for AutoReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Blend chosen by {}-fold cross-validation over {} {}",
            self.folds,
            self.specimens,
            self.grouping.plural()
        )?;
        let rows = self.ingredients.iter().map(|own| {
            [own.name.clone(), text::statistic(own.held_out_rmse), format!("{:.2}", own.weight)]
        });
        text::table(f, ["candidate", "RMSE", "weight"], rows)?;
        Scores::table([(format!("on unseen {}", self.grouping.plural()), self.held_out)]).fmt(f)?;
        writeln!(
            f,
            "Intervals are calibrated for levels up to {}",
            text::level(self.greatest_level)
        )?;
        if let Some([least, greatest]) =
            self.thickness_range.map(|range| range.map(text::statistic))
        {
            writeln!(
                f,
                "The slab formula stands alone, and answers for thicknesses from {least} to {greatest}"
            )?;
        }
        let lone = (self.grouping == Grouping::Row).then_some(
            "there is one specimen, so the error and the intervals say nothing of another.",
        );
        text::notes(f, lone.into_iter().chain(self.notes.iter().map(String::as_str)))
    }
}
