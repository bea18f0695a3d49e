//! Finding the structures and modes that are worth averaging over: Occam's window (Madigan and Raftery 1994).
//!
//! The search changes one thing at a time about the best mode so far, until no change beats it.

use super::mode::{Mode, Start};
use super::problem::Problem;
use super::start;
use super::structure::{Law, Loading, Role, Structure};
use crate::dataset::Checked;
use crate::numeric::kernel::Eight;
use crate::slab::properties::*;
use crate::slab::terms::{Shape, Term};
use crate::util::parallel;

/// A mode is left out if the best is this many times as probable.
const WINDOW: f64 = 20.0;
/// The inputs that are tried in a law of conduction. They are those that move the conductivity most.
const MOST_LOADINGS: usize = 3;
/// A level with up to so many specimens gets a search of its own, and so many levels do.
const FEW_SPECIMENS: f64 = 3.0;
const MOST_RARE_LEVELS: usize = 8;
/// Two modes in which every specimen's ln(ε′ - 1) is within this have the same resonances.
const SAME_RESONANCE: f64 = 0.25;

/// The kinds of material: a relaxation, and whether it is a sheet.
const KINDS: [(Relaxation, bool); 4] = [
    (Relaxation::None, false),
    (Relaxation::Dielectric, false),
    (Relaxation::Magnetic, false),
    (Relaxation::None, true),
];

/// A mode, and its posterior probability.
pub(super) struct Weighted {
    pub(super) weight: f64,
    pub(super) mode: Mode,
}

/// What may be changed about a mode.
#[derive(Clone, Copy)]
enum Change {
    Resonance,
    RareLevel,
    Filler,
    Partner,
    Addition,
}

struct Search<'a> {
    problem: Problem<'a>,
    resonances: Vec<Vec<Materials>>,
    loadings: Vec<Loading>,
    /// The kind of material shows only in the shape of a sweep.
    has_sweeps: bool,
    /// The best is first.
    found: Vec<Mode>,
}

/// The modes in the window, with the most probable first. It is empty if the arithmetic fails for all.
pub(super) fn window(problem: Problem<'_>, data: &Checked<'_>) -> Vec<Weighted> {
    let measured = data.schema.conductivity_in_s_per_m();
    let law = measured
        .map_or(Law::Unknown, |(input, unit_s_per_m)| Law::Measured { input, unit_s_per_m });
    let plain = Structure::plain(law);
    let mut search = Search {
        problem,
        resonances: start::resonances(problem.data),
        loadings: vec![],
        has_sweeps: problem.data.mean(problem.data.specimens.iter().map(|eight| eight.count))
            >= 2.0,
        found: vec![],
    };
    search.fit(search.at_each_resonance(plain, &vec![0.0; law.parameters(problem.prior)]));
    let Some(first) = search.found.first() else { return vec![] };
    if measured.is_none() {
        search.loadings = loadings(problem, data, first);
    }

    let changes =
        [Change::Filler, Change::Partner, Change::Addition, Change::RareLevel, Change::Resonance];
    let mut left_to_try = changes.len() - 1;
    for change in changes.into_iter().cycle() {
        let before = search.found[0].log_posterior;
        search.fit(search.starts(change));
        let has_gained = search.found[0].log_posterior > before + 1.0;
        left_to_try = if has_gained { changes.len() } else { left_to_try - 1 };
        if left_to_try == 0 {
            break;
        }
    }
    weigh(search.found)
}

/// Gives each mode its share of the evidence. By Occam's razor, a leak, a relaxation or a sheet counts
/// only if it is more probable than not. Otherwise a mere possibility would set every thick wall's bound.
pub(super) fn weigh(mut modes: Vec<Mode>) -> Vec<Weighted> {
    modes.sort_by(|a, b| b.log_posterior.total_cmp(&a.log_posterior));
    let Some(&Mode { structure: best, log_posterior, .. }) = modes.first() else { return vec![] };
    let mut kept: Vec<_> = modes
        .into_iter()
        .map(|mode| Weighted { weight: (mode.log_posterior - log_posterior).exp(), mode })
        .filter(|one| one.weight * WINDOW > 1.0 && !one.mode.structure.adds_physics_to(&best))
        .collect();
    let total: f64 = kept.iter().map(|one| one.weight).sum();
    kept.iter_mut().for_each(|one| one.weight /= total);
    kept
}

/// Whether two modes put every specimen in the same resonance.
pub(super) fn resonate_alike(problem: Problem<'_>, a: &Mode, b: &Mode) -> bool {
    problem.data.specimens.iter().zip(a.at.iter().zip(&b.at)).all(|(specimens, (a, b))| {
        let differences = (a[PERMITTIVITY] - b[PERMITTIVITY]) * specimens.is_real();
        differences.0.iter().all(|difference| difference.abs() < SAME_RESONANCE)
    })
}

/// The inputs that may be a filler or its partner, by their slopes in a mode that has no law.
fn loadings(problem: Problem<'_>, data: &Checked<'_>, mode: &Mode) -> Vec<Loading> {
    let terms = &problem.prior.layout.terms;
    let with_slope = |(term, weight): (&Term, &f64)| match *term {
        Term { property: CONDUCTIVITY, shape: Shape::Slope { amount } } => {
            let input = terms.amounts[amount].input;
            let [least, greatest] = data.spans[input];
            let is_set = !data.schema.measurements().contains(&input);
            (least >= 0.0 && is_set).then_some((weight.abs(), Loading { input, least, greatest }))
        }
        _ => None,
    };
    let weights = &mode.weights[problem.prior.source_weights()..];
    let mut ranked: Vec<_> = terms.terms.iter().zip(weights).filter_map(with_slope).collect();
    ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    ranked.into_iter().take(MOST_LOADINGS).map(|(_, loading)| loading).collect()
}

