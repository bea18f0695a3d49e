//! The summary of a regression.

use std::fmt;

use serde::ser::SerializeStruct;

use super::Uncertainty;
use crate::dataset::{Checked, Schema};
use crate::mapping::{Encoding, Transform};
use crate::numeric::distribution::f_tail;
use crate::util::span::is_constant;
use crate::util::text;

/// Estimates with their standard errors and tests. It prints as a table. `None` is undefined.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinearReport {
    /// The number of training rows.
    pub rows: usize,
    /// Rows less coefficients.
    pub degrees_of_freedom: usize,
    /// The residual standard deviation, in the target's unit.
    pub residual_sd: Option<f64>,
    /// The share of the sum of squares that is explained: about the mean, or without an intercept about 0.
    pub r_squared: Option<f64>,
    /// The F statistic of all the slopes together.
    pub f_statistic: Option<f64>,
    /// False if specimens have several rows, which makes the standard errors too small.
    pub rows_are_independent: bool,
    schema: Schema,
    /// The value and the standard error of the intercept, then of each term.
    estimates: Vec<Option<[f64; 2]>>,
}

/// One line of a [`LinearReport`].
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Coefficient {
    /// `intercept`, an input's name, or `[input = level]`.
    pub name: String,
    /// The value in physical units, or `None` if the term was left out or is a baseline level.
    pub estimate: Option<f64>,
    /// Its standard error.
    pub standard_error: Option<f64>,
    /// The estimate over its standard error.
    pub t_value: Option<f64>,
    /// The two-sided chance of such a t value if the coefficient were 0.
    pub p_value: Option<f64>,
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

impl LinearReport {
    pub(super) fn new(
        data: &Checked<'_>,
        estimates: Vec<Option<[f64; 2]>>,
        known: &Uncertainty,
        [explained, unexplained]: [f64; 2],
    ) -> Self {
        let freedom = known.degrees_of_freedom;
        let varies = !(known.intercept && is_constant(data.target_span[0], data.target_span[1]));
        Self {
            rows: data.len(),
            degrees_of_freedom: freedom,
            residual_sd: (freedom > 0).then_some(known.residual_sd),
            r_squared: finite(explained / (explained + unexplained)).filter(|_| varies),
            f_statistic: finite(
                explained / known.features.len() as f64 / (unexplained / freedom as f64),
            )
            .filter(|_| varies && freedom > 0),
            rows_are_independent: true,
            schema: data.schema.clone(),
            estimates,
        }
    }

    /// The intercept, then each input in order, with a line for each level of a one-hot category.
    pub fn coefficients(&self) -> Vec<Coefficient> {
        let terms = Encoding::plain(&self.schema).0;
        let names = std::iter::once("intercept".to_owned())
            .chain(terms.iter().map(|term| term.name(&self.schema)));
        let coefficient = |(name, estimate): (String, &Option<[f64; 2]>)| {
            let tested = estimate.filter(|_| self.degrees_of_freedom > 0);
            let t_value = tested.and_then(|[value, error]| finite(value / error));
            Coefficient {
                name,
                estimate: estimate.map(|[value, _]| value),
                standard_error: tested.and_then(|[_, error]| finite(error)),
                t_value,
                p_value: t_value.map(|t| f_tail(t * t, 1.0, self.degrees_of_freedom as f64)),
            }
        };
        names.zip(&self.estimates).map(coefficient).collect()
    }

    /// The inputs that were left out, because they are constant or earlier inputs determine them.
    pub fn left_out(&self) -> Vec<String> {
        let terms = Encoding::plain(&self.schema).0;
        let used: Vec<_> = terms
            .iter()
            .zip(&self.estimates[1..])
            .filter(|(_, estimate)| estimate.is_some())
            .map(|(term, _)| term.input)
            .collect();
        let inputs = self.schema.inputs().iter().enumerate();
        inputs
            .filter(|(input, _)| !used.contains(input))
            .map(|(_, column)| column.name().to_owned())
            .collect()
    }
}

impl serde::Serialize for LinearReport {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("LinearReport", 8)?;
        fields.serialize_field("rows", &self.rows)?;
        fields.serialize_field("degrees_of_freedom", &self.degrees_of_freedom)?;
        fields.serialize_field("residual_sd", &self.residual_sd)?;
        fields.serialize_field("r_squared", &self.r_squared)?;
        fields.serialize_field("f_statistic", &self.f_statistic)?;
        fields.serialize_field("rows_are_independent", &self.rows_are_independent)?;
        fields.serialize_field("coefficients", &self.coefficients())?;
        fields.serialize_field("left_out", &self.left_out())?;
        fields.end()
    }
}

impl fmt::Display for LinearReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Least squares for {} on {} rows", self.schema.target().name(), self.rows)?;
        let rows = self.coefficients().into_iter().map(|c| {
            let [error, t, p] = [c.standard_error, c.t_value, c.p_value].map(text::statistic);
            [c.name, c.estimate.map_or_else(|| "left out".to_owned(), text::number), error, t, p]
        });
        text::table(f, ["term", "estimate", "std. error", "t", "p"], rows)?;
        let [sd, r_squared, statistic] =
            [self.residual_sd, self.r_squared, self.f_statistic].map(text::statistic);
        writeln!(
            f,
            "Residual sd {sd} on {} degrees of freedom, R² {r_squared}, F {statistic}",
            self.degrees_of_freedom
        )?;

        let left_out = self.left_out();
        let has_levels =
            Encoding::plain(&self.schema).0.iter().any(|term| term.transform != Transform::Value);
        let notes = [
            (!left_out.is_empty()).then(|| format!("left out as constant, or determined by earlier inputs: {}.", text::names(&left_out))),
            has_levels.then(|| "levels are measured against the one that is left out.".to_owned()),
            (!self.rows_are_independent).then(|| "specimens have several rows, so these standard errors and p values are too small.".to_owned()),
        ];
        text::notes(f, notes.into_iter().flatten())
    }
}
