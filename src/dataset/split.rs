//! Seeded training, validation and test sets.

use super::{Dataset, Samples, number_in_order, rows_by_label};
use crate::Result;
use crate::error::{ensure, error};
use crate::util::random::Random;

/// What is held out together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Grouping {
    /// Whole [sources](Samples::sources), so that a score is one for a new laboratory.
    Source,
    /// Whole [mixes](Samples::mixes), with their replicates, so that a score is one for a new mix.
    #[default]
    Mix,
    /// Whole [specimens](Samples::specimens). A test specimen's replicates may stay in training.
    Specimen,
    /// Single rows, as both papers do. Other frequencies of a test specimen stay in training,
    /// which flatters the model.
    Row,
}

impl Grouping {
    /// Each row's group, numbered from 0. Rows that name no source are all of one.
    pub(crate) fn labels(self, samples: &dyn Samples) -> Vec<usize> {
        let rows = samples.targets().len();
        match self {
            Self::Source => samples.sources().map_or_else(|| vec![0; rows], number_in_order),
            Self::Mix => samples.mixes(),
            Self::Specimen => samples.specimens(),
            Self::Row => (0..rows).collect(),
        }
    }

    /// The rows of each group that is held out together.
    pub(crate) fn units(self, samples: &dyn Samples) -> Vec<Vec<usize>> {
        rows_by_label(&self.labels(samples))
    }

    pub(crate) fn plural(self) -> &'static str {
        match self {
            Self::Source => "sources",
            Self::Mix => "mixes",
            Self::Specimen => "specimens",
            Self::Row => "rows",
        }
    }
}

/// Settings for a random split. The same seed gives the same split in every release.
///
/// ```
/// use emishield::prelude::*;
///
/// let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
/// let split = Splitter::new(70.0, 15.0, 15.0).seed(7).split(&data)?;
/// assert_eq!(split.train.summary().mixes, 26);
/// assert_eq!(split.test.summary().mixes, 6);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Splitter {
    shares: [f64; 3],
    grouping: Grouping,
    within_sources: bool,
    seed: u64,
}

/// The three parts of a dataset. A part with no share is empty.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Split {
    /// The rows to learn from.
    pub train: Dataset,
    /// The rows that decide when to stop.
    pub validation: Dataset,
    /// The rows to score on.
    pub test: Dataset,
    /// Where the rows of the three parts were in the whole, counted from 0.
    pub positions: [Vec<usize>; 3],
}

impl Split {
    /// Parts of the caller's choosing: the positions of the training, validation and test rows.
    pub fn new(samples: &dyn Samples, positions: [Vec<usize>; 3]) -> Result<Self> {
        let data = Dataset::from_samples(samples)?;
        let [train, validation, test] = positions.each_ref().map(|rows| data.select_rows(rows));
        Ok(Self { train: train?, validation: validation?, test: test?, positions })
    }

    /// The parts that have rows, with their names.
    pub fn parts(&self) -> impl Iterator<Item = (&'static str, &Dataset)> {
        [("training", &self.train), ("validation", &self.validation), ("test", &self.test)]
            .into_iter()
            .filter(|(_, part)| !part.is_empty())
    }
}

impl Splitter {
    /// The shares of the three parts, in any common unit: 70, 15, 15 or 0.7, 0, 0.3.
    pub fn new(train: f64, validation: f64, test: f64) -> Self {
        Self {
            shares: [train, validation, test],
            grouping: Grouping::Mix,
            within_sources: false,
            seed: 0,
        }
    }

    /// Sets what stays together. The default is a mix.
    pub fn grouping(self, grouping: Grouping) -> Self {
        Self { grouping, ..self }
    }

    /// Draws the shares from within each [source](Samples::sources), as the cement paper does.
    pub fn within_sources(self, within_sources: bool) -> Self {
        Self { within_sources, ..self }
    }

    /// Sets the seed. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Splits the samples. Every part with a share gets at least one mix.
    pub fn split(&self, samples: &dyn Samples) -> Result<Split> {
        let data = Dataset::from_samples(samples)?;
        let total: f64 = self.shares.iter().sum();
        ensure!(
            self.shares[0] > 0.0
                && self.shares.iter().all(|&share| share >= 0.0)
                && total.is_finite(),
            InvalidSetting,
            "the shares {:?} must be finite and not negative, with some for training",
            self.shares
        );
        let units = self.grouping.units(&data);
        let needed = self.shares.iter().filter(|&&share| share > 0.0).count();
        ensure!(
            units.len() >= needed,
            TooFewSamples,
            "this split needs at least {needed} {}, and there are {}; give a part no share, or choose another grouping",
            self.grouping.plural(),
            units.len()
        );

        let mut order = Random::new(self.seed, 0).permutation(units.len());
        if self.within_sources {
            let sources = data.sources().ok_or_else(|| {
                error!(InvalidSetting, "a split within sources needs the source of each row")
            })?;
            order.sort_by_key(|&unit| sources[units[unit][0]]);
        }
        let positions = deal(&order, self.shares.map(|share| share / total)).map(|part| {
            let mut rows: Vec<_> = part.iter().flat_map(|&unit| &units[unit]).copied().collect();
            rows.sort_unstable();
            rows
        });
        Split::new(&data, positions)
    }
}

/// Gives each unit to the part furthest behind its share, so that any run of units is shared fairly.
fn deal(order: &[usize], shares: [f64; 3]) -> [Vec<usize>; 3] {
    let mut parts: [Vec<usize>; 3] = Default::default();
    for (dealt, &unit) in order.iter().enumerate() {
        let behind = |part: usize| shares[part] * (dealt + 1) as f64 - parts[part].len() as f64;
        let part =
            (1..3).fold(0, |best, part| if behind(part) > behind(best) { part } else { best });
        parts[part].push(unit);
    }
    for part in 0..3 {
        if shares[part] > 0.0 && parts[part].is_empty() {
            let spare = parts.iter_mut().max_by_key(|part| part.len()).and_then(Vec::pop);
            parts[part].extend(spare);
        }
    }
    parts
}
