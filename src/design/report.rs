//! A design, and what it achieves.

use std::fmt;

use crate::Result;
use crate::dataset::{Column, find_column};
use crate::error::ensure;
use crate::physics::Incidence;
use crate::util::text;

/// A limit with more than this share to spare is not what holds a design back.
const BINDING: f64 = 0.01;

/// The answer to a [`Requirement`](super::Requirement).
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "Unchecked")]
#[non_exhaustive]
pub struct Design {
    /// Whether the requirement is met. Only [`nearest`](super::Requirement::nearest) gives one that is not.
    pub is_met: bool,
    /// The SE that was asked for. With several bands, this and the next two are of the one with least to spare.
    pub required_db: f64,
    /// The SE in the worst case: the [design's lower bound](crate::manual::walls#the-margin), or the prediction
    /// if no margin was wanted.
    pub worst_db: f64,
    /// The prediction in that case.
    pub predicted_db: f64,
    /// The level of the interval, unless no margin was wanted.
    pub level: Option<f64>,
    /// The chance that a new specimen keeps every limit, at every frequency, unless no margin was wanted.
    /// A level of 0.9 makes it 0.95 or more.
    pub chance: Option<f64>,
    /// The cost.
    pub cost: f64,
    /// The model's inputs, at the worst frequency, and then any that only another property has. A measured
    /// input that was not fixed has the value that is expected of the recipe.
    pub row: Vec<f64>,
    /// What they are.
    pub columns: Vec<Column>,
    /// One for each input that is outside its measured range.
    pub notes: Vec<String>,
    /// Why inputs have their values: each bound that holds one back, and those that are idle or measured.
    pub explanations: Vec<String>,
    /// The worst case of each band, and then of each other property.
    pub checks: Vec<Check>,
}

/// How a design does against one of its limits, in the case that is worst for it. It prints as one line.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Check {
    /// What is limited.
    pub target: Column,
    /// The limit.
    pub limit: f64,
    /// Whether that is the most that is allowed, and not the least.
    pub is_upper_limit: bool,
    /// The bound that is held against it, or the prediction if no margin was wanted.
    pub worst: f64,
    /// The prediction.
    pub predicted: f64,
    /// The frequency, if there is a band.
    pub frequency_hz: Option<f64>,
    /// How the wave arrives.
    pub incidence: Incidence,
    /// The name and the value of each input that has a tolerance.
    pub as_built: Vec<(String, f64)>,
}

impl Check {
    /// Whether the limit is kept.
    pub fn is_met(&self) -> bool {
        self.spare() >= 0.0
    }

    fn spare(&self) -> f64 {
        if self.is_upper_limit { self.limit - self.worst } else { self.worst - self.limit }
    }

    /// What is to spare, as a share of the limit.
    fn share(&self) -> f64 {
        self.spare() / self.limit.abs().max(f64::MIN_POSITIVE)
    }

    pub(super) fn wanted(&self) -> String {
        let side = if self.is_upper_limit { "most" } else { "least" };
        format!("{} of at {side} {}", self.target.name(), self.target.show(self.limit))
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let worst = text::rounded(self.worst, 4);
        let narrowly = match (worst == self.limit && !self.is_met(), self.is_upper_limit) {
            (false, _) => "",
            (true, false) => "just under ",
            (true, true) => "just over ",
        };
        write!(f, "{}: {narrowly}{}", self.wanted(), self.target.show(worst))?;
        if let Some(frequency_hz) = self.frequency_hz {
            write!(f, " at {} GHz", text::statistic(frequency_hz / 1e9))?;
        }
        if !self.incidence.is_normal() {
            write!(f, ", {}", self.incidence)?;
        }
        self.as_built
            .iter()
            .try_for_each(|(name, value)| write!(f, ", {name} = {}", text::number(*value)))
    }
}

