//! Which rows belong together: the points of a specimen, and the specimens of a mix.

use std::collections::HashMap;
use std::hash::Hash;

use ndarray::{ArrayView1, ArrayView2};

use super::Samples;
use crate::util::span::is_constant;

/// The fewest points that are taken for an unnamed sweep of SE, and of any other target, whose
/// tables are more often factorial designs.
const SWEEP_POINTS_IN_DB: usize = 4;
const SWEEP_POINTS: usize = 8;
/// In a sweep, neighbouring points scatter by less than this share of the variance among specimens.
const SWEEP_ROUGHNESS: f64 = 0.25;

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

/// How many labels there are, for labels counted from 0.
pub(crate) fn count_labels(labels: &[usize]) -> usize {
    labels.iter().max().map_or(0, |last| last + 1)
}

/// The rows that carry each label, for labels counted from 0.
pub(crate) fn rows_by_label(labels: &[usize]) -> Vec<Vec<usize>> {
    let mut rows = vec![Vec::new(); count_labels(labels)];
    for (row, &label) in labels.iter().enumerate() {
        rows[label].push(row);
    }
    rows
}

/// Gives one label to the rows that agree on every input but the `ignored` ones.
pub(crate) fn alike_but_for(inputs: ArrayView2<'_, f64>, ignored: &[Option<usize>]) -> Vec<usize> {
    let mut keys = Vec::with_capacity(inputs.len());
    for row in inputs.rows() {
        keys.extend(row.iter().enumerate().map(|(input, value)| {
            // Adding 0 makes -0 and 0 one value.
            if ignored.contains(&Some(input)) { 0 } else { (value + 0.0).to_bits() }
        }));
    }
    number_in_order(keys.chunks_exact(inputs.ncols().max(1)))
}

/// The input along which each specimen was measured: the frequency or, where neither that nor the
/// specimens are named, an input that the rows look like sweeps of.
pub(crate) fn swept_input<S: Samples + ?Sized>(samples: &S) -> Option<usize> {
    let (schema, inputs) = (samples.schema(), samples.inputs());
    let fits_schema = inputs.dim() == (samples.targets().len(), schema.inputs().len());
    if schema.frequency().is_some() || samples.groups().is_some() || !fits_schema {
        return schema.frequency();
    }
    let least = if schema.target().is_in_db() { SWEEP_POINTS_IN_DB } else { SWEEP_POINTS };
    if inputs.nrows() < 3 * least {
        return None;
    }
    let neighbours = neighbours_along(inputs, inputs.row(inputs.nrows() / 2));
    let could_be_swept = |&input: &usize| {
        neighbours[input] + 1 >= least
            && !schema.inputs()[input].is_category()
            && schema.thickness() != Some(input)
            && !schema.measurements().contains(&input)
    };
    (0..inputs.ncols())
        .filter(could_be_swept)
        .filter(|&input| looks_swept(inputs, samples.targets(), input))
        .max_by_key(|&input| neighbours[input])
}

/// For each input, how many rows differ from `probe` in that input alone.
fn neighbours_along(inputs: ArrayView2<'_, f64>, probe: ArrayView1<'_, f64>) -> Vec<usize> {
    let mut neighbours = vec![0; probe.len()];
    let values = super::row_major(inputs);
    let probe = super::row_major(probe);
    // A neighbour agrees on one of any two inputs, which rules out most rows at a glance.
    let last = probe.len() - 1;
    let could_be_neighbour =
        |row: &&[f64]| last == 0 || row[0] == probe[0] || row[last] == probe[last];
    for row in values.chunks_exact(probe.len()).filter(could_be_neighbour) {
        let mut differing = (0..row.len()).filter(|&input| row[input] != probe[input]);
        if let (Some(input), None) = (differing.next(), differing.next()) {
            neighbours[input] += 1;
        }
    }
    neighbours
}

/// Whether the target moves far less from point to point along `input` than from one run of
/// points to another. The factors of a designed experiment move it about as much as each other.
fn looks_swept(inputs: ArrayView2<'_, f64>, targets: ArrayView1<'_, f64>, input: usize) -> bool {
    let mut runs = rows_by_label(&alike_but_for(inputs, &[Some(input)]));
    let mut squared_steps = 0.0;
    let mut means = Vec::with_capacity(runs.len());
    for run in &mut runs {
        run.sort_by(|&a, &b| inputs[[a, input]].total_cmp(&inputs[[b, input]]));
        squared_steps +=
            run.windows(2).map(|two| (targets[two[1]] - targets[two[0]]).powi(2)).sum::<f64>();
        means.push(run.iter().map(|&row| targets[row]).sum::<f64>() / run.len() as f64);
    }
    let point_variance = squared_steps / (2 * (targets.len() - runs.len())) as f64;
    runs.len() >= 3 && point_variance < SWEEP_ROUGHNESS * ndarray::aview1(&means).var(0.0)
}

/// See [`Samples::mixes`].
pub(super) fn mixes<S: Samples + ?Sized>(samples: &S) -> Vec<usize> {
    let schema = samples.schema();
    let inputs = samples.inputs();
    let specimens = samples.specimens();
    let swept = swept_input(samples);
    let measured = schema.measurements().iter().map(|&input| Some(input));
    let not_of_the_recipe: Vec<_> = measured.chain([swept, schema.thickness()]).collect();
    let is_an_amount = |input: usize| {
        let [least, greatest] = crate::util::span::span(inputs.column(input).iter().copied());
        !not_of_the_recipe.contains(&Some(input))
            && schema.inputs().get(input).is_some_and(|column| !column.is_category())
            && !is_constant(least, greatest)
    };
    // Without an amount to vary there can be no new recipe, so only replicates stay together. Without a
    // category either, the measurements are all that tells one material from another.
    let mut ignored = not_of_the_recipe.clone();
    if !(0..inputs.ncols()).any(is_an_amount) {
        let has_levels = schema.inputs().iter().any(|column| column.levels().len() > 1);
        ignored.retain(|&input| input == swept || (has_levels && input != schema.thickness()));
    }
    let mixes = joined(&specimens, &alike_but_for(inputs, &ignored));
    if count_labels(&mixes) > 1 { mixes } else { specimens }
}

/// The finest labels under which rows stay together if either of two labellings has them together.
fn joined(first: &[usize], second: &[usize]) -> Vec<usize> {
    fn root(parents: &mut [usize], mut label: usize) -> usize {
        while parents[label] != label {
            parents[label] = parents[parents[label]];
            label = parents[label];
        }
        label
    }
    let mut parents: Vec<_> = (0..count_labels(first)).collect();
    let mut met = vec![None; count_labels(second)];
    for (&own, &other) in first.iter().zip(second) {
        let earlier = root(&mut parents, *met[other].get_or_insert(own));
        let own = root(&mut parents, own);
        parents[own] = earlier;
    }
    number_in_order(first.iter().map(|&label| root(&mut parents, label)))
}
