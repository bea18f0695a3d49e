//! Tails and quantiles of the normal, t and F distributions.

use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::{beta::beta_reg, gamma::ln_gamma};

/// The chance of a standard normal value below `z`.
pub(crate) fn normal_below(z: f64) -> f64 {
    Normal::standard().cdf(z)
}

/// The standard normal value that has this chance below it.
pub(crate) fn normal_quantile(chance: f64) -> f64 {
    Normal::standard().inverse_cdf(chance)
}

/// The chance of an F statistic at least this large. With 1 degree above, that of |t| = √F.
pub(crate) fn f_tail(statistic: f64, above: f64, below: f64) -> f64 {
    beta_reg(below / 2.0, above / 2.0, (below / (below + above * statistic)).clamp(0.0, 1.0))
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
    // statrs's own quantile is far off for some large degrees of freedom. The tail is convex and
    // the normal quantile lies below the root, so Newton's steps rise to it without overshooting.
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
