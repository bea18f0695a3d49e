//! How well a covariance and a warp explain the training rows.

use ndarray::Array1;

use crate::gp::covariance::{Covariance, JITTER, Rows};
use crate::gp::process::Definition;
use crate::gp::warp::Warp;
use crate::numeric::kernel::InverseRoot;
use crate::numeric::optimize::lbfgs::Slope;

/// Up to this many rows are judged as one block.
const WHOLE: usize = 500;
/// The relative step of a central difference.
const STEP: f64 = 1e-4;

/// The targets under a warp, and under two of slightly more and less bend.
pub(super) struct Warped([WarpedOnce; 3]);

struct WarpedOnce {
    values: Array1<f64>,
    /// The logarithm of what a unit is worth at each target.
    log_units: Array1<f64>,
}

impl Warped {
    pub(super) fn new(targets: &[f64], bend: f64) -> Self {
        Self([bend, bend * (1.0 + STEP), bend / (1.0 + STEP)].map(|bend| {
            let warp = Warp::new(targets, bend);
            WarpedOnce {
                values: warp.forward(targets),
                log_units: targets.iter().map(|&target| warp.unit_at(target).ln()).collect(),
            }
        }))
    }
}

/// Rows that are taken to be independent of the others.
pub(super) struct Block {
    rows: Rows,
    positions: Vec<usize>,
}

impl Block {
    /// One block or, for many rows, two: the mixes on either side of the middle of their widest feature.
    /// Halves take a quarter of the time, and keep most neighbours together.
    pub(super) fn all(definition: &Definition) -> Vec<Self> {
        let Definition { labels, points, features, .. } = definition;
        let block = |positions: Vec<usize>| Self { rows: definition.rows(&positions), positions };
        let positions = Vec::from_iter(0..labels.len());
        let mut mixes: Vec<_> =
            positions.chunk_by(|&a, &b| labels[a][..2] == labels[b][..2]).collect();
        if labels.len() <= WHOLE || mixes.len() < 2 {
            return vec![block(positions)];
        }
        let centre = |mix: &[usize], feature: usize| {
            mix.iter().map(|&row| points[row][feature]).sum::<f64>() / mix.len() as f64
        };
        let spread = |feature: usize| {
            Array1::from_iter(mixes.iter().map(|mix| centre(mix, feature))).var(0.0)
        };
        let spreads = (0..features.len()).map(|feature| (feature, spread(feature)));
        let Some((widest, _)) = spreads.max_by(|(_, a), (_, b)| a.total_cmp(b)) else {
            return vec![block(positions)];
        };
        mixes.sort_by(|a, b| centre(a, widest).total_cmp(&centre(b, widest)));
        let (low, high) = mixes.split_at(mixes.len() / 2);
        let half = |mixes: &[&[usize]]| {
            let mut positions = mixes.concat();
            positions.sort_unstable();
            block(positions)
        };
        vec![half(low), half(high)]
    }

    /// Minus the logarithm of the evidence, and its gradient (Rasmussen and Williams 2006, Eqs. 5.8 and 5.9).
    /// The bend is the last parameter.
    pub(super) fn evidence(
        &self,
        covariance: &Covariance,
        Warped(warped): &Warped,
    ) -> Option<Slope> {
        let root = InverseRoot::of(&self.rows.matrix(covariance), &vec![JITTER; self.rows.len()])?;
        let own =
            |values: &Array1<f64>| Array1::from_iter(self.positions.iter().map(|&row| values[row]));
        let white = root.whiten(&own(&warped[0].values));
        let weights = root.colour(&white);
        let [_, more, less] = warped;
        let by_bend = weights.dot(&(own(&more.values) - own(&less.values)))
            + (own(&more.log_units) - own(&less.log_units)).sum();
        let mut gradient = self.rows.derivatives(covariance, &root.inverse(), &weights);
        gradient.push(by_bend / (2.0 * STEP.ln_1p()));
        Some(Slope {
            cost: (white.dot(&white) + root.log_determinant()) / 2.0
                + own(&warped[0].log_units).sum(),
            gradient: gradient.into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::super::tune::{logarithms, with_logarithms};
    use super::*;
    use crate::gp::covariance::{Component, Scope};
    use crate::util::random::Random;

    #[test]
    fn the_gradient_agrees_with_differences() {
        let mut random = Random::new(3, 0);
        let features =
            Array2::from_shape_fn((21, 2), |(row, axis)| [random.signed(), (row % 3) as f64][axis]);
        let rows = Rows::new(
            features,
            (0..21).map(|row| [row / 12, row / 6, row / 3]).collect(),
            |axis| axis == 1,
        );
        let targets: Vec<_> = (0..21).map(|_| random.normal()).collect();
        let components = [
            (Scope::All, 2),
            (Scope::Source, 0),
            (Scope::All, 2),
            (Scope::Mix, 0),
            (Scope::Specimen, 2),
            (Scope::Point, 0),
        ]
        .map(|(scope, lengths)| Component {
            scope,
            variance: 0.3,
            precisions: vec![1.7; lengths],
        });
        let block = Block { rows, positions: (0..21).collect() };
        let at = |x: &Array1<f64>| {
            block
                .evidence(
                    &Covariance::new(&with_logarithms(&components, x)),
                    &Warped::new(&targets, x[x.len() - 1].exp()),
                )
                .unwrap()
        };
        let x: Array1<f64> = logarithms(&components).into_iter().chain([0.8]).collect();
        for (slope, unit) in at(&x).gradient.iter().zip(Array2::<f64>::eye(x.len()).rows()) {
            let step = &unit * 1e-5;
            approx::assert_abs_diff_eq!(
                *slope,
                (at(&(&x + &step)).cost - at(&(&x - &step)).cost) / 2e-5,
                epsilon = 1e-6
            );
        }
    }
}
