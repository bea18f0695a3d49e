//! The search for a design, and the check that it holds.
//!
//! The search holds each trial against the few cases that are known to matter. Its result is then
//! checked against all cases, and any that it fails joins those few.

use super::Design;
use super::bounds::Bounds;
use super::condition::{Case, Condition, Reading, Variation};
use super::evolve::Effort;
use super::report::Check;
use super::space::Space;
use super::worst::{Found, GRIDS, Unanswered};
use crate::Result;
use crate::error::ensure;

/// A grid whose worst value is within this of the check's has seen every dip.
const SAME: f64 = 0.02;
/// The most times that the search starts again with more cases.
const ROUNDS: usize = 12;

/// Meeting the conditions comes first, then the cost, then what is to spare.
#[derive(PartialEq, PartialOrd)]
struct Merit {
    shortfall: f64,
    cost: f64,
    less_spare: f64,
}

/// What the search knows to look at for one condition.
#[derive(Default)]
struct Watch {
    cases: Vec<Case>,
    /// The position of its grid among [`GRIDS`].
    grid: usize,
    /// The variations whose worst lies inside their range, and so moves with the design.
    variations: Vec<usize>,
    /// What to keep in hand for the little that the search does not see.
    reserve: f64,
}

impl Watch {
    /// The worst prediction near each case. Cases that differ only in what is searched are one.
    fn dips(&self, condition: &Condition<'_>, row: &[f64]) -> Result<Vec<Found>, Unanswered> {
        let are_alike = |a: &Case, b: &Case| {
            a.is_tm == b.is_tm
                && (0..a.offsets.len())
                    .all(|own| a.offsets[own] == b.offsets[own] || self.variations.contains(&own))
        };
        let distinct = self.cases.iter().enumerate().filter(|(place, case)| {
            !self.cases[..*place].iter().any(|earlier| are_alike(earlier, case))
        });
        distinct
            .map(|(_, case)| {
                condition.predicted_worst(row, case, GRIDS[self.grid], &self.variations)
            })
            .collect()
    }

    /// The least that a row has to spare, as far as the search sees. It stops once that is under `enough`.
    fn spare(
        &self,
        condition: &Condition<'_>,
        row: &[f64],
        reading: Reading,
        enough: f64,
    ) -> Option<f64> {
        let mut least = f64::INFINITY;
        for case in self.cases.iter().rev() {
            least = least.min(condition.spare(row, case, reading).ok()? - self.reserve);
            (least >= enough).then_some(())?;
        }
        for dip in self
            .dips(condition, row)
            .ok()?
            .into_iter()
            .filter(|dip| !self.cases.contains(&dip.case))
        {
            least = least.min(condition.spare(row, &dip.case, reading).ok()? - self.reserve);
        }
        Some(least)
    }

    /// Learns from a row that the search took to meet the condition, or to come nearest. Says whether that changed anything.
    fn learn(
        &mut self,
        condition: &Condition<'_>,
        row: &[f64],
        reading: Reading,
        checked: &Result<Found, Unanswered>,
    ) -> bool {
        let Some(seen) = self.spare(condition, row, reading, f64::NEG_INFINITY) else {
            return false;
        };
        let (case, missed) = match checked {
            Ok(found)
                if found.spare >= 0.0
                    || (seen < 0.0 && seen + self.reserve - found.spare < SAME) =>
            {
                return false;
            }
            Ok(found) => (&found.case, seen + self.reserve - found.spare),
            Err(unanswered) => (&unanswered.case, f64::INFINITY),
        };
        if missed < SAME {
            self.reserve = 2.0 * missed.max(self.reserve);
            return true;
        }
        let is_inside =
            |own: &usize| !condition.variations[*own].range().contains(&case.offsets[*own]);
        let inside: Vec<_> = (0..case.offsets.len())
            .filter(|own| is_inside(own) && !self.variations.contains(own))
            .collect();
        let is_new = !self.cases.contains(case);
        self.cases.extend(is_new.then(|| case.clone()));
        // Searching three at once would cost more than it saves.
        self.variations
            .extend(inside.into_iter().take(2usize.saturating_sub(self.variations.len())));
        let on_grid = |grid: usize| {
            condition.predicted_worst(row, case, GRIDS[grid], &[]).ok().map(|found| found.spare)
        };
        let finest = on_grid(GRIDS.len() - 1);
        let sees_it = |&grid: &usize| {
            on_grid(grid)
                .zip(finest)
                .map_or(on_grid(grid).is_none(), |(own, finest)| own - finest < SAME)
        };
        let grid = (self.grid..GRIDS.len()).find(sees_it).unwrap_or(self.grid);
        std::mem::replace(&mut self.grid, grid) != grid || is_new
    }
}

pub(super) type CostFunction = dyn Fn(&[f64]) -> f64 + Send + Sync;

pub(super) struct Search<'a> {
    /// The first is on the main model's SE.
    pub(super) conditions: Vec<Condition<'a>>,
    pub(super) space: Space,
    pub(super) cost: Box<CostFunction>,
}

/// The rows that a search may choose from.
#[derive(Clone, Copy)]
pub(super) struct Choice<'a> {
    pub(super) bounds: &'a Bounds,
    /// `None` for any row inside the bounds.
    pub(super) candidates: Option<&'a [Vec<f64>]>,
    pub(super) effort: Effort,
    pub(super) is_open: &'a (dyn Fn(&[f64]) -> bool + Sync),
}

