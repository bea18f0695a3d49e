//! How many whole wavelengths thick the specimen is.

use std::f64::consts::{PI, TAU};
use std::ops::RangeInclusive;

use num_complex::Complex64;

use super::faces::Faces;
use crate::measurement::Undetermined;
use crate::physics::wave::square_root;
use crate::util::text;

/// The points on which branches are compared.
const WITNESSES: usize = 16;
/// No specimen is measured through more wavelengths.
const MOST_TURNS: f64 = 1_000.0;
/// A branch must be this many times as plausible as any other.
const MARGIN: f64 = 2.0;
/// The slope of the phase is taken over so many points.
const SLOPE_POINTS: usize = 8;

/// One frequency's solution for any μ (Nicolson, Ross and Weir), but for whole turns of its phase.
#[derive(Clone, Copy)]
pub(super) struct Wave<'a> {
    /// Its place in the sweep.
    pub(super) position: usize,
    pub(super) faces: &'a Faces,
    /// The specimen's impedance over the line's.
    pub(super) impedance: Complex64,
    /// T = e^(-γt).
    pub(super) one_pass: Complex64,
    /// γt, with a phase that is continuous along the sweep.
    passage: Complex64,
}

impl Wave<'_> {
    pub(super) fn passage(&self, turns: i32) -> Complex64 {
        self.passage + Complex64::new(0.0, TAU * f64::from(turns))
    }

    /// |1 - T²|, which is 0 at a half-wave resonance.
    pub(super) fn clearance(&self) -> f64 {
        (1.0 - self.one_pass * self.one_pass).norm_sqr().sqrt()
    }
}

/// The waves at the points that pass a signal.
pub(super) fn waves(sweep: &[Faces]) -> Vec<Wave<'_>> {
    // A good reflector's echoes are noisy, while its transmission turns smoothly by itself.
    let follows_transmission = sweep.iter().all(|faces| faces.transmission.norm_sqr() < 0.1);
    let mut waves: Vec<Wave<'_>> = Vec::with_capacity(sweep.len());
    let mut followed: Vec<(f64, f64)> = Vec::with_capacity(sweep.len());
    for (position, faces) in
        sweep.iter().enumerate().filter(|&(position, _)| has_signal(sweep, position))
    {
        let Faces { transmission, reflection, frequency_hz, .. } = *faces;
        // Of Γ's two roots, a passive material has the smaller.
        let sum = 1.0 + reflection * reflection - transmission * transmission;
        let root = square_root((sum - 2.0 * reflection) * (sum + 2.0 * reflection));
        let at_face =
            2.0 * reflection / if (sum * root.conj()).re < 0.0 { sum - root } else { sum + root };
        let at_face = if at_face.is_finite() { at_face } else { Complex64::ZERO };
        let echoes = 1.0 - reflection * at_face;
        let one_pass = transmission / echoes;

        let wrapped = -if follows_transmission { transmission } else { one_pass }.arg();
        let expected = extrapolated(&followed, frequency_hz).unwrap_or(wrapped);
        let phase = wrapped + TAU * ((expected - wrapped) / TAU).round();
        let passage = Complex64::new(
            -0.5 * one_pass.norm_sqr().ln(),
            phase + if follows_transmission { echoes.arg() } else { 0.0 },
        );
        if passage.is_finite() {
            followed.push((frequency_hz, phase));
            waves.push(Wave {
                position,
                faces,
                impedance: (1.0 + at_face) / (1.0 - at_face),
                one_pass,
                passage,
            });
        }
    }
    waves
}

/// Among noise, a stray point that passes is lucky, and its phase cannot be followed from its neighbours'.
fn has_signal(sweep: &[Faces], position: usize) -> bool {
    let around =
        &sweep[position.saturating_sub(SLOPE_POINTS)..sweep.len().min(position + SLOPE_POINTS + 1)];
    sweep[position].passes_a_signal()
        && 2 * around.iter().filter(|faces| faces.passes_a_signal()).count() > around.len()
}

/// The phase to expect at the next frequency. A slope is trusted only as far ahead as it reaches back, and a little more.
fn extrapolated(phases: &[(f64, f64)], frequency_hz: f64) -> Option<f64> {
    let &(last_hz, last) = phases.last()?;
    let reach_hz = frequency_hz - last_hz;
    let far_enough = phases.partition_point(|&(hz, _)| hz <= last_hz - reach_hz).saturating_sub(1);
    let (earlier_hz, earlier) = phases[far_enough.min(phases.len().saturating_sub(SLOPE_POINTS))];
    Some(if last_hz > earlier_hz {
        last + (last - earlier) * reach_hz / (last_hz - earlier_hz)
    } else {
        last
    })
}

/// A few waves from along the sweep, each the farthest from resonance among its neighbours.
pub(super) fn witnesses<'a>(waves: &[Wave<'a>]) -> Vec<Wave<'a>> {
    let stretches = waves.chunks(waves.len().div_ceil(WITNESSES).max(1));
    stretches
        .filter_map(|stretch| {
            stretch
                .iter()
                .step_by(stretch.len().div_ceil(8))
                .copied()
                .max_by(|a, b| a.clearance().total_cmp(&b.clearance()))
        })
        .collect()
}

