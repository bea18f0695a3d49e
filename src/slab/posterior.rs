//! What is known of the material after training: draws from its posterior.

use super::properties::{
    self, CONDUCTIVITY, LogRange, OWN_RIPPLES, Physics, Point, Properties, RIPPLE, ripple_growth,
};
use super::terms::{Conduction, Terms};
use crate::Result;
use crate::dataset::Schema;
use crate::error::ensure;
use crate::model::check_level;
use crate::numeric::distribution::normal_quantile;
use crate::numeric::kernel::mixture;
use crate::physics::wave::Wave;
use crate::physics::{Fixture, Incidence};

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

/// The thickness or the frequency among a row's inputs.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Axis {
    pub(super) input: usize,
    /// The size of its unit, in metres or hertz.
    pub(super) unit: f64,
    pub(super) measured: LogRange,
}

impl Axis {
    pub(super) fn of(&self, row: &[f64]) -> f64 {
        row[self.input] * self.unit
    }
}

/// How a row is read.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Layout {
    pub(super) thickness: Axis,
    pub(super) frequency: Axis,
    #[serde(flatten)]
    pub(super) terms: Terms,
}

impl Layout {
    /// `None` if there is no such wave at the row's frequency.
    pub(super) fn point(&self, row: &[f64], incidence: Incidence) -> Option<Point> {
        let frequency_hz = self.frequency.of(row);
        let wave = Wave::new(frequency_hz, incidence).ok()?;
        Some(Point::new(
            wave,
            frequency_hz,
            self.frequency.measured,
            self.thickness.of(row),
            self.thickness.measured,
        ))
    }

    /// Whether two rows differ only in their thickness and frequency.
    pub(super) fn have_one_mix(&self, a: &[f64], b: &[f64]) -> bool {
        let is_of_the_point =
            |input| input == self.frequency.input || input == self.thickness.input;
        (0..a.len()).all(|input| a[input] == b[input] || is_of_the_point(input))
    }

    /// Visits each row, with what `of_mix` gives for it. A sweep repeats its mix, so that is asked
    /// for only when the mix changes.
    pub(super) fn for_each_row<M, T>(
        &self,
        rows: std::slice::ChunksExact<'_, f64>,
        answers: &mut [T],
        of_mix: impl Fn(&[f64]) -> M,
        mut answer: impl FnMut(&[f64], &M) -> T,
    ) {
        let mut last: Option<(&[f64], M)> = None;
        for (row, place) in rows.zip(answers) {
            let known = last.take().filter(|(earlier, _)| self.have_one_mix(earlier, row));
            let (_, mix) = last.insert(known.unwrap_or_else(|| (row, of_mix(row))));
            *place = answer(row, mix);
        }
    }
}

/// One way that a new specimen may turn out, given the data.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Draw {
    pub(super) conduction: Conduction,
    pub(super) physics: Physics,
    pub(super) weights: Vec<f64>,
    /// The variance in dB² that scatter adds at every frequency, and to each of a specimen's own ripples.
    pub(super) flat_variance: f64,
    pub(super) ripple_variance: f64,
    /// The variance that it adds for each dB² of the SE.
    pub(super) relative_variance: f64,
}

impl Draw {
    pub(super) fn deviation_db(&self, point: &Point, se_db: f64) -> f64 {
        let ripples: f64 =
            point.misfit_terms[RIPPLE..][..OWN_RIPPLES].iter().map(|term| term * term).sum();
        (self.flat_variance
            + self.ripple_variance * ripple_growth(se_db).powi(2) * ripples
            + self.relative_variance * se_db * se_db)
            .sqrt()
    }
}

/// The middle of the posterior, which gives the prediction.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Typical {
    /// Their logarithms are averaged.
    pub(super) conductions: Vec<Conduction>,
    pub(super) physics: Physics,
    pub(super) weights: Vec<f64>,
}

impl Typical {
    /// The mean of some draws, with their median ceiling.
    pub(super) fn of(draws: &[Draw]) -> Self {
        let mut weights = vec![0.0; draws[0].weights.len()];
        for draw in draws {
            weights
                .iter_mut()
                .zip(&draw.weights)
                .for_each(|(mean, weight)| *mean += weight / draws.len() as f64);
        }
        let mut ceilings: Vec<_> =
            draws.iter().filter_map(|draw| draw.physics.ceiling_db).collect();
        ceilings.sort_by(f64::total_cmp);
        Self {
            conductions: draws.iter().map(|draw| draw.conduction).collect(),
            physics: Physics {
                ceiling_db: ceilings.get(draws.len() / 2).copied(),
                ..draws[0].physics
            },
            weights,
        }
    }

    pub(super) fn properties(&self, layout: &Layout, row: &[f64]) -> Properties {
        let mut properties = [0.0; properties::COUNT];
        let each = self.conductions.iter().map(|conduction| conduction.log_conductivity(row));
        properties[CONDUCTIVITY] = each.sum::<f64>() / self.conductions.len() as f64;
        layout.terms.add_to(&mut properties, &layout.terms.values(row), &self.weights);
        properties
    }

    pub(super) fn evaluate(
        &self,
        layout: &Layout,
        incidence: Incidence,
        width: usize,
        rows: &[f64],
        values: &mut [f64],
    ) {
        layout.for_each_row(
            rows.chunks_exact(width),
            values,
            |row| self.properties(layout, row),
            |row, properties| {
                layout
                    .point(row, incidence)
                    .map_or(f64::NAN, |point| point.se_db(properties, self.physics))
            },
        );
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Posterior {
    pub(super) layout: Layout,
    pub(super) typical: Typical,
    pub(super) draws: Vec<Draw>,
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
        let Self { layout: Layout { thickness, frequency, terms }, typical, draws } = self;
        let width = schema.inputs().len();
        let is_sound = |draw: &Draw| {
            draw.weights.len() == terms.terms.len()
                && draw.conduction.fits(width)
                && draw.flat_variance > 0.0
                && draw.ripple_variance.min(draw.relative_variance) >= 0.0
        };
        let sound = (thickness.input, thickness.unit) == schema.thickness_in_m()?
            && (frequency.input, frequency.unit) == schema.frequency_in_hz()?
            && terms.fit(width)
            && typical.weights.len() == terms.terms.len()
            && typical.conductions.iter().all(|conduction| conduction.fits(width))
            && !draws.is_empty()
            && draws.len().is_multiple_of(8)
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
        let mut means = vec![0.0; self.draws.len()];
        let mut deviations = means.clone();
        self.layout.for_each_row(
            rows.chunks_exact(width),
            bounds,
            |row| self.properties(row),
            |row, properties| {
                let Some(point) = self.layout.point(row, incidence) else {
                    return [f64::NAN; 2];
                };
                for (index, (draw, properties)) in self.draws.iter().zip(properties).enumerate() {
                    means[index] = point.se_db(properties, draw.physics);
                    deviations[index] = draw.deviation_db(&point, means[index]);
                }
                tails.of(&means, &deviations)
            },
        );
        Ok(())
    }

    /// Each draw's properties for a row's mix.
    pub(super) fn properties(&self, row: &[f64]) -> Vec<Properties> {
        let values = self.layout.terms.values(row);
        let of_draw = |draw: &Draw| {
            let mut properties = [0.0; properties::COUNT];
            properties[CONDUCTIVITY] = draw.conduction.log_conductivity(row);
            self.layout.terms.add_to(&mut properties, &values, &draw.weights);
            properties
        };
        self.draws.iter().map(of_draw).collect()
    }
}
