//! From sweeps to a dataset.

use super::Sweep;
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
        let schema = Schema::new(
            columns.into_iter().map(Into::into).chain([Column::new("frequency_ghz")]),
            "se_db",
        )?
        .with_frequency("frequency_ghz")?;
        let width = schema.inputs().len();
        let mut inputs = Vec::new();
        let mut targets = Vec::new();
        let mut groups = Vec::new();
        for (number, (mix, sweep)) in (1..).zip(specimens) {
            let mix = mix.as_ref();
            ensure!(
                mix.len() + 1 == width,
                InvalidData,
                "specimen {number} has {} values, and there are {} mix columns",
                mix.len(),
                width - 1
            );
            let checked = schema
                .check_row(&[mix, &[0.0]].concat())
                .and_then(|()| sweep.check_above_noise_floor());
            checked.map_err(|cause| error!(InvalidData, "specimen {number}: {cause}"))?;
            for point in sweep.points() {
                inputs.extend(mix.iter().chain([&(point.frequency_hz / 1e9)]));
                targets.push(point.se_db);
                groups.push(number);
            }
        }
        let inputs = ndarray::Array2::from_shape_vec((targets.len(), width), inputs)
            .expect("each row was given the schema's width");
        Self::new(schema, inputs, targets.into())?.with_groups::<usize>(groups)
    }
}
