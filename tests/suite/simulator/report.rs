//! What each laboratory must reach, and the table that says whether it does.

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::score::Score;
use super::{Laboratory, mean};

/// Where fewer designs than this share are found, their pass rate is too rough to judge.
const ENOUGH_FOUND: f64 = 0.25;

#[derive(Clone)]
pub(crate) struct Required {
    pub(crate) min_answered: f64,
    pub(crate) coverage: RangeInclusive<f64>,
    pub(crate) max_below: f64,
    pub(crate) max_rmse_db: f64,
    pub(crate) min_walls_answered: f64,
    pub(crate) min_found: f64,
    pub(crate) min_pass_rate: f64,
}

impl Required {
    pub(crate) const USUAL: Self = Self {
        min_answered: 0.9,
        coverage: 0.83..=0.98,
        max_below: 0.11,
        max_rmse_db: f64::INFINITY,
        min_walls_answered: 0.85,
        min_found: 0.85,
        min_pass_rate: 0.88,
    };
    /// Beyond the data, an interval that is too wide is no fault.
    pub(crate) const EXTRAPOLATING: Self = Self { coverage: 0.83..=1.0, ..Self::USUAL };
    /// The data is too thin to insist on an answer or a design, but what is given must hold.
    pub(crate) const MAY_DECLINE: Self =
        Self { min_answered: 0.0, min_found: 0.0, ..Self::EXTRAPOLATING };
    pub(crate) const WALLS: Self =
        Self { coverage: 0.85..=0.98, max_below: 1.0, min_pass_rate: 0.9, ..Self::USUAL };
    /// No slab describes the data, so nothing need be said of a thicker wall.
    pub(crate) const MAY_DECLINE_WALLS: Self =
        Self { min_walls_answered: 0.0, min_found: 0.0, ..Self::WALLS };

    pub(crate) fn rmse_db(self, max_rmse_db: f64) -> Self {
        Self { max_rmse_db, ..self }
    }
}

struct Figure {
    heading: &'static str,
    /// Empty where there is nothing behind the figure.
    cell: String,
    is_missed: bool,
}

fn number(heading: &'static str, value: f64, required: RangeInclusive<f64>) -> Figure {
    let cell = if value.is_nan() { String::new() } else { format!("{value:.2}") };
    Figure { heading, cell, is_missed: !value.is_nan() && !required.contains(&value) }
}

fn share(heading: &'static str, value: f64, required: RangeInclusive<f64>) -> Figure {
    let cell = if value.is_nan() { String::new() } else { format!("{:.0}%", 100.0 * value) };
    Figure { cell, ..number(heading, value, required) }
}

impl Score {
    fn figures(&self, required: &Required) -> Vec<Figure> {
        const ANY: RangeInclusive<f64> = 0.0..=f64::INFINITY;
        let Self { new_mixes, twice_as_thick, four_times_as_thick, .. } = self;
        let min_pass_rate = if self.found < ENOUGH_FOUND { 0.0 } else { required.min_pass_rate };
        vec![
            share("answered", new_mixes.answered, required.min_answered..=1.0),
            share("covered", new_mixes.coverage, required.coverage.clone()),
            share("below", new_mixes.below, 0.0..=required.max_below),
            number("rmse", new_mixes.rmse_db, 0.0..=required.max_rmse_db),
            number("width", new_mixes.relative_width, ANY),
            number("score", new_mixes.interval_score_db, ANY),
            share("2x answered", twice_as_thick.answered, required.min_walls_answered..=1.0),
            share("2x below", twice_as_thick.below, 0.0..=0.12),
            share("4x answered", four_times_as_thick.answered, required.min_walls_answered..=1.0),
            share("4x below", four_times_as_thick.below, 0.0..=0.16),
            share("found", self.found, required.min_found..=1.0),
            share("buildable", self.buildable, 1.0..=1.0),
            share("passes", self.pass_rate, min_pass_rate..=1.0),
            number("cost", self.relative_cost, ANY),
        ]
    }

    /// The headings of the required figures that are missed.
    pub(crate) fn shortfalls(&self, required: &Required) -> Vec<&'static str> {
        let missed = self.figures(required).into_iter().filter(|figure| figure.is_missed);
        missed.map(|figure| figure.heading).collect()
    }
}

/// Scores some laboratories, as Markdown. A column that is empty throughout is left out.
pub(crate) fn table(laboratories: &[Laboratory], seeds: u64) -> String {
    let scored: Vec<_> = laboratories.par_iter().map(|lab| (lab, lab.score(seeds))).collect();
    let figures: Vec<_> = scored.iter().map(|(lab, score)| score.figures(&lab.required)).collect();
    let columns = |figure_of: &dyn Fn(usize) -> String| -> String {
        let is_filled = |&column: &usize| figures.iter().any(|row| !row[column].cell.is_empty());
        (0..figures[0].len()).filter(is_filled).map(figure_of).collect()
    };
    let mut text = format!(
        "Simulated data, not measurements. Seeds for each laboratory: {seeds}.\n\n\
         | laboratory | name |{} short |\n|---|---|{}---|\n",
        columns(&|column| format!(" {} |", figures[0][column].heading)),
        columns(&|_| "--:|".to_owned()),
    );
    for ((Laboratory { title, name, required, .. }, score), row) in scored.iter().zip(&figures) {
        let cells = columns(&|column| format!(" {} |", row[column].cell));
        text +=
            &format!("| {title} | `{name}` |{cells} {} |\n", score.shortfalls(required).join(", "));
    }
    text + &summary(&scored)
}

fn summary(scored: &[(&Laboratory, Score)]) -> String {
    let walls = scored.iter().filter(|(laboratory, _)| laboratory.thicker_walls);
    let walls_db = mean(walls.map(|(_, score)| score.new_mixes.interval_score_db.ln())).exp();
    let designed =
        || scored.iter().map(|(_, score)| score).filter(|score| score.found >= ENOUGH_FOUND);
    let pass_pct = 100.0 * mean(designed().map(|score| score.pass_rate));
    let cost = mean(designed().map(|score| score.relative_cost.ln())).exp();
    let mut text = String::new();
    if !walls_db.is_nan() {
        text += &format!(
            "\nThe walls' score has a geometric mean of {walls_db:.2} dB. The whole group's must be at most 4.8.\n"
        );
    }
    if cost.is_nan() {
        return text + "\nToo few designs were found to judge them.\n";
    }
    text + &format!(
        "\nDesigns pass {pass_pct:.0}% of the time on average, at a geometric mean of {cost:.2} times the reference's cost.\n"
    )
}
