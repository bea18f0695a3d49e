//! A law from the magnitudes of one sweep of a slab.

use num_complex::Complex64;

use super::problem::{
    CHI_SQUARED_95, Conclusion, Evidence, Minimum, Problem, TOLERANCE, ranked, shown,
};
use super::{Law, Material};
use crate::Result;
use crate::measurement::{Point, Sweep};
use crate::numeric::optimize::Curve;
use crate::physics::wave::{DB_PER_NEPER, Wave};
use crate::physics::{Fixture, Incidence, Relative, positive};
use crate::util::parallel;
use crate::util::span::span;

/// The search for starting values uses about this many points.
const SEARCH_POINTS: usize = 64;
/// A misfit under this may be the calibration's, which a μ would fit as readily as a real one.
const CALIBRATION_DB: f64 = 0.08;

/// Settings to fit a permittivity law to the magnitudes of a slab's S21 and, if measured, S11.
///
/// Phase is not used, since it depends on where the specimen sits. |S21| alone seldom pins ε down.
/// With phases, [`Extraction`](crate::measurement::Extraction) does better, and gives μ too.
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
    incidence: Option<Incidence>,
}

/// A point with its wave, whose frequency and angle have been checked.
#[derive(Clone, Copy)]
struct Probe {
    point: Point,
    wave: Wave,
}

struct Magnitudes {
    probes: Vec<Probe>,
    thickness_m: f64,
}

impl Magnitudes {
    fn new(sweep: &Sweep, thickness_m: f64, incidence: Incidence) -> Result<Self> {
        let probe =
            |&point: &Point| Ok(Probe { point, wave: Wave::new(point.frequency_hz, incidence)? });
        Ok(Self { probes: sweep.points().iter().map(probe).collect::<Result<_>>()?, thickness_m })
    }

    /// As many points as a search needs.
    fn thinned(&self) -> Self {
        let probes = self.probes.iter().copied().step_by(self.probes.len().div_ceil(SEARCH_POINTS));
        Self { probes: probes.collect(), thickness_m: self.thickness_m }
    }

    /// Writes the misfit of each SE, then of each |S11|, scaled to match it.
    fn misfit_with(
        &self,
        permittivity: impl Fn(f64) -> Option<Relative>,
        permeability: Relative,
        residuals: &mut [f64],
    ) {
        let (transmissions, reflections) = residuals.split_at_mut(self.probes.len());
        let mut reflections = reflections.iter_mut();
        for (Probe { point, wave }, transmission) in self.probes.iter().zip(transmissions) {
            let permittivity = permittivity(point.frequency_hz)
                .map_or(Complex64::new(f64::NAN, 0.0), Relative::complex);
            let wave = wave.through_slab(self.thickness_m, permittivity, permeability.complex());
            *transmission = wave.se_db() - point.se_db;
            if let Some((measured, reflection)) =
                point.reflection.and_then(|measured| Some((measured, reflections.next()?)))
            {
                // In dB a null of S11 would swamp the rest, so this is dB of a magnitude near 1.
                *reflection = DB_PER_NEPER * (wave.reflected().sqrt() - measured);
            }
        }
    }
}

impl Evidence for Magnitudes {
    fn frequencies_hz(&self) -> impl ExactSizeIterator<Item = f64> {
        self.probes.iter().map(|probe| probe.point.frequency_hz)
    }

    fn count_residuals(&self) -> usize {
        self.probes.len()
            + self.probes.iter().filter(|probe| probe.point.reflection.is_some()).count()
    }

    fn misfit(&self, permittivity: impl Fn(f64) -> Option<Relative>, residuals: &mut [f64]) {
        self.misfit_with(permittivity, Relative::VACUUM, residuals);
    }
}

impl MaterialFit {
    /// For a slab of this thickness, at normal incidence.
    pub fn new(law: Law, thickness_m: f64) -> Self {
        Self { law, thickness_m, incidence: None }
    }

    /// Sets the line that held the slab.
    pub fn fixture(self, fixture: Fixture) -> Self {
        self.incidence(fixture.incidence())
    }

    /// Sets how the wave arrived, such as at an angle.
    pub fn incidence(self, incidence: Incidence) -> Self {
        Self { incidence: Some(incidence), ..self }
    }

