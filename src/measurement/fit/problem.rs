//! Least squares on a law's parameters, and how well it determines them.

use ndarray::Array2;

use super::law::Role;
use super::{Law, Material, Parameter};
use crate::Result;
use crate::error::{ensure, error};
use crate::linalg::{LinearSolver, PureRust};
use crate::numeric::optimize::{Curve, LeastSquares};
use crate::physics::Relative;
use crate::util::text;

/// A parameter is determined if its standard error is under this share of it.
pub(super) const TOLERANCE: f64 = 0.2;
/// The 95% point of χ² with two degrees of freedom, those of ε′ and ε″.
pub(super) const CHI_SQUARED_95: f64 = 6.0;

/// Measurements that a permittivity can be fitted to.
pub(super) trait Evidence: Sync {
    /// They rise.
    fn frequencies_hz(&self) -> impl ExactSizeIterator<Item = f64>;

    fn count_residuals(&self) -> usize;

    /// Writes the misfits in dB, of which the first are one for each frequency. NaN marks a material that cannot be.
    fn misfit(&self, permittivity: impl Fn(f64) -> Option<Relative>, residuals: &mut [f64]);
}

/// A local minimum.
#[derive(Clone)]
pub(super) struct Minimum {
    pub(super) cost: f64,
    /// The optimiser's numbers, which [`Role::value`] turns into parameters.
    pub(super) free: Vec<f64>,
}

/// Those that are finite, the best first.
pub(super) fn ranked(mut minima: Vec<Minimum>) -> Vec<Minimum> {
    minima.retain(|minimum| minimum.cost.is_finite());
    minima.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    minima
}

/// A fitted material, and the variance of an independent residual.
pub(super) struct Conclusion {
    pub(super) material: Material,
    pub(super) variance: f64,
}

pub(super) struct Problem<'a, E> {
    law: Law,
    roles: Vec<Role>,
    pub(super) evidence: &'a E,
    pub(super) middle_hz: f64,
}

impl<'a, E: Evidence> Problem<'a, E> {
    pub(super) fn new(law: Law, evidence: &'a E) -> Result<Self> {
        let roles: Vec<_> = law.parameters().into_iter().map(|(_, role)| role).collect();
        let points = evidence.frequencies_hz().len();
        ensure!(
            points > roles.len(),
            TooFewSamples,
            "this law needs at least {} points, and there are {points}",
            roles.len() + 1
        );
        let middle_hz = evidence.frequencies_hz().nth(points / 2).expect("there are that many");
        Ok(Self { law, roles, evidence, middle_hz })
    }

