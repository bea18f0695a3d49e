//! The inverse of a Cholesky factor, which is all that a Gaussian needs of its matrix.

use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, aview1, linalg::general_mat_mul, s};

/// Rows of L⁻¹ in one matrix product: enough for its speed, and few enough to skip most of the zeros.
const BLOCK: usize = 96;

/// L⁻¹, where L·Lᵀ = A.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct InverseRoot(Array2<f64>);

impl InverseRoot {
    /// Of the symmetric matrix with this upper triangle and `shift` added to its diagonal, if that is
    /// positive definite.
    pub(crate) fn of(upper: &Array2<f64>, shift: &[f64]) -> Option<Self> {
        let mut lower = Array2::zeros(upper.raw_dim());
        let mut rows = lower.as_slice_mut()?.chunks_exact_mut(shift.len());
        let keep = |row: &[f64]| {
            rows.next().expect("the factor is square")[..row.len()].copy_from_slice(row)
        };
        super::cholesky::inverse_factor(super::Level::new(), upper.as_slice()?, shift, keep)
            .then_some(Self(lower))
    }

    /// A row of L⁻¹, as far as the diagonal.
    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.0.as_slice().expect("a new matrix is row-major")[row * self.0.ncols()..][..=row]
    }

    /// ln |A|.
    pub(crate) fn log_determinant(&self) -> f64 {
        -2.0 * self.0.diag().iter().map(|pivot| pivot.ln()).sum::<f64>()
    }

    /// L⁻¹·x, whose squared length is xᵀ·A⁻¹·x.
    pub(crate) fn whiten(&self, x: &ArrayRef1<f64>) -> Array1<f64> {
        let mut white = Array1::zeros(x.len());
        let x = x.as_standard_layout();
        let x = x.as_slice().expect("it was put in order");
        for (row, value) in white.iter_mut().enumerate() {
            *value = aview1(self.row(row)).dot(&aview1(&x[..=row]));
        }
        white
    }

    /// L⁻ᵀ·x. For a standard normal x, its covariance is A⁻¹.
    pub(crate) fn colour(&self, x: &ArrayRef1<f64>) -> Array1<f64> {
        let mut coloured = vec![0.0; x.len()];
        for (row, &factor) in x.iter().enumerate() {
            coloured.iter_mut().zip(self.row(row)).for_each(|(sum, entry)| *sum += factor * entry);
        }
        coloured.into()
    }

    /// A⁻¹·x.
    pub(crate) fn solve(&self, x: &ArrayRef1<f64>) -> Array1<f64> {
        self.colour(&self.whiten(x))
    }

    /// xᵀ·A⁻¹·x for each row x.
    pub(crate) fn quadratic_forms(&self, rows: &ArrayRef2<f64>) -> Array1<f64> {
        if rows.nrows() == 1 {
            return Array1::from_elem(1, self.whiten(&rows.row(0)).pow2().sum());
        }
        let mut forms = Array1::zeros(rows.nrows());
        for [start, end] in self.blocks() {
            let white = rows.slice(s![.., ..end]).dot(&self.0.slice(s![start..end, ..end]).t());
            forms.iter_mut().zip(white.rows()).for_each(|(form, row)| *form += row.dot(&row));
        }
        forms
    }

    /// A⁻¹.
    pub(crate) fn inverse(&self) -> Array2<f64> {
        let mut inverse = Array2::zeros(self.0.raw_dim());
        for [start, end] in self.blocks() {
            let own = self.0.slice(s![start.., start..end]);
            let earlier = self.0.slice(s![start.., ..end]);
            let (mut above, mut rows) =
                inverse.multi_slice_mut((s![..start, start..end], s![start..end, ..end]));
            general_mat_mul(1.0, &own.t(), &earlier, 0.0, &mut rows);
            above.assign(&rows.slice(s![.., ..start]).t());
        }
        inverse
    }

    fn blocks(&self) -> impl Iterator<Item = [usize; 2]> {
        let order = self.0.nrows();
        (0..order).step_by(BLOCK).map(move |start| [start, order.min(start + BLOCK)])
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::util::random::Random;

    #[test]
    fn it_inverts_a_matrix_of_several_blocks() {
        let mut random = Random::new(2, 0);
        let tall = Array2::from_shape_fn((260, 203), |_| random.signed());
        let gram = tall.t().dot(&tall);
        let root = InverseRoot::of(&gram, &[0.0; 203]).unwrap();
        assert!(
            (root.inverse().dot(&gram) - Array2::<f64>::eye(203)).iter().all(|e| e.abs() < 1e-10)
        );
        // The leverages of a least-squares fit add up to its rank.
        assert_abs_diff_eq!(root.quadratic_forms(&tall).sum(), 203.0, epsilon = 1e-9);
        assert_abs_diff_eq!(root.solve(&gram.row(5))[5], 1.0, epsilon = 1e-10);
        let two = InverseRoot::of(&ndarray::array![[3.0, 1.0], [0.0, 1.0]], &[1.0, 1.0]).unwrap();
        assert_abs_diff_eq!(two.log_determinant(), 7f64.ln(), epsilon = 1e-14);
    }
}
