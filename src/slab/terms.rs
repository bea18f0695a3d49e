//! The functions of a mix that the weights multiply.

use std::f64::consts::PI;

use super::properties::{self, Properties};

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
        let value = |term: &Term| match term.shape {
            Shape::Constant => 1.0,
            Shape::Slope { amount } => amounts[amount],
            Shape::Bend { amount, order } => {
                let order = f64::from(order);
                ((order + 1.0) * PI * (amounts[amount] / REACH + 1.0) / 2.0).cos()
                    / (order * order.sqrt())
            }
            Shape::Product { amounts: [first, second] } => amounts[first] * amounts[second],
            Shape::Level { input, level } => f64::from(row[input] == level as f64),
        };
        self.terms.iter().map(value).collect()
    }

    /// Adds each term's value, times its weight, to its property.
    pub(super) fn add_to(&self, properties: &mut Properties, values: &[f64], weights: &[f64]) {
        // A run of terms of one property is summed in a register, which is faster than through memory.
        let mut property = 0;
        let mut sum = properties[property];
        for ((term, value), weight) in self.terms.iter().zip(values).zip(weights) {
            if term.property != property {
                properties[property] = sum;
                property = term.property;
                sum = properties[property];
            }
            sum += value * weight;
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

/// The part of ln σ that physics suggests, to which the terms are added.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Conduction {
    /// None is known.
    Unknown,
    Percolation(Percolation),
    /// σ is what was measured, and a `floor` for the losses that direct current does not show.
    Measured {
        input: usize,
        unit_s_per_m: f64,
        floor: f64,
    },
}

/// A filler conducts once it passes a threshold, and then saturates. With u = ((x - `threshold`)/`span`)^`exponent`,
/// σ ∝ `floor` + u/(1 + `saturation`·u).
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Percolation {
    pub(super) input: usize,
    pub(super) partner: Option<Partner>,
    pub(super) threshold: f64,
    pub(super) span: f64,
    pub(super) exponent: f64,
    pub(super) saturation: f64,
    pub(super) floor: f64,
}

/// An input that makes a loading count for more or less, as a fibre's aspect ratio does: x is
/// multiplied by (its value/`usual`)^`power`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Partner {
    pub(super) input: usize,
    pub(super) usual: f64,
    pub(super) power: f64,
}

impl Percolation {
    fn log_conductivity(&self, row: &[f64]) -> f64 {
        let worth = self
            .partner
            .map_or(1.0, |partner| (row[partner.input] / partner.usual).powf(partner.power));
        let network =
            ((row[self.input] * worth - self.threshold).max(0.0) / self.span).powf(self.exponent);
        (self.floor + network / (1.0 + self.saturation * network)).ln()
    }
}

impl Conduction {
    pub(super) fn log_conductivity(&self, row: &[f64]) -> f64 {
        match *self {
            Self::Unknown => 0.0,
            Self::Percolation(law) => law.log_conductivity(row),
            Self::Measured { input, unit_s_per_m, floor } => {
                (floor + row[input] * unit_s_per_m).ln()
            }
        }
    }

    pub(super) fn fits(&self, width: usize) -> bool {
        match *self {
            Self::Unknown => true,
            Self::Percolation(law) => {
                law.input < width && law.partner.is_none_or(|partner| partner.input < width)
            }
            Self::Measured { input, .. } => input < width,
        }
    }
}
