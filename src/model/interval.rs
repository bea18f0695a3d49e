//! A prediction with its bounds.

use std::fmt;

use crate::error::ensure;
use crate::util::text;
use crate::{Error, Result};

/// A prediction with the bounds that should hold a new measurement.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Unchecked")
)]
#[non_exhaustive]
pub struct Interval {
    /// The prediction.
    pub value: f64,
    /// The lower bound.
    pub lower: f64,
    /// The upper bound.
    pub upper: f64,
}

/// An [`Interval`] as it is read, before its check.
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
struct Unchecked {
    value: f64,
    lower: f64,
    upper: f64,
}

impl TryFrom<Unchecked> for Interval {
    type Error = Error;

    fn try_from(Unchecked { value, lower, upper }: Unchecked) -> Result<Self> {
        ensure!(
            lower <= value && value <= upper,
            InvalidData,
            "{value} is not between its bounds, {lower} and {upper}"
        );
        Self::new(value, [lower, upper])
    }
}

impl Interval {
    /// A narrow interval of a skewed distribution may miss its mean, and is stretched to hold it.
    pub(crate) fn new(value: f64, [lower, upper]: [f64; 2]) -> Result<Self> {
        ensure!((upper - lower).is_finite(), Numerical, "the model has no finite interval here");
        Ok(Self { value, lower: lower.min(value), upper: upper.max(value) })
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [value, lower, upper] = [self.value, self.lower, self.upper].map(text::statistic);
        write!(f, "{value} ({lower} to {upper})")
    }
}

/// Checks the level of an interval.
pub(crate) fn check_level(level: f64) -> Result<()> {
    ensure!(
        level > 0.0 && level < 1.0,
        InvalidSetting,
        "the level must be between 0 and 1, such as 0.9, not {level}"
    );
    Ok(())
}
