//! A permittivity that was fitted to a sweep.

use std::fmt;

use super::Law;
use crate::Result;
use crate::error::ensure;
use crate::measurement::MeasuredMaterial;
use crate::physics::{Permittivity, Relative};
use crate::util::text;

/// A fitted material, and how well the sweep determined it.
///
/// As a [`Permittivity`] it declines outside the sweep's band, and if it is not determined;
/// [`Self::extrapolating`] lifts both.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "Unchecked")]
#[non_exhaustive]
pub struct Material {
    pub(super) law: Law,
    pub(super) parameters: Vec<Parameter>,
    /// The root mean square misfit of SE or, in a fit to a measured material, of ε, where 1% is 0.087 dB.
    pub rms_db: f64,
    /// The least and the greatest frequency of the sweep.
    pub band_hz: [f64; 2],
    /// Why the sweep does not determine the parameters, if it does not.
    pub doubts: Vec<String>,
    pub(super) extrapolates: bool,
    /// What gives μ, if that is not 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) magnetic: Option<MeasuredMaterial>,
}

/// One fitted parameter.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name, as [`Law`] lists it.
    pub name: &'static str,
    /// Its value.
    pub value: f64,
    /// Its standard error, widened for misfit that is smooth in frequency. It leaves out any
    /// error in the thickness. `None` if the sweep says nothing of the parameter.
    pub standard_error: Option<f64>,
}

/// A [`Material`] as it is read, before its checks.
#[derive(serde::Deserialize)]
struct Unchecked {
    law: Law,
    parameters: Vec<UncheckedParameter>,
    rms_db: f64,
    band_hz: [f64; 2],
    doubts: Vec<String>,
    extrapolates: bool,
    magnetic: Option<MeasuredMaterial>,
}

#[derive(serde::Deserialize)]
struct UncheckedParameter {
    name: String,
    value: f64,
    standard_error: Option<f64>,
}

impl TryFrom<Unchecked> for Material {
    type Error = crate::Error;

    fn try_from(
        Unchecked { law, parameters, rms_db, band_hz, doubts, extrapolates, magnetic }: Unchecked,
    ) -> Result<Self> {
        let names: Vec<_> = law.parameters().into_iter().map(|(name, _)| name).collect();
        ensure!(
            parameters.iter().map(|parameter| &parameter.name).eq(&names),
            InvalidData,
            "this law's parameters are {}",
            text::names(&names)
        );
        ensure!(
            band_hz[0] > 0.0 && band_hz[0] <= band_hz[1],
            InvalidData,
            "the band must rise from above 0 Hz"
        );
        law.at(
            &parameters.iter().map(|parameter| parameter.value).collect::<Vec<_>>(),
            band_hz[0],
        )?;
        let named = names.into_iter().zip(parameters).map(|(name, own)| Parameter {
            name,
            value: own.value,
            standard_error: own.standard_error,
        });
        Ok(Self {
            law,
            parameters: named.collect(),
            rms_db,
            band_hz,
            doubts,
            extrapolates,
            magnetic,
        })
    }
}

impl Material {
    /// The parameters, in the order that [`Law`] lists them.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Whether each standard error is under 20% of its parameter, and no other material, magnetic or not, fits as well.
    pub fn is_determined(&self) -> bool {
        self.doubts.is_empty()
    }

    /// The same material, answering outside its band and whether or not it is determined.
    #[must_use]
    pub fn extrapolating(self) -> Self {
        Self { extrapolates: true, ..self }
    }
}

impl Permittivity for Material {
    fn at(&self, frequency_hz: f64) -> Result<Relative> {
        let [least, greatest] = self.band_hz;
        if !self.extrapolates {
            ensure!(
                self.is_determined(),
                Declined,
                "the material is not determined: {}; `extrapolating` uses it all the same",
                self.doubts.join("; ")
            );
            ensure!(
                frequency_hz >= least && frequency_hz <= greatest,
                Declined,
                "{frequency_hz:e} Hz is outside the fitted band of {least:e} to {greatest:e} Hz; `extrapolating` goes past it"
            );
        }
        let values: [f64; 4] = std::array::from_fn(|i| {
            self.parameters.get(i).map_or(0.0, |parameter| parameter.value)
        });
        self.law.at(&values, frequency_hz)
    }

    fn permeability_at(&self, frequency_hz: f64) -> Result<Relative> {
        self.magnetic
            .as_ref()
            .map_or(Ok(Relative::VACUUM), |measured| measured.permeability_at(frequency_hz))
    }
}

impl fmt::Display for Material {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [least, greatest, rms] =
            [self.band_hz[0] / 1e9, self.band_hz[1] / 1e9, self.rms_db].map(text::statistic);
        writeln!(
            f,
            "{:?} permittivity from {least} to {greatest} GHz, with a misfit of {rms} dB rms",
            self.law
        )?;
        let rows = self.parameters.iter().map(|p| {
            [p.name.to_owned(), text::statistic(p.value), text::statistic(p.standard_error)]
        });
        text::table(f, ["parameter", "value", "std. error"], rows)?;
        if !self.is_determined() {
            writeln!(
                f,
                "Not determined: {}. Another law may suit it, or it may take S11, a wider band or a thicker specimen.",
                self.doubts.join("; ")
            )?;
        }
        Ok(())
    }
}
