//! Where a model can answer.

mod check;
mod cloud;
mod learn;
mod pair;
mod practice;
#[cfg(feature = "serde")]
mod stored;
mod subrange;
mod total;

use std::ops::RangeInclusive;

use cloud::Cloud;
use pair::Pair;
use practice::Practice;
use subrange::Subrange;
pub(crate) use total::Total;

use crate::Result;
use crate::dataset::{Checked, Samples, Schema};
use crate::error::ensure;

const EVERYTHING: [f64; 2] = [f64::MIN, f64::MAX];

/// The inputs and results for which a model answers. Outside it, the model declines.
///
/// A [learnt](Self::learn) domain declines a row when:
///
/// - an input is past its training range by more than 5% of that range, or under 80% of a
///   positive least value;
/// - it has a level that training did not have;
/// - components that add up to a constant in every training row do not;
/// - an input lies in a gap that takes up more than 60% of its range;
/// - no training row comes within about half the range of two inputs at once;
/// - it is over 1.5 times as far from the centre of the data as any training row, by Mahalanobis
///   distance, which also catches a broken relation between inputs;
/// - the result is past the measured targets by more than half their range.
///
/// The two joint checks are made on up to 64 inputs. A model whose intervals widen by themselves
/// in a gap answers there. It declines what was never tried instead: among the rows of one level, or
/// the rows that have a filler which others lack, each input is held to its span and as much again on
/// either side. A model that learnt from a waveguide without physics declines every row.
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
    /// The ranges without their margins. `None` where they are not known.
    pub(crate) measured: Vec<Option<[f64; 2]>>,
    output: [f64; 2],
    refusal: Option<String>,
    categories: Vec<Category>,
    gaps: Vec<Gap>,
    pairs: Vec<Pair>,
    subranges: Vec<Subrange>,
    cloud: Option<Cloud>,
    pub(crate) totals: Vec<Total>,
    pub(crate) practice: Practice,
}

/// The levels of an input that the model has seen.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Category {
    input: usize,
    seen: Vec<bool>,
}

/// An open interval of an input without data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Gap {
    input: usize,
    between: [f64; 2],
}

impl Domain {
    /// A range for each input, with no margin, as a paper states them.
    pub fn new(ranges: impl IntoIterator<Item = RangeInclusive<f64>>) -> Result<Self> {
        let ranges: Vec<_> = ranges.into_iter().map(finite_ends).collect::<Result<_>>()?;
        Ok(Self {
            measured: ranges.iter().copied().map(Some).collect(),
            ranges,
            ..Self::around([], None)
        })
    }

    /// The region that the samples cover.
    pub fn learn(samples: &dyn Samples) -> Result<Self> {
        let data = Checked::new(samples)?;
        data.require(1, "a domain")?;
        Ok(Self::of(&data))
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

    /// Checks that the ranges rise, and that every rule is about an input that has one.
    fn check(&self) -> Result<()> {
        let width = self.ranges.len();
        let mut ranges =
            self.ranges.iter().chain([&self.output]).chain(self.measured.iter().flatten());
        let mut inputs = self
            .categories
            .iter()
            .map(|category| category.input)
            .chain(self.gaps.iter().map(|gap| gap.input))
            .chain(self.pairs.iter().flat_map(Pair::inputs))
            .chain(self.subranges.iter().flat_map(|rule| [rule.given, rule.input]))
            .chain(
                self.totals
                    .iter()
                    .flat_map(|total| &total.inputs)
                    .chain(&self.practice.whole)
                    .copied(),
            );
        let is_sound = self.measured.len() == width
            && [0, width].contains(&self.practice.medians.len())
            && self.practice.dip >= 0.0
            && ranges.all(|[least, greatest]| least <= greatest)
            && inputs.all(|input| input < width)
            && self.cloud.as_ref().is_none_or(|cloud| cloud.is_sound(width));
        ensure!(is_sound, InvalidData, "the domain's rules do not fit its ranges");
        Ok(())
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
        self.check()?;
        let has_its_levels =
            |category: &Category| inputs[category.input].levels().len() == category.seen.len();
        ensure!(
            self.categories.iter().all(has_its_levels),
            InvalidData,
            "the domain does not fit the schema"
        );
        for (input, column) in inputs.iter().enumerate() {
            if column.is_category()
                && self.categories.iter().all(|category| category.input != input)
            {
                self.categories.push(Category { input, seen: vec![true; column.levels().len()] });
            }
        }
        Ok(self)
    }

    /// The region of the samples, for a model whose intervals widen by themselves away from its rows.
    pub(crate) fn of_a_posterior(samples: &dyn Samples) -> Result<Self> {
        /// Among more inputs than this, nearly any new row is unlike the others in some way that does not matter.
        const FEW_INPUTS: usize = 16;
        let data = Checked::new(samples)?;
        let domain = Self { gaps: vec![], ..Self::of(&data) }.held_to_what_was_tried(&data, &[]);
        Ok(if domain.ranges.len() > FEW_INPUTS {
            Self { pairs: vec![], cloud: None, ..domain }
        } else {
            domain
        })
    }

    /// Accepts one input over another range than that which was measured.
    pub(crate) fn with_range(mut self, input: usize, range: [f64; 2]) -> Self {
        self.ranges[input] = range;
        self
    }

    /// Takes over what a model's `own` domain allows, as far as that does not depend on the columns
    /// that the model sees mapped. The target is the column after the inputs.
    pub(crate) fn with_reach_of(mut self, own: &Self, is_mapped: impl Fn(usize) -> bool) -> Self {
        for (input, (range, own)) in self.ranges.iter_mut().zip(&own.ranges).enumerate() {
            if !is_mapped(input) {
                *range = *own;
            }
        }
        if !is_mapped(self.ranges.len()) {
            self.output = own.output;
            self.practice.dip = own.practice.dip;
        }
        // A model without a cloud leaves the joint checks to its intervals.
        if own.cloud.is_none() {
            self = Self { gaps: vec![], pairs: vec![], cloud: None, ..self };
        }
        let is_unmapped = |rule: &&Subrange| !is_mapped(rule.given) && !is_mapped(rule.input);
        self.subranges = own.subranges.iter().filter(is_unmapped).copied().collect();
        self.gaps.retain(|gap| is_mapped(gap.input) || own.gaps.contains(gap));
        Self { refusal: own.refusal.clone(), ..self }
    }

    /// Takes the ranges of the inputs that a model `ignores` from the domain where that was found safe.
    pub(crate) fn hold_to(&mut self, earlier: &Self, ignores: impl Fn(usize) -> bool) {
        for input in (0..self.ranges.len()).filter(|&input| ignores(input)) {
            self.ranges[input] = earlier.ranges[input];
            self.measured[input] = earlier.measured[input];
        }
    }
}

/// Infinite ends become the largest finite ones, so that one comparison also refuses infinity.
fn finite_ends(range: RangeInclusive<f64>) -> Result<[f64; 2]> {
    ensure!(!range.is_empty(), InvalidSetting, "the range {range:?} is empty");
    Ok([*range.start(), *range.end()].map(|end| end.clamp(f64::MIN, f64::MAX)))
}
