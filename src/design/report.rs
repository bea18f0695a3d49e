//! A design, and what it achieves.

use std::fmt;

use crate::Result;
use crate::dataset::{Column, find_column};
use crate::error::ensure;
use crate::util::text;

/// The answer to a [`Requirement`](super::Requirement).
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "Unchecked")]
#[non_exhaustive]
pub struct Design {
    /// Whether the requirement is met. Only [`nearest`](super::Requirement::nearest) gives one that is not.
    pub is_met: bool,
    /// The SE that was asked for.
    pub required_db: f64,
    /// The least SE over the band: the interval's lower bound, or the prediction if no margin was wanted.
    pub worst_db: f64,
    /// The prediction at that frequency.
    pub predicted_db: f64,
    /// The level of the interval, unless no margin was wanted.
    pub level: Option<f64>,
    /// The cost.
    pub cost: f64,
    /// The model's inputs, at the worst frequency.
    pub row: Vec<f64>,
    /// What they are.
    pub columns: Vec<Column>,
    /// One for each input that is outside its measured range.
    pub notes: Vec<String>,
}

impl Design {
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
    cost: f64,
    row: Vec<f64>,
    columns: Vec<Column>,
    notes: Vec<String>,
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
            cost,
            row,
            columns,
            notes,
        } = read;
        ensure!(row.len() == columns.len(), InvalidData, "a design needs a value for each column");
        ensure!(
            is_met == (worst_db >= required_db),
            InvalidData,
            "the design's SE contradicts `is_met`"
        );
        columns.iter().zip(&row).try_for_each(|(column, &value)| column.check(value))?;
        Ok(Self { is_met, required_db, worst_db, predicted_db, level, cost, row, columns, notes })
    }
}

impl fmt::Display for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [required, worst, predicted] =
            [self.required_db, self.worst_db, self.predicted_db].map(text::statistic);
        if self.is_met {
            writeln!(f, "{required} dB is met. The cheapest design:")?;
        } else {
            writeln!(f, "{required} dB is out of reach. The best design gives {worst} dB:")?;
        }
        text::table(
            f,
            ["input", "value"],
            self.values().map(|(name, value)| [name.to_owned(), value]),
        )?;
        match self.level {
            Some(level) => writeln!(
                f,
                "Predicted {predicted} dB; the lower bound of the {}% interval is {worst} dB",
                text::number(100.0 * level)
            ),
            None => writeln!(
                f,
                "Predicted {predicted} dB. The design has no margin for the model's error."
            ),
        }?;
        text::notes(f, &self.notes)
    }
}
