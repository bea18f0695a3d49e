//! The permittivity laws that can be fitted, as functions of a list of parameters.

use std::f64::consts::TAU;

use crate::Result;
use crate::physics::{ColeCole, Conductive, Jonscher, Permittivity, Relative, conduction_loss};

/// The form of permittivity to fit. Each lists the names of its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Law {
    /// [`Relative`]: `real` and `loss`.
    Constant,
    /// [`Conductive`]: `permittivity` and `conductivity_s_per_m`.
    Conductive,
    /// [`Debye`](crate::physics::Debye) without conduction: `high_frequency`, `strength` and `relaxation_time_s`.
    Debye,
    /// The same, and `conductivity_s_per_m`.
    ConductiveDebye,
    /// [`ColeCole`] without conduction: Debye's three, and `exponent`.
    ColeCole,
    /// [`Jonscher`] with a reference of 1 GHz: `high_frequency`, `susceptibility` and `exponent`.
    Jonscher,
}

/// What a parameter is, which sets its range and the size below which it does not matter.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// At least 1.
    Real,
    /// An addition to ε′ or ε″.
    Addition,
    Conductivity,
    Time,
    /// Between 0 and 1.
    Exponent,
}

impl Role {
    /// The value for any number that the optimiser tries.
    pub(super) fn value(self, free: f64) -> f64 {
        match self {
            Self::Real => 1.0 + free.exp(),
            Self::Exponent => 1.0 / (1.0 + (-free.clamp(-30.0, 30.0)).exp()),
            _ => free.exp(),
        }
    }

    /// The number to start from, for a material near `guess` at `frequency_hz`.
    pub(super) fn start(self, guess: Relative, frequency_hz: f64) -> f64 {
        match self {
            Self::Real => (guess.real - 1.0).ln(),
            Self::Addition => guess.loss.ln(),
            Self::Conductivity => (guess.loss / conduction_loss(1.0, frequency_hz)).ln(),
            Self::Time => -(TAU * frequency_hz).ln(),
            Self::Exponent => 0.5,
        }
    }

    /// The size below which the parameter barely changes a material whose ε′ is `real`.
    pub(super) fn negligible(self, real: f64, frequency_hz: f64) -> f64 {
        match self {
            Self::Addition => 0.1 * real,
            Self::Conductivity => 0.1 * real / conduction_loss(1.0, frequency_hz),
            _ => 0.0,
        }
    }
}

impl Law {
    pub(super) fn parameters(self) -> Vec<(&'static str, Role)> {
        let debye = [
            ("high_frequency", Role::Real),
            ("strength", Role::Addition),
            ("relaxation_time_s", Role::Time),
        ];
        let conductivity = ("conductivity_s_per_m", Role::Conductivity);
        let exponent = ("exponent", Role::Exponent);
        match self {
            Self::Constant => vec![("real", Role::Real), ("loss", Role::Addition)],
            Self::Conductive => vec![("permittivity", Role::Real), conductivity],
            Self::Debye => debye.to_vec(),
            Self::ConductiveDebye => [&debye[..], &[conductivity]].concat(),
            Self::ColeCole => [&debye[..], &[exponent]].concat(),
            Self::Jonscher => vec![debye[0], ("susceptibility", Role::Addition), exponent],
        }
    }

    pub(super) fn at(self, p: &[f64], frequency_hz: f64) -> Result<Relative> {
        let relaxing = |exponent, conductivity_s_per_m| ColeCole {
            high_frequency: p[0],
            strength: p[1],
            relaxation_time_s: p[2],
            exponent,
            conductivity_s_per_m,
        };
        match self {
            Self::Constant => Relative { real: p[0], loss: p[1] }.at(frequency_hz),
            Self::Conductive => {
                Conductive { permittivity: p[0], conductivity_s_per_m: p[1] }.at(frequency_hz)
            }
            Self::Debye => relaxing(1.0, 0.0).at(frequency_hz),
            Self::ConductiveDebye => relaxing(1.0, p[3]).at(frequency_hz),
            Self::ColeCole => relaxing(p[3], 0.0).at(frequency_hz),
            Self::Jonscher => Jonscher {
                high_frequency: p[0],
                susceptibility: p[1],
                exponent: p[2],
                reference_hz: 1e9,
            }
            .at(frequency_hz),
        }
    }
}
