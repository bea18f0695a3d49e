//! First guesses at each specimen's material, from its own sweep.

use super::problem::Centres;
use super::readings::{Readings, Specimens};
use crate::numeric::kernel::Eight;
use crate::slab::properties::*;

/// ln(ε′ - 1) for an ε′ of about 7, as most building materials and filled polymers have.
const USUAL_PERMITTIVITY: f64 = 1.8;

impl Centres {
    /// A conductivity that is not measured is centred on that of the average specimen.
    pub(super) fn of(data: &Readings, highest_db: f64, is_measured: bool) -> Self {
        let mut properties = [0.0; COUNT];
        properties[PERMITTIVITY] = USUAL_PERMITTIVITY;
        if !is_measured {
            let usual = properties.map(Eight::all);
            let each = data
                .specimens
                .iter()
                .map(|specimens| matching(specimens, usual, &Conditions::PLAIN));
            properties[CONDUCTIVITY] = data.mean(each.map(|at| at[CONDUCTIVITY]));
        }
        Self { properties, leak_db: highest_db }
    }
}

/// Thickness resonances repeat, which gives the posterior several modes in ε′. These guesses lead to
/// them: a low, a usual and a high ε′ for all the specimens, and for each the ε′ that suits it best.
pub(super) fn resonances(data: &Readings) -> Vec<Vec<Materials>> {
    let with_permittivity = |specimens, departure: f64| {
        let mut at = [Eight::ZERO; COUNT];
        at[PERMITTIVITY] = Eight::all(USUAL_PERMITTIVITY + departure);
        matching(specimens, at, &Conditions::PLAIN)
    };
    let mut guesses: Vec<Vec<_>> = Vec::new();
    for departure in [-1.3, 0.0, 1.0] {
        guesses.push(data.specimens.iter().map(|one| with_permittivity(one, departure)).collect());
    }
    let best_for = |specimens| {
        let (mut best, mut least) = (with_permittivity(specimens, 0.0), Eight::all(f64::INFINITY));
        // The prior of the departure is standard normal.
        for departure in (-25..=25).map(|step| f64::from(step) / 10.0) {
            let trial = with_permittivity(specimens, departure);
            let [_, squares] = specimens.residuals(&trial, &Conditions::PLAIN);
            let cost = specimens.count * (squares + 1e-6).ln() + departure * departure;
            for lane in 0..8 {
                if cost[lane] < least[lane] {
                    least[lane] = cost[lane];
                    best.iter_mut().zip(&trial).for_each(|(best, trial)| best[lane] = trial[lane]);
                }
            }
        }
        best
    };
    guesses.push(data.specimens.iter().map(best_for).collect());
    guesses
}

/// The properties with the conductivity at which each specimen's mean SE is what was measured, by bisection.
pub(super) fn matching(
    specimens: &Specimens,
    mut at: Materials,
    conditions: &Conditions,
) -> Materials {
    /// From a dry insulator to past copper.
    const LOG_CONDUCTIVITIES: [f64; 2] = [-12.0, 20.0];
    /// The loss that is assumed of a specimen that shows none, in dB.
    const LEAST_LOSS_DB: f64 = 0.3;
    let mut shortfall_db = |log_conductivity: Eight| {
        at[CONDUCTIVITY] = log_conductivity;
        specimens.residuals(&at, conditions)[0] / specimens.count.map(|count| count.max(1.0))
    };
    let [least, greatest] = LOG_CONDUCTIVITIES;
    let mut low = Eight::all(least);
    let wanted_db = shortfall_db(low).map(|lossless_db| (lossless_db - LEAST_LOSS_DB).min(0.0));
    let mut width = greatest - least;
    while width > 0.05 {
        width /= 2.0;
        let middle_db = shortfall_db(low + width);
        low += Eight::from_fn(|lane| f64::from(middle_db[lane] > wanted_db[lane])) * width;
    }
    at
}
