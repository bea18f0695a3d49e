//! What is believed before any specimen is seen.
//!
//! Every weight is normal about 0, and its standard deviation is log-normal, so the data can overrule
//! it. The priors are the same for a film as for a wall, because they are of logarithms, or of dB.
//! `cargo bench --bench laboratories` shows what a change to one of them does.

use super::scales::{LogNormal, Scales};
use crate::Result;
use crate::dataset::Checked;
use crate::error::ensure;
use crate::slab::layout::{Axis, Layout};
use crate::slab::properties::*;
use crate::slab::terms::{Amount, Shape, Term, Terms};
use crate::util::limits;
use crate::util::span::is_constant;

/// The standard deviations of one property's weights. One of 0 means that there are no such weights.
#[derive(Clone, Copy)]
struct Expected {
    property: usize,
    constant: LogNormal,
    /// Across half of a numeric input's range.
    slope: f64,
    /// The number of cosines by which it may bend away from that slope.
    bends: u8,
    /// Between the levels of a category.
    level: f64,
}

const fn expect(
    property: usize,
    constant: LogNormal,
    slope: f64,
    bends: u8,
    level: f64,
) -> Expected {
    Expected { property, constant, slope, bends, level }
}

const MATERIAL: [Expected; 10] = [
    expect(CONDUCTIVITY, LogNormal::exactly(4.0), 0.2, 5, 1.2),
    expect(PERMITTIVITY, LogNormal::exactly(1.0), 0.25, 3, 0.4),
    expect(OFFSET, LogNormal::exactly(0.3), 0.07, 3, 0.3),
    expect(RIPPLE, LogNormal::exactly(0.12), 0.03, 0, 0.1),
    expect(CONDUCTIVITY_BY_FREQUENCY, LogNormal::about(0.1), 0.015, 0, 0.15),
    expect(CONDUCTIVITY_CURVATURE, LogNormal::about(0.015), 0.0, 0, 0.03),
    expect(CONDUCTIVITY_BY_THICKNESS, LogNormal::new(0.25, 0.5), 0.0, 0, 0.05),
    expect(PERMITTIVITY_BY_FREQUENCY, LogNormal::about(0.03), 0.0, 0, 0.0),
    expect(OFFSET_BY_THICKNESS, LogNormal::about(0.08), 0.04, 0, 0.0),
    expect(OFFSET_CURVATURE, LogNormal::about(0.03), 0.0, 0, 0.0),
];
const RELAXATION: [Expected; 2] = [
    expect(RELAXATION_STRENGTH, LogNormal::exactly(1.2), 0.3, 2, 1.0),
    expect(RELAXATION_FREQUENCY, LogNormal::exactly(1.2), 0.05, 0, 0.0),
];
/// A bend, and a product of two inputs, as shares of a slope.
const BEND: f64 = 0.35;
const PRODUCT: f64 = 0.7;
/// The standard deviation of the logarithm of an input's relevance, which scales all its weights.
const RELEVANCE: f64 = 0.6;
/// What is left to the mix and the thickness once the conductivity is measured, as a share.
const LEFT_BY_A_MEASUREMENT: f64 = 0.03;
/// The ripple that every specimen shares, as a fixture's mismatch gives.
const SHARED_RIPPLE_DB: LogNormal = LogNormal::about(0.08);
/// The departure of ln σ from a smooth curve in frequency.
const SHARED_DISPERSION: LogNormal = LogNormal::new(0.04, 1.6);
/// How far a leak's SE is from the highest that was measured. One far above would have left no mark.
const LEAK_DB: LogNormal = LogNormal::exactly(3.0);
/// How one laboratory differs from another: in its material, and by an offset in dB.
pub(super) const SOURCES: [(usize, LogNormal); 2] =
    [(CONDUCTIVITY, LogNormal::new(0.05, 1.5)), (OFFSET, LogNormal::about(2.0))];
/// What they may all be off by together, as published results tend to be.
const SHARED_BIAS_DB: LogNormal = LogNormal::new(2.0, 1.3);
/// Past this many numeric inputs, their products and their finer bends say too little to be worth their time.
const FEW_INPUTS: usize = 10;

