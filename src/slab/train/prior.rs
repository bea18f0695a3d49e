//! What is believed before any specimen is seen.
//!
//! Each size below is the median of a log-normal prior, so the data can overrule it. They are the same
//! for a film as for a wall, because they are sizes of logarithms, or of dB.

use std::ops::Range;

use super::laws::Laws;
use crate::Result;
use crate::dataset::Checked;
use crate::error::ensure;
use crate::slab::layout::{Axis, Layout};
use crate::slab::properties::*;
use crate::slab::terms::{Amount, Shape, Term, Terms};
use crate::util::limits;
use crate::util::span::is_constant;

/// A standard deviation that is itself uncertain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    pub(super) median: f64,
    /// The standard deviation of its logarithm.
    pub(super) width: f64,
}

impl Size {
    const fn about(median: f64) -> Self {
        Self { median, width: 1.0 }
    }

    const fn nearly(median: f64) -> Self {
        Self { median, width: 0.3 }
    }

    pub(super) fn log_density(self, value: f64) -> f64 {
        -0.5 * ((value / self.median).ln() / self.width).powi(2)
    }
}

/// How the weights of one property are expected to depend on the mix. A size of 0 has no weights.
struct Expected {
    property: usize,
    constant: Size,
    /// Across half an amount's range.
    slope: f64,
    bend: f64,
    /// The number of cosines in a bend.
    bends: u8,
    product: f64,
    /// Between levels of a category.
    level: f64,
}

impl Expected {
    const fn constant(property: usize, constant: Size) -> Self {
        Self { property, constant, slope: 0.0, bend: 0.0, bends: 0, product: 0.0, level: 0.0 }
    }

    fn all(is_measured: bool, relaxation: Relaxation) -> Vec<Self> {
        let constant = Self::constant;
        let conductivity =
            if is_measured { Size { median: 0.4, width: 0.8 } } else { Size::nearly(4.0) };
        let mut all = vec![
            Self {
                slope: 0.4,
                bend: 0.06,
                bends: 6,
                product: 0.02,
                level: 1.5,
                ..constant(CONDUCTIVITY, conductivity)
            },
            Self {
                slope: 0.15,
                bend: 0.06,
                bends: 3,
                product: 0.03,
                level: 0.6,
                ..constant(PERMITTIVITY, Size::nearly(1.0))
            },
            Self {
                slope: 0.05,
                bend: 0.05,
                bends: 4,
                level: 0.3,
                ..constant(OFFSET, Size::about(0.2))
            },
            Self { slope: 0.03, level: 0.1, ..constant(RIPPLE, Size::about(0.08)) },
            Self {
                slope: 0.015,
                level: 0.15,
                ..constant(CONDUCTIVITY_BY_FREQUENCY, Size::about(0.1))
            },
            Self { level: 0.03, ..constant(CONDUCTIVITY_CURVATURE, Size::about(0.015)) },
            Self {
                level: 0.05,
                ..constant(CONDUCTIVITY_BY_THICKNESS, Size { median: 0.15, width: 0.6 })
            },
            constant(PERMITTIVITY_BY_FREQUENCY, Size::about(0.03)),
            Self { slope: 0.04, ..constant(OFFSET_BY_THICKNESS, Size::about(0.08)) },
            constant(OFFSET_CURVATURE, Size::about(0.03)),
        ];
        // A measured conductivity already holds what the mix and the thickness do to it.
        let of_conductivity = [CONDUCTIVITY, CONDUCTIVITY_BY_THICKNESS];
        for own in
            all.iter_mut().filter(|own| is_measured && of_conductivity.contains(&own.property))
        {
            for size in [
                &mut own.constant.median,
                &mut own.slope,
                &mut own.bend,
                &mut own.product,
                &mut own.level,
            ] {
                *size *= 0.05;
            }
        }
        if relaxation != Relaxation::None {
            all.push(Self {
                slope: 0.4,
                bend: 0.06,
                bends: 2,
                level: 1.0,
                ..constant(RELAXATION_STRENGTH, Size::nearly(1.2))
            });
            all.push(Self { slope: 0.05, ..constant(RELAXATION_FREQUENCY, Size::nearly(1.2)) });
        }
        all
    }
}

/// The ripple that every specimen shares, as a fixture's own mismatch gives.
const SHARED_RIPPLE_DB: Size = Size::about(0.08);
/// The departure of ln σ from a smooth curve in frequency, as a relaxation gives.
const SHARED_DISPERSION: Size = Size { median: 0.04, width: 1.6 };
/// How one laboratory differs from another: in its material, and by an offset in dB.
pub(super) const SOURCES: [(usize, Size); 2] =
    [(CONDUCTIVITY, Size { median: 0.05, width: 1.5 }), (OFFSET, Size { median: 2.0, width: 1.1 })];
/// What they may all be off by together, as published results tend to be.
const SHARED_BIAS_DB: Size = Size { median: 2.0, width: 1.3 };
/// Past this many amounts, their products and their finer bends say too little to be worth their time.
const FEW_AMOUNTS: usize = 10;

/// The sizes of the scatter among mixes, and among specimens: in ln σ, in ln(ε′ - 1), in dB and in each ripple.
pub(super) fn scatter() -> [Size; 4] {
    [
        Size { median: 0.015, width: 1.3 },
        Size { median: 0.01, width: 1.2 },
        Size { median: 0.45, width: 1.3 },
        Size { median: 0.04, width: 1.4 },
    ]
}
/// The scatter among the points of a sweep, in dB.
pub(super) const POINT_DB: Size = Size { median: 0.2, width: 1.3 };
/// The same as a share of the SE.
pub(super) const POINT_SHARE: Size = Size { median: 0.004, width: 1.3 };

