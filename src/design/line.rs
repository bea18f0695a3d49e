//! The least value along a range, between its points as well as at them.

/// The dips that are followed to their bottom, the lowest first.
const DIPS: usize = 256;
/// A dip's search ends when its bottom is level to this, in the target's unit, or after this many rounds.
const LEVEL: f64 = 1e-3;
const ROUNDS: usize = 40;

/// A value at one place.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) place: f64,
    pub(super) value: f64,
}

/// So many places from one end to the other, evenly spaced.
pub(super) fn even([least, greatest]: [f64; 2], points: usize) -> Vec<f64> {
    let steps = if least < greatest { points - 1 } else { 0 };
    (0..steps)
        .map(|step| least + (greatest - least) * step as f64 / steps as f64)
        .chain([greatest])
        .collect()
}

/// The same, in even ratios.
pub(super) fn geometric([least, greatest]: [f64; 2], points: usize) -> Vec<f64> {
    let steps = if least < greatest { points - 1 } else { 0 };
    (0..steps)
        .map(|step| least * (greatest / least).powf(step as f64 / steps as f64))
        .chain([greatest])
        .collect()
}

/// The least of `values`, from a grid of rising places.
pub(super) fn least<E>(
    grid: Vec<f64>,
    values: impl Fn(&[f64]) -> Result<Vec<f64>, E>,
) -> Result<Sample, E> {
    let sampled = |places: Vec<f64>| -> Result<Vec<Sample>, E> {
        let values = values(&places)?;
        Ok(places.into_iter().zip(values).map(|(place, value)| Sample { place, value }).collect())
    };
    let grid = sampled(grid)?;
    let around = |samples: &[Sample], position: usize| {
        [position.saturating_sub(1), position, (position + 1).min(samples.len() - 1)]
            .map(|position| samples[position])
    };
    let mut dips: Vec<_> = (0..grid.len())
        .map(|position| around(&grid, position))
        .filter(|[before, own, after]| own.value <= before.value.min(after.value))
        .collect();
    dips.sort_by(|[_, a, _], [_, b, _]| a.value.total_cmp(&b.value));
    dips.truncate(DIPS);

    let mut least = grid[0];
    for mut dip in dips {
        for round in 0..ROUNDS {
            let [before, own, after] = dip;
            let is_at_an_end = own.place == before.place || own.place == after.place;
            // At the range's end, a curve that still falls after three rounds has no dip just inside.
            if before.value.max(after.value) - own.value < LEVEL || (is_at_an_end && round == 3) {
                break;
            }
            let halfway = [before, after].map(|side| side.place.midpoint(own.place));
            let mut samples =
                sampled(halfway.into_iter().filter(|&place| place != own.place).collect())?;
            samples.extend(dip);
            samples.sort_by(|a, b| a.place.total_cmp(&b.place));
            samples.dedup_by_key(|sample| sample.place);
            let lowest =
                (0..samples.len()).min_by(|&a, &b| samples[a].value.total_cmp(&samples[b].value));
            dip = around(&samples, lowest.unwrap_or(0));
        }
        if dip[1].value < least.value {
            least = dip[1];
        }
    }
    Ok(least)
}
