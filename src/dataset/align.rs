//! Matching columns by name, and bringing their units and levels into line.

use super::name::{Name, letters};
use super::unit::{Conversion, Unit};
use super::{Column, Dataset, Samples, Schema};
use crate::Result;
use crate::error::error;
use crate::util::text;

/// What two spellings of one level have in common.
pub(crate) fn level_key(level: &str) -> String {
    level.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// A name's letters, with those of its unit but for a per cent sign: `fibrevol` for `Fibre (vol%)`.
fn spelt_out(column: &Column) -> String {
    let unit = Name::parse(column.name()).unit;
    column.quantity() + &letters(unit.unwrap_or_default())
}

/// Whether two names differ only in letter case, in punctuation, or in how they spell a known unit.
fn are_named_alike(a: &Column, b: &Column) -> bool {
    let units_agree = match [a, b].map(|column| Name::parse(column.name()).unit) {
        [Some(a), Some(b)] => Unit::conversion(a, b) == Some(Conversion::NONE),
        [a, b] => a.or(b).and_then(Unit::parse).is_none(),
    };
    units_agree && spelt_out(a) == spelt_out(b)
}

/// The one column of the wanted name or, failing that, of the same quantity.
fn closest(columns: &[Column], wanted: &Column) -> Result<usize> {
    let key = level_key(wanted.name());
    let quantity = wanted.quantity();
    let same_quantity = |column: &Column| !quantity.is_empty() && column.quantity() == quantity;
    let spelling = spelt_out(wanted);
    let tests: [&dyn Fn(&Column) -> bool; 5] = [
        &|column| column.name() == wanted.name(),
        &|column| level_key(column.name()) == key,
        &|column| same_quantity(column) && column.unit() == wanted.unit(),
        &|column| {
            !spelling.is_empty() && [spelt_out(column), column.quantity()].contains(&spelling)
        },
        &same_quantity,
    ];
    let name = text::quoted(wanted.name());
    for test in tests {
        match (0..columns.len()).filter(|&c| test(&columns[c])).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Ok(only),
            ref several => {
                let names = text::names(several.iter().map(|&c| columns[c].name()));
                return Err(error!(
                    InvalidData,
                    "{name} could be any of the columns {names}; rename one"
                ));
            }
        }
    }
    Err(error!(
        InvalidSetting,
        "there is no column {name}; the columns are {}",
        text::names(columns.iter().map(Column::name))
    ))
}

/// The column that a user means by `name`.
pub(crate) fn find_column(columns: &[Column], name: &str) -> Result<usize> {
    let wanted = Column::new(name);
    let position = closest(columns, &wanted)?;
    let found = &columns[position];
    let is_its_name = are_named_alike(found, &wanted) || found.quantity() == spelt_out(&wanted);
    match (wanted.unit(), found.unit()) {
        (Some(asked), Some(held))
            if !is_its_name && Unit::conversion(asked, held) != Some(Conversion::NONE) =>
        {
            Err(error!(InvalidSetting, "{} is in {held}, not {asked}", text::quoted(found.name())))
        }
        _ => Ok(position),
    }
}

/// The column that holds a model's column, and the change of unit that it needs.
pub(crate) fn match_column(columns: &[Column], wanted: &Column) -> Result<(usize, Conversion)> {
    let position = closest(columns, wanted)?;
    let found = &columns[position];
    let conversion = match (found.unit(), wanted.unit()) {
        (Some(from), Some(to)) => Unit::conversion(from, to),
        (None, None) => Some(Conversion::NONE),
        _ => None,
    };
    // A model may hold a unit that its column's name does not give. The same name then stands for it.
    let is_as_named = found.unit() == Name::parse(found.name()).unit || wanted.unit().is_none();
    let conversion =
        conversion.or((is_as_named && are_named_alike(found, wanted)).then_some(Conversion::NONE));
    let describe = |column: &Column| {
        format!(
            "{} {}",
            text::quoted(column.name()),
            column.unit().map_or("without a unit".to_owned(), |unit| format!("in {unit}"))
        )
    };
    conversion.map(|conversion| (position, conversion)).ok_or_else(|| {
        error!(InvalidData, "the model takes {}, and {} cannot be converted; if they are the same, give the column the model's name", describe(wanted), describe(found))
    })
}

/// The samples with the columns, units and levels of `schema`.
pub(crate) fn aligned(samples: &dyn Samples, schema: &Schema) -> Result<Dataset> {
    let data = Dataset::from_samples(samples)?;
    if data.schema() == schema {
        return Ok(data);
    }
    let held = data.schema().columns();
    let mut inputs = ndarray::Array2::zeros((data.len(), schema.inputs().len()));
    let mut targets = ndarray::Array1::zeros(data.len());
    for (wanted, mut to) in
        schema.columns().iter().zip(inputs.columns_mut().into_iter().chain([targets.view_mut()]))
    {
        let (position, conversion) = match_column(held, wanted)?;
        let found = &held[position];
        let levels: Vec<_> = found.levels().iter().map(|level| wanted.level(level)).collect();
        for (row, (to, &value)) in to.iter_mut().zip(data.values(position)).enumerate() {
            *to = match (found.is_category(), wanted.is_category()) {
                (false, false) => Ok(conversion.apply(value)),
                (true, true) => levels[value as usize].clone(),
                _ => Err(error!(
                    InvalidData,
                    "{} holds numbers on one side and levels on the other",
                    text::quoted(found.name())
                )),
            }
            .map_err(|error| error.at(format_args!("row {}", row + 1)))?;
        }
    }
    data.with_values(schema.clone(), inputs, targets)
}
