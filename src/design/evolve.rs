//! Differential evolution (Storn and Price 1997). It needs only an order among points, so it can
//! follow a constraint, a step or a hole in the domain.

use crate::util::parallel;
use crate::util::random::Random;
use crate::util::span::span;

/// Past this many free inputs the population grows no more, and past the second the generations do not.
const POPULATION_INPUTS: usize = 12;
const GENERATION_INPUTS: usize = 30;
/// The chance that a trial changes each input. Storn and Price suggest it for inputs that interact.
const CROSSOVER: f64 = 0.9;

/// How hard a search tries. The counts are for each free input.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// Points drawn at first, so that a narrow region that works is not missed.
    first_draws: usize,
    members: usize,
    generations: usize,
    /// The search ends when the whole population is within this share of each range.
    settled: f64,
}

impl Effort {
    /// For what will be built, to about four digits.
    pub(super) const FULL: Self =
        Self { first_draws: 64, members: 8, generations: 30, settled: 3e-4 };
    /// For what will only be tried, to about two.
    pub(super) const ROUGH: Self =
        Self { first_draws: 24, members: 3, generations: 5, settled: 3e-3 };
}

struct Member<M> {
    point: Vec<f64>,
    merit: M,
}

/// The point within the bounds whose merit is least. `merit` is also given the merit to beat, and may
/// answer `None` as soon as it knows that it cannot.
pub(super) fn minimize<M: PartialOrd + Send + Sync>(
    bounds: &[[f64; 2]],
    effort: Effort,
    merit: impl Fn(&[f64], Option<&M>) -> Option<M> + Sync,
) -> Vec<f64> {
    let free: Vec<_> =
        (0..bounds.len()).filter(|&input| bounds[input][0] < bounds[input][1]).collect();
    let lowest = || bounds.iter().map(|[low, _]| *low).collect();
    if free.is_empty() {
        return lowest();
    }
    let size = free.len().min(POPULATION_INPUTS);
    let mut random = Random::new(0, 0);
    let rank = |population: &mut Vec<Member<M>>| {
        population
            .sort_by(|a, b| a.merit.partial_cmp(&b.merit).unwrap_or(std::cmp::Ordering::Equal));
    };

    // Drawing a little past the bounds puts some points on them, where optima often are.
    let mut draw = |&[low, high]: &[f64; 2]| {
        (low + (1.1 * random.unit() - 0.05) * (high - low)).clamp(low, high)
    };
    let points: Vec<Vec<_>> =
        (0..effort.first_draws * size).map(|_| bounds.iter().map(&mut draw).collect()).collect();
    let merits = parallel::map(points.len(), |index| merit(&points[index], None));
    let judged = points
        .into_iter()
        .zip(merits)
        .filter_map(|(point, merit)| Some(Member { point, merit: merit? }));
    let mut population: Vec<_> = judged.collect();
    rank(&mut population);
    population.truncate(8 + effort.members * size);

    for _ in 0..20 + effort.generations * free.len().min(GENERATION_INPUTS) {
        let is_settled = |&input: &usize| {
            let [least, greatest] = span(population.iter().map(|member| member.point[input]));
            greatest - least <= effort.settled * (bounds[input][1] - bounds[input][0])
        };
        if free.iter().all(is_settled) {
            break;
        }
        let trials: Vec<_> = population
            .iter()
            .map(|own| trial(own, &population, &free, bounds, &mut random))
            .collect();
        let merits = parallel::map(trials.len(), |index| {
            merit(&trials[index], Some(&population[index].merit))
        });
        for ((own, point), merit) in population.iter_mut().zip(trials).zip(merits) {
            if let Some(merit) = merit.filter(|merit| *merit <= own.merit) {
                *own = Member { point, merit };
            }
        }
        rank(&mut population);
    }
    population.into_iter().next().map_or_else(lowest, |best| best.point)
}

/// A step towards one of the best quarter, plus the difference of two others.
fn trial<M>(
    own: &Member<M>,
    ranked: &[Member<M>],
    free: &[usize],
    bounds: &[[f64; 2]],
    random: &mut Random,
) -> Vec<f64> {
    let [leader, first, second] = [ranked.len() / 4, ranked.len(), ranked.len()]
        .map(|among| &ranked[random.below(among)].point);
    let weight = 0.5 + 0.4 * random.unit();
    let forced = free[random.below(free.len())];
    let mut point = own.point.clone();
    for &input in free.iter().filter(|&&input| input == forced || random.unit() < CROSSOVER) {
        let step = leader[input] - point[input] + first[input] - second[input];
        point[input] = (point[input] + weight * step).clamp(bounds[input][0], bounds[input][1]);
    }
    point
}
