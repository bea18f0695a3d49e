//! The material law that version 1 model files hold. Nothing trains one, and stored ones still answer.
//!
//! `docs/file-formats.md` gives the law, and the order of its weights.

use num_complex::Complex64;

use crate::Result;
use crate::dataset::Schema;
use crate::error::ensure;
use crate::mapping::Encoding;
use crate::physics::wave::Wave;
use crate::physics::{Relative, conduction_loss};

/// The hidden neurons that the properties share.
const NEURONS: usize = 3;
/// ln σ, ln(ε∞ - 1), ln Δε, ln(fᵣ/f₀) and d, when their weights are 0.
const CENTRES: [f64; 5] = [0.0, 1.8, 0.0, 0.0, 0.0];

/// Several fits of the law, whose SEs are averaged.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Laws {
    /// The position of the thickness, and the size of its unit in metres.
    thickness: (usize, f64),
    /// The position of the frequency, and the size of its unit in hertz.
    frequency: (usize, f64),
    reference_hz: f64,
    features: Encoding,
    members: Vec<Vec<f64>>,
}

impl Laws {
    pub(crate) fn check(&self, schema: &Schema) -> Result<()> {
        let inputs = 1 + self.features.len();
        let weights = NEURONS * inputs + CENTRES.len() * (inputs + NEURONS);
        let sound = (self.thickness, self.frequency)
            == (schema.thickness_in_m()?, schema.frequency_in_hz()?)
            && self.reference_hz > 0.0
            && !self.members.is_empty()
            && self.members.iter().all(|member| member.len() == weights);
        ensure!(sound, InvalidData, "the material law does not fit the schema");
        self.features.check(schema)
    }

    /// Writes the members' mean for each row of `width` inputs.
    pub(crate) fn evaluate(&self, width: usize, rows: &[f64], values: &mut [f64]) {
        for (row, value) in rows.chunks_exact(width).zip(values) {
            *value = self.se_db(row).sum::<f64>() / self.members.len() as f64;
        }
    }

    /// Writes the members' standard deviation.
    pub(crate) fn spread(&self, width: usize, rows: &[f64], spreads: &mut [f64]) {
        for (row, spread) in rows.chunks_exact(width).zip(spreads) {
            let each: ndarray::Array1<f64> = self.se_db(row).collect();
            *spread = if each.len() > 1 { each.std(1.0) } else { 0.0 };
        }
    }

    /// The members' mean permittivity.
    pub(super) fn permittivity(&self, row: &[f64]) -> Relative {
        let mean = self.permittivities(row).sum::<Complex64>() / self.members.len() as f64;
        Relative { real: mean.re, loss: -mean.im }
    }

    fn frequency_hz(&self, row: &[f64]) -> f64 {
        let (input, unit_hz) = self.frequency;
        row[input] * unit_hz
    }

    fn se_db(&self, row: &[f64]) -> impl Iterator<Item = f64> {
        let (input, unit_m) = self.thickness;
        // A negative thickness would give a finite SE.
        let thickness_m = if row[input] < 0.0 { f64::NAN } else { row[input] * unit_m };
        let wave = Wave::normal(self.frequency_hz(row));
        self.permittivities(row)
            .map(move |epsilon| wave.through_slab(thickness_m, epsilon, Complex64::ONE).se_db())
    }

    fn permittivities(&self, row: &[f64]) -> impl Iterator<Item = Complex64> {
        let frequency_hz = self.frequency_hz(row);
        let ratio = frequency_hz / self.reference_hz;
        let features = self.features.0.iter().map(|feature| feature.of(row));
        let inputs: Vec<_> = std::iter::once(1.0).chain(features).collect();
        self.members.iter().map(move |weights| {
            let mut weights = weights.iter();
            let mut weigh = |values: &[f64]| {
                values.iter().zip(&mut weights).map(|(value, weight)| value * weight).sum::<f64>()
            };
            let neurons: [_; NEURONS] = std::array::from_fn(|_| weigh(&inputs).tanh());
            let [conductivity, susceptibility, strength, relaxation, exponent] =
                CENTRES.map(|centre| centre + weigh(&inputs) + weigh(&neurons));
            let loss = conduction_loss((conductivity + exponent * ratio.ln()).exp(), frequency_hz);
            Complex64::new(1.0 + susceptibility.exp(), -loss)
                + strength.exp() / Complex64::new(1.0, ratio / relaxation.exp())
        })
    }
}
