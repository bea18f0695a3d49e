//! The columns of a dataset or a model.

use std::collections::HashSet;
use std::sync::Arc;

use super::align::level_key;
use super::measurements::is_named_as_measured;
use super::{Column, find_column};
use crate::Result;
use crate::error::{ensure, error};
use crate::util::{limits, text};

/// The inputs, in the order that rows hold them, and the target.
///
/// The inputs whose names begin with `freq` and `thick` are taken as the frequency and the
/// thickness, unless their units or their names (`thickener`) say otherwise; failing that, the only input in a unit of frequency is the frequency. Cloning is cheap.
///
/// ```
/// use emishield::dataset::Schema;
///
/// let schema = Schema::new(["fibre_pct", "d_mm", "Frequency (GHz)"], "se_db")?.with_thickness("d_mm")?;
/// assert_eq!((schema.thickness(), schema.frequency()), (Some(1), Some(2)));
/// assert_eq!(schema.position("frequency_ghz")?, 2);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schema {
    /// The inputs, then the target.
    columns: Arc<[Column]>,
    frequency: Option<usize>,
    thickness: Option<usize>,
    /// In rising order.
    measurements: Arc<[usize]>,
}

impl Schema {
    /// Checks that there is an input, that names and levels are distinct, and that the target is a number.
    pub fn new<C: Into<Column>>(
        inputs: impl IntoIterator<Item = C>,
        target: impl Into<Column>,
    ) -> Result<Self> {
        let target = target.into();
        ensure!(
            !target.is_category(),
            InvalidData,
            "the target {} must hold numbers",
            text::quoted(target.name())
        );
        let columns: Arc<[Column]> = inputs.into_iter().map(Into::into).chain([target]).collect();
        ensure!(
            columns.len() > 1,
            InvalidData,
            "there must be at least one input beside the target"
        );
        ensure!(
            columns.len() <= limits::COLUMNS,
            TooLarge,
            "{} columns are more than the limit of {}",
            columns.len(),
            limits::COLUMNS
        );
        if let Some(name) = repeated(columns.iter().map(Column::name)) {
            return Err(error!(InvalidData, "two columns are named {}", text::quoted(name)));
        }
        for column in columns.iter() {
            let name = text::quoted(column.name());
            let levels = column.levels();
            ensure!(
                levels.len() <= limits::LEVELS,
                TooLarge,
                "{name} has {} levels, more than the limit of {}",
                levels.len(),
                limits::LEVELS
            );
            if let Some(level) = repeated(levels.iter().map(String::as_str)) {
                return Err(error!(
                    InvalidData,
                    "{name} has the level {} twice",
                    text::quoted(level)
                ));
            }
        }
        let in_hz = |column: &Column| column.converts_to("Hz");
        let inputs = &columns[..columns.len() - 1];
        let only_in_hz = inputs
            .iter()
            .position(in_hz)
            .filter(|&first| inputs.iter().rposition(in_hz) == Some(first));
        let frequency = named(inputs, "freq", "frequency", "Hz").or(only_in_hz);
        let thickness = named(inputs, "thick", "thickness", "m");
        let measurements = (0..inputs.len()).filter(|&input| is_named_as_measured(&inputs[input]));
        Self { measurements: measurements.collect(), columns, frequency, thickness }
            .with_roles(frequency, thickness)
    }

    /// Says that an input is [measured](Self::measurements) on each specimen.
    ///
    /// ```
    /// use emishield::dataset::Schema;
    ///
    /// let schema = Schema::new(["fibre_pct", "flow_mm", "density_g_cm3"], "se_db")?;
    /// assert_eq!(schema.measurements(), [2]);
    /// assert_eq!(schema.with_measured("flow_mm")?.with_set("density")?.measurements(), [1]);
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn with_measured(self, name: &str) -> Result<Self> {
        let measurements = [self.measurements(), &[self.position(name)?]].concat();
        self.with_measurements(measurements)
    }

    /// Says that the laboratory sets an input, although its name is that of a measurement.
    pub fn with_set(self, name: &str) -> Result<Self> {
        let set = self.position(name)?;
        let measurements =
            self.measurements.iter().copied().filter(|&input| input != set).collect();
        self.with_measurements(measurements)
    }

    pub(crate) fn with_measurements(self, mut inputs: Vec<usize>) -> Result<Self> {
        let can_be = |&input: &usize| {
            self.inputs().get(input).is_some_and(|column| !column.is_category())
                && ![self.frequency, self.thickness].contains(&Some(input))
        };
        ensure!(
            inputs.iter().all(can_be),
            InvalidSetting,
            "a measured input must hold numbers, and be neither the frequency nor the thickness"
        );
        inputs.sort_unstable();
        inputs.dedup();
        Ok(Self { measurements: inputs.into(), ..self })
    }

    /// The same inputs with another target.
    pub(crate) fn with_target(&self, target: Column) -> Result<Self> {
        let Self { columns, .. } = Self::new(self.inputs().to_vec(), target)?;
        Ok(Self { columns, ..self.clone() })
    }

    /// The positions of the inputs that are measured on a specimen, where the others are set by its recipe.
    /// They do not tell mixes apart, and a design does not choose them.
    ///
    /// By default they are those in a unit of conductivity, resistivity or sheet resistance, and those
    /// whose names have such a word, or `density`, `strength`, `modulus`, `porosity`, `hardness`, `slump`,
    /// `elongation` or `measured`.
    pub fn measurements(&self) -> &[usize] {
        &self.measurements
    }

