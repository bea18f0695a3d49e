//! Which inputs are measured on a specimen, where the others are set by its recipe.

use ndarray::{Array1, ArrayView1, Axis};

use super::{
    Column, Dataset, Samples, alike_but_for, count_labels, number_in_order, rows_by_label,
};
use crate::numeric::distribution::f_tail;

/// Units in which nobody weighs or mixes anything.
const UNITS: [&str; 3] = ["S/m", "Ω·m", "Ω/sq"];
/// Properties of a specimen.
const WORDS: [&str; 12] = [
    "measured",
    "conductiv",
    "conductance",
    "resistiv",
    "resistance",
    "density",
    "strength",
    "modulus",
    "porosity",
    "hardness",
    "slump",
    "elongation",
];
/// Words that make one of those a setting of the process.
const SETTINGS: [&str; 6] = ["current", "power", "field", "infill", "target", "nominal"];

/// Whether a column's name or unit is that of a property of the specimen.
pub(super) fn is_named_as_measured(column: &Column) -> bool {
    let name = column.quantity();
    let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    // `conductive_filler_pct` is a loading, and `high_strength_cement_wt_pct` is too.
    let is_a_loading = matches!(column.unit(), Some("wt%" | "vol%")) || name.contains("conductive");
    !column.is_category()
        && !has_any(&SETTINGS)
        && (UNITS.iter().any(|unit| column.converts_to(unit)) || (has_any(&WORDS) && !is_a_loading))
}

/// The inputs that have a new value on nearly every specimen, if the specimens are replicates without them.
///
/// They are replicates if the other inputs leave them in groups whose targets differ far more than their
/// members' do. A minor input of a random plan can look the same, so the groups must also stand together
/// in the table, or the input must follow from the others.
pub(crate) fn differing_on_replicates(data: &Dataset) -> Vec<usize> {
    /// The share of the specimens that have values of their own. Rounding makes a few alike.
    const DISTINCT: f64 = 0.7;
    /// The F statistic of the target among the groups, and the p-value of an input that follows from them.
    const REPLICATED: f64 = 30.0;
    const SIGNIFICANT: f64 = 0.001;
    const LEAST_GROUPS: usize = 3;
    let schema = data.schema();
    let is_known = data.groups().is_some() || schema.frequency().is_some();
    let specimens =
        rows_by_label(&if is_known { data.specimens() } else { alike_but_for(data.inputs(), &[]) });
    let firsts = data.subset(&Vec::from_iter(specimens.iter().map(|rows| rows[0])));
    let is_distinct = |&input: &usize| {
        let values = number_in_order(firsts.values(input).iter().map(|value| value.to_bits()));
        schema.frequency() != Some(input)
            && !schema.inputs()[input].is_category()
            && count_labels(&values) as f64 > DISTINCT * specimens.len() as f64
    };
    let mut distinct: Vec<_> = (0..schema.inputs().len()).filter(is_distinct).collect();
    let ignored = distinct.iter().chain(schema.measurements()).map(|&input| Some(input));
    let labels =
        alike_but_for(firsts.inputs(), &Vec::from_iter(ignored.chain([schema.frequency()])));
    let groups = rows_by_label(&labels);
    // A campaign that closes in on one design also leaves a large group, but only one.
    let replicated = groups.iter().filter(|group| group.len() > 1).count();
    if replicated < LEAST_GROUPS || 2 * replicated < groups.len() {
        return vec![];
    }

    // A one-way analysis of variance.
    let [among, within] =
        [groups.len() - 1, specimens.len() - groups.len()].map(|count| count as f64);
    let f_statistic = |values: ArrayView1<'_, f64>| {
        let squares =
            |group: &Vec<usize>| values.select(Axis(0), group).var(0.0) * group.len() as f64;
        let residual: f64 = groups.iter().map(squares).sum();
        ((values.var(0.0) * values.len() as f64 - residual) / among) / (residual / within)
    };
    let mean = |rows: &Vec<usize>| {
        rows.iter().map(|&row| data.targets()[row]).sum::<f64>() / rows.len() as f64
    };
    let are_replicates =
        f_statistic(Array1::from_iter(specimens.iter().map(mean)).view()) > REPLICATED;
    let stand_together = labels.is_sorted();
    distinct.retain(|&input| {
        are_replicates
            && schema.thickness() != Some(input)
            && (stand_together
                || f_tail(f_statistic(firsts.values(input)), among, within) < SIGNIFICANT)
    });
    distinct
}