/// The scatter among mixes, and among specimens: in ln σ, in ln(ε′ - 1), in dB and in each ripple.
const SCATTER: [LogNormal; 4] = [
    LogNormal::new(0.04, 1.3),
    LogNormal::new(0.015, 1.3),
    LogNormal::new(0.4, 1.3),
    LogNormal::new(0.04, 1.3),
];
/// Batches differ more in ln σ than replicates do, as a filler disperses differently each time.
const BATCH_CONDUCTIVITY: LogNormal = LogNormal::new(0.13, 0.8);
/// The scatter among the points of a sweep: in dB, and as a share of the SE.
const POINT: [LogNormal; 2] = [LogNormal::new(0.2, 1.3), LogNormal::new(0.004, 1.3)];

/// The weights and their priors. Those of the sources come first, then those of the layout's terms.
pub(super) struct Prior {
    pub(super) layout: Layout,
    /// The property that each weight belongs to.
    pub(super) properties: Vec<usize>,
    pub(super) scales: Scales,
    /// The number of sources that have weights.
    pub(super) sources: usize,
    /// The number of weights that are not a relaxation's, which are last.
    pub(super) without_relaxation: usize,
    /// The categories that vary, each with the levels that occur.
    pub(super) categories: Vec<(usize, Vec<usize>)>,
}

impl Prior {
    pub(super) fn new(data: &Checked<'_>, sources: usize) -> Result<Self> {
        let thickness = axis(data, data.schema.thickness_in_m()?);
        let frequency = axis(data, data.schema.frequency_in_hz()?);
        let measured = data.schema.conductivity_in_s_per_m().map(|(input, _)| input);
        let of_the_mix = (0..data.spans.len()).filter(|&input| {
            let [least, greatest] = data.spans[input];
            ![Some(thickness.input), Some(frequency.input), measured].contains(&Some(input))
                && !is_constant(least, greatest)
        });
        let (categories, numeric): (Vec<_>, Vec<_>) =
            of_the_mix.partition(|&input| data.schema.inputs()[input].is_one_hot());
        let with_levels = |input: usize| {
            let seen = &data.levels_seen[input];
            (input, (0..seen.len()).filter(|&level| seen[level]).collect())
        };
        let amounts = numeric.iter().map(|&input| amount(input, data.spans[input])).collect();
        let [mut among_mixes, mut among_specimens] = [SCATTER; 2];
        if measured.is_none() {
            among_mixes[CONDUCTIVITY] = BATCH_CONDUCTIVITY;
            // Two specimens that share only the name of their material are not from one batch.
            if numeric.is_empty() && !categories.is_empty() {
                among_specimens[CONDUCTIVITY] = BATCH_CONDUCTIVITY;
            }
        }
        let mut prior = Self {
            layout: Layout { thickness, frequency, terms: Terms { amounts, terms: vec![] } },
            properties: vec![],
            scales: Scales::new(
                [&among_mixes[..], &among_specimens, &POINT].concat(),
                numeric.len(),
            ),
            sources: if sources > 1 { sources } else { 0 },
            without_relaxation: 0,
            categories: categories.into_iter().map(with_levels).collect(),
        };

        for (property, scale) in SOURCES {
            prior.properties.extend(vec![property; prior.sources]);
            prior.scales.add_family(scale, vec![vec![]; prior.sources]);
        }
        for mut expected in MATERIAL {
            if measured.is_some() {
                expected = expected.given_the_conductivity();
            }
            prior.add_property(expected);
        }
        let constants = |properties: std::ops::Range<usize>| {
            properties.map(|property| Term { property, shape: Shape::Constant })
        };
        prior.add(SHARED_RIPPLE_DB, constants(RIPPLE + 1..RIPPLE + RIPPLES));
        prior.add(SHARED_DISPERSION, constants(DISPERSION..LEAK));
        prior.add(LEAK_DB, constants(LEAK..LEAK + 1));
        if prior.sources > 0 {
            prior.add(SHARED_BIAS_DB, constants(OFFSET..OFFSET + 1));
        }
        prior.without_relaxation = prior.properties.len();
        RELAXATION.into_iter().for_each(|expected| prior.add_property(expected));
        ensure!(
            prior.properties.len() <= limits::PHYSICAL_WEIGHTS,
            TooLarge,
            "the mix inputs, levels and sources need {} weights, and the physical learner takes {}",
            prior.properties.len(),
            limits::PHYSICAL_WEIGHTS
        );
        Ok(prior)
    }

