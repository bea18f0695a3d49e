//! Inputs that all but determine the target, as a result taken for an input does.

use super::{Dataset, Samples};
use crate::util::text;

/// Rows enough to show a near-perfect relation. A larger table is sampled evenly.
const ROWS: usize = 1_000;
/// With fewer values, an honest input often ranks the target perfectly.
const LEAST_VALUES: usize = 10;
/// Spearman's correlation from which an input is pointed out.
const RANK_CORRELATION: f64 = 0.995;
/// A sum of rounded parts misses its total by less than this share of the total's spread.
const ROUNDING: f64 = 0.02;

pub(super) fn notes(data: &Dataset) -> Vec<String> {
    let schema = data.schema();
    let sampled = |column: usize| -> Vec<f64> {
        data.values(column).into_iter().step_by(data.len().div_ceil(ROWS).max(1)).copied().collect()
    };
    let targets = sampled(schema.inputs().len());
    let Some(target_ranks) = ranks(&targets).filter(|_| schema.inputs().len() > 1) else {
        return Vec::new();
    };
    let roles = [schema.frequency(), schema.thickness(), schema.conductivity()];
    let amounts: Vec<_> = (0..schema.inputs().len())
        .filter(|&input| !roles.contains(&Some(input)) && !schema.inputs()[input].is_category())
        .map(|input| (text::quoted(schema.inputs()[input].name()), sampled(input)))
        .collect();

    let mut suspects = Vec::new();
    let tolerance = ROUNDING * ndarray::aview1(&targets).std(0.0);
    for (position, (name, values)) in amounts.iter().enumerate() {
        let correlation =
            |own: Vec<f64>| own.iter().zip(&target_ranks).map(|(a, b)| a * b).sum::<f64>();
        if ranks(values).is_some_and(|own| correlation(own).abs() > RANK_CORRELATION) {
            suspects.push(name.clone());
        }
        for (other_name, others) in &amounts[..position] {
            let adds_up =
                |row: usize| (values[row] + others[row] - targets[row]).abs() <= tolerance;
            if (0..targets.len()).all(adds_up) {
                suspects.push(format!("{other_name} plus {name}"));
            }
        }
    }
    let note = |suspect: &String| {
        format!(
            "{suspect} all but determines the target. If that is a result of the same measurement, list the inputs without it."
        )
    };
    suspects.iter().take(5).map(note).collect()
}

/// Ranks, centred and scaled to a length of 1. `None` if there are too few distinct values.
fn ranks(values: &[f64]) -> Option<Vec<f64>> {
    let mut order: Vec<_> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let ties: Vec<_> = order.chunk_by(|&a, &b| values[a] == values[b]).collect();
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0;
    for tie in &ties {
        let centred = (2 * below + tie.len()) as f64 - values.len() as f64;
        tie.iter().for_each(|&row| ranks[row] = centred);
        below += tie.len();
    }
    let length = ranks.iter().map(|rank| rank * rank).sum::<f64>().sqrt();
    (ties.len() >= LEAST_VALUES).then(|| ranks.iter().map(|rank| rank / length).collect())
}
