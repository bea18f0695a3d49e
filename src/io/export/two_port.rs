//! From an export's curves to complex S-parameters, with the holder that its header describes.

use std::path::Path;

use super::Export;
use super::trace::Trace;
use crate::Result;
use crate::dataset::Unit;
use crate::error::error;
use crate::io::heading::words;
use crate::io::{Form, Parameter};
use crate::measurement::{Geometry, Phasor, Scattering, TwoPort};
use crate::physics::Fixture;
use crate::util::text;

impl TwoPort {
    /// Reads an analyser's file: [`Export::read`], then [`Export::two_port`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Export::read(path)?.two_port()
    }
}

impl Export {
    /// The complex S-parameters of the one transmission. It takes the reflection at the source port
    /// too, and both with their phases. Those from the other port are added if they were measured.
    pub fn two_port(&self) -> Result<TwoPort> {
        self.naming(|| {
            let forward = self.only(self.transmissions(Parameter::is_transmission)?)?;
            let Some(Parameter::Scattering { to_port, from_port }) = self.curves[forward].parameter else {
                unreachable!("only S-parameters were looked for")
            };
            let levels = [(from_port, from_port), (from_port, to_port), (to_port, to_port)].map(|(to, from)| self.level_beside(forward, Parameter::s(to, from)));
            let [reflection, reverse, far_reflection] = levels.map(|level| level.map(|level| self.trace(level)).transpose());
            let reflection = reflection?;
            let through = self.measured_transmission(forward, reflection.as_ref())?;
            let lacks = |to_port| {
                error!(InvalidData, "the file lacks the magnitude or the phase of {}; save all four S-parameters, as a Touchstone file", Parameter::s(to_port, from_port))
            };
            let s21 = phasors(&through).ok_or_else(|| lacks(to_port))?;
            // A matched specimen's reflections are all 0, and then none is a filler.
            let reverse = reverse?.filter(|trace| !trace.is_filler());
            let is_measured = |trace: &Trace| !trace.is_filler() || (reverse.is_some() && trace.gains_db[0] == f64::NEG_INFINITY);
            let s11 = reflection.filter(is_measured).as_ref().and_then(phasors).ok_or_else(|| lacks(from_port))?;
            let s22 = far_reflection?.filter(is_measured).as_ref().and_then(phasors);
            let s12 = reverse.as_ref().and_then(phasors);
            let uncertainties = levels[0].and_then(|level| self.uncertainties(level, &s11)).zip(self.uncertainties(forward, &s21));

            let point = |(point, &frequency_hz): (usize, &f64)| Scattering {
                s12: s12.as_ref().map(|values| values[point]),
                s22: s22.as_ref().map(|values| values[point]),
                uncertainties: uncertainties.as_ref().map(|(of_s11, of_s21)| [of_s11[point], of_s21[point]]),
                ..Scattering::forward(frequency_hz, s11[point], s21[point])
            };
            let mut two_port = TwoPort::new(self.curves[forward].frequencies_hz.iter().enumerate().map(point))?;
            two_port.geometry = geometry(&self.titles)?;
            Ok(two_port)
        })
    }

    /// The fixture that the file's header states, if any.
    ///
    /// ```
    /// use emishield::io::Export;
    ///
    /// let export = Export::parse("Cutoff = 6.557 GHz\nFreq (GHz),S21 (dB)\n9,-12\n")?;
    /// assert_eq!(export.fixture()?.unwrap().to_string(), "a WR-90 waveguide");
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn fixture(&self) -> Result<Option<Fixture>> {
        self.naming(|| Ok(geometry(&self.titles)?.fixture))
    }

    /// The root mean square of the uncertainties that the file gives for the two parts of a parameter.
    fn uncertainties(&self, level: usize, values: &[Phasor]) -> Option<Vec<f64>> {
        let &[first, second] =
            self.kin(level, self.curves[level].parameter, Some(Form::Uncertainty))
        else {
            return None;
        };
        let distances = |position: usize| {
            let curve = &self.curves[position];
            let share = match curve.unit() {
                Some("deg") => Some(1f64.to_radians()),
                Some("rad") => Some(1.0),
                Some("dB") => Some(std::f64::consts::LN_10 / 20.0),
                _ => None,
            };
            let own = curve.values().ok().filter(|own| own.len() == values.len())?;
            Some(own.iter().zip(values).map(move |(own, value)| {
                own * share.map_or(1.0, |share| share * value.real.hypot(value.imaginary))
            }))
        };
        Some(
            distances(first)?
                .zip(distances(second)?)
                .map(|(a, b)| a.hypot(b) / std::f64::consts::SQRT_2)
                .collect(),
        )
    }
}

fn phasors(trace: &Trace) -> Option<Vec<Phasor>> {
    let polar =
        |(gain_db, &phase_deg): (&f64, &f64)| Phasor::polar(10f64.powf(gain_db / 20.0), phase_deg);
    Some(trace.gains_db.iter().zip(trace.phases_deg.as_ref()?).map(polar).collect())
}

/// From lines such as `Sample thickness = 2.0e-3 meters` and `Sample Holder Length: 99.7 mm`.
fn geometry(titles: &[String]) -> Result<Geometry> {
    let mut geometry = Geometry::default();
    for line in titles {
        let Some((key, value)) = line.split_once(['=', ':']) else { continue };
        let key = key.to_lowercase();
        let stated = |base: &str| {
            let value = value.trim_matches([' ', '\t', ',', ';']);
            let number = value.trim_end_matches(|c: char| !c.is_ascii_digit());
            let conversion = Unit::conversion(value[number.len()..].trim(), base);
            Some(conversion?.apply(number.replace(',', ".").parse().ok()?))
        };
        let is_telling = |word: &&str| !["sample", "specimen", "to", "frequency"].contains(word);
        match words(&key).into_iter().filter(is_telling).collect::<Vec<_>>()[..] {
            ["thickness"] => geometry.thickness_m = stated("m").filter(|&metres| metres > 0.0),
            ["holder", "length"] => geometry.holder_m = stated("m").filter(|&metres| metres > 0.0),
            ["distance"] => geometry.offset_m = stated("m"),
            ["holder", "fco"] | ["cutoff"] | ["holder", "cutoff"] => {
                let cutoff_hz = stated("Hz").ok_or_else(|| {
                    error!(InvalidData, "{} gives no frequency with its unit", text::quoted(line))
                })?;
                geometry.fixture = Some(if cutoff_hz > 0.0 {
                    Fixture::Waveguide { cutoff_hz }
                } else {
                    Fixture::Coaxial
                });
            }
            ["holder", "type"] if value.to_lowercase().contains("coax") => {
                geometry.fixture = Some(Fixture::Coaxial)
            }
            _ => {}
        }
    }
    Ok(geometry)
}
