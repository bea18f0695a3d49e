//! A table of mixes and their files, as specimens with their materials.

use std::path::Path;

use super::Selection;
use super::readings::{Reading, Readings, shared_fixture};
use crate::Result;
use crate::dataset::{Column, Dataset, Unit};
use crate::error::ensure;
use crate::measurement::{Extraction, Quantity, Specimen};
use crate::physics::Fixture;
use crate::util::{parallel, text};

/// A laboratory's specimens, in the order of its table of mixes. Any [`Quantity`] of theirs makes a dataset.
///
/// ```
/// use emishield::measurement::{Extraction, Quantity};
/// use emishield::prelude::*;
///
/// # let lab = tempfile::tempdir()?;
/// # let folder = lab.path();
/// // A simulated 2 mm of ε = 12 - 3j.
/// std::fs::write(folder.join("a.s2p"), "# GHz S RI\n8 -0.7483 -0.1093 0.1713 -0.4703 0.1713 -0.4703 -0.7483 -0.1093")?;
/// let mixes = Table::parse("specimen,file,cnt_wt_pct,thickness_mm\nA,a.s2p,1,2\n")?;
/// let specimens = mixes.select().specimens("file", folder, &Extraction::new().non_magnetic(true))?;
///
/// assert_eq!(specimens.all()[0].name(), "A");
/// approx::assert_abs_diff_eq!(specimens.dataset(Quantity::PermittivityReal)?.targets()[0], 12.0, epsilon = 0.01);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Specimens<'a> {
    selection: Selection<'a>,
    /// The column that names the files.
    files: usize,
    all: Vec<Specimen>,
    /// Each one's.
    fixtures: Vec<Option<Fixture>>,
}

impl<'a> Selection<'a> {
    /// Reads the sweep that the column `files` names for each row, relative to `folder`, and extracts
    /// its material. The thickness and the density are the row's, if it has them. A specimen whose
    /// material cannot be extracted keeps its sweep, and gives the reason when that is asked for.
    /// But a sweep that shows its fixture or its thickness to be wrong is an error.
    pub fn specimens(
        &self,
        files: &str,
        folder: impl AsRef<Path>,
        extraction: &Extraction,
    ) -> Result<Specimens<'a>> {
        let table = self.table;
        let folder = folder.as_ref();
        table.naming(|| {
            let files = self.find(files)?;
            let paths = self.distinct_names(files, "file")?;
            let parts = self.parts_beside(files)?;
            let is_thickness = |column: &Column| column.quantity() == "thickness";
            let thickness = self.thickness.as_ref().map(|name| self.find(name)).transpose()?;
            let thicknesses_m =
                self.values_in(thickness.or(table.columns().iter().position(is_thickness)), "m")?;
            let is_density = |column: &Column| {
                column.quantity().ends_with("density") && column.converts_to("kg/m³")
            };
            let densities = self.values_in(table.columns().iter().position(is_density), "kg/m³")?;

            let read = |row: usize| {
                let export = self.sweep_reader.read(folder.join(&paths[row]))?;
                let name = match parts.group[..] {
                    [column] => table.row(row).cell(column).into(),
                    _ => Path::new(&paths[row]).file_stem().unwrap_or_default().to_string_lossy(),
                };
                let extraction = thicknesses_m
                    .iter()
                    .fold(extraction.clone(), |extraction, all| extraction.thickness_m(all[row]));
                let two_port = export.two_port();
                let geometry = extraction
                    .geometry_for(two_port.as_ref().map(|own| own.geometry()).unwrap_or_default());
                two_port.iter().try_for_each(|own| extraction.check_for_slips(own))?;
                let fixture = geometry.fixture.or(export.fixture()?);
                let mut specimen = Specimen::new(name, export.sweep()?);
                specimen.material = two_port.and_then(|own| extraction.solve(&own));
                specimen =
                    geometry.thickness_m.into_iter().fold(specimen, Specimen::with_thickness_m);
                specimen = densities
                    .iter()
                    .fold(specimen, |specimen, all| specimen.with_density_kg_per_m3(all[row]));
                Ok((specimen, fixture))
            };
            let read = parallel::map(table.len(), |row| {
                read(row).map_err(|error| table.at_cell(row, files, error))
            });
            let (all, fixtures) = read.into_iter().collect::<Result<_>>()?;
            Ok(Specimens { selection: self.clone(), files, all, fixtures })
        })
    }

    fn values_in(&self, column: Option<usize>, unit: &str) -> Result<Option<Vec<f64>>> {
        let Some(column) = column else { return Ok(None) };
        let own = self.with_unit(column)?;
        let conversion = own.unit().and_then(|own| Unit::conversion(own, unit));
        ensure!(
            conversion.is_some(),
            InvalidSetting,
            "{} needs a unit that converts to {unit}",
            text::quoted(own.name())
        );
        let values = self.table.column(column)?;
        Ok(conversion
            .map(|conversion| values.into_iter().map(|value| conversion.apply(value)).collect()))
    }
}

impl Specimens<'_> {
    /// The specimens.
    pub fn all(&self) -> &[Specimen] {
        &self.all
    }

    /// A row for each frequency at which a specimen has the target. The inputs gain `frequency_ghz`.
    /// A quantity of the sweeps keeps their fixture, and one of the material is the same in any.
    pub fn dataset(&self, target: Quantity) -> Result<Dataset> {
        let selection = &self.selection;
        selection.table.naming(|| {
            let mut readings = Readings::of(target.column());
            if !target.is_of_material() {
                readings.fixture =
                    shared_fixture(self.all.iter().map(Specimen::name).zip(self.fixtures.clone()))?;
            }
            let mut undefined = 0;
            for (row, specimen) in self.all.iter().enumerate() {
                let spectrum = specimen.spectrum(target)?;
                let points = spectrum.frequencies_hz().iter().zip(spectrum.values());
                readings.list.extend(points.map(|(&hz, &value)| Reading {
                    row,
                    replicate: 0,
                    frequency_hz: Some(hz),
                    value,
                }));
                readings.note(specimen.name(), specimen.sweep().notes());
                undefined +=
                    specimen.sweep().points().len().saturating_sub(spectrum.values().len());
            }
            readings.notes.extend((undefined > 0).then(|| {
                format!("{undefined} points, at which {target} is not determined, were left out.")
            }));
            selection.spread(&selection.parts_beside(self.files)?, readings)
        })
    }
}
