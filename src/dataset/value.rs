//! Rows that are built by name.

use super::Schema;
use crate::Result;
use crate::error::{ensure, error};
use crate::util::text;

/// What an input is given in [`Schema::row`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// A number, in the input's unit.
    Number(f64),
    /// A level of a category.
    Level(&'a str),
}

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(level: &'a str) -> Self {
        Self::Level(level)
    }
}

impl Schema {
    /// A row for a model, from its inputs' names in any order. An input that is missing, unknown,
    /// given twice or named with another unit is an error.
    ///
    /// ```
    /// use emishield::dataset::{Column, Schema, Value};
    ///
    /// let schema = Schema::new(["fibre_pct", "thickness_mm"], "se_db")?;
    /// assert_eq!(schema.row([("thickness_mm", 20.0), ("fibre_pct", 0.7)])?, [0.7, 20.0]);
    /// assert!(schema.row([("thickness_cm", 2.0), ("fibre_pct", 0.7)]).is_err());
    ///
    /// let schema = Schema::new([Column::new("ni_cu_pct"), Column::category("coating", ["none", "TEOS"])], "se_db")?;
    /// assert_eq!(schema.row([("coating", Value::Level("TEOS")), ("ni_cu_pct", Value::Number(15.0))])?, [15.0, 1.0]);
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn row<'a>(
        &self,
        values: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Value<'a>>)>,
    ) -> Result<Vec<f64>> {
        let mut row = vec![None; self.inputs().len()];
        for (name, value) in values {
            let input = self.position(name.as_ref())?;
            let column = &self.inputs()[input];
            let name = text::quoted(column.name());
            let number = match (value.into(), column.is_category()) {
                (Value::Number(number), false) => number,
                (Value::Level(level), true) => column.level(level)?,
                (Value::Number(_), true) => {
                    return Err(error!(
                        InvalidData,
                        "{name} takes one of the levels {}",
                        text::names(column.levels())
                    ));
                }
                (Value::Level(_), false) => {
                    return Err(error!(InvalidData, "{name} takes a number"));
                }
            };
            column.check(number)?;
            ensure!(row[input].replace(number).is_none(), InvalidData, "{name} is given twice");
        }
        let missing = self.inputs().iter().zip(&row).filter(|(_, value)| value.is_none());
        let missing = text::names(missing.map(|(column, _)| column.name()));
        row.into_iter()
            .collect::<Option<_>>()
            .ok_or_else(|| error!(InvalidData, "the row has no value for {missing}"))
    }
}
