//! A network's error on its rows, with the derivatives, in one workspace for the whole fit.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use ndarray::Array2;

use super::plan::{PRESENT, Plan, RESIDUAL, TARGET, VALUES, strip_width};
use super::{Shape, count_values, forward};
use crate::numeric::kernel::products::Block;
use crate::numeric::kernel::{LANES, Lanes, Wide, for_each_strip};
use crate::numeric::optimize::{FirstOrder, LeastSquares};
use crate::util::parallel;

/// Strips whose products are summed in the registers before they go to memory.
const BLOCK_STRIPS: usize = 8;
/// Up to this many columns of strips (4 MiB), the neurons' values are kept from the trial step
/// that was accepted. Past it they are computed again, which then costs little beside JᵀJ.
const KEPT_LANES: usize = 1 << 14;
/// A shard has at least this many strips, so that a thread is worth waking for it.
const SHARD_STRIPS: usize = 64;
/// Fewer rows still make two shards, if they times the square of the weights reach this.
const SHARED_WORK: usize = 1_500_000;

/// Rows are cut into shards by the size of the work alone, and shards are added in order, so the
/// number of threads never changes the bits.
pub(crate) struct Objective {
    problem: Problem,
    shards: Vec<Shard>,
    plan: Option<Plan>,
    /// The weights of the last pass, if it was finished.
    evaluated: Vec<f64>,
}

struct Problem {
    level: Level,
    shapes: Vec<Shape>,
    rows: usize,
    /// For each strip, its columns from `PRESENT` to the last feature.
    data: Vec<Lanes>,
    width: usize,
    block_strips: usize,
    keeps_values: bool,
}

struct Shard {
    strips: Range<usize>,
    /// Every strip if values are kept, or else one block.
    sheet: Vec<Lanes>,
    scratch: Vec<Lanes>,
    sums: Vec<f64>,
    cost: f64,
}

/// The number of parts that the rows are cut into, for threads to share.
pub(crate) fn count_shards(rows: usize, shapes: &[Shape]) -> usize {
    let strips = rows.div_ceil(LANES);
    let weights: usize = shapes.iter().map(Shape::weights).sum();
    let is_worth_two =
        strips >= BLOCK_STRIPS && rows.saturating_mul(weights.saturating_pow(2)) >= SHARED_WORK;
    // Each shard holds sums of its own, so a large network gets fewer.
    let most = if weights > 1000 { 4 } else { 16 };
    1 << (strips / SHARD_STRIPS).clamp(1 + usize::from(is_worth_two), most).ilog2()
}

impl Objective {
    /// For rows of `width` inputs, with their scaled targets. `encode` turns a strip of inputs into one of features.
    pub(crate) fn new(
        level: Level,
        shapes: &[Shape],
        (inputs, width): (&[f64], usize),
        targets: &[f64],
        encode: impl Fn(&[Lanes], &mut [Lanes]),
    ) -> Self {
        let strips = targets.len().div_ceil(LANES);
        let stored = VALUES - PRESENT + shapes[0].inputs;
        let mut data = vec![Lanes::ZERO; strips * stored];
        for_each_strip(
            inputs,
            width,
            #[inline(always)]
            |first_row, inputs| {
                let strip = &mut data[first_row / LANES * stored..][..stored];
                let targets = &targets[first_row..targets.len().min(first_row + LANES)];
                encode(inputs, &mut strip[VALUES - PRESENT..]);
                strip[0].0[..targets.len()].fill(1.0);
                strip[TARGET - PRESENT].0[..targets.len()].copy_from_slice(targets);
            },
        );

        let width = strip_width(shapes);
        let block_strips = (KEPT_LANES / width).clamp(1, BLOCK_STRIPS);
        let keeps_values = strips * width <= KEPT_LANES;
        let count = count_shards(targets.len(), shapes);
        let shard = |index: usize| {
            let strips = strips * index / count..strips * (index + 1) / count;
            let mut sheet =
                vec![Lanes::ZERO; width * if keeps_values { strips.len() } else { block_strips }];
            if keeps_values {
                for (strip, data) in sheet
                    .chunks_exact_mut(width)
                    .zip(data[strips.start * stored..].chunks_exact(stored))
                {
                    strip[PRESENT..][..stored].copy_from_slice(data);
                }
            }
            Shard { strips, sheet, scratch: vec![], sums: vec![], cost: 0.0 }
        };
        let shards = (0..count).map(shard).collect();
        let problem = Problem {
            level,
            shapes: shapes.to_vec(),
            rows: targets.len(),
            data,
            width,
            block_strips,
            keeps_values,
        };
        Self { problem, shards, plan: None, evaluated: vec![] }
    }

    /// One pass over the rows. With `plan`, the first shard ends up with the sums of all.
    /// It gives up, with infinity, once a shard's cost passes `limit`.
    fn pass(
        &mut self,
        weights: &[f64],
        plan: Option<fn(Level, &[Shape]) -> Plan>,
        limit: f64,
    ) -> f64 {
        let problem = &self.problem;
        let plan = plan
            .map(|make| &*self.plan.get_or_insert_with(|| make(problem.level, &problem.shapes)));
        let current = problem.keeps_values && self.evaluated == weights;
        parallel::for_each(&mut self.shards, |shard| {
            shard.pass(problem, weights, plan, current, limit)
        });
        let cost: f64 = self.shards.iter().map(|shard| shard.cost).sum();
        self.evaluated.clear();
        if cost <= limit {
            self.evaluated.extend_from_slice(weights);
        }
        if let (Some(_), [first, others @ ..]) = (plan, &mut self.shards[..]) {
            for other in others {
                first.sums.iter_mut().zip(&other.sums).for_each(|(sum, part)| *sum += part);
            }
        }
        cost
    }
}

