//! The linear map from the weights to each batch's properties.

use fearless_simd::{Level, dispatch, prelude::*};
use ndarray::Array2;

use super::gram::Gram;
use crate::numeric::kernel::eight::{dot, four_dots};
use crate::numeric::kernel::{Eight, vectorized};
use crate::slab::properties::{COUNT, Materials};

/// Φ: what each weight multiplies, and the property to which that is added.
#[derive(Clone)]
pub(super) struct Features {
    properties: Vec<usize>,
    /// Each weight's values in all the batches, one weight after another.
    values: Vec<Eight>,
    /// The number of eights of batches.
    len: usize,
}

impl Features {
    /// For so many eights of batches, with no weights yet.
    pub(super) fn new(len: usize) -> Self {
        Self { properties: vec![], values: vec![], len }
    }

    pub(super) fn push(&mut self, property: usize, values: impl IntoIterator<Item = Eight>) {
        self.properties.push(property);
        self.values.extend(values);
    }

    /// Those of the first so many weights.
    pub(super) fn first(&self, weights: usize) -> Self {
        Self {
            properties: self.properties[..weights].to_vec(),
            values: self.values[..weights * self.len].to_vec(),
            len: self.len,
        }
    }

    pub(super) fn count(&self) -> usize {
        self.properties.len()
    }

    #[inline(always)]
    fn values(&self, weight: usize) -> &[Eight] {
        &self.values[weight * self.len..][..self.len]
    }

    /// Adds Φ·w to each batch's properties.
    pub(super) fn add_to(&self, mixes: &mut [Materials], weights: &[f64]) {
        vectorized(
            #[inline(always)]
            || {
                for (place, (&weight, &property)) in
                    weights.iter().zip(&self.properties).enumerate()
                {
                    for (mix, &value) in mixes.iter_mut().zip(self.values(place)) {
                        mix[property] += value * weight;
                    }
                }
            },
        );
    }

    /// Φᵀ·g: from slopes by each batch's properties to slopes by the weights.
    #[inline(always)]
    pub(super) fn project<S: Simd>(&self, simd: S, slopes: &[Materials]) -> Vec<f64> {
        let mut projected = vec![0.0; self.count()];
        for (weight, (total, &property)) in projected.iter_mut().zip(&self.properties).enumerate() {
            let mut sum = Eight::ZERO.load(simd);
            for (value, slopes) in self.values(weight).iter().zip(slopes) {
                sum = value.load(simd).mul_add(slopes[property].load(simd), sum);
            }
            *total = sum.reduce_sum();
        }
        projected
    }

    /// The upper triangle of Σ Φᵀ·S·Φ over the batches: the precision that the data gives the weights.
    pub(super) fn precision(&self, grams: &[Gram]) -> Array2<f64> {
        let (order, len) = (self.count(), self.len);
        let mut upper = vec![0.0; order * order];
        // S·Φ for one property: a row for each weight.
        let mut coupled = vec![Eight::ZERO; order * len];
        let mut current = COUNT;
        dispatch!(Level::new(), simd => for (weight, &property) in self.properties.iter().enumerate() {
            // A property's weights stand together, and share those rows.
            if property != current {
                current = property;
                for other in weight..order {
                    let products = coupled[other * len..].iter_mut().zip(grams).zip(self.values(other));
                    for ((product, gram), value) in products {
                        *product = (gram.sum(property, self.properties[other]).load(simd) * value.load(simd)).into();
                    }
                }
            }
            let values = self.values(weight);
            let (fours, rest) = upper[weight * order..][weight..order].as_chunks_mut::<4>();
            for (sums, rows) in fours.iter_mut().zip(coupled[weight * len..].chunks_exact(4 * len)) {
                let others = [&rows[..len], &rows[len..], &rows[2 * len..], &rows[3 * len..]];
                for (sum, products) in sums.iter_mut().zip(four_dots(simd, values, others)) {
                    *sum = products.reduce_sum();
                }
            }
            for (sum, row) in rest.iter_mut().rev().zip(coupled.rchunks_exact(len)) {
                *sum = dot(simd, values, row).reduce_sum();
            }
        });
        Array2::from_shape_vec((order, order), upper).expect("the matrix is square")
    }

    /// Writes Φ·C·Φᵀ for one eight of batches: from the covariance of the weights to that of the properties.
    #[inline(always)]
    pub(super) fn propagate<S: Simd>(
        &self,
        simd: S,
        batch: usize,
        of_weights: &[f64],
        covariance: &mut [Materials; COUNT],
    ) {
        let order = self.count();
        let values: Vec<_> = (0..order).map(|weight| self.values(weight)[batch]).collect();
        covariance.as_flattened_mut().fill(Eight::ZERO);
        let mut first = 0;
        for run in self.properties.chunk_by(|a, b| a == b) {
            let (property, end) = (run[0], first + run.len());
            // Four weights at a time hide each other's latency. The last four may overlap those before.
            for done in (first..order).step_by(4) {
                let four = done.min(order - 4);
                let mut sums = [Eight::ZERO.load(simd); 4];
                for (weight, value) in (first..).zip(&values[first..end]) {
                    for (sum, &entry) in
                        sums.iter_mut().zip(&of_weights[weight * order + four..][..4])
                    {
                        *sum = value.load(simd).mul_add(entry, *sum);
                    }
                }
                for (other, sum) in (four..).zip(sums).filter(|&(other, _)| other >= done) {
                    let product = Eight::from(sum * values[other].load(simd));
                    covariance[property][self.properties[other]] += product;
                    if other >= end {
                        covariance[self.properties[other]][property] += product;
                    }
                }
            }
            first = end;
        }
    }
}
