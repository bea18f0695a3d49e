//! The physical learner: the mix gives the material, and the slab formula gives the rest.
//!
//! A network cannot leave its data. This model learns conductivity and permittivity as functions of
//! the mix, and takes thickness and frequency from physics, so it can answer for walls thicker than
//! any specimen.
//!
//! ```
//! use emishield::prelude::*;
//!
//! let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
//! let (thin, thick): (Vec<_>, Vec<_>) = (0..data.len()).partition(|&row| data.inputs()[[row, 3]] <= 10.0);
//!
//! let fitted = Slab::trainer().fit(&data.select_rows(&thin)?)?;
//! assert!(fitted.report.describes_data);
//! // This table was simulated from the slab formula, so it tests the learner and not the physics.
//! assert!(fitted.model.score(&data.select_rows(&thick)?)?.rmse < 2.0);
//! # Ok::<(), emishield::Error>(())
//! ```

mod law;
mod mixes;
mod problem;
mod report;
mod trainer;

use std::cell::Cell;

pub(crate) use mixes::{Mixes, fit_laws};
pub use report::SlabReport;
pub use trainer::SlabTrainer;
pub(crate) use trainer::USUAL_NOISE_DB;

use crate::Result;
use crate::dataset::Schema;
use crate::error::ensure;
use crate::kernel::with_scratch;
use crate::mapping::Encoding;
use crate::model::{Domain, Predict};
use crate::physics::Relative;
use law::Properties;

thread_local!(static FEATURES: Cell<Vec<f64>> = const { Cell::new(Vec::new()) });

/// A homogeneous, non-magnetic slab at normal incidence, whose material depends on the other inputs.
///
/// Its permittivity is ε∞ + Δε/(1 + jf/fᵣ) - jσ·(f/f₀)ᵈ/(ωε₀). Each of σ, ε∞, Δε, fᵣ and d is a
/// power law of the mix, bent by three shared tanh neurons as far as the data demand.
#[derive(Clone, Debug, PartialEq)]
pub struct Slab {
    schema: Schema,
    domain: Domain,
    pub(crate) laws: Laws,
}

/// Several fits of the material law, whose SEs are averaged.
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
        let sound = (self.thickness, self.frequency)
            == (schema.thickness_in_m()?, schema.frequency_in_hz()?)
            && self.reference_hz > 0.0
            && !self.members.is_empty()
            && self
                .members
                .iter()
                .all(|weights| weights.len() == law::count_weights(self.features.len()));
        ensure!(sound, InvalidData, "the material law does not fit the schema");
        self.features.check(schema)
    }

    /// Writes the members' mean for each row of `width` inputs.
    pub(crate) fn evaluate(&self, width: usize, rows: &[f64], values: &mut [f64]) {
        self.add_up(width, rows, values, |_, se_db| se_db / self.members.len() as f64);
    }

    /// Writes the members' standard deviation.
    pub(crate) fn spread(&self, width: usize, rows: &[f64], spreads: &mut [f64]) {
        let mut means = vec![0.0; spreads.len()];
        self.evaluate(width, rows, &mut means);
        self.add_up(width, rows, spreads, |row, se_db| {
            (se_db - means[row]).powi(2) / (self.members.len().max(2) - 1) as f64
        });
        spreads.iter_mut().for_each(|spread| *spread = spread.sqrt());
    }

    /// Writes, for each row, the sum over the members of `term` of its position and its SE.
    fn add_up(
        &self,
        width: usize,
        rows: &[f64],
        sums: &mut [f64],
        term: impl Fn(usize, f64) -> f64,
    ) {
        sums.fill(0.0);
        with_scratch(&FEATURES, self.features.len(), 0.0, |features| {
            for weights in &self.members {
                // A sweep repeats its mix, so the material is worked out only when that changes.
                let mut last: Option<(&[f64], Properties)> = None;
                for (position, (row, sum)) in rows.chunks_exact(width).zip(&mut *sums).enumerate() {
                    let same = last.filter(|(previous, _)| {
                        self.features
                            .0
                            .iter()
                            .all(|feature| previous[feature.input] == row[feature.input])
                    });
                    let (_, properties) = *last.insert(
                        same.unwrap_or_else(|| (row, self.properties(weights, row, features))),
                    );
                    let site = self.site(row);
                    *sum += term(position, site.se_db(properties.permittivity(&site)));
                }
            }
        });
    }

    fn properties(&self, weights: &[f64], row: &[f64], features: &mut [f64]) -> Properties {
        features
            .iter_mut()
            .zip(&self.features.0)
            .for_each(|(value, feature)| *value = feature.of(row));
        Properties::of(weights, features)
    }

    fn site(&self, row: &[f64]) -> law::Site {
        law::Site::new(
            row[self.thickness.0] * self.thickness.1,
            row[self.frequency.0] * self.frequency.1,
            self.reference_hz,
        )
    }
}

impl Slab {
    pub(crate) fn from_parts(schema: Schema, domain: Domain, laws: Laws) -> Result<Self> {
        laws.check(&schema)?;
        Ok(Self { domain: domain.for_schema(&schema)?, schema, laws })
    }

    /// The permittivity that the model gives a row's mix at its frequency, or declines. SE settles
    /// the loss well, and the real part only where the specimens show thickness resonances.
    pub fn permittivity(&self, row: &[f64]) -> Result<Relative> {
        self.predict_one(row)?;
        let (laws, mut features) = (&self.laws, vec![0.0; self.laws.features.len()]);
        let each = laws.members.iter().map(|weights| {
            laws.properties(weights, row, &mut features).permittivity(&laws.site(row))
        });
        let mean = each.sum::<num_complex::Complex64>() / laws.members.len() as f64;
        Ok(Relative { real: mean.re, loss: -mean.im })
    }
}

impl Predict for Slab {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn domain(&self) -> &Domain {
        &self.domain
    }

    fn evaluate(&self, rows: &[f64], values: &mut [f64]) {
        self.laws.evaluate(self.schema.inputs().len(), rows, values);
    }
}
