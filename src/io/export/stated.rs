//! What the lines above a header, or the caller, say of the columns.

use crate::dataset::Unit;
use crate::io::heading::{Heading, Setting, take_settings, words};
use crate::io::{Form, Parameter};

/// How the lines begin that give the parameter, and those that give its form.
const PARAMETER_KEYS: [&str; 6] = ["meas", "param", "trace", "data", "type", "sparam"];
const FORM_KEYS: [&str; 5] = ["format", "graph", "unit", "data", "y"];

#[derive(Default)]
pub(super) struct Stated {
    /// One for all the traces, or one for each.
    pub(super) parameters: Vec<Parameter>,
    /// Those of a trace's columns, in turn.
    pub(super) forms: Vec<Form>,
    pub(super) unit: Option<String>,
    pub(super) frequency_unit: Option<Unit>,
    pub(super) settings: Vec<Setting>,
}

impl Stated {
    /// From `S21 dB` or `S21 real imaginary`.
    pub(super) fn in_words(text: &str) -> Self {
        let heading = Heading::parse(text);
        Self {
            parameters: heading.parameter.into_iter().collect(),
            forms: heading.forms_of_columns(),
            unit: heading.unit,
            ..Self::default()
        }
    }

    /// From lines such as `Meas Type,S21`, `! DATA UNIT dB` and `#Parameters = {t=2}`. A later one overrules.
    pub(super) fn in_titles(titles: &[String]) -> Self {
        let mut stated = Self::default();
        for line in titles {
            if line.contains('{') {
                stated.settings = take_settings(line).1;
                continue;
            }
            let lower = line.to_lowercase().replace("s-param", "sparam");
            let words = words(&lower);
            let begins = |keys: &[&str]| {
                words.first().is_some_and(|first| keys.iter().any(|key| first.starts_with(key)))
            };
            if begins(&["freq", "stimulus", "x"])
                && words.iter().any(|word| word.starts_with("unit"))
            {
                stated.frequency_unit = words.last().and_then(|unit| Unit::parse(unit));
                continue;
            }
            let own = Self::in_words(line.trim_start_matches(['#', '!', '%']));
            let parameter_in = |word: &str| Heading::parse(word).parameter;
            let mut parts = line.trim_start_matches(['#', '!', '%', '"']).split_whitespace();
            let is_title_of_trace = parts.clone().next().and_then(parameter_in).is_some();
            let names_parameter =
                (begins(&PARAMETER_KEYS) || is_title_of_trace) && !own.parameters.is_empty();
            if names_parameter {
                let listed = parts
                    .by_ref()
                    .filter_map(parameter_in)
                    .filter(|parameter| matches!(parameter, Parameter::Scattering { .. }));
                stated.parameters = Some(listed.collect::<Vec<_>>())
                    .filter(|listed| !listed.is_empty())
                    .unwrap_or(own.parameters);
            }
            if (names_parameter || begins(&FORM_KEYS)) && !own.forms.is_empty() {
                (stated.forms, stated.unit) = (own.forms, own.unit);
            }
        }
        stated
    }

    /// The parameter of one of so many traces.
    pub(super) fn parameter(&self, trace: usize, traces: usize) -> Option<Parameter> {
        match self.parameters[..] {
            [only] => Some(only),
            ref each => each.get(trace).copied().filter(|_| each.len() == traces),
        }
    }

    /// The form of a trace's column, with its unit if that is the form's.
    pub(super) fn form(&self, column: usize) -> Option<(Form, Option<String>)> {
        let form = *self.forms.get(column.checked_rem(self.forms.len())?)?;
        let is_angle = matches!(self.unit.as_deref(), Some("deg" | "rad"));
        Some((form, self.unit.clone().filter(|_| is_angle == (form == Form::Phase))))
    }
}
