//! The units that the crate knows, and the changes between them.

/// A known unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unit {
    pub(crate) symbol: &'static str,
    /// Units convert to each other when they have the same base.
    base: &'static str,
    /// In a base that keeps it a whole number, where one can.
    size: f64,
    /// As [`spelling`] gives them.
    spellings: &'static [&'static str],
}

const fn unit(
    symbol: &'static str,
    base: &'static str,
    size: f64,
    spellings: &'static [&'static str],
) -> Unit {
    Unit { symbol, base, size, spellings }
}

const UNITS: &[Unit] = &[
    unit("Hz", "Hz", 1.0, &["hz"]),
    unit("kHz", "Hz", 1e3, &["khz"]),
    unit("MHz", "Hz", 1e6, &["mhz"]),
    unit("GHz", "Hz", 1e9, &["ghz"]),
    unit("THz", "Hz", 1e12, &["thz"]),
    unit("nm", "nm", 1.0, &["nm"]),
    unit("µm", "nm", 1e3, &["um", "micron", "microns"]),
    unit("mm", "nm", 1e6, &["mm"]),
    unit("cm", "nm", 1e7, &["cm"]),
    unit("m", "nm", 1e9, &["m", "metres", "meters"]),
    unit("mil", "nm", 25_400.0, &["mil", "mils"]),
    unit("in", "nm", 25.4e6, &["in", "inch", "inches"]),
    unit("Pa", "Pa", 1.0, &["pa"]),
    unit("kPa", "Pa", 1e3, &["kpa"]),
    unit("MPa", "Pa", 1e6, &["mpa", "n mm2"]),
    unit("GPa", "Pa", 1e9, &["gpa"]),
    unit("psi", "Pa", 6_894.757_293_168_361, &["psi"]),
    unit("hours", "hours", 1.0, &["hour", "hours"]),
    unit("days", "hours", 24.0, &["day", "days"]),
    unit("µS/cm", "µS/cm", 1.0, &["us cm"]),
    unit("mS/m", "µS/cm", 10.0, &["ms m"]),
    unit("mS/cm", "µS/cm", 1e3, &["ms cm"]),
    unit("S/m", "µS/cm", 1e4, &["s m"]),
    unit("S/cm", "µS/cm", 1e6, &["s cm", "scm"]),
    unit("kS/m", "µS/cm", 1e7, &["ks m"]),
    unit("MS/m", "µS/cm", 1e10, &["ms m"]),
    unit("Ω·cm", "Ω·cm", 1.0, &["ohm cm", "ohmcm"]),
    unit("Ω·m", "Ω·cm", 100.0, &["ohm m", "ohmm"]),
    unit("kΩ·cm", "Ω·cm", 1e3, &["kohm cm"]),
    unit("mΩ/sq", "mΩ/sq", 1.0, &["mohm sq"]),
    unit("Ω/sq", "mΩ/sq", 1e3, &["ohm sq"]),
    unit("kΩ/sq", "mΩ/sq", 1e6, &["kohm sq"]),
    unit("MΩ/sq", "mΩ/sq", 1e9, &["mohm sq"]),
    unit("kg/m³", "kg/m³", 1.0, &["kg m3"]),
    unit("mg/cm³", "kg/m³", 1.0, &["mg cm3"]),
    unit("g/cm³", "kg/m³", 1e3, &["g cm3", "g cc"]),
    unit("g/m²", "g/m²", 1.0, &["g m2", "gsm"]),
    unit("mg/cm²", "g/m²", 10.0, &["mg cm2"]),
    unit("kg/m²", "g/m²", 1e3, &["kg m2"]),
    unit("%", "%", 1.0, &["pct"]),
    unit(
        "wt%",
        "wt%",
        1.0,
        &["wt pct", "pct wt", "w w pct", "pct w w", "pct by weight", "pct by mass"],
    ),
    unit("vol%", "vol%", 1.0, &["vol pct", "pct vol", "v v pct", "pct v v", "pct by volume"]),
    unit("dB", "dB", 1.0, &["db"]),
];

/// A unit's words in plain lower-case letters, without the signs of products and quotients.
fn spelling(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for letter in text.to_lowercase().replace('^', "").replace("-1", "").replace("⁻¹", "").chars()
    {
        match letter {
            'ω' => plain += "ohm",
            'µ' | 'μ' => plain.push('u'),
            '²' => plain.push('2'),
            '³' => plain.push('3'),
            '□' => plain += "sq",
            '%' => plain += " pct ",
            '⁻' => {}
            letter => plain.push(letter),
        }
    }
    let plain = plain.replace("-2", "2").replace("-3", "3");
    let words = plain.split(|c: char| !c.is_alphanumeric()).filter_map(|word| match word {
        "" | "per" => None,
        "ohms" => Some("ohm"),
        "square" => Some("sq"),
        "percent" => Some("pct"),
        word => Some(word),
    });
    words.collect::<Vec<_>>().join(" ")
}

fn is_quotient(text: &str) -> bool {
    text.contains(['/', '⁻'])
        || text.contains("-1")
        || text.split(|c: char| !c.is_alphabetic()).any(|word| word.eq_ignore_ascii_case("per"))
}

impl Unit {
    /// Reads a whole unit. Letter case matters only where it tells milli from mega.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        if let Some(&unit) = UNITS.iter().find(|unit| unit.symbol == text) {
            return Some(unit);
        }
        let spelling = spelling(text);
        let may_be = |unit: &&Self| {
            unit.spellings.contains(&&*spelling)
                && (!is_quotient(text) || unit.symbol.contains(['/', '%']) || spelling == "n mm2")
        };
        let found: Vec<_> = UNITS.iter().filter(may_be).copied().collect();
        if found.len() < 2 {
            return found.first().copied();
        }
        let shows_case = text.contains(char::is_lowercase) && text.contains(char::is_uppercase);
        let prefix = text.chars().find(|c| c.is_alphabetic()).filter(|_| shows_case)?;
        found.into_iter().find(|unit| unit.symbol.starts_with(prefix))
    }

    /// Whether values in this unit convert to the one with this symbol.
    pub(crate) fn is_like(self, symbol: &str) -> bool {
        Self::conversion(self.symbol, symbol).is_some()
    }

    /// How values in the unit `from` become values in the unit `to`. Unknown units must match.
    pub(crate) fn conversion(from: &str, to: &str) -> Option<Conversion> {
        match (Self::parse(from), Self::parse(to)) {
            (Some(from), Some(to)) => {
                let least = from.size.min(to.size);
                (from.base == to.base)
                    .then_some(Conversion { times: from.size / least, over: to.size / least })
            }
            (None, None) => {
                let differ_in_prefix =
                    from != to && from.get(1..) == to.get(1..) && from.starts_with(['m', 'M']);
                let are_same =
                    spelling(from) == spelling(to) && is_quotient(from) == is_quotient(to);
                (are_same && !differ_in_prefix).then_some(Conversion::NONE)
            }
            _ => None,
        }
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

    pub(crate) fn inverse(self) -> Self {
        Self { times: self.over, over: self.times }
    }

    /// A result within rounding of a short decimal is that decimal, so 8.2 GHz is 8200000000 Hz.
    #[inline]
    pub(crate) fn apply(self, value: f64) -> f64 {
        if self == Self::NONE {
            return value;
        }
        let converted = value * self.times / self.over;
        let decimals = [1.0, 1e6].into_iter().map(|scale: f64| (converted * scale).round() / scale);
        let mut near = decimals
            .filter(|decimal| (decimal - converted).abs() <= f64::EPSILON * converted.abs());
        near.next().unwrap_or(converted)
    }
}
