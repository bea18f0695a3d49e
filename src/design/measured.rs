//! What a design or a suggestion says of the inputs that are measured, and not chosen.

use super::space::{Joined, Origin, Space};
use crate::Result;
use crate::model::{Interval, Predict};
use crate::util::text;

/// Each measured input of the `model` that follows from the recipe in a row, with its 90% interval.
fn expected(
    model: &dyn Predict,
    space: &Space,
    joined: &Joined<'_>,
    row: &[f64],
) -> Result<Vec<(usize, Interval)>> {
    let inputs = model.schema().measurements();
    let is_used = joined.model.schema() != model.schema();
    let Some(recipe) = model.recipe().filter(|_| is_used) else { return Ok(vec![]) };
    let each = inputs.iter().copied().zip(recipe.measurements(&joined.row(row), 0.9)?);
    Ok(each.filter(|&(input, _)| space.inputs[input].origin == Origin::Follows).collect())
}

/// The row with the expected value of each of those inputs.
pub(super) fn with_measurements(
    model: &dyn Predict,
    space: &Space,
    joined: &Joined<'_>,
    mut row: Vec<f64>,
) -> Result<Vec<f64>> {
    for (input, expected) in expected(model, space, joined, &row)? {
        row[input] = text::rounded(expected.value, 4);
    }
    Ok(row)
}

/// A note on each measured input.
pub(super) fn notes(
    model: &dyn Predict,
    space: &Space,
    joined: &Joined<'_>,
    row: &[f64],
) -> Result<Vec<String>> {
    let name = |input: usize| space.columns[input].name();
    let following = expected(model, space, joined, row)?.into_iter().map(|(input, expected)| {
        format!("{} is measured, not chosen, and is expected to be {expected}.", name(input))
    });
    let is_assumed =
        |&input: &usize| matches!(space.inputs[input].origin, Origin::Measured | Origin::Specified);
    let assumed = (0..space.inputs.len()).filter(is_assumed).map(|input| {
        format!(
            "{} is measured, so the design holds only for a specimen that has this value.",
            name(input)
        )
    });
    Ok(following.chain(assumed).collect())
}
