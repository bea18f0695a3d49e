//! ε alone: a root of the transmission's equation, which the reflection chooses and then refines.

use num_complex::Complex64;

use super::branch::{self, Trial, Wave};
use super::faces::Faces;
use super::uncertainty::{NOISIEST, Slopes, Solution};
use crate::measurement::Undetermined;
use crate::physics::wave::{exp_minus_one, square_root};
use crate::util::text;

const NEWTON_STEPS: usize = 40;
/// A longer step in γt could cross to another branch.
const LONGEST_STEP: f64 = 0.5;
/// A good calibration keeps |S11| far closer than this to the material's.
const REFLECTION_MISFIT: f64 = 0.05;

/// A slab with μ = 1, at one frequency.
#[derive(Clone, Copy)]
struct Slab {
    /// γt.
    passage: Complex64,
    reflection: Complex64,
    /// The measured τ over the slab's, less 1.
    misfit: Complex64,
    /// The slopes of ln τ by γt and by γ₀t.
    slope: Complex64,
    slope_by_line: Complex64,
    /// Those of ρ.
    reflection_slope: Complex64,
    reflection_slope_by_line: Complex64,
}

impl Slab {
    /// With g = γt, h = γ₀t and E = 1 - e^(-2g): τ = 4gh·e^(-g)/D and ρ = (h² - g²)·E/D, where D = 4gh + (g - h)²·E.
    fn new(faces: &Faces, passage: Complex64) -> Self {
        let line = faces.empty_passage;
        let one_pass = (-passage).exp();
        let squared = one_pass * one_pass;
        let rest =
            if passage.l1_norm() < 0.1 { -exp_minus_one(-2.0 * passage) } else { 1.0 - squared };
        let contrast = passage - line;
        let crossing = 4.0 * passage * line;
        let denominator = crossing + contrast * contrast * rest;
        let inverse = denominator.inv();
        let denominator_slope =
            (4.0 * line + 2.0 * contrast * (rest + contrast * squared)) * inverse;
        let denominator_slope_by_line = (4.0 * passage - 2.0 * contrast * rest) * inverse;
        let difference = contrast * (passage + line);
        let reflection = -difference * rest * inverse;
        Self {
            passage,
            reflection,
            misfit: faces.transmission * denominator / (crossing * one_pass) - 1.0,
            slope: passage.inv() - 1.0 - denominator_slope,
            slope_by_line: line.inv() - denominator_slope_by_line,
            reflection_slope: -2.0 * (passage * rest + difference * squared) * inverse
                - reflection * denominator_slope,
            reflection_slope_by_line: 2.0 * line * rest * inverse
                - reflection * denominator_slope_by_line,
        }
    }

    /// Newton's method in (γt)², in which a thin slab's 1/τ is a straight line.
    fn solved(mut self, faces: &Faces) -> Option<Self> {
        for _ in 0..NEWTON_STEPS {
            let step = self.misfit / ((1.0 + self.misfit) * self.slope);
            let size = step.l1_norm() / self.passage.l1_norm();
            if size < 1e-13 || self.misfit.l1_norm() < 1e-15 {
                return Some(self);
            }
            let step = step * (LONGEST_STEP / step.l1_norm()).min(1.0);
            let passage = Complex64::I * square_root(-self.passage * (self.passage + 2.0 * step));
            // Newton's method doubles its digits, so after so small a step the slopes still hold.
            if size < 1e-7 {
                let reflection = self.reflection + self.reflection_slope * (passage - self.passage);
                return Some(Self { passage, reflection, ..self });
            }
            self = Self::new(faces, passage);
        }
        None
    }
}

pub(super) fn solve(
    sweep: &[Faces],
    estimate: Option<f64>,
    notes: &mut Vec<String>,
) -> Vec<Result<Solution, Undetermined>> {
    let waves = branch::waves(sweep);
    let witnesses = branch::witnesses(&waves);
    let mut solutions = vec![Err(Undetermined::Opaque); sweep.len()];
    if witnesses.is_empty() {
        return solutions;
    }
    let floor = branch::product_noise(&witnesses);
    let chosen =
        branch::choose(&witnesses, estimate, notes, |turns| trial(&witnesses, floor, turns));
    let failure = chosen.as_ref().err().copied().unwrap_or(Undetermined::NoSolution);
    waves.iter().for_each(|wave| solutions[wave.position] = Err(failure));
    let Ok(chosen) = chosen else { return solutions };

    let mut squared_misfit = 0.0;
    let mut previous = None;
    for wave in &waves {
        // The neighbour is the better start unless the points are far apart, and the witnesses keep it on the branch.
        let witness = witnesses
            .partition_point(|witness| witness.position < wave.position)
            .min(witnesses.len() - 1);
        let neighbour = previous
            .filter(|_| witnesses[witness].position != wave.position)
            .unwrap_or(chosen.products[witness]);
        let mut start = Slab::new(wave.faces, wave.faces.passage(neighbour));
        let scatter = wave.faces.noise.scatter / wave.faces.transmission.l1_norm();
        if start.misfit.l1_norm() > 0.05 + 10.0 * scatter {
            let direct = Slab::new(wave.faces, wave.passage(chosen.turns));
            start = if direct.misfit.l1_norm() < start.misfit.l1_norm() { direct } else { start };
        }
        if let Some(slab) = start.solved(wave.faces) {
            let solution = solution(wave, &slab);
            previous = Some(wave.faces.product(slab.passage));
            squared_misfit += (slab.reflection.norm_sqr().sqrt()
                - wave.faces.reflection.norm_sqr().sqrt())
            .powi(2);
            solutions[wave.position] = Ok(solution);
        }
    }
    let misfit = (squared_misfit / waves.len() as f64).sqrt();
    if misfit > REFLECTION_MISFIT {
        notes.push(format!(
            "|S11| differs by {} from this material's: the specimen may be magnetic, or the holder's length or the fixture may be wrong",
            text::statistic(misfit)
        ));
    }
    solutions
}

