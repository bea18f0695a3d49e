//! The solvers behind least squares and Levenberg-Marquardt.
//!
//! [`PureRust`] is the default. The `lapack` feature adds `Lapack`, and any other library can be
//! plugged in through [`LinearSolver`].

#[cfg(feature = "lapack")]
mod lapack;
mod pure_rust;

use std::fmt::Debug;

use ndarray::ArrayRef2;

#[cfg(feature = "lapack")]
pub use lapack::Lapack;
pub use pure_rust::PureRust;

use crate::Result;
use crate::error::ensure;

/// The dense linear algebra that the trainers need.
///
/// Of a symmetric `matrix`, only the entries on and above the diagonal are read.
///
/// ```
/// use emishield::linalg::{LinearSolver, PureRust};
/// use emishield::ndarray::array;
///
/// // (A + I)·x = b
/// let mut x = [6.0, 8.0];
/// PureRust.solve(&array![[3.0, 1.0], [1.0, 2.5]], &[1.0, 1.0], &mut x)?;
/// approx::assert_abs_diff_eq!(&x[..], &[1.0, 2.0][..], epsilon = 1e-14);
/// # Ok::<(), emishield::Error>(())
/// ```
pub trait LinearSolver: Debug + Send + Sync {
    /// Updates the upper triangular factor `r` of a QR factorisation with more `rows`, which it
    /// may overwrite. Starting from zeros, this factors a tall matrix block by block.
    fn update_qr(&self, r: &mut ArrayRef2<f64>, rows: &mut ArrayRef2<f64>) -> Result<()>;

    /// Overwrites `values` with the solution of (`matrix` + diag(`shift`))·x = `values`.
    /// Fails if that matrix is not positive definite.
    fn solve(&self, matrix: &ArrayRef2<f64>, shift: &[f64], values: &mut [f64]) -> Result<()>;

    /// Writes the diagonal of the inverse of `matrix` + diag(`shift`).
    /// Fails if that matrix is not positive definite.
    fn inverse_diagonal(
        &self,
        matrix: &ArrayRef2<f64>,
        shift: &[f64],
        diagonal: &mut [f64],
    ) -> Result<()>;
}

/// Checks that `matrix` is square, not empty, and as large as its companions.
fn check_order(matrix: &ArrayRef2<f64>, lengths: &[usize]) -> Result<()> {
    let (rows, columns) = matrix.dim();
    ensure!(
        rows > 0 && rows == columns && lengths.iter().all(|&len| len == rows),
        InvalidData,
        "a {rows} × {columns} matrix does not go with operands of length {lengths:?}"
    );
    Ok(())
}

fn not_definite() -> crate::Error {
    crate::Error::new(crate::ErrorKind::Numerical, "the matrix is not positive definite")
}
