//! The scale on which the targets are taken to be Gaussian.

use ndarray::Array1;

use crate::util::span::span;

/// The evidence favours a full logarithm for the sake of the small targets, at the cost of the large
/// ones, which make most of the error. So a bend levels off at this.
const GREATEST_BEND: f64 = 2.0;

/// z = (ln(1 + `curvature`·(y - `least`)) - `mean`)/`scale`.
///
/// With little curvature this is a straight line. With more it leans towards a logarithm, which suits
/// a target whose causes multiply, and whose scatter grows with it.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Warp {
    least: f64,
    curvature: f64,
    mean: f64,
    scale: f64,
}

impl Warp {
    /// The warp that gives the targets a mean of 0 and a variance of 1. `bend` is its slope at the least
    /// target over that at the greatest, less 1.
    pub(super) fn new(targets: &[f64], bend: f64) -> Self {
        let [least, greatest] = span(targets.iter().copied());
        let bend = 1.0 / (1.0 / bend + 1.0 / GREATEST_BEND);
        let range = (greatest - least).max(1e-12 * least.abs()).max(1e-100);
        let unscaled = Self { least, curvature: bend / range, mean: 0.0, scale: 1.0 };
        let values = unscaled.forward(targets);
        Self {
            mean: values.sum() / values.len() as f64,
            scale: values.std(0.0).max(1e-6 * bend.ln_1p()),
            ..unscaled
        }
    }

    pub(super) fn forward(&self, targets: &[f64]) -> Array1<f64> {
        targets
            .iter()
            .map(|target| {
                ((self.curvature * (target - self.least)).ln_1p() - self.mean) / self.scale
            })
            .collect()
    }

    pub(super) fn inverse(&self, value: f64) -> f64 {
        self.least + (self.mean + self.scale * value).exp_m1() / self.curvature
    }

    /// What a unit of z is worth at a target. Below the least, it is taken as there.
    pub(super) fn unit_at(&self, target: f64) -> f64 {
        self.scale * (1.0 / self.curvature + (target - self.least).max(0.0))
    }

    pub(super) fn is_sound(&self) -> bool {
        self.curvature > 0.0 && self.scale > 0.0
    }
}