impl Search<'_> {
    /// Finds the mode of each start, and keeps those that are new or better.
    fn fit(&mut self, starts: Vec<Start>) {
        let to_beat = self.found.first().map_or(f64::NEG_INFINITY, |best| best.log_posterior);
        let modes = parallel::map(starts.len(), |which| {
            Mode::from_start(self.problem, &starts[which], to_beat)
        });
        for mode in modes.into_iter().flatten() {
            let is_it = |known: &&mut Mode| {
                known.structure == mode.structure && resonate_alike(self.problem, known, &mode)
            };
            match self.found.iter_mut().find(is_it) {
                Some(known) if known.log_posterior < mode.log_posterior => *known = mode,
                Some(_) => {}
                None => self.found.push(mode),
            }
        }
        self.found.sort_by(|a, b| b.log_posterior.total_cmp(&a.log_posterior));
    }

    fn at_each_resonance(&self, structure: Structure, law: &[f64]) -> Vec<Start> {
        let start = |at: &Vec<_>| Start { structure, at: at.clone(), law: law.to_vec() };
        self.resonances.iter().map(start).collect()
    }

    /// For each level that has so few specimens that it may be in another resonance than the rest, 1 for
    /// each specimen that has it.
    fn rare_levels(&self) -> impl Iterator<Item = Vec<Eight>> {
        let Problem { prior, data, .. } = self.problem;
        let has_level = move |input: usize, level: usize| {
            let of_batches = data.batches.iter().flat_map(|batches| {
                let has_it = batches.inputs[input].map(|value| f64::from(value == level as f64));
                data.specimens[batches.specimens.clone()]
                    .iter()
                    .map(move |one| one.is_real() * has_it)
            });
            of_batches.collect::<Vec<_>>()
        };
        let categories = prior.categories.iter().filter(|_| self.has_sweeps);
        categories
            .flat_map(move |(input, levels)| {
                levels.iter().map(move |&level| has_level(*input, level))
            })
            .filter(|has_it| has_it.iter().map(|eight| eight.sum()).sum::<f64>() <= FEW_SPECIMENS)
            .take(MOST_RARE_LEVELS)
    }

    /// The neighbours of the best mode.
    fn starts(&self, change: Change) -> Vec<Start> {
        let best = &self.found[0];
        let near = |structure: Structure, law: &[f64]| {
            let mut law = law.to_vec();
            law.resize(structure.law.parameters(self.problem.prior), 0.0);
            Start { structure, at: best.at.clone(), law }
        };
        let with_law = |filler, partner| Structure {
            law: Law::Percolation { filler, partner },
            ..best.structure
        };
        let mut starts = Vec::new();
        match change {
            Change::Resonance => return self.at_each_resonance(best.structure, &best.law),
            Change::RareLevel => {
                for has_it in self.rare_levels() {
                    for guess in &self.resonances {
                        let mut start = near(best.structure, &best.law);
                        for ((at, guess), &has_it) in start.at.iter_mut().zip(guess).zip(&has_it) {
                            at.iter_mut()
                                .zip(guess)
                                .for_each(|(at, &guess)| *at += (guess - *at) * has_it);
                        }
                        starts.push(start);
                    }
                }
            }
            Change::Filler => {
                for &filler in &self.loadings {
                    // A threshold is found only from near it, so a low one and a high one are tried.
                    starts.extend(
                        [-1.0, 0.5].map(|threshold| near(with_law(filler, None), &[threshold])),
                    );
                }
            }
            // A law may beat the smooth curve only once it has its partner, so the best law gets one in any case.
            Change::Partner => {
                let with_filler = self.found.iter().find_map(|mode| match mode.structure.law {
                    Law::Percolation { filler, .. } => Some((filler, &mode.law)),
                    Law::Unknown | Law::Measured { .. } => None,
                });
                let Some((filler, law)) = with_filler else { return starts };
                for &other in self.loadings.iter().filter(|&&other| other != filler) {
                    // An input that can be absent cannot scale a loading.
                    let roles =
                        [(Role::Scales, other.least > 0.0), (Role::Adds, other.may_be_a_filler())];
                    for (role, _) in roles.into_iter().filter(|&(_, is_possible)| is_possible) {
                        starts.push(near(with_law(filler, Some((role, other))), law));
                    }
                }
            }
            Change::Addition => {
                starts.push(near(
                    Structure { has_leak: !best.structure.has_leak, ..best.structure },
                    &best.law,
                ));
                for (relaxation, is_sheet) in KINDS.into_iter().filter(|_| self.has_sweeps) {
                    let structure =
                        Structure { relaxation, is_sheet, has_leak: false, ..best.structure };
                    if (relaxation, is_sheet)
                        == (best.structure.relaxation, best.structure.is_sheet)
                    {
                        continue;
                    }
                    let mut start = near(structure, &best.law);
                    let conditions = self.problem.conditions(&structure);
                    for (at, specimens) in start.at.iter_mut().zip(&self.problem.data.specimens) {
                        *at = start::matching(specimens, *at, &conditions);
                    }
                    starts.push(start);
                }
            }
        }
        starts
    }
}
