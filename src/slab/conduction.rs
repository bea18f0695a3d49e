//! Laws that give a mix's conductivity.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::numeric::kernel::functions::{exp, ln};
use crate::numeric::kernel::{Eight, vectorized};

/// The part of ln σ that physics suggests, to which the terms are added.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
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
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Percolation {
    pub(super) input: usize,
    pub(super) partner: Option<Partner>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) second_filler: Option<SecondFiller>,
    pub(super) threshold: f64,
    pub(super) span: f64,
    pub(super) exponent: f64,
    pub(super) saturation: f64,
    pub(super) floor: f64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) levels: Vec<LevelLaw>,
}

/// An input that makes a loading count for more or less, as a fibre's aspect ratio does: x is
/// multiplied by (its value/`usual`)^`power`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Partner {
    pub(super) input: usize,
    pub(super) usual: f64,
    pub(super) power: f64,
}

/// A filler that joins the same network: its loading times `worth` is added to x.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct SecondFiller {
    pub(super) input: usize,
    pub(super) worth: f64,
}

/// How one level of a category differs from the shared law.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct LevelLaw {
    pub(super) input: usize,
    pub(super) level: usize,
    /// The logarithms of the factors on the threshold, the exponent, the saturation and the floor.
    pub(super) log_factors: [f64; 4],
}

/// The one formula of which every [`Conduction`] is a case, for eight of them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Conductions {
    /// The positions of each law's loading, of its partner and of its second filler.
    inputs: [[Option<usize>; 3]; 8],
    usual: Eight,
    power: Eight,
    worth: Eight,
    span: Eight,
    /// The threshold, the exponent, the saturation and the floor.
    parameters: [Eight; 4],
    levels: Vec<LevelLaws>,
}

/// The [`LevelLaw`]s of one level, in eight laws.
#[derive(Clone, Debug, PartialEq)]
struct LevelLaws {
    input: usize,
    level: usize,
    log_factors: [Eight; 4],
}

impl Conductions {
    /// Of up to eight laws. Those that have levels list them in the same order.
    pub(super) fn of(laws: &[Conduction]) -> Self {
        let mut all = Self {
            inputs: [[None; 3]; 8],
            usual: Eight::all(1.0),
            power: Eight::ZERO,
            worth: Eight::ZERO,
            span: Eight::all(1.0),
            parameters: [0.0, 1.0, 0.0, 1.0].map(Eight::all),
            levels: Vec::new(),
        };
        for lane in 0..8 {
            match &laws[lane.min(laws.len() - 1)] {
                Conduction::Unknown => {}
                &Conduction::Measured { input, unit_s_per_m, floor } => {
                    all.inputs[lane][0] = Some(input);
                    all.span[lane] = unit_s_per_m.recip();
                    all.parameters[3][lane] = floor;
                }
                Conduction::Percolation(law) => all.set(lane, law),
            }
        }
        all
    }

    fn set(&mut self, lane: usize, law: &Percolation) {
        self.inputs[lane] = law.inputs();
        if let Some(partner) = law.partner {
            (self.usual[lane], self.power[lane]) = (partner.usual, partner.power);
        }
        self.worth[lane] = law.second_filler.map_or(0.0, |second| second.worth);
        self.span[lane] = law.span;
        let write = |vectors: &mut [Eight; 4], values: [f64; 4]| {
            vectors.iter_mut().zip(values).for_each(|(vector, value)| vector[lane] = value);
        };
        write(&mut self.parameters, [law.threshold, law.exponent, law.saturation, law.floor]);
        for (place, &LevelLaw { input, level, log_factors }) in law.levels.iter().enumerate() {
            if place == self.levels.len() {
                self.levels.push(LevelLaws { input, level, log_factors: [Eight::ZERO; 4] });
            }
            write(&mut self.levels[place].log_factors, log_factors);
        }
    }

    /// Each law's ln σ. `value` gives a lane's value of an input.
    #[inline]
    pub(super) fn log_conductivities(&self, value: impl Fn(usize, usize) -> f64) -> Eight {
        let column = |which: usize, missing: f64| {
            Eight::from_fn(|lane| {
                self.inputs[lane][which].map_or(missing, |input| value(lane, input))
            })
        };
        let has_partners = self.inputs.iter().any(|[_, partner, _]| partner.is_some());
        let log_factors = (!self.levels.is_empty()).then(|| {
            vectorized(
                #[inline(always)]
                || {
                    let mut sums = [Eight::ZERO; 4];
                    for LevelLaws { input, level, log_factors } in &self.levels {
                        let is_it =
                            Eight::from_fn(|lane| f64::from(value(lane, *input) == *level as f64));
                        sums.iter_mut()
                            .zip(log_factors)
                            .for_each(|(sum, &log)| *sum += log * is_it);
                    }
                    sums
                },
            )
        });
        self.of_loadings(
            &(column(0, 0.0) + column(2, 0.0) * self.worth),
            has_partners.then(|| column(1, 1.0)).as_ref(),
            log_factors.as_ref(),
        )
    }

    fn of_loadings(
        &self,
        loadings: &Eight,
        partners: Option<&Eight>,
        log_factors: Option<&[Eight; 4]>,
    ) -> Eight {
        dispatch!(Level::new(), simd => {
            let mut loading = loadings.load(simd);
            if let Some(partners) = partners {
                loading *= exp(ln(partners.load(simd) / self.usual.load(simd)) * self.power.load(simd));
            }
            let mut parameters = self.parameters;
            for (parameter, log_factor) in parameters.iter_mut().zip(log_factors.into_iter().flatten()) {
                *parameter *= exp(log_factor.load(simd)).into();
            }
            let [threshold, exponent, saturation, floor] = &parameters;
            let excess = (loading - threshold.load(simd)) / self.span.load(simd);
            let network = excess
                .simd_gt(0.0)
                .select(exp(ln(excess) * exponent.load(simd)), f64x8::splat(simd, 0.0));
            ln(floor.load(simd) + network / network.mul_add(saturation.load(simd), 1.0)).into()
        })
    }
}

impl Percolation {
    /// The positions of the loading, of its partner and of the second filler.
    fn inputs(&self) -> [Option<usize>; 3] {
        [
            Some(self.input),
            self.partner.map(|partner| partner.input),
            self.second_filler.map(|second| second.input),
        ]
    }
}

impl Conduction {
    pub(super) fn fits(&self, width: usize) -> bool {
        match self {
            Self::Unknown => true,
            Self::Percolation(law) => {
                let categories = law.levels.iter().map(|level| level.input);
                law.inputs().into_iter().flatten().chain(categories).all(|input| input < width)
            }
            Self::Measured { input, .. } => *input < width,
        }
    }
}
