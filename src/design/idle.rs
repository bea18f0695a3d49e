//! Free inputs that buy nothing, and so stay where the specimens were.

use super::bounds::{Bounds, Grid};
use super::condition::Reading;
use super::evolve::Effort;
use super::margin::Margin;
use super::search::{Choice, Search};
use crate::Result;
use crate::util::text;

/// Moving an input must raise a bound by so many standard deviations of a new specimen. A model that
/// follows the scatter of an input that does nothing shows gains of less.
const WORTH_MOVING: f64 = 0.8;

impl Search<'_> {
    /// Fixes each free input that has no cost and no clear effect at the specimens' median, and says so in a note.
    pub(super) fn fix_idle_inputs(
        &self,
        bounds: &mut Bounds,
        level: f64,
    ) -> Result<Option<String>> {
        let is_a_dial =
            |&input: &usize| bounds.is_free(input) && bounds.grids[input] != Grid::Levels;
        let dials: Vec<_> = (0..bounds.ranges.len()).filter(is_a_dial).collect();
        let has_cost = |input: usize, row: &[f64]| {
            let cost_at =
                |end: f64| (self.cost)(&[&row[..input], &[end], &row[input + 1..]].concat());
            let [low, high] = bounds.ranges[input].map(cost_at);
            low != high || low != (self.cost)(row)
        };
        let middle = bounds.middle();
        if dials.iter().all(|&input| has_cost(input, &middle)) {
            return Ok(None);
        }
        let margin =
            Margin::new(level, 0.5 + level / 2.0, bounds.count_free(), self.conditions.len());
        let choice = Choice { bounds, candidates: None, effort: Effort::ROUGH, is_open: &|_| true };
        let (mut row, _) = self.run(choice, Reading::Cautious(margin))?;

        let (costly, dials): (Vec<_>, Vec<_>) =
            dials.into_iter().partition(|&input| has_cost(input, &row) || has_cost(input, &middle));
        let mut idle = Vec::new();
        for input in dials {
            let Some(median) = self.space.inputs[input].median else { continue };
            let home = bounds.grids[input].nearest(median, bounds.ranges[input]);
            let mut held = bounds.clone();
            costly.iter().for_each(|&input| held.ranges[input] = [row[input]; 2]);
            held.ranges[input] = [home; 2];
            let moved = held.row(&[&row[..input], &[home], &row[input + 1..]].concat());
            let loses_little = self.conditions.iter().all(|condition| {
                let [before, after] =
                    [&row, &moved].map(|row| condition.worst(row, Reading::Cautious(margin)).ok());
                before.zip(after).is_some_and(|(before, after)| {
                    let deviation =
                        condition.standard_deviation(&moved, &after.case, margin).unwrap_or(0.0);
                    after.spare >= 0.0 || before.spare - after.spare < WORTH_MOVING * deviation
                })
            });
            if held.violation(&moved) == 0.0 && loses_little {
                (row, bounds.ranges[input]) = (moved, [home; 2]);
                idle.push(self.space.columns[input].name());
            }
        }
        Ok((!idle.is_empty()).then(|| {
            format!("these inputs buy nothing that the data can show, and stay where the specimens were: {}.", text::names(idle))
        }))
    }
}
