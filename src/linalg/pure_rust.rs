//! The default solver.

use std::borrow::Cow;

use ndarray::ArrayRef2;

use super::{LinearSolver, check_order, not_definite};
use crate::Result;
use crate::numeric::kernel::{Level, cholesky, householder};

/// Householder QR and Cholesky on vector instructions chosen at run time. It needs no BLAS.
#[derive(Clone, Copy, Debug, Default)]
pub struct PureRust;

impl LinearSolver for PureRust {
    fn update_qr(&self, r: &mut ArrayRef2<f64>, rows: &mut ArrayRef2<f64>) -> Result<()> {
        let order = rows.ncols();
        check_order(r, &[order])?;
        in_place(r, |r| {
            in_place(&mut rows.view_mut().reversed_axes(), |block| {
                householder::absorb(Level::new(), r, order, block);
            });
        });
        Ok(())
    }

    fn solve(&self, matrix: &ArrayRef2<f64>, shift: &[f64], values: &mut [f64]) -> Result<()> {
        check_order(matrix, &[shift.len(), values.len()])?;
        let upper = row_major(matrix);
        cholesky::solve(Level::new(), &upper, shift, values).then_some(()).ok_or_else(not_definite)
    }

    fn inverse_diagonal(
        &self,
        matrix: &ArrayRef2<f64>,
        shift: &[f64],
        diagonal: &mut [f64],
    ) -> Result<()> {
        check_order(matrix, &[shift.len(), diagonal.len()])?;
        let upper = row_major(matrix);
        cholesky::inverse_diagonal(Level::new(), &upper, shift, diagonal)
            .then_some(())
            .ok_or_else(not_definite)
    }
}

fn row_major(matrix: &ArrayRef2<f64>) -> Cow<'_, [f64]> {
    matrix.as_slice().map_or_else(|| matrix.iter().copied().collect(), Cow::Borrowed)
}

/// Runs `work` on the matrix's values in row-major order, through a copy if they are not so held.
fn in_place(matrix: &mut ArrayRef2<f64>, work: impl FnOnce(&mut [f64])) {
    if let Some(values) = matrix.as_slice_mut() {
        return work(values);
    }
    let mut copy = row_major(matrix).into_owned();
    work(&mut copy);
    matrix.iter_mut().zip(copy).for_each(|(to, from)| *to = from);
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use ndarray::{Array1, Array2};

    use super::*;
    use crate::util::random::Random;

    #[test]
    fn every_level_solves_inverts_and_factors() {
        let mut random = Random::new(1, 0);
        for level in crate::numeric::kernel::levels() {
            for order in [1, 2, 7, 8, 9, 17, 40, 67] {
                let tall = Array2::from_shape_fn((order + 35, order), |_| random.signed());
                let gram = tall.t().dot(&tall);
                let shift: Vec<_> = (0..order).map(|_| random.unit()).collect();
                let shifted = &gram + Array2::from_diag(&Array1::from(shift.clone()));
                let upper: Vec<_> = gram
                    .indexed_iter()
                    .map(|((i, j), &v)| if i <= j { v } else { f64::NAN })
                    .collect();

                let mut diagonal = vec![0.0; order];
                assert!(cholesky::inverse_diagonal(level, &upper, &shift, &mut diagonal));
                for (j, unit) in Array2::<f64>::eye(order).rows().into_iter().enumerate() {
                    let mut x = unit.to_vec();
                    assert!(cholesky::solve(level, &upper, &shift, &mut x));
                    assert_abs_diff_eq!(x[j], diagonal[j], epsilon = 1e-13);
                    assert!((shifted.dot(&Array1::from(x)) - unit).iter().all(|e| e.abs() < 1e-12));
                }
                let negative = vec![-1e3; order];
                assert!(!cholesky::solve(level, &upper, &negative, &mut diagonal));

                let mut r = vec![0.0; order * order];
                let mut block = row_major(&tall.t()).into_owned();
                householder::absorb(level, &mut r, order, &mut block);
                let r = Array2::from_shape_vec((order, order), r).unwrap();
                assert!((r.t().dot(&r) - gram).iter().all(|e| e.abs() < 1e-12));
            }
        }
    }
}
