//! One slab, sheet or mesh.

use std::sync::Arc;

use num_complex::Complex64;

use super::wave::{DB_PER_NEPER, Incidence, Wave, exp_minus_one};
use super::{Element, Mesh, Permittivity, SchelkunoffSplit, finite, not_negative};
use crate::Result;
use crate::error::{ensure, error};

/// A slab, a resistive sheet or a wire mesh. Its values are checked when it is used.
///
/// ```
/// use emishield::physics::{Conductive, Layer};
///
/// let foil = Layer::slab(10e-6, Conductive::COPPER);
/// let terms = foil.schelkunoff(1e6)?;
/// approx::assert_abs_diff_eq!(terms.multiple_reflection_db, -8.6854, epsilon = 5e-5);
/// approx::assert_abs_diff_eq!(foil.skin_depth_m(1e6)?, 66.1e-6, epsilon = 0.05e-6);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Layer(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Slab {
        thickness_m: f64,
        permittivity: Arc<dyn Permittivity>,
        /// `None` for the material's own.
        permeability: Option<Arc<dyn Permittivity>>,
    },
    Sheet {
        resistance_ohm: f64,
    },
    Mesh(Mesh),
}

impl Layer {
    /// A slab of a material, with its own μ if it has one. With [`Relative::VACUUM`](super::Relative::VACUUM), an air gap.
    pub fn slab(thickness_m: f64, permittivity: impl Permittivity + 'static) -> Self {
        Self(Kind::Slab { thickness_m, permittivity: Arc::new(permittivity), permeability: None })
    }

    /// A slab with a relative permeability, which takes the same forms as a permittivity.
    pub fn magnetic_slab(
        thickness_m: f64,
        permittivity: impl Permittivity + 'static,
        permeability: impl Permittivity + 'static,
    ) -> Self {
        Self(Kind::Slab {
            thickness_m,
            permittivity: Arc::new(permittivity),
            permeability: Some(Arc::new(permeability)),
        })
    }

    /// A sheet much thinner than its skin depth, such as a metallised fabric, in ohms per square.
    pub fn sheet(resistance_ohm: f64) -> Self {
        Self(Kind::Sheet { resistance_ohm })
    }

    /// A square mesh of round wires that are bonded where they cross. An infinite conductivity gives perfect wires.
    /// It declines a radius over a tenth of the pitch, and a pitch over half the wavelength in the slabs beside it.
    ///
    /// ```
    /// use emishield::physics::{Itu, Layer, Stack};
    ///
    /// let mesh = |pitch_m| Layer::mesh(pitch_m, 0.25e-3, 5.8e7);
    /// approx::assert_abs_diff_eq!(Stack::new([mesh(0.01)]).se_db(2.4e9)?, 10.91, epsilon = 0.01);
    /// assert!(Stack::new([Layer::slab(0.1, Itu::CONCRETE), mesh(0.15)]).se_db(1e9).is_err());
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn mesh(pitch_m: f64, radius_m: f64, conductivity_s_per_m: f64) -> Self {
        Self(Kind::Mesh(Mesh { pitch_m, radius_m, conductivity_s_per_m }))
    }

    /// The depth in which a slab's field falls by e. Fails for one without loss.
    pub fn skin_depth_m(&self, frequency_hz: f64) -> Result<f64> {
        let wave = Wave::new(frequency_hz, Incidence::Normal)?;
        let (_, permittivity, permeability) = self.slab_at(frequency_hz)?;
        finite(1.0 / wave.propagation(permittivity, permeability).re)
            .map_err(|_| error!(Numerical, "a material without loss has no skin depth"))
    }

    /// The exact terms of cement Eqs. 3 to 6, for a slab alone at normal incidence.
    pub fn schelkunoff(&self, frequency_hz: f64) -> Result<SchelkunoffSplit> {
        let wave = Wave::new(frequency_hz, Incidence::Normal)?;
        let (thickness_m, permittivity, permeability) = self.slab_at(frequency_hz)?;
        let propagation = wave.propagation(permittivity, permeability);
        let impedance =
            permeability * wave.propagation(Complex64::ONE, Complex64::ONE) / propagation;
        // 1 - Γ², and then 1 - Γ²·e^(-2γt) as a sum that does not cancel.
        let crossing = 4.0 * impedance / (1.0 + impedance).powi(2);
        let echoes = crossing - (1.0 - crossing) * exp_minus_one(-2.0 * thickness_m * propagation);
        let [reflection_db, absorption_db, multiple_reflection_db] =
            [-crossing.norm().ln(), thickness_m * propagation.re, echoes.norm().ln()]
                .map(|nepers| DB_PER_NEPER * nepers);
        Ok(SchelkunoffSplit {
            se_db: finite(reflection_db + absorption_db + multiple_reflection_db)?,
            reflection_db,
            absorption_db,
            multiple_reflection_db,
        })
    }

    pub(crate) fn element(&self, frequency_hz: f64) -> Result<Element> {
        match self.0 {
            Kind::Sheet { resistance_ohm } => Ok(Element::Sheet { resistance_ohm }),
            Kind::Mesh(mesh) => Ok(Element::Mesh(mesh)),
            Kind::Slab { .. } => {
                let (thickness_m, permittivity, permeability) = self.slab_at(frequency_hz)?;
                Ok(Element::Slab { thickness_m, permittivity, permeability })
            }
        }
    }

    /// A slab of its material at another thickness.
    pub(crate) fn with_thickness_at(&self, thickness_m: f64, frequency_hz: f64) -> Result<Element> {
        let (_, permittivity, permeability) = self.slab_at(frequency_hz)?;
        Ok(Element::Slab {
            thickness_m: not_negative(thickness_m, "the thickness")?,
            permittivity,
            permeability,
        })
    }

    pub(super) fn slab_at(&self, frequency_hz: f64) -> Result<(f64, Complex64, Complex64)> {
        let Kind::Slab { thickness_m, permittivity, permeability } = &self.0 else {
            return Err(error!(
                Unsupported,
                "a sheet or a mesh has no thickness or material; use a slab"
            ));
        };
        let epsilon = permittivity.at(frequency_hz)?.checked("permittivity")?;
        let mu = match permeability {
            Some(given) => {
                ensure!(
                    given.permeability_at(frequency_hz)? == super::Relative::VACUUM,
                    InvalidSetting,
                    "the permeability was given as a whole material; `Layer::slab` takes its ε and μ"
                );
                given.at(frequency_hz)?
            }
            None => permittivity.permeability_at(frequency_hz)?,
        }
        .checked("permeability")?;
        ensure!(
            epsilon.is_passive_with(mu),
            InvalidData,
            "losses of ε″ = {} and μ″ = {} are gain; write ε′ - jε″ with ε″ of 0 or more",
            epsilon.loss,
            mu.loss
        );
        Ok((not_negative(*thickness_m, "the thickness")?, epsilon.complex(), mu.complex()))
    }
}
