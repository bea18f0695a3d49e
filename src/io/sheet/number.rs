//! Numbers as locales write them.

use crate::dataset::Unit;

/// Bytes. A double needs at most 24, and separators add a few.
const LONGEST_NUMBER: usize = 64;
/// The cells with a point or a comma that settle the decimal mark.
const MARKED_CELLS: usize = 500;

/// A table's decimal mark. Once it is given, the other mark may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl Decimal {
    /// The decimal mark, and the other one.
    fn marks(self) -> (char, char) {
        if self == Self::Point { ('.', ',') } else { (',', '.') }
    }
}

/// How cells are read as numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::io) enum Notation {
    /// The user gave the mark, so `1,234` has one meaning.
    Given(Decimal),
    /// The table shows its mark, but a cell with only the other one is refused.
    Found(Decimal),
    /// Every mark in the table could as well group thousands.
    Unknown,
}

impl Notation {
    /// Goes by the cells that only one mark can explain.
    pub(super) fn find<'a>(cells: impl Iterator<Item = &'a str>, delimiter: u8) -> Self {
        let mut points = 0;
        let mut commas = 0;
        let mut either = false;
        for cell in cells
            .filter(|cell| cell.contains(['.', ',']))
            .take(MARKED_CELLS)
            .map(|cell| cell.trim_end_matches(['%', ' ']))
        {
            match [Decimal::Point, Decimal::Comma]
                .map(|mark| Self::Given(mark).parse(cell).is_some())
            {
                [true, false] => points += 1,
                [false, true] => commas += 1,
                [both, _] => either |= both,
            }
        }
        // Semicolons come from the locales that group thousands with a point.
        match (commas > points, points == 0 && either && delimiter == b';') {
            (true, _) => Self::Found(Decimal::Comma),
            (_, true) => Self::Unknown,
            _ => Self::Found(Decimal::Point),
        }
    }

    pub(in crate::io) fn has_decimal_comma(self) -> bool {
        matches!(self, Self::Given(Decimal::Comma) | Self::Found(Decimal::Comma))
    }

    /// The finite number that a trimmed cell holds.
    #[inline(always)]
    pub(in crate::io) fn parse(self, cell: &str) -> Option<f64> {
        let plain = match self {
            Self::Given(Decimal::Point) | Self::Found(Decimal::Point) => finite(cell),
            Self::Given(Decimal::Comma) | Self::Found(Decimal::Comma) => with_decimal_comma(cell),
            Self::Unknown => None,
        };
        plain.or_else(|| self.parse_typeset(cell))
    }

    /// The same for a number that has grouped digits or a typographic minus.
    fn parse_typeset(self, cell: &str) -> Option<f64> {
        let (Self::Given(decimal) | Self::Found(decimal)) = self else {
            return Self::Found(Decimal::Point).parse(cell).filter(|_| !cell.contains('.'));
        };
        let (mark, other) = decimal.marks();
        let unsigned = cell.strip_prefix(['-', '−', '–', '‐', '‑', '+']).unwrap_or(cell);
        let (whole, fraction) = unsigned
            .split_once(mark)
            .map_or((unsigned, None), |(whole, fraction)| (whole, Some(fraction)));
        if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == mark)
            || unsigned.len() > LONGEST_NUMBER
        {
            return None;
        }
        let may_group = |c: char| {
            [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'].contains(&c)
                || (c == other && (fraction.is_some() || matches!(self, Self::Given(_))))
        };
        if let Some((lead, groups)) = whole.split_once(may_group) {
            let are_digits = |group: &str, lengths: std::ops::RangeInclusive<usize>| {
                lengths.contains(&group.len()) && group.bytes().all(|b| b.is_ascii_digit())
            };
            (are_digits(lead, 1..=3)
                && !lead.starts_with('0')
                && groups.split(may_group).all(|group| are_digits(group, 3..=3)))
            .then_some(())?;
        }
        if (whole.contains(other) && !may_group(other))
            || fraction.is_some_and(|digits| digits.contains(other))
        {
            return None;
        }
        let (mut plain, mut len) = ([0; LONGEST_NUMBER], 0);
        for c in whole
            .chars()
            .filter(|&c| !may_group(c))
            .chain(fraction.map(|_| '.'))
            .chain(fraction.unwrap_or_default().chars())
        {
            plain[len] = if c == '−' { b'-' } else { u8::try_from(c).ok()? };
            len += 1;
        }
        finite(str::from_utf8(&plain[..len]).ok()?).map(|value| {
            if unsigned.len() < cell.len() && !cell.starts_with('+') { -value } else { value }
        })
    }
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// Swaps the two marks, so that a comma is the decimal mark and a point is refused.
fn with_decimal_comma(cell: &str) -> Option<f64> {
    let mut buffer = [0; LONGEST_NUMBER];
    let swapped = buffer.get_mut(..cell.len())?;
    for (to, from) in swapped.iter_mut().zip(cell.bytes()) {
        *to = match from {
            b',' => b'.',
            b'.' => b',',
            other => other,
        };
    }
    finite(str::from_utf8(swapped).ok()?)
}

/// Whether the cell is a number under either decimal mark, or a percentage.
pub(in crate::io) fn could_be_number(cell: &str) -> bool {
    [Decimal::Point, Decimal::Comma]
        .into_iter()
        .any(|mark| Notation::Given(mark).parse(cell.trim_end_matches(['%', ' '])).is_some())
}

/// Whether the cell is a number followed by a unit, as `10 mm` and `5%` are.
pub(in crate::io) fn is_quantity(cell: &str) -> bool {
    let number = cell.trim_end_matches(|c: char| !c.is_ascii_digit());
    could_be_number(number) && Unit::parse(&cell[number.len()..]).is_some()
}

#[cfg(test)]
mod tests {
    use super::{Decimal::*, Notation::*};

    #[test]
    fn cells_are_read_only_when_they_have_one_meaning() {
        for (notation, cell, expected) in [
            (Found(Point), "−1.5e−3", Some(-0.0015)),
            (Found(Point), "1,234.5", Some(1234.5)),
            (Found(Point), "1,234", None),
            (Given(Point), "1,234", Some(1234.0)),
            (Given(Point), "0,234", None),
            (Given(Point), "1,23", None),
            (Found(Comma), "-1,5E+02", Some(-150.0)),
            (Found(Comma), "1\u{a0}234,5", Some(1234.5)),
            (Found(Comma), "1.234", None),
            (Given(Comma), "1.234", Some(1234.0)),
            (Unknown, "1,234", None),
            (Unknown, "1.234", None),
            (Unknown, "−12", Some(-12.0)),
            (Found(Point), "1 2", None),
            (Found(Point), "--1", None),
            (Found(Point), "inf", None),
            (Found(Point), "1e999", None),
        ] {
            assert_eq!(notation.parse(cell), expected, "{cell} as {notation:?}");
        }
    }
}
