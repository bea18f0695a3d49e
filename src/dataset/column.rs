//! One named column.

use super::name::{Name, letters};
use super::unit::Unit;
use crate::Result;
use crate::error::{ensure, error};
use crate::util::text;

/// A column's name and unit, and its levels if it is a category.
///
/// A category's values are positions in its list of levels: 0, 1, 2 and so on.
///
/// ```
/// use emishield::dataset::Column;
///
/// assert_eq!(Column::new("Frequency (MHz)").unit(), Some("MHz"));
/// assert_eq!(Column::category("coating", ["none", "TEOS"]).level("teos")?, 1.0);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Column {
    name: String,
    unit: Option<String>,
    levels: Vec<String>,
    ordinal: bool,
}

impl Column {
    /// A column of numbers, in the unit that its name ends with, if any.
    pub fn new(name: impl Into<String>) -> Self {
        let name = name.into();
        let unit = Name::parse(&name).unit.map(str::to_owned);
        Self { name, unit, levels: Vec::new(), ordinal: false }
    }

    /// A category. Models give each level an input of its own (one-hot).
    pub fn category<L: Into<String>>(
        name: impl Into<String>,
        levels: impl IntoIterator<Item = L>,
    ) -> Self {
        Self {
            name: name.into(),
            unit: None,
            levels: levels.into_iter().map(Into::into).collect(),
            ordinal: false,
        }
    }

    /// Sets the unit.
    #[must_use]
    pub fn with_unit(mut self, unit: &str) -> Self {
        self.unit = Some(Unit::parse(unit).map_or(unit, |known| known.symbol).to_owned());
        self
    }

    /// Has models take a category as one number, the position of its level.
    #[must_use]
    pub fn ordinal(mut self) -> Self {
        self.ordinal = true;
        self
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The unit: the symbol of a [known one](crate::manual::file_formats#units), or else its text.
    pub fn unit(&self) -> Option<&str> {
        self.unit.as_deref()
    }

    /// A category's levels. A column of numbers has none.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// Whether models take this category as one number.
    pub fn is_ordinal(&self) -> bool {
        self.ordinal
    }

    /// The value that stands for a level, whatever its letter case and spacing.
    pub fn level(&self, name: &str) -> Result<f64> {
        let key = super::align::level_key(name);
        let same_text = self.levels.iter().position(|level| super::align::level_key(level) == key);
        let position = same_text.or_else(|| self.level_of_number(name));
        position.map(|position| position as f64).ok_or_else(|| {
            error!(
                Declined,
                "{} has no level {}; the known ones are {}",
                self.name,
                text::quoted(name),
                text::names(&self.levels)
            )
        })
    }

    /// The only level that is the same number, as `2` is for `2.0`.
    fn level_of_number(&self, name: &str) -> Option<usize> {
        let number = |text: &str| text.trim_end_matches('%').trim().parse::<f64>().ok();
        let wanted = number(name)?;
        let mut same =
            (0..self.levels.len()).filter(|&level| number(&self.levels[level]) == Some(wanted));
        same.next().filter(|_| same.next().is_none())
    }

    pub(crate) fn renamed(&self, name: String) -> Self {
        Self { name, ..self.clone() }
    }

    pub(crate) fn is_category(&self) -> bool {
        !self.levels.is_empty()
    }

    pub(crate) fn is_one_hot(&self) -> bool {
        self.is_category() && !self.ordinal
    }

    /// The name without its unit, letter case or punctuation.
    pub(crate) fn quantity(&self) -> String {
        Name::parse(&self.name).key()
    }

    pub(crate) fn known_unit(&self) -> Option<Unit> {
        Unit::parse(self.unit()?)
    }

    pub(crate) fn converts_to(&self, unit: &str) -> bool {
        self.known_unit().is_some_and(|own| own.is_like(unit))
    }

    /// One of its values in another unit, if it converts.
    pub(crate) fn in_unit(&self, value: f64, unit: &str) -> Option<f64> {
        Some(Unit::conversion(self.unit()?, unit)?.apply(value))
    }

    /// Whether nothing says that the column is of another kind than this unit.
    pub(crate) fn could_be_in(&self, unit: &str) -> bool {
        self.known_unit().is_none_or(|own| own.is_like(unit))
    }

    /// Whether the name is one that laboratories give the total SE.
    pub(crate) fn is_named_se(&self) -> bool {
        let is_bare = self.known_unit().is_none();
        let name = if is_bare { letters(&self.name) } else { self.quantity() };
        let qualifiers = ["total", "electromagnetic", "emi", "em"];
        let name = qualifiers.iter().fold(&*name, |name, word| name.trim_start_matches(word));
        let rest = ["shieldingeffectiveness", "shielding", "se"]
            .iter()
            .find_map(|stem| name.strip_prefix(stem));
        rest.is_some_and(|rest| ["", "t", "tot", "total"].contains(&rest))
            && self.could_be_in("dB")
            && !(is_bare && self.name.eq_ignore_ascii_case("set"))
    }

    pub(crate) fn is_in_db(&self) -> bool {
        self.unit() == Some("dB") || self.is_named_se()
    }

    /// The level that a value stands for.
    pub(crate) fn level_at(&self, value: f64) -> Option<&str> {
        self.levels
            .get(value as usize)
            .filter(|_| value >= 0.0 && value.fract() == 0.0)
            .map(String::as_str)
    }

    /// Checks that the value is a finite number, or one of the levels.
    pub(crate) fn check(&self, value: f64) -> Result<()> {
        ensure!(value.is_finite(), InvalidData, "{} is {value}, and must be finite", self.name);
        ensure!(
            !self.is_category() || self.level_at(value).is_some(),
            Declined,
            "{} = {value} is no level; the known ones, counted from 0, are {}",
            self.name,
            text::names(&self.levels)
        );
        Ok(())
    }

    /// A value as messages show it: a number with its unit, or a level.
    pub(crate) fn show(&self, value: f64) -> String {
        match (self.level_at(value), self.unit()) {
            (Some(level), _) => level.to_owned(),
            (None, Some(unit)) => format!("{} {unit}", text::number(value)),
            (None, None) => text::number(value),
        }
    }
}

impl From<&str> for Column {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl From<String> for Column {
    fn from(name: String) -> Self {
        Self::new(name)
    }
}