    /// Names the input that holds the frequency.
    pub fn with_frequency(self, name: &str) -> Result<Self> {
        let frequency = Some(self.position(name)?);
        let thickness = self.thickness;
        self.with_roles(frequency, thickness.filter(|_| thickness != frequency))
    }

    /// Names the input that holds the thickness.
    pub fn with_thickness(self, name: &str) -> Result<Self> {
        let frequency = self.frequency;
        let thickness = Some(self.position(name)?);
        self.with_roles(frequency.filter(|_| thickness != frequency), thickness)
    }

    pub(crate) fn with_roles(
        self,
        frequency: Option<usize>,
        thickness: Option<usize>,
    ) -> Result<Self> {
        let is_number =
            |input: &usize| self.inputs().get(*input).is_some_and(|column| !column.is_category());
        ensure!(
            frequency.iter().chain(&thickness).all(is_number),
            InvalidSetting,
            "the frequency and the thickness must be inputs that hold numbers"
        );
        let has_no_role = |input: &usize| ![frequency, thickness].contains(&Some(*input));
        let measurements = self.measurements.iter().copied().filter(has_no_role).collect();
        Ok(Self { frequency, thickness, measurements, ..self })
    }

    /// Whether the laboratory sets anything but the thickness and the frequency.
    pub(crate) fn has_recipe(&self) -> bool {
        let others = self.frequency.iter().chain(&self.thickness).count();
        self.inputs().len() > others + self.measurements.len()
    }

    /// The inputs.
    #[inline]
    pub fn inputs(&self) -> &[Column] {
        &self.columns[..self.columns.len() - 1]
    }

    /// The target.
    pub fn target(&self) -> &Column {
        &self.columns[self.columns.len() - 1]
    }

    /// The position of the frequency among the inputs.
    pub fn frequency(&self) -> Option<usize> {
        self.frequency
    }

    /// The position of the thickness among the inputs.
    pub fn thickness(&self) -> Option<usize> {
        self.thickness
    }

    /// The position of the specimen's measured conductivity: an input in S/m or S/cm, with a name
    /// such as `conductivity` or `sigma`.
    pub fn conductivity(&self) -> Option<usize> {
        self.inputs().iter().position(|column| {
            column.converts_to("S/m") && {
                let name = column.quantity();
                let bare = ["measured", "electrical", "electric", "bulk", "dc", "ac"]
                    .iter()
                    .fold(&*name, |name, word| {
                        name.trim_start_matches(word).trim_end_matches(word)
                    });
                ["conductivity", "cond", "sigma", "σ"].contains(&bare)
            }
        })
    }

    /// The position of an input. Letter case and punctuation do not matter, and the unit may be left off.
    pub fn position(&self, name: &str) -> Result<usize> {
        find_column(self.inputs(), name)
    }

    /// The inputs, then the target.
    pub(crate) fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub(crate) fn check_width(&self, width: usize) -> Result<()> {
        let inputs = self.inputs();
        ensure!(
            width == inputs.len(),
            InvalidData,
            "a row has {width} values, and there are {} inputs: {}",
            inputs.len(),
            text::names(inputs.iter().map(Column::name))
        );
        Ok(())
    }

    /// Checks that the row has a finite number or a level for each input.
    pub(crate) fn check_row(&self, row: &[f64]) -> Result<()> {
        self.check_width(row.len())?;
        self.inputs().iter().zip(row).try_for_each(|(column, &value)| column.check(value))
    }

    /// The position of the frequency, and the size of its unit in hertz.
    pub(crate) fn frequency_in_hz(&self) -> Result<(usize, f64)> {
        self.role_in(self.frequency, "Hz", "frequency_ghz")
    }

    /// The position of the thickness, and the size of its unit in metres.
    pub(crate) fn thickness_in_m(&self) -> Result<(usize, f64)> {
        self.role_in(self.thickness, "m", "thickness_mm")
    }

    /// The position of the conductivity, and the size of its unit in S/m.
    pub(crate) fn conductivity_in_s_per_m(&self) -> Option<(usize, f64)> {
        self.role_in(Some(self.conductivity()?), "S/m", "conductivity_s_per_m").ok()
    }

    fn role_in(&self, input: Option<usize>, unit: &str, example: &str) -> Result<(usize, f64)> {
        let input = input.ok_or_else(|| {
            error!(InvalidSetting, "an input such as `{example}` is needed; name it so, or say which input it is before training")
        })?;
        let column = &self.inputs()[input];
        let conversion = column
            .unit()
            .and_then(|from| super::Unit::conversion(from, unit))
            .ok_or_else(|| {
            error!(
                InvalidSetting,
                "{} needs a unit that converts to {unit}: end its name with one, as in `{example}`",
                text::quoted(column.name())
            )
        })?;
        Ok((input, conversion.apply(1.0)))
    }
}

/// The input with this full name or, failing that, the first that begins like it and could be in the unit.
fn named(inputs: &[Column], start: &str, full: &str, unit: &str) -> Option<usize> {
    let ranked = inputs.iter().enumerate().filter_map(|(input, column)| {
        let name = column.quantity();
        let is_other_word = ["thicken", "frequent"].iter().any(|word| name.starts_with(word));
        let fits = name.starts_with(start) && !is_other_word && column.could_be_in(unit);
        (fits && !column.is_category()).then(|| (name != full, !column.converts_to(unit), input))
    });
    ranked.min().map(|(.., input)| input)
}

fn repeated<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = HashSet::new();
    names.find(|name| !seen.insert(level_key(name)))
}
