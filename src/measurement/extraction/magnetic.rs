//! ε and μ together, from the reflection and the transmission.

use num_complex::Complex64;

use super::branch::{self, Trial, Wave};
use super::faces::Faces;
use super::noise::Noise;
use super::uncertainty::{NOISIEST, Slopes, Solution};
use crate::measurement::Undetermined;

/// With |1 - T²| under the first, errors are far from linear, so a point may be only as noisy as the second.
const SHARP_RESONANCE: f64 = 0.35;
const NOISIEST_AT_RESONANCE: f64 = 0.02;
/// Most specimens are not magnetic, so a μ within this of 1 speaks for its branch.
const NEAR_ONE: f64 = 0.3;

pub(super) fn solve(
    sweep: &[Faces],
    estimate: Option<f64>,
    notes: &mut Vec<String>,
) -> Vec<Result<Solution, Undetermined>> {
    let waves = branch::waves(sweep);
    let mut witnesses = branch::witnesses(&waves);
    witnesses.retain(|wave| impedance_slopes(wave.faces).noise(wave.faces.noise) < NOISIEST);
    let chosen = (!witnesses.is_empty()).then(|| {
        let floors = Floors::of(&witnesses);
        branch::choose(&witnesses, estimate, notes, |turns| Some(trial(&witnesses, &floors, turns)))
            .map(|trial| trial.turns)
    });
    let mut solutions = vec![Err(Undetermined::Opaque); sweep.len()];
    for wave in &waves {
        solutions[wave.position] = match chosen {
            Some(turns) => turns.map(|turns| solution(wave, turns)),
            None => Err(solution(wave, 0).weakness),
        };
    }
    solutions
}

/// The dispersions that noise alone gives.
struct Floors {
    product: f64,
    /// Of ε or of μ.
    each: f64,
}

impl Floors {
    fn of(witnesses: &[Wave<'_>]) -> Self {
        let impedance = |wave: &Wave<'_>| {
            let scatter = wave.faces.noise.scatter;
            impedance_slopes(wave.faces).noise(Noise {
                transmission: scatter,
                reflection: scatter,
                scatter,
            })
        };
        let product = branch::product_noise(witnesses);
        let of_impedance = witnesses.iter().map(impedance).sum::<f64>() / witnesses.len() as f64;
        Self { product, each: of_impedance.hypot(product / 2.0) }
    }
}

fn permeability(wave: &Wave<'_>, turns: i32) -> Complex64 {
    wave.impedance * wave.passage(turns) / wave.faces.empty_passage
}

fn trial(witnesses: &[Wave<'_>], floors: &Floors, turns: i32) -> Trial {
    let products: Vec<_> =
        witnesses.iter().map(|wave| wave.faces.product(wave.passage(turns))).collect();
    let permeabilities: Vec<_> = witnesses.iter().map(|wave| permeability(wave, turns)).collect();
    let permittivities: Vec<_> =
        products.iter().zip(&permeabilities).map(|(product, mu)| product / mu).collect();
    let count = witnesses.len() as f64;
    let mean_permeability = permeabilities.iter().sum::<Complex64>() / count;
    // εμ does not carry the impedance's noise, as ε and μ each do.
    let steady: Vec<_> = products.iter().map(|product| product / mean_permeability).collect();
    let from_one = permeabilities.iter().map(|mu| (mu - 1.0).norm()).sum::<f64>() / count;
    let oddness = branch::dispersion(witnesses, &steady, true).max(floors.product)
        * branch::dispersion(witnesses, &permittivities, true).max(floors.each)
        * branch::dispersion(witnesses, &permeabilities, false).max(floors.each)
        * from_one.clamp(0.01, NEAR_ONE);
    Trial { turns, products, oddness }
}

/// The slopes of ln z, from z² = ((1 + ρ)² - τ²)/((1 - ρ)² - τ²).
fn impedance_slopes(&Faces { transmission, reflection, .. }: &Faces) -> Slopes {
    let [above, below] = [1.0 + reflection, 1.0 - reflection]
        .map(|sum| ((sum - transmission) * (sum + transmission)).inv());
    Slopes {
        by_transmission: transmission * (below - above),
        by_reflection: (1.0 + reflection) * above + (1.0 - reflection) * below,
        by_thickness: Complex64::ZERO,
    }
}

fn solution(wave: &Wave<'_>, turns: i32) -> Solution {
    let &Faces { transmission, reflection, .. } = wave.faces;
    let passage = wave.passage(turns);
    let product = wave.faces.product(passage);
    let permeability = permeability(wave, turns);
    let permittivity = product / permeability;

    // The slopes of ln γ, from cosh γt = (1 + τ² - ρ²)/(2τ).
    let common = wave.one_pass / (transmission * passage * (1.0 - wave.one_pass * wave.one_pass));
    let propagation = Slopes {
        by_transmission: common * (transmission * transmission + reflection * reflection - 1.0)
            / transmission,
        by_reflection: -2.0 * common * reflection,
        by_thickness: -Complex64::ONE,
    };
    let of_permeability = impedance_slopes(wave.faces) + propagation;
    let of_product = propagation * (-2.0 * passage * passage / wave.faces.free_phase_squared());
    let weakness = if reflection.norm_sqr() > 0.8 && (passage.re > 0.1 || passage.im < 1.5) {
        Undetermined::Reflective
    } else if transmission.norm_sqr() < 0.01 {
        Undetermined::Opaque
    } else if passage.im > 1.5 {
        Undetermined::Resonance
    } else {
        Undetermined::Thin
    };
    let is_sharp_resonance =
        weakness == Undetermined::Resonance && wave.clearance() < SHARP_RESONANCE;
    Solution {
        permittivity,
        permeability,
        permittivity_slopes: of_product * permeability.inv() + of_permeability * -permittivity,
        permeability_slopes: of_permeability * permeability,
        weakness,
        noisiest: if is_sharp_resonance { NOISIEST_AT_RESONANCE } else { NOISIEST },
    }
}
