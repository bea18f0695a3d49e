//! What every structure is fitted to, and how its parameters become a draw.

use super::prior::{Prior, SOURCES};
use super::readings::Readings;
use super::scales::{MIX, POINT, SPECIMEN, Variances};
use super::structure::Structure;
use crate::numeric::kernel::Eight;
use crate::slab::draws::Draw;
use crate::slab::properties::*;
use crate::slab::terms::Shape;

/// A prior and some readings.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub(super) prior: &'a Prior,
    pub(super) centres: &'a Centres,
    pub(super) data: &'a Readings,
}

/// The means of the priors. Those that the data places are the same for every structure.
pub(super) struct Centres {
    pub(super) properties: Properties,
    pub(super) leak_db: f64,
}

/// One value of a structure's parameters.
pub(super) struct Parameters<'a> {
    pub(super) structure: &'a Structure,
    pub(super) law: &'a [f64],
    pub(super) variances: &'a Variances,
    pub(super) weights: &'a [f64],
}

impl Problem<'_> {
    /// The number of a structure's weights.
    pub(super) fn weights(&self, structure: &Structure) -> usize {
        match structure.relaxation {
            Relaxation::None => self.prior.without_relaxation,
            Relaxation::Dielectric | Relaxation::Magnetic => self.prior.properties.len(),
        }
    }

    fn physics(&self, structure: &Structure) -> Physics {
        let ceiling_db = structure.has_leak.then_some(self.centres.leak_db);
        Physics { relaxation: structure.relaxation, ceiling_db, is_sheet: structure.is_sheet }
    }

    pub(super) fn conditions(&self, structure: &Structure) -> Conditions {
        Conditions::of(&[self.physics(structure)])
    }

    /// What a structure's law of conduction adds to each batch's ln σ.
    pub(super) fn law(&self, structure: &Structure, parameters: &[f64]) -> Vec<Eight> {
        self.data.log_conductivities(structure.law.at(self.prior, parameters))
    }

    /// The variance of a property among sources.
    pub(super) fn among_sources(&self, variances: &Variances, property: usize) -> f64 {
        let family = SOURCES.iter().position(|&(of, _)| of == property);
        let family = family.filter(|_| self.prior.sources > 0);
        family.map_or(0.0, |family| variances.of_weights()[family * self.prior.sources])
    }

    /// The variance of a property among new specimens, each from a new batch and a new source.
    fn among_new_specimens(&self, variances: &Variances, property: usize) -> f64 {
        f64::from(self.data.has_replicates) * variances.0[MIX + property]
            + variances.0[SPECIMEN + property]
            + self.among_sources(variances, property)
    }

    /// A new specimen whose ln σ and ln(ε′ - 1) depart from its mix's by so many standard deviations.
    pub(super) fn draw(&self, parameters: &Parameters<'_>, departures: [f64; 2]) -> Draw {
        let Parameters { structure, law, variances, weights } = *parameters;
        let variance = |property| self.among_new_specimens(variances, property);
        let mut constants = self.centres.properties;
        for (property, departure) in [CONDUCTIVITY, PERMITTIVITY].into_iter().zip(departures) {
            constants[property] += departure * variance(property).sqrt();
        }
        let weights = weights[self.prior.source_weights()..].iter().chain(std::iter::repeat(&0.0));
        let weights = self.prior.layout.terms.terms.iter().zip(weights).map(|(term, weight)| {
            let constant = if term.shape == Shape::Constant {
                std::mem::take(&mut constants[term.property])
            } else {
                0.0
            };
            // Six decimals are far below any scatter, and halve the model file.
            ((weight + constant) * 1e6).round() / 1e6
        });
        Draw {
            conduction: structure.law.at(self.prior, law),
            physics: self.physics(structure),
            weights: weights.collect(),
            flat_variance: variance(OFFSET) + variances.0[POINT],
            relative_variance: variances.0[POINT + 1],
            ripple_variance: variance(RIPPLE),
        }
    }
}
