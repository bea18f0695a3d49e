//! A material's permittivity from one sweep of a slab.

mod law;
mod material;

pub use law::Law;
pub use material::{Material, Parameter};

use ndarray::Array2;
use num_complex::Complex64;

use super::{Point, Sweep};
use crate::Result;
use crate::error::{ensure, error};
use crate::linalg::{LinearSolver, PureRust};
use crate::numeric::optimize::{Curve, LeastSquares};
use crate::physics::wave::Wave;
use crate::physics::{Incidence, Relative, positive};
use crate::util::{parallel, text};
use law::Role;

/// The search for starting values uses about this many points.
const SEARCH_POINTS: usize = 64;
/// A parameter is determined if its standard error is under this share of it.
const TOLERANCE: f64 = 0.2;
/// The 95% point of χ² with two degrees of freedom, those of ε′ and ε″.
const CHI_SQUARED_95: f64 = 6.0;

/// Settings to fit a permittivity law to the magnitudes of a slab's S21 and, if measured, S11.
///
/// Phase is not used, since it depends on where the specimen sits. |S21| alone seldom pins ε down.
///
/// ```
/// use emishield::measurement::{Law, MaterialFit, Sweep};
/// use emishield::physics::{Conductive, Layer, Stack};
///
/// // A simulated sweep of 20 mm of a known material.
/// let truth = Conductive { permittivity: 9.0, conductivity_s_per_m: 0.4 };
/// let hz: Vec<_> = (1..=60).map(|i| f64::from(i) * 1e8).collect();
/// let specimen = Stack::new([Layer::slab(0.02, truth)]);
/// let se_db = hz.iter().map(|&hz| specimen.se_db(hz)).collect::<Result<Vec<_>, _>>()?;
///
/// let material = MaterialFit::new(Law::Conductive, 0.02).fit(&Sweep::new(&hz, &se_db)?)?;
/// assert!(material.is_determined());
/// let wall = |layer| Stack::new([layer]).se_db(2.4e9);
/// approx::assert_abs_diff_eq!(wall(Layer::slab(0.15, material))?, wall(Layer::slab(0.15, truth))?, epsilon = 1e-6);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct MaterialFit {
    law: Law,
    thickness_m: f64,
    incidence: Incidence,
}

/// A point with its wave, whose frequency and angle have been checked.
#[derive(Clone, Copy)]
struct Probe {
    point: Point,
    wave: Wave,
}

impl MaterialFit {
    /// For a slab of this thickness, at normal incidence.
    pub fn new(law: Law, thickness_m: f64) -> Self {
        Self { law, thickness_m, incidence: Incidence::Normal }
    }

    /// Sets how the wave arrived, such as in a waveguide.
    pub fn incidence(self, incidence: Incidence) -> Self {
        Self { incidence, ..self }
    }

    /// Fits the law by Levenberg-Marquardt from many starts, as thickness resonances give several minima.
    pub fn fit(&self, sweep: &Sweep) -> Result<Material> {
        positive(self.thickness_m, "the thickness")?;
        sweep.check_above_noise_floor()?;
        let probes = sweep
            .points()
            .iter()
            .map(|&point| Ok(Probe { point, wave: Wave::new(point.frequency_hz, self.incidence)? }))
            .collect::<Result<Vec<_>>>()?;
        let (names, roles): (Vec<_>, Vec<_>) = self.law.parameters().into_iter().unzip();
        ensure!(
            probes.len() > roles.len(),
            TooFewSamples,
            "this law needs at least {} points, and there are {}",
            roles.len() + 1,
            probes.len()
        );
        let band_hz = [probes[0].point.frequency_hz, probes[probes.len() - 1].point.frequency_hz];
        let middle_hz = probes[probes.len() / 2].point.frequency_hz;

        let minima = self.minima(&probes, &roles, middle_hz);
        let (cost, best) = minima
            .first()
            .ok_or_else(|| error!(Numerical, "no material gives a finite fit to this sweep"))?;
        let centre = self.law.at(best, middle_hz)?;
        let mut residuals = vec![0.0; count_residuals(&probes)];
        self.misfit(&probes, best, &mut residuals);
        let independent = independent_count(&residuals).max(roles.len() as f64 + 1.0);
        let variance = cost / (independent - roles.len() as f64);

        let sizes: Vec<_> = roles
            .iter()
            .zip(best)
            .map(|(role, value)| value.max(role.negligible(centre.real, middle_hz)))
            .collect();
        let errors = self.standard_errors(&probes, best, &sizes, variance);
        let parameters: Vec<_> = (0..roles.len())
            .map(|i| Parameter { name: names[i], value: best[i], standard_error: errors[i] })
            .collect();

        let loose = parameters.iter().zip(&sizes).filter(|(parameter, size)| {
            parameter.standard_error.is_none_or(|error| error > TOLERANCE * **size)
        });
        let mut doubts: Vec<_> = loose
            .map(|(parameter, _)| format!("the sweep does not determine `{}`", parameter.name))
            .collect();
        // A rival is inside the 95% region of the best fit, yet a different material.
        let rivals = minima
            .iter()
            .take_while(|(other, _)| *other <= cost + CHI_SQUARED_95 * variance + 1e-12)
            .filter_map(|(_, values)| self.law.at(values, middle_hz).ok());
        if let Some(rival) = rivals.into_iter().find(|rival| {
            (rival.complex() - centre.complex()).norm() > TOLERANCE * centre.complex().norm()
        }) {
            doubts.push(format!(
                "ε = {} - {}j fits about as well",
                text::statistic(rival.real),
                text::statistic(rival.loss)
            ));
        }
        let rms_db = (residuals[..probes.len()].iter().map(|e| e * e).sum::<f64>()
            / probes.len() as f64)
            .sqrt();
        Ok(Material { law: self.law, parameters, rms_db, band_hz, doubts, extrapolates: false })
    }

