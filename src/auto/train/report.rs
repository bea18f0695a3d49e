//! What the default learner chose, and how well it should do.

use std::fmt;

use crate::Result;
use crate::auto::Auto;
use crate::dataset::{Dataset, Grouping, Samples, Schema, count_labels};
use crate::gp::train::Screened;
use crate::metrics::Scores;
use crate::model::Estimates;
use crate::model::as_measured;
use crate::slab::Diagnostics;
use crate::util::text;
use crate::validation::{Folds, Scatter, held_out_table};

pub(super) const SLAB: &str = "slab formula";
pub(super) const PROCESS: &str = "Gaussian process";

/// What [`Auto`] tried and chose. The scores are in the fixture that the data was measured in.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct AutoReport {
    /// The estimate for a new mix. Each fold is predicted by models that never saw it, stacked with
    /// weights that were chosen on the other folds.
    pub held_out: Scores,
    /// The estimate for a new laboratory, with whole sources held out, if there are several.
    pub new_source: Option<Scores>,
    /// The scatter at each level.
    pub scatter: Scatter,
    /// Every candidate that could be trained.
    pub ingredients: Vec<Ingredient>,
    /// What was held out: mixes, or rows if there is only one specimen.
    pub grouping: Grouping,
    /// The number of specimens.
    pub specimens: usize,
    /// The number of [mixes](Samples::mixes).
    pub mixes: usize,
    /// The number of folds.
    pub folds: usize,
    /// No interval has a higher level than this.
    pub greatest_level: f64,
    /// The thicknesses for which the model answers, if it is the physical learner's.
    pub thickness_range: Option<[f64; 2]>,
    /// What the physical learner's posterior averages over and whether it converged, if it is the model.
    pub diagnostics: Option<Diagnostics>,
    /// Each row's target.
    pub observed: Vec<f64>,
    /// Each row's held-out prediction.
    pub predicted: Vec<f64>,
    /// The rows that were taken for outliers, counted from 0. They are in neither the fit nor the scores.
    pub set_aside: Vec<usize>,
    /// Cautions for the reader.
    pub notes: Vec<String>,
}

/// One candidate of an [`AutoReport`].
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Ingredient {
    /// What it is.
    pub name: String,
    /// Its share of the model, which may be 0.
    pub weight: f64,
    /// Its own cross-validated RMSE.
    pub held_out_rmse: Option<f64>,
}

impl Ingredient {
    pub(super) fn new(name: &str, weight: f64, held_out_rmse: f64) -> Self {
        Self { name: name.to_owned(), weight, held_out_rmse: Some(held_out_rmse) }
    }
}

/// The part of a report that depends on what was chosen.
pub(super) struct Findings {
    pub(super) ingredients: Vec<Ingredient>,
    pub(super) new_mixes: Estimates,
    pub(super) new_source: Option<Scores>,
    pub(super) scatter: Scatter,
    pub(super) greatest_level: f64,
    pub(super) thickness_range: Option<[f64; 2]>,
    pub(super) diagnostics: Option<Diagnostics>,
}

impl AutoReport {
    pub(super) fn new(
        whole: &Dataset,
        screened: &Screened,
        folds: &Folds<'_>,
        model: &Auto,
        findings: Findings,
        mut notes: Vec<String>,
    ) -> Result<Self> {
        let Findings {
            ingredients,
            new_mixes,
            new_source,
            scatter,
            greatest_level,
            thickness_range,
            diagnostics,
        } = findings;
        let mut predicted = vec![0.0; whole.len()];
        screened
            .positions
            .iter()
            .zip(&new_mixes.values)
            .for_each(|(&row, &value)| predicted[row] = value);
        let set_aside: Vec<_> =
            (0..whole.len()).filter(|row| screened.positions.binary_search(row).is_err()).collect();
        for &row in &set_aside {
            // The model never saw these either. One with an impossible input has no prediction of its own.
            predicted[row] = as_measured(model, &whole.subset(&[row]))
                .map_or(whole.targets()[row], |values| values[0]);
        }
        notes.extend(dominant_row(screened, &new_mixes));
        if folds.grouping == Grouping::Row {
            notes.push(
                "there is one specimen, so the error and the intervals say nothing of another."
                    .to_owned(),
            );
        }
        Ok(Self {
            held_out: new_mixes.scores(&screened.data)?,
            new_source,
            scatter,
            ingredients,
            grouping: folds.grouping,
            specimens: screened.data.count_specimens(),
            mixes: count_labels(&screened.data.mixes()),
            folds: folds.rows.len(),
            greatest_level,
            thickness_range,
            diagnostics,
            observed: whole.targets().to_vec(),
            predicted,
            set_aside,
            notes,
        })
    }
}

/// A note on a length that the physical learner could use, if it were named as the thickness.
pub(super) fn unrecognised_thickness(schema: &Schema) -> Option<String> {
    let length = schema.inputs().iter().find(|column| column.converts_to("m"))?;
    (schema.frequency().is_some() && schema.thickness().is_none()).then(|| {
        format!(
            "the slab formula was not tried; if {} is the thickness, say so.",
            text::quoted(length.name())
        )
    })
}

/// A note on a row that makes most of the held-out error.
fn dominant_row(screened: &Screened, held_out: &Estimates) -> Option<String> {
    let observed = screened.data.targets();
    let squares: Vec<_> = observed
        .iter()
        .zip(&held_out.values)
        .map(|(observed, value)| (observed - value).powi(2))
        .collect();
    let worst = (0..squares.len()).max_by(|&a, &b| squares[a].total_cmp(&squares[b]))?;
    let [measured, expected] = [observed[worst], held_out.values[worst]]
        .map(|value| screened.data.schema().target().show(value));
    let is_noticeable = squares[worst] > (0.05 * observed.std(0.0)).powi(2);
    (squares.len() >= 20 && is_noticeable && squares[worst] > 0.5 * squares.iter().sum::<f64>()).then(|| {
        format!("row {} makes over half of the error, with {measured} where {expected} was expected; check it.", screened.positions[worst] + 1)
    })
}

impl fmt::Display for AutoReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Chosen by {}-fold cross-validation, on {} specimens of {} mixes",
            self.folds, self.specimens, self.mixes
        )?;
        let rows = self.ingredients.iter().map(|own| {
            [own.name.clone(), text::statistic(own.held_out_rmse), format!("{:.2}", own.weight)]
        });
        text::table(f, ["candidate", "RMSE", "weight"], rows)?;
        write!(
            f,
            "{}{}",
            held_out_table(self.grouping, self.held_out, self.new_source),
            self.scatter
        )?;
        if let Some([least, greatest]) =
            self.thickness_range.map(|range| range.map(text::statistic))
        {
            writeln!(
                f,
                "The slab formula stands alone, as no rival is clearly better. It answers for thicknesses from {least} to {greatest}, in the table's unit"
            )?;
        }
        self.diagnostics.iter().try_for_each(|diagnostics| diagnostics.fmt(f))?;
        text::notes(f, &self.notes)
    }
}
