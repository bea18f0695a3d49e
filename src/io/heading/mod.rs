//! What a curve's name says it holds, in any maker's spelling.

mod ports;
mod settings;

use std::fmt;

pub(super) use settings::{Setting, take_settings};

use crate::dataset::{Column, Name};

/// What a curve measures. It prints as `S21`, `SE` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Parameter {
    /// An S-parameter: S21 is to port 2 from port 1.
    Scattering {
        /// The receiving port, from 1.
        to_port: usize,
        /// The source port.
        from_port: usize,
    },
    /// The total SE.
    Shielding,
    /// SE_R, SE_A, SE per thickness or the like.
    PartOfShielding,
    /// The relative permittivity.
    Permittivity,
    /// The relative permeability.
    Permeability,
    /// Something else that the file names, such as the coupling between two modes.
    Other,
}

impl Parameter {
    pub(super) const S11: Self = Self::s(1, 1);
    pub(super) const S21: Self = Self::s(2, 1);

    pub(super) const fn s(to_port: usize, from_port: usize) -> Self {
        Self::Scattering { to_port, from_port }
    }

    pub(super) fn is_transmission(self) -> bool {
        matches!(self, Self::Scattering { to_port, from_port } if to_port != from_port)
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Scattering { to_port, from_port } if to_port.max(from_port) > 9 => {
                write!(f, "S{to_port},{from_port}")
            }
            Self::Scattering { to_port, from_port } => write!(f, "S{to_port}{from_port}"),
            Self::Shielding => f.write_str("SE"),
            Self::PartOfShielding => f.write_str("a part of SE"),
            Self::Permittivity => f.write_str("ε"),
            Self::Permeability => f.write_str("μ"),
            Self::Other => f.write_str("another parameter"),
        }
    }
}

/// How a curve gives its parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// Another form, such as a delay.
    Other,
    /// The uncertainty of another curve.
    Uncertainty,
    /// A standing wave ratio.
    Swr,
    /// A loss, which is positive: in dB for SE and S-parameters, and ε″ or μ″ for a material.
    Loss,
    /// 20·log of the magnitude.
    Decibels,
    /// The square of the magnitude.
    Power,
    /// The linear magnitude.
    Magnitude,
    /// The real part.
    Real,
    /// The imaginary part.
    Imaginary,
    /// The phase.
    Phase,
}

/// The words that state each form, with the forms that overrule others first.
const FORM_WORDS: [(Form, &[&str]); 10] = [
    (Form::Other, &["delay", "gd", "smith", "polar", "impedance", "ohm", "tan", "tangent", "pct"]),
    (
        Form::Uncertainty,
        &["unc", "uncertainty", "sd", "std", "stdev", "dev", "deviation", "err", "error"],
    ),
    (Form::Swr, &["swr", "vswr"]),
    (Form::Loss, &["loss", "attenuation", "il", "rl"]),
    (Form::Decibels, &["db", "log", "logmag", "logm", "mlog"]),
    (Form::Power, &["power", "squared", "transmittance", "reflectance"]),
    (Form::Magnitude, &["lin", "linear", "linmag", "linm", "mlin", "mag", "magnitude", "abs"]),
    (Form::Real, &["re", "real"]),
    (Form::Imaginary, &["im", "imag", "imaginary"]),
    (
        Form::Phase,
        &[
            "deg", "degree", "degrees", "ang", "angle", "phase", "phas", "pha", "rad", "radians",
            "arg",
        ],
    ),
];

/// Signs, and words that some programs join, spelt out.
const SIGNS: [(&str, &str); 7] = [
    ("°", " deg "),
    ("%", " pct "),
    (" u(", " unc ("),
    ("²", " power "),
    ("^2", " power "),
    ("**2", " power "),
    ("loss", " loss "),
];

/// After `SE`, these name a part of it.
const PARTS_OF_SE: [&str; 12] = [
    "r",
    "a",
    "m",
    "mr",
    "ref",
    "refl",
    "reflection",
    "reflective",
    "abs",
    "absorption",
    "absorptive",
    "multiple",
];

/// What a name or a line of a file says.
#[derive(Clone, Debug, Default)]
pub(super) struct Heading {
    pub(super) parameter: Option<Parameter>,
    /// Every form that it mentions, in the order of [`FORM_WORDS`].
    forms: Vec<Form>,
    pub(super) unit: Option<String>,
}

