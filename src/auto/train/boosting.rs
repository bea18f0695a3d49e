//! Growing boosted oblivious trees.

use crate::auto::trees::{MAX_DEPTH, Tree, Trees};
use crate::dataset::Checked;
use crate::mapping::{Encoding, Feature};
use crate::numeric::kernel::vectorized;
use crate::util::random::Random;

/// As many trees as CatBoost grows by default.
const COUNT: usize = 1000;
/// The share of a leaf's mean residual that it takes.
const RATE: f64 = 0.08;
/// Rows of residual 0 that are imagined in every leaf, which shrinks a leaf that has few.
const SHRINK: f64 = 5.0;
/// The shares of the rows and of the features on which a question is chosen.
const ROW_SHARE: f64 = 0.5;
const FEATURE_SHARE: f64 = 0.6;
/// Each feature is cut at up to one less than this many quantiles.
const BINS: usize = 64;
/// Leaves are whole multiples of the targets' range over this, which keeps the model file small.
const RESOLUTION: f64 = 1e6;

/// A feature's cuts, and each row's bin between them.
struct Binned {
    cuts: Vec<f64>,
    bins: Vec<u8>,
}

/// A question of a feature, and how much it lowers the squared error.
#[derive(Clone, Copy)]
struct Cut {
    bin: usize,
    gain: f64,
}

impl Binned {
    fn new(data: &Checked<'_>, feature: &Feature) -> Self {
        let values: Vec<_> = data.rows().map(|row| feature.of(row)).collect();
        let mut sorted = values.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let mut cuts: Vec<_> = sorted
            .windows(2)
            .enumerate()
            .filter(|(_, two)| two[0] < two[1])
            .map(|(rank, two)| (rank, two[0].midpoint(two[1])))
            .collect();
        if cuts.len() >= BINS {
            cuts.dedup_by_key(|(rank, _)| (*rank + 1) * (BINS - 1) / values.len());
        }
        let cuts: Vec<_> = cuts.into_iter().map(|(_, cut)| cut).collect();
        Self {
            bins: values
                .iter()
                .map(|value| cuts.partition_point(|cut| cut < value) as u8)
                .collect(),
            cuts,
        }
    }

    /// The cut that lowers the squared error most over all the leaves so far, and by how much.
    fn best_cut(
        &self,
        sample: &[(u32, f64)],
        leaf_of: &[u8],
        leaves: usize,
        table: &mut [[[f64; 1 << (MAX_DEPTH - 1)]; 2]],
    ) -> Option<Cut> {
        let table = &mut table[..=self.cuts.len()];
        table.iter_mut().flatten().for_each(|by_leaf| by_leaf[..leaves].fill(0.0));
        for &(row, residual) in sample {
            let ([sums, counts], leaf) = (
                &mut table[usize::from(self.bins[row as usize])],
                usize::from(leaf_of[row as usize]),
            );
            sums[leaf] += residual;
            counts[leaf] += 1.0;
        }
        vectorized(
            #[inline(always)]
            || {
                for bin in 1..table.len() {
                    let (before, own) = table.split_at_mut(bin);
                    for (own, before) in own[0].iter_mut().zip(&before[bin - 1]) {
                        own[..leaves]
                            .iter_mut()
                            .zip(before)
                            .for_each(|(own, before)| *own += before);
                    }
                }
                let ([total, count], mut best) = (&table[table.len() - 1], None);
                for (cut, [sums, counts]) in table[..table.len() - 1].iter().enumerate() {
                    let mut gains = [0.0; 1 << (MAX_DEPTH - 1)];
                    for leaf in 0..leaves {
                        gains[leaf] = sums[leaf].powi(2) / (counts[leaf] + SHRINK)
                            + (total[leaf] - sums[leaf]).powi(2)
                                / (count[leaf] - counts[leaf] + SHRINK);
                    }
                    let gain = ndarray::aview1(&gains[..leaves]).sum();
                    if best.is_none_or(|best: Cut| gain > best.gain) {
                        best = Some(Cut { bin: cut, gain });
                    }
                }
                best
            },
        )
    }
}

impl Trees {
    /// Gradient boosting (Friedman 2002), with each question chosen on a random part of the rows and features.
    pub(super) fn fit(data: &Checked<'_>, random: &mut Random) -> Self {
        let features = Encoding::plain(data.schema);
        let columns: Vec<_> = features.0.iter().map(|feature| Binned::new(data, feature)).collect();
        let mean = data.targets.iter().sum::<f64>() / data.len() as f64;
        let unit = ((data.target_span[1] - data.target_span[0]) / RESOLUTION).max(1e-200);
        let mut residuals: Vec<_> =
            data.targets.iter().map(|target| (target - mean) / unit).collect();
        let depth = (data.len().ilog2().saturating_sub(2) as usize).clamp(2, MAX_DEPTH);
        let mut table = vec![[[0.0; 1 << (MAX_DEPTH - 1)]; 2]; BINS];
        let mut leaf_of = vec![0u8; data.len()];
        let mut sample = Vec::new();

        let mut grow = |_| {
            sample.clear();
            sample
                .extend((0..).zip(residuals.iter().copied()).filter(|_| random.unit() < ROW_SHARE));
            leaf_of.fill(0);
            let mut questions = Vec::with_capacity(depth);
            for _ in 0..depth {
                let offered = columns.iter().enumerate().filter(|_| random.unit() < FEATURE_SHARE);
                let cuts = offered.filter_map(|(feature, column)| {
                    Some((
                        feature,
                        column.best_cut(&sample, &leaf_of, 1 << questions.len(), &mut table)?,
                    ))
                });
                if let Some((feature, Cut { bin: cut, .. })) =
                    cuts.max_by(|(_, a), (_, b)| a.gain.total_cmp(&b.gain))
                {
                    for (leaf, &bin) in leaf_of.iter_mut().zip(&columns[feature].bins) {
                        *leaf |= u8::from(usize::from(bin) > cut) << questions.len();
                    }
                    questions.push((feature, columns[feature].cuts[cut]));
                }
            }
            let mut totals = vec![(0.0, SHRINK); 1 << questions.len()];
            for (&leaf, residual) in leaf_of.iter().zip(&residuals) {
                let (sum, count) = &mut totals[usize::from(leaf)];
                (*sum, *count) = (*sum + residual, *count + 1.0);
            }
            let leaves: Vec<_> =
                totals.iter().map(|(sum, count)| (RATE * sum / count).round() as i32).collect();
            residuals
                .iter_mut()
                .zip(&leaf_of)
                .for_each(|(residual, &leaf)| *residual -= f64::from(leaves[usize::from(leaf)]));
            Tree { questions, leaves }
        };
        Self { trees: (0..COUNT).map(&mut grow).collect(), features, mean, unit }
    }
}