impl Search<'_> {
    /// The cheapest design that holds in every case or, if none does, the nearest.
    pub(super) fn run(&self, choice: Choice<'_>, reading: Reading) -> Result<(Vec<f64>, Design)> {
        let start = choice
            .candidates
            .map_or_else(|| choice.bounds.middle(), |candidates| candidates[0].clone());
        let first_case =
            |condition: &Condition<'_>| match condition.worst(&start, Reading::Prediction) {
                Ok(Found { case, .. }) | Err(Unanswered { case, .. }) => {
                    Watch { cases: vec![case], ..Watch::default() }
                }
            };
        let mut watches: Vec<_> = self.conditions.iter().map(first_case).collect();
        for round in 1.. {
            let row = choice.bounds.best(choice.candidates, choice.effort, |row, rival| {
                self.merit(row, &watches, reading, rival).filter(|_| (choice.is_open)(row))
            })?;
            let checked: Vec<_> =
                self.conditions.iter().map(|condition| condition.worst(&row, reading)).collect();
            let mut has_learnt = false;
            for ((watch, condition), checked) in
                watches.iter_mut().zip(&self.conditions).zip(&checked)
            {
                has_learnt |= watch.learn(condition, &row, reading, checked);
            }
            if !has_learnt || round == ROUNDS {
                let found = checked.into_iter().map(|own| {
                    own.map_err(|unanswered| {
                        unanswered.reason.at("no design within these limits has an answer")
                    })
                });
                let design = self.design(&row, &found.collect::<Result<Vec<_>>>()?, reading)?;
                return Ok((row, design));
            }
        }
        unreachable!("the last round returns")
    }

    fn merit(
        &self,
        row: &[f64],
        watches: &[Watch],
        reading: Reading,
        rival: Option<&Merit>,
    ) -> Option<Merit> {
        let cost = (self.cost)(row);
        if !cost.is_finite()
            || rival.is_some_and(|rival| rival.shortfall == 0.0 && rival.cost < cost)
        {
            return None;
        }
        let mut merit = Merit { shortfall: 0.0, cost, less_spare: f64::NEG_INFINITY };
        for (condition, watch) in self.conditions.iter().zip(watches) {
            // Most trials already fall shorter than their rival in the first case that is tried.
            let allowed = rival.map_or(f64::INFINITY, |rival| rival.shortfall - merit.shortfall)
                / condition.share(1.0);
            let share = condition.share(watch.spare(condition, row, reading, -allowed)?);
            merit.shortfall += (-share).max(0.0);
            merit.less_spare = merit.less_spare.max(-share);
        }
        Some(merit)
    }

    fn design(&self, row: &[f64], found: &[Found], reading: Reading) -> Result<Design> {
        let cost = (self.cost)(row);
        ensure!(cost.is_finite(), InvalidSetting, "the cost of {row:?} is {cost}");
        let pairs = || self.conditions.iter().zip(found);
        let checks = pairs()
            .map(|(condition, found)| self.check(condition, row, found))
            .collect::<Result<Vec<_>>>()?;
        let of_se = pairs().zip(&checks).filter(|((condition, _), _)| {
            std::sync::Arc::ptr_eq(&condition.joined.sources, &self.conditions[0].joined.sources)
        });
        let ((condition, found), tightest) = of_se
            .min_by(|((_, a), _), ((_, b), _)| a.spare.total_cmp(&b.spare))
            .expect("there is a condition");
        let at_frequency = |input: usize, frequency: f64| {
            let mut row = row.to_vec();
            row[input] = frequency;
            row
        };
        let bands = self.conditions.iter().filter_map(|condition| condition.band);
        let extremes: Vec<_> = bands
            .flat_map(|band| band.ends.map(|end| at_frequency(band.input, end)))
            .chain([row.to_vec()])
            .collect();
        let margin = if let Reading::Cautious(margin) = reading { Some(margin) } else { None };
        let chance = |margin| {
            pairs().map(|(condition, found)| condition.chance(row, &found.case, margin)).product()
        };
        Ok(Design {
            is_met: checks.iter().all(Check::is_met),
            required_db: tightest.limit,
            worst_db: tightest.worst,
            predicted_db: tightest.predicted,
            level: margin.map(|margin| margin.level),
            chance: margin.map(chance).transpose()?,
            cost,
            row: condition.band.map_or_else(
                || row.to_vec(),
                |band| at_frequency(band.input, found.case.frequency),
            ),
            columns: self.space.columns.clone(),
            notes: self.space.beyond_the_data(&extremes),
            explanations: vec![],
            checks,
        })
    }

    fn check(
        &self,
        condition: &Condition<'_>,
        row: &[f64],
        Found { case, spare }: &Found,
    ) -> Result<Check> {
        let built = condition.as_built(row, case);
        let shifted = condition.variations.iter().filter_map(|variation| match *variation {
            Variation::Tolerance { input, .. } => {
                Some((self.space.columns[input].name().to_owned(), built[input]))
            }
            Variation::Angle(_) => None,
        });
        let frequency_hz = condition
            .band
            .and_then(|band| self.space.columns[band.input].in_unit(case.frequency, "Hz"));
        Ok(Check {
            target: condition.joined.model.schema().target().clone(),
            limit: condition.limit,
            is_upper_limit: condition.sign < 0.0,
            // Rounding must not turn a condition that just fails into one that is met.
            worst: if *spare < 0.0 {
                condition.value(spare.min(-1e-12 * condition.limit.abs()))
            } else {
                condition.value(*spare)
            },
            predicted: condition.value(condition.spare(row, case, Reading::Prediction)?),
            frequency_hz,
            incidence: condition.incidence(case),
            as_built: shifted.collect(),
        })
    }
}
