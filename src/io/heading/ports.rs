//! The two ports in an S-parameter's name.

use std::ops::Range;

use super::{FORM_WORDS, Parameter};

/// No pair of ports is named in more bytes.
const LONGEST: usize = 200;

pub(super) struct Found {
    pub(super) parameter: Parameter,
    pub(super) span: Range<usize>,
}

/// The first S-parameter in a text that is in lower case.
pub(super) fn find(text: &str) -> Option<Found> {
    // COMSOL writes `S-parameter, dB, 21 component`.
    if let Some(end) = text.find(" component").filter(|_| text.starts_with("s-param")) {
        let start = text[..end].rfind(' ')?;
        let ([to, from], _) = two_digits(&text[start..end])?;
        return Some(Found {
            parameter: between(Port::parse(to), Port::parse(from)),
            span: start..end,
        });
    }
    text.match_indices('s').find_map(|(start, _)| {
        let before = &text[text.floor_char_boundary(start.saturating_sub(LONGEST))..start];
        let glued = before.rsplit(|c: char| !c.is_alphabetic()).next()?;
        (glued.is_empty() || FORM_WORDS.iter().any(|(_, words)| words.contains(&glued)))
            .then_some(())?;
        // HFSS writes `St` for the parameters of terminals.
        let opening = start + if text[start..].starts_with("st(") { 2 } else { 1 };
        let after = &text[opening..text.floor_char_boundary(opening + LONGEST)];
        let ([to, from], len) =
            bracketed(after).or_else(|| listed(after)).or_else(|| two_digits(after))?;
        Some(Found {
            parameter: between(Port::parse(to), Port::parse(from)),
            span: start..opening + len,
        })
    })
}

/// `(2,1)` or `[2][1]`, and its length.
fn bracketed(text: &str) -> Option<([&str; 2], usize)> {
    let (first, rest) = inside_brackets(text)?;
    let (ports, rest) = match first.split_once(',') {
        Some((to, from)) => ([to, from], rest),
        None => inside_brackets(rest)
            .filter(|_| rest.starts_with('['))
            .map(|(from, rest)| ([first, from], rest))?,
    };
    Some((ports, text.len() - rest.len()))
}

/// What the opening bracket holds, and what follows it.
fn inside_brackets(text: &str) -> Option<(&str, &str)> {
    let (opening, closing) =
        [('(', ')'), ('[', ']')].into_iter().find(|&(opening, _)| text.starts_with(opening))?;
    let mut depth = 0;
    let end = text.find(|letter| {
        depth += i32::from(letter == opening) - i32::from(letter == closing);
        depth == 0
    })?;
    Some((&text[1..end], &text[end + 1..]))
}

/// `2,1`, `2_1`, `2(1),1(1)` or `zmin(1),zmax(1)`.
fn listed(text: &str) -> Option<([&str; 2], usize)> {
    fn port(text: &str) -> Option<(&str, &str)> {
        let face = ["zmin", "zmax"].into_iter().find_map(|face| text.strip_prefix(face));
        let rest = face.unwrap_or(text.trim_start_matches(|c: char| c.is_ascii_digit()));
        let with_mode = inside_brackets(rest).filter(|(mode, _)| mode.parse::<u8>().is_ok());
        let rest = with_mode.filter(|_| rest.len() < text.len()).map_or(rest, |(_, rest)| rest);
        (rest.len() < text.len()).then(|| text.split_at(text.len() - rest.len()))
    }
    let (to, rest) = port(text)?;
    let (from, rest) =
        port(rest.strip_prefix(',').or(rest.strip_prefix('_').filter(|_| to.len() == 1))?)?;
    Some(([to, from], text.len() - rest.len()))
}

/// `21`, also as a subscript: `_21`, `_{21}`, `(21)` or Origin's `\-(21)`.
fn two_digits(text: &str) -> Option<([&str; 2], usize)> {
    let digits = text.trim_start_matches(['_', '{', '(', '\\', '-', ' ']);
    let rest = digits.trim_start_matches(|c| ('1'..='9').contains(&c));
    let is_whole = digits.len() - rest.len() == 2 && !rest.starts_with('0');
    is_whole.then(|| ([&digits[..1], &digits[1..2]], text.len() - rest.len()))
}

/// `2`, `floquetport2:1`, `zmin(1)` or `p2(0;0)te`.
struct Port<'a> {
    name: &'a str,
    mode: Option<&'a str>,
}

impl<'a> Port<'a> {
    fn parse(text: &'a str) -> Self {
        let cut = text.split_once([':', '(']);
        Self {
            name: cut.map_or(text, |(name, _)| name).trim(),
            mode: cut.map(|(_, mode)| mode.trim()),
        }
    }

    fn number(&self) -> Option<usize> {
        match self.name {
            "zmax" => Some(1),
            "zmin" => Some(2),
            name => name.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok(),
        }
    }

    /// Whether the wave leaves a periodic sheet in another direction than it came.
    fn is_diffracted(&self) -> bool {
        self.mode.is_some_and(|mode| mode.contains(';') && !mode.starts_with("0;0"))
    }
}

fn between(to: Port<'_>, from: Port<'_>) -> Parameter {
    let changes_mode = to.mode.zip(from.mode).is_some_and(|(to, from)| to != from);
    match (to.number(), from.number()) {
        (Some(0), _) | (_, Some(0)) => Parameter::Other,
        _ if changes_mode || to.is_diffracted() => Parameter::Other,
        (Some(to_port), Some(from_port))
            if to_port != from_port || to.name.trim_start_matches('p') == from.name =>
        {
            Parameter::s(to_port, from_port)
        }
        (Some(port), _) if to.name == from.name => Parameter::s(port, port),
        _ if to.name == from.name => Parameter::S11,
        _ => Parameter::S21,
    }
}
