//! Cross-validating unlike learners, and blending those that help.

use super::Ingredient;
use super::recipe::Recipe;
use super::report::{self, Findings};
use super::weights::weigh;
use crate::Result;
use crate::auto::blend::{Blend, Part};
use crate::auto::{Auto, Intervals};
use crate::dataset::{Budget, Dataset, Samples, row_major};
use crate::gp::train::{Form, Learnt, Screened};
use crate::interval::Student;
use crate::model::Domain;
use crate::model::Estimates;
use crate::slab::Physical;
use crate::util::watch::Watcher;
use crate::util::{limits, parallel};
use crate::validation::{Folds, Progress, Scatter};

/// The rows that networks and trees learn from: all but the surplus points of long sweeps.
const LEARNT_FROM: Budget = Budget { points: 48, spare_rows: 2_000, most_rows: usize::MAX };
/// A blend must beat the mean by this many standard errors to count as having learnt anything.
const SKILL: f64 = 1.0;

/// How a candidate's model comes about.
enum Entrant {
    Process,
    PlainProcess(Box<Learnt>),
    Physical(Box<Physical>),
    Recipe(Recipe),
}

pub(super) struct Contest<'a> {
    screened: &'a Screened,
    /// The Gaussian process is first.
    entrants: Vec<Entrant>,
    seed: u64,
    watcher: &'a Watcher<Progress>,
}

/// The outcome on one kind of fold.
struct Round {
    /// `None` for an entrant that failed.
    estimates: Vec<Option<Estimates>>,
    weights: Vec<f64>,
    blended: Estimates,
    mean: Estimates,
}

impl<'a> Contest<'a> {
    pub(super) fn new(
        screened: &'a Screened,
        physical: Option<Physical>,
        seed: u64,
        watcher: &'a Watcher<Progress>,
    ) -> Self {
        let mut entrants = vec![Entrant::Process];
        // Where a process sees only some of the specimens, a second adds nothing.
        if screened.data.count_specimens() <= limits::PROCESS_ROWS {
            let plain =
                Learnt::of(&screened.data, Form::Plain, seed).and_then(Learnt::with_heavy_tails);
            entrants.extend(plain.map(|learnt| Entrant::PlainProcess(Box::new(learnt))));
        }
        entrants.extend(physical.map(|physical| Entrant::Physical(Box::new(physical))));
        entrants.extend(Recipe::all(&screened.data).into_iter().map(Entrant::Recipe));
        Self { screened, entrants, seed, watcher }
    }

    pub(super) fn run(self, notes: &mut Vec<String>) -> Result<(Auto, Findings)> {
        let data = &self.screened.data;
        let by_mix = self.screened.by_mix(self.seed)?;
        let by_source = self.screened.by_source(self.seed)?;
        let new_mixes = self.round(&by_mix, notes)?;
        let new_sources =
            by_source.as_ref().map(|folds| self.round(folds, &mut vec![])).transpose()?;
        let has_learnt = by_mix.beats(&new_mixes.blended, &new_mixes.mean, SKILL);
        let chosen =
            |round: &Round| if has_learnt { round.blended.clone() } else { round.mean.clone() };

        // With several sources, an interval is for a new one.
        let student = match by_source.as_ref().zip(new_sources.as_ref()) {
            Some((folds, round)) => Student::fit(folds, &chosen(round)),
            None => Student::fit(&by_mix, &chosen(&new_mixes)),
        };
        let mut ingredients = Vec::new();
        for ((entrant, estimates), &weight) in
            self.entrants.iter().zip(&new_mixes.estimates).zip(&new_mixes.weights)
        {
            if let Some(estimates) = estimates {
                ingredients.push(Ingredient::new(
                    &entrant.name(),
                    if has_learnt { weight } else { 0.0 },
                    estimates.scores(data)?.rmse,
                ));
            }
        }
        ingredients.push(Ingredient::new(
            "the mean",
            f64::from(!has_learnt),
            new_mixes.mean.scores(data)?.rmse,
        ));
        let mut variances = self.screened.learnt.variances();
        if !has_learnt {
            // What the process took for a curve is scatter about the mean.
            variances.specimen =
                (data.targets().var(1.0) - variances.source - variances.mix - variances.point)
                    .max(variances.specimen);
        }
        let findings = Findings {
            ingredients,
            new_mixes: chosen(&new_mixes),
            new_source: new_sources.map(|round| chosen(&round).scores(data)).transpose()?,
            scatter: Scatter::new(data, variances),
            greatest_level: 1.0,
            thickness_range: None,
        };

        let blend = if has_learnt {
            self.blend(&new_mixes.weights)?
        } else {
            notes.push("nothing was learnt: no candidate clearly beats the mean on held-out rows, so the model is the mean.".to_owned());
            Blend(vec![(1.0, Part::Mean(mean(data)))])
        };
        let domain = Domain::of_a_posterior(data)?;
        Ok((
            Auto::blended(data.schema().clone(), domain, blend, Intervals::Student(student))?,
            findings,
        ))
    }