impl Heading {
    /// Reads `S21(DB)`, `re:Trc1_S21`, `dB(S(2,1)) []`, `|S[2][1]|`, `Insertion loss`, `SE_T` or `e''`.
    pub(super) fn parse(name: &str) -> Self {
        let lower = name.to_lowercase().chars().map(plain_digit).collect::<String>();
        let found = ports::find(&lower);
        let rest = match &found {
            Some(found) => format!(
                "{} {}",
                &lower[..found.span.start],
                with_part_spelt_out(&lower[found.span.end..])
            ),
            None => lower.clone(),
        };
        // An expression of two S-parameters is a square, or else no S-parameter.
        let second = ports::find(&rest).filter(|_| rest.contains(['*', '/']));
        let is_square = second
            .as_ref()
            .zip(found.as_ref())
            .is_some_and(|(a, b)| a.parameter == b.parameter && rest.contains('*'));
        let is_expression = second.is_some() && !is_square;
        let mut rest = SIGNS.iter().fold(rest, |rest, (sign, word)| rest.replace(sign, word));
        rest += if is_square { " power" } else { "" };
        let words = words(&rest);
        let mentions = |own: &[&str]| words.iter().any(|word| own.contains(word));
        let mut forms: Vec<_> =
            FORM_WORDS.iter().filter(|(_, own)| mentions(own)).map(|&(form, _)| form).collect();
        if is_expression
            || ["db10(", "(s)", "(ns)", "[s]", "(mu)", "[mu]"]
                .iter()
                .any(|sign| lower.contains(sign) && found.is_some())
        {
            forms.insert(0, Form::Other);
        } else if lower.starts_with('-') && forms.first() == Some(&Form::Decibels) {
            forms[0] = Form::Loss;
        }
        forms.extend((forms.is_empty() && lower.contains('|')).then_some(Form::Magnitude));

        let parameter = found.map(|found| found.parameter).or_else(|| named_in_words(name, &words));
        if matches!(parameter, Some(Parameter::Permittivity | Parameter::Permeability))
            && forms.is_empty()
        {
            let is_loss =
                ["''", "\"", "″", "′′", "’’", "”"].iter().any(|primes| lower.contains(primes));
            forms.push(if is_loss { Form::Loss } else { Form::Real });
        }
        let known = [
            ("deg", &["deg", "degree", "degrees"][..]),
            ("rad", &["rad", "radians"]),
            ("dB", &["db", "log", "logmag", "mlog"]),
        ];
        let known =
            known.into_iter().find(|(_, own)| mentions(own)).map(|(unit, _)| unit.to_owned());
        let unit = known.or_else(|| Name::parse(&rest).unit.map(str::to_owned));
        Self { parameter, forms, unit }
    }

    /// The form of the one curve that this names.
    pub(super) fn form(&self) -> Option<Form> {
        let first = *self.forms.first()?;
        let is_phase =
            self.forms.contains(&Form::Phase) && !matches!(first, Form::Other | Form::Uncertainty);
        Some(if is_phase { Form::Phase } else { first })
    }

    /// The forms of the columns that this describes, in turn: two for `real imaginary` or `dB phase`.
    pub(super) fn forms_of_columns(&self) -> Vec<Form> {
        let Some(&first) = self.forms.first() else { return Vec::new() };
        let second = if first == Form::Real { Form::Imaginary } else { Form::Phase };
        let has_second = first != second && self.forms.contains(&second);
        [first].into_iter().chain(has_second.then_some(second)).collect()
    }
}

fn plain_digit(letter: char) -> char {
    let subscript = ('₀'..='₉').position(|digit| digit == letter);
    subscript.map_or(letter, |digit| char::from(b'0' + digit as u8))
}

/// What follows an S-parameter, with the `r` of `s21r` and the `i` of `s21i` as words.
fn with_part_spelt_out(after: &str) -> &str {
    match after.trim_matches(|c: char| !c.is_alphanumeric()) {
        "r" => "real",
        "i" => "imag",
        _ => after,
    }
}

/// The runs of letters, without the names of traces that Rohde & Schwarz join to a form: `dbTrc1`.
pub(super) fn words(lower: &str) -> Vec<&str> {
    let runs = lower.split(|c: char| !c.is_alphabetic());
    runs.map(|word| word.trim_end_matches("trc").trim_end_matches("mem"))
        .filter(|word| !word.is_empty())
        .collect()
}

