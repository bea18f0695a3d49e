//! What a column's name says: the quantity, and the unit at its end.

use std::ops::Range;

use super::unit::Unit;

const OPENING: [char; 6] = ['(', '[', '{', '（', '［', '【'];
const CLOSING: [char; 6] = [')', ']', '}', '）', '］', '】'];
/// No unit is spelt in more bytes.
const LONGEST_UNIT: usize = 24;

/// A name cut in two. A known unit has its symbol, and any other is as it was written.
#[derive(Clone, Copy)]
pub(crate) struct Name<'a> {
    pub(crate) quantity: &'a str,
    pub(crate) unit: Option<&'a str>,
}

impl<'a> Name<'a> {
    /// Cuts `Frequency (GHz)`, `freq[Hz]`, `freqMHz`, `fibre_vol_pct` or `speed m/s`.
    pub(crate) fn parse(name: &'a str) -> Self {
        let name = name.trim_end();
        let frequency = StatedFrequency::find(name);
        if let Some(stated) =
            frequency.filter(|stated| letters(&name[stated.span.end..]).is_empty())
        {
            // `SE (dB) at 10 GHz` is not in gigahertz.
            let before = name[..stated.span.start].trim_end_matches([' ', '_', '@', '(', '[', ',']);
            let before = before.strip_suffix("at").unwrap_or(before).trim_end_matches([' ', '_']);
            return Self { quantity: name, unit: Self::cut(before).and_then(|cut| cut.unit) };
        }
        Self::cut(name).unwrap_or(Self { quantity: name, unit: None })
    }

    fn cut(name: &'a str) -> Option<Self> {
        let cut = match opening_of_last_bracket(name) {
            Some(opening) => Self::bracketed(name, opening),
            None => Self::trailing(name),
        }?;
        let quantity =
            cut.quantity.trim_end_matches(|c| " _/,".contains(c) || OPENING.contains(&c));
        (!quantity.is_empty() && !changes_its_unit(quantity)).then_some(Self { quantity, ..cut })
    }

    fn at(name: &'a str, start: usize) -> Option<Self> {
        Some(Self { quantity: &name[..start], unit: Some(Unit::parse(&name[start..])?.symbol) })
    }

    /// Brackets hold the whole unit, but for the basis in `fibre vol (%)`.
    fn bracketed(name: &'a str, opening: usize) -> Option<Self> {
        let with_basis =
            word_starts(&name[..opening]).next_back().and_then(|start| Self::at(name, start));
        let mut inside = name[opening..].chars();
        inside.next().zip(inside.next_back())?;
        let inside = inside.as_str().trim();
        let is_unit = inside.contains(|c: char| c.is_alphabetic() || "°‰".contains(c));
        with_basis
            .filter(|cut| matches!(cut.unit, Some("wt%" | "vol%")))
            .or_else(|| Self::at(name, opening))
            .or(is_unit.then_some(Self { quantity: &name[..opening], unit: Some(inside) }))
    }

    /// The longest known unit that ends the name, unless it is only the end of a compound one.
    fn trailing(name: &'a str) -> Option<Self> {
        let is_glued_hertz = name.to_ascii_lowercase().ends_with("hz");
        let glued = [3, 2]
            .into_iter()
            .filter(|_| is_glued_hertz)
            .filter_map(|len| name.len().checked_sub(len));
        let known = word_starts(name)
            .filter(|start| name.len() - start <= LONGEST_UNIT)
            .chain(glued.filter(|&start| name.is_char_boundary(start)))
            .find_map(|start| Self::at(name, start))?;
        let mut earlier = word_starts(known.quantity).rev();
        let Some(previous) = earlier.next() else { return Some(known) };
        let word = letters(&known.quantity[previous..]);
        let is_divided = known.quantity.ends_with('/') && word.chars().count() <= 3;
        let start = match &*word {
            "in" => return Some(Self { quantity: &name[..previous], ..known }),
            "per" => earlier.next().unwrap_or(previous),
            "g" | "kg" | "mg" | "ms" | "db" | "mohm" if known.unit != Some("dB") => previous,
            _ if is_divided => previous,
            _ => return Some(known),
        };
        Some(Self { quantity: &name[..start], unit: Some(&name[start..]) })
    }

    /// The quantity without its letter case, spaces or punctuation.
    pub(super) fn key(self) -> String {
        match letters(self.quantity) {
            short if short == "freq" => "frequency".to_owned(),
            short if short == "thick" => "thickness".to_owned(),
            key => key,
        }
    }
}

/// A frequency inside a name, as in `8.2 GHz` or `SE_10GHz (dB)`.
pub(crate) struct StatedFrequency<'a> {
    pub(crate) number: &'a str,
    pub(crate) unit: Unit,
    pub(crate) span: Range<usize>,
}

