//! One value of everything that a chain does not know.

use super::laws::Normals;
use super::linearized::Noise;
use super::prior::{Prior, SOURCES};
use super::readings::Readings;
use crate::numeric::kernel::{Eight, vectorized};
use crate::slab::conduction::Conductions;
use crate::slab::draws::Draw;
use crate::slab::properties::*;
use crate::slab::terms::Shape;

/// Where a chain is.
#[derive(Clone)]
pub(super) struct State {
    /// The means of the priors of the properties' constants.
    pub(super) centres: Properties,
    /// Standard normal values that stand for the law of conduction.
    pub(super) conduction: Normals,
    pub(super) ceiling_db: Option<f64>,
    /// The standard deviation of each family of weights.
    pub(super) sizes: Vec<f64>,
    pub(super) noise: Noise,
    /// The mean of the weights, given all the rest.
    pub(super) mean: Vec<f64>,
    pub(super) evidence: f64,
}

impl State {
    fn physics(&self, prior: &Prior) -> Physics {
        Physics { relaxation: prior.relaxation, ceiling_db: self.ceiling_db }
    }

    pub(super) fn conditions(&self, prior: &Prior) -> Conditions {
        Conditions::of(&[self.physics(prior)])
    }

    /// What the law of conduction adds to each batch's ln σ.
    pub(super) fn law(&self, prior: &Prior, data: &Readings) -> Vec<Eight> {
        let law = Conductions::of(&[prior.laws.at(self.conduction)]);
        data.batches
            .iter()
            .map(|own| law.log_conductivities(|lane, input| own.inputs[input][lane]))
            .collect()
    }

    /// Each batch's properties, for some weights.
    pub(super) fn mixes(&self, prior: &Prior, data: &Readings, weights: &[f64]) -> Vec<Materials> {
        let mut mixes = vec![self.centres.map(Eight::all); data.batches.len()];
        for (mix, law) in mixes.iter_mut().zip(self.law(prior, data)) {
            mix[CONDUCTIVITY] += law;
        }
        vectorized(
            #[inline(always)]
            || {
                for (place, (&weight, &property)) in
                    weights.iter().zip(&prior.properties).enumerate()
                {
                    for (mix, &value) in mixes.iter_mut().zip(data.values(place)) {
                        mix[property] += value * weight;
                    }
                }
            },
        );
        mixes
    }

    /// The variance of a property among sources. Their families of weights are the last.
    pub(super) fn source_variance(&self, prior: &Prior, property: usize) -> f64 {
        let sizes = &self.sizes[self.sizes.len() - SOURCES.len()..];
        let own =
            SOURCES.iter().zip(sizes).find(|((own, _), _)| *own == property && prior.sources() > 0);
        own.map_or(0.0, |(_, size)| size * size)
    }

    /// The mean of the weights as a draw, with no scatter in the material.
    pub(super) fn mean_draw(&self, prior: &Prior) -> Draw {
        self.draw(prior, &self.mean, [0.0; 2])
    }

    /// `departures` are those of a new specimen's ln σ and ln(ε′ - 1).
    pub(super) fn draw(&self, prior: &Prior, weights: &[f64], departures: [f64; 2]) -> Draw {
        let mut constants = self.centres;
        constants[CONDUCTIVITY] += departures[0];
        constants[PERMITTIVITY] += departures[1];
        let weights = prior.layout.terms.terms.iter().zip(weights).map(|(term, weight)| {
            let constant = if term.shape == Shape::Constant {
                std::mem::take(&mut constants[term.property])
            } else {
                0.0
            };
            // Six decimals are far below any scatter, and halve the model file.
            ((weight + constant) * 1e6).round() / 1e6
        });
        Draw {
            conduction: prior.laws.at(self.conduction),
            physics: self.physics(prior),
            weights: weights.collect(),
            flat_variance: self.variance(prior, OFFSET) + self.noise.point_db.powi(2),
            relative_variance: self.noise.point_share.powi(2),
            ripple_variance: self.variance(prior, RIPPLE),
        }
    }

    /// The variance of a property among new specimens.
    pub(super) fn variance(&self, prior: &Prior, property: usize) -> f64 {
        self.noise.mix[property].powi(2)
            + self.noise.specimen[property].powi(2)
            + self.source_variance(prior, property)
    }
}