    /// Cross-validates every entrant, and the mean.
    fn round(&self, folds: &Folds<'_>, notes: &mut Vec<String>) -> Result<Round> {
        let recipes: Vec<_> = self.entrants.iter().filter_map(Entrant::recipe).collect();
        let of_recipes = folds.predict_each(recipes.len(), self.watcher, |recipe, fold| {
            let part = recipes[recipe].fit(
                &thinned(&fold.train(), self.seed),
                self.seed,
                Some(fold.number),
            )?;
            Ok(opinion(&part, &fold.test()))
        })?;
        let mut of_recipes = of_recipes.into_iter();
        let mut estimates = Vec::new();
        for entrant in &self.entrants {
            estimates.push(match entrant {
                Entrant::Process => {
                    Some(self.screened.learnt.held_out(folds, self.seed, self.watcher)?)
                }
                Entrant::PlainProcess(learnt) => {
                    Some(learnt.held_out(folds, self.seed, self.watcher)?)
                }
                Entrant::Physical(physical) => physical.held_out(folds.grouping).cloned(),
                Entrant::Recipe(recipe) => {
                    match of_recipes.next().expect("each recipe was cross-validated") {
                        Ok(estimates) => Some(estimates),
                        Err(cause) => {
                            notes.push(format!("left out {}: {cause}.", recipe.name()));
                            None
                        }
                    }
                }
            });
        }
        let handicap = |entrant: &Entrant| match entrant {
            Entrant::Process => self.screened.learnt.optimism(folds.groups()),
            Entrant::PlainProcess(learnt) => learnt.optimism(folds.groups()),
            Entrant::Physical(_) | Entrant::Recipe(_) => 1.0,
        };
        let (trained, handicaps): (Vec<_>, Vec<_>) = estimates
            .iter()
            .zip(&self.entrants)
            .filter_map(|(own, entrant)| Some((own.as_ref()?, handicap(entrant))))
            .unzip();
        let (weights, blended) = weigh(&trained, &handicaps, folds);
        let mut weights = weights.into_iter();
        Ok(Round {
            weights: estimates
                .iter()
                .map(|own| own.as_ref().and_then(|_| weights.next()).unwrap_or(0.0))
                .collect(),
            estimates,
            blended,
            mean: folds.predict(&Watcher::NONE, |fold| {
                Ok(opinion(&Part::Mean(mean(&fold.train())), &fold.test()))
            })?,
        })
    }

    /// Trains the entrants that have weight on every row.
    fn blend(&self, weights: &[f64]) -> Result<Blend> {
        let data = thinned(&self.screened.data, self.seed);
        let parts = parallel::map(self.entrants.len(), |index| {
            let part = || match &self.entrants[index] {
                Entrant::Process => {
                    Ok(Part::Process(Box::new(self.screened.learnt.process.clone())))
                }
                Entrant::PlainProcess(learnt) => {
                    Ok(Part::Process(Box::new(learnt.process.clone())))
                }
                Entrant::Physical(physical) => {
                    Ok(Part::Physical(Box::new(physical.posterior.clone())))
                }
                Entrant::Recipe(recipe) => recipe.fit(&data, self.seed, None),
            };
            (weights[index] > 0.0).then(|| Ok((weights[index], part()?)))
        });
        Ok(Blend(parts.into_iter().flatten().collect::<Result<_>>()?))
    }
}

impl Entrant {
    fn name(&self) -> String {
        match self {
            Self::Process => report::PROCESS.to_owned(),
            Self::PlainProcess(_) => format!("plain {}", report::PROCESS),
            Self::Physical(_) => report::SLAB.to_owned(),
            Self::Recipe(recipe) => recipe.name(),
        }
    }

    fn recipe(&self) -> Option<&Recipe> {
        if let Self::Recipe(recipe) = self { Some(recipe) } else { None }
    }
}

fn thinned(data: &Dataset, seed: u64) -> Dataset {
    data.subset(&LEARNT_FROM.rows(data, seed))
}

fn mean(data: &Dataset) -> f64 {
    data.targets().sum() / data.len() as f64
}

fn opinion(part: &Part, data: &Dataset) -> Estimates {
    part.opinion(data.inputs().ncols(), &row_major(data.inputs()))
}
