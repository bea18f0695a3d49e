//! From a mix to a material, and from a material to SE.
//!
//! The weights are those of the hidden neurons, each with its bias first, and then those of each
//! property: a bias, one for each feature, and one for each hidden neuron.

use num_complex::Complex64;

use crate::physics::conduction_loss;
use crate::physics::wave::Wave;

pub(super) const HIDDEN: usize = 3;
/// ln σ, ln(ε∞ - 1), ln Δε, ln(fᵣ/f₀) and d.
pub(super) const PROPERTIES: usize = 5;

/// What each property is when its weights are 0: a mortar, with a slight relaxation in the band.
const CENTRES: [f64; PROPERTIES] = [0.0, 1.8, 0.0, 0.0, 0.0];
/// The standard deviations that are expected of each property's bias, slopes and hidden weights.
const SPREADS: [[f64; 3]; PROPERTIES] =
    [[30.0, 3.0, 3.0], [1.5, 0.5, 0.3], [1.5, 0.3, 0.2], [1.5, 0.2, 0.1], [0.3, 0.05, 0.03]];

pub(super) fn count_weights(features: usize) -> usize {
    first_of(PROPERTIES, features)
}

/// The position of a property's bias.
pub(super) fn first_of(property: usize, features: usize) -> usize {
    HIDDEN * (1 + features) + property * (1 + features + HIDDEN)
}

/// The decay of each weight, for data whose errors are about `noise_db`.
pub(super) fn decay(features: usize, noise_db: f64) -> Vec<f64> {
    let of_property = |[bias, slope, hidden]: [f64; 3]| {
        [vec![bias], vec![slope; features], vec![hidden; HIDDEN]].concat()
    };
    let spreads = std::iter::repeat_n(0.5, first_of(0, features))
        .chain(SPREADS.into_iter().flat_map(of_property));
    spreads.map(|spread| (noise_db / spread).powi(2)).collect()
}

/// A thickness and a frequency.
#[derive(Clone, Copy)]
pub(super) struct Site {
    thickness_m: f64,
    frequency_hz: f64,
    /// f/f₀, and its logarithm.
    ratio: f64,
    log_ratio: f64,
}

impl Site {
    pub(super) fn new(thickness_m: f64, frequency_hz: f64, reference_hz: f64) -> Self {
        let ratio = frequency_hz / reference_hz;
        // A negative thickness would give a finite SE.
        Self {
            thickness_m: if thickness_m < 0.0 { f64::NAN } else { thickness_m },
            frequency_hz,
            ratio,
            log_ratio: ratio.ln(),
        }
    }

    pub(super) fn se_db(&self, permittivity: Complex64) -> f64 {
        Wave::normal(self.frequency_hz)
            .through_slab(self.thickness_m, permittivity, Complex64::ONE)
            .se_db()
    }
}

/// One mix's material.
#[derive(Clone, Copy)]
pub(super) struct Properties {
    hidden: [f64; HIDDEN],
    log_conductivity: f64,
    susceptibility: f64,
    strength: f64,
    /// f₀/fᵣ.
    slowness: f64,
    exponent: f64,
}

impl Properties {
    pub(super) fn of(weights: &[f64], features: &[f64]) -> Self {
        let dot = |weights: &[f64], values: &[f64]| {
            weights.iter().zip(values).map(|(weight, value)| weight * value).sum::<f64>()
        };
        let affine = |first: usize| weights[first] + dot(&weights[first + 1..], features);
        let hidden = std::array::from_fn(|neuron| affine(neuron * (1 + features.len())).tanh());
        let [log_conductivity, susceptibility, strength, relaxation, exponent] =
            std::array::from_fn(|property| {
                let first = first_of(property, features.len());
                CENTRES[property]
                    + affine(first)
                    + dot(&weights[first + 1 + features.len()..], &hidden)
            });
        Self {
            hidden,
            log_conductivity,
            susceptibility: susceptibility.exp(),
            strength: strength.exp(),
            slowness: (-relaxation).exp(),
            exponent,
        }
    }

    pub(super) fn permittivity(&self, site: &Site) -> Complex64 {
        self.with_slopes(site).0
    }

    /// The permittivity, and its derivative by each property.
    #[inline]
    pub(super) fn with_slopes(&self, site: &Site) -> (Complex64, [Complex64; PROPERTIES]) {
        let conductivity = (self.log_conductivity + self.exponent * site.log_ratio).exp();
        let conduction = Complex64::new(0.0, -conduction_loss(conductivity, site.frequency_hz));
        let response = Complex64::new(1.0, site.ratio * self.slowness).inv();
        let relaxation = self.strength * response;
        let slopes = [
            conduction,
            self.susceptibility.into(),
            relaxation,
            relaxation * (1.0 - response),
            conduction * site.log_ratio,
        ];
        (1.0 + self.susceptibility + relaxation + conduction, slopes)
    }

    /// Writes the derivative of each property by each weight, a property at a time.
    pub(super) fn jacobian(&self, weights: &[f64], features: &[f64], jacobian: &mut [f64]) {
        jacobian.fill(0.0);
        let inputs = || std::iter::once(&1.0).chain(features);
        for (property, row) in jacobian.chunks_exact_mut(weights.len()).enumerate() {
            let first = first_of(property, features.len());
            row[first..]
                .iter_mut()
                .zip(inputs().chain(&self.hidden))
                .for_each(|(slope, input)| *slope = *input);
            for (neuron, value) in self.hidden.iter().enumerate() {
                let signal = weights[first + 1 + features.len() + neuron] * (1.0 - value * value);
                row[neuron * (1 + features.len())..]
                    .iter_mut()
                    .zip(inputs())
                    .for_each(|(slope, input)| *slope = signal * input);
            }
        }
    }
}
