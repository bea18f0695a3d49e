//! Cement Eq. 16, and textile Eqs. 1 and 6.

use std::ops::RangeInclusive;

use super::Mapping;
use crate::Result;
use crate::error::ensure;
use crate::util::span::{is_constant, span};

/// The straight line that takes one range onto another. Like MATLAB's `mapminmax`, it does not clip.
///
/// ```
/// use emishield::mapping::{Mapping, MinMax};
///
/// let mapping = MinMax::fit(&[10.0, 30.0, 18.0], -1.0..=1.0)?;
/// let mut values = [10.0, 25.0, 40.0];
/// mapping.forward(&mut values);
/// assert_eq!(values, [-1.0, 0.5, 2.0]);
/// mapping.inverse(&mut values);
/// assert_eq!(values, [10.0, 25.0, 40.0]);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Ends", into = "Ends")
)]
pub struct MinMax {
    ends: Ends,
    gain: f64,
    inverse_gain: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Ends {
    from: [f64; 2],
    to: [f64; 2],
}

impl MinMax {
    /// The mapping that changes nothing.
    pub const IDENTITY: Self =
        Self { ends: Ends { from: [0.0, 1.0], to: [0.0, 1.0] }, gain: 1.0, inverse_gain: 1.0 };

    /// Maps `from` onto `to`. Both must be finite and rising.
    pub fn new(from: RangeInclusive<f64>, to: RangeInclusive<f64>) -> Result<Self> {
        Ends { from: from.into_inner().into(), to: to.into_inner().into() }.try_into()
    }

    /// Maps the range of `values` onto `to`. They must be finite, and not all the same.
    pub fn fit(values: &[f64], to: RangeInclusive<f64>) -> Result<Self> {
        for (row, value) in values.iter().enumerate() {
            ensure!(value.is_finite(), InvalidData, "row {}: {value} is not finite", row + 1);
        }
        let [least, greatest] = span(values.iter().copied());
        ensure!(
            !is_constant(least, greatest),
            InvalidData,
            "a min-max mapping needs at least two different values"
        );
        Self::new(least..=greatest, to)
    }

    /// The range before mapping.
    pub fn from_range(&self) -> RangeInclusive<f64> {
        self.ends.from[0]..=self.ends.from[1]
    }

    /// The range after mapping.
    pub fn to_range(&self) -> RangeInclusive<f64> {
        self.ends.to[0]..=self.ends.to[1]
    }

    /// The mapping of a target, which unlike an input cannot be left out when it is constant.
    pub(crate) fn of_target([least, greatest]: [f64; 2], to: RangeInclusive<f64>) -> Result<Self> {
        let pad = if is_constant(least, greatest) { 1e-6 * least.abs().max(1.0) } else { 0.0 };
        Self::new(least - pad..=greatest + pad, to)
    }

    pub(crate) fn gain(&self) -> f64 {
        self.gain
    }

    #[inline(always)]
    pub(crate) fn apply(&self, value: f64) -> f64 {
        (value - self.ends.from[0]) * self.gain + self.ends.to[0]
    }

    #[inline(always)]
    pub(crate) fn undo(&self, value: f64) -> f64 {
        (value - self.ends.to[0]) * self.inverse_gain + self.ends.from[0]
    }
}

impl Mapping for MinMax {
    fn forward(&self, values: &mut [f64]) {
        values.iter_mut().for_each(|value| *value = self.apply(*value));
    }

    fn inverse(&self, values: &mut [f64]) {
        values.iter_mut().for_each(|value| *value = self.undo(*value));
    }
}

impl TryFrom<Ends> for MinMax {
    type Error = crate::Error;

    fn try_from(ends @ Ends { from, to }: Ends) -> Result<Self> {
        let (before, after) = (from[1] - from[0], to[1] - to[0]);
        let (gain, inverse_gain) = (after / before, before / after);
        ensure!(
            before > 0.0 && after > 0.0 && gain.is_finite() && inverse_gain.is_finite(),
            InvalidSetting,
            "a min-max mapping needs two finite, rising ranges, not {from:?} and {to:?}"
        );
        Ok(Self { ends, gain, inverse_gain })
    }
}

impl From<MinMax> for Ends {
    fn from(mapping: MinMax) -> Self {
        mapping.ends
    }
}
