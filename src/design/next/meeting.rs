//! Mixes that close in on the cheapest one that meets a requirement.
//!
//! A design is dearer than it need be by the model's doubt at that very design. So each mix of a
//! batch is the cheapest with some chance of meeting the requirement, from even to very safe. They lie on
//! both sides of the design that will be built.

use super::{Choices, LEVEL, Next, Suggestion, cast, with_caution};
use crate::Result;
use crate::dataset::{Samples, aligned, count_labels};
use crate::design::condition::Reading;
use crate::design::evolve::Effort;
use crate::design::margin::Margin;
use crate::design::measured::with_measurements;
use crate::design::search::{Choice, Search};
use crate::design::{Design, Requirement, line};
use crate::model::{Interval, Predict};
use crate::util::text;

/// The safest mix of a batch is so many standard deviations clear: a chance of 99%.
const CLEAREST: f64 = 2.326;
/// The least distance between two mixes of a batch of up to ten, as a share of the free ranges.
const APART: f64 = 0.02;

impl Next {
    pub(super) fn towards_meeting(
        &self,
        model: &dyn Predict,
        requirement: &Requirement,
        samples: &dyn Samples,
    ) -> Result<Vec<Suggestion>> {
        let requirement = requirement.clone().within(self.constraints.clone());
        let requirement = self.band_hz.iter().cloned().fold(requirement, Requirement::band_hz);
        let mut search = requirement.search(model, false)?;
        let Choices { mut bounds, mut candidates, pending } = self.choices(&mut search.space)?;
        let free_inputs = bounds.count_free();
        if candidates.is_none() {
            search.fix_idle_inputs(&mut bounds, LEVEL)?;
        }
        // The samples of a wall are those of one layer, and none of them is a wall that was cast.
        let data = aligned(samples, model.schema());
        let specimens = data.map_or(vec![], |data| cast(&search.space, &data));
        let apart =
            if candidates.is_some() { 0.0 } else { APART * (10.0 / self.count as f64).min(1.0) };

        let mut rows = pending;
        let mut batch = Vec::new();
        // The cheapest is sought first, since a mix that must keep its distance can only get dearer.
        let mut chances: Vec<_> = chances(self.count, count_labels(&samples.specimens()))
            .into_iter()
            .enumerate()
            .collect();
        if candidates.is_none() {
            chances.sort_by(|(_, a), (_, b)| a.total_cmp(b));
        }
        for (rank, chance) in chances {
            let margin = Margin::new(LEVEL, chance, free_inputs, search.conditions.len());
            let is_open =
                |row: &[f64]| rows.iter().all(|other| bounds.distance(row, other) > apart);
            let listed = candidates.as_ref().map(|candidates| &candidates.rows[..]);
            if listed.is_some_and(<[_]>::is_empty) {
                break;
            }
            let (row, design) = search.run(
                Choice {
                    bounds: &bounds,
                    candidates: listed,
                    effort: Effort::ROUGH,
                    is_open: &is_open,
                },
                Reading::Cautious(margin),
            )?;
            if !is_open(&row) {
                break;
            }
            batch.push((
                rank,
                Suggestion {
                    candidate: candidates.as_mut().map(|candidates| candidates.take(&row)),
                    range: Some(range(&search, &design)?),
                    chance: design.chance,
                    reason: with_caution(
                        reason(&design, chance),
                        &search.space,
                        &design.row,
                        &specimens,
                    ),
                    row: with_measurements(
                        model,
                        &search.space,
                        &search.conditions[0].joined,
                        design.row,
                    )?,
                    columns: design.columns,
                },
            ));
            rows.push(row);
        }
        batch.sort_by_key(|&(rank, _)| rank);
        Ok(batch.into_iter().map(|(_, suggestion)| suggestion).collect())
    }
}

/// Chances from even to the safest, in even steps of the standard deviation, with the middle ones first.
/// Batches of one or two take their turns among three, as the specimens grow.
fn chances(count: usize, specimens: usize) -> Vec<f64> {
    let mut deviations = line::even([0.0, CLEAREST], count.max(3));
    deviations.sort_by(|a, b| (a - CLEAREST / 2.0).abs().total_cmp(&(b - CLEAREST / 2.0).abs()));
    deviations.rotate_left(if count < 3 { specimens % 3 } else { 0 });
    deviations
        .into_iter()
        .take(count)
        .map(|z| 0.5 * libm::erfc(-z / std::f64::consts::SQRT_2))
        .collect()
}

/// What a specimen of the design would measure, head on.
fn range(search: &Search<'_>, design: &Design) -> Result<Interval> {
    let joined = &search.conditions[0].joined;
    let (model, row) = (joined.model, &joined.row(&design.row));
    let (mut value, mut bounds) = ([0.0], [[0.0; 2]]);
    model.evaluate(row, &mut value);
    model.bounds(row, LEVEL, &mut bounds)?;
    Interval::new(value[0], bounds[0])
}

/// `wanted` is the chance that the mix was chosen for.
fn reason(design: &Design, wanted: f64) -> String {
    let [chance, wanted] = [design.chance.unwrap_or(wanted), wanted].map(text::percent);
    let has = format!("it has a chance of {chance}% of meeting the requirement");
    if design.is_met {
        format!(
            "{has}, and is the cheapest left for {wanted}% or more; it costs {}",
            text::statistic(design.cost)
        )
    } else {
        format!(
            "{has}; no new mix has {wanted}%, and this comes nearest, with {}",
            design.binding()
        )
    }
}
