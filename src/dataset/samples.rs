//! What a learner needs from its data.

use std::collections::HashMap;
use std::hash::Hash;

use ndarray::{ArrayView1, ArrayView2};

use super::Schema;

/// Rows of inputs with their targets. [`Dataset`](super::Dataset) is the crate's own.
///
/// An implementation need not check its values: everything that takes samples does.
pub trait Samples: Sync {
    /// The columns.
    fn schema(&self) -> &Schema;

    /// One row for each sample, in the schema's order and units, in any memory layout.
    fn inputs(&self) -> ArrayView2<'_, f64>;

    /// One target for each row.
    fn targets(&self) -> ArrayView1<'_, f64>;

    /// A label for each row that names its specimen, if specimens are named.
    fn groups(&self) -> Option<&[usize]> {
        None
    }

    /// A label for each row that names the study or laboratory that it came from.
    fn sources(&self) -> Option<&[usize]> {
        None
    }

    /// Each row's specimen, numbered from 0 in order of first appearance: by its group, or else
    /// rows that agree on every input but frequency are one specimen.
    fn specimens(&self) -> Vec<usize> {
        if let Some(groups) = self.groups() {
            return number_in_order(groups);
        }
        let (inputs, frequency) = (self.inputs(), self.schema().frequency());
        let mut keys = Vec::with_capacity(inputs.len());
        for row in inputs.rows() {
            // Adding 0 makes -0 and 0 one value.
            keys.extend(
                row.iter()
                    .enumerate()
                    .map(|(c, v)| if Some(c) == frequency { 0 } else { (v + 0.0).to_bits() }),
            );
        }
        number_in_order(keys.chunks_exact(inputs.ncols().max(1)))
    }
}

/// Numbers labels from 0 in order of first appearance.
pub(crate) fn number_in_order<L: Hash + Eq + Clone>(
    labels: impl IntoIterator<Item = L>,
) -> Vec<usize> {
    let mut numbers = HashMap::new();
    // A specimen's rows are usually adjacent, which saves most of the hashing.
    let mut last: Option<(L, usize)> = None;
    let number = |label: L| match &last {
        Some((previous, number)) if *previous == label => *number,
        _ => {
            let next = numbers.len();
            let number = *numbers.entry(label.clone()).or_insert(next);
            last.insert((label, number)).1
        }
    };
    labels.into_iter().map(number).collect()
}

/// The rows that carry each label, for labels counted from 0.
#[cfg(feature = "train")]
pub(crate) fn rows_by_label(labels: &[usize]) -> Vec<Vec<usize>> {
    let mut rows = vec![Vec::new(); labels.iter().max().map_or(0, |last| last + 1)];
    for (row, &label) in labels.iter().enumerate() {
        rows[label].push(row);
    }
    rows
}
