//! The crate's own [`Samples`].

use std::hash::Hash;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use super::{Checked, Samples, Schema, Summary, count_labels, number_in_order};
use crate::Result;
use crate::error::{ensure, error};
use crate::physics::{Fixture, wave::Wave};

/// Samples in memory, checked to be finite and to fit their schema.
#[derive(Clone, Debug)]
pub struct Dataset {
    schema: Schema,
    /// Row-major.
    inputs: Array2<f64>,
    targets: Array1<f64>,
    groups: Option<Vec<usize>>,
    sources: Option<Vec<usize>>,
    /// `None` until it is stated.
    fixture: Option<Fixture>,
    /// What its reader left out or assumed.
    pub(crate) notes: Vec<String>,
}

impl Dataset {
    /// From arrays in any memory layout, with one row of `inputs` for each target.
    pub fn new(schema: Schema, inputs: Array2<f64>, targets: Array1<f64>) -> Result<Self> {
        let inputs = if inputs.is_standard_layout() {
            inputs
        } else {
            inputs.as_standard_layout().into_owned()
        };
        Self {
            schema,
            inputs,
            targets,
            groups: None,
            sources: None,
            fixture: None,
            notes: Vec::new(),
        }
        .checked()
    }

    /// From a slice of rows.
    pub fn from_rows(schema: Schema, rows: &[impl AsRef<[f64]>], targets: &[f64]) -> Result<Self> {
        let width = schema.inputs().len();
        for (row, len) in rows.iter().map(|row| row.as_ref().len()).enumerate() {
            ensure!(
                len == width,
                InvalidData,
                "row {} has {len} values, and the schema has {width} inputs",
                row + 1
            );
        }
        let inputs =
            Array2::from_shape_fn((rows.len(), width), |(row, column)| rows[row].as_ref()[column]);
        Self::new(schema, inputs, targets.to_vec().into())
    }

    /// A checked copy of any samples.
    pub fn from_samples(samples: &dyn Samples) -> Result<Self> {
        let data = Self::new(
            samples.schema().clone(),
            samples.inputs().to_owned(),
            samples.targets().to_owned(),
        )?;
        Self {
            groups: samples.groups().map(<[_]>::to_vec),
            sources: samples.sources().map(<[_]>::to_vec),
            fixture: samples.is_fixture_stated().then(|| samples.fixture()),
            ..data
        }
        .checked()
    }

    /// Names each row's specimen.
    pub fn with_groups<L: Hash + Eq + Clone>(
        self,
        labels: impl IntoIterator<Item = L>,
    ) -> Result<Self> {
        Self { groups: Some(number_in_order(labels)), ..self }.checked()
    }

    /// Names the study or laboratory that each row came from.
    pub fn with_sources<L: Hash + Eq + Clone>(
        self,
        labels: impl IntoIterator<Item = L>,
    ) -> Result<Self> {
        Self { sources: Some(number_in_order(labels)), ..self }.checked()
    }

    /// Says in which line the rows were measured. From a waveguide's rows, the physical learner
    /// answers for a wall in free space. Any other model can be scored on them, but declines to predict.
    ///
    /// ```
    /// use emishield::{ErrorKind, physics::Fixture, prelude::*};
    ///
    /// let table = Table::parse("thickness_mm,frequency_ghz,se_db\n2,9,10\n3,10,14\n4,12,19\n3,12,15")?;
    /// let data = table.dataset("se_db")?.with_fixture(Fixture::WR90)?;
    /// let plane = Linear::trainer().fit(&data)?.model;
    /// assert_eq!(plane.predict_one(&[3.0, 10.0]).unwrap_err().kind(), ErrorKind::Declined);
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn with_fixture(self, fixture: Fixture) -> Result<Self> {
        fixture.check()?;
        Self { fixture: Some(fixture), ..self }.checked()
    }

    /// The same rows and labels with other values.
    pub(crate) fn with_values(
        &self,
        schema: Schema,
        inputs: Array2<f64>,
        targets: Array1<f64>,
    ) -> Result<Self> {
        Ok(Self {
            groups: self.groups.clone(),
            sources: self.sources.clone(),
            fixture: self.fixture,
            notes: self.notes.clone(),
            ..Self::new(schema, inputs, targets)?
        })
    }

    /// The same rows under a schema that differs only in its roles.
    pub(crate) fn with_schema(self, schema: Schema) -> Self {
        Self { schema, ..self }
    }

