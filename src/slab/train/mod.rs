//! Training the physical learner: from rows to a posterior, its scores and its domain.
//!
//! The method is Bayesian model averaging over nested Laplace approximations. `search` lists the
//! structures, `mode` finds each one's mode and evidence, `sample` draws from those that matter with
//! `chain`, `average` puts the draws together, and `verdict` checks the result. All of them work on the
//! Gaussian model in `linearized`.

mod average;
#[cfg(test)]
mod calibration;
mod chain;
mod diagnostics;
mod features;
mod gram;
mod linearized;
mod mode;
mod prior;
mod problem;
mod readings;
mod report;
mod sample;
mod scales;
mod search;
mod start;
mod structure;
mod verdict;

use average::Average;
pub use diagnostics::{Diagnostics, Structure};
pub use report::SlabReport;

use super::layout::Layout;
use super::properties::Relaxation;
use super::{Body, Slab};
use crate::Result;
use crate::dataset::{Checked, Dataset, Samples, count_labels};
use crate::error::ensure;
use crate::gp::train::Screened;
use crate::measurement::Quantity;
use crate::model::Estimates;
use crate::model::{Domain, Fit, Fitted, Predict};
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
    pub(crate) report: SlabReport,
    pub(crate) new_mixes: Estimates,
}

impl Physical {
    /// Whether the physical learner can take the data.
    pub(crate) fn check(data: &Dataset) -> Result<()> {
        check_rows(&Checked::new(data)?)?;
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
        let average = Average::of(data, seed)?;
        let by_mix = screened.by_mix(seed)?;
        let mixes = count_labels(&by_mix.labels);
        let new_mixes = average.held_out(&by_mix, watcher)?;
        let by_source = screened.by_source(seed)?;
        let new_sources =
            by_source.as_ref().map(|folds| average.held_out(folds, watcher)).transpose()?;

        let Average { posterior, mode, sources, variances, diagnostics, .. } = average;
        let mut faults = verdict::faults(&posterior.layout, &mode, data, &sources);
        let rival = screened.learnt.held_out(&by_mix, seed, watcher)?;
        // The widest folds decide.
        let is_beaten = match by_source.as_ref().zip(new_sources.as_ref()) {
            Some((folds, formula)) => verdict::is_beaten(
                folds,
                formula,
                &screened.learnt.held_out(folds, seed, watcher)?,
            )?,
            None => verdict::is_beaten(&by_mix, &new_mixes, &rival)?,
        };
        faults
            .extend(is_beaten.then(|| "a Gaussian process without physics does better".to_owned()));
        let describes_data = faults.is_empty();
        let physics = posterior.typical.physics;
        let ceiling_db = posterior.typical.ceiling_db(&posterior.layout, data.row(0));
        let thickness = posterior.layout.thickness;

        let mut notes = screened.notes.clone();
        if !describes_data {
            notes.push(format!("the slab formula does not describe this data: {}. The model does not leave its data.", faults.join("; ")));
        } else if thickness.measured.half_width < 0.1 {
            notes.push("the specimens have one thickness, so nothing here tests the formula's answer for another.".to_owned());
        }
        if let Some(ceiling_db) = ceiling_db.filter(|_| describes_data) {
            notes.push(format!(
                "the SE levels off near {} dB, as leakage or a noise floor would make it, so the model promises no more.",
                text::statistic(ceiling_db)
            ));
        }

        if !diagnostics.has_converged {
            notes.push("the posterior did not converge, so its intervals may be too narrow. More specimens usually mend that.".to_owned());
        }

        let domain = domain(data, &posterior.layout, describes_data)?
            .with_experience(data, &new_mixes.values);
        notes.extend(domain.practice.possible_guide.as_ref().map(|guide| format!("the band is that of {guide}, and no fixture was stated. The rows are taken to be from free space, and a design needs the fixture to be set.")));
        let thickness_range = domain.ranges[thickness.input];
        let model = Slab::from_parts(
            data.schema().clone(),
            domain,
            Body::Posterior { posterior, describes_data },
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
            ceiling_db,
            diagnostics,
            thickness_range,
            notes,
        };
        Ok(Self { model, report, new_mixes })
    }
}

/// A formula that describes the data answers for other thicknesses, and its intervals widen in any gap.
fn domain(data: &Dataset, layout: &Layout, describes_data: bool) -> Result<Domain> {
    if !describes_data {
        return Domain::of_a_posterior(data);
    }
    let checked = Checked::new(data)?;
    let thickness = layout.thickness.input;
    let [thinnest, thickest] = checked.spans[thickness];
    Domain::box_of(&checked)
        .held_to_what_was_tried(&checked, &[thickness, layout.frequency.input])
        .with_range(thickness, [thinnest / THICKNESS_REACH, thickest * THICKNESS_REACH])
        .with_output_range(f64::MIN..=f64::MAX)
}

fn check_rows(data: &Checked<'_>) -> Result<()> {
    let schema = data.schema;
    let positive = [schema.thickness_in_m()?.0, schema.frequency_in_hz()?.0];
    ensure!(
        schema.target().could_be_in("dB"),
        InvalidData,
        "the slab formula gives SE in dB, and {} is in another unit",
        text::quoted(schema.target().name())
    );
    ensure!(
        Quantity::of_column(schema.target()).is_none_or(|quantity| quantity == Quantity::SeTotal),
        InvalidData,
        "the slab formula gives the total SE, and {} is another quantity",
        text::quoted(schema.target().name())
    );
    for (number, row) in (1..).zip(data.rows()) {
        for input in positive {
            ensure!(
                row[input] > 0.0,
                InvalidData,
                "row {number}: the slab formula needs {} above 0",
                schema.inputs()[input].name()
            );
        }
        if let Some(input) = schema.conductivity() {
            ensure!(
                row[input] >= 0.0,
                InvalidData,
                "row {number}: {} is negative",
                schema.inputs()[input].name()
            );
        }
    }
    Ok(())
}
