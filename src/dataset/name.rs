//! What a column's name says: the quantity, and the unit at its end.

/// A unit that names are searched for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unit {
    pub(crate) symbol: &'static str,
    /// Units convert to each other when they have the same base.
    base: &'static str,
    size: f64,
}

/// Symbol, base, size in a base that keeps it a whole number, and other spellings.
const UNITS: &[(&str, &str, f64, &[&str])] = &[
    ("Hz", "Hz", 1.0, &[]),
    ("kHz", "Hz", 1e3, &[]),
    ("MHz", "Hz", 1e6, &[]),
    ("GHz", "Hz", 1e9, &[]),
    ("THz", "Hz", 1e12, &[]),
    ("nm", "nm", 1.0, &[]),
    ("µm", "nm", 1e3, &["um", "μm", "micron", "microns"]),
    ("mm", "nm", 1e6, &[]),
    ("cm", "nm", 1e7, &[]),
    ("m", "nm", 1e9, &["metres", "meters"]),
    ("mil", "nm", 25_400.0, &["mils"]),
    ("in", "nm", 25.4e6, &["inch", "inches"]),
    ("Pa", "Pa", 1.0, &[]),
    ("kPa", "Pa", 1e3, &[]),
    ("MPa", "Pa", 1e6, &[]),
    ("GPa", "Pa", 1e9, &[]),
    ("hours", "hours", 1.0, &["hour"]),
    ("days", "hours", 24.0, &["day"]),
    ("S/m", "S/m", 1.0, &["s_per_m", "s_m", "s per m", "s m-1", "s·m-1", "s m⁻¹", "s·m⁻¹"]),
    (
        "S/cm",
        "S/m",
        100.0,
        &["s_per_cm", "s_cm", "s per cm", "s cm-1", "s·cm-1", "s cm⁻¹", "s·cm⁻¹"],
    ),
    ("%", "%", 1.0, &["pct", "percent"]),
    ("dB", "dB", 1.0, &[]),
];

impl Unit {
    /// Reads a symbol in any letter case.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let found = UNITS.iter().find(|(symbol, .., others)| {
            symbol.eq_ignore_ascii_case(&text) || others.contains(&&*text)
        });
        found.map(|&(symbol, base, size, _)| Self { symbol, base, size })
    }

    /// How values in the unit `from` become values in the unit `to`.
    pub(crate) fn conversion(from: &str, to: &str) -> Option<Conversion> {
        if from == to {
            return Some(Conversion::NONE);
        }
        let (from, to) = (Self::parse(from)?, Self::parse(to)?);
        let least = from.size.min(to.size);
        (from.base == to.base)
            .then_some(Conversion { times: from.size / least, over: to.size / least })
    }
}

/// A change of unit. Dividing by 1000 rounds once, where multiplying by 0.001 would round twice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Conversion {
    times: f64,
    over: f64,
}

impl Conversion {
    pub(crate) const NONE: Self = Self { times: 1.0, over: 1.0 };

    pub(crate) fn apply(self, value: f64) -> f64 {
        value * self.times / self.over
    }
}

/// Splits `Frequency (GHz)`, `freq[Hz]`, `freqMHz` or `fibre_pct` into the quantity and the unit.
pub(super) fn split_unit(name: &str) -> (&str, Option<Unit>) {
    let bare = name.trim_end_matches(|c: char| c.is_whitespace() || ")]}）］】".contains(c));
    let starts =
        bare.match_indices(|c: char| !c.is_alphanumeric()).map(|(at, mark)| at + mark.len());
    let conductance = starts.filter(|&start| bare.len() - start < 12).find_map(|start| {
        Some((&bare[..start], Unit::parse(&bare[start..]).filter(|unit| unit.base == "S/m")?))
    });
    if let Some((quantity, unit)) = conductance {
        return (quantity, Some(unit));
    }
    let word = bare.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let before = bare[..bare.len() - word.len()].trim_end();
    // In `density (kg/m)` and `mass_g_per_m`, the metre is only part of the unit.
    let compound = before.to_lowercase().ends_with("per_")
        || (before.ends_with('/') && before.contains(['(', '[']));
    let joined = word.len() > 3 && word.is_ascii() && word.to_lowercase().ends_with("hz");
    let lengths = [
        if compound { 0 } else { word.len() },
        usize::from(bare.ends_with('%')),
        3 * usize::from(joined),
        2 * usize::from(joined),
    ];
    let found = lengths.into_iter().filter(|&len| len > 0 && len < bare.len()).find_map(|len| {
        let (quantity, symbol) = bare.split_at(bare.len() - len);
        Some((quantity, Unit::parse(symbol)?))
    });
    found.map_or((name, None), |(quantity, unit)| (quantity, Some(unit)))
}

/// The quantity that a name stands for, without its unit, letter case, spaces or punctuation.
pub(super) fn quantity(name: &str) -> String {
    let letters = split_unit(name).0.chars().filter(|c| c.is_alphanumeric());
    match letters.flat_map(char::to_lowercase).collect::<String>() {
        short if short == "freq" => "frequency".to_owned(),
        short if short == "thick" => "thickness".to_owned(),
        quantity => quantity,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_their_quantity_and_unit() {
        for (name, expected, unit) in [
            ("Frequency (GHz)", "frequency", Some("GHz")),
            ("freq[Hz]", "frequency", Some("Hz")),
            ("freqMHz", "frequency", Some("MHz")),
            ("FreqHz", "frequency", Some("Hz")),
            ("Frequency / kHz", "frequency", Some("kHz")),
            ("Fibre vol (%)", "fibrevol", Some("%")),
            ("fibre_vol_pct", "fibrevol", Some("%")),
            ("Épaisseur [µm]", "épaisseur", Some("µm")),
            ("w/c", "wc", None),
            ("mm", "mm", None),
            ("conductivity (S/m)", "conductivity", Some("S/m")),
            ("sigma_s_per_m", "sigma", Some("S/m")),
            ("mass_g_per_m", "massgperm", None),
        ] {
            assert_eq!(
                (&*quantity(name), split_unit(name).1.map(|u| u.symbol)),
                (expected, unit),
                "{name}"
            );
        }
    }
}