/// From the fewest turns that leave the phase about positive, to well past what its slope or μ = 1 suggests.
fn plausible_turns(witnesses: &[Wave<'_>], estimate: Option<f64>) -> RangeInclusive<i32> {
    let [first, middle, last] =
        [0, witnesses.len() / 2, witnesses.len() - 1].map(|position| &witnesses[position]);
    let width_hz = last.faces.frequency_hz - first.faces.frequency_hz;
    let by_slope = (last.passage.im - first.passage.im) * middle.faces.frequency_hz / width_hz;
    let by_impedance = (middle.faces.empty_passage / middle.impedance).im.min(10.0 * TAU);
    let by_estimate = estimate.map_or(0.0, |product| middle.faces.passage(product.into()).im);
    let greatest = [3.0 * by_slope, by_impedance, by_estimate]
        .into_iter()
        .filter(|phase| phase.is_finite())
        .fold(0.0, f64::max);
    let least = ((-PI / 2.0 - middle.passage.im) / TAU).ceil();
    least as i32..=(least + (greatest / TAU + 2.0).min(MOST_TURNS)) as i32
}

/// The material on one branch.
pub(super) struct Trial {
    pub(super) turns: i32,
    /// εμ at each witness.
    pub(super) products: Vec<Complex64>,
    /// A product of misfits, each of which is near 0 for an ordinary material.
    pub(super) oddness: f64,
}

impl Trial {
    fn middle(&self) -> Complex64 {
        self.products[self.products.len() / 2]
    }
}

/// The branch nearest the estimate or, without one, the clearly least odd. There must be a witness.
pub(super) fn choose(
    witnesses: &[Wave<'_>],
    estimate: Option<f64>,
    notes: &mut Vec<String>,
    trial: impl Fn(i32) -> Option<Trial>,
) -> Result<Trial, Undetermined> {
    let mut trials: Vec<_> = plausible_turns(witnesses, estimate)
        .filter_map(trial)
        .filter(|trial| trial.oddness.is_finite())
        .collect();
    let cost = |trial: &Trial| {
        estimate.map_or(trial.oddness, |product| {
            (square_root(trial.middle()).re - product.sqrt()).abs()
        })
    };
    trials.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
    let mut trials = trials.into_iter();
    let best = trials.next().ok_or(Undetermined::NoSolution)?;
    let is_another =
        |other: &Trial| (other.middle() - best.middle()).norm() > 1e-4 * best.middle().norm();
    match trials.find(is_another) {
        Some(rival) if estimate.is_none() && rival.oddness < MARGIN * best.oddness => {
            let [first, second] = [best, rival].map(|trial| text::statistic(trial.middle().re));
            notes.push(format!("ε′·μ′ could be {first} or {second}; set an estimate of it"));
            Err(Undetermined::Ambiguous)
        }
        _ => Ok(best),
    }
}

/// The share by which noise in both parts of γt moves the witnesses' εμ on the lowest branch.
/// No smaller dispersion speaks for a branch.
pub(super) fn product_noise(witnesses: &[Wave<'_>]) -> f64 {
    let least = *plausible_turns(witnesses, None).start();
    let share = |wave: &Wave<'_>| {
        3.0 * wave.faces.noise.scatter / (wave.faces.transmission * wave.passage(least)).norm()
    };
    (witnesses.iter().map(share).sum::<f64>() / witnesses.len() as f64).min(0.2)
}

/// How far values are from a constant, with a conductivity if one `may_conduct`, as a share of their size.
/// A wrong branch adds to γt a phase that does not grow with frequency, which no such material does.
pub(super) fn dispersion(witnesses: &[Wave<'_>], values: &[Complex64], may_conduct: bool) -> f64 {
    /// Keeps the rounding errors of exact data from deciding.
    const FLOOR: f64 = 1e-7;
    let mean = |value: &dyn Fn(f64, Complex64) -> Complex64| {
        let weighted = witnesses.iter().zip(values).map(|(wave, &own)| {
            value(witnesses[0].faces.frequency_hz / wave.faces.frequency_hz, own) / own.norm_sqr()
        });
        weighted.sum::<Complex64>() / values.iter().map(|own| 1.0 / own.norm_sqr()).sum::<f64>()
    };
    let centre = mean(&|_, value| value);
    let mean_period = mean(&|period, _| period.into()).re;
    let covariance = mean(&|period, value| (period - mean_period) * value).im;
    let variance = mean(&|period, _| (period - mean_period).powi(2).into()).re;
    // Two points would fit any branch's loss exactly.
    let slope =
        if may_conduct && values.len() > 2 { (covariance / variance).min(0.0) } else { 0.0 };
    let misfit = |(wave, value): (&Wave<'_>, &Complex64)| {
        let period = witnesses[0].faces.frequency_hz / wave.faces.frequency_hz;
        (value - centre - Complex64::I * slope * (period - mean_period)).norm_sqr()
            / value.norm_sqr()
    };
    FLOOR + (witnesses.iter().zip(values).map(misfit).sum::<f64>() / values.len() as f64).sqrt()
}
