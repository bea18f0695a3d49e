//! Differential evolution (Storn and Price 1997). It needs only an order among points, so it can
//! follow a constraint, a step or a hole in the domain.

use crate::parallel;
use crate::random::Random;

/// The point within the bounds whose merit is least, compared entry by entry.
pub(super) fn minimize(bounds: &[[f64; 2]], merit: impl Fn(&[f64]) -> [f64; 3] + Sync) -> Vec<f64> {
    let free: Vec<_> = (0..bounds.len()).filter(|&i| bounds[i][0] < bounds[i][1]).collect();
    if free.is_empty() {
        return bounds.iter().map(|[value, _]| *value).collect();
    }
    let (effort, mut random) = (free.len().min(12), Random::new(0, 0));
    let judged = |points: Vec<Vec<f64>>| {
        parallel::map(points.len(), |index| merit(&points[index]))
            .into_iter()
            .zip(points)
            .collect::<Vec<_>>()
    };
    let rank = |population: &mut Vec<([f64; 3], Vec<f64>)>| {
        population.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal))
    };

    // Drawing a little past the bounds puts some points on them, where optima often are.
    let mut draw = |_| {
        bounds
            .iter()
            .map(|&[low, high]| {
                (low + (1.1 * random.unit() - 0.05) * (high - low)).clamp(low, high)
            })
            .collect()
    };
    let mut population = judged((0..128 * effort).map(&mut draw).collect());
    rank(&mut population);
    population.truncate(8 + 8 * effort);

    for _ in 0..20 + 30 * effort {
        let mut trial = |(_, own): &(_, Vec<f64>)| {
            let count = population.len();
            let [leader, first, second] =
                [count / 4, count, count].map(|among| &population[random.below(among)].1);
            let (weight, forced, mut trial) =
                (0.5 + 0.4 * random.unit(), free[random.below(free.len())], own.clone());
            for &i in free.iter().filter(|&&i| i == forced || random.unit() < 0.9) {
                trial[i] = (own[i] + weight * (leader[i] - own[i] + first[i] - second[i]))
                    .clamp(bounds[i][0], bounds[i][1]);
            }
            trial
        };
        let trials = judged(population.iter().map(&mut trial).collect());
        for (own, trial) in
            population.iter_mut().zip(trials).filter(|(own, trial)| trial.0 <= own.0)
        {
            *own = trial;
        }
        rank(&mut population);
    }
    population.swap_remove(0).1
}