    /// The number of weights that come before those of the terms.
    pub(super) fn source_weights(&self) -> usize {
        SOURCES.len() * self.sources
    }

    fn add_property(&mut self, Expected { property, constant, slope, bends, level }: Expected) {
        let term = |shape| Term { property, shape };
        let count = self.layout.terms.amounts.len();
        self.add(constant, [term(Shape::Constant)]);
        self.add(LogNormal::about(slope), (0..count).map(|amount| term(Shape::Slope { amount })));

        // Among many inputs, each is less likely to matter in detail.
        let detail = slope / (count as f64 / 2.0).max(1.0).sqrt();
        let bends = if count <= FEW_INPUTS { bends } else { bends / 2 };
        let bends_of = |amount| (1..=bends).map(move |order| term(Shape::Bend { amount, order }));
        self.add(LogNormal::about(BEND * detail), (0..count).flat_map(bends_of));
        if [CONDUCTIVITY, PERMITTIVITY].contains(&property) && count <= FEW_INPUTS {
            let pairs = (0..count).flat_map(|second| (0..second).map(move |first| [first, second]));
            let products = pairs.map(|amounts| term(Shape::Product { amounts }));
            self.add(LogNormal::about(PRODUCT * detail), products);
        }
        for (input, levels) in self.categories.clone() {
            let terms = levels.into_iter().map(|level| term(Shape::Level { input, level }));
            self.add(LogNormal::about(level), terms);
        }
    }

    /// Adds terms whose weights share a standard deviation, but for the relevance of their inputs.
    fn add(&mut self, scale: LogNormal, terms: impl IntoIterator<Item = Term>) {
        let terms: Vec<_> = terms.into_iter().filter(|_| scale.median > 0.0).collect();
        let relevances = |term: &Term| match term.shape {
            Shape::Constant | Shape::Level { .. } => vec![],
            Shape::Slope { amount } | Shape::Bend { amount, .. } => vec![(amount, RELEVANCE)],
            Shape::Product { amounts } => amounts.map(|amount| (amount, RELEVANCE)).to_vec(),
        };
        self.scales.add_family(scale, terms.iter().map(relevances).collect());
        self.properties.extend(terms.iter().map(|term| term.property));
        self.layout.terms.terms.extend(terms);
    }
}

impl Expected {
    /// A measured conductivity already holds what the mix and the thickness do to it.
    fn given_the_conductivity(self) -> Self {
        if ![CONDUCTIVITY, CONDUCTIVITY_BY_THICKNESS].contains(&self.property) {
            return self;
        }
        let [constant, slope, level] =
            [self.constant.median, self.slope, self.level].map(|all| all * LEFT_BY_A_MEASUREMENT);
        Self { constant: LogNormal::about(constant), slope, level, ..self }
    }
}

fn axis(data: &Checked<'_>, (input, unit): (usize, f64)) -> Axis {
    let [least, greatest] = data.spans[input].map(|end| (end * unit).ln());
    let mean = data.rows().map(|row| (row[input] * unit).ln()).sum::<f64>() / data.len() as f64;
    let half_width = (greatest - least) / 2.0;
    Axis { input, unit, measured: LogRange { mean, middle: least.midpoint(greatest), half_width } }
}

fn amount(input: usize, [least, greatest]: [f64; 2]) -> Amount {
    /// A loading is shifted by this share of its greatest, so that a control without any is an ordinary mix.
    const SHIFT: f64 = 0.1;
    let shift = (least >= 0.0).then_some(if least > 0.0 { 0.0 } else { SHIFT * greatest });
    let [low, high] = [least, greatest].map(|end| shift.map_or(end, |shift| (end + shift).ln()));
    Amount { input, shift, middle: low.midpoint(high), half_width: (high - low) / 2.0 }
}
