//! Training the physical learner: from rows to a posterior, its scores and its domain.

mod chain;
mod gram;
mod laws;
mod linearized;
mod prior;
mod readings;
mod report;
mod sample;
mod sizes;
mod state;
mod verdict;

pub use report::SlabReport;
use sample::Sampled;

use super::properties::Relaxation;
use super::{Body, Posterior, Slab};
use crate::Result;
use crate::dataset::{Checked, Dataset, Grouping, Samples, count_labels};
use crate::error::ensure;
use crate::gp::train::Screened;
use crate::model::Estimates;
use crate::model::{Domain, Fit, Fitted, Predict};
use crate::physics::Fixture;
use crate::util::span::span;
use crate::util::text;
use crate::util::watch::Watcher;
use crate::validation::{Progress, Scatter};

/// How far the domain reaches past the measured thicknesses, as a factor. Intervals widen all the way.
const THICKNESS_REACH: f64 = 10.0;

/// Settings for training a [`Slab`]. It needs a thickness and a frequency with units, and SE in dB.
///
/// It uses the data's [fixture](Samples::fixture) and [sources](Samples::sources), and a measured
/// [conductivity](crate::dataset::Schema::conductivity).
#[derive(Clone, Debug)]
#[must_use]
pub struct SlabTrainer {
    seed: u64,
}

impl Slab {
    /// The default settings for training.
    pub fn trainer() -> SlabTrainer {
        SlabTrainer { seed: 0 }
    }
}

impl SlabTrainer {
    /// Sets the seed of the folds and the draws. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed }
    }
}

impl Fit for SlabTrainer {
    type Model = Slab;
    type Report = SlabReport;

    fn fit(&self, samples: &dyn Samples) -> Result<Fitted<Slab, SlabReport>> {
        let data = Dataset::from_samples(samples)?;
        Physical::check(&data)?;
        let Physical { model, report, .. } =
            Physical::fit(&Screened::of(&data, self.seed)?, self.seed, &Watcher::NONE)?;
        Ok(Fitted { model, report })
    }

    fn fit_repeat(&self, samples: &dyn Samples, repeat: u64) -> Result<Fitted<Slab, SlabReport>> {
        Self { seed: self.seed.wrapping_add(repeat) }.fit(samples)
    }
}

/// A trained [`Slab`], with its held-out predictions.
pub(crate) struct Physical {
    pub(crate) model: Slab,
    pub(crate) posterior: Posterior,
    pub(crate) report: SlabReport,
    pub(crate) new_mixes: Estimates,
    new_sources: Option<Estimates>,
}

impl Physical {
    /// The predictions with whole mixes, or whole sources, held out.
    pub(crate) fn held_out(&self, grouping: Grouping) -> Option<&Estimates> {
        if grouping == Grouping::Source { self.new_sources.as_ref() } else { Some(&self.new_mixes) }
    }

    /// Whether the physical learner can take the data.
    pub(crate) fn check(data: &Dataset) -> Result<()> {
        sample::check(&Checked::new(data)?)?;
        let specimens = data.count_specimens();
        ensure!(
            specimens >= 3,
            TooFewSamples,
            "the physical learner needs at least 3 specimens, and there are {specimens}; `MaterialFit` fits a single sweep"
        );
        Ok(())
    }

    pub(crate) fn fit(screened: &Screened, seed: u64, watcher: &Watcher<Progress>) -> Result<Self> {
        let data = &screened.data;
        let sampled = Sampled::of(data, seed)?;
        let by_mix = screened.by_mix(seed)?;
        let mixes = count_labels(&by_mix.labels);
        let new_mixes = sampled.held_out(&by_mix, mixes, watcher)?;
        let by_source = screened.by_source(seed)?;
        let new_sources =
            by_source.as_ref().map(|folds| sampled.held_out(folds, mixes, watcher)).transpose()?;

        let Sampled { posterior, variances, .. } = sampled;
        let mut faults = verdict::faults(&posterior, variances, data);
        let mut rival = screened.learnt.held_out_quickly(&by_mix, &Watcher::NONE)?;
        if verdict::is_beaten(&by_mix, &new_mixes, &rival)? {
            // The quick form flatters the rival, so it must win a fair trial too, on the widest folds.
            rival = screened.learnt.held_out(&by_mix, seed, watcher)?;
            let wins = match by_source.as_ref().zip(new_sources.as_ref()) {
                Some((folds, own)) => verdict::is_beaten(
                    folds,
                    own,
                    &screened.learnt.held_out(folds, seed, watcher)?,
                )?,
                None => verdict::is_beaten(&by_mix, &new_mixes, &rival)?,
            };
            faults
                .extend(wins.then(|| "a Gaussian process without physics does better".to_owned()));
        }
        let describes_data = faults.is_empty();
        let physics = posterior.typical.physics;
        let thickness = posterior.layout.thickness;

        let mut notes = screened.notes.clone();
        if !describes_data {
            notes.push(format!("the slab formula does not describe this data: {}. The model does not leave its data.", faults.join("; ")));
        } else if thickness.measured.half_width < 0.1 {
            notes.push("the specimens have one thickness, so nothing here tests the formula's answer for another.".to_owned());
        }
        if let Some(ceiling_db) = physics.ceiling_db.filter(|_| describes_data) {
            notes.push(format!(
                "the SE levels off near {} dB, as leakage or a noise floor would make it, so the model promises no more.",
                text::statistic(ceiling_db)
            ));
        }

        notes.extend(note_of_band(data));

        let domain = domain(data, thickness.input, describes_data)?;
        let thickness_range = domain.ranges[thickness.input];
        let model = Slab::from_parts(
            data.schema().clone(),
            domain,
            Body::Posterior { posterior: posterior.clone(), describes_data },
        )?;
        let report = SlabReport {
            specimens: data.count_specimens(),
            mixes,
            training: model.score(data)?,
            held_out: new_mixes.scores(data)?,
            new_source: new_sources.as_ref().map(|estimates| estimates.scores(data)).transpose()?,
            process_rmse: rival.scores(data)?.rmse,
            scatter: Scatter::new(data, variances),
            describes_data,
            is_magnetic: physics.relaxation == Relaxation::Magnetic,
            ceiling_db: physics.ceiling_db,
            thickness_range,
            notes,
        };
        Ok(Self { model, posterior, report, new_mixes, new_sources })
    }
}

/// SE alone cannot show whether it was measured in a waveguide, so a guide's band gets a note.
fn note_of_band(data: &Dataset) -> Option<String> {
    let (input, hz) =
        data.schema().frequency_in_hz().ok().filter(|_| data.fixture() == Fixture::FreeSpace)?;
    let band_hz = span(data.inputs().column(input).iter().map(|frequency| frequency * hz));
    let guide = Fixture::guides_for(band_hz).next()?;
    Some(format!(
        "the band is that of {guide}, and the rows are taken to be from free space. If they are from a guide, set the fixture, or a wall will shield less than predicted."
    ))
}

/// A formula that describes the data needs only the ranges of the mix, as its intervals say the rest.
fn domain(data: &Dataset, thickness: usize, describes_data: bool) -> Result<Domain> {
    if !describes_data {
        return Domain::of_a_posterior(data);
    }
    let checked = Checked::new(data)?;
    let [thinnest, thickest] = checked.spans[thickness];
    Domain::box_of(&checked)
        .with_range(thickness, [thinnest / THICKNESS_REACH, thickest * THICKNESS_REACH])
        .with_output_range(f64::MIN..=f64::MAX)
}
