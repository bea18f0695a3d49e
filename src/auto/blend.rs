//! A weighted mean of unlike models.

use super::trees::Trees;
use crate::Result;
use crate::dataset::Schema;
use crate::error::ensure;
use crate::gp::Process;
use crate::mlp::Ensemble;
use crate::model::Estimates;
use crate::physics::Fixture;
use crate::slab::{Laws, Posterior};
use crate::util::parallel;

/// Rows whose parts' values fit on the stack.
const BATCH: usize = 128;

/// One model of a blend. Only a process and trees are trained; the other kinds come from stored models.
/// A regression is a network without a hidden layer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Part {
    Mean(f64),
    Process(Box<Process>),
    Networks(Ensemble),
    /// Networks that see each input held within its range, past which a logarithm may not exist.
    Clamped(Ensemble, Vec<[f64; 2]>),
    Physical(Box<Posterior>),
    Laws(Laws),
    Trees(Trees),
}

impl Part {
    pub(super) fn evaluate(&self, width: usize, rows: &[f64], values: &mut [f64]) {
        match self {
            Self::Mean(mean) => values.fill(*mean),
            Self::Process(process) => process.evaluate(width, rows, values),
            Self::Physical(posterior) => {
                posterior.evaluate(Fixture::FreeSpace, width, rows, values)
            }
            Self::Clamped(ensemble, ranges) => {
                ensemble.evaluate(width, &clamped(rows, ranges), values)
            }
            Self::Networks(ensemble) => ensemble.evaluate(width, rows, values),
            Self::Laws(laws) => laws.evaluate(width, rows, values),
            Self::Trees(trees) => trees.evaluate(width, rows, values),
        }
    }

    /// Each row's value, and the standard deviation of the part's posterior or of its members.
    pub(super) fn opinion(&self, width: usize, rows: &[f64]) -> Estimates {
        if let Self::Process(process) = self {
            return process.estimates(width, rows);
        }
        let mut opinion = Estimates::zeros(rows.len() / width);
        self.evaluate(width, rows, &mut opinion.values);
        match self {
            Self::Clamped(ensemble, ranges) => {
                ensemble.spread(width, &clamped(rows, ranges), &mut opinion.doubts)
            }
            Self::Networks(ensemble) => ensemble.spread(width, rows, &mut opinion.doubts),
            Self::Laws(laws) => laws.spread(width, rows, &mut opinion.doubts),
            // The mean is as unsure everywhere, and its interval gives that a size.
            Self::Mean(_) => opinion.doubts.fill(1.0),
            Self::Process(_) | Self::Physical(_) | Self::Trees(_) => {}
        }
        opinion
    }
}

fn clamped(rows: &[f64], ranges: &[[f64; 2]]) -> Vec<f64> {
    rows.iter()
        .zip(ranges.iter().cycle())
        .map(|(value, &[least, greatest])| value.max(least).min(greatest))
        .collect()
}

/// The blended value of one row, and the standard deviation of all the members about it.
pub(super) fn mix<'a>(
    opinions: impl Iterator<Item = (f64, &'a Estimates)> + Clone,
    row: usize,
) -> (f64, f64) {
    let mean: f64 = opinions.clone().map(|(weight, opinion)| weight * opinion.values[row]).sum();
    let variance: f64 = opinions
        .map(|(weight, opinion)| {
            weight * ((opinion.values[row] - mean).powi(2) + opinion.doubts[row].powi(2))
        })
        .sum();
    (mean, variance.sqrt())
}

/// The parts, with weights that add up to 1.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Blend(pub(crate) Vec<(f64, Part)>);

impl Blend {
    pub(super) fn check(&self, schema: &Schema) -> Result<()> {
        let weights = || self.0.iter().map(|(weight, _)| weight);
        ensure!(
            weights().all(|&weight| weight > 0.0) && (weights().sum::<f64>() - 1.0).abs() < 1e-9,
            InvalidData,
            "a blend's weights must be positive and add up to 1"
        );
        self.0.iter().try_for_each(|(_, part)| match part {
            Part::Clamped(ensemble, ranges) => {
                schema.check_width(ranges.len()).and_then(|()| ensemble.check(schema))
            }
            Part::Networks(ensemble) => ensemble.check(schema),
            Part::Laws(laws) => laws.check(schema),
            Part::Process(process) => process.check(schema),
            Part::Physical(posterior) => posterior.check(schema),
            Part::Mean(_) => Ok(()),
            Part::Trees(trees) => trees.check(schema),
        })
    }

    pub(super) fn evaluate(&self, width: usize, rows: &[f64], values: &mut [f64]) {
        parallel::by_batches((rows, width), values, BATCH, |rows, values| {
            let own = &mut [0.0; BATCH][..values.len()];
            values.fill(0.0);
            for (weight, part) in &self.0 {
                part.evaluate(width, rows, own);
                values.iter_mut().zip(&*own).for_each(|(value, own)| *value += weight * own);
            }
        });
    }

    /// Each row's value, and the standard deviation of all the members about it.
    pub(super) fn estimates(&self, width: usize, rows: &[f64]) -> Estimates {
        let mut answers = vec![(0.0, 0.0); rows.len() / width];
        parallel::by_batches((rows, width), &mut answers, BATCH, |rows, answers| {
            let opinions: Vec<_> =
                self.0.iter().map(|(weight, part)| (*weight, part.opinion(width, rows))).collect();
            for (row, answer) in answers.iter_mut().enumerate() {
                *answer = mix(opinions.iter().map(|(weight, opinion)| (*weight, opinion)), row);
            }
        });
        let (values, doubts) = answers.into_iter().unzip();
        Estimates { values, doubts }
    }
}
