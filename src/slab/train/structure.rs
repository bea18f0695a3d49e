//! The discrete choices of the model: a slab or a sheet, a relaxation, a leak and a law of conduction.

use std::array::from_fn;

use super::prior::Prior;
use super::scales::LogNormal;
use crate::numeric::distribution::normal_below;
use crate::slab::conduction::{Conduction, LevelLaw, Partner, Percolation, SecondFiller};
use crate::slab::properties::Relaxation;

/// The prior odds of each addition to a plain slab, against its absence.
const DIELECTRIC_ODDS: f64 = 0.1;
const MAGNETIC_ODDS: f64 = 0.01;
const SHEET_ODDS: f64 = 0.1;
const LEAK_ODDS: f64 = 0.1;
const PARTNER_ODDS: f64 = 0.5;
/// The odds that no input is a filler, beside at most 1 for each that may be.
const NO_FILLER_ODDS: f64 = 0.25;

/// Theory gives 2 in a volume and 1.3 in a film, and fits to measured series have a median of 1.5.
const EXPONENT: LogNormal = LogNormal::new(1.4, 0.55);
/// Most series of mixes stop before their filler saturates.
const SATURATION: LogNormal = LogNormal::new(0.2, 2.0);
/// The bare matrix conducts about a hundredth as well as the richest mix.
const FLOOR: LogNormal = LogNormal::new(0.01, 2.0);
/// In S/m. Dry insulators lose as about 0.001 would, and damp mortar as 0.1.
const MEASURED_FLOOR: LogNormal = LogNormal::new(0.02, 2.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Structure {
    pub(super) relaxation: Relaxation,
    pub(super) has_leak: bool,
    pub(super) is_sheet: bool,
    pub(super) law: Law,
}

/// A law of conduction, without its parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Law {
    Unknown,
    Measured { input: usize, unit_s_per_m: f64 },
    Percolation { filler: Loading, partner: Option<(Role, Loading)> },
}

/// What a second input does to a filler's loading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Scales,
    Adds,
}

/// An input that is never negative, with its measured range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Loading {
    pub(super) input: usize,
    pub(super) least: f64,
    pub(super) greatest: f64,
}

impl Loading {
    /// A filler is varied from little to much, where a ratio such as w/c is not.
    fn odds(self) -> f64 {
        (1.0 - self.least / self.greatest).powi(2)
    }

    pub(super) fn may_be_a_filler(self) -> bool {
        self.odds() > 0.5
    }
}

impl Structure {
    /// A slab with no relaxation and no leak.
    pub(super) fn plain(law: Law) -> Self {
        Self { relaxation: Relaxation::None, has_leak: false, is_sheet: false, law }
    }

    /// The logarithm of its prior probability, up to a constant.
    pub(super) fn log_prior(&self, prior: &Prior) -> f64 {
        let relaxation = match self.relaxation {
            Relaxation::None => 1.0,
            Relaxation::Dielectric => DIELECTRIC_ODDS,
            Relaxation::Magnetic => MAGNETIC_ODDS,
        };
        let for_each_partner = PARTNER_ODDS / prior.layout.terms.amounts.len() as f64;
        let law = match self.law {
            Law::Unknown | Law::Measured { .. } => NO_FILLER_ODDS,
            Law::Percolation { filler, partner } => {
                filler.odds()
                    * partner.map_or(1.0, |(role, other)| match role {
                        Role::Scales => for_each_partner,
                        Role::Adds => for_each_partner * other.odds(),
                    })
            }
        };
        let odds_if = |has_it: bool, odds: f64| if has_it { odds } else { 1.0 };
        (relaxation * law * odds_if(self.has_leak, LEAK_ODDS) * odds_if(self.is_sheet, SHEET_ODDS))
            .ln()
    }

    /// Whether it departs from a plain slab in a way that `other` does not.
    pub(super) fn adds_physics_to(&self, other: &Self) -> bool {
        (self.has_leak && !other.has_leak)
            || (self.is_sheet && !other.is_sheet)
            || (self.relaxation != Relaxation::None && other.relaxation == Relaxation::None)
    }
}

impl Law {
    /// The number of its parameters, each of which is standard normal before the data is seen. For
    /// percolation they are the four shared ones, four for each level, and the partner's.
    pub(super) fn parameters(&self, prior: &Prior) -> usize {
        let levels: usize = prior.categories.iter().map(|(_, levels)| levels.len()).sum();
        match self {
            Self::Unknown => 0,
            Self::Measured { .. } => 1,
            Self::Percolation { partner, .. } => 4 * (1 + levels) + usize::from(partner.is_some()),
        }
    }

    /// The inputs that it reads.
    pub(super) fn inputs(&self) -> Vec<usize> {
        match *self {
            Self::Unknown => vec![],
            Self::Measured { input, .. } => vec![input],
            Self::Percolation { filler, partner } => {
                [filler.input].into_iter().chain(partner.map(|(_, other)| other.input)).collect()
            }
        }
    }

    /// The law that these parameters stand for.
    pub(super) fn at(&self, prior: &Prior, parameters: &[f64]) -> Conduction {
        let (filler, partner) = match *self {
            Self::Unknown => return Conduction::Unknown,
            Self::Measured { input, unit_s_per_m } => {
                let floor = MEASURED_FLOOR.at(parameters[0]);
                return Conduction::Measured { input, unit_s_per_m, floor };
            }
            Self::Percolation { filler, partner } => (filler, partner),
        };
        let (fours, of_partner) = parameters.as_chunks::<4>();
        // The shared law and each category have an equal part in a level's law.
        let part = (1.0 + prior.categories.len() as f64).sqrt().recip();
        let shared = percolation(fours[0].map(|normal| part * normal));
        let [threshold, exponent, saturation, floor] = shared;
        let levels = prior
            .categories
            .iter()
            .flat_map(|(input, levels)| levels.iter().map(|&level| (*input, level)));
        let level_law = |((input, level), normals): (_, &[f64; 4])| {
            let of_level = percolation(from_fn(|which| part * (fours[0][which] + normals[which])));
            LevelLaw {
                input,
                level,
                log_factors: from_fn(|which| (of_level[which] / shared[which]).ln()),
            }
        };
        let in_role = |wanted| partner.filter(|&(role, _)| role == wanted).map(|(_, other)| other);
        Conduction::Percolation(Percolation {
            input: filler.input,
            partner: in_role(Role::Scales).map(|other| Partner {
                input: other.input,
                usual: (other.least * other.greatest).sqrt(),
                power: of_partner[0],
            }),
            second_filler: in_role(Role::Adds).map(|other| SecondFiller {
                input: other.input,
                worth: LogNormal::about(filler.greatest / other.greatest).at(of_partner[0]),
            }),
            threshold: threshold * filler.greatest,
            span: filler.greatest,
            exponent,
            saturation,
            floor,
            levels: levels.zip(&fours[1..]).map(level_law).collect(),
        })
    }
}

/// The threshold as a share of the greatest loading, the exponent, the saturation and the floor, for
/// standard normal values.
fn percolation([threshold, exponent, saturation, floor]: [f64; 4]) -> [f64; 4] {
    // Half of all thresholds are in the lowest 30% of the loadings, and one in eleven is past them all.
    let threshold = 1e-6 + 1.2 * normal_below(threshold).powi(2);
    [threshold, EXPONENT.at(exponent), SATURATION.at(saturation), FLOOR.at(floor)]
}
