//! A law from a measured permittivity.

use super::problem::{Evidence, Problem, ranked};
use super::{Law, Material};
use crate::Result;
use crate::measurement::MeasuredMaterial;
use crate::physics::Relative;
use crate::physics::wave::DB_PER_NEPER;
use crate::util::{parallel, text};

/// A law that misses ε by more than this, a tenth, does not describe it.
const MISFIT_DB: f64 = 0.87;
/// A μ that stays this near 1, or within three uncertainties of it, is 1.
const NOT_MAGNETIC: f64 = 0.05;

struct Permittivities(Vec<(f64, Relative)>);

impl Evidence for Permittivities {
    fn frequencies_hz(&self) -> impl ExactSizeIterator<Item = f64> {
        self.0.iter().map(|&(frequency_hz, _)| frequency_hz)
    }

    fn count_residuals(&self) -> usize {
        2 * self.0.len()
    }

    /// The misfits of ε′ and then of ε″, each as a share of |ε|.
    fn misfit(&self, permittivity: impl Fn(f64) -> Option<Relative>, residuals: &mut [f64]) {
        let (reals, losses) = residuals.split_at_mut(self.0.len());
        for ((&(frequency_hz, measured), real), loss) in self.0.iter().zip(reals).zip(losses) {
            let fitted =
                permittivity(frequency_hz).unwrap_or(Relative { real: f64::NAN, loss: f64::NAN });
            let scale = DB_PER_NEPER / measured.complex().norm_sqr().sqrt();
            *real = scale * (fitted.real - measured.real);
            *loss = scale * (fitted.loss - measured.loss);
        }
    }
}

impl MeasuredMaterial {
    /// Fits a dispersion law to ε. If the material is magnetic, the result keeps the measured μ, and so its band.
    ///
    /// ```
    /// use emishield::io::Export;
    /// use emishield::measurement::Law;
    ///
    /// // ε″ = σ/(ωε₀) for 1 S/m.
    /// let measured = Export::parse("f (GHz),e',e''\n1,5,17.975\n2,5,8.988\n4,5,4.494\n")?.material()?;
    /// let fitted = measured.fit(Law::Conductive)?;
    /// approx::assert_abs_diff_eq!(fitted.parameters()[1].value, 1.0, epsilon = 1e-4);
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn fit(&self, law: Law) -> Result<Material> {
        let evidence = Permittivities(
            self.determined()
                .filter(|&(hz, _)| hz > 0.0)
                .map(|(hz, value)| (hz, value.permittivity))
                .collect(),
        );
        let problem = Problem::new(law, &evidence)?;
        let (_, middle) = evidence.0[evidence.0.len() / 2];
        let guess = Relative { real: middle.real.max(1.1), loss: middle.loss.max(1e-3) };
        // A relaxation may lie anywhere in the band, or beyond it.
        let from_start = |step: usize| {
            problem
                .descend(problem.start(guess, problem.middle_hz * 4f64.powi(step as i32 - 3)), 200)
        };
        let minima = ranked(parallel::map(7, from_start));
        let mut material = problem.conclude(&minima)?.material;
        material.rms_db = (minima[0].cost / evidence.0.len() as f64).sqrt();
        if material.rms_db > MISFIT_DB {
            material.doubts.push(format!(
                "the law misses ε by {}%",
                text::statistic(100.0 * material.rms_db / DB_PER_NEPER)
            ));
        }
        material.magnetic = self.is_magnetic().then(|| self.clone());
        Ok(material)
    }

    /// Whether μ is clearly not 1 at a tenth of the points or more.
    fn is_magnetic(&self) -> bool {
        let magnetic = self.points().iter().filter(|point| {
            let uncertainty =
                point.uncertainty.map_or(0.0, |own| own.permeability.complex().norm());
            point.value.is_ok_and(|value| {
                (value.permeability.complex() - 1.0).norm() > NOT_MAGNETIC.max(3.0 * uncertainty)
            })
        });
        10 * magnetic.count() >= self.determined().count()
    }
}