impl Design {
    /// The check with the least to spare, as a share of its limit. It sets the cost, unless a bound in the
    /// [explanations](Self::explanations) does.
    pub fn binding(&self) -> &Check {
        self.checks
            .iter()
            .min_by(|a, b| a.share().total_cmp(&b.share()))
            .expect("a design has a check")
    }

    /// The value of a named input.
    pub fn value(&self, input: &str) -> Result<f64> {
        let position = find_column(&self.columns, input)?;
        self.row.get(position).copied().ok_or_else(|| {
            crate::error::error!(InvalidData, "the design's row has no value for {input}")
        })
    }

    /// The level that was chosen for a named category.
    pub fn level_of(&self, input: &str) -> Result<&str> {
        let level = self.columns[find_column(&self.columns, input)?].level_at(self.value(input)?);
        level.ok_or_else(|| crate::error::error!(InvalidSetting, "{input} is no category"))
    }

    /// Each input's name, and its value in full. The worst frequency is not something to build, and is shortened.
    pub(super) fn values(&self) -> impl Iterator<Item = (&str, String)> {
        self.columns.iter().zip(&self.row).map(|(column, &value)| {
            let is_short = column.is_category() || column.converts_to("Hz");
            let unit = column.unit().map(|unit| format!(" {unit}")).unwrap_or_default();
            (column.name(), if is_short { column.show(value) } else { text::exact(value) + &unit })
        })
    }
}

/// A [`Design`] as it is read, before its checks.
#[derive(serde::Deserialize)]
struct Unchecked {
    is_met: bool,
    required_db: f64,
    worst_db: f64,
    predicted_db: f64,
    level: Option<f64>,
    chance: Option<f64>,
    cost: f64,
    row: Vec<f64>,
    columns: Vec<Column>,
    notes: Vec<String>,
    #[serde(default)]
    explanations: Vec<String>,
    checks: Vec<Check>,
}

impl TryFrom<Unchecked> for Design {
    type Error = crate::Error;

    fn try_from(read: Unchecked) -> Result<Self> {
        let Unchecked {
            is_met,
            required_db,
            worst_db,
            predicted_db,
            level,
            chance,
            cost,
            row,
            columns,
            notes,
            explanations,
            checks,
        } = read;
        ensure!(row.len() == columns.len(), InvalidData, "a design needs a value for each column");
        ensure!(
            !checks.is_empty()
                && is_met == (worst_db >= required_db && checks.iter().all(Check::is_met)),
            InvalidData,
            "the design's SE contradicts `is_met`"
        );
        columns.iter().zip(&row).try_for_each(|(column, &value)| column.check(value))?;
        Ok(Self {
            is_met,
            required_db,
            worst_db,
            predicted_db,
            level,
            chance,
            cost,
            row,
            columns,
            notes,
            explanations,
            checks,
        })
    }
}

impl fmt::Display for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [required, worst, predicted] =
            [self.required_db, self.worst_db, self.predicted_db].map(text::statistic);
        if self.is_met {
            writeln!(f, "{required} dB is met. The cheapest design:")?;
        } else if self.checks.len() > 1 {
            writeln!(f, "The requirement is out of reach. The nearest design:")?;
        } else {
            writeln!(f, "{required} dB is out of reach. The best design gives {worst} dB:")?;
        }
        text::table(
            f,
            ["input", "value"],
            self.values().map(|(name, value)| [name.to_owned(), value]),
        )?;
        match self.chance {
            Some(chance) => writeln!(
                f,
                "Predicted {predicted} dB, with a lower bound of {worst} dB. A new specimen passes with a chance of {}%",
                text::percent(chance)
            ),
            None => writeln!(
                f,
                "Predicted {predicted} dB. The design has no margin for the model's error."
            ),
        }?;
        let binding = self.binding();
        for check in &self.checks {
            let verdict = match check.is_met() {
                false => "Fails",
                true if std::ptr::eq(check, binding) && check.share() < BINDING => "Binds",
                true => "Holds",
            };
            writeln!(f, "{verdict}: {check}")?;
        }
        text::notes(f, self.notes.iter().chain(&self.explanations))
    }
}
