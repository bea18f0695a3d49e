//! Finding the region that training rows cover.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::pair::{self, Axis};
use super::{Category, Cloud, Domain, EVERYTHING, Gap, Pair, STRIP};
use crate::dataset::Checked;
use crate::numeric::kernel::{LANES, Lanes, transpose, with_scratch};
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
            cloud: None,
        }
    }

    /// The ranges and the levels of the data, with no check of how the inputs go together.
    pub(crate) fn box_of(data: &Checked<'_>) -> Self {
        let mut domain = Self::around(data.spans.iter().copied().map(Some), Some(data.target_span));
        let categories = data.levels_seen.iter().enumerate().filter(|(_, seen)| !seen.is_empty());
        domain.categories =
            categories.map(|(input, seen)| Category { input, seen: seen.clone() }).collect();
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
        with_scratch(&STRIP, data.spans.len() + JOINT_INPUTS, Lanes::ZERO, |scratch| {
            dispatch!(Level::new(), simd => domain.tighten(simd, data, &axes, scratch));
        });
        domain
    }

    /// Adds the gaps, the pairs and the cloud.
    #[inline(always)]
    fn tighten<S: Simd>(
        &mut self,
        simd: S,
        data: &Checked<'_>,
        axes: &[Axis],
        scratch: &mut [Lanes],
    ) {
        let width = data.spans.len();
        let (strip, scratch) = scratch.split_at_mut(width);
        let joint = &axes[..axes.len().min(JOINT_INPUTS)];
        let mut middles = Middles::new(simd, axes);
        let mut grids = Grids::new(joint);
        let mut moments = Moments::new(simd, joint);
        for (index, start) in (0..data.len()).step_by(LANES).enumerate() {
            transpose(simd.level(), &data.inputs[start * width..], strip);
            // Ordinary data soon shows that it has no gap and no empty corner.
            let prune = (index + 1).is_power_of_two();
            middles.add(simd, strip, prune);
            grids.add(strip, prune);
            moments.add(simd, strip, data.len() - start, scratch);
        }
        (self.gaps, self.pairs) = (middles.gaps(), grids.pairs());
        if joint.is_empty() {
            return;
        }

        let cloud = moments.cloud(data.len());
        let enough = cloud.furthest_in(&self.ranges);
        let mut edge = 0.0_f64;
        for start in (0..data.len()).step_by(LANES) {
            transpose(simd.level(), &data.inputs[start * width..], strip);
            let [a, b, c, d] = Lanes(cloud.squared_distances::<LANES, _>(strip)).load(simd).parts();
            edge = edge.max(REACH * REACH * a.max(b).max(c.max(d)).reduce_max());
            if edge > enough {
                break;
            }
        }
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

/// The values nearest to the middle of each range, from below and above, as shares of the range.
/// A gap takes up more than half of a range, so it must hold the middle.
struct Middles<S: Simd>(Vec<(Axis, [f64x8<S>; 2])>);

impl<S: Simd> Middles<S> {
    #[inline(always)]
    fn new(simd: S, axes: &[Axis]) -> Self {
        let ends = [f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0)];
        Self(axes.iter().map(|&axis| (axis, ends)).collect())
    }

    #[inline(always)]
    fn add(&mut self, simd: S, strip: &[Lanes], prune: bool) {
        for (axis, [below, above]) in &mut self.0 {
            for share in ((strip[axis.input].load(simd) - axis.least) * axis.scale).parts() {
                let is_below = share.simd_lt(0.5);
                (*below, *above) = (
                    is_below.select(share.max(*below), *below),
                    is_below.select(*above, share.min(*above)),
                );
            }
        }
        if prune {
            self.0.retain(|(_, nearest)| Self::gap(nearest).is_some());
        }
    }

    fn gap([below, above]: &[f64x8<S>; 2]) -> Option<[f64; 2]> {
        let (below, above) =
            (below.into_iter().fold(0.0, f64::max), above.into_iter().fold(1.0, f64::min));
        (above - below > GAP).then_some([below + MARGIN, above - MARGIN])
    }

    fn gaps(self) -> Vec<Gap> {
        let gap = |(axis, nearest): &(Axis, _)| {
            Some(Gap {
                input: axis.input,
                between: Self::gap(nearest)?.map(|share| axis.least + share / axis.scale),
            })
        };
        self.0.iter().filter_map(gap).collect()
    }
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

/// Sums of the inputs and of their products, with each input as a share of its range.
struct Moments<'a, S: Simd> {
    axes: &'a [Axis],
    /// For each input, its products with the earlier ones and with itself, then its sum.
    sums: Vec<f64x8<S>>,
}

impl<'a, S: Simd> Moments<'a, S> {
    #[inline(always)]
    fn new(simd: S, axes: &'a [Axis]) -> Self {
        Self { axes, sums: vec![f64x8::splat(simd, 0.0); axes.len() * (axes.len() + 3) / 2] }
    }

    #[inline(always)]
    fn add(&mut self, simd: S, strip: &[Lanes], rows: usize, shares: &mut [Lanes]) {
        let mut present = Lanes([1.0; LANES]);
        if rows < LANES {
            present.0[rows..].fill(0.0);
        }
        let (present, mut start) = (present.load(simd), 0);
        for (i, axis) in self.axes.iter().enumerate() {
            let (share, sums) = (
                (strip[axis.input].load(simd) - axis.least) * (present * axis.scale),
                &mut self.sums[start..][..i + 2],
            );
            shares[i].store(share);
            for (sum, other) in sums.iter_mut().zip(&shares[..=i]) {
                *sum = share.dot(other.load(simd), *sum);
            }
            sums[i + 1] += share.fold();
            start += i + 2;
        }
    }

    #[inline(always)]
    fn cloud(&self, rows: usize) -> Cloud {
        let (mut means, mut covariance) =
            (Vec::with_capacity(self.axes.len()), Vec::with_capacity(self.sums.len()));
        let per_row = 1.0 / rows as f64;
        for i in 0..self.axes.len() {
            let sums = &self.sums[i * (i + 3) / 2..];
            means.push(sums[i + 1].reduce_sum() * per_row);
            for j in 0..=i {
                covariance.push(sums[j].reduce_sum() * per_row - means[i] * means[j]);
            }
        }
        means
            .iter_mut()
            .zip(self.axes)
            .for_each(|(mean, axis)| *mean = axis.least + *mean / axis.scale);
        Cloud::new(self.axes, means, covariance)
    }
}
