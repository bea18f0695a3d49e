//! A layer at one frequency, and what it does to a wave there.

use num_complex::Complex64;

use super::mesh::Mesh;
use super::positive;
use super::wave::{Matrix, Wave};
use crate::Result;

#[derive(Clone, Copy)]
pub(crate) enum Element {
    Slab { thickness_m: f64, permittivity: Complex64, permeability: Complex64 },
    Sheet { resistance_ohm: f64 },
    Mesh(Mesh),
}

impl Element {
    /// The matrix of one of these elements, which lie in this order between two half-spaces of air.
    #[inline]
    pub(crate) fn matrix(elements: &[Self], place: usize, wave: &Wave) -> Result<Matrix> {
        Ok(match elements[place] {
            Self::Slab { thickness_m, permittivity, permeability } => {
                wave.slab(thickness_m, permittivity, permeability)
            }
            Self::Sheet { resistance_ohm } => {
                wave.sheet(positive(resistance_ohm, "the sheet resistance")?.into())
            }
            Self::Mesh(mesh) => {
                let before = elements[..place].iter().rev().find_map(Self::medium);
                let after = elements[place + 1..].iter().find_map(Self::medium);
                wave.sheet(
                    mesh.impedance(wave, [before, after].map(|medium| medium.unwrap_or(1.0)))?,
                )
            }
        })
    }

    /// The square of a slab's refractive index.
    fn medium(&self) -> Option<f64> {
        match *self {
            Self::Slab { thickness_m, permittivity, permeability } if thickness_m > 0.0 => {
                Some((permittivity * permeability).sqrt().re.powi(2).max(1.0))
            }
            _ => None,
        }
    }
}
