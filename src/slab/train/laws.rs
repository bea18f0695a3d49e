//! The priors of what is no weight: the law of conduction, and a ceiling on the SE.

use crate::dataset::Checked;
use crate::numeric::distribution::normal_below;
use crate::slab::conduction::{Conduction, Partner, Percolation};
use crate::slab::terms::Amount;
use crate::util::random::Random;

/// The odds that no input is a filler, beside at most 1 for each that may be.
const NO_FILLER: f64 = 0.25;
/// Half of all fillers conduct from the first trace. The others start below this share of the most that was used.
const LATEST_THRESHOLD: f64 = 0.85;

/// The chance that the filler has a partner.
const PARTNER: f64 = 0.4;

/// Standard normal values that stand for a law.
pub(super) type Normals = [f64; 7];

/// The laws of conduction that a table allows.
#[derive(Clone, Debug)]
pub(super) enum Laws {
    /// The position of a measured conductivity, and the size of its unit.
    Measured {
        input: usize,
        unit_s_per_m: f64,
    },
    Fillers(Vec<Filler>),
}

/// An input that may be the conducting filler.
#[derive(Clone, Copy, Debug)]
pub(super) struct Filler {
    input: usize,
    least: f64,
    greatest: f64,
    odds: f64,
}

impl Laws {
    pub(super) fn new(data: &Checked<'_>, amounts: &[Amount]) -> Self {
        if let Some((input, unit_s_per_m)) = data.schema.conductivity_in_s_per_m() {
            return Self::Measured { input, unit_s_per_m };
        }
        // A loading is varied from little to much, where a ratio such as w/c is not.
        let filler = |&Amount { input, .. }: &Amount| {
            let [least, greatest] = data.spans[input];
            (least >= 0.0).then(|| Filler {
                input,
                least,
                greatest,
                odds: (1.0 - least / greatest).powi(2),
            })
        };
        Self::Fillers(amounts.iter().filter_map(filler).collect())
    }

    /// The position of a measured conductivity.
    pub(super) fn measured(&self) -> Option<usize> {
        if let Self::Measured { input, .. } = self { Some(*input) } else { None }
    }

    /// The law that some standard normal values stand for.
    pub(super) fn at(&self, normals: Normals) -> Conduction {
        let [choice, threshold, exponent, floor, saturation, partner, power] = normals;
        let fillers = match *self {
            // Dry insulators lose as about 0.001 S/m would, and damp mortar as 0.1.
            Self::Measured { input, unit_s_per_m } => {
                return Conduction::Measured {
                    input,
                    unit_s_per_m,
                    floor: (-4.0 + 2.0 * floor).exp(),
                };
            }
            Self::Fillers(ref fillers) => fillers,
        };
        let mut odds = normal_below(choice)
            * (NO_FILLER + fillers.iter().map(|filler| filler.odds).sum::<f64>());
        let chosen = fillers.iter().find(|filler| {
            odds -= filler.odds;
            odds < 0.0
        });
        let Some(&Filler { input, greatest, .. }) = chosen else { return Conduction::Unknown };
        let threshold =
            (2.0 * normal_below(threshold) - 1.0).max(0.0) * LATEST_THRESHOLD * greatest;
        let partners = || fillers.iter().filter(|other| other.input != input && other.least > 0.0);
        let place = normal_below(partner) / PARTNER * partners().count() as f64;
        let partner = partners().nth(place as usize).map(|other| Partner {
            input: other.input,
            usual: (other.least * other.greatest).sqrt(),
            power,
        });
        Conduction::Percolation(Percolation {
            input,
            partner,
            // Most series of mixes stop before their filler saturates.
            saturation: (-1.5 + 2.0 * saturation).exp(),
            threshold,
            span: greatest - threshold,
            // Theory gives 2 in a volume and 1.3 in a film. Fits to real fillers range from 0.6 to 3.
            exponent: 1.35 * (0.45 * exponent).exp(),
            // The bare matrix conducts about a hundredth as well as the richest mix.
            floor: (-5.0 + 2.0 * floor).exp(),
        })
    }
}

/// The prior of a ceiling on the SE.
#[derive(Clone, Copy)]
pub(super) struct Ceiling {
    /// The highest SE that was measured.
    pub(super) highest_db: f64,
}

impl Ceiling {
    /// The chance that there is one. Leaks are rare, but few analysers read far past 90 dB.
    pub(super) fn chance(self) -> f64 {
        0.1 + 0.8 * ((self.highest_db - 60.0) / 30.0).clamp(0.0, 1.0)
    }

    /// It lies near the highest SE. One far above would have left no mark on the data, and says
    /// nothing of a wall.
    pub(super) fn draw_db(self, random: &mut Random) -> f64 {
        self.highest_db + 1.0 + 4.0 * random.signed()
    }
}