fn trial(witnesses: &[Wave<'_>], floor: f64, turns: i32) -> Option<Trial> {
    let solved = |wave: &Wave<'_>| {
        let Faces { transmission, empty_passage, .. } = *wave.faces;
        let direct = wave.passage(turns);
        // A film's γt is lost in the noise of its reflection, but it is nearly a sheet.
        let as_sheet = || {
            square_root(
                2.0 * empty_passage * (transmission.inv() - 1.0) - empty_passage * empty_passage,
            )
        };
        let slabs = [direct]
            .into_iter()
            .chain((direct.im < 2.0).then(as_sheet))
            .map(|start| Slab::new(wave.faces, start));
        slabs.min_by(|a, b| a.misfit.l1_norm().total_cmp(&b.misfit.l1_norm()))?.solved(wave.faces)
    };
    let slabs = witnesses.iter().map(solved).collect::<Option<Vec<_>>>()?;
    let products: Vec<_> =
        witnesses.iter().zip(&slabs).map(|(wave, slab)| wave.faces.product(slab.passage)).collect();
    let misfit = |(wave, slab): (&Wave<'_>, &Slab)| {
        (slab.reflection - wave.faces.reflection).norm() + wave.faces.noise.reflection + 1e-7
    };
    let reflection_misfit = witnesses.iter().zip(&slabs).map(misfit).sum::<f64>();
    Some(Trial {
        turns,
        oddness: branch::dispersion(witnesses, &products, true).max(floor)
            * reflection_misfit.powi(2),
        products,
    })
}

fn solution(wave: &Wave<'_>, slab: &Slab) -> Solution {
    let faces = wave.faces;
    // One Newton step from the root, on τ² - w·ρ². With w = 1 that is Baker-Jarvis's equation, which
    // suffers least from a holder's stray reflections. A lossy or opaque specimen's ρ says little, so w falls to 0.
    let transmitted = faces.transmission.norm_sqr();
    let kept = transmitted + faces.reflection.norm_sqr();
    let ramp = |value: f64, from: f64, to: f64| ((value - from) / (to - from)).clamp(0.0, 1.0);
    let share = if faces.is_position_free {
        ramp(kept, 0.5, 0.8) * ramp(transmitted, 0.0, 0.1)
    } else {
        0.0
    };
    let transmission_slope = slab.slope * faces.transmission;
    let transmission_weight = faces.transmission;
    let reflection_weight = -share * slab.reflection;
    let total_weight =
        transmission_weight * transmission_slope + reflection_weight * slab.reflection_slope;
    let [by_transmission, by_reflection] =
        [transmission_weight, reflection_weight].map(|weight| weight / total_weight);
    // A specimen that hardly reflects may have been given the wrong root of S11·S22.
    let sign = (faces.reflection * slab.reflection.conj()).re.signum();
    let by_line = by_transmission * slab.slope_by_line * faces.transmission
        + by_reflection * slab.reflection_slope_by_line;
    let passage_slopes = Slopes {
        by_transmission,
        by_reflection: by_reflection * sign,
        by_thickness: -slab.passage - by_line * faces.empty_passage,
    };
    let by_passage = -2.0 * slab.passage / faces.free_phase_squared();
    let permittivity_slopes = passage_slopes * by_passage;
    Solution {
        permittivity: faces.product(slab.passage)
            + by_passage * by_reflection * (sign * faces.reflection - slab.reflection),
        permeability: Complex64::ONE,
        permittivity_slopes,
        permeability_slopes: permittivity_slopes * Complex64::ZERO,
        noisiest: NOISIEST,
        weakness: if faces.transmission.norm_sqr() < 0.25 {
            Undetermined::Opaque
        } else {
            Undetermined::Thin
        },
    }
}
