//! The material law's misfit, as a least-squares problem.

use ndarray::{Array2, ArrayViewMut1, aview1, linalg::general_mat_mul};
use num_complex::Complex64;

use super::law::{PROPERTIES, Properties, Site};
use crate::optimize::LeastSquares;

pub(super) struct Reading {
    pub(super) site: Site,
    pub(super) se_db: f64,
    pub(super) weight: f64,
}

/// The readings of one material.
pub(super) struct Mix {
    pub(super) features: Vec<f64>,
    pub(super) readings: Vec<Reading>,
}

pub(super) struct Problem<'a>(pub(super) &'a [Mix]);

impl LeastSquares for Problem<'_> {
    fn len(&self) -> usize {
        self.0.iter().map(|mix| mix.readings.len()).sum()
    }

    fn cost(&mut self, weights: &[f64]) -> f64 {
        let of_mix = |mix: &Mix| {
            let properties = Properties::of(weights, &mix.features);
            let misfit = |Reading { site, se_db, weight }: &Reading| {
                weight * (site.se_db(properties.permittivity(site)) - se_db)
            };
            mix.readings.iter().map(|reading| misfit(reading).powi(2)).sum::<f64>()
        };
        self.0.iter().map(of_mix).sum()
    }

    /// A mix's readings are summed in its five properties, and only that sum is spread over the weights.
    fn normal_equations(&mut self, weights: &[f64], gram: &mut Array2<f64>, gradient: &mut [f64]) {
        gram.fill(0.0);
        gradient.fill(0.0);
        for mixes in self.0.chunks(32) {
            let mut jacobians = Array2::zeros((PROPERTIES * mixes.len(), weights.len()));
            let mut weighted = jacobians.clone();
            let blocks = jacobians
                .axis_chunks_iter_mut(ndarray::Axis(0), PROPERTIES)
                .zip(weighted.axis_chunks_iter_mut(ndarray::Axis(0), PROPERTIES));
            for (mix, (mut jacobian, mut weighted)) in mixes.iter().zip(blocks) {
                let properties = Properties::of(weights, &mix.features);
                let (curvature, slope) = in_properties(&properties, &mix.readings);
                properties.jacobian(
                    weights,
                    &mix.features,
                    jacobian.as_slice_mut().unwrap_or_default(),
                );
                for (k, row) in jacobian.rows().into_iter().enumerate() {
                    ArrayViewMut1::from(&mut *gradient).scaled_add(slope[k], &row);
                    weighted
                        .rows_mut()
                        .into_iter()
                        .zip(aview1(&curvature[k]))
                        .for_each(|(mut to, &factor)| to.scaled_add(factor, &row));
                }
            }
            general_mat_mul(1.0, &jacobians.t(), &weighted, 1.0, gram);
        }
    }
}

/// JᵀJ and Jᵀe with respect to the properties.
fn in_properties(
    properties: &Properties,
    readings: &[Reading],
) -> ([[f64; PROPERTIES]; PROPERTIES], [f64; PROPERTIES]) {
    let (mut curvature, mut slope) = ([[0.0; PROPERTIES]; PROPERTIES], [0.0; PROPERTIES]);
    for Reading { site, se_db, weight } in readings {
        let (permittivity, slopes) = properties.with_slopes(site);
        let (value, step) = (site.se_db(permittivity), 1e-7 * permittivity.l1_norm());
        let [by_real, by_loss] = [Complex64::ONE, -Complex64::I]
            .map(|direction| weight * (site.se_db(permittivity + step * direction) - value) / step);
        let row = slopes.map(|slope| by_real * slope.re - by_loss * slope.im);
        for k in 0..PROPERTIES {
            slope[k] += row[k] * weight * (value - se_db);
            curvature[k].iter_mut().zip(row).for_each(|(entry, other)| *entry += row[k] * other);
        }
    }
    (curvature, slope)
}
