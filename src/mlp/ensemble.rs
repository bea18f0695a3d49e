//! Networks between their mappings.

use std::cell::Cell;

use crate::Result;
use crate::dataset::Schema;
use crate::error::ensure;
use crate::mapping::{Encoding, MinMax, Transform};
use crate::numeric::kernel::{Lanes, Level, with_scratch};
use crate::numeric::network::{Network, OneRow, Statistic, evaluate_strips};

thread_local!(static FEATURES: Cell<Vec<f64>> = const { Cell::new(Vec::new()) });

/// The mean of networks that share their mappings. A single network is an ensemble of one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ensemble {
    encoding: Encoding,
    members: Vec<Network>,
    target: MinMax,
    /// The members with the mappings folded in, for many rows and for one.
    folded: Vec<Network>,
    one_row: Vec<OneRow>,
    /// Whether the unscaled features are just the first inputs, in order.
    direct: bool,
    small: bool,
}

impl Ensemble {
    pub(crate) fn new(encoding: Encoding, members: Vec<Network>, target: MinMax) -> Result<Self> {
        ensure!(!members.is_empty(), InvalidData, "an ensemble needs a network");
        for inputs in members.iter().map(|member| member.shapes[0].inputs) {
            ensure!(
                inputs == encoding.len(),
                InvalidData,
                "layer 1 takes {inputs} inputs, and there are {}",
                encoding.len()
            );
        }
        let folded: Vec<_> =
            members.iter().map(|member| member.clone().folded(&encoding, target)).collect();
        let one_row: Vec<_> = folded.iter().map(OneRow::new).collect();
        let direct = encoding.0.iter().enumerate().all(|(input, feature)| {
            (feature.input, feature.transform) == (input, Transform::Value)
        });
        Ok(Self {
            small: one_row.iter().all(OneRow::is_small),
            one_row,
            encoding,
            members,
            target,
            folded,
            direct,
        })
    }

    pub(crate) fn check(&self, schema: &Schema) -> Result<()> {
        self.encoding.check(schema)
    }

    pub(crate) fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    pub(crate) fn members(&self) -> &[Network] {
        &self.members
    }

    pub(crate) fn target(&self) -> MinMax {
        self.target
    }

    /// Writes the mean for each row of `width` inputs.
    #[inline(always)]
    pub(crate) fn evaluate(&self, width: usize, rows: &[f64], values: &mut [f64]) {
        match values {
            [value] if self.small && rows.len() == width => {
                *value = self.of_one(Level::new(), rows)
            }
            _ => self.by_strips(Level::new(), width, rows, values, Statistic::Mean),
        }
    }

    /// Writes the members' standard deviation for each row.
    pub(crate) fn spread(&self, width: usize, rows: &[f64], spreads: &mut [f64]) {
        self.by_strips(Level::new(), width, rows, spreads, Statistic::StandardDeviation);
    }

    #[inline]
    pub(super) fn of_one(&self, level: Level, row: &[f64]) -> f64 {
        match &self.one_row[..] {
            [only] if self.direct => only.evaluate(level, row),
            _ => self.mean_of_one(level, row),
        }
    }

    fn mean_of_one(&self, level: Level, row: &[f64]) -> f64 {
        with_scratch(&FEATURES, self.encoding.len(), 0.0, |features| {
            features
                .iter_mut()
                .zip(&self.encoding.0)
                .for_each(|(value, feature)| [*value] = feature.transform.of([row[feature.input]]));
            self.one_row.iter().fold(0.0, |sum, member| sum + member.evaluate(level, features))
                * (1.0 / self.folded.len() as f64)
        })
    }

    pub(super) fn by_strips(
        &self,
        level: Level,
        width: usize,
        rows: &[f64],
        results: &mut [f64],
        statistic: Statistic,
    ) {
        let encode = (!self.direct).then_some(
            #[inline(always)]
            |inputs: &[Lanes], features: &mut [Lanes]| {
                for (feature, values) in self.encoding.0.iter().zip(features) {
                    values.0 = feature.transform.of(inputs[feature.input].0);
                }
            },
        );
        evaluate_strips(level, &self.folded, statistic, encode, (rows, width), results);
    }
}
