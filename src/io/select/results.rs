//! Columns that came out of the same measurement as the target, and so are no inputs.

use super::parts::Target;
use super::wide::Member;
use crate::dataset::Column;
use crate::io::Parameter;
use crate::io::heading::{Heading, words};

const SHARES_OF_POWER: [&str; 9] = [
    "reflectance",
    "absorptance",
    "absorbance",
    "transmittance",
    "reflectivity",
    "absorptivity",
    "transmissivity",
    "reflected",
    "absorbed",
];
pub(super) const STATISTICS: [&str; 12] = [
    "mean",
    "avg",
    "average",
    "median",
    "sd",
    "std",
    "stdev",
    "dev",
    "deviation",
    "error",
    "err",
    "uncertainty",
];

/// For each column, whether it is SE, a part of SE, an S-parameter, a share of the power, a
/// statistic of the target, or, like the target, in dB.
pub(super) fn are_results(columns: &[Column], target: &Target) -> Vec<bool> {
    let first = &columns[target.columns()[0]];
    let own = match target {
        Target::Column(_) => first,
        Target::Series(series) => &series.target,
    };
    let stem = Member::of(first).stem;
    let is_shielding = own.is_in_db() || Member::of(first).is_se();
    let has_column = |name: &str| {
        columns
            .iter()
            .any(|column| column.quantity() == name && column.unit().is_none_or(|unit| unit == "%"))
    };
    let has_r_a_t = ["r", "a", "t"].into_iter().all(has_column);
    let is_result = |column: &Column| {
        let name = column.quantity();
        let lower = column.name().to_lowercase();
        let words = words(&lower);
        let member = Member::of(column);
        let is_statistic = words.iter().any(|word| STATISTICS.contains(word)) && {
            let rest: String =
                member.stem.split(' ').filter(|word| !STATISTICS.contains(word)).collect();
            rest.is_empty() || rest == stem.replace(' ', "")
        };
        let is_at_another_frequency = member.frequency.is_some() && member.stem == stem;
        let is_of_the_wave = match Heading::parse(column.name()).parameter {
            Some(Parameter::Shielding | Parameter::PartOfShielding) => {
                is_shielding || column.is_in_db()
            }
            Some(Parameter::Scattering { .. }) => is_shielding && column.could_be_in("dB"),
            _ => false,
        };
        let is_share =
            words.iter().any(|word| SHARES_OF_POWER.contains(word) || *word == "transmitted")
                || name.starts_with("shielding")
                || (has_r_a_t && ["r", "a", "t"].contains(&&*name));
        is_statistic
            || is_at_another_frequency
            || is_of_the_wave
            || (is_shielding && (column.is_in_db() || is_share))
    };
    columns.iter().map(is_result).collect()
}
