//! How far a design stays from its limits, and the chance of passing that this gives it.
//!
//! An interval holds for a row that was chosen in advance. A search looks at many, and finds where the
//! model errs in its favour: the optimiser's curse (Smith and Winkler 2006). So each limit counts as
//! several independent comparisons, and all must hold together (Šidák 1967).

use crate::numeric::distribution::{normal_below, normal_quantile};

/// The independent comparisons that each free input adds. A model's errors are smooth, and its scatter
/// is the same for every row, so that is less than one. The first input adds none, as the search only
/// finds where the bound meets the limit along it.
const COMPARISONS_PER_INPUT: f64 = 0.5;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Margin {
    /// The level of the interval that the model is asked for.
    pub(super) level: f64,
    /// The margin, in the standard deviations that the interval implies.
    deviations: f64,
    /// For each limit.
    comparisons: f64,
}

impl Margin {
    /// The margin at which so many limits hold together with this chance, after a search over so many inputs.
    pub(super) fn new(level: f64, chance: f64, free_inputs: usize, limits: usize) -> Self {
        let comparisons = 1.0 + COMPARISONS_PER_INPUT * free_inputs.saturating_sub(1) as f64;
        let of_each = chance.powf((comparisons * limits as f64).recip());
        Self { level, deviations: normal_quantile(of_each).max(0.0), comparisons }
    }

    /// The margin as a multiple of the interval's half-width.
    pub(super) fn stretch(self) -> f64 {
        self.deviations / normal_quantile(0.5 + self.level / 2.0)
    }

    /// A margin of so many standard deviations.
    pub(super) fn of_deviations(self, deviations: f64) -> Self {
        Self { deviations, ..self }
    }

    /// The chance that a limit holds, if the prediction is clear of it by `spare`.
    pub(super) fn chance(self, spare: f64, standard_deviation: f64) -> f64 {
        if standard_deviation > 0.0 {
            normal_below(spare / standard_deviation).powf(self.comparisons)
        } else {
            f64::from(spare >= 0.0)
        }
    }
}
