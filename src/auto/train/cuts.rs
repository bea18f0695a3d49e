//! Finding the best question that a tree can ask of a feature.

use crate::auto::trees::MAX_DEPTH;
use crate::dataset::Checked;
use crate::mapping::Feature;
use crate::numeric::kernel::vectorized;
use crate::util::random::Random;

/// Rows of residual 0 that are imagined in every leaf, which shrinks a leaf that has few.
pub(super) const SHRINK: f64 = 5.0;
/// The share of the rows on which a question is chosen.
const ROW_SHARE: f64 = 0.5;
/// More rows than this hardly change which question is chosen. The leaves still learn from all.
const MOST_SAMPLED: f64 = 4_000.0;
/// Each feature is cut at up to one less than this many quantiles.
const BINS: usize = 64;
/// A feature is sparse if under this share of the rows are past its first bin, as with one of many levels.
const SPARSE: f64 = 0.05;

/// A feature's cuts, and each row's bin between them.
pub(super) struct Binned {
    pub(super) cuts: Vec<f64>,
    bins: Vec<u8>,
    /// The rows past the first bin, if they are few.
    sparse: Option<Vec<u32>>,
}

/// A question of a feature, and how much it lowers the squared error.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub(super) bin: usize,
    pub(super) gain: f32,
}

/// The sum of some rows' residuals and their number, in the halves of one word, so that one addition does both.
/// A sum is a whole number, so that its order does not matter.
type Tally = i64;

/// A tree as it grows: each row's leaf, and the rows on which its questions are chosen.
pub(super) struct Sapling {
    pub(super) leaf_of: Vec<u8>,
    depth: usize,
    sampled: Vec<u32>,
    /// Each row's own, which is 0 unless it was sampled.
    tally_of: Vec<Tally>,
    /// Each leaf's, once a sparse feature has needed them.
    totals: Vec<Tally>,
    /// Working memory: each leaf's tally for each bin.
    table: Vec<[Tally; BINS]>,
}

/// What the two sides of a cut take from the squared error: each one's squared sum over its count.
#[inline(always)]
fn gain(below: Tally, above: Tally) -> f32 {
    let [below_sum, above_sum] = [(below >> 32) as i32 as f32, (above >> 32) as i32 as f32];
    let below_count = below as i32 as f32 + SHRINK as f32;
    let above_count = above as i32 as f32 + SHRINK as f32;
    // A common denominator saves a division.
    (below_sum * below_sum * above_count + above_sum * above_sum * below_count)
        / (below_count * above_count)
}

/// Makes each of a leaf's tallies that of all the rows up to its bin.
#[inline(always)]
fn accumulate(by_bin: &mut [Tally]) {
    let mut total = 0;
    for eight in by_bin.as_chunks_mut::<8>().0 {
        for tally in eight {
            total += *tally;
            *tally = total;
        }
    }
}

/// Adds to each cut's gain what it does for one leaf, from that leaf's accumulated tallies.
#[inline(always)]
fn add_gains(gains: &mut [f32; BINS], by_bin: &[Tally], total: Tally) {
    for (gains, tallies) in gains.as_chunks_mut::<8>().0.iter_mut().zip(by_bin.as_chunks::<8>().0) {
        for (sum, &below) in gains.iter_mut().zip(tallies) {
            *sum += gain(below, total - below);
        }
    }
}

impl Binned {
    pub(super) fn new(data: &Checked<'_>, feature: &Feature) -> Self {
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
        let bins: Vec<_> =
            values.iter().map(|value| cuts.partition_point(|cut| cut < value) as u8).collect();
        let past_the_first =
            Vec::from_iter((0..).zip(&bins).filter(|&(_, &bin)| bin > 0).map(|(row, _)| row));
        let is_sparse = (past_the_first.len() as f64) < SPARSE * bins.len() as f64;
        Self { cuts, bins, sparse: is_sparse.then_some(past_the_first) }
    }
}

