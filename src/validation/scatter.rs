//! The scatter at each level of a laboratory's work.

use std::fmt;

use crate::dataset::{Dataset, Grouping, Samples, count_labels};
use crate::util::text;

/// How much measurements scatter about the model at each level, as standard deviations in the
/// target's unit. An interval includes them all.
///
/// A level is `None` where the data cannot tell it apart, and then counts with the specimen's.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Scatter {
    /// Among laboratories or studies. It needs two sources.
    pub source: Option<f64>,
    /// Among batches, shared by all the specimens of a mix. It needs a mix with two specimens.
    pub mix: Option<f64>,
    /// Among the specimens of one mix.
    pub specimen: f64,
    /// Among the points of one specimen. It needs a specimen with two rows.
    pub point: Option<f64>,
}

/// The squares of a [`Scatter`], as a model has them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Variances {
    pub(crate) source: f64,
    pub(crate) mix: f64,
    pub(crate) specimen: f64,
    pub(crate) point: f64,
}

impl Scatter {
    pub(crate) fn new(data: &Dataset, variances: Variances) -> Self {
        let specimens = data.count_specimens();
        let mut specimen = variances.specimen;
        let mut level = |is_apart: bool, variance: f64| {
            if !is_apart {
                specimen += variance;
            }
            is_apart.then(|| variance.sqrt())
        };
        Self {
            source: level(count_labels(&Grouping::Source.labels(data)) > 1, variances.source),
            mix: level(count_labels(&data.mixes()) < specimens, variances.mix),
            point: level(specimens < data.len(), variances.point),
            specimen: specimen.sqrt(),
        }
    }
}

impl fmt::Display for Scatter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let levels = [
            ("sources", self.source),
            ("mixes", self.mix),
            ("specimens", Some(self.specimen)),
            ("points", self.point),
        ];
        let known = levels
            .iter()
            .filter_map(|(name, sd)| Some(format!("{name} {}", text::statistic((*sd)?))));
        writeln!(f, "Scatter (standard deviation) among {}", known.collect::<Vec<_>>().join(", "))?;
        let source = if self.source.is_some() { ", in a new laboratory" } else { "" };
        writeln!(
            f,
            "A prediction is of one measurement of a new specimen, from a new batch{source}."
        )
    }
}
