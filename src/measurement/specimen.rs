//! All that is known of one specimen, and what papers report of it.

use std::fmt;
use std::ops::RangeInclusive;

use super::{Extraction, MeasuredMaterial, Quantity, Spectrum, Sweep, TwoPort};
use crate::Result;
use crate::error::{ensure, error};
use crate::physics::positive;
use crate::util::text;

/// A named sweep, with whatever else is known: the material, the thickness and the density.
///
/// ```
/// use emishield::measurement::{Quantity, Specimen, Sweep};
///
/// let sweep = Sweep::from_magnitudes(&[8e9, 12e9], &[0.9, 0.9], &[0.1, 0.01])?;
/// let foam = Specimen::new("Foam", sweep).with_density_kg_per_m3(250.0);
///
/// let mean = |quantity| foam.spectrum(quantity)?.mean(8e9..=12e9);
/// approx::assert_abs_diff_eq!(mean(Quantity::SeReflection)?, 7.212, epsilon = 1e-3);
/// approx::assert_abs_diff_eq!(mean(Quantity::SpecificSe)?, 30.0 / 0.25, epsilon = 1e-9);
/// assert!(mean(Quantity::SkinDepth).is_err()); // that takes phases
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Specimen {
    name: String,
    sweep: Sweep,
    pub(crate) material: Result<MeasuredMaterial>,
    thickness_m: Option<f64>,
    density_kg_per_m3: Option<f64>,
}

impl Specimen {
    /// From a sweep alone.
    pub fn new(name: impl Into<String>, sweep: Sweep) -> Self {
        let material =
            Err(error!(Unsupported, "its material is not known; extract it from a two-port sweep"));
        Self { name: name.into(), sweep, material, thickness_m: None, density_kg_per_m3: None }
    }

    /// From a two-port sweep, with the material and the thickness of its extraction.
    pub fn extracted(
        name: impl Into<String>,
        sweep: &TwoPort,
        extraction: &Extraction,
    ) -> Result<Self> {
        let specimen = Self::new(name, sweep.sweep()?).with_material(extraction.extract(sweep)?);
        Ok(Self { thickness_m: extraction.geometry_for(sweep.geometry()).thickness_m, ..specimen })
    }

    /// Sets the material.
    pub fn with_material(self, material: MeasuredMaterial) -> Self {
        Self { material: Ok(material), ..self }
    }

    /// Sets the thickness.
    pub fn with_thickness_m(self, thickness_m: f64) -> Self {
        Self { thickness_m: Some(thickness_m), ..self }
    }

    /// Sets the density.
    pub fn with_density_kg_per_m3(self, density_kg_per_m3: f64) -> Self {
        Self { density_kg_per_m3: Some(density_kg_per_m3), ..self }
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The sweep.
    pub fn sweep(&self) -> &Sweep {
        &self.sweep
    }

    /// The material, or why there is none.
    pub fn material(&self) -> Result<&MeasuredMaterial> {
        self.material.as_ref().map_err(|error| self.named(error.clone()))
    }

    /// A quantity at each frequency where it is defined. The error says what it would take.
    pub fn spectrum(&self, quantity: Quantity) -> Result<Spectrum> {
        let spectrum = if quantity.is_of_material() {
            of_material(self.material()?, quantity)
        } else {
            self.of_sweep(quantity)
        };
        spectrum.map_err(|error| self.named(error))
    }

    /// The mean of every quantity that is known over a band, which the sweep must cover.
    pub fn band_means(&self, band_hz: RangeInclusive<f64>) -> Result<BandMeans> {
        self.spectrum(Quantity::SeTotal)?
            .mean(band_hz.clone())
            .map_err(|error| self.named(error))?;
        let mean =
            |quantity| Some((quantity, self.spectrum(quantity).ok()?.mean(band_hz.clone()).ok()?));
        Ok(BandMeans {
            name: self.name.clone(),
            band_hz: [*band_hz.start(), *band_hz.end()],
            means: Quantity::all().filter_map(mean).collect(),
        })
    }

    fn named(&self, error: crate::Error) -> crate::Error {
        error.at(format_args!("specimen {}", text::quoted(&self.name)))
    }

    fn of_sweep(&self, quantity: Quantity) -> Result<Spectrum> {
        let given = |value: Option<f64>, what: &str| {
            positive(value.ok_or_else(|| error!(InvalidSetting, "{quantity} needs {what}"))?, what)
        };
        let density_g_per_cm3 =
            || Ok::<_, crate::Error>(given(self.density_kg_per_m3, "the density")? / 1e3);
        let divisor = match quantity {
            Quantity::SpecificSe => density_g_per_cm3()?,
            Quantity::SpecificSePerThickness => {
                density_g_per_cm3()? * given(self.thickness_m, "the thickness")? * 1e2
            }
            _ => 1.0,
        };
        self.sweep.check_above_noise_floor()?;
        let points = self.sweep.points();
        ensure!(
            points[0].reflection.is_some() || quantity.of_point(&points[0]).is_some(),
            InvalidData,
            "{quantity} needs S11"
        );
        Spectrum::new(
            quantity,
            points.iter().map(|point| {
                (point.frequency_hz, quantity.of_point(point).map(|value| value / divisor))
            }),
        )
    }
}

fn of_material(material: &MeasuredMaterial, quantity: Quantity) -> Result<Spectrum> {
    if let (None, Err(reason)) = (material.determined().next(), material.points()[0].value) {
        return Err(error!(Declined, "its material was determined at no frequency ({reason})"));
    }
    Spectrum::new(
        quantity,
        material.determined().map(|(hz, value)| (hz, quantity.of_material(hz, value))),
    )
}

/// A specimen's means over a band. It prints as a table.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct BandMeans {
    /// The specimen's name.
    pub name: String,
    /// The band's ends.
    pub band_hz: [f64; 2],
    /// The quantities that are known over the whole band.
    pub means: Vec<(Quantity, f64)>,
}

impl BandMeans {
    /// One of the means.
    pub fn of(&self, quantity: Quantity) -> Option<f64> {
        self.means.iter().find(|(own, _)| *own == quantity).map(|&(_, mean)| mean)
    }
}

impl fmt::Display for BandMeans {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [least, greatest] = self.band_hz.map(|hz| text::number(hz / 1e9));
        let rows = self
            .means
            .iter()
            .map(|&(quantity, mean)| [quantity.to_string(), text::statistic(mean)]);
        text::table(f, [&self.name, &format!("mean, {least} to {greatest} GHz")], rows)
    }
}