impl<'a> StatedFrequency<'a> {
    pub(crate) fn find(name: &'a str) -> Option<Self> {
        let lower = name.to_ascii_lowercase();
        let end = lower.rfind("hz").filter(|_| !lower.starts_with("freq"))? + 2;
        let before_unit = name[..end].trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let unit = Unit::parse(&name[before_unit.len()..end])?;
        let with_number = before_unit.trim_end_matches([' ', '.', '(', '[']);
        let is_of_number = |c: char| c.is_ascii_digit() || ".,".contains(c);
        let before = with_number.trim_end_matches(is_of_number);
        let mantissa = before
            .trim_end_matches('+')
            .strip_suffix(['e', 'E'])
            .filter(|rest| rest.ends_with(is_of_number));
        let before = mantissa.map_or(before, |rest| rest.trim_end_matches(is_of_number));
        let number = with_number[before.len()..].trim_start_matches(['.', ',']);
        // `8-12 GHz` is a band, `8_2ghz` could be 8.2, and `f1 (GHz)` is a column of frequencies.
        let earlier_word = before
            .strip_suffix(['-', '–', '_', 'p'])
            .and_then(|text| text.rsplit(|c: char| !c.is_alphanumeric()).next());
        let continues_a_number = earlier_word.is_some_and(|word| word.parse::<f64>().is_ok());
        let is_numbered_column = !before.is_empty() && before_unit.ends_with(['(', '[']);
        let is_stated = number.ends_with(|c: char| c.is_ascii_digit())
            && !continues_a_number
            && !is_numbered_column;
        is_stated.then(|| Self { number, unit, span: with_number.len() - number.len()..end })
    }
}

/// Whether the values are not in the unit that follows, as in `log σ (S/m)` and `σ ×10⁻³ (S/m)`.
fn changes_its_unit(quantity: &str) -> bool {
    let lower = quantity.to_lowercase();
    let first_word = lower.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let is_logarithm = ["log", "lg", "ln"].contains(&first_word) && !lower.contains("mag");
    is_logarithm
        || ["×10", "× 10", "x10", "*10", "10^", "10⁻"].iter().any(|factor| lower.contains(factor))
}

/// A text's letters and digits, in lower case.
pub(crate) fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Where each word but the first begins. A per cent sign is a word.
fn word_starts(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    let starts_word = move |&(at, letter): &(usize, char)| {
        let follows_mark = text[..at].ends_with(|c: char| !c.is_alphanumeric());
        at > 0 && (letter == '%' || (letter.is_alphanumeric() && follows_mark))
    };
    text.char_indices().filter(starts_word).map(|(at, _)| at)
}

/// Where the bracket opens that closes at the end of the name.
fn opening_of_last_bracket(name: &str) -> Option<usize> {
    name.ends_with(CLOSING).then_some(())?;
    let mut depth = 0;
    let closes_all = |&(_, letter): &(usize, char)| {
        depth += i32::from(CLOSING.contains(&letter)) - i32::from(OPENING.contains(&letter));
        depth == 0
    };
    name.char_indices().rev().find(closes_all).map(|(at, _)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_their_quantity_and_unit() {
        for (name, quantity, unit) in [
            ("Frequency (GHz)", "frequency", Some("GHz")),
            ("freq[Hz]", "frequency", Some("Hz")),
            ("freqMHz", "frequency", Some("MHz")),
            ("FreqHz", "frequency", Some("Hz")),
            ("Frequency / kHz", "frequency", Some("kHz")),
            ("f1 (GHz)", "f1", Some("GHz")),
            ("t/mm", "t", Some("mm")),
            ("Thickness in mm", "thickness", Some("mm")),
            ("Fibre vol (%)", "fibre", Some("vol%")),
            ("fibre_vol_pct", "fibre", Some("vol%")),
            ("CNT (wt.%)", "cnt", Some("wt%")),
            ("CNT % w/w", "cnt", Some("wt%")),
            ("fibre%", "fibre", Some("%")),
            ("Épaisseur [µm]", "épaisseur", Some("µm")),
            ("w/c", "wc", None),
            ("mm", "mm", None),
            ("SE (2)", "se2", None),
            ("conductivity S/m", "conductivity", Some("S/m")),
            ("sigma_s_per_m", "sigma", Some("S/m")),
            ("σ (S·cm⁻¹)", "σ", Some("S/cm")),
            ("σ (mS/m)", "σ", Some("mS/m")),
            ("σ (MS/m)", "σ", Some("MS/m")),
            ("sigma_ms_per_m", "sigma", Some("ms_per_m")),
            ("Rs (Ω/□)", "rs", Some("Ω/sq")),
            ("rs_ohm_per_sq", "rs", Some("Ω/sq")),
            ("resistivity ohm.cm", "resistivity", Some("Ω·cm")),
            ("wire (Ω/cm)", "wire", Some("Ω/cm")),
            ("density_kg_m3", "density", Some("kg/m³")),
            ("Density (g cm^-3)", "density", Some("g/cm³")),
            ("α (cm-1)", "α", Some("cm-1")),
            ("mass_g_per_m", "mass", Some("g_per_m")),
            ("field V/m", "field", Some("V/m")),
            ("SE dB/mm", "se", Some("dB/mm")),
            ("thickness (ft)", "thickness", Some("ft")),
            ("SE (dB) at 10 GHz", "sedbat10ghz", Some("dB")),
            ("8.2 GHz", "82ghz", None),
            ("8.2E+09 Hz", "82e09hz", None),
            ("log σ (S/m)", "logσsm", None),
            ("σ ×10-3 S/cm", "σ103scm", None),
        ] {
            let parsed = Name::parse(name);
            assert_eq!((&*parsed.key(), parsed.unit), (quantity, unit), "{name}");
        }
    }
}
