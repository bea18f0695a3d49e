//! Whether rows are inside a domain, and if not, why.

use std::borrow::Borrow;

use super::{Category, Cloud, Domain, Gap, Pair, Subrange, Total};
use crate::dataset::{Column, Schema};
use crate::error::error;
use crate::numeric::kernel::{LANES, all_within, for_each_strip, vectorized};
use crate::util::text;
use crate::{Error, Refusal, Rule};

/// The rule that a row breaks.
enum Breach<'a> {
    Range(usize),
    Level(&'a Category),
    Gap(&'a Gap),
    Pair(&'a Pair),
    Subrange(&'a Subrange),
    Total(&'a Total),
    Cloud(&'a Cloud),
}

impl Domain {
    /// Whether the row has the right length and its inputs are inside.
    #[inline]
    pub(crate) fn admits(&self, row: &[f64]) -> bool {
        let in_range = |(value, range): (&f64, &[f64; 2])| *value >= range[0] && *value <= range[1];
        row.len() == self.ranges.len()
            && if self.is_box() {
                row.iter().zip(&self.ranges).all(in_range)
            } else {
                self.breach_of_one(row).is_none()
            }
    }

    /// Whether the ranges are all that an input is held to, which is quicker to check.
    #[inline]
    fn is_box(&self) -> bool {
        self.categories.len()
            | self.gaps.len()
            | self.pairs.len()
            | self.subranges.len()
            | self.totals.len()
            == 0
            && !self.cloud.as_ref().is_some_and(Cloud::binds)
    }

    fn breach_of_one(&self, row: &[f64]) -> Option<Breach<'_>> {
        self.breach::<1, _>(row.as_chunks::<1>().0)
    }

    /// A test of whether all the rows of a batch and their results are inside.
    pub(crate) fn batch_test(&self) -> impl Fn(&[f64], &[f64]) -> bool {
        // With the ranges repeated for eight rows, a box is checked without transposing.
        let width = self.ranges.len();
        let [lows, highs] = [0, 1]
            .map(|end| self.ranges.iter().map(|range| range[end]).collect::<Vec<_>>().repeat(8));
        move |rows, results| {
            let admit_results = vectorized(
                #[inline(always)]
                || results.iter().fold(true, |all, &value| all & self.admits_result(value)),
            );
            let mut inside = admit_results && rows.len() == results.len() * width;
            if !inside || self.is_box() {
                return inside && all_within(rows, &lows, &highs);
            }
            for_each_strip(
                rows,
                width,
                #[inline(always)]
                |_, strip| inside &= self.breach::<LANES, _>(strip).is_none(),
            );
            inside
        }
    }

    /// Whether the model may give this result.
    #[inline]
    pub(crate) fn admits_result(&self, value: f64) -> bool {
        (value >= self.output[0]) & (value <= self.output[1]) & self.refusal.is_none()
    }

    /// The first rule that any of `N` rows breaks. Written on arrays, it serves one row and a strip alike.
    #[inline(always)]
    fn breach<const N: usize, C: Borrow<[f64; N]>>(&self, columns: &[C]) -> Option<Breach<'_>> {
        #[inline(always)]
        fn any<const N: usize>(values: &[f64; N], test: impl Fn(f64) -> bool) -> bool {
            values.iter().fold(false, |found, &value| found | test(value))
        }
        for category in &self.categories {
            if any(columns[category.input].borrow(), |v| {
                v as usize as f64 != v || category.seen.get(v as usize) != Some(&true)
            }) {
                return Some(Breach::Level(category));
            }
        }
        for (input, (&[least, greatest], values)) in self.ranges.iter().zip(columns).enumerate() {
            if any(values.borrow(), |v| !((v >= least) & (v <= greatest))) {
                return Some(Breach::Range(input));
            }
        }
        for total in &self.totals {
            if !total.admits(columns) {
                return Some(Breach::Total(total));
            }
        }
        for gap in &self.gaps {
            if any(columns[gap.input].borrow(), |v| (v > gap.between[0]) & (v < gap.between[1])) {
                return Some(Breach::Gap(gap));
            }
        }
        for subrange in &self.subranges {
            if !subrange.admits(columns) {
                return Some(Breach::Subrange(subrange));
            }
        }
        for pair in &self.pairs {
            if !pair.admits(columns) {
                return Some(Breach::Pair(pair));
            }
        }
        match &self.cloud {
            Some(cloud) if cloud.binds() && any(&cloud.squared_distances(columns), |d| d > 1.0) => {
                Some(Breach::Cloud(cloud))
            }
            _ => None,
        }
    }

    /// Writes how far each row is from the centre of the training data: 1 is the edge of the domain.
    pub(crate) fn remoteness_of_each(&self, rows: &[f64], distances: &mut [f64]) {
        let Some(cloud) = &self.cloud else { return distances.fill(0.0) };
        for (row, distance) in rows.chunks_exact(self.ranges.len()).zip(distances) {
            *distance = cloud.squared_distances::<1, _>(row.as_chunks::<1>().0)[0].sqrt();
        }
    }

    /// Why the model declines a row of finite inputs for which its equation gives `value`.
    #[cold]
    pub(crate) fn reason(&self, schema: &Schema, row: &[f64], value: f64) -> Error {
        let (inputs, target) = (schema.inputs(), schema.target());
        if self.ranges.len() != inputs.len() {
            return error!(
                InvalidData,
                "the domain has {} ranges, and the schema has {} inputs",
                self.ranges.len(),
                inputs.len()
            );
        }
        let refuse = |rule, column: &Column, value, [least, greatest]: [f64; 2], message| {
            Error::refusing(
                Refusal { rule, column: column.name().to_owned(), value, range: least..=greatest },
                message,
            )
        };
        if let Some(reason) = &self.refusal {
            return refuse(
                Rule::Model,
                target,
                value,
                self.output,
                format!("{reason}; the equation gives {}", target.show(value)),
            );
        }
        let given =
            |input: usize| format!("{} = {}", inputs[input].name(), inputs[input].show(row[input]));
        let span = |column: &Column, [low, high]: [f64; 2]| {
            format!("{} to {}", text::number(low), column.show(high))
        };
        let refuse_input = |rule, input: usize, message| {
            refuse(rule, &inputs[input], row[input], self.ranges[input], message)
        };
        match self.breach_of_one(row) {
            Some(Breach::Range(input)) => {
                let range = span(&inputs[input], self.ranges[input]);
                refuse_input(
                    Rule::Range,
                    input,
                    format!("{} is outside the model's range of {range}", given(input)),
                )
            }
            Some(Breach::Level(Category { input, seen })) => {
                let known = inputs[*input].levels().iter().zip(seen).filter(|(_, seen)| **seen);
                let known = text::names(known.map(|(level, _)| level));
                refuse_input(
                    Rule::Level,
                    *input,
                    format!(
                        "{} was not in the training data; the known levels are {known}",
                        given(*input)
                    ),
                )
            }
            Some(Breach::Gap(&Gap { input, between })) => {
                let message = format!(
                    "{} is in a gap in the training data, from {}",
                    given(input),
                    span(&inputs[input], between)
                );
                refuse(Rule::Gap, &inputs[input], row[input], between, message)
            }
            Some(Breach::Pair(pair)) => {
                let [first, second] = pair.inputs();
                refuse_input(
                    Rule::Combination,
                    second,
                    format!(
                        "nothing near {} was seen together with {}",
                        given(first),
                        given(second)
                    ),
                )
            }
            Some(Breach::Total(Total { inputs: components, total, .. })) => {
                let sum: f64 = components.iter().map(|&input| row[input]).sum();
                let message = format!(
                    "{} add up to {}, and in every training row they add up to {}",
                    text::names(components.iter().map(|&input| inputs[input].name())),
                    text::number(sum),
                    text::number(*total)
                );
                refuse_input(Rule::Combination, components.first().copied().unwrap_or(0), message)
            }
            Some(Breach::Subrange(&Subrange { given: other, input, range, .. })) => {
                let [least, greatest] = self.ranges[input];
                let range = [range[0].max(least), range[1].min(greatest)];
                let message = format!(
                    "{} was never tried with {}, for which the model answers from {}",
                    given(input),
                    given(other),
                    span(&inputs[input], range)
                );
                refuse(Rule::Combination, &inputs[input], row[input], range, message)
            }
            Some(Breach::Cloud(cloud)) => {
                let (input, expected) = cloud.oddest(row);
                let message = format!(
                    "this combination is far from all the training data: the other inputs go with about {}, not {}",
                    text::statistic(expected),
                    given(input)
                );
                refuse_input(Rule::Combination, input, message)
            }
            None if value.is_finite() => {
                let message = format!(
                    "the result, {}, is outside the plausible range of {}",
                    target.show(value),
                    span(target, self.output)
                );
                refuse(Rule::Result, target, value, self.output, message)
            }
            None => error!(Numerical, "the model has no finite value here"),
        }
    }
}
