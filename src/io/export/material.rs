//! From an instrument's table of ε and μ to a material.

use std::io::Write;
use std::path::Path;

use super::Export;
use crate::Result;
use crate::error::{ensure, error};
use crate::io::{Form, Parameter};
use crate::measurement::{Constants, MaterialPoint, MeasuredMaterial, Undetermined};
use crate::physics::Relative;
use crate::util::text;

impl MeasuredMaterial {
    /// Reads a table of ε and μ: [`Export::read`], then [`Export::material`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Export::read(path)?.material()
    }

    /// Writes `frequency_hz`, `eps_real`, `eps_loss`, `mu_real`, `mu_loss`, the standard uncertainty
    /// of each, and `status`, which is `ok` or the reason that the point has no values.
    pub fn write_csv(&self, mut to: impl Write) -> Result<()> {
        writeln!(
            to,
            "frequency_hz,eps_real,eps_loss,mu_real,mu_loss,eps_real_sd,eps_loss_sd,mu_real_sd,mu_loss_sd,status"
        )?;
        let cells = |value: Option<Constants>| {
            let parts = |own: Constants| {
                [
                    own.permittivity.real,
                    own.permittivity.loss,
                    own.permeability.real,
                    own.permeability.loss,
                ]
            };
            value.map(|own| parts(own).map(text::exact)).unwrap_or_default().join(",")
        };
        for point in self.points() {
            let status = point.value.map_or_else(|reason| reason.to_string(), |_| "ok".to_owned());
            writeln!(
                to,
                "{},{},{},{status}",
                point.frequency_hz,
                cells(point.value.ok()),
                cells(point.uncertainty)
            )?;
        }
        Ok(to.flush()?)
    }
}

impl Export {
    /// The material in curves such as `e'`, `e''`, `u'` and `u''`, or `eps_real` and `eps_loss`. Without μ it is not magnetic.
    pub fn material(&self) -> Result<MeasuredMaterial> {
        self.naming(|| {
            let holds = |position: usize, parameter| (self.curves[position].parameter, self.curves[position].form) == (Some(parameter), Some(Form::Real));
            let all = 0..self.curves.len();
            let found = self.chosen(all.clone().filter(|&position| holds(position, Parameter::Permittivity)).collect())?;
            let [real] = found[..] else {
                let names = text::names(self.curves.iter().map(|curve| curve.name()));
                ensure!(!found.is_empty(), InvalidData, "none of {names} is ε′; name the columns e', e'', u' and u'', or extract them from S-parameters");
                return Err(error!(InvalidSetting, "there are {} materials, {}; choose the curve", found.len(), self.list(found)));
            };
            let permittivities = self.relative_values(real)?;
            let permeabilities = match self.companion(real, Some(Parameter::Permeability), Some(Form::Real)) {
                Some(real) => self.relative_values(real)?,
                None => {
                    let stray = self.curves.iter().find(|curve| curve.parameter == Some(Parameter::Permeability));
                    ensure!(stray.is_none(), InvalidData, "the file has μ, but no μ′ at the frequencies of ε′");
                    vec![Relative::VACUUM; permittivities.len()]
                }
            };
            let point = |(point, &frequency_hz): (usize, &f64)| MaterialPoint {
                frequency_hz,
                value: Ok(Constants { permittivity: permittivities[point], permeability: permeabilities[point] }),
                uncertainty: None,
            };
            let gap = |&frequency_hz: &f64| MaterialPoint { frequency_hz, value: Err(Undetermined::Missing), uncertainty: None };
            let curve = &self.curves[real];
            let points = curve.frequencies_hz.iter().enumerate().map(point).chain(curve.gaps_hz.iter().map(gap));
            MeasuredMaterial::of_points(points.collect(), Vec::new())
        })
    }

    /// A real part with its loss. An imaginary part has either sign, by its author's convention for time.
    fn relative_values(&self, real: usize) -> Result<Vec<Relative>> {
        let curve = &self.curves[real];
        let beside = |form| self.companion(real, curve.parameter, Some(form));
        let loss = beside(Form::Loss).or(beside(Form::Imaginary));
        let loss = &self.curves[loss.ok_or_else(|| {
            error!(
                InvalidData,
                "{} has no loss beside it at each of its frequencies",
                text::quoted(curve.name())
            )
        })?];
        let losses = loss.values()?;
        let sign = if loss.form == Some(Form::Imaginary) && losses.iter().sum::<f64>() < 0.0 {
            -1.0
        } else {
            1.0
        };
        Ok(curve
            .values()?
            .iter()
            .zip(losses)
            .map(|(&real, loss)| Relative { real, loss: sign * loss })
            .collect())
    }
}
