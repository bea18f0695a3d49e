//! The ellipsoid around the training data.

use std::borrow::Borrow;

use crate::numeric::kernel::{Axis, InverseRoot, Survey};

/// The spread, as a share of each range, that is added in every direction. An exact relation
/// between inputs may then be broken by rounding, and by little more.
const THICKNESS: f64 = 0.002;

/// Mahalanobis distance, scaled so that 1 is the edge of the domain.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Cloud {
    inputs: Vec<usize>,
    centre: Vec<f64>,
    /// A lower triangle, row by row. Row j gives input j's departure from what the earlier ones imply.
    whitening: Vec<f64>,
    /// False if the ellipsoid holds the whole box of ranges, and so need not be checked.
    binds: bool,
}

impl Cloud {
    /// Around the mean of some axes, if there are any.
    pub(super) fn new(axes: &[Axis], survey: &Survey) -> Option<Self> {
        if axes.is_empty() {
            return None;
        }
        let root = InverseRoot::of(&survey.covariance, &vec![THICKNESS * THICKNESS; axes.len()])?;
        let mut whitening = Vec::with_capacity(axes.len() * (axes.len() + 1) / 2);
        for row in 0..axes.len() {
            whitening
                .extend(root.row(row).iter().zip(axes).map(|(entry, axis)| entry * axis.scale));
        }
        Some(Self {
            inputs: axes.iter().map(|axis| axis.input).collect(),
            centre: axes
                .iter()
                .zip(&survey.means)
                .map(|(axis, mean)| axis.least + mean / axis.scale)
                .collect(),
            whitening,
            binds: true,
        })
    }

    /// Moves the edge to this squared distance.
    pub(super) fn with_edge(mut self, squared_distance: f64, ranges: &[[f64; 2]]) -> Self {
        let scale = 1.0 / squared_distance.sqrt();
        self.whitening.iter_mut().for_each(|entry| *entry *= scale);
        Self { binds: self.furthest_in(ranges) > 1.0, ..self }
    }

    /// A bound on the squared distance of any point in the box.
    pub(super) fn furthest_in(&self, ranges: &[[f64; 2]]) -> f64 {
        let reach = |(&input, centre): (&usize, &f64)| {
            (centre - ranges[input][0]).max(ranges[input][1] - centre)
        };
        let reaches = || self.inputs.iter().zip(&self.centre).map(reach);
        self.rows()
            .map(|row| {
                row.iter().zip(reaches()).map(|(w, reach)| w.abs() * reach).sum::<f64>().powi(2)
            })
            .sum()
    }

    #[inline]
    pub(super) fn binds(&self) -> bool {
        self.binds
    }

    pub(crate) fn has(&self, input: usize) -> bool {
        self.inputs.contains(&input)
    }

    pub(super) fn is_sound(&self, width: usize) -> bool {
        let len = self.inputs.len();
        len > 0
            && self.inputs.iter().all(|&input| input < width)
            && self.centre.len() == len
            && self.whitening.len() == len * (len + 1) / 2
    }

    #[inline(always)]
    fn rows(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.inputs.len()).map(|i| &self.whitening[i * (i + 1) / 2..][..=i])
    }

    #[inline(always)]
    fn departures<const N: usize, C: Borrow<[f64; N]>>(
        &self,
        weights: &[f64],
        columns: &[C],
    ) -> [f64; N] {
        let mut sums = [0.0; N];
        for ((weight, &input), centre) in weights.iter().zip(&self.inputs).zip(&self.centre) {
            for (sum, value) in sums.iter_mut().zip(columns[input].borrow()) {
                *sum += weight * (value - centre);
            }
        }
        sums
    }

    #[inline(always)]
    pub(super) fn squared_distances<const N: usize, C: Borrow<[f64; N]>>(
        &self,
        columns: &[C],
    ) -> [f64; N] {
        let mut squares = [0.0; N];
        for weights in self.rows() {
            for (square, departure) in squares.iter_mut().zip(&self.departures(weights, columns)) {
                *square += departure * departure;
            }
        }
        squares
    }

    /// The input that departs most from what the others imply, and the value that they imply.
    pub(super) fn oddest(&self, row: &[f64]) -> (usize, f64) {
        let departures: Vec<_> = self
            .rows()
            .map(|weights| self.departures::<1, _>(weights, row.as_chunks::<1>().0)[0])
            .collect();
        let mut oddest = (self.inputs[0], self.centre[0], 0.0);
        for (k, &input) in self.inputs.iter().enumerate() {
            let column = self
                .rows()
                .zip(&departures)
                .skip(k)
                .map(|(weights, departure)| (weights[k], departure));
            let (slope, curvature) =
                column.fold((0.0, 0.0), |(s, c), (w, d)| (s + w * d, c + w * w));
            // Later inputs win ties, since a relation is usually read as fixing its last input.
            if slope * slope / curvature >= 0.99 * oddest.2 {
                oddest = (input, row[input] - slope / curvature, slope * slope / curvature);
            }
        }
        (oddest.0, oddest.1)
    }
}
