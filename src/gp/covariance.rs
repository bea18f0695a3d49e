//! The covariance of two rows: a sum of components, each shared at one level of the data.

use std::ops::Range;

use ndarray::{Array1, Array2, aview1, s};

use crate::numeric::kernel::matern::{Points, SPARE};

/// Which rows share a component.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Scope {
    All,
    Source,
    Mix,
    Specimen,
    Point,
}

/// A Matérn 5/2 process or, with no lengths, a constant.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Component {
    pub(super) scope: Scope,
    pub(super) variance: f64,
    /// 1/length² for each feature.
    pub(super) precisions: Vec<f64>,
}

/// Added to each point's variance, so that exact data can be factorised. The targets' variance is 1.
pub(super) const JITTER: f64 = 1e-8;

/// Training rows, in an order that keeps each source, mix and specimen together.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Rows {
    pub(super) features: Array2<f64>,
    points: Points,
    /// Each row's source, mix and specimen.
    pub(super) labels: Vec<[usize; 3]>,
    /// Where those end.
    ends: Vec<[usize; 3]>,
}

/// Room for the correlations of one row with all the others, and for their slopes.
pub(super) struct Buffers {
    correlations: Vec<f64>,
    slopes: Vec<f64>,
}

impl Rows {
    pub(super) fn new(
        features: Array2<f64>,
        labels: Vec<[usize; 3]>,
        is_category: impl Fn(usize) -> bool,
    ) -> Self {
        let mut ends = vec![[labels.len(); 3]; labels.len()];
        for row in (1..labels.len()).rev() {
            ends[row - 1] = [0, 1, 2].map(|level| {
                if labels[row - 1][..=level] == labels[row][..=level] {
                    ends[row][level]
                } else {
                    row
                }
            });
        }
        Self { points: Points::new(features.view(), is_category), features, labels, ends }
    }

    pub(super) fn len(&self) -> usize {
        self.labels.len()
    }

    pub(super) fn buffers(&self) -> Buffers {
        Buffers {
            correlations: vec![0.0; self.len() + SPARE],
            slopes: vec![0.0; self.len() + SPARE],
        }
    }

    pub(super) fn point(&self, row: usize) -> &[f64] {
        self.features.row(row).to_slice().expect("the features are row-major")
    }

    /// The rows from `row` on that share a component with it.
    fn sharing(&self, row: usize, scope: Scope) -> Range<usize> {
        row..match scope {
            Scope::All => self.len(),
            Scope::Source => self.ends[row][0],
            Scope::Mix => self.ends[row][1],
            Scope::Specimen => self.ends[row][2],
            Scope::Point => row + 1,
        }
    }

    /// Adds a component's covariance of `point` with each row in `range`.
    fn add_covariances(
        &self,
        component: &Component,
        point: &[f64],
        range: Range<usize>,
        buffers: &mut Buffers,
        sums: &mut [f64],
    ) {
        let Buffers { correlations, slopes } = buffers;
        self.points.correlate(point, &component.precisions, range.clone(), correlations, slopes);
        for (sum, correlation) in sums[range.clone()].iter_mut().zip(&correlations[range]) {
            *sum += component.variance * correlation;
        }
    }

    /// Writes the covariance of each row with a new specimen at `point`.
    pub(super) fn covariances_with(
        &self,
        components: &[Component],
        point: &[f64],
        buffers: &mut Buffers,
        covariances: &mut [f64],
    ) {
        covariances.fill(0.0);
        for component in components.iter().filter(|component| component.scope == Scope::All) {
            self.add_covariances(component, point, 0..self.len(), buffers, covariances);
        }
    }

    /// The upper triangle of the rows' covariance.
    pub(super) fn covariance(&self, components: &[Component]) -> Array2<f64> {
        let mut matrix = Array2::zeros((self.len(), self.len()));
        let mut buffers = self.buffers();
        for (row, sums) in matrix.rows_mut().into_iter().enumerate() {
            let sums = sums.into_slice().expect("a new matrix is row-major");
            for component in components {
                self.add_covariances(
                    component,
                    self.point(row),
                    self.sharing(row, component.scope),
                    &mut buffers,
                    sums,
                );
            }
        }
        matrix
    }

    /// Σᵢⱼ Wᵢⱼ·∂Kᵢⱼ for the symmetric `weights` W: by the logarithm of a component's standard deviation,
    /// and then by that of each of its lengths.
    pub(super) fn derivatives(&self, component: &Component, weights: &Array2<f64>) -> Array1<f64> {
        let Buffers { mut correlations, mut slopes } = self.buffers();
        let mut by_deviation = 0.0;
        let mut by_length = vec![0.0; component.precisions.len()];
        for (row, weights) in weights.rows().into_iter().enumerate() {
            let range = self.sharing(row, component.scope);
            let weights = weights.slice(s![range.clone()]);
            self.points.correlate(
                self.point(row),
                &component.precisions,
                range.clone(),
                &mut correlations,
                &mut slopes,
            );
            // Each pair stands twice in the matrix, and the diagonal once.
            by_deviation +=
                2.0 * (2.0 * weights.dot(&aview1(&correlations[range.clone()])) - weights[0]);
            ndarray::aview_mut1(&mut slopes[range.clone()])
                .zip_mut_with(&weights, |slope, weight| *slope *= weight);
            slopes[range.end..][..SPARE].fill(0.0);
            self.points.add_squares(self.point(row), range, &slopes, &mut by_length);
        }
        let by_length = by_length
            .iter()
            .zip(&component.precisions)
            .map(|(sum, precision)| 2.0 * sum * precision);
        std::iter::once(by_deviation).chain(by_length).map(|sum| sum * component.variance).collect()
    }
}