    /// Writes the misfit of each SE, then of each |S11|, scaled to match it.
    fn misfit(&self, probes: &[Probe], values: &[f64], residuals: &mut [f64]) {
        let (transmissions, reflections) = residuals.split_at_mut(probes.len());
        let mut reflections = reflections.iter_mut();
        for (Probe { point, wave }, transmission) in probes.iter().zip(transmissions) {
            let permittivity = self
                .law
                .at(values, point.frequency_hz)
                .map_or(Complex64::new(f64::NAN, 0.0), Relative::complex);
            let wave = wave.through_slab(self.thickness_m, permittivity, Complex64::ONE);
            *transmission = wave.se_db() - point.se_db;
            if let Some((measured, reflection)) =
                point.reflection.and_then(|measured| Some((measured, reflections.next()?)))
            {
                // In dB a null of S11 would swamp the rest, so this is dB of a magnitude near 1.
                *reflection =
                    20.0 * std::f64::consts::LOG10_E * (wave.reflected().sqrt() - measured);
            }
        }
    }

    /// The costs and parameters of distinct minima, the best first.
    fn minima(&self, probes: &[Probe], roles: &[Role], middle_hz: f64) -> Vec<(f64, Vec<f64>)> {
        let values = |free: &[f64]| {
            roles.iter().zip(free).map(|(role, &free)| role.value(free)).collect::<Vec<_>>()
        };
        let descend = |probes: &[Probe], mut free: Vec<f64>, epochs| {
            let mut curve =
                Curve::new(count_residuals(probes), 1.0, |free: &[f64], residuals: &mut [f64]| {
                    self.misfit(probes, &values(free), residuals)
                });
            (curve.fit(&mut free, epochs), free)
        };
        let ranked = |mut found: Vec<(f64, Vec<f64>)>| {
            found.retain(|(cost, _)| cost.is_finite());
            found.sort_by(|a, b| a.0.total_cmp(&b.0));
            found
        };
        let few: Vec<_> =
            probes.iter().copied().step_by(probes.len().div_ceil(SEARCH_POINTS)).collect();
        // For each ε′ from 1.1 to 300, start from the ε″ that fits best.
        let mut found = ranked(parallel::map(80, |step| {
            let start = |decade: i32| {
                let guess = Relative {
                    real: 1.1 * 1.074f64.powi(step as i32),
                    loss: 10f64.powf(f64::from(decade) / 2.0),
                };
                descend(&few, roles.iter().map(|role| role.start(guess, middle_hz)).collect(), 0)
            };
            ranked((-4..24).map(start).collect())
                .into_iter()
                .next()
                .map_or((f64::NAN, vec![]), |(_, free)| descend(&few, free, 40))
        }));
        let permittivity = |free: &[f64]| {
            self.law.at(&values(free), middle_hz).map_or(Complex64::ZERO, Relative::complex)
        };
        let mut seen: Vec<Complex64> = Vec::new();
        found.retain(|(_, free)| {
            let own = permittivity(free);
            let is_new = seen.iter().all(|other| (own - other).norm() > 0.02 * own.norm());
            seen.push(own);
            is_new
        });
        let plausible =
            found.iter().take(6).take_while(|(cost, _)| *cost <= 10.0 * found[0].0 + 1e-9).count();
        let polished =
            ranked(parallel::map(plausible, |rank| descend(probes, found[rank].1.clone(), 200)));
        polished.into_iter().map(|(cost, free)| (cost, values(&free))).collect()
    }

    /// From the curvature in the parameters themselves, each in units of its size.
    fn standard_errors(
        &self,
        probes: &[Probe],
        best: &[f64],
        sizes: &[f64],
        variance: f64,
    ) -> Vec<Option<f64>> {
        // A small step inwards keeps the differences clear of a bound that the fit has reached.
        let roles = self.law.parameters();
        let inside = |i: usize| {
            if roles[i].1 == Role::Exponent {
                best[i].min(0.9999) / sizes[i]
            } else {
                (best[i] / sizes[i]).max(1e-4)
            }
        };
        let scaled: Vec<_> = (0..best.len()).map(inside).collect();
        let mut curve =
            Curve::new(count_residuals(probes), 1.0, |scaled: &[f64], residuals: &mut [f64]| {
                self.misfit(
                    probes,
                    &scaled.iter().zip(sizes).map(|(value, size)| value * size).collect::<Vec<_>>(),
                    residuals,
                );
            });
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

fn count_residuals(probes: &[Probe]) -> usize {
    probes.len() + probes.iter().filter(|probe| probe.point.reflection.is_some()).count()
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