    fn checked(self) -> Result<Self> {
        Checked::new(&self)?;
        if let (false, Ok((input, hz))) =
            (self.fixture().acts_as_free_space(), self.schema.frequency_in_hz())
        {
            for (row, frequency) in self.values(input).iter().enumerate() {
                Wave::new(frequency * hz, self.fixture().incidence())
                    .map_err(|error| error.at(format_args!("row {}", row + 1)))?;
            }
        }
        Ok(self)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.targets.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The rows at these positions, counted from 0.
    pub fn select_rows(&self, rows: &[usize]) -> Result<Self> {
        match rows.iter().find(|&&row| row >= self.len()) {
            Some(row) => {
                Err(error!(InvalidSetting, "there is no position {row} in {} rows", self.len()))
            }
            None => Ok(self.subset(rows)),
        }
    }

    /// Only the named inputs, in that order. Rows still belong to the same specimens.
    pub fn select_inputs(&self, names: &[&str]) -> Result<Self> {
        let kept =
            names.iter().map(|name| self.schema.position(name)).collect::<Result<Vec<_>>>()?;
        self.with_inputs(&kept)
    }

    /// The same, by their positions.
    pub(crate) fn with_inputs(&self, kept: &[usize]) -> Result<Self> {
        let moved = |input: Option<usize>| kept.iter().position(|&k| Some(k) == input);
        let schema = Schema::new(
            kept.iter().map(|&k| self.schema.inputs()[k].clone()),
            self.schema.target().clone(),
        )?
        .with_roles(moved(self.schema.frequency()), moved(self.schema.thickness()))?
        .with_measurements(
            self.schema.measurements().iter().filter_map(|&input| moved(Some(input))).collect(),
        )?;
        self.with_values(schema, self.inputs.select(ndarray::Axis(1), kept), self.targets.clone())?
            .with_groups(self.specimens())
    }

    /// The range, mean and standard deviation of each column, as in the cement paper's Table 1.
    pub fn summary(&self) -> Summary {
        Summary::of(self)
    }

    pub(crate) fn count_specimens(&self) -> usize {
        count_labels(&self.specimens())
    }

    /// Fails if a specimen's SE is well below 0, as S21 would be. `name` names a row's specimen.
    pub(crate) fn check_sign(&self, name: impl Fn(usize) -> String) -> Result<()> {
        /// Scatter can take a nearly transparent specimen a few dB below 0, but not this far.
        const GAIN_DB: f64 = -6.0;
        if !self.schema.target().is_named_se() || self.targets.iter().all(|&se_db| se_db > GAIN_DB)
        {
            return Ok(());
        }
        for rows in super::rows_by_label(&self.specimens()) {
            let mean_db =
                rows.iter().map(|&row| self.targets[row]).sum::<f64>() / rows.len() as f64;
            ensure!(
                mean_db > GAIN_DB || rows.iter().any(|&row| self.targets[row] >= 0.0),
                InvalidData,
                "{} has an SE of {} dB; that looks like S21, and SE is positive for a shield, so change its sign",
                name(rows[0]),
                crate::util::text::statistic(mean_db)
            );
        }
        Ok(())
    }

    /// These rows and then those of `other`, which has the same schema, without their labels.
    pub(crate) fn followed_by(&self, other: &Self) -> Result<Self> {
        let inputs = ndarray::concatenate![ndarray::Axis(0), self.inputs, other.inputs];
        let targets = self.targets.iter().chain(&other.targets).copied().collect();
        Ok(Self { fixture: self.fixture, ..Self::new(self.schema.clone(), inputs, targets)? })
    }

    /// The rows at positions that are known to exist.
    pub(crate) fn subset(&self, rows: &[usize]) -> Self {
        let mut inputs = Array2::zeros((rows.len(), self.inputs.ncols()));
        if let (Some(to), Some(from)) = (inputs.as_slice_mut(), self.inputs.as_slice()) {
            let width = self.inputs.ncols();
            to.chunks_exact_mut(width)
                .zip(rows)
                .for_each(|(to, row)| to.copy_from_slice(&from[row * width..][..width]));
        }
        let pick = |labels: &Option<Vec<usize>>| {
            labels.as_ref().map(|labels| rows.iter().map(|&row| labels[row]).collect())
        };
        let targets = rows.iter().map(|&row| self.targets[row]).collect();
        Self {
            schema: self.schema.clone(),
            inputs,
            targets,
            groups: pick(&self.groups),
            sources: pick(&self.sources),
            notes: self.notes.clone(),
            fixture: self.fixture,
        }
    }

    /// The inputs of one row.
    pub(crate) fn row(&self, row: usize) -> &[f64] {
        self.inputs.row(row).to_slice().expect("the inputs are row-major")
    }

    /// The values of an input or, one past the inputs, of the target.
    pub(crate) fn values(&self, column: usize) -> ArrayView1<'_, f64> {
        if column < self.inputs.ncols() { self.inputs.column(column) } else { self.targets.view() }
    }
}

/// Datasets are equal whatever their readers noted.
impl PartialEq for Dataset {
    fn eq(&self, other: &Self) -> bool {
        let Self { schema, inputs, targets, groups, sources, fixture, notes: _ } = other;
        (&self.schema, &self.inputs, &self.targets) == (schema, inputs, targets)
            && (&self.groups, &self.sources, &self.fixture) == (groups, sources, fixture)
    }
}

impl Samples for Dataset {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn inputs(&self) -> ArrayView2<'_, f64> {
        self.inputs.view()
    }

    fn targets(&self) -> ArrayView1<'_, f64> {
        self.targets.view()
    }

    fn groups(&self) -> Option<&[usize]> {
        self.groups.as_deref()
    }

    fn sources(&self) -> Option<&[usize]> {
        self.sources.as_deref()
    }

    fn fixture(&self) -> Fixture {
        self.fixture.unwrap_or_default()
    }

    fn is_fixture_stated(&self) -> bool {
        self.fixture.is_some()
    }
}
