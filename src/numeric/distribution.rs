//! Tails and quantiles of the normal, t and F distributions.

use std::f64::consts::{SQRT_2, TAU};

use libm::{erfc, lgamma as ln_gamma};

/// The chance of a standard normal value below `z`.
pub(crate) fn normal_below(z: f64) -> f64 {
    erfc(-z / SQRT_2) / 2.0
}

/// The standard normal value that has this chance below it.
pub(crate) fn normal_quantile(chance: f64) -> f64 {
    if chance > 0.5 {
        return -normal_quantile(1.0 - chance);
    }
    // The logarithm of the tail is concave, so Newton's steps from this bound rise to the root.
    let mut z = -(-2.0 * chance.ln()).sqrt();
    for _ in 0..8 {
        let below = normal_below(z);
        z += (chance / below).ln() * below * TAU.sqrt() * (z * z / 2.0).exp();
    }
    z
}

/// The chance of an F statistic at least this large. With 1 degree above, that of |t| = √F.
pub(crate) fn f_tail(statistic: f64, above: f64, below: f64) -> f64 {
    incomplete_beta(below / 2.0, above / 2.0, (below / (below + above * statistic)).clamp(0.0, 1.0))
}

/// The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22) and Lentz's method.
fn incomplete_beta(a: f64, b: f64, x: f64) -> f64 {
    /// The fraction needs about the root of the greater of a and b terms.
    const TERMS: u32 = 100_000;
    if x > (a + 1.0) / (a + b + 2.0) {
        return 1.0 - incomplete_beta(b, a, 1.0 - x);
    }
    let away_from_zero = |value: f64| if value.abs() < 1e-300 { 1e-300 } else { value };
    let mut fraction = 1.0;
    let mut numerators = 1.0;
    let mut denominators = 0.0;
    for term in 1..TERMS {
        let m = f64::from(term / 2);
        let coefficient = if term % 2 == 0 {
            m * (b - m) * x / ((a + 2.0 * m - 1.0) * (a + 2.0 * m))
        } else {
            -(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0))
        };
        denominators = 1.0 / away_from_zero(1.0 + coefficient * denominators);
        numerators = away_from_zero(1.0 + coefficient / numerators);
        fraction *= numerators * denominators;
        if (numerators * denominators - 1.0).abs() < 1e-15 || fraction.is_nan() {
            break;
        }
    }
    let log_front = ln_gamma(a + b) - ln_gamma(a) - ln_gamma(b) + a * x.ln() + b * (-x).ln_1p();
    log_front.exp() / (a * fraction)
}

/// The logarithm of the density of Student's t.
pub(crate) fn student_log_density(freedom: f64) -> impl Fn(f64) -> f64 {
    let at_zero = ln_gamma((freedom + 1.0) / 2.0)
        - ln_gamma(freedom / 2.0)
        - 0.5 * (std::f64::consts::PI * freedom).ln();
    move |t| at_zero - (freedom + 1.0) / 2.0 * (t * t / freedom).ln_1p()
}

/// The |t| that is exceeded with this chance.
pub(crate) fn student_quantile(chance: f64, freedom: f64) -> f64 {
    let mut t = -normal_quantile(chance / 2.0);
    if freedom > 1e4 {
        // The incomplete beta function loses digits here, where Fisher's series needs two terms.
        let first = (t.powi(3) + t) / 4.0;
        let second = (5.0 * t.powi(5) + 16.0 * t.powi(3) + 3.0 * t) / 96.0;
        return t + (first + second / freedom) / freedom;
    }
    // The tail is convex and the normal quantile lies below the root, so Newton's steps rise to it.
    let log_density = student_log_density(freedom);
    for _ in 0..200 {
        let step = (f_tail(t * t, 1.0, freedom) - chance) / (2.0 * log_density(t).exp());
        t += step;
        if step <= 1e-13 * t {
            break;
        }
    }
    t
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normal_quantiles_invert_the_tail() {
        approx::assert_relative_eq!(
            normal_quantile(0.975),
            1.959_963_984_540_054,
            max_relative = 1e-14
        );
        for chance in [1e-17, 1e-6, 0.2, 0.499, 0.5] {
            approx::assert_relative_eq!(
                normal_below(normal_quantile(chance)),
                chance,
                epsilon = 0.0,
                max_relative = 1e-12
            );
        }
    }

    /// The values are SciPy's.
    #[test]
    fn student_quantiles_hold_at_any_freedom() {
        for (chance, freedom, expected) in [
            (0.1, 1.0, 6.3137515147),
            (0.001, 1.0, 636.6192487687),
            (0.1, 5.0, 2.0150483733),
            (0.9, 30.0, 0.1267296131),
            (0.25, 9999.0, 1.1504162063),
            (0.25, 49518.0, 1.1503628737),
            (0.01, 10001.0, 2.5763209975),
            (0.05, 3000000.0, 1.9599647753),
        ] {
            approx::assert_relative_eq!(
                student_quantile(chance, freedom),
                expected,
                max_relative = 1e-8
            );
        }
    }
}
