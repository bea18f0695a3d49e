//! The solver on LAPACK, through ndarray-linalg.

use ndarray::{Array2, ArrayRef2, ArrayViewMut1, Axis, concatenate};
use ndarray_linalg::{CholeskyFactorized, FactorizeCInto, InverseCInto, QRInto, SolveC, UPLO};

use super::{LinearSolver, check_order, not_definite};
use crate::Result;
use crate::error::error;

/// LAPACK's QR and Cholesky, through ndarray-linalg.
///
/// The application picks and links the back end, as the [guide](crate::manual::guide#use-lapack) shows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lapack;

// Every function is `#[inline]`, so that only a program that names `Lapack` refers to its symbols.
impl LinearSolver for Lapack {
    #[inline]
    fn update_qr(&self, r: &mut ArrayRef2<f64>, rows: &mut ArrayRef2<f64>) -> Result<()> {
        check_order(r, &[rows.ncols()])?;
        let stacked = concatenate(Axis(0), &[r.view(), rows.view()]).map_err(failure)?;
        r.assign(&stacked.as_standard_layout().into_owned().qr_into().map_err(failure)?.1);
        Ok(())
    }

    #[inline]
    fn solve(&self, matrix: &ArrayRef2<f64>, shift: &[f64], values: &mut [f64]) -> Result<()> {
        check_order(matrix, &[shift.len(), values.len()])?;
        factor(matrix, shift)?
            .solvec_inplace(&mut ArrayViewMut1::from(values))
            .map(drop)
            .map_err(failure)
    }

    #[inline]
    fn inverse_diagonal(
        &self,
        matrix: &ArrayRef2<f64>,
        shift: &[f64],
        diagonal: &mut [f64],
    ) -> Result<()> {
        check_order(matrix, &[shift.len(), diagonal.len()])?;
        let inverse = factor(matrix, shift)?.invc_into().map_err(failure)?;
        ArrayViewMut1::from(diagonal).assign(&inverse.diag());
        Ok(())
    }
}

#[inline]
fn factor(
    matrix: &ArrayRef2<f64>,
    shift: &[f64],
) -> Result<CholeskyFactorized<ndarray::OwnedRepr<f64>>> {
    let shifted = Array2::from_shape_fn(matrix.dim(), |(i, j)| {
        matrix[[i.min(j), i.max(j)]] + if i == j { shift[i] } else { 0.0 }
    });
    shifted.factorizec_into(UPLO::Upper).map_err(|_| not_definite())
}

fn failure(cause: impl std::fmt::Display) -> crate::Error {
    error!(Numerical, "LAPACK failed: {cause}")
}
