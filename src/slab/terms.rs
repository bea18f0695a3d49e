//! The functions of a mix that the weights multiply.

use std::f64::consts::PI;
use std::ops::{Add, Mul};

use super::properties;

/// The cosines reach this far past the data, which spans -1 to 1, so that they need not be level at its ends.
const REACH: f64 = 1.3;

/// An amount in the mix, scaled so that the data spans -1 to 1.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Amount {
    pub(super) input: usize,
    /// If this is given, the amount is taken as ln(x + shift).
    pub(super) shift: Option<f64>,
    pub(super) middle: f64,
    pub(super) half_width: f64,
}

impl Amount {
    fn of(&self, row: &[f64]) -> f64 {
        let value = self.shift.map_or(row[self.input], |shift| (row[self.input] + shift).ln());
        (value - self.middle) / self.half_width
    }
}

/// A function of the mix. `amount` is a position among the [`Amount`]s.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Shape {
    Constant,
    Slope {
        amount: usize,
    },
    /// A cosine that falls with its order as those of a Matérn 3/2 process do.
    Bend {
        amount: usize,
        order: u8,
    },
    Product {
        amounts: [usize; 2],
    },
    /// 1 for one level of a category.
    Level {
        input: usize,
        level: usize,
    },
}

/// One weight's share in one property.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Term {
    pub(super) property: usize,
    pub(super) shape: Shape,
}

/// How the properties depend on the mix, once the weights are given.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Terms {
    pub(super) amounts: Vec<Amount>,
    /// Those of one property stand together.
    pub(super) terms: Vec<Term>,
}

impl Terms {
    /// Each term's value for a row.
    pub(super) fn values(&self, row: &[f64]) -> Vec<f64> {
        let amounts: Vec<_> = self.amounts.iter().map(|amount| amount.of(row)).collect();
        let cosines: Vec<_> =
            amounts.iter().map(|amount| (PI * (amount / REACH + 1.0) / 2.0).cos()).collect();
        let value = |term: &Term| match term.shape {
            Shape::Constant => 1.0,
            Shape::Slope { amount } => amounts[amount],
            Shape::Bend { amount, order } => {
                // cos((order + 1)·θ), by Chebyshev's recurrence.
                let first = cosines[amount];
                let (_, cosine) = (0..order)
                    .fold((1.0, first), |(previous, own), _| (own, 2.0 * first * own - previous));
                cosine / (f64::from(order) * f64::from(order).sqrt())
            }
            Shape::Product { amounts: [first, second] } => amounts[first] * amounts[second],
            Shape::Level { input, level } => f64::from(row[input] == level as f64),
        };
        self.terms.iter().map(value).collect()
    }

    /// Adds each term's value, times its weight, to its property. The weights may be numbers or vectors.
    #[inline(always)]
    pub(super) fn add_to<T>(
        &self,
        properties: &mut [T; properties::COUNT],
        values: &[f64],
        weights: &[T],
    ) where
        T: Copy + Add<Output = T> + Mul<f64, Output = T>,
    {
        // A run of terms of one property is summed in a register, which is faster than through memory.
        let mut property = 0;
        let mut sum = properties[property];
        for ((term, &value), &weight) in self.terms.iter().zip(values).zip(weights) {
            if term.property != property {
                properties[property] = sum;
                property = term.property;
                sum = properties[property];
            }
            sum = sum + weight * value;
        }
        properties[property] = sum;
    }

    /// Whether everything that is referred to exists, for rows of this width.
    pub(super) fn fit(&self, width: usize) -> bool {
        let exists = |amount: usize| amount < self.amounts.len();
        let is_sound = |term: &Term| match term.shape {
            Shape::Constant => true,
            Shape::Slope { amount } | Shape::Bend { amount, .. } => exists(amount),
            Shape::Product { amounts } => amounts.into_iter().all(exists),
            Shape::Level { input, .. } => input < width,
        };
        self.amounts.iter().all(|amount| amount.input < width)
            && self.terms.iter().all(|term| term.property < properties::COUNT && is_sound(term))
    }
}
