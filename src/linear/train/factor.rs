//! Least squares by QR of the scaled columns, a block of rows at a time.

use std::cell::Cell;

use ndarray::{Array2, ArrayViewMut2, ShapeBuilder, s};

use crate::Result;
use crate::dataset::Checked;
use crate::linalg::LinearSolver;
use crate::mapping::{Feature, MinMax};
use crate::numeric::kernel::{LANES, for_each_strip, with_scratch};

thread_local!(static BLOCK: Cell<Vec<f64>> = const { Cell::new(Vec::new()) });

/// Rows that are factorised together, which stay in the cache.
const BLOCK_ROWS: usize = 512;

/// The solution of a least-squares problem in scaled units.
pub(super) struct Factor {
    /// The features that do not depend on earlier ones.
    pub(super) features: Vec<Feature>,
    pub(super) coefficients: Vec<f64>,
    /// R⁻¹ as a packed triangle, column by column.
    pub(super) inverse: Vec<f64>,
    /// The sum of squared residuals.
    pub(super) unexplained: f64,
    /// The sum of squares that the features explain, beyond the intercept.
    pub(super) explained: f64,
}

impl Factor {
    pub(super) fn new(
        data: &Checked<'_>,
        intercept: bool,
        mut features: Vec<Feature>,
        target: MinMax,
        solver: &dyn LinearSolver,
    ) -> Result<Self> {
        let mut r = triangle(data, intercept, &features, target, solver)?;
        let (first, last) = (usize::from(intercept), r.nrows() - 1);
        let mut kept: Vec<_> = (0..last).collect();
        // An early column is judged first, so the later of two dependent ones is left out, as in R.
        for (column, feature) in (first..).zip(&features) {
            let [least, greatest] = data.spans[feature.input];
            let rounding =
                8.0 * f64::EPSILON * least.abs().max(greatest.abs()) * feature.mapping.gain();
            if r[[column, column]].abs() <= (1e-11 + rounding) * (data.len() as f64).sqrt() {
                let (mut row, mut rest) = r.multi_slice_mut((
                    s![column..=column, column + 1..],
                    s![column + 1.., column + 1..],
                ));
                solver.update_qr(&mut rest, &mut row)?;
                kept.retain(|&k| k != column);
            }
        }
        let mut columns = first..;
        features.retain(|_| columns.next().is_some_and(|column| kept.contains(&column)));

        let mut coefficients: Vec<_> = kept.iter().map(|&k| r[[k, last]]).collect();
        let explained = coefficients[first..].iter().map(|effect| effect * effect).sum();
        back_substitute(&r, &kept, &mut coefficients);
        let mut inverse = vec![0.0; kept.len() * (kept.len() + 1) / 2];
        for j in 0..kept.len() {
            let column = &mut inverse[j * (j + 1) / 2..][..=j];
            column[j] = 1.0;
            back_substitute(&r, &kept, column);
        }
        Ok(Self {
            features,
            coefficients,
            inverse,
            unexplained: r[[last, last]].powi(2),
            explained,
        })
    }
}

/// Solves with the leading `values.len()` of the kept rows and columns of `r`.
fn back_substitute(r: &Array2<f64>, kept: &[usize], values: &mut [f64]) {
    for i in (0..values.len()).rev() {
        let row = r.row(kept[i]);
        let known: f64 =
            kept[i + 1..].iter().zip(&values[i + 1..]).map(|(&k, value)| row[k] * value).sum();
        values[i] = (values[i] - known) / row[kept[i]];
    }
}

/// The R factor of [1, features, target].
fn triangle(
    data: &Checked<'_>,
    intercept: bool,
    features: &[Feature],
    target: MinMax,
    solver: &dyn LinearSolver,
) -> Result<Array2<f64>> {
    let width = data.spans.len();
    let order = usize::from(intercept) + features.len() + 1;
    let mut r = Array2::zeros((order, order));
    with_scratch(&BLOCK, order * BLOCK_ROWS + 8, 0.0, |scratch| {
        let aligned = scratch.as_ptr().align_offset(64).min(8);
        for (rows, targets) in
            data.inputs.chunks(BLOCK_ROWS * width).zip(data.targets.chunks(BLOCK_ROWS))
        {
            let height = targets.len().next_multiple_of(LANES);
            let block = &mut scratch[aligned..][..order * height];
            let (ones, rest) = block.split_at_mut(usize::from(intercept) * height);
            let (columns, last) = rest.split_at_mut(features.len() * height);
            ones.fill(1.0);
            for_each_strip(
                rows,
                width,
                #[inline(always)]
                |first_row, strip| {
                    for (column, feature) in features.iter().enumerate() {
                        columns[column * height + first_row..][..LANES]
                            .copy_from_slice(&feature.each(strip[feature.input].0));
                    }
                    for (to, &from) in
                        last[first_row..][..LANES].iter_mut().zip(&targets[first_row..])
                    {
                        *to = target.apply(from);
                    }
                },
            );

            // Rows of zeros fill the last strip, and change nothing.
            block.chunks_exact_mut(height).for_each(|column| column[targets.len()..].fill(0.0));
            let mut block = ArrayViewMut2::from_shape((height, order).f(), block)
                .expect("the block was cut to this shape");
            solver.update_qr(&mut r, &mut block)?;
        }
        Ok(r)
    })
}
