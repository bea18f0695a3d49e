//! Finding the cells that were mistyped, before they can sway a fit. No other code discounts a row.

use ndarray::{Array1, Array2};

use super::Learnt;
use crate::dataset::{Dataset, Samples, rows_by_label};
use crate::gp::covariance::Scope;
use crate::gp::process::Definition;

/// A row is an outlier if its leave-one-out residual is this many times the other rows'. A smaller one
/// belongs to a heavy tail, which the intervals allow for.
const GROSS: f64 = 12.0;
/// With fewer rows, the others cannot show what is ordinary.
const ROWS_TO_JUDGE: usize = 12;
/// Outliers hide each other, so the search goes on for this many rows past the last that it found.
const LOOK_AHEAD: usize = 3;

/// The rows of named specimens in which an input is unlike that of all the specimen's other rows, with
/// that input. An input that varies within any specimen in another way has none.
pub(super) fn stray_inputs(data: &Dataset, most: usize) -> Vec<(usize, usize)> {
    let specimens = rows_by_label(&data.specimens());
    let strays_of = |input: usize| {
        let values = data.values(input);
        let mut strays = Vec::new();
        for rows in specimens.iter().filter(|rows| rows.len() > 3) {
            let [a, b, c] = [0, 1, 2].map(|place| values[rows[place]]);
            let usual = if a == b { a } else { c };
            match rows.iter().filter(|&&row| values[row] != usual).collect::<Vec<_>>()[..] {
                [] => {}
                [&row] => strays.push((row, input)),
                _ => return vec![],
            }
        }
        if strays.len() > most.min(specimens.len() / 3) { vec![] } else { strays }
    };
    (0..data.inputs().ncols()).flat_map(strays_of).collect()
}

impl Learnt {
    /// Up to `most` rows whose targets are grossly unlike what the other rows predict.
    pub(super) fn outliers(&self, most: usize) -> Vec<usize> {
        if self.positions.len() < ROWS_TO_JUDGE {
            return vec![];
        }
        let mut weights = self.process.weights.clone();
        let mut inverse = self.inverse.clone();
        // In a small table, less than that is enough to sway the fit.
        let gross = (self.positions.len() as f64 / 3.0).sqrt().clamp(GROSS / 2.0, GROSS);
        // The squares of each row's leave-one-out residual, in its standard deviations.
        let squares =
            |weights: &Array1<f64>, inverse: &Array2<f64>| weights.pow2() / inverse.diag();
        let mut residuals = squares(&weights, &inverse);
        let (mut suspects, mut confirmed) = (Vec::new(), 0);
        while suspects.len() < most.min(confirmed + LOOK_AHEAD) {
            let worst = (0..residuals.len())
                .fold(0, |worst, row| if residuals[row] > residuals[worst] { row } else { worst });
            let (square, residual) = (residuals[worst], weights[worst] / inverse[[worst, worst]]);
            // An outlier spoils its neighbours' predictions too, so they are judged without it.
            let column = inverse.row(worst).to_owned();
            weights.scaled_add(-residual, &column);
            for (mut row, &share) in inverse.rows_mut().into_iter().zip(&column) {
                row.scaled_add(-share / column[worst], &column);
            }
            weights[worst] = 0.0;
            inverse[[worst, worst]] = 1.0;
            suspects.push((worst, residual));
            residuals = squares(&weights, &inverse);
            let usual = residuals.sum() / (residuals.len() - suspects.len()) as f64;
            // In exact data the other residuals vanish, and any row would look gross beside them.
            if square > gross * gross * usual && square > 4.0 {
                confirmed = suspects.len();
            }
        }
        suspects.truncate(confirmed);
        suspects.retain(|&(row, residual)| !self.is_on_a_step(row, residual));
        suspects.into_iter().map(|(row, _)| self.positions[row]).collect()
    }

    /// Whether a row that is so far above its prediction may be on a steep but real step, such as a
    /// percolation threshold. It is if its two neighbours along the steepest input allow its value,
    /// or if it has none on one side. In a sweep, the specimen's other rows would show a step too.
    fn is_on_a_step(&self, row: usize, residual: f64) -> bool {
        let Definition { components, categories, points, labels, targets, warp, .. } =
            &self.process.definition;
        let steepness = |feature: usize| {
            let shared = components.iter().filter(|component| component.scope == Scope::All);
            shared.map(|component| component.variance * component.precisions[feature]).sum::<f64>()
        };
        let numeric = (0..categories.len()).filter(|&feature| !categories[feature]);
        let Some(steepest) = numeric.max_by(|&a, &b| steepness(a).total_cmp(&steepness(b))) else {
            return false;
        };
        if labels.iter().filter(|&other| *other == labels[row]).count() > 1 {
            return false;
        }
        let distance = |other: usize| {
            let each = (0..categories.len()).map(|feature| {
                let step = points[other][feature] - points[row][feature];
                steepness(feature)
                    * if categories[feature] { f64::from(step != 0.0) } else { step * step }
            });
            each.sum::<f64>()
        };
        [-1.0, 1.0].into_iter().any(|side| {
            let on_that_side = (0..points.len())
                .filter(|&other| side * (points[other][steepest] - points[row][steepest]) > 0.0);
            on_that_side.min_by(|&a, &b| distance(a).total_cmp(&distance(b))).is_none_or(|other| {
                let values = warp.forward(&[targets[row], targets[other]]);
                (values[0] - values[1]) / residual < 0.5
            })
        })
    }
}
