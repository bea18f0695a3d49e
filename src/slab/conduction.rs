//! Laws that give a mix's conductivity.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::numeric::kernel::Eight;
use crate::numeric::kernel::functions::{exp, ln};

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

/// The one formula of which every [`Conduction`] is a case, for eight of them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Conductions {
    /// The positions of each law's loading and of its partner.
    inputs: [[Option<usize>; 2]; 8],
    usual: Eight,
    power: Eight,
    threshold: Eight,
    span: Eight,
    exponent: Eight,
    saturation: Eight,
    floor: Eight,
}

impl Conductions {
    /// Of up to eight laws.
    pub(super) fn of(laws: &[Conduction]) -> Self {
        let mut own = Self {
            inputs: [[None; 2]; 8],
            usual: Eight::all(1.0),
            power: Eight::ZERO,
            threshold: Eight::ZERO,
            span: Eight::all(1.0),
            exponent: Eight::all(1.0),
            saturation: Eight::ZERO,
            floor: Eight::all(1.0),
        };
        for lane in 0..8 {
            match laws[lane.min(laws.len() - 1)] {
                Conduction::Unknown => {}
                Conduction::Measured { input, unit_s_per_m, floor } => {
                    own.inputs[lane][0] = Some(input);
                    own.span[lane] = unit_s_per_m.recip();
                    own.floor[lane] = floor;
                }
                Conduction::Percolation(law) => {
                    own.inputs[lane] = [Some(law.input), law.partner.map(|partner| partner.input)];
                    if let Some(partner) = law.partner {
                        (own.usual[lane], own.power[lane]) = (partner.usual, partner.power);
                    }
                    own.threshold[lane] = law.threshold;
                    own.span[lane] = law.span;
                    own.exponent[lane] = law.exponent;
                    own.saturation[lane] = law.saturation;
                    own.floor[lane] = law.floor;
                }
            }
        }
        own
    }

    /// Each law's ln σ. `value` gives a lane's value of an input.
    #[inline]
    pub(super) fn log_conductivities(&self, value: impl Fn(usize, usize) -> f64) -> Eight {
        let column = |which: usize, missing: f64| {
            Eight::from_fn(|lane| {
                self.inputs[lane][which].map_or(missing, |input| value(lane, input))
            })
        };
        let has_partners = self.inputs.iter().any(|[_, partner]| partner.is_some());
        self.of_loadings(&column(0, 0.0), has_partners.then(|| column(1, 1.0)).as_ref())
    }

    fn of_loadings(&self, loadings: &Eight, partners: Option<&Eight>) -> Eight {
        dispatch!(Level::new(), simd => {
            let mut loading = loadings.load(simd);
            if let Some(partners) = partners {
                loading *= exp(ln(partners.load(simd) / self.usual.load(simd)) * self.power.load(simd));
            }
            let excess = (loading - self.threshold.load(simd)) / self.span.load(simd);
            let network = excess
                .simd_gt(0.0)
                .select(exp(ln(excess) * self.exponent.load(simd)), f64x8::splat(simd, 0.0));
            ln(self.floor.load(simd) + network / network.mul_add(self.saturation.load(simd), 1.0)).into()
        })
    }
}

impl Conduction {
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
