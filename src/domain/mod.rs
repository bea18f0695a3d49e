//! Where a model can answer.

mod cloud;
mod learn;
mod pair;

use std::borrow::Borrow;
use std::cell::Cell;
use std::ops::RangeInclusive;

use fearless_simd::{Level, Simd, dispatch};

pub(crate) use cloud::Cloud;
pub(crate) use pair::Pair;

use crate::dataset::{Checked, Samples, Schema};
use crate::error::{ensure, error};
use crate::kernel::{LANES, Lanes, transpose, with_scratch, within};
use crate::{Error, Result, text};

thread_local!(static STRIP: Cell<Vec<Lanes>> = const { Cell::new(Vec::new()) });

const EVERYTHING: [f64; 2] = [f64::MIN, f64::MAX];

/// The inputs and results for which a model answers. Outside it, the model declines.
///
/// A [learnt](Self::learn) domain declines a row when:
///
/// - an input is past its training range by more than 5% of that range, or under 80% of a
///   positive least value;
/// - it has a level that training did not have;
/// - an input lies in a gap that takes up more than 60% of its range;
/// - no training row comes within about half the range of two inputs at once;
/// - it is over 1.5 times as far from the centre of the data as any training row, by Mahalanobis
///   distance, which also catches a broken relation between inputs;
/// - the result is past the measured targets by more than half their range.
///
/// The two joint checks are made on up to 64 inputs.
///
/// ```
/// use emishield::prelude::*;
///
/// let schema = Schema::new(["thickness_mm"], "se_db")?;
/// let data = Dataset::from_rows(schema, &[[10.0], [12.0], [98.0], [100.0]], &[20.0, 21.0, 60.0, 62.0])?;
/// let model = Linear::trainer().fit(&data)?.model;
///
/// assert!(model.predict_one(&[11.0]).is_ok());
/// assert!(model.predict_one(&[50.0]).unwrap_err().to_string().contains("gap"));
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Domain {
    pub(crate) ranges: Vec<[f64; 2]>,
    pub(crate) output: [f64; 2],
    pub(crate) refusal: Option<String>,
    pub(crate) categories: Vec<Category>,
    pub(crate) gaps: Vec<Gap>,
    pub(crate) pairs: Vec<Pair>,
    pub(crate) cloud: Option<Cloud>,
}

/// The levels of an input that the model has seen.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "train", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Category {
    input: usize,
    seen: Vec<bool>,
}

/// An open interval of an input without data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "train", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Gap {
    input: usize,
    between: [f64; 2],
}

