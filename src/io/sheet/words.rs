//! Cells that are neither numbers nor labels.

/// Whether a row that starts with this cell could be a comment.
#[inline]
pub(super) fn starts_comment(cell: &str) -> bool {
    (cell.starts_with(['#', '!', '%']) || cell.starts_with("//"))
        && !is_missing(cell)
        && !is_spreadsheet_error(cell)
}

/// Whether the cell could be part of a ruled line.
pub(super) fn is_ruled(cell: &str) -> bool {
    cell.chars().all(|c| "-–—=_:".contains(c))
}

pub(in crate::io) fn is_missing(cell: &str) -> bool {
    const WORDS: [&str; 15] = [
        "", "-", "--", "–", "—", "?", "na", "n/a", "n.a.", "n.d.", "#n/a", "nan", "+nan", "-nan",
        "null",
    ];
    let is_sodium = cell == "Na";
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell)) && !is_sodium
}

/// Whether the cell is `#REF!`, `#NAME?` or the like.
pub(in crate::io) fn is_spreadsheet_error(cell: &str) -> bool {
    cell.starts_with('#') && cell.ends_with(['!', '?']) && cell.len() > 4 && !cell.contains(' ')
}

/// Whether the cell is a formula where its value should be.
pub(in crate::io) fn is_formula(cell: &str) -> bool {
    cell.starts_with('=') && !is_ruled(cell)
}

/// Whether the cell stands where a measurement would, as `n.d.` and `<1` do, and so names no column.
pub(super) fn stands_for_a_value(cell: &str) -> bool {
    let is_bound = |rest: &str| {
        rest.trim_start().starts_with(|c: char| c.is_ascii_digit() || c.is_uppercase())
    };
    (is_missing(cell) && !is_ruled(cell))
        || cell.eq_ignore_ascii_case("none")
        || cell.strip_prefix(['<', '>', '≤', '≥', '~', '≈']).is_some_and(is_bound)
        || is_spreadsheet_error(cell)
        || is_formula(cell)
}
