//! The worst frequency of a band, between its points as well as at them.

use crate::Result;

/// A search starts with few points, and takes more if the last of these shows that it missed a dip.
/// Those are 0.1% apart over a decade, which resolves the resonances of a gap of metres.
pub(super) const GRIDS: [usize; 3] = [9, 129, 2049];
/// The dips that are followed to their bottom, the lowest first.
const DIPS: usize = 256;
/// A dip's search ends when its bottom is level to this, in the target's unit, or after this many rounds.
const LEVEL: f64 = 1e-3;
const ROUNDS: usize = 40;

/// A value at one frequency.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) frequency: f64,
    pub(super) value: f64,
}

/// The least of `values` over a band, from a grid of so many points.
pub(super) fn worst(
    [least, greatest]: [f64; 2],
    points: usize,
    values: impl Fn(&[f64]) -> Result<Vec<f64>>,
) -> Result<Sample> {
    let sampled = |frequencies: Vec<f64>| -> Result<Vec<Sample>> {
        let values = values(&frequencies)?;
        Ok(frequencies
            .into_iter()
            .zip(values)
            .map(|(frequency, value)| Sample { frequency, value })
            .collect())
    };
    if least == greatest {
        return Ok(sampled(vec![least])?[0]);
    }
    let at = |point: usize| least * (greatest / least).powf(point as f64 / (points - 1) as f64);
    let grid = sampled((0..points - 1).map(at).chain([greatest]).collect())?;

    let around = |samples: &[Sample], place: usize| {
        [place.saturating_sub(1), place, (place + 1).min(samples.len() - 1)]
            .map(|place| samples[place])
    };
    let mut dips: Vec<_> = (0..points)
        .map(|place| around(&grid, place))
        .filter(|[before, own, after]| own.value <= before.value.min(after.value))
        .collect();
    dips.sort_by(|[_, a, _], [_, b, _]| a.value.total_cmp(&b.value));
    dips.truncate(DIPS);

    let mut worst = grid[0];
    for mut dip in dips {
        for round in 0..ROUNDS {
            let [before, own, after] = dip;
            let is_at_an_end =
                own.frequency == before.frequency || own.frequency == after.frequency;
            // At the band's end, a curve that still falls after three rounds has no dip just inside.
            if before.value.max(after.value) - own.value < LEVEL || (is_at_an_end && round == 3) {
                break;
            }
            let halfway = [before, after].map(|side| side.frequency.midpoint(own.frequency));
            let mut samples = sampled(
                halfway.into_iter().filter(|&frequency| frequency != own.frequency).collect(),
            )?;
            samples.extend(dip);
            samples.sort_by(|a, b| a.frequency.total_cmp(&b.frequency));
            samples.dedup_by_key(|sample| sample.frequency);
            let lowest =
                (0..samples.len()).min_by(|&a, &b| samples[a].value.total_cmp(&samples[b].value));
            dip = around(&samples, lowest.unwrap_or(0));
        }
        if dip[1].value < worst.value {
            worst = dip[1];
        }
    }
    Ok(worst)
}
