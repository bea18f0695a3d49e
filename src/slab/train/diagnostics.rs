//! What the physical learner averaged over, and whether its arithmetic converged.

use std::fmt;

use crate::util::text;

/// What a posterior averages over, and how well it converged.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Diagnostics {
    /// The explanations of the data that have a share in the posterior, with the most probable first.
    pub structures: Vec<Structure>,
    /// The greatest split R-hat of the SE of some new mixes and thick walls. It is near 1 where the Markov chains agree.
    pub r_hat: f64,
    /// False if the chains still disagreed after the longest run, or if the mode was not found.
    pub has_converged: bool,
}

/// One explanation of the data.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Structure {
    /// Its posterior probability, which is its share of the draws.
    pub weight: f64,
    /// The inputs of its law of conduction: a filler and any partner, or a measured conductivity.
    pub conduction: Vec<String>,
    /// The typical ε′ of the specimens, which tells one thickness resonance from another.
    pub permittivity: f64,
    /// Whether ε has a relaxation, as a damp matrix gives.
    pub has_relaxation: bool,
    /// Whether μ has one.
    pub is_magnetic: bool,
    /// Whether a leak or a noise floor limits the SE.
    pub has_leak: bool,
    /// Whether the specimens act as thin sheets, without a skin effect. Their ε′ then means nothing.
    pub is_sheet: bool,
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |structure: &Structure| {
            let law = match &structure.conduction[..] {
                [] => "a smooth curve".to_owned(),
                inputs => inputs.join(" and "),
            };
            let additions = [
                (structure.has_relaxation, ", with a relaxation"),
                (structure.is_magnetic, ", magnetic"),
                (structure.is_sheet, ", as a sheet"),
                (structure.has_leak, ", with a leak"),
            ];
            let additions = additions.into_iter().filter_map(|(has, words)| has.then_some(words));
            [
                law + &additions.collect::<String>(),
                format!("{:.1}", structure.permittivity),
                format!("{:.2}", structure.weight),
            ]
        };
        text::table(f, ["conductivity from", "ε′", "weight"], self.structures.iter().map(row))?;
        let verdict = if self.has_converged { "converged" } else { "did not converge" };
        writeln!(f, "The posterior {verdict}, with an R-hat of {:.2}", self.r_hat)
    }
}
