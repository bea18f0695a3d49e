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
/// Among many features, those that have gained most so far are offered as usual, and a few of the rest at random.
const FAVOURITES: usize = 32;
const OUTSIDERS: usize = 16;
/// More rows than this hardly change which question is chosen. The leaves still learn from all.
const MOST_SAMPLED: f64 = 4_000.0;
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
    gain: f32,
}

/// The sum of some rows' residuals and their number, in the halves of one word, so that one addition does both.
/// A sum is a whole number, so that its order does not matter.
type Tally = i64;

/// A row on which questions are chosen.
struct Sampled {
    row: u32,
    leaf: u32,
    tally: Tally,
}

/// What a leaf with this tally takes from the squared error, as a numerator and a denominator.
#[inline(always)]
fn merit(tally: Tally) -> [f32; 2] {
    let sum = (tally >> 32) as i32 as f32;
    [sum * sum, tally as i32 as f32 + SHRINK as f32]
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

    /// Sets a `bit` in the leaf of each row that is past the cut.
    fn ask(&self, cut: u8, bit: u8, leaf_of: &mut [u8]) {
        vectorized(
            #[inline(always)]
            move || {
                for (leaf, &bin) in leaf_of.iter_mut().zip(&self.bins) {
                    *leaf |= bit * u8::from(bin > cut);
                }
            },
        );
    }

    /// The cut that lowers the squared error most over all the leaves so far, and by how much.
    fn best_cut(&self, sample: &[Sampled], tallies: &mut [[Tally; BINS]]) -> Option<Cut> {
        let cuts = self.cuts.len();
        // Whole vectors, so that no loop has a remainder.
        let used = (cuts + 1).next_multiple_of(8).min(BINS);
        vectorized(
            #[inline(always)]
            || {
                tallies.iter_mut().for_each(|by_bin| by_bin[..used].fill(0));
                for Sampled { row, leaf, tally } in sample {
                    tallies[*leaf as usize][usize::from(self.bins[*row as usize]) % BINS] += tally;
                }
                for by_bin in &mut *tallies {
                    let mut total = 0;
                    for eight in by_bin[..used].as_chunks_mut::<8>().0 {
                        for tally in eight {
                            total += *tally;
                            *tally = total;
                        }
                    }
                }
                let mut gains = [0.0; BINS];
                for by_bin in &*tallies {
                    let total = by_bin[cuts];
                    let eights = gains
                        .as_chunks_mut::<8>()
                        .0
                        .iter_mut()
                        .zip(by_bin[..used].as_chunks::<8>().0);
                    for (gains, tallies) in eights {
                        for (gain, &below) in gains.iter_mut().zip(tallies) {
                            let ([a, b], [c, d]) = (merit(below), merit(total - below));
                            *gain += (a * d + c * b) / (b * d);
                        }
                    }
                }
                // Gains are not negative, so their bits order them, which unlike `f32::max` vectorises.
                let best = gains[..cuts].iter().map(|gain| gain.to_bits()).max()?;
                let bin = gains.iter().position(|gain| gain.to_bits() == best)?;
                Some(Cut { bin, gain: gains[bin] })
            },
        )
    }
}

/// The features that a question may be asked of.
struct Offers {
    /// What each has gained so far, as a share of the residuals of its time.
    gains: Vec<f32>,
    /// The features, those that have gained most first.
    ranked: Vec<usize>,
}

impl Offers {
    fn draw(&self, random: &mut Random) -> Vec<usize> {
        let count = self.ranked.len();
        if count <= FAVOURITES + OUTSIDERS {
            return (0..count).filter(|_| random.unit() < FEATURE_SHARE).collect();
        }
        let (favourites, others) = self.ranked.split_at(FAVOURITES);
        let mut offered: Vec<_> =
            favourites.iter().copied().filter(|_| random.unit() < FEATURE_SHARE).collect();
        offered.extend((0..OUTSIDERS).map(|_| others[random.below(others.len())]));
        offered
    }

    fn reward(&mut self, feature: usize, gain: f32) {
        self.gains[feature] += gain;
        self.ranked.sort_by(|&a, &b| self.gains[b].total_cmp(&self.gains[a]));
    }
}

/// Draws the rows on which a tree's questions are chosen.
fn draw(residuals: &[f64], random: &mut Random, rows: &mut Vec<u32>, sample: &mut Vec<Sampled>) {
    let share = ROW_SHARE.min(MOST_SAMPLED / residuals.len() as f64);
    rows.resize(residuals.len(), 0);
    let mut count = 0;
    for row in 0..residuals.len() {
        rows[count] = row as u32;
        count += usize::from(random.unit() < share);
    }
    let rows = &rows[..count];
    let size: f64 = rows.iter().map(|&row| residuals[row as usize].abs()).sum();
    let scale = f64::from(i32::MAX / 2) / size.max(1.0);
    sample.clear();
    sample.extend(rows.iter().map(|&row| Sampled {
        row,
        leaf: 0,
        tally: (Tally::from((residuals[row as usize] * scale) as i32) << 32) + 1,
    }));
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
        let mut tallies = vec![[0; BINS]; 1 << (MAX_DEPTH - 1)];
        let mut leaf_of = vec![0u8; data.len()];
        let mut offers =
            Offers { gains: vec![0.0; columns.len()], ranked: (0..columns.len()).collect() };
        let (mut rows, mut sample) = (Vec::new(), Vec::new());

        let mut grow = |_| {
            draw(&residuals, random, &mut rows, &mut sample);
            leaf_of.fill(0);
            let mut questions = Vec::with_capacity(depth);
            let mut so_far = 0.0;
            for _ in 0..depth {
                let cuts = offers.draw(random).into_iter().filter_map(|feature| {
                    Some((
                        feature,
                        columns[feature].best_cut(&sample, &mut tallies[..1 << questions.len()])?,
                    ))
                });
                if let Some((feature, Cut { bin: cut, gain })) =
                    cuts.max_by(|(_, a), (_, b)| a.gain.total_cmp(&b.gain))
                {
                    offers.reward(feature, (gain - std::mem::replace(&mut so_far, gain)).max(0.0));
                    columns[feature].ask(cut as u8, 1 << questions.len(), &mut leaf_of);
                    sample.iter_mut().for_each(|own| own.leaf = leaf_of[own.row as usize].into());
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
