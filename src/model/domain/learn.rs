//! Finding the region that training rows cover.

use super::{Category, Cloud, Domain, EVERYTHING, Gap, Pair, Practice, Subrange, Total, pair};
use crate::dataset::Checked;
use crate::numeric::kernel::{Axis, LANES, Lanes, Survey, for_each_strip};
use crate::util::span::{ROUNDING, is_constant};

/// How far past the data an input may go, as a share of its range.
const MARGIN: f64 = 0.05;
/// The margin below a positive least value ends at this share of it.
const NEAREST_TO_ZERO: f64 = 0.8;
/// The share of its range that an empty stretch must take up to be a gap.
const GAP: f64 = 0.6;
/// How far past the data a result may go, as a share of the targets' range.
const OUTPUT_MARGIN: f64 = 0.5;
/// The edge of the cloud, as a multiple of the furthest training row's distance.
const REACH: f64 = 1.5;
/// The joint checks cost the square of this.
const JOINT_INPUTS: usize = 64;

impl Domain {
    /// The margins around known spans of the inputs and the target. What is not known is not limited.
    pub(crate) fn around(
        inputs: impl IntoIterator<Item = Option<[f64; 2]>>,
        target: Option<[f64; 2]>,
    ) -> Self {
        let output = target.filter(|&[least, greatest]| !is_constant(least, greatest)).map(
            |[least, greatest]| {
                let margin = OUTPUT_MARGIN * (greatest - least);
                [least - margin, greatest + margin].map(|end| end.clamp(f64::MIN, f64::MAX))
            },
        );
        let measured: Vec<_> = inputs.into_iter().collect();
        Self {
            ranges: measured.iter().map(|span| span.map_or(EVERYTHING, with_margin)).collect(),
            measured,
            output: output.unwrap_or(EVERYTHING),
            refusal: None,
            categories: vec![],
            gaps: vec![],
            pairs: vec![],
            subranges: vec![],
            cloud: None,
            totals: vec![],
            practice: Practice::default(),
        }
    }

    /// The ranges, the levels and the totals of the data, with no other check of how the inputs go together.
    pub(crate) fn box_of(data: &Checked<'_>) -> Self {
        let mut domain = Self::around(data.spans.iter().copied().map(Some), Some(data.target_span));
        let categories = data.levels_seen.iter().enumerate().filter(|(_, seen)| !seen.is_empty());
        domain.categories =
            categories.map(|(input, seen)| Category { input, seen: seen.clone() }).collect();
        domain.totals = Total::all(data, 0..data.spans.len().min(JOINT_INPUTS));
        domain.practice = Practice::of(data);
        domain
    }

    /// The region that the rows cover, for a model that has no physics.
    pub(crate) fn of(data: &Checked<'_>) -> Self {
        let mut domain = Self::box_of(data);
        if !data.fixture.acts_as_free_space() {
            domain = domain.with_refusal(
                "the model learnt from a waveguide, and only the physical learner can turn that into a wall",
            );
        }
        let mut axes = Vec::with_capacity(data.spans.len());
        for (input, &[least, greatest]) in data.spans.iter().enumerate() {
            if !is_constant(least, greatest) && data.levels_seen[input].is_empty() {
                axes.push(Axis { input, least, scale: 1.0 / (greatest - least) });
            }
        }
        domain.tighten(data, &axes);
        domain
    }

    /// Holds each level, and each filler, to what it was tried with. Measured and `exempt` inputs stay free.
    pub(crate) fn held_to_what_was_tried(self, data: &Checked<'_>, exempt: &[usize]) -> Self {
        let inputs = (0..data.spans.len())
            .filter(|input| !exempt.contains(input) && !data.schema.measurements().contains(input));
        let inputs: Vec<_> = inputs.take(JOINT_INPUTS).collect();
        Self { subranges: Subrange::all(data, &inputs, MARGIN), ..self }
    }

    /// Adds the gaps, the pairs and the cloud.
    fn tighten(&mut self, data: &Checked<'_>, axes: &[Axis]) {
        let width = data.spans.len();
        let joint = &axes[..axes.len().min(JOINT_INPUTS)];
        let mut grids = Grids::new(joint);
        let survey = Survey::of(
            &data.inputs,
            width,
            axes,
            joint.len(),
            GAP,
            #[inline(always)]
            |strip, prune| grids.add(strip, prune),
        );
        let gap = |&(axis, [below, above]): &(Axis, [f64; 2])| Gap {
            input: axis.input,
            between: [below + MARGIN, above - MARGIN].map(|share| axis.least + share / axis.scale),
        };
        self.gaps = survey.gaps.iter().map(gap).collect();
        self.pairs = grids.pairs();

        let Some(cloud) = Cloud::new(joint, &survey) else { return };
        // An edge past the whole box would never bind, so the distances are needed only until then.
        let enough = cloud.furthest_in(&self.ranges);
        let mut edge = 0.0_f64;
        for_each_strip(
            &data.inputs,
            width,
            #[inline(always)]
            |_, strip| {
                if edge <= enough {
                    let squares = cloud.squared_distances::<LANES, _>(strip);
                    // Squares are not negative, so their bits order them, which unlike `f64::max` vectorises.
                    let furthest =
                        squares.iter().fold(0, |furthest, square| square.to_bits().max(furthest));
                    edge = edge.max(REACH * REACH * f64::from_bits(furthest));
                }
            },
        );
        self.cloud = Some(cloud.with_edge(edge, &self.ranges));
    }
}

fn with_margin([least, greatest]: [f64; 2]) -> [f64; 2] {
    let margin = MARGIN * (greatest - least) + ROUNDING * least.abs().max(greatest.abs());
    // A margin must not take a frequency, a thickness or a content towards zero or past it.
    let floor = if least >= 0.0 { NEAREST_TO_ZERO * least } else { f64::MIN };
    [(least - margin).max(floor), (greatest + margin).min(f64::MAX)]
}

/// The span to which [`with_margin`] gives this range.
pub(crate) fn without_margin([low, high]: [f64; 2]) -> [f64; 2] {
    let least = low + (high - low) * MARGIN / (1.0 + 2.0 * MARGIN);
    let least = if low >= 0.0 { least.min(low / NEAREST_TO_ZERO) } else { least };
    let greatest = (high + MARGIN * least) / (1.0 + MARGIN);
    // Ten digits drop the allowance for rounding, and give back the values as they were typed.
    [least, greatest.max(least)].map(|end| crate::util::text::rounded(end, 10))
}

/// The occupied cells of the grid over each two inputs.
struct Grids(Vec<([Axis; 2], u64)>);

impl Grids {
    fn new(axes: &[Axis]) -> Self {
        let mut grids = Vec::with_capacity(axes.len() * axes.len() / 2);
        for (i, &second) in axes.iter().enumerate() {
            grids.extend(axes[..i].iter().map(|&first| ([first, second], 0)));
        }
        Self(grids)
    }

    #[inline(always)]
    fn add(&mut self, strip: &[Lanes], prune: bool) {
        for (axes, occupied) in &mut self.0 {
            *occupied |= pair::visited::<LANES, _>(axes, strip);
        }
        if prune {
            self.0.retain(|&(axes, occupied)| Pair::new(axes, occupied).is_some());
        }
    }

    fn pairs(self) -> Vec<Pair> {
        self.0.into_iter().filter_map(|(axes, occupied)| Pair::new(axes, occupied)).collect()
    }
}
