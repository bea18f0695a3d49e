//! Which inputs are measured on a specimen, where the others are set by its recipe.

use ndarray::Array1;

use super::{
    Column, Dataset, Samples, alike_but_for, count_labels, number_in_order, rows_by_label,
};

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
/// They are replicates if the other inputs leave them in groups that differ far more than their members do.
pub(crate) fn differing_on_replicates(data: &Dataset) -> Vec<usize> {
    /// The share of the specimens that have values of their own. Rounding makes a few alike.
    const DISTINCT: f64 = 0.7;
    /// The variance of the target within the groups, as a share of its whole variance.
    const WITHIN: f64 = 0.1;
    const LEAST_GROUPS: usize = 3;
    let schema = data.schema();
    let specimens = rows_by_label(&data.specimens());
    let is_distinct = |&input: &usize| {
        let values = specimens.iter().map(|rows| data.row(rows[0])[input].to_bits());
        schema.frequency() != Some(input)
            && !schema.inputs()[input].is_category()
            && count_labels(&number_in_order(values)) as f64 > DISTINCT * specimens.len() as f64
    };
    let distinct: Vec<_> = (0..schema.inputs().len()).filter(is_distinct).collect();
    let ignored = distinct.iter().chain(schema.measurements()).map(|&input| Some(input));
    let ignored: Vec<_> = ignored.chain([schema.frequency()]).collect();
    if distinct.is_empty() || ignored.len() > schema.inputs().len() + schema.measurements().len() {
        return vec![];
    }

    let firsts = data.subset(&Vec::from_iter(specimens.iter().map(|rows| rows[0])));
    let groups = rows_by_label(&alike_but_for(firsts.inputs(), &ignored));
    let mean = |rows: &Vec<usize>| {
        rows.iter().map(|&row| data.targets()[row]).sum::<f64>() / rows.len() as f64
    };
    let means = Array1::from_iter(specimens.iter().map(mean));
    let squares =
        |group: &Vec<usize>| means.select(ndarray::Axis(0), group).var(0.0) * group.len() as f64;
    let are_replicates = groups.len() >= LEAST_GROUPS
        && 3 * groups.len() <= 2 * specimens.len()
        && groups.iter().map(squares).sum::<f64>() / ((specimens.len() - groups.len()) as f64)
            < WITHIN * means.var(1.0);
    let is_new = |input: &usize| {
        schema.thickness() != Some(*input) && !schema.measurements().contains(input)
    };
    distinct.into_iter().filter(is_new).filter(|_| are_replicates).collect()
}
