//! From bytes to an export.

use std::collections::HashMap;
use std::path::Path;

use super::curves::Block;
use super::stated::Stated;
use super::{Curve, Export, blocks};
use crate::Result;
use crate::dataset::Unit;
use crate::error::{ensure, error};
use crate::io::sheet::{self, Decimal, Sheet};
use crate::io::{Table, file, touchstone};
use crate::util::{limits, text};

/// Settings for what a file leaves open. None overrules what the file states.
///
/// ```
/// use emishield::io::Export;
///
/// let text = "Frequency, Formatted Data\n1e9, -31.5\n2e9, -30\n";
/// assert!(Export::parse(text)?.sweep().is_err()); // it could as well be S11
/// assert_eq!(Export::reader().parameter("S21 dB").parse(text)?.sweep()?.least().se_db, 30.0);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ExportReader {
    parameter: Option<String>,
    frequency_unit: Option<String>,
    curve: Option<String>,
    decimal: Option<Decimal>,
    sheet: Option<String>,
}

impl Export {
    /// The default settings for reading.
    pub fn reader() -> ExportReader {
        ExportReader::default()
    }
}

impl ExportReader {
    /// Says what the columns hold, in a header's words: `S21 dB`, `S21 linear`, `SE`, or for two
    /// columns `S21 real imaginary` or `S21 dB degrees`.
    pub fn parameter(self, parameter_and_form: &str) -> Self {
        Self { parameter: Some(parameter_and_form.to_owned()), ..self }
    }

    /// Sets the unit of the frequencies, such as `MHz`.
    pub fn frequency_unit(self, unit: &str) -> Self {
        Self { frequency_unit: Some(unit.to_owned()), ..self }
    }

    /// Chooses among several transmissions: by a curve's number, counted from 1, or by words of
    /// its name or settings, such as `Trc1`, `S12` or `t=2`.
    pub fn curve(self, choice: &str) -> Self {
        Self { curve: Some(choice.to_owned()), ..self }
    }

    /// Sets the decimal mark.
    pub fn decimal(self, decimal: Decimal) -> Self {
        Self { decimal: Some(decimal), ..self }
    }

    /// Sets a workbook's sheet.
    pub fn sheet(self, name: &str) -> Self {
        Self { sheet: Some(name.to_owned()), ..self }
    }

    /// Reads a file. Its content says whether it is Touchstone, unless its extension does.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Export> {
        let path = path.as_ref();
        let export = file::naming(path, || {
            let bytes = file::read_bytes(path, limits::FILE_BYTES)?;
            if sheet::is_workbook(&bytes) {
                return self.in_sheet(Sheet::of_workbook(
                    &bytes,
                    self.sheet.as_deref(),
                    self.decimal,
                )?);
            }
            let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
            if touchstone::has_its_extension(path) {
                return touchstone::export(&text, Some(path));
            }
            self.parse(&text)
        })?;
        Ok(Export { path: Some(path.to_owned()), choice: self.curve.clone(), ..export })
    }

    /// Reads text.
    pub fn parse(&self, text: &str) -> Result<Export> {
        ensure!(
            !text.starts_with("CITIFILE"),
            Unsupported,
            "CITIfiles are not read; save the sweep as Touchstone"
        );
        let export = if touchstone::begins_like_it(text) {
            touchstone::export(text, None)
        } else {
            self.in_sheet(Sheet::of_text(text, None, None)?)
        };
        Ok(Export { choice: self.curve.clone(), ..export? })
    }

    fn in_sheet(&self, sheet: Sheet) -> Result<Export> {
        self.in_tables(&blocks::tables(sheet, self.decimal)?)
    }

    pub(in crate::io) fn in_tables(&self, tables: &[Table]) -> Result<Export> {
        let stated = self.stated()?;
        let mut blocks: Vec<_> = tables.iter().map(|table| Block::new(table, &stated)).collect();
        // Beside tables of frequencies, any other lists markers or settings.
        if blocks.iter().any(Block::names_frequency) {
            blocks.retain(Block::names_frequency);
        }
        let mut curves = Vec::new();
        for block in blocks {
            curves.extend(block.curves()?);
        }
        ensure!(
            !curves.is_empty(),
            InvalidData,
            "there is no column of values beside the frequency"
        );
        keep_swept_settings(&mut curves);
        Ok(Export::new(curves, tables.iter().flat_map(Table::titles).collect(), Vec::new()))
    }

    fn stated(&self) -> Result<Stated> {
        let mut stated = Stated::default();
        if let Some(words) = &self.parameter {
            stated = Stated::in_words(words);
            ensure!(
                !stated.parameters.is_empty(),
                InvalidSetting,
                "{} names no parameter; write it as in `S21 dB` or `SE`",
                text::quoted(words)
            );
        }
        if let Some(unit) = &self.frequency_unit {
            let known = Unit::parse(unit).filter(|unit| unit.is_like("Hz"));
            stated.frequency_unit = Some(known.ok_or_else(|| {
                error!(InvalidSetting, "{} is not a unit of frequency", text::quoted(unit))
            })?);
        }
        Ok(stated)
    }
}

/// A simulator lists every setting, of which only those that change are swept.
fn keep_swept_settings(curves: &mut [Curve]) {
    let mut is_swept = HashMap::new();
    let mut first_values = HashMap::new();
    for (name, value) in curves.iter().flat_map(|curve| &curve.settings) {
        *is_swept.entry(name.clone()).or_insert(false) |=
            *first_values.entry(name).or_insert(value) != value;
    }
    for curve in curves {
        let mut seen = std::collections::HashSet::new();
        curve.settings.retain(|(name, _)| is_swept[name] && seen.insert(name.clone()));
    }
}
