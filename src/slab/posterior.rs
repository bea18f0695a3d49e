//! What is known of the material after training: draws from its posterior.

use std::cell::Cell;

use super::draws::{Draw, Draws, Typical};
use super::layout::{LastMix, Layout};
use super::properties::Materials;
use crate::Result;
use crate::dataset::Schema;
use crate::error::ensure;
use crate::model::check_level;
use crate::numeric::distribution::normal_quantile;
use crate::numeric::kernel::{Eight, mixture, with_scratch};
use crate::physics::{Fixture, Incidence};
use crate::util::parallel;

/// Rows whose intervals one thread works out at a time.
const BATCH: usize = 64;

thread_local!(static MATERIALS: Cell<Vec<Materials>> = const { Cell::new(Vec::new()) });

/// The draws say too little of tails beyond this.
pub(crate) const GREATEST_LEVEL: f64 = 0.99;

/// The two tails that an interval leaves out: each one's chance, and its standard normal value.
pub(crate) struct Tails([(f64, f64); 2]);

impl Tails {
    pub(crate) fn at(level: f64) -> Result<Self> {
        check_level(level)?;
        ensure!(
            level <= GREATEST_LEVEL,
            TooFewSamples,
            "the physical learner's draws support levels up to {GREATEST_LEVEL}, not {level}"
        );
        Ok(Self(
            [(1.0 - level) / 2.0, (1.0 + level) / 2.0]
                .map(|chance| (chance, normal_quantile(chance))),
        ))
    }

    /// The interval of an even mixture of normal distributions, one for each draw.
    pub(crate) fn of(&self, means: &[f64], deviations: &[f64]) -> [f64; 2] {
        self.0.map(|(chance, z)| mixture::quantile(means, deviations, chance, z))
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Posterior {
    pub(super) layout: Layout,
    pub(super) typical: Typical,
    pub(super) draws: Draws,
}

impl Posterior {
    /// Writes the prediction for each row of `width` inputs, as the fixture would measure it.
    pub(crate) fn evaluate(
        &self,
        fixture: Fixture,
        width: usize,
        rows: &[f64],
        values: &mut [f64],
    ) {
        self.typical.evaluate(&self.layout, fixture.incidence(), width, rows, values);
    }

    pub(crate) fn check(&self, schema: &Schema) -> Result<()> {
        let Self {
            layout: Layout { thickness, frequency, terms },
            typical,
            draws: Draws { each: draws, .. },
        } = self;
        let width = schema.inputs().len();
        let is_sound = |draw: &Draw| {
            draw.weights.len() == terms.terms.len()
                && draw.conduction.fits(width)
                && draw.flat_variance > 0.0
                && draw.ripple_variance.min(draw.relative_variance) >= 0.0
        };
        let kind = |draw: &Draw| (draw.physics.relaxation, draw.physics.is_sheet);
        let are_of_one_kind =
            |draws: &[Draw]| draws.iter().all(|draw| kind(draw) == kind(&draws[0]));
        let sound = (thickness.input, thickness.unit) == schema.thickness_in_m()?
            && (frequency.input, frequency.unit) == schema.frequency_in_hz()?
            && terms.fit(width)
            && typical.weights.len() == terms.terms.len()
            && typical.conductions.each.iter().all(|conduction| conduction.fits(width))
            && !draws.is_empty()
            && draws.len().is_multiple_of(8)
            && draws.chunks(8).all(are_of_one_kind)
            && draws.iter().all(is_sound);
        ensure!(sound, InvalidData, "the material's posterior does not fit the schema");
        Ok(())
    }

    /// Writes the equal-tailed interval of a new specimen's measurement in free space.
    pub(super) fn bounds(
        &self,
        incidence: Incidence,
        width: usize,
        rows: &[f64],
        level: f64,
        bounds: &mut [[f64; 2]],
    ) -> Result<()> {
        let tails = Tails::at(level)?;
        parallel::by_batches((rows, width), bounds, BATCH, |rows, bounds| {
            let mut means = vec![0.0; self.draws.each.len()];
            let mut deviations = means.clone();
            let mut last = LastMix(None);
            with_scratch(&MATERIALS, self.draws.groups(), [Eight::ZERO; _], |materials| {
                for (row, bounds) in rows.chunks_exact(width).zip(bounds) {
                    last.get(&self.layout, row, || {
                        self.draws.materials(&self.layout, row, materials)
                    });
                    let point = self.layout.points(&[row], incidence);
                    let places =
                        means.as_chunks_mut().0.iter_mut().zip(deviations.as_chunks_mut().0);
                    for ((means, deviations), (shielding, deviation_db)) in
                        places.zip(self.draws.at(&point, materials))
                    {
                        (*means, *deviations) = (shielding.se_db.0, deviation_db.0);
                    }
                    *bounds = tails.of(&means, &deviations);
                }
            });
        });
        Ok(())
    }
}
