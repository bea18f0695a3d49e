//! A first plan, which fills the space.

use super::Candidates;
use crate::Result;
use crate::design::bounds::Bounds;
use crate::design::evolve::Effort;
use crate::design::line;
use crate::util::random::Random;

/// The exchanges that are tried for each mix of a plan. More hardly widen its closest pair.
const SWAPS: usize = 200;

/// Each mix, with its position among the candidates. The plan keeps away from the mixes that are `taken`.
pub(super) fn plan(
    bounds: &Bounds,
    mut candidates: Option<Candidates>,
    mut taken: Vec<Vec<f64>>,
    count: usize,
) -> Result<Vec<(Vec<f64>, Option<usize>)>> {
    if candidates.is_none() && taken.is_empty() && bounds.sums.is_empty() {
        return Ok(latin_hypercube(bounds, count).into_iter().map(|row| (row, None)).collect());
    }
    // The first is nearest the middle, and each later one is the farthest from those before it.
    let mut plan = Vec::new();
    let middle = bounds.middle();
    while plan.len() < count && candidates.as_ref().is_none_or(|left| !left.rows.is_empty()) {
        let crowding = |row: &[f64], _: Option<&f64>| {
            let nearest = taken.iter().map(|other| bounds.distance(row, other)).reduce(f64::min);
            Some(nearest.map_or_else(|| bounds.distance(row, &middle), |distance| -distance))
        };
        let row =
            bounds.best(candidates.as_ref().map(|left| &left.rows[..]), Effort::ROUGH, crowding)?;
        if plan.iter().any(|(earlier, _)| *earlier == row) {
            break;
        }
        taken.push(row.clone());
        let position = candidates.as_mut().map(|candidates| candidates.take(&row));
        plan.push((row, position));
    }
    Ok(plan)
}

/// Each input takes evenly spaced values, once each. They are then swapped between mixes while that moves the mixes apart.
fn latin_hypercube(bounds: &Bounds, count: usize) -> Vec<Vec<f64>> {
    if count == 1 {
        return vec![bounds.middle()];
    }
    let columns: Vec<_> = bounds.ranges.iter().map(|&range| line::even(range, count)).collect();
    let mut rows: Vec<_> = (0..count)
        .map(|mix| {
            bounds.row(
                &columns.iter().map(|values| values[mix.min(values.len() - 1)]).collect::<Vec<_>>(),
            )
        })
        .collect();
    let crowding = |rows: &[Vec<f64>], pair: [usize; 2]| {
        let of = |mix: usize| {
            (0..count)
                .filter(move |&other| other != mix)
                .map(move |other| (bounds.distance(&rows[mix], &rows[other]) + 1e-3).powi(-4))
        };
        pair.into_iter().flat_map(of).sum::<f64>()
    };
    let mut random = Random::new(0, 0);
    for _ in 0..(SWAPS * count).min(20_000) {
        let pair @ [a, b] = [random.below(count), random.below(count)];
        let input = random.below(columns.len());
        let swap = |rows: &mut [Vec<f64>]| {
            (rows[a][input], rows[b][input]) = (rows[b][input], rows[a][input])
        };
        let before = crowding(&rows, pair);
        swap(&mut rows);
        if crowding(&rows, pair) > before {
            swap(&mut rows);
        }
    }
    let mut distinct = Vec::new();
    for row in rows {
        if !distinct.contains(&row) {
            distinct.push(row);
        }
    }
    distinct
}
