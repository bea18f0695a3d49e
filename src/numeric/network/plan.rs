//! Which sums of products make up JᵀJ and Jᵀe, and where each belongs.
//!
//! A weight's column of J is δ·a: its neuron's sensitivity times its input. So a layer's own block of
//! JᵀJ is Σ δⱼδₖ·aₘaₙ, which is symmetric in (j, k) and in (m, n) apart. Forming it from the two
//! triangles takes half the arithmetic of a symmetric product, and J is never held.

use fearless_simd::Level;
use ndarray::Array2;

use super::{Shape, count_values};
use crate::numeric::kernel::Lanes;
use crate::numeric::kernel::products::{Block, Pair, Products};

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
        let mut next_input = VALUES as u32;
        let mut next_delta = (VALUES + count_values(shapes)) as u32;
        let mut layers = Vec::with_capacity(shapes.len());
        for shape in shapes {
            let inputs = next_input..next_input + shape.inputs as u32;
            let deltas = next_delta..next_delta + shape.neurons as u32;
            (next_input, next_delta) = (inputs.end, deltas.end);
            layers.push(Self {
                deltas: deltas.collect(),
                inputs: std::iter::once(PRESENT as u32).chain(inputs).collect(),
            });
        }
        layers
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
    /// The number of weights, in a plan that has JᵀJ.
    order: usize,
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
        let layers = Columns::of(shapes);
        let (output, hidden) = layers.split_last().expect("a network has a layer");
        let order = shapes.iter().map(Shape::weights).sum();
        let mut plan = Self { order, gram: vec![0; order * (order + 1) / 2], ..Self::default() };
        // The columns of J so far.
        let mut earlier = Vec::new();
        for layer in hidden {
            plan.add_own_block(level, layer, earlier.len());
            plan.add_block_with_earlier(level, layer, &earlier);
            earlier.extend(layer.jacobian());
        }
        plan.add_output(level, output, earlier);
        plan
    }

    /// The products of a hidden layer's weights with each other. Its first weight is number `first`.
    fn add_own_block(&mut self, level: Level, layer: &Columns, first: usize) {
        let place = self.add(level, triangle(&layer.deltas), triangle(&layer.inputs));
        let inputs = layer.inputs.len();
        let weights: Vec<_> = (0..layer.deltas.len())
            .flat_map(|neuron| (0..inputs).map(move |input| (neuron, input)))
            .collect();
        for (row, &(neuron, input)) in weights.iter().enumerate() {
            for (column, &(other_neuron, other_input)) in weights.iter().enumerate().skip(row) {
                let sum = place(
                    place_in_triangle(neuron, other_neuron),
                    place_in_triangle(input, other_input),
                );
                self.set_gram(first + row, first + column, sum);
            }
        }
    }

    /// The products of a hidden layer's weights with those of the layers before it.
    fn add_block_with_earlier(&mut self, level: Level, layer: &Columns, earlier: &[Pair]) {
        if earlier.is_empty() {
            return;
        }
        let own: Vec<_> = layer.jacobian().collect();
        let count = own.len();
        let place = self.add(level, earlier.to_vec(), own);
        for row in 0..earlier.len() {
            (0..count)
                .for_each(|column| self.set_gram(row, earlier.len() + column, place(row, column)));
        }
    }

    /// The products of every weight with the output's weights, and with the residual, which is Jᵀe. The
    /// output's one neuron has no symmetry to gain from, so these are one job.
    fn add_output(&mut self, level: Level, output: &Columns, earlier: Vec<Pair>) {
        let first = earlier.len();
        let count = self.order - first;
        let all = earlier.into_iter().chain(output.jacobian()).collect();
        let place = self.add(
            level,
            all,
            output.jacobian().chain([[RESIDUAL as u32, PRESENT as u32]]).collect(),
        );
        for row in 0..self.order {
            (row.saturating_sub(first)..count)
                .for_each(|column| self.set_gram(row, first + column, place(row, column)));
        }
        self.gradient = (0..self.order).map(|row| place(row, count)).collect();
    }

    /// Notes where the sum for an entry on or above the diagonal is.
    fn set_gram(&mut self, row: usize, column: usize, place: u32) {
        self.gram[row * self.order - row * (row + 1) / 2 + column] = place;
    }

    /// Adds the job of summing each `left` product times each `right` one, and gives the place of each sum.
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
    pub(super) fn accumulate(&self, block: Block<'_>, scratch: &mut [Lanes], mut sums: &mut [f64]) {
        for job in &self.jobs {
            job.accumulate(
                block,
                scratch,
                sums.split_off_mut(..job.len()).expect("there is a sum for each job"),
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
        let entries = gram.as_slice_mut().expect("the optimiser's matrix is row-major");
        let mut places = &self.gram[..];
        let Some(last) = sums.len().checked_sub(1) else { return };
        for (row, entries) in entries.chunks_exact_mut(self.order).enumerate() {
            let places = places.split_off(..self.order - row).expect("each entry has a place");
            for (entry, &place) in entries[row..].iter_mut().zip(places) {
                // A bound that cannot fail lets the loop be unrolled.
                *entry = sums[last.min(place as usize)];
            }
        }
    }
}
