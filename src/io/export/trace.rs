//! An S-parameter as magnitudes and phases, from whichever curves hold it.

use super::Export;
use crate::Result;
use crate::error::{ensure, error};
use crate::io::{Form, Parameter};
use crate::util::text;

/// What Keysight's analysers write in dB for a parameter that they did not measure.
const FILLER_DB: f64 = -200.0;

/// The forms that give a magnitude, the surest first. `None` is a form that the file leaves open.
const LEVEL_FORMS: [Option<Form>; 7] = [
    Some(Form::Decibels),
    Some(Form::Loss),
    Some(Form::Real),
    Some(Form::Magnitude),
    Some(Form::Power),
    Some(Form::Swr),
    None,
];

pub(super) struct Trace {
    /// 20·log of each magnitude.
    pub(super) gains_db: Vec<f64>,
    pub(super) phases_deg: Option<Vec<f64>>,
    /// What had to be assumed.
    pub(super) assumption: Option<String>,
}

impl Trace {
    /// Whether every point is the same, and is what an instrument writes for no measurement:
    /// zero, -200 dB or less, or 0 dB at 0°.
    pub(super) fn is_filler(&self) -> bool {
        let is_constant = |values: &[f64]| values.iter().all(|&value| value == values[0]);
        let phases_deg = self.phases_deg.as_deref().unwrap_or(&[0.0]);
        let is_unity = self.gains_db[0] == 0.0 && phases_deg[0] == 0.0;
        (self.gains_db[0] <= FILLER_DB + 1e-3 || is_unity)
            && is_constant(&self.gains_db)
            && is_constant(phases_deg)
    }
}

impl Export {
    /// Whether a curve gives its parameter's magnitude, and no other gives it in a surer form.
    pub(super) fn is_best_level(&self, position: usize) -> bool {
        let curve = &self.curves[position];
        let is_usable = |form: &Option<Form>| {
            let is_there = |form| !self.kin(position, curve.parameter, form).is_empty();
            is_there(*form) && (*form != Some(Form::Real) || is_there(Some(Form::Imaginary)))
        };
        LEVEL_FORMS.into_iter().find(is_usable) == Some(curve.form)
    }

    /// The curve that gives the magnitude of another parameter of the same measurement.
    pub(super) fn level_beside(&self, position: usize, parameter: Parameter) -> Option<usize> {
        let levels = LEVEL_FORMS
            .into_iter()
            .filter_map(|form| self.companion(position, Some(parameter), form));
        levels.into_iter().find(|&level| self.is_best_level(level))
    }

    pub(super) fn trace(&self, position: usize) -> Result<Trace> {
        let curve = &self.curves[position];
        let (name, values) = (text::quoted(curve.name()), curve.values()?);
        let in_db = |magnitude: f64| 20.0 * magnitude.log10();
        let each =
            |gain_db: &dyn Fn(f64) -> f64| values.iter().map(|&value| gain_db(value)).collect();
        let has_negatives = values.iter().any(|&value| value < 0.0);
        let mut trace = Trace {
            gains_db: Vec::new(),
            phases_deg: self.phases_deg(position)?,
            assumption: None,
        };
        match curve.form {
            Some(Form::Real) => {
                let imaginary = self.companion(position, curve.parameter, Some(Form::Imaginary));
                let imaginary = imaginary.ok_or_else(|| {
                    error!(InvalidData, "{name} has no imaginary part of its own")
                })?;
                let parts =
                    || Ok::<_, crate::Error>(values.iter().zip(self.curves[imaginary].values()?));
                trace.gains_db =
                    parts()?.map(|(real, &imaginary)| in_db(real.hypot(imaginary))).collect();
                trace.phases_deg = Some(
                    parts()?.map(|(&real, imaginary)| imaginary.atan2(real).to_degrees()).collect(),
                );
            }
            Some(Form::Decibels) => trace.gains_db = values.to_vec(),
            Some(Form::Power) if !has_negatives => {
                ensure!(
                    values.iter().all(|&value| value < 2.0),
                    InvalidData,
                    "{name} is no share of the power, as it passes 1; divide a percentage by 100"
                );
                trace.gains_db = each(&|share| in_db(share) / 2.0);
            }
            Some(Form::Swr) => {
                trace.gains_db = each(&|ratio| in_db(((ratio - 1.0) / (ratio + 1.0)).abs()))
            }
            Some(Form::Magnitude) if !has_negatives => trace.gains_db = each(&in_db),
            Some(Form::Loss) if values.iter().sum::<f64>() >= 0.0 => {
                trace.gains_db = each(&|loss_db| -loss_db)
            }
            Some(Form::Loss) => {
                trace.gains_db = values.to_vec();
                trace.assumption = Some(format!(
                    "{name} is negative, so it was taken for the S-parameter in dB, not for its loss"
                ));
            }
            _ => {
                // A passive specimen's S-parameter in dB is negative, but for noise, and no linear form is below -1.
                let could_be_db = values.iter().all(|&value| value < 1.0)
                    && (values.iter().any(|&value| value < -1.0)
                        || curve.form == Some(Form::Magnitude));
                ensure!(
                    could_be_db,
                    InvalidSetting,
                    "{name} does not say its form; set the parameter and its form, such as `S21 dB`, `S21 linear` or `S21 power`"
                );
                trace.gains_db = values.to_vec();
                trace.assumption =
                    Some(format!("{name} does not say its form, and dB was assumed"));
            }
        }
        Ok(trace)
    }

    /// `None` if there are none, or if nothing shows whether they are in degrees.
    fn phases_deg(&self, level: usize) -> Result<Option<Vec<f64>>> {
        let Some(phase) = self.companion(level, self.curves[level].parameter, Some(Form::Phase))
        else {
            return Ok(None);
        };
        let (phase, values) = (&self.curves[phase], self.curves[phase].values()?);
        let is_past_a_turn_in_radians =
            values.iter().any(|value| value.abs() > std::f64::consts::TAU);
        Ok(match phase.unit() {
            Some("rad") => Some(values.iter().map(|value| value.to_degrees()).collect()),
            unit => (unit == Some("deg") || is_past_a_turn_in_radians).then(|| values.to_vec()),
        })
    }
}
