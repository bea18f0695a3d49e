//! Columns' names as people write them on an axis.

use crate::dataset::{Column, Name};
use crate::measurement::Quantity;

/// The field's abbreviations and elements, for names that are all in lower case.
const ABBREVIATIONS: [&str; 22] = [
    "SE", "EMI", "AC", "DC", "CNT", "CNTs", "MWCNT", "SWCNT", "CNF", "CF", "CB", "GNP", "rGO",
    "MXene", "PANI", "PVDF", "Ni", "Cu", "Ag", "Fe", "Al", "pH",
];
/// The letters of a name that a legend or an axis has room for.
const LONGEST: usize = 40;

/// `CNT (wt%)` for `cnt_wt_pct`, and `Thickness (mm)` for `thickness_mm`.
pub(super) fn label(column: &Column) -> String {
    let label = label_in_a_sentence(column);
    let first_word = label.split(' ').next().unwrap_or_default();
    // A short word may be a symbol, whose case matters.
    let is_word = first_word.len() > 2
        && first_word != "tan"
        && first_word.chars().all(|c| c.is_ascii_lowercase());
    if is_word { label[..1].to_uppercase() + &label[1..] } else { label }
}

pub(super) fn label_in_a_sentence(column: &Column) -> String {
    let is_symbol = |quantity: &Quantity| {
        quantity.column() == *column && !quantity.to_string().starts_with("Skin")
    };
    if let Some(quantity) = Quantity::of_column(column).filter(is_symbol) {
        return quantity.to_string();
    }
    let word =
        |word| ABBREVIATIONS.into_iter().find(|own| own.to_lowercase() == word).unwrap_or(word);
    let quantity = Name::parse(column.name())
        .quantity
        .split(['_', ' '])
        .map(word)
        .collect::<Vec<_>>()
        .join(" ");
    column.unit().map_or_else(|| quantity.clone(), |unit| format!("{quantity} ({unit})"))
}

/// Without its middle, if it is long, since names tend to differ at their ends.
pub(super) fn shortened(name: &str) -> String {
    let letters: Vec<_> = name.chars().collect();
    if letters.len() <= LONGEST {
        return name.to_owned();
    }
    letters[..LONGEST / 2]
        .iter()
        .chain(&['…'])
        .chain(&letters[letters.len() - LONGEST / 2..])
        .collect()
}
