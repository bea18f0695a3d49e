//! Which sums of products make up JᵀJ and Jᵀe, and where each belongs.
//!
//! A weight's column of J is δ·a: its neuron's sensitivity times its input. So a layer's own block of
//! JᵀJ is Σ δⱼδₖ·aₘaₙ, which is symmetric in (j, k) and in (m, n) apart. Forming it from the two
//! triangles takes half the arithmetic of a symmetric product, and J is never held.

use fearless_simd::Level;
use ndarray::Array2;

use crate::kernel::Lanes;
use crate::kernel::products::{Pair, Products};
use crate::mlp::network::{Shape, count_values};

/// The columns of a training strip: these three, the features, the neurons' values, then their δ.
pub(super) const RESIDUAL: usize = 0;
/// 1 for a row, and 0 for padding. It is the input of every bias.
pub(super) const PRESENT: usize = 1;
pub(super) const TARGET: usize = 2;
pub(super) const VALUES: usize = 3;

/// The number of columns in a training strip.
pub(super) fn strip_width(shapes: &[Shape]) -> usize {
    VALUES + 2 * count_values(shapes) - shapes[0].inputs
}

/// The columns of one layer's δ and inputs, the bias first.
struct Columns {
    deltas: Vec<u32>,
    inputs: Vec<u32>,
}

impl Columns {
    fn of(shapes: &[Shape]) -> Vec<Self> {
        let (mut input, mut delta) = (VALUES as u32, (VALUES + count_values(shapes)) as u32);
        let take =
            |next: &mut u32, count: usize| std::mem::replace(next, *next + count as u32)..*next;
        let columns = |shape: &Shape| Self {
            deltas: take(&mut delta, shape.neurons).collect(),
            inputs: std::iter::once(PRESENT as u32).chain(take(&mut input, shape.inputs)).collect(),
        };
        shapes.iter().map(columns).collect()
    }

    /// The layer's columns of J, in the order of its weights.
    fn jacobian(&self) -> impl Iterator<Item = Pair> {
        self.deltas.iter().flat_map(|&delta| self.inputs.iter().map(move |&input| [delta, input]))
    }
}

fn triangle(columns: &[u32]) -> Vec<Pair> {
    columns
        .iter()
        .enumerate()
        .flat_map(|(i, &a)| columns[..=i].iter().map(move |&b| [a, b]))
        .collect()
}

fn place_in_triangle(i: usize, j: usize) -> usize {
    i.max(j) * (i.max(j) + 1) / 2 + i.min(j)
}

#[derive(Default)]
pub(super) struct Plan {
    jobs: Vec<Products>,
    /// The sums of all the jobs.
    pub(super) len: usize,
    /// The place among them of each entry of Jᵀe.
    gradient: Vec<u32>,
    /// The same for JᵀJ's upper triangle, row by row.
    gram: Vec<u32>,
}

impl Plan {
    /// For Jᵀe alone, in memory linear in the weights.
    pub(super) fn gradient(level: Level, shapes: &[Shape]) -> Self {
        let mut plan = Self::default();
        for layer in Columns::of(shapes) {
            let times = |columns: &[u32], other: usize| {
                columns.iter().map(|&column| [column, other as u32]).collect()
            };
            let place =
                plan.add(level, times(&layer.deltas, RESIDUAL), times(&layer.inputs, PRESENT));
            for neuron in 0..layer.deltas.len() {
                plan.gradient.extend((0..layer.inputs.len()).map(|input| place(neuron, input)));
            }
        }
        plan
    }

    /// For JᵀJ and Jᵀe.
    pub(super) fn normal_equations(level: Level, shapes: &[Shape]) -> Self {
        let order: usize = shapes.iter().map(Shape::weights).sum();
        let mut plan = Self { gram: vec![0; order * (order + 1) / 2], ..Self::default() };
        let row_start = |p: usize| p * order - p * (p + 1) / 2;
        let mut earlier: Vec<Pair> = Vec::new();
        for (index, layer) in Columns::of(shapes).iter().enumerate() {
            let (first, mut own) = (earlier.len(), layer.jacobian().collect::<Vec<_>>());
            let (count, stride) = (own.len(), layer.inputs.len());
            // The output's one neuron has no symmetry to gain from, so its block and Jᵀe ride with the rest.
            let is_output = index + 1 == shapes.len();
            let mut crossed = earlier.clone();
            earlier.extend(&own);
            if is_output {
                crossed.extend(&own);
                own.push([RESIDUAL as u32, PRESENT as u32]);
            } else {
                let place = plan.add(level, triangle(&layer.deltas), triangle(&layer.inputs));
                let weights: Vec<_> = (0..count).map(|p| (p / stride, p % stride)).collect();
                for (p, &(j, m)) in weights.iter().enumerate() {
                    for (q, &(k, n)) in weights.iter().enumerate().skip(p) {
                        plan.gram[row_start(first + p) + first + q] =
                            place(place_in_triangle(j, k), place_in_triangle(m, n));
                    }
                }
            }
            let rows = crossed.len();
            if rows > 0 {
                let place = plan.add(level, crossed, own);
                for p in 0..rows {
                    for q in p.saturating_sub(first)..count {
                        plan.gram[row_start(p) + first + q] = place(p, q);
                    }
                }
                if is_output {
                    plan.gradient = (0..order).map(|p| place(p, count)).collect();
                }
            }
        }
        plan
    }

    fn add(
        &mut self,
        level: Level,
        left: Vec<Pair>,
        right: Vec<Pair>,
    ) -> impl Fn(usize, usize) -> u32 + use<> {
        let job = Products::new(level, left, right);
        let (offset, place) = (self.len, job.places());
        self.len += job.len();
        self.jobs.push(job);
        move |left, right| (offset + place(left, right)) as u32
    }

    pub(super) fn scratch_per_strip(&self) -> usize {
        self.jobs.iter().map(Products::scratch_per_strip).max().unwrap_or(0)
    }

    /// Adds a block of strips to `sums`.
    pub(super) fn accumulate(
        &self,
        block: &[Lanes],
        width: usize,
        scratch: &mut [Lanes],
        mut sums: &mut [f64],
    ) {
        for job in &self.jobs {
            job.accumulate(
                block,
                width,
                scratch,
                sums.split_off_mut(..job.len()).unwrap_or_default(),
            );
        }
    }

    pub(super) fn read_gradient(&self, sums: &[f64], gradient: &mut [f64]) {
        gradient
            .iter_mut()
            .zip(&self.gradient)
            .for_each(|(entry, &place)| *entry = sums[place as usize]);
    }

    pub(super) fn read_gram(&self, sums: &[f64], gram: &mut Array2<f64>) {
        let (order, mut places) = (gram.nrows(), &self.gram[..]);
        for (p, row) in gram.as_slice_mut().unwrap_or_default().chunks_exact_mut(order).enumerate()
        {
            let own = places.split_off(..order - p).unwrap_or_default();
            row[p..].iter_mut().zip(own).for_each(|(entry, &place)| *entry = sums[place as usize]);
        }
    }
}