/// The rule that a row breaks.
enum Breach<'a> {
    Range(usize),
    Level(&'a Category),
    Gap(&'a Gap),
    Pair(&'a Pair),
    Cloud(&'a Cloud),
}

impl Domain {
    /// A range for each input, with no margin, as a paper states them.
    pub fn new(ranges: impl IntoIterator<Item = RangeInclusive<f64>>) -> Result<Self> {
        let ranges = ranges.into_iter().map(finite_ends).collect::<Result<_>>()?;
        Ok(Self { ranges, ..Self::around([], None) })
    }

    /// The region that the samples cover.
    pub fn learn(samples: &dyn Samples) -> Result<Self> {
        let data = Checked::new(samples)?;
        data.require(1, "a domain")?;
        Ok(Self::of(&data, &[]))
    }

    /// Also declines a result outside this range.
    pub fn with_output_range(self, range: RangeInclusive<f64>) -> Result<Self> {
        Ok(Self { output: finite_ends(range)?, ..self })
    }

    /// Declines everything, for a model that is known to be wrong. Extrapolation still evaluates it.
    #[must_use]
    pub fn with_refusal(self, reason: impl Into<String>) -> Self {
        Self { refusal: Some(reason.into()), ..self }
    }

    /// The accepted range of each input, margin included.
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = RangeInclusive<f64>> {
        self.ranges.iter().map(|&[least, greatest]| least..=greatest)
    }

    /// Checks the domain against the schema of the model that takes it.
    pub(crate) fn for_schema(mut self, schema: &Schema) -> Result<Self> {
        let inputs = schema.inputs();
        ensure!(
            self.ranges.len() == inputs.len(),
            InvalidData,
            "the domain has {} ranges, and the schema has {} inputs",
            self.ranges.len(),
            inputs.len()
        );
        let exists = |input: usize| input < inputs.len();
        let sound = self.ranges.iter().chain([&self.output]).all(|range| range[0] <= range[1])
            && self
                .categories
                .iter()
                .all(|c| exists(c.input) && inputs[c.input].levels().len() == c.seen.len())
            && self.gaps.iter().all(|gap| exists(gap.input))
            && self.pairs.iter().flat_map(Pair::inputs).all(exists)
            && self.cloud.as_ref().is_none_or(|cloud| cloud.is_sound(inputs.len()));
        ensure!(sound, InvalidData, "the domain does not fit the schema");
        for (input, column) in inputs.iter().enumerate() {
            if column.is_category()
                && self.categories.iter().all(|category| category.input != input)
            {
                self.categories.push(Category { input, seen: vec![true; column.levels().len()] });
            }
        }
        Ok(self)
    }

    /// Takes the ranges of the inputs that a model `ignores` from the domain where that was found safe.
    #[cfg(feature = "train")]
    pub(crate) fn hold_to(&mut self, earlier: &Self, ignores: impl Fn(usize) -> bool) {
        for input in (0..self.ranges.len()).filter(|&input| ignores(input)) {
            self.ranges[input] = earlier.ranges[input];
        }
    }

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
        self.categories.len() | self.gaps.len() | self.pairs.len() == 0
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
            rows.len() == results.len() * width
                && with_scratch(&STRIP, width, Lanes::ZERO, |strip| {
                    dispatch!(Level::new(), simd => {
                        let mut inside = results.iter().fold(true, |all, &value| all & self.admits_result(value));
                        if self.is_box() {
                            return inside && within(simd, rows, &lows, &highs);
                        }
                        for start in (0..rows.len()).step_by(LANES * width) {
                            transpose(simd.level(), &rows[start..], strip);
                            inside &= self.breach::<LANES, _>(strip).is_none();
                        }
                        inside
                    })
                })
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
        for gap in &self.gaps {
            if any(columns[gap.input].borrow(), |v| (v > gap.between[0]) & (v < gap.between[1])) {
                return Some(Breach::Gap(gap));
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

    /// How far a row is from the centre of the training data: 1 is the edge of the domain.
    pub(crate) fn remoteness(&self, row: &[f64]) -> f64 {
        let cloud = self.cloud.as_ref().filter(|_| row.len() == self.ranges.len());
        cloud.map_or(0.0, |cloud| cloud.squared_distances::<1, _>(row.as_chunks::<1>().0)[0].sqrt())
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
        if let Some(refusal) = &self.refusal {
            return error!(Declined, "{refusal}; the equation gives {}", target.show(value));
        }
        let given =
            |input: usize| format!("{} = {}", inputs[input].name(), inputs[input].show(row[input]));
        let span = |column: &crate::dataset::Column, [low, high]: [f64; 2]| {
            format!("{} to {}", text::number(low), column.show(high))
        };
        let message = match self.breach_of_one(row) {
            Some(Breach::Range(input)) => format!(
                "{} is outside the model's range of {}",
                given(input),
                span(&inputs[input], self.ranges[input])
            ),
            Some(Breach::Level(Category { input, seen })) => {
                let known = inputs[*input].levels().iter().zip(seen).filter(|(_, seen)| **seen);
                format!(
                    "{} was not in the training data; the known levels are {}",
                    given(*input),
                    text::names(known.map(|(level, _)| level))
                )
            }
            Some(Breach::Gap(gap)) => format!(
                "{} is in a gap in the training data, from {}",
                given(gap.input),
                span(&inputs[gap.input], gap.between)
            ),
            Some(Breach::Pair(pair)) => {
                let [first, second] = pair.inputs().map(given);
                format!("nothing near {first} was seen together with {second}")
            }
            Some(Breach::Cloud(cloud)) => {
                let (input, expected) = cloud.oddest(row);
                format!(
                    "this combination is far from all the training data: the other inputs go with about {}, not {}",
                    text::statistic(expected),
                    given(input)
                )
            }
            None if value.is_finite() => format!(
                "the result, {}, is outside the plausible range of {}",
                target.show(value),
                span(target, self.output)
            ),
            None => return error!(Numerical, "the model has no finite value here"),
        };
        Error::new(crate::ErrorKind::Declined, message)
    }
}

/// Infinite ends become the largest finite ones, so that one comparison also refuses infinity.
fn finite_ends(range: RangeInclusive<f64>) -> Result<[f64; 2]> {
    ensure!(!range.is_empty(), InvalidSetting, "the range {range:?} is empty");
    Ok([*range.start(), *range.end()].map(|end| end.clamp(f64::MIN, f64::MAX)))
}