fn named_in_words(name: &str, words: &[&str]) -> Option<Parameter> {
    let has = |own: &[&str]| words.iter().any(|word| own.contains(word));
    let has_prime = name.contains(['\'', '"', '′', '″', '’', '”']);
    let after_se = words
        .iter()
        .position(|word| ["se", "emse", "shielding"].contains(word))
        .map(|at| &words[at + 1..]);
    let could_be_se = Column::new(name).could_be_in("dB");
    Some(match after_se {
        _ if Column::new(name).is_named_se() => Parameter::Shielding,
        _ if could_be_se && has(&["ser", "sea", "sem", "seref", "seabs", "sse"]) => {
            Parameter::PartOfShielding
        }
        Some(after) if could_be_se => {
            let next = after.iter().find(|word| !["effectiveness", "by", "db"].contains(word));
            let is_scaled = has(&["specific", "per", "normalised", "normalized"])
                || name.contains('/') && !name.ends_with("dB");
            if is_scaled || next.is_some_and(|word| PARTS_OF_SE.contains(word)) {
                Parameter::PartOfShielding
            } else {
                Parameter::Shielding
            }
        }
        _ if has(&["permittivity", "eps", "epsilon", "epsr", "ε", "εr"])
            || (has_prime && has(&["e", "er"])) =>
        {
            Parameter::Permittivity
        }
        _ if has(&["permeability", "mu", "mur", "μ", "µ", "μr", "µr"])
            || (has_prime && has(&["u", "ur"])) =>
        {
            Parameter::Permeability
        }
        _ if has(&["insertion", "transmission", "transmittance", "il"]) => Parameter::S21,
        _ if has(&["attenuation", "reference", "ref", "thru"]) && has(&["db"]) => Parameter::S21,
        _ if has(&["return", "reflectance", "rl", "swr", "vswr"])
            || (has(&["reflection"]) && has(&["coefficient"])) =>
        {
            Parameter::S11
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::{Form::*, Heading, Parameter};

    #[test]
    fn names_are_read_in_any_spelling() {
        let [s11, s21, s12] =
            [(1, 1), (2, 1), (1, 2)].map(|(to, from)| Some(Parameter::s(to, from)));
        for (name, parameter, form) in [
            ("S21 Log Mag(dB)", s21, Some(Decibels)),
            ("S21 Phase(\u{fffd})", s21, Some(Phase)),
            ("S₂₁ (dB)", s21, Some(Decibels)),
            ("S_{12} lin", s12, Some(Magnitude)),
            ("s2_1_db", s21, Some(Decibels)),
            ("dBS21", s21, Some(Decibels)),
            ("s21i", s21, Some(Imaginary)),
            ("imMem2[Trc1]_S21", s21, Some(Imaginary)),
            ("S2,1 u(Phase) (°)", s21, Some(Uncertainty)),
            ("S2,1/abs,dB", s21, Some(Decibels)),
            ("S2(1),1(1) [Magnitude]", s21, Some(Magnitude)),
            ("S2(2),1(1) [Magnitude]", Some(Parameter::Other), Some(Magnitude)),
            ("SZmin(1),Zmax(1)", s21, None),
            ("ang_deg(S(1,2)) [deg]", s12, Some(Phase)),
            ("dB(St(FloquetPort2:1,FloquetPort1:1)) []", s21, Some(Decibels)),
            ("mag(S(feed,feed)) []", s11, Some(Magnitude)),
            ("dB(S(12,3))", Some(Parameter::s(12, 3)), Some(Decibels)),
            ("|S[2][1]| (dB)", s21, Some(Decibels)),
            ("|S[P2(0;0)TE][1]| (dB)", s21, Some(Decibels)),
            ("|S[P2(0;1)TE][1]| (dB)", Some(Parameter::Other), Some(Decibels)),
            ("|S21|", s21, Some(Magnitude)),
            ("|S21|²", s21, Some(Power)),
            ("mag(S(2,1))*mag(S(2,1))", s21, Some(Power)),
            ("mag(S(2,1))/mag(S(1,1))", s21, Some(Other)),
            ("-20*log10(abs(emw.S21))", s21, Some(Loss)),
            ("S-parameter, dB, 21 component (dB)", s21, Some(Decibels)),
            ("Transmissionloss(dB)", s21, Some(Loss)),
            ("S21 Lin Mag(mU)", s21, Some(Other)),
            ("SE (dB/mm)", Some(Parameter::PartOfShielding), Some(Decibels)),
            ("S21 Delay (s)", s21, Some(Other)),
            ("Return loss (dB)", s11, Some(Loss)),
            ("Sdd21 (dB)", None, Some(Decibels)),
            ("Samples 21", None, None),
            ("S210", None, None),
            ("S1,0", Some(Parameter::Other), None),
            ("EMI SE_T", Some(Parameter::Shielding), None),
            ("SE_A (dB)", Some(Parameter::PartOfShielding), Some(Decibels)),
            ("Se (wt%)", None, Some(Other)),
            ("e''", Some(Parameter::Permittivity), Some(Loss)),
            ("μ′", Some(Parameter::Permeability), Some(Real)),
        ] {
            let heading = Heading::parse(name);
            assert_eq!((heading.parameter, heading.form()), (parameter, form), "{name}");
        }
    }
}