/// Weights that share a standard deviation.
#[derive(Clone, Debug)]
pub(super) struct Family {
    pub(super) weights: Range<usize>,
    pub(super) size: Size,
}

/// The weights and their priors. After those of the layout's terms come those of each source.
#[derive(Clone, Debug)]
pub(super) struct Prior {
    pub(super) layout: Layout,
    pub(super) relaxation: Relaxation,
    pub(super) families: Vec<Family>,
    /// The property that each weight belongs to.
    pub(super) properties: Vec<usize>,
    pub(super) laws: Laws,
}

impl Prior {
    pub(super) fn new(data: &Checked<'_>, sources: usize, relaxation: Relaxation) -> Result<Self> {
        let axis = |(input, unit): (usize, f64)| {
            let [least, greatest] = data.spans[input].map(|end| (end * unit).ln());
            let mean =
                data.rows().map(|row| (row[input] * unit).ln()).sum::<f64>() / data.len() as f64;
            Axis {
                input,
                unit,
                measured: LogRange {
                    mean,
                    middle: least.midpoint(greatest),
                    half_width: (greatest - least) / 2.0,
                },
            }
        };
        let thickness = axis(data.schema.thickness_in_m()?);
        let frequency = axis(data.schema.frequency_in_hz()?);
        let of_the_mix = (0..data.spans.len()).filter(|&input| {
            let [least, greatest] = data.spans[input];
            input != thickness.input && input != frequency.input && !is_constant(least, greatest)
        });
        let (categories, amounts): (Vec<_>, Vec<_>) =
            of_the_mix.partition(|&input| data.schema.inputs()[input].is_one_hot());
        let amounts: Vec<_> =
            amounts.into_iter().map(|input| amount(input, data.spans[input])).collect();

        let mut prior = Self {
            laws: Laws::new(data, &amounts),
            layout: Layout { thickness, frequency, terms: Terms { amounts, terms: vec![] } },
            relaxation,
            families: vec![],
            properties: vec![],
        };
        for expected in Expected::all(prior.laws.measured().is_some(), relaxation) {
            prior.add_property(&expected, &categories, data);
        }
        prior.add(
            SHARED_RIPPLE_DB,
            (RIPPLE + 1..RIPPLE + RIPPLES)
                .map(|property| Term { property, shape: Shape::Constant }),
        );
        prior.add(
            SHARED_DISPERSION,
            (DISPERSION..COUNT).map(|property| Term { property, shape: Shape::Constant }),
        );
        if sources > 1 {
            prior.add(SHARED_BIAS_DB, [Term { property: OFFSET, shape: Shape::Constant }]);
            for (property, size) in SOURCES {
                let first = prior.properties.len();
                prior.properties.resize(first + sources, property);
                prior.families.push(Family { weights: first..first + sources, size });
            }
        }
        ensure!(
            prior.properties.len() <= limits::PHYSICAL_WEIGHTS,
            TooLarge,
            "the mix inputs, levels and sources need {} weights, and the physical learner takes {}",
            prior.properties.len(),
            limits::PHYSICAL_WEIGHTS
        );
        Ok(prior)
    }

    fn add_property(&mut self, expected: &Expected, categories: &[usize], data: &Checked<'_>) {
        let term = |shape| Term { property: expected.property, shape };
        self.add(expected.constant, [term(Shape::Constant)]);
        let count = self.layout.terms.amounts.len();
        // Among many amounts, each is less likely to matter.
        let shared = |size: f64| Size::about(size / (count as f64 / 2.0).max(1.0).sqrt());
        let bends = if count <= FEW_AMOUNTS { expected.bends } else { expected.bends / 2 };
        // The formula itself says how SE follows a measured conductivity.
        let measured = self
            .layout
            .terms
            .amounts
            .iter()
            .position(|own| self.laws.measured() == Some(own.input));
        for amount in (0..count).filter(|&amount| Some(amount) != measured) {
            self.add(Size::about(expected.slope), [term(Shape::Slope { amount })]);
            self.add(
                shared(expected.bend),
                (1..=bends).map(|order| term(Shape::Bend { amount, order })),
            );
        }
        if count <= FEW_AMOUNTS {
            let pairs = (0..count).flat_map(|second| (0..second).map(move |first| [first, second]));
            self.add(
                Size::about(expected.product),
                pairs.map(|amounts| term(Shape::Product { amounts })),
            );
        }
        for &input in categories {
            let seen = data.levels_seen[input].iter().enumerate().filter(|(_, seen)| **seen);
            self.add(
                Size::about(expected.level),
                seen.map(|(level, _)| term(Shape::Level { input, level })),
            );
        }
    }

    fn add(&mut self, size: Size, terms: impl IntoIterator<Item = Term>) {
        let first = self.properties.len();
        for term in terms.into_iter().filter(|_| size.median > 0.0) {
            self.properties.push(term.property);
            self.layout.terms.terms.push(term);
        }
        if self.properties.len() > first {
            self.families.push(Family { weights: first..self.properties.len(), size });
        }
    }

    /// The number of sources that have weights.
    pub(super) fn sources(&self) -> usize {
        (self.properties.len() - self.layout.terms.terms.len()) / SOURCES.len()
    }
}

fn amount(input: usize, [least, greatest]: [f64; 2]) -> Amount {
    /// A loading is shifted by this share of its greatest, so that a control without any is an ordinary mix.
    const SHIFT: f64 = 0.1;
    let shift = (least >= 0.0).then_some(if least > 0.0 { 0.0 } else { SHIFT * greatest });
    let [low, high] = [least, greatest].map(|end| shift.map_or(end, |shift| (end + shift).ln()));
    Amount { input, shift, middle: low.midpoint(high), half_width: (high - low) / 2.0 }
}