impl Shard {
    fn pass(
        &mut self,
        problem: &Problem,
        weights: &[f64],
        plan: Option<&Plan>,
        current: bool,
        limit: f64,
    ) {
        let Problem { width, block_strips, .. } = *problem;
        let stored = VALUES - PRESENT + problem.shapes[0].inputs;
        if let Some(plan) = plan {
            self.scratch.resize(plan.scratch_per_strip() * block_strips, Lanes::ZERO);
            self.sums.clear();
            self.sums.resize(plan.len, 0.0);
        }
        self.cost = 0.0;
        for (index, data) in problem.data[self.strips.start * stored..self.strips.end * stored]
            .chunks(block_strips * stored)
            .enumerate()
        {
            let start = if problem.keeps_values { index * block_strips * width } else { 0 };
            let block = &mut self.sheet[start..][..data.len() / stored * width];
            self.cost += dispatch!(problem.level, simd => {
                let mut squares = f64x8::splat(simd, 0.0);
                for (strip, data) in block.chunks_exact_mut(width).zip(data.chunks_exact(stored)) {
                    if !problem.keeps_values {
                        strip[PRESENT..][..stored].copy_from_slice(data);
                    }
                    if !current {
                        problem.forward(simd, weights, strip);
                    }
                    if plan.is_some() {
                        problem.backward(simd, weights, strip);
                    }
                    let residual = strip[RESIDUAL].load(simd);
                    squares = residual.dot(residual, squares);
                    if self.cost + squares.reduce_sum() > limit {
                        break;
                    }
                }
                squares.reduce_sum()
            });
            if self.cost > limit {
                self.cost = f64::INFINITY;
                return;
            }
            if let Some(plan) = plan {
                let first_row = (self.strips.start + index * block_strips) * LANES;
                let rows = (problem.rows - first_row).min(block.len() / width * LANES);
                plan.accumulate(
                    Block { strips: block, width, rows },
                    &mut self.scratch,
                    &mut self.sums,
                );
            }
        }
    }
}

impl Problem {
    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, weights: &[f64], strip: &mut [Lanes]) {
        let output = forward(simd, &self.shapes, weights, &mut strip[VALUES..]);
        let residual = (output - strip[TARGET].load(simd)) * strip[PRESENT].load(simd);
        strip[RESIDUAL].store(residual);
    }

    /// Writes each neuron's δ, the derivative of the output by its net input.
    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, mut weights: &[f64], strip: &mut [Lanes]) {
        let (values, mut deltas) = strip.split_at_mut(VALUES + count_values(&self.shapes));
        let present = values[PRESENT].load(simd);
        let mut values = &values[VALUES + self.shapes[0].inputs..];
        let output = self.shapes[self.shapes.len() - 1];
        let last = deltas.len() - 1;
        deltas[last].store(output.activation.back(values[last].load(simd), present));
        for pair in self.shapes.windows(2).rev() {
            let (below, above) = (pair[0], pair[1]);
            let (earlier_weights, above_weights) =
                weights.split_at(weights.len() - above.weights());
            let (earlier, above_deltas) = deltas.split_at_mut(deltas.len() - above.neurons);
            let first = earlier.len() - below.neurons;
            for (neuron, (delta, value)) in
                earlier[first..].iter_mut().zip(&values[first..]).enumerate()
            {
                let mut signal = Wide::splat(simd, 0.0);
                for (j, above_delta) in above_deltas.iter().enumerate() {
                    signal = above_delta.load(simd).mul_add(
                        Wide::splat(simd, above_weights[j * (above.inputs + 1) + 1 + neuron]),
                        signal,
                    );
                }
                delta.store(below.activation.back(value.load(simd), signal));
            }
            (weights, values, deltas) = (earlier_weights, &values[..earlier.len()], earlier);
        }
    }
}

impl LeastSquares for Objective {
    fn len(&self) -> usize {
        self.problem.rows
    }

    fn cost(&mut self, weights: &[f64]) -> f64 {
        self.pass(weights, None, f64::INFINITY)
    }

    fn cost_below(&mut self, weights: &[f64], limit: f64) -> f64 {
        self.pass(weights, None, limit)
    }

    fn normal_equations(&mut self, weights: &[f64], gram: &mut Array2<f64>, gradient: &mut [f64]) {
        self.pass(weights, Some(Plan::normal_equations), f64::INFINITY);
        if let Some(plan) = &self.plan {
            plan.read_gram(&self.shards[0].sums, gram);
            plan.read_gradient(&self.shards[0].sums, gradient);
        }
    }
}

impl FirstOrder for Objective {
    fn gradient(&mut self, weights: &[f64], gradient: &mut [f64]) -> f64 {
        let cost = self.pass(weights, Some(Plan::gradient), f64::INFINITY);
        if let Some(plan) = &self.plan {
            plan.read_gradient(&self.shards[0].sums, gradient);
        }
        cost
    }
}