    /// The same on other evidence, such as fewer points.
    pub(super) fn on<'b>(&self, evidence: &'b E) -> Problem<'b, E> {
        Problem { law: self.law, roles: self.roles.clone(), evidence, middle_hz: self.middle_hz }
    }

    /// Where to start for a material near `guess`, with any relaxation at `frequency_hz`.
    pub(super) fn start(&self, guess: Relative, frequency_hz: f64) -> Vec<f64> {
        self.roles.iter().map(|role| role.start(guess, frequency_hz)).collect()
    }

    fn values(&self, free: &[f64]) -> Vec<f64> {
        self.roles.iter().zip(free).map(|(role, &free)| role.value(free)).collect()
    }

    pub(super) fn permittivity(&self, free: &[f64]) -> impl Fn(f64) -> Option<Relative> + use<E> {
        let (law, values) = (self.law, self.values(free));
        move |frequency_hz| law.at(&values, frequency_hz).ok()
    }

    pub(super) fn descend(&self, mut free: Vec<f64>, epochs: usize) -> Minimum {
        let misfit = |free: &[f64], residuals: &mut [f64]| {
            self.evidence.misfit(self.permittivity(free), residuals)
        };
        let cost = Curve::new(self.evidence.count_residuals(), 1.0, misfit).fit(&mut free, epochs);
        Minimum { cost, free }
    }

    /// The material at the first of these ranked minima.
    pub(super) fn conclude(&self, minima: &[Minimum]) -> Result<Conclusion> {
        let best =
            minima.first().ok_or_else(|| error!(Numerical, "no material gives a finite fit"))?;
        let values = self.values(&best.free);
        let centre = self.law.at(&values, self.middle_hz)?;
        let mut residuals = vec![0.0; self.evidence.count_residuals()];
        self.evidence.misfit(self.permittivity(&best.free), &mut residuals);
        let independent = independent_count(&residuals).max(values.len() as f64 + 1.0);
        let variance = best.cost / (independent - values.len() as f64);

        let sizes: Vec<_> = self
            .roles
            .iter()
            .zip(&values)
            .map(|(role, value)| value.max(role.negligible(centre.real, self.middle_hz)))
            .collect();
        let errors = self.standard_errors(&values, &sizes, variance);
        let names = self.law.parameters().into_iter().map(|(name, _)| name);
        let parameters: Vec<_> = names
            .zip(values)
            .zip(errors)
            .map(|((name, value), standard_error)| Parameter { name, value, standard_error })
            .collect();

        let loose = parameters.iter().zip(&sizes).filter(|(parameter, size)| {
            parameter.standard_error.is_none_or(|error| error > TOLERANCE * **size)
        });
        let mut doubts: Vec<_> = loose
            .map(|(parameter, _)| format!("the sweep does not determine `{}`", parameter.name))
            .collect();
        // A rival is inside the 95% region of the best fit, yet a different material.
        let close = minima
            .iter()
            .take_while(|other| other.cost <= best.cost + CHI_SQUARED_95 * variance + 1e-12);
        let mut rivals = close.filter_map(|other| self.permittivity(&other.free)(self.middle_hz));
        if let Some(rival) = rivals.find(|rival| {
            (rival.complex() - centre.complex()).norm() > TOLERANCE * centre.complex().norm()
        }) {
            doubts.push(format!("ε = {} fits about as well", shown(rival)));
        }
        let frequencies_hz: Vec<_> = self.evidence.frequencies_hz().collect();
        let points = frequencies_hz.len();
        let material = Material {
            law: self.law,
            parameters,
            rms_db: (residuals[..points].iter().map(|misfit| misfit * misfit).sum::<f64>()
                / points as f64)
                .sqrt(),
            band_hz: [frequencies_hz[0], frequencies_hz[points - 1]],
            doubts,
            extrapolates: false,
            magnetic: None,
        };
        Ok(Conclusion { material, variance })
    }

    /// From the curvature in the parameters themselves, each in units of its size.
    fn standard_errors(&self, best: &[f64], sizes: &[f64], variance: f64) -> Vec<Option<f64>> {
        // A small step inwards keeps the differences clear of a bound that the fit has reached.
        let inside = |i: usize| {
            if self.roles[i] == Role::Exponent {
                best[i].min(0.9999) / sizes[i]
            } else {
                (best[i] / sizes[i]).max(1e-4)
            }
        };
        let scaled: Vec<_> = (0..best.len()).map(inside).collect();
        let mut curve = Curve::new(
            self.evidence.count_residuals(),
            1.0,
            |scaled: &[f64], residuals: &mut [f64]| {
                let values: Vec<_> =
                    scaled.iter().zip(sizes).map(|(value, size)| value * size).collect();
                self.evidence
                    .misfit(|frequency_hz| self.law.at(&values, frequency_hz).ok(), residuals);
            },
        );
        let mut gram = Array2::zeros((best.len(), best.len()));
        let mut diagonal = vec![0.0; best.len()];
        curve.normal_equations(&scaled, &mut gram, &mut diagonal);
        // The shift keeps one idle parameter from hiding the errors of the rest.
        const SHIFT: f64 = 1e-8;
        let inverted =
            PureRust.inverse_diagonal(&gram, &vec![SHIFT; best.len()], &mut diagonal).is_ok();
        diagonal
            .iter()
            .zip(sizes)
            .map(|(entry, size)| {
                (inverted && entry * SHIFT < 0.01).then(|| size * (variance * entry).sqrt())
            })
            .collect()
    }
}

pub(super) fn shown(value: Relative) -> String {
    format!("{} - {}j", text::statistic(value.real), text::statistic(value.loss))
}

/// How many independent values these are worth, from their autocorrelation up to its first zero.
fn independent_count(residuals: &[f64]) -> f64 {
    // Means of neighbours keep the cost of a long sweep down, and its smooth part intact.
    let means: Vec<_> = residuals
        .chunks(residuals.len().div_ceil(2000))
        .map(|chunk| chunk.iter().sum::<f64>() / chunk.len() as f64)
        .collect();
    let at_lag = |lag: usize| means.iter().zip(&means[lag..]).map(|(a, b)| a * b).sum::<f64>();
    let correlated: f64 = (1..means.len()).map(at_lag).take_while(|&sum| sum > 0.0).sum();
    means.len() as f64 / (1.0 + 2.0 * correlated / at_lag(0).max(f64::MIN_POSITIVE))
}
