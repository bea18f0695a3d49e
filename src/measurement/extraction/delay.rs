//! The length of line that turns a sweep's phase as it does.

use num_complex::Complex64;

use super::faces::phase_constant;
use crate::Result;
use crate::error::ensure;
use crate::measurement::TwoPort;
use crate::util::text;

/// The pairs of points that each pass of the search averages.
const PAIRS: usize = 64;
/// Over a smaller share of the phase constant, the slope is too weak to count whole turns.
const LEAST_BAND: f64 = 0.02;

/// A value whose phase is -`phase_constant` times the length that is sought.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub(super) phase_constant: f64,
    pub(super) value: Complex64,
}

impl Turn {
    fn less(self, length_m: f64) -> Complex64 {
        self.value * Complex64::cis(self.phase_constant * length_m)
    }
}

pub(super) fn has_slope(turns: &[Turn]) -> bool {
    turns[turns.len() - 1].phase_constant > (1.0 + LEAST_BAND) * turns[0].phase_constant
}

/// Refines a length from the phase between ever farther points, and last from the phase itself.
/// Small values count for little, so a null does no harm.
pub(super) fn length_m(turns: &[Turn], mut length_m: f64) -> f64 {
    let lags = std::iter::successors(Some(1), |lag| Some(lag * 3))
        .take_while(|&lag| lag < turns.len() && has_slope(turns));
    for lag in lags {
        let pairs = turns.iter().zip(&turns[lag..]).step_by((turns.len() - lag).div_ceil(PAIRS));
        let steps = pairs.map(|(a, b)| Turn {
            phase_constant: b.phase_constant - a.phase_constant,
            value: b.value * a.value.conj(),
        });
        length_m += correction_m(steps, length_m);
    }
    length_m + correction_m(turns.iter().copied().step_by(turns.len().div_ceil(PAIRS)), length_m)
}

/// The least-squares change of length that takes the remaining phases to 0.
fn correction_m(turns: impl Iterator<Item = Turn>, length_m: f64) -> f64 {
    let mut moment = 0.0;
    let mut inertia = f64::MIN_POSITIVE;
    for turn in turns {
        let weight = turn.value.l1_norm() * turn.phase_constant;
        moment -= weight * turn.less(length_m).arg();
        inertia += weight * turn.phase_constant;
    }
    moment / inertia
}

pub(super) struct Length {
    pub(super) metres: f64,
    /// The root mean square of the phase that it leaves, as a length.
    pub(super) misfit_m: f64,
}

pub(super) fn of_empty_holder(
    sweep: &TwoPort,
    cutoff_hz: f64,
    roughly_m: Option<f64>,
) -> Result<Length> {
    /// A holder that leaves more phase than this is not empty, or is another kind of line.
    const MISFIT_RAD: f64 = 0.1;
    let carried = sweep.points().iter().filter(|point| point.frequency_hz > cutoff_hz);
    let turns: Vec<_> = carried
        .map(|point| Turn {
            phase_constant: phase_constant(point.frequency_hz, cutoff_hz),
            value: (point.s21.complex() + point.s12.unwrap_or(point.s21).complex()) / 2.0,
        })
        .collect();
    ensure!(!turns.is_empty(), InvalidSetting, "no frequency is above the fixture's cut-off");
    ensure!(
        roughly_m.is_some() || has_slope(&turns),
        InvalidSetting,
        "its sweep is too narrow to count whole waves; set its length roughly"
    );
    let metres = length_m(&turns, roughly_m.unwrap_or(0.0));
    let rms = |value: &dyn Fn(&Turn) -> f64| {
        (turns.iter().map(|turn| value(turn).powi(2)).sum::<f64>() / turns.len() as f64).sqrt()
    };
    let misfit = rms(&|turn| (turn.less(metres) - 1.0).norm());
    ensure!(
        misfit < MISFIT_RAD,
        InvalidData,
        "its S21 differs by {} from that of any empty line; check that it was empty, and the fixture",
        text::statistic(misfit)
    );
    Ok(Length {
        metres,
        misfit_m: rms(&|turn| turn.less(metres).arg()) / rms(&|turn| turn.phase_constant),
    })
}
