//! A Gaussian process, conditioned on its training rows.

use std::cell::Cell;

use fearless_simd::{Level, dispatch};
use ndarray::{Array1, Array2};

use super::covariance::{Component, Covariance, JITTER, Rows, Scope};
use super::warp::Warp;
use crate::dataset::Schema;
use crate::error::{ensure, error};
use crate::mapping::Encoding;
use crate::model::Estimates;
use crate::numeric::kernel::eight::{abreast, dot, unpack};
use crate::numeric::kernel::{Eight, InverseRoot, with_scratch};
use crate::util::{limits, parallel};
use crate::{Error, Result};

/// Rows whose variances are worked out in one matrix product.
const BATCH: usize = 128;

thread_local!(static COVARIANCES: Cell<Vec<Eight>> = const { Cell::new(Vec::new()) });

/// Everything that defines a [`Process`]. The model file holds this.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Definition {
    pub(super) features: Encoding,
    /// For each feature, whether its values are levels.
    pub(super) categories: Vec<bool>,
    pub(super) warp: Warp,
    pub(super) components: Vec<Component>,
    /// Each training row's features.
    pub(super) points: Vec<Vec<f64>>,
    /// Each training row's source, mix and specimen.
    pub(super) labels: Vec<[usize; 3]>,
    /// Each training row's target.
    pub(super) targets: Vec<f64>,
    /// The variance that each has beyond the components'. Version 2 files have large ones, for outliers.
    pub(super) nuggets: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "Definition", into = "Definition")]
pub(crate) struct Process {
    pub(super) definition: Definition,
    pub(super) rows: Rows,
    covariance: Covariance,
    pub(super) root: InverseRoot,
    /// K⁻¹ times the warped targets.
    pub(super) weights: Array1<f64>,
    /// The same, eight abreast.
    abreast: Vec<Eight>,
}

impl Definition {
    /// The training rows at these positions.
    pub(super) fn rows(&self, positions: &[usize]) -> Rows {
        let shape = (positions.len(), self.features.len());
        let features =
            Array2::from_shape_fn(shape, |(row, feature)| self.points[positions[row]][feature]);
        let labels = positions.iter().map(|&row| self.labels[row]).collect();
        Rows::new(features, labels, |feature| self.categories[feature])
    }

    pub(super) fn point(&self, row: &[f64]) -> Vec<f64> {
        self.features.0.iter().map(|feature| feature.of(row)).collect()
    }
}

impl TryFrom<Definition> for Process {
    type Error = Error;

    fn try_from(definition: Definition) -> Result<Self> {
        let Definition {
            features, categories, components, points, labels, targets, nuggets, ..
        } = &definition;
        let is_sound = |component: &Component| {
            [0, features.len()].contains(&component.precisions.len())
                && component
                    .precisions
                    .iter()
                    .chain([&component.variance])
                    .all(|&value| value >= 0.0)
        };
        ensure!(
            (1..=limits::PROCESS_ROWS).contains(&points.len())
                && [labels.len(), targets.len(), nuggets.len()] == [points.len(); 3]
                && points.iter().all(|point| point.len() == features.len())
                && categories.len() == features.len()
                && definition.warp.is_sound()
                && components.iter().all(is_sound),
            InvalidData,
            "the parts of the Gaussian process do not fit each other"
        );
        let rows = definition.rows(&Vec::from_iter(0..points.len()));
        let covariance = Covariance::new(components);
        let root = InverseRoot::of(&rows.matrix(&covariance), nuggets).ok_or_else(|| {
            error!(Numerical, "the Gaussian process's covariance cannot be factorised")
        })?;
        let weights = root.solve(&definition.warp.forward(targets));
        Ok(Self { abreast: abreast(&weights), definition, rows, covariance, root, weights })
    }
}

impl From<Process> for Definition {
    fn from(process: Process) -> Self {
        process.definition
    }
}

impl Process {
    pub(crate) fn check(&self, schema: &Schema) -> Result<()> {
        self.definition.features.check(schema)
    }

    /// Writes the posterior median for each row of `width` inputs.
    pub(crate) fn evaluate(&self, width: usize, rows: &[f64], values: &mut [f64]) {
        self.evaluate_with(&self.abreast, width, rows, values);
    }

    pub(super) fn evaluate_with(
        &self,
        weights: &[Eight],
        width: usize,
        rows: &[f64],
        values: &mut [f64],
    ) {
        parallel::by_batches((rows, width), values, BATCH, |rows, values| {
            with_scratch(&COVARIANCES, weights.len(), Eight::ZERO, |covariances| {
                for (row, value) in rows.chunks_exact(width).zip(values) {
                    *value = self.median(weights, row, covariances);
                }
            });
        });
    }

    /// The posterior median for a row. It leaves the row's covariances in `covariances`.
    fn median(&self, weights: &[Eight], row: &[f64], covariances: &mut [Eight]) -> f64 {
        self.rows.covariances_with(&self.covariance, &self.definition.point(row), covariances);
        let products: Eight =
            dispatch!(Level::new(), simd => dot(simd, weights, covariances).into());
        self.definition.warp.inverse(products.sum())
    }

    /// Each row's median, and the standard deviation of a new specimen's measurement.
    pub(crate) fn estimates(&self, width: usize, rows: &[f64]) -> Estimates {
        let Definition { components, warp, .. } = &self.definition;
        let prior = JITTER + components.iter().map(|component| component.variance).sum::<f64>();
        let mut answers = vec![(0.0, 0.0); rows.len() / width];
        parallel::by_batches((rows, width), &mut answers, BATCH, |rows, answers| {
            let mut covariances = Array2::zeros((answers.len(), self.rows.len()));
            with_scratch(&COVARIANCES, self.abreast.len(), Eight::ZERO, |abreast| {
                for ((row, own), (value, _)) in
                    rows.chunks_exact(width).zip(covariances.rows_mut()).zip(&mut *answers)
                {
                    *value = self.median(&self.abreast, row, abreast);
                    unpack(abreast, own.into_slice().expect("a new matrix is row-major"));
                }
            });
            for ((value, deviation), explained) in
                answers.iter_mut().zip(self.root.quadratic_forms(&covariances))
            {
                *deviation = warp.unit_at(*value) * (prior - explained).max(JITTER).sqrt();
            }
        });
        let (values, doubts) = answers.into_iter().unzip();
        Estimates { values, doubts }
    }

    /// The variance of what rows share at one level, in the target's unit squared.
    pub(super) fn variance(&self, scope: Scope) -> f64 {
        let Definition { components, warp, targets, .. } = &self.definition;
        let squared_unit = targets.iter().map(|&target| warp.unit_at(target).powi(2)).sum::<f64>()
            / targets.len() as f64;
        components
            .iter()
            .filter(|own| own.scope == scope)
            .map(|own| own.variance * squared_unit)
            .sum()
    }
}
