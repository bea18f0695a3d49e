//! Growing boosted oblivious trees.

use super::cuts::{Binned, SHRINK, Sapling};
use crate::auto::trees::{MAX_DEPTH, Tree, Trees};
use crate::dataset::Checked;
use crate::mapping::Encoding;
use crate::util::random::Random;

/// As many trees as CatBoost grows by default.
const COUNT: usize = 1000;
/// The share of a leaf's mean residual that it takes.
const RATE: f64 = 0.08;
/// The share of the features on which a question is chosen.
const FEATURE_SHARE: f64 = 0.6;
/// Among many features, those that have gained most so far are offered as usual, and a few of the rest at random.
const FAVOURITES: usize = 32;
const OUTSIDERS: usize = 16;
/// Leaves are whole multiples of the targets' range over this, which keeps the model file small.
const RESOLUTION: f64 = 1e6;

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
        let mut sapling = Sapling::new(data.len());
        let mut offers =
            Offers { gains: vec![0.0; columns.len()], ranked: (0..columns.len()).collect() };

        let mut grow = |_| {
            sapling.restart(&residuals, random);
            let mut questions = Vec::with_capacity(depth);
            let mut so_far = 0.0;
            for _ in 0..depth {
                let offered = offers.draw(random).into_iter();
                let cuts = offered
                    .filter_map(|feature| Some((feature, sapling.best_cut(&columns[feature])?)));
                if let Some((feature, cut)) =
                    cuts.max_by(|(_, a), (_, b)| a.gain.total_cmp(&b.gain))
                {
                    offers.reward(feature, (cut.gain - so_far).max(0.0));
                    so_far = cut.gain;
                    sapling.ask(&columns[feature], cut);
                    questions.push((feature, columns[feature].cuts[cut.bin]));
                }
            }
            let leaf_of = &sapling.leaf_of;
            let mut totals = vec![(0.0, SHRINK); 1 << questions.len()];
            for (&leaf, residual) in leaf_of.iter().zip(&residuals) {
                let (sum, count) = &mut totals[usize::from(leaf)];
                (*sum, *count) = (*sum + residual, *count + 1.0);
            }
            let leaves: Vec<_> =
                totals.iter().map(|(sum, count)| (RATE * sum / count).round() as i32).collect();
            residuals
                .iter_mut()
                .zip(leaf_of)
                .for_each(|(residual, &leaf)| *residual -= f64::from(leaves[usize::from(leaf)]));
            Tree { questions, leaves }
        };
        Self { trees: (0..COUNT).map(&mut grow).collect(), features, mean, unit }
    }
}
