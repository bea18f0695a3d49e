//! Boosted oblivious trees. They follow the steps and sharp peaks that a smooth network rounds off.

use crate::Result;
use crate::dataset::Schema;
use crate::error::ensure;
use crate::mapping::Encoding;
use crate::numeric::kernel::vectorized;

/// A leaf's position must fit a byte, and deeper trees need more rows than a laboratory has.
pub(super) const MAX_DEPTH: usize = 6;
/// Rows whose leaves are found together.
const BATCH: usize = 32;

/// Every node of a level asks the same question, so a row's answers are the bits of its leaf.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Tree {
    /// A feature, and the value that it must exceed.
    pub(super) questions: Vec<(usize, f64)>,
    pub(super) leaves: Vec<i32>,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Trees {
    pub(super) features: Encoding,
    pub(super) mean: f64,
    /// The size of a leaf of 1.
    pub(super) unit: f64,
    pub(super) trees: Vec<Tree>,
}

impl Trees {
    pub(super) fn check(&self, schema: &Schema) -> Result<()> {
        let is_sound = |Tree { questions, leaves }: &Tree| {
            questions.len() <= MAX_DEPTH
                && leaves.len() == 1 << questions.len()
                && questions.iter().all(|(feature, _)| *feature < self.features.len())
        };
        ensure!(
            self.trees.iter().all(is_sound),
            InvalidData,
            "a tree's leaves or features do not fit its questions"
        );
        self.features.check(schema)
    }

    pub(super) fn evaluate(&self, width: usize, rows: &[f64], values: &mut [f64]) {
        thread_local!(static COLUMNS: std::cell::Cell<Vec<[f64; BATCH]>> = const { std::cell::Cell::new(Vec::new()) });
        crate::numeric::kernel::with_scratch(
            &COLUMNS,
            self.features.len(),
            [0.0; BATCH],
            |columns| {
                for (rows, values) in rows.chunks(BATCH * width).zip(values.chunks_mut(BATCH)) {
                    for (column, feature) in columns.iter_mut().zip(&self.features.0) {
                        column
                            .iter_mut()
                            .zip(rows.chunks_exact(width))
                            .for_each(|(value, row)| *value = feature.of(row));
                    }
                    let sums = if values.len() == 1 {
                        [self.sums::<1>(columns)[0]; BATCH]
                    } else {
                        vectorized(
                            #[inline(always)]
                            || self.sums::<BATCH>(columns),
                        )
                    };
                    values
                        .iter_mut()
                        .zip(sums)
                        .for_each(|(value, sum)| *value = self.mean + self.unit * sum as f64);
                }
            },
        );
    }

    /// The sum of the leaves of each of the first `N` rows.
    #[inline(always)]
    fn sums<const N: usize>(&self, columns: &[[f64; BATCH]]) -> [i64; N] {
        let mut sums = [0; N];
        for Tree { questions, leaves } in &self.trees {
            let mut places = [0; N];
            for (bit, &(feature, cut)) in questions.iter().enumerate() {
                for (place, &value) in places.iter_mut().zip(&columns[feature]) {
                    *place |= if value > cut { 1usize << bit } else { 0 };
                }
            }
            for (sum, place) in sums.iter_mut().zip(places) {
                *sum += i64::from(leaves[place]);
            }
        }
        sums
    }
}