impl Sapling {
    pub(super) fn new(rows: usize) -> Self {
        Self {
            leaf_of: vec![0; rows],
            depth: 0,
            sampled: Vec::new(),
            tally_of: vec![0; rows],
            totals: Vec::new(),
            table: vec![[0; BINS]; 1 << (MAX_DEPTH - 1)],
        }
    }

    /// Starts a tree of one leaf, on a new draw of the rows.
    pub(super) fn restart(&mut self, residuals: &[f64], random: &mut Random) {
        self.sampled.iter().for_each(|&row| self.tally_of[row as usize] = 0);
        self.leaf_of.fill(0);
        self.totals.clear();
        self.depth = 0;

        let share = ROW_SHARE.min(MOST_SAMPLED / residuals.len() as f64);
        self.sampled.resize(residuals.len(), 0);
        let mut count = 0;
        for row in 0..residuals.len() {
            self.sampled[count] = row as u32;
            count += usize::from(random.unit() < share);
        }
        self.sampled.truncate(count);
        let size: f64 = self.sampled.iter().map(|&row| residuals[row as usize].abs()).sum();
        let scale = f64::from(i32::MAX / 2) / size.max(1.0);
        for row in self.sampled.iter().map(|&row| row as usize) {
            self.tally_of[row] = (Tally::from((residuals[row] * scale) as i32) << 32) + 1;
        }
    }

    /// Splits every leaf by whether a feature is past a cut.
    pub(super) fn ask(&mut self, feature: &Binned, cut: Cut) {
        let (leaf_of, last_below, bit) = (&mut self.leaf_of, cut.bin as u8, 1 << self.depth);
        vectorized(
            #[inline(always)]
            move || {
                for (leaf, &bin) in leaf_of.iter_mut().zip(&feature.bins) {
                    *leaf |= bit * u8::from(bin > last_below);
                }
            },
        );
        self.totals.clear();
        self.depth += 1;
    }

    /// Tallies the first `used` bins of each leaf.
    #[inline(always)]
    fn tally(&mut self, feature: &Binned, used: usize) {
        let Self { leaf_of, tally_of, sampled, totals, .. } = self;
        let table = &mut self.table[..1 << self.depth];
        let (leaf_of, bins) = (&leaf_of[..tally_of.len()], &feature.bins[..tally_of.len()]);
        for by_bin in &mut *table {
            by_bin[..used].as_chunks_mut().0.fill([0; 8]);
        }
        for row in feature.sparse.as_ref().unwrap_or(sampled).iter().map(|&row| row as usize) {
            table[usize::from(leaf_of[row])][usize::from(bins[row]) % BINS] += tally_of[row];
        }
        if feature.sparse.is_some() {
            if totals.is_empty() {
                totals.resize(table.len(), 0);
                sampled.iter().for_each(|&row| {
                    totals[usize::from(leaf_of[row as usize])] += tally_of[row as usize]
                });
            }
            for (by_bin, total) in table.iter_mut().zip(totals) {
                by_bin[0] = *total - by_bin[1..used].iter().sum::<Tally>();
            }
        }
    }

    /// The cut that lowers the squared error most over all the leaves so far, and by how much.
    pub(super) fn best_cut(&mut self, feature: &Binned) -> Option<Cut> {
        let cuts = feature.cuts.len();
        // Whole vectors, so that no loop has a remainder.
        let used = (cuts + 1).next_multiple_of(8).min(BINS);
        vectorized(
            #[inline(always)]
            || {
                self.tally(feature, used);
                let tallies = &mut self.table[..1 << self.depth];
                for by_bin in &mut *tallies {
                    accumulate(&mut by_bin[..used]);
                }
                let mut gains = [0.0; BINS];
                for by_bin in &*tallies {
                    add_gains(&mut gains, &by_bin[..used], by_bin[cuts]);
                }
                // Gains are not negative, so their bits order them, which unlike `f32::max` vectorises.
                let best = gains[..cuts].iter().map(|gain| gain.to_bits()).max()?;
                let bin = gains.iter().position(|gain| gain.to_bits() == best)?;
                Some(Cut { bin, gain: gains[bin] })
            },
        )
    }
}
