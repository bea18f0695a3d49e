//! From sweeps to a dataset.

use super::{Quantity, Specimen, Sweep};
use crate::Result;
use crate::dataset::{Column, Dataset, Schema};
use crate::error::{ensure, error};

impl Dataset {
    /// One row for each point of each specimen's sweep, grouped by specimen. The inputs are the mix
    /// `columns` and `frequency_ghz`, and the target is `se_db`.
    ///
    /// ```
    /// use emishield::{measurement::Sweep, prelude::*};
    ///
    /// let thin = Sweep::new(&[1e9, 2e9], &[11.0, 12.0])?;
    /// let thick = Sweep::new(&[1e9, 2e9, 3e9], &[20.0, 22.0, 23.0])?;
    /// let data = Dataset::from_sweeps(["fibre_pct", "thickness_mm"], [([0.5, 10.0], &thin), ([0.5, 20.0], &thick)])?;
    /// assert_eq!(data.specimens(), [0, 0, 1, 1, 1]);
    /// assert_eq!(data.inputs().row(4).to_vec(), [0.5, 20.0, 3.0]);
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn from_sweeps<'a, C: Into<Column>, M: AsRef<[f64]>>(
        columns: impl IntoIterator<Item = C>,
        specimens: impl IntoIterator<Item = (M, &'a Sweep)>,
    ) -> Result<Self> {
        let curve = |sweep: &Sweep| {
            sweep.check_above_noise_floor()?;
            Ok(sweep.points().iter().map(|point| (point.frequency_hz, point.se_db)).collect())
        };
        Self::from_curves(
            columns,
            Column::new("se_db"),
            specimens.into_iter().map(|(mix, sweep)| (mix, curve(sweep))),
        )
    }

    /// The same with any [`Quantity`] as the target.
    ///
    /// ```
    /// use emishield::measurement::{Quantity, Specimen, Sweep};
    /// use emishield::prelude::*;
    ///
    /// let specimen = Specimen::new("A", Sweep::from_magnitudes(&[1e9, 2e9], &[0.8, 0.5], &[0.0001, 0.0001])?);
    /// let data = Dataset::from_specimens(["fibre_pct"], [([0.5], &specimen)], Quantity::Reflectance)?;
    /// assert_eq!((data.schema().target().name(), data.targets()[1]), ("reflectance", 0.25));
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn from_specimens<'a, C: Into<Column>, M: AsRef<[f64]>>(
        columns: impl IntoIterator<Item = C>,
        specimens: impl IntoIterator<Item = (M, &'a Specimen)>,
        target: Quantity,
    ) -> Result<Self> {
        let curve = |specimen: &Specimen| {
            let spectrum = specimen.spectrum(target)?;
            Ok(spectrum
                .frequencies_hz()
                .iter()
                .copied()
                .zip(spectrum.values().iter().copied())
                .collect())
        };
        Self::from_curves(
            columns,
            target.column(),
            specimens.into_iter().map(|(mix, specimen)| (mix, curve(specimen))),
        )
    }

    /// From each specimen's mix, and its target at each frequency in hertz.
    fn from_curves<C: Into<Column>, M: AsRef<[f64]>>(
        columns: impl IntoIterator<Item = C>,
        target: Column,
        specimens: impl Iterator<Item = (M, Result<Vec<(f64, f64)>>)>,
    ) -> Result<Self> {
        let columns = columns.into_iter().map(Into::into).chain([Column::new("frequency_ghz")]);
        let schema = Schema::new(columns, target)?.with_frequency("frequency_ghz")?;
        let width = schema.inputs().len();
        let mut inputs = Vec::new();
        let mut targets = Vec::new();
        let mut groups = Vec::new();
        for (number, (mix, curve)) in (1..).zip(specimens) {
            let mix = mix.as_ref();
            ensure!(
                mix.len() + 1 == width,
                InvalidData,
                "specimen {number} has {} values, and there are {} mix columns",
                mix.len(),
                width - 1
            );
            let curve = schema.check_row(&[mix, &[0.0]].concat()).and(curve);
            for (frequency_hz, value) in
                curve.map_err(|cause| error!(InvalidData, "specimen {number}: {cause}"))?
            {
                inputs.extend(mix.iter().chain([&(frequency_hz / 1e9)]));
                targets.push(value);
                groups.push(number);
            }
        }
        let inputs = ndarray::Array2::from_shape_vec((targets.len(), width), inputs)
            .expect("each row was given the schema's width");
        Self::new(schema, inputs, targets.into())?.with_groups::<usize>(groups)
    }
}
