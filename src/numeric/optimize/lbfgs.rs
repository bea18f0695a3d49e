//! Limited-memory BFGS (Nocedal 1980), for a smooth cost that is no sum of squares.

use std::collections::VecDeque;

use ndarray::Array1;

/// Steps that are remembered.
const MEMORY: usize = 12;
/// The share of the expected fall that a step must achieve (Armijo's rule).
const SUFFICIENT_FALL: f64 = 1e-4;
/// No parameter moves by more than this in one step. They are logarithms.
const LONGEST_STEP: f64 = 1.5;

/// A cost, and its gradient.
pub(crate) struct Slope {
    pub(crate) cost: f64,
    pub(crate) gradient: Array1<f64>,
}

/// A step, and what it changed the gradient by.
struct Secant {
    step: Array1<f64>,
    change: Array1<f64>,
}

/// Descends from `x` until two steps in a row gain under `tolerance`, or the cost has been asked for
/// `evaluations` times. The cost is `None` where `x` is not allowed.
pub(crate) fn descend(
    mut x: Array1<f64>,
    evaluations: usize,
    tolerance: f64,
    cost: impl Fn(&Array1<f64>) -> Option<Slope>,
) -> Array1<f64> {
    let Some(mut here) = cost(&x) else { return x };
    let mut secants = VecDeque::new();
    let mut step = direction(&secants, &here.gradient);
    let mut small_gains = 0;
    for _ in 1..evaluations {
        let needed = here.cost + SUFFICIENT_FALL * step.dot(&here.gradient);
        let Some(there) = cost(&(&x + &step)).filter(|there| there.cost <= needed) else {
            step *= 0.3;
            continue;
        };
        x += &step;
        small_gains = if here.cost - there.cost < tolerance { small_gains + 1 } else { 0 };
        if small_gains == 2 {
            break;
        }
        let change = &there.gradient - &here.gradient;
        if step.dot(&change) > 0.0 {
            secants.truncate(MEMORY - 1);
            secants.push_front(Secant { step, change });
        }
        here = there;
        step = direction(&secants, &here.gradient);
    }
    x
}

/// The two-loop recursion. The newest secant is first.
fn direction(secants: &VecDeque<Secant>, gradient: &Array1<f64>) -> Array1<f64> {
    let mut direction = -gradient;
    let mut shares = Vec::with_capacity(secants.len());
    for Secant { step, change } in secants {
        let share = step.dot(&direction) / step.dot(change);
        direction.scaled_add(-share, change);
        shares.push(share);
    }
    if let Some(Secant { step, change }) = secants.front() {
        direction *= step.dot(change) / change.dot(change);
    }
    for (Secant { step, change }, share) in secants.iter().zip(shares).rev() {
        let taken = change.dot(&direction) / step.dot(change);
        direction.scaled_add(share - taken, step);
    }
    let longest = direction.fold(0.0, |longest, step| step.abs().max(longest));
    direction * (LONGEST_STEP / longest).min(1.0)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn it_crosses_rosenbrocks_valley() {
        let least = descend(array![-1.2, 1.0], 2000, 1e-16, |x| {
            let (rise, run) = (x[1] - x[0] * x[0], 1.0 - x[0]);
            Some(Slope {
                cost: 100.0 * rise * rise + run * run,
                gradient: array![-400.0 * x[0] * rise - 2.0 * run, 200.0 * rise],
            })
        });
        approx::assert_abs_diff_eq!(&least.to_vec()[..], &[1.0, 1.0][..], epsilon = 1e-6);
    }
}