    /// Fits the law by Levenberg-Marquardt from many starts, as thickness resonances give several minima.
    pub fn fit(&self, sweep: &Sweep) -> Result<Material> {
        let thickness_m = positive(self.thickness_m, "the thickness")?;
        sweep.check_above_noise_floor()?;
        let all = Magnitudes::new(sweep, thickness_m, self.incidence.unwrap_or(Incidence::Normal))?;
        let problem = Problem::new(self.law, &all)?;
        let minima = refined_minima(&problem);
        let Conclusion { mut material, variance } = problem.conclude(&minima)?;

        let cost = minima[0].cost;
        let is_beaten_by = |rival_cost: f64| {
            let is_past_calibration = cost > CALIBRATION_DB.powi(2) * all.count_residuals() as f64;
            let is_significant =
                is_past_calibration && rival_cost < cost - CHI_SQUARED_95 * variance;
            // A smooth misfit is worth few independent points, so half the misfit counts by itself.
            is_significant || rival_cost < 0.25 * cost
        };
        if thickness_m >= 1.0 {
            material
                .doubts
                .push(format!("the slab is {thickness_m} m thick; thicknesses are in metres"));
        }
        let band_hz = span(all.frequencies_hz());
        for guide in Fixture::guides_for(band_hz).filter(|_| self.incidence.is_none()) {
            let in_guide = Magnitudes::new(sweep, thickness_m, guide.incidence())?;
            let rival = refined_minima(&Problem::new(self.law, &in_guide)?);
            if rival.first().is_some_and(|rival| is_beaten_by(rival.cost)) {
                material.doubts.push(format!("a slab in {guide} fits better; set the fixture"));
            }
        }
        let is_better = |rival: &Rival| {
            is_beaten_by(rival.cost)
                && (rival.permeability.complex() - 1.0).norm() > TOLERANCE / 2.0
        };
        if let Some(rival) = magnetic_rival(&problem, &all.thinned()).filter(is_better) {
            material.doubts.push(format!(
                "a magnetic material fits better, such as ε = {} with μ = {}; extract both from the sweep's phases",
                shown(rival.permittivity),
                shown(rival.permeability)
            ));
        }
        Ok(material)
    }
}

/// The plausible minima, found on a few points and refined on all. The best is first.
fn refined_minima(problem: &Problem<'_, Magnitudes>) -> Vec<Minimum> {
    let rough = distinct_minima(&problem.on(&problem.evidence.thinned()));
    let plausible = rough
        .iter()
        .take(6)
        .take_while(|minimum| minimum.cost <= 10.0 * rough[0].cost + 1e-9)
        .count();
    ranked(parallel::map(plausible, |rank| problem.descend(rough[rank].free.clone(), 200)))
}

/// From each of 80 values of ε′ between 1.1 and 300, with the ε″ that fits best there. The best is first.
fn distinct_minima(problem: &Problem<'_, Magnitudes>) -> Vec<Minimum> {
    let from_step = |step: usize| {
        let start = |half_decade: i32| {
            let guess = Relative {
                real: 1.1 * 1.074f64.powi(step as i32),
                loss: 10f64.powf(f64::from(half_decade) / 2.0),
            };
            problem.descend(problem.start(guess, problem.middle_hz), 0)
        };
        Some(problem.descend(ranked((-4..24).map(start).collect()).into_iter().next()?.free, 40))
    };
    let mut minima = ranked(parallel::map(80, from_step).into_iter().flatten().collect());
    let mut seen: Vec<Complex64> = Vec::new();
    minima.retain(|minimum| {
        let own = problem.permittivity(&minimum.free)(problem.middle_hz)
            .map_or(Complex64::ZERO, Relative::complex);
        let is_new = seen.iter().all(|other| (own - other).norm() > 0.02 * own.norm());
        seen.push(own);
        is_new
    });
    minima
}

struct Rival {
    cost: f64,
    permittivity: Relative,
    permeability: Relative,
}

/// The best fit of the same law with a constant μ, from a few starts.
fn magnetic_rival(problem: &Problem<'_, Magnitudes>, few: &Magnitudes) -> Option<Rival> {
    const PERMITTIVITIES: [f64; 8] = [2.0, 3.5, 6.0, 10.0, 16.0, 25.0, 45.0, 100.0];
    const PERMEABILITIES: [[f64; 2]; 3] = [[1.1, 0.3], [2.0, 1.0], [5.0, 3.0]];
    // The logarithms of μ′ and μ″ follow the law's own numbers.
    let permeability = |free: &[f64]| Relative {
        real: free[free.len() - 2].exp(),
        loss: free[free.len() - 1].exp(),
    };
    let descend = |evidence: &Magnitudes, mut free: Vec<f64>| {
        let misfit = |free: &[f64], residuals: &mut [f64]| {
            evidence.misfit_with(problem.permittivity(free), permeability(free), residuals)
        };
        let cost = Curve::new(evidence.count_residuals(), 1.0, misfit).fit(&mut free, 40);
        Minimum { cost, free }
    };
    let from_start = |start: usize| {
        let real = PERMITTIVITIES[start % PERMITTIVITIES.len()];
        let mut free = problem.start(Relative { real, loss: 0.1 * real }, problem.middle_hz);
        free.extend(PERMEABILITIES[start / PERMITTIVITIES.len()].map(f64::ln));
        descend(few, free)
    };
    let rough = ranked(parallel::map(PERMITTIVITIES.len() * PERMEABILITIES.len(), from_start))
        .into_iter()
        .next()?;
    let best = descend(problem.evidence, rough.free);
    Some(Rival {
        cost: best.cost,
        permittivity: problem.permittivity(&best.free)(problem.middle_hz)?,
        permeability: permeability(&best.free),
    })
}
