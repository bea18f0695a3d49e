//! What can be made, as a caller describes it.

use std::ops::RangeInclusive;

/// What a design or a plan may choose. One description serves a [`Requirement`](super::Requirement),
/// [`Next`](super::Next) and a first plan. Values are in the model's units, and all constraints hold together.
///
/// Two more come from the data. Components that add up to a constant in every row keep that total, and
/// an input without a unit whose values were all whole stays whole, unless it is fixed or given a step.
///
/// ```
/// use emishield::design::{Constraints, Requirement};
/// use emishield::{model::Domain, prelude::*};
///
/// let schema = Schema::new(["cnt_pct", "fibre_pct", "thickness_mm"], "se_db")?;
/// let plane = Linear::new(schema, Domain::new([0.0..=4.0, 0.0..=4.0, 1.0..=20.0])?, 0.0, vec![4.0, 2.0, 1.0])?;
/// let can_be_made = Constraints::new()
///     .sum([("cnt_pct", 1.0), ("fibre_pct", 1.0)], 0.0..=5.0)
///     .step("cnt_pct", 1.5)
///     .stock("thickness_mm", [6.0, 9.5, 12.5, 15.0]);
///
/// let design = Requirement::new(25.0, "thickness_mm").within(can_be_made).without_margin().solve(&plane)?;
/// assert_eq!(design.row, [3.0, 2.0, 9.5]);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Constraints {
    pub(super) of_inputs: Vec<(String, Limit)>,
    pub(super) sums: Vec<NamedSum>,
}

/// What the caller allows one input.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Limit {
    Between(f64, f64),
    Level(String),
    Step(f64),
    Stock(Vec<f64>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct NamedSum {
    pub(super) terms: Vec<(String, f64)>,
    pub(super) range: [f64; 2],
}

impl Constraints {
    /// No constraints.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fixes an input.
    pub fn fix(self, input: &str, value: f64) -> Self {
        self.bound(input, value..=value)
    }

    /// Fixes a category.
    pub fn fix_level(self, input: &str, level: &str) -> Self {
        self.with(input, Limit::Level(level.to_owned()))
    }

    /// Keeps an input within bounds, which may lead out of its measured range.
    pub fn bound(self, input: &str, bounds: RangeInclusive<f64>) -> Self {
        self.with(input, Limit::Between(*bounds.start(), *bounds.end()))
    }

    /// Keeps an input to whole multiples of a step.
    pub fn step(self, input: &str, step: f64) -> Self {
        self.with(input, Limit::Step(step))
    }

    /// Keeps an input to those of these values for which the model answers.
    pub fn stock(self, input: &str, values: impl IntoIterator<Item = f64>) -> Self {
        self.with(input, Limit::Stock(values.into_iter().collect()))
    }

    /// Keeps a sum of inputs, each times its coefficient, within a range. Either end may be infinite, and
    /// equal ends make it a total.
    pub fn sum<'a>(
        mut self,
        terms: impl IntoIterator<Item = (&'a str, f64)>,
        range: RangeInclusive<f64>,
    ) -> Self {
        let terms = terms.into_iter().map(|(input, coefficient)| (input.to_owned(), coefficient));
        self.sums.push(NamedSum { terms: terms.collect(), range: [*range.start(), *range.end()] });
        self
    }

    fn with(mut self, input: &str, limit: Limit) -> Self {
        self.of_inputs.push((input.to_owned(), limit));
        self
    }

    pub(super) fn and(mut self, other: Self) -> Self {
        self.of_inputs.extend(other.of_inputs);
        self.sums.extend(other.sums);
        self
    }

    /// The names of the inputs that have a constraint of their own.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.of_inputs.iter().map(|(name, _)| &**name)
    }
}
