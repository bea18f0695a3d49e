//! Numbers, lists and tables as reports and messages print them.

use std::fmt;

/// Six significant digits, without trailing zeros.
pub(crate) fn number(value: f64) -> String {
    significant(value, 6)
}

/// Four significant digits, for a statistic that may be undefined.
pub(crate) fn statistic(value: impl Into<Option<f64>>) -> String {
    value.into().map_or_else(|| "-".to_owned(), |value| significant(value, 4))
}

/// The level of an interval, rounded down so that what is printed can be asked for.
pub(crate) fn level(value: f64) -> String {
    exact((1000.0 * value).floor() / 1000.0)
}

/// A model's coefficient: exact, unless the format asks for so many significant digits.
pub(crate) fn coefficient(value: f64, digits: Option<usize>) -> String {
    digits.map_or_else(|| exact(value), |digits| significant(value, digits.clamp(1, 17)))
}

fn significant(value: f64, digits: usize) -> String {
    exact(rounded(value, digits))
}

/// The value that so many significant digits read back as.
pub(crate) fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.0$e}", digits - 1).parse().unwrap_or(value)
}

/// The shortest text that reads back as the same value.
pub(crate) fn exact(value: f64) -> String {
    if value == 0.0 || (1e-4..1e7).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// Quotes the first names of a list that may be long.
pub(crate) fn names<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(20).map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Quotes the start of a user's text, on one line.
pub(crate) fn quoted(text: &str) -> String {
    let shown: String =
        text.chars().take(80).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(80).is_some() { "…" } else { "" })
}

/// Writes a table with its first column aligned left and the others right.
pub(crate) fn table<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> fmt::Result {
    let rows: Vec<_> = std::iter::once(header.map(String::from)).chain(rows).collect();
    // The formatter panics on a width past `u16::MAX`.
    let width = |c: usize| rows.iter().map(|row| row[c].chars().count().min(200)).max();
    let widths: [usize; N] = std::array::from_fn(|c| width(c).unwrap_or(0));
    for row in &rows {
        write!(f, "{:<1$}", row[0], widths[0])?;
        for (cell, width) in row.iter().zip(widths).skip(1) {
            write!(f, "  {cell:>width$}")?;
        }
        writeln!(f)?;
    }
    Ok(())
}

/// Writes a report's notes, one to a line.
pub(crate) fn notes<T: fmt::Display>(
    f: &mut fmt::Formatter<'_>,
    notes: impl IntoIterator<Item = T>,
) -> fmt::Result {
    notes.into_iter().try_for_each(|note| writeln!(f, "Note: {note}"))
}

/// Shortened, and without the characters that XML cannot hold.
pub(crate) fn printable(text: &str, letters: usize) -> String {
    let shown = text
        .chars()
        .take(letters)
        .map(|c| if c.is_control() || ['\u{fffe}', '\u{ffff}'].contains(&c) { ' ' } else { c });
    shown.chain(text.chars().nth(letters).map(|_| '…')).collect()
}

/// A chance in whole per cent. None is given as certain.
pub(crate) fn percent(chance: f64) -> String {
    format!("{:.0}", (100.0 * chance).min(99.0))
}
