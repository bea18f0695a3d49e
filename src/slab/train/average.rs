//! The posterior as an average over structures, and what it predicts for rows that it has not seen.

use super::chain::Sample;
use super::mode::Mode;
use super::prior::{Prior, SOURCES};
use super::problem::{Centres, Problem};
use super::readings::Readings;
use super::sample::{GREATEST_R_HAT, Samples as Drawn, sample};
use super::scales::{MIX, SPECIMEN};
use super::search::{self, Weighted};
use super::{Diagnostics, Structure, verdict};
use crate::dataset::{Checked, Dataset, Samples, Schema, count_labels, number_in_order, row_major};
use crate::error::{ensure, error};
use crate::model::Estimates;
use crate::numeric::kernel::Eight;
use crate::slab::draws::{Draw, Typical};
use crate::slab::layout::Layout;
use crate::slab::posterior::Posterior;
use crate::slab::properties::{PERMITTIVITY, Relaxation};
use crate::util::random::Random;
use crate::util::watch::Watcher;
use crate::validation::{Folds, Progress, Variances};
use crate::{Error, Result};

/// A posterior, with what it takes to leave rows out of it.
pub(super) struct Average {
    pub(super) posterior: Posterior,
    /// The most probable material, which no random number has touched.
    pub(super) mode: Typical,
    pub(super) variances: Variances,
    pub(super) diagnostics: Diagnostics,
    window: Vec<Weighted>,
    prior: Prior,
    centres: Centres,
    /// Each row's source, from 0.
    pub(super) sources: Vec<usize>,
    seed: u64,
}

fn failure() -> Error {
    error!(Numerical, "the slab formula has no finite value for these rows; check their units")
}

/// Each row's source. Without any, a group that holds several mixes, as a paper does, is one.
fn sources(data: &Dataset) -> Vec<usize> {
    if let Some(sources) = data.sources() {
        return number_in_order(sources);
    }
    let groups = data.specimens();
    let specimens = crate::dataset::alike_but_for(data.inputs(), &[data.schema().frequency()]);
    let is_wider =
        count_labels(&number_in_order(groups.iter().zip(specimens))) > count_labels(&groups);
    if is_wider { groups } else { vec![0; data.len()] }
}

impl Average {
    pub(super) fn of(data: &Dataset, seed: u64) -> Result<Self> {
        let checked = Checked::new(data)?;
        let sources = sources(data);
        let prior = Prior::new(&checked, count_labels(&sources))?;
        let readings = Readings::new(&data.clone().with_sources(&sources)?, &prior, seed);
        let is_measured = checked.schema.conductivity_in_s_per_m().is_some();
        let centres = Centres::of(&readings, checked.target_span[1], is_measured);
        let problem = Problem { prior: &prior, centres: &centres, data: &readings };

        let window = search::window(problem, &checked);
        let best = &window.first().ok_or_else(failure)?.mode;
        let Drawn { by_mode, r_hat } =
            sample(problem, &window, &probes(data, &prior.layout), seed).ok_or_else(failure)?;
        let mut posterior = posterior(problem, &window, &by_mode);
        let mode = Typical::of(&[best.draw(problem)]);
        // Along a curved ridge the mean material may not be a likely one, and then the mode takes its place.
        if !verdict::fits_its_specimens(&posterior, data, seed)? {
            posterior.typical = mode.clone();
            ensure!(
                verdict::fits_its_specimens(&posterior, data, seed)?,
                Numerical,
                "no slab was found that fits these specimens as closely as its own intervals claim"
            );
        }
        Ok(Self {
            posterior,
            mode,
            variances: variances_db(problem, best, &by_mode[0]),
            diagnostics: Diagnostics {
                structures: window
                    .iter()
                    .map(|one| describe(problem, data.schema(), one))
                    .collect(),
                r_hat,
                has_converged: best.has_converged && r_hat <= GREATEST_R_HAT,
            },
            window,
            prior,
            centres,
            sources,
            seed,
        })
    }

