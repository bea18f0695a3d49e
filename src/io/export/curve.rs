//! One column of values against frequency.

use std::fmt;
use std::sync::Arc;

use crate::Result;
use crate::error::ensure;
use crate::io::heading::Setting;
use crate::io::{Form, Parameter};
use crate::util::text;

/// A sweep of segments repeats a frequency at each joint. More repeats than this share are no joints.
const JOINTS: f64 = 0.2;

/// One quantity against frequency. It prints as its name, with the settings that tell it from the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    pub(in crate::io) name: String,
    pub(in crate::io) parameter: Option<Parameter>,
    pub(in crate::io) form: Option<Form>,
    pub(in crate::io) unit: Option<String>,
    pub(in crate::io) settings: Vec<Setting>,
    pub(in crate::io) frequencies_hz: Arc<[f64]>,
    pub(in crate::io) values: Result<Vec<f64>>,
    /// The frequencies at which a material's cell is empty, as it is where nothing was determined.
    pub(in crate::io) gaps_hz: Vec<f64>,
    /// Whether points were left out at the joints of segments.
    pub(in crate::io) has_joints: bool,
}

impl Curve {
    /// The column's name, followed by any comment below it in the header.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it measures, if the file or the reader's settings say.
    pub fn parameter(&self) -> Option<Parameter> {
        self.parameter
    }

    /// Its form, likewise.
    pub fn form(&self) -> Option<Form> {
        self.form
    }

    /// Its unit, such as `dB`, `deg` or `rad`, likewise.
    pub fn unit(&self) -> Option<&str> {
        self.unit.as_deref()
    }

    /// The name and the value of each setting that the file sweeps, such as `("t", "2 mm")`.
    pub fn settings(&self) -> &[(String, String)] {
        &self.settings
    }

    /// The frequencies, in the file's order. None is repeated.
    pub fn frequencies_hz(&self) -> &[f64] {
        &self.frequencies_hz
    }

    /// The values as the file has them, or the error of the first cell that is no number.
    pub fn values(&self) -> Result<&[f64]> {
        self.values.as_deref().map_err(Clone::clone)
    }
}

impl fmt::Display for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.settings.iter().try_for_each(|(name, value)| write!(f, ", {name}={value}"))
    }
}

/// Whether a text holds a label whole, in any letter case: `CNT-1 (dB)` holds `CNT-1`, and `CNT-1.5` does not.
pub(in crate::io) fn mentions(text: &str, label: &str) -> bool {
    let (text, label) = (text.to_lowercase(), label.to_lowercase());
    let goes_on = |letters: &mut dyn Iterator<Item = char>| match (letters.next(), letters.next()) {
        (Some('.' | ','), Some(next)) => next.is_ascii_digit(),
        (next, _) => next.is_some_and(char::is_alphanumeric),
    };
    text.match_indices(&label).any(|(at, _)| {
        !goes_on(&mut text[..at].chars().rev()) && !goes_on(&mut text[at + label.len()..].chars())
    })
}

/// One pass through the frequencies.
pub(in crate::io) struct Run {
    /// The positions of its points.
    pub(in crate::io) points: Vec<usize>,
    pub(in crate::io) frequencies_hz: Arc<[f64]>,
    /// Its number, if there are several.
    pub(in crate::io) setting: Option<Setting>,
    pub(in crate::io) has_joints: bool,
}

impl Run {
    /// The passes among these points. Where a frequency comes again, each turn back starts one.
    pub(in crate::io) fn all(points: &[usize], hz: impl Fn(usize) -> f64) -> Result<Vec<Self>> {
        let mut sorted: Vec<_> = points.iter().map(|&point| hz(point)).collect();
        sorted.sort_by(f64::total_cmp);
        let has_repeats = sorted.windows(2).any(|two| two[0] == two[1]);
        let is_rising =
            points.windows(2).map(|two| hz(two[1]) - hz(two[0])).find(|&step| step != 0.0)
                > Some(0.0);
        let goes_on =
            |&a: &usize, &b: &usize| !has_repeats || hz(a) == hz(b) || (hz(b) > hz(a)) == is_rising;
        let passes: Vec<_> = points.chunk_by(goes_on).collect();
        let run = |(number, pass): (usize, &&[usize])| {
            let mut points = pass.to_vec();
            points.dedup_by_key(|point| hz(*point));
            let repeats = pass.len() - points.len();
            ensure!(
                repeats as f64 <= JOINTS * pass.len() as f64,
                InvalidData,
                "{} Hz comes twice in a row, as do {repeats} of {} frequencies, and one sweep never repeats one; \
                 save them with more digits, or add a column that tells the repeats apart",
                text::exact(
                    pass.windows(2)
                        .find(|two| hz(two[0]) == hz(two[1]))
                        .map_or(0.0, |two| hz(two[0]))
                ),
                pass.len()
            );
            Ok(Self {
                frequencies_hz: points.iter().map(|&point| hz(point)).collect(),
                points,
                setting: (passes.len() > 1).then(|| ("run".to_owned(), number.to_string())),
                has_joints: repeats > 0,
            })
        };
        (1..).zip(&passes).map(run).collect()
    }
}
