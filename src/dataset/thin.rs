//! A part of a large table that stands for the whole.

use super::{Dataset, Samples, rows_by_label, swept_input};
use crate::util::random::Random;

/// How many rows to keep. A sweep is smooth, so a few of its points say nearly all that it can.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    /// Each specimen keeps this many points, if it has them.
    pub(crate) points: usize,
    /// Where there are few specimens, they keep more points, up to about this many in all.
    pub(crate) spare_rows: usize,
    /// Past this, whole specimens are left out at random.
    pub(crate) most_rows: usize,
}

impl Budget {
    /// The rows to keep, in order.
    pub(crate) fn rows(self, data: &Dataset, seed: u64) -> Vec<usize> {
        let mut specimens = rows_by_label(&data.specimens());
        let points = self.points.max(self.spare_rows / specimens.len().max(1));
        let swept = swept_input(data).map(|input| data.values(input));
        let mut random = Random::new(seed, 0);
        let mut kept = Vec::new();
        for specimen in random.permutation(specimens.len()) {
            let rows = &mut specimens[specimen];
            // Rows that are no sweep each say something of their own.
            let wanted = if swept.is_some() { points } else { self.most_rows / 4 };
            if let Some(values) = &swept {
                rows.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
            }
            if kept.len() + rows.len().min(wanted) > self.most_rows {
                break;
            }
            kept.extend(spread(rows.len(), wanted, random.signed() / 2.0).map(|place| rows[place]));
        }
        kept.sort_unstable();
        kept.dedup();
        kept
    }
}

/// Up to `wanted` evenly spaced places below `len`, with both ends. The others are moved by `shift` of a
/// step, so that different specimens together cover the whole band.
fn spread(len: usize, wanted: usize, shift: f64) -> impl Iterator<Item = usize> {
    let count = wanted.min(len);
    (0..count).map(move |step| {
        if count == len || step == 0 {
            step
        } else if step == count - 1 {
            len - 1
        } else {
            ((step as f64 + shift) * (len - 1) as f64 / (count - 1) as f64).round() as usize
        }
    })
}