    /// Each row's prediction in its fixture. Each mode is found and weighed again without the row's fold.
    pub(super) fn held_out(
        &self,
        folds: &Folds<'_>,
        watcher: &Watcher<Progress>,
    ) -> Result<Estimates> {
        let data = folds.data.clone().with_sources(&self.sources)?;
        let folds = Folds {
            data: &data,
            grouping: folds.grouping,
            labels: folds.labels.clone(),
            rows: folds.rows.clone(),
        };
        folds.predict(watcher, |fold| {
            let readings = Readings::new(&fold.train(), &self.prior, self.seed);
            let problem = Problem { prior: &self.prior, centres: &self.centres, data: &readings };
            let modes = self.window.iter().filter_map(|one| one.mode.moved_to(problem));
            let window = search::weigh(modes.collect());
            window.first().ok_or_else(failure)?;

            let test = fold.test();
            let (rows, width) = (row_major(test.inputs()), test.inputs().ncols());
            let (mut means, mut values) = (vec![0.0; test.len()], vec![0.0; test.len()]);
            for Weighted { weight, mode } in window {
                let incidence = test.fixture().incidence();
                Typical::of(&[mode.draw(problem)]).evaluate(
                    &self.prior.layout,
                    incidence,
                    width,
                    &rows,
                    &mut values,
                );
                means.iter_mut().zip(&values).for_each(|(mean, value)| *mean += weight * value);
            }
            Ok(Estimates::bare(means))
        })
    }
}

/// Rows like those that a user will ask about: new mixes of the measured values, and half of them thick walls.
pub(super) fn probes(data: &Dataset, layout: &Layout) -> Vec<Vec<f64>> {
    const PROBES: usize = 16;
    let random = &mut Random::new(0, 0);
    let probe = |number: usize| {
        let inputs = 0..data.inputs().ncols();
        let mut row: Vec<_> =
            inputs.map(|input| data.row(random.below(data.len()))[input]).collect();
        row[layout.thickness.input] *= [1.0, 4.0][number % 2];
        row
    };
    (0..PROBES).map(probe).collect()
}

/// The draws of every mode, and the mean material of the best.
pub(super) fn posterior(
    problem: Problem<'_>,
    window: &[Weighted],
    by_mode: &[Vec<Sample>],
) -> Posterior {
    let best = &window[0].mode;
    // Materials can be averaged only if they differ in no more than their laws of conduction.
    let is_like_the_best = |mode: &Mode| {
        problem.conditions(&mode.structure) == problem.conditions(&best.structure)
            && search::resonate_alike(problem, mode, best)
    };
    let alike = window.iter().zip(by_mode).filter(|(one, _)| is_like_the_best(&one.mode));
    let means: Vec<_> =
        alike.flat_map(|(_, samples)| samples).map(|one| one.mean.clone()).collect();
    let draws: Vec<Draw> = by_mode.iter().flatten().flat_map(|one| one.draws.clone()).collect();
    Posterior {
        layout: problem.prior.layout.clone(),
        typical: Typical::of(&means),
        draws: draws.into(),
    }
}

fn describe(
    problem: Problem<'_>,
    schema: &Schema,
    Weighted { weight, mode }: &Weighted,
) -> Structure {
    let names = mode.structure.law.inputs().into_iter().map(|input| schema.inputs()[input].name());
    Structure {
        weight: *weight,
        conduction: names.map(str::to_owned).collect(),
        permittivity: 1.0 + problem.data.mean(mode.at.iter().map(|at| at[PERMITTIVITY])).exp(),
        has_relaxation: mode.structure.relaxation == Relaxation::Dielectric,
        is_magnetic: mode.structure.relaxation == Relaxation::Magnetic,
        has_leak: mode.structure.has_leak,
        is_sheet: mode.structure.is_sheet,
    }
}

/// The scatter at each level, as the mean variance in dB² that it gives the readings.
fn variances_db(problem: Problem<'_>, mode: &Mode, samples: &[Sample]) -> Variances {
    let mut mean = samples[0].variances.clone();
    for (which, mean) in mean.0.iter_mut().enumerate() {
        *mean =
            samples.iter().map(|one| one.variances.0[which]).sum::<f64>() / samples.len() as f64;
    }
    let (data, grams) = (problem.data, mode.likelihoods(problem));
    let in_db = |of_properties: &dyn Fn(Eight) -> Vec<(usize, Eight)>| {
        data.mean(data.specimens.iter().zip(&grams).map(|(specimens, gram)| {
            let each = of_properties(specimens.mean_db).into_iter();
            let sum = each.fold(Eight::ZERO, |sum, (property, variance)| {
                sum + variance * *gram.sum(property, property)
            });
            sum / specimens.count.map(|count| count.max(1.0))
        }))
    };
    let of_level =
        |level| in_db(&|se_db| mean.of_level(level, se_db).into_iter().enumerate().collect());
    let of_sources =
        SOURCES.map(|(property, _)| (property, Eight::all(problem.among_sources(&mean, property))));
    Variances {
        source: in_db(&|_| of_sources.to_vec()),
        mix: if data.has_replicates { of_level(MIX) } else { 0.0 },
        specimen: of_level(SPECIMEN),
        point: data.mean(data.specimens.iter().map(|specimens| {
            let [flat, relative] = mean.of_points(specimens.mean_db);
            flat + relative
        })),
    }
}
