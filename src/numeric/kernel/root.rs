//! The inverse of a Cholesky factor, which is all that a Gaussian needs of its matrix.

use ndarray::{
    Array1, Array2, ArrayRef1, ArrayRef2, ArrayView2, ArrayViewMut2, Axis, aview1,
    linalg::general_mat_mul, s,
};

use crate::util::parallel;

/// Rows of L⁻¹ in one matrix product: enough for its speed, and few enough to skip most of the zeros.
const BLOCK: usize = 64;
/// Up to this order, a factor stays in the cache, and needs no matrix products.
const SMALL: usize = 256;
/// Halves multiply by an inverse, which loses too many digits if the pivots span more than this, as in exact data.
const WELL_CONDITIONED: f64 = 1e6;

/// L⁻¹, where L·Lᵀ = A.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct InverseRoot(Array2<f64>);

impl InverseRoot {
    /// Of the symmetric matrix with this upper triangle and `shift` added to its diagonal, if that is
    /// positive definite.
    pub(crate) fn of(upper: &Array2<f64>, shift: &[f64]) -> Option<Self> {
        let mut lower = Array2::zeros(upper.raw_dim());
        if shift.len() > SMALL && by_halves(upper.view(), shift, lower.view_mut()) {
            let greatest = |values: &mut dyn Iterator<Item = f64>| values.fold(0.0, f64::max);
            let condition =
                greatest(&mut upper.diag().iter().zip(shift).map(|(own, shift)| own + shift))
                    * greatest(&mut lower.diag().iter().map(|pivot| pivot * pivot));
            if condition <= WELL_CONDITIONED {
                return Some(Self(lower));
            }
        }
        directly(upper.view(), shift, lower.view_mut()).then_some(Self(lower))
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
        by_blocks(inverse.view_mut(), |start, end, mut rows| {
            let own = self.0.slice(s![start.., start..end]);
            general_mat_mul(
                1.0,
                &own.t(),
                &self.0.slice(s![start.., ..end]),
                0.0,
                &mut rows.slice_mut(s![.., ..end]),
            );
        });
        for [start, end] in self.blocks() {
            let (mut above, rows) =
                inverse.multi_slice_mut((s![..start, start..end], s![start..end, ..start]));
            above.assign(&rows.t());
        }
        inverse
    }

    fn blocks(&self) -> impl Iterator<Item = [usize; 2]> {
        let order = self.0.nrows();
        (0..order).step_by(BLOCK).map(move |start| [start, order.min(start + BLOCK)])
    }
}

/// Writes the lower triangle of L⁻¹.
fn directly(
    upper: ArrayView2<'_, f64>,
    shift: &[f64],
    mut inverse: ArrayViewMut2<'_, f64>,
) -> bool {
    let upper = upper.as_standard_layout();
    let mut rows = inverse.rows_mut().into_iter();
    let keep = |row: &[f64]| {
        let own = rows
            .next()
            .and_then(|own| own.into_slice())
            .expect("the factor is square and row-major");
        own[..row.len()].copy_from_slice(row);
    };
    super::cholesky::inverse_factor(
        super::Level::new(),
        upper.as_slice().expect("it was put in order"),
        shift,
        keep,
    )
}

/// The same by matrix products, which are faster. With A = [P Q; Qᵀ R] and U for P's own L⁻¹, L has W = Qᵀ·Uᵀ below its
/// first half. The second half's L⁻¹ is V, that of R - W·Wᵀ, and -V·W·U lies between them.
fn by_halves(
    upper: ArrayView2<'_, f64>,
    shift: &[f64],
    mut inverse: ArrayViewMut2<'_, f64>,
) -> bool {
    if shift.len() <= SMALL {
        return directly(upper, shift, inverse);
    }
    let half = (shift.len() / 2).next_multiple_of(BLOCK);
    let (mut first, mut between, mut second) =
        inverse.multi_slice_mut((s![..half, ..half], s![half.., ..half], s![half.., half..]));
    if !by_halves(upper.slice(s![..half, ..half]), &shift[..half], first.view_mut()) {
        return false;
    }
    let mut transposed = Array2::zeros((half, shift.len() - half));
    multiply_lower(1.0, first.view(), upper.slice(s![..half, half..]), transposed.view_mut());
    let mut rest = upper.slice(s![half.., half..]).to_owned();
    by_blocks(rest.view_mut(), |start, end, mut rows| {
        let [own, later] =
            [transposed.slice(s![.., start..end]), transposed.slice(s![.., start..])];
        general_mat_mul(-1.0, &own.t(), &later, 1.0, &mut rows.slice_mut(s![.., start..]));
    });
    if !by_halves(rest.view(), &shift[half..], second.view_mut()) {
        return false;
    }
    let mut turned = Array2::zeros(transposed.raw_dim());
    by_blocks(turned.view_mut(), |start, end, mut rows| {
        let own = first.slice(s![start.., start..end]);
        general_mat_mul(1.0, &own.t(), &transposed.slice(s![start.., ..]), 0.0, &mut rows);
    });
    multiply_lower(-1.0, second.view(), turned.t(), between.view_mut());
    true
}

/// Writes `factor` times a lower triangular matrix times another.
fn multiply_lower(
    factor: f64,
    lower: ArrayView2<'_, f64>,
    other: ArrayView2<'_, f64>,
    product: ArrayViewMut2<'_, f64>,
) {
    by_blocks(product, |start, end, mut rows| {
        general_mat_mul(
            factor,
            &lower.slice(s![start..end, ..end]),
            &other.slice(s![..end, ..]),
            0.0,
            &mut rows,
        );
    });
}

/// Gives `work` each block of a matrix's rows, with where it starts and ends, in parallel.
fn by_blocks(
    mut matrix: ArrayViewMut2<'_, f64>,
    work: impl Fn(usize, usize, ArrayViewMut2<'_, f64>) + Send + Sync,
) {
    let mut blocks: Vec<_> =
        (0..).step_by(BLOCK).zip(matrix.axis_chunks_iter_mut(Axis(0), BLOCK)).collect();
    parallel::for_each(&mut blocks, |(start, rows)| {
        work(*start, *start + rows.nrows(), rows.view_mut())
    });
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::util::random::Random;

    #[test]
    fn it_factorises_the_covariance_of_exact_data() {
        let smooth =
            |(i, j): (usize, usize)| 1e4 * (-((i as f64 - j as f64) / 900.0).powi(2)).exp();
        let matrix = Array2::from_shape_fn((600, 600), smooth);
        let root = InverseRoot::of(&matrix, &[1e-8; 600]).unwrap();
        let values = Array1::linspace(-1.0, 1.0, 600);
        assert!((matrix.dot(&root.solve(&values)) - values).iter().all(|miss| miss.abs() < 1e-4));
    }

    #[test]
    fn it_inverts_a_matrix_of_several_blocks() {
        let mut random = Random::new(2, 0);
        let tall = Array2::from_shape_fn((700, 603), |_| random.signed());
        let gram = tall.t().dot(&tall);
        let root = InverseRoot::of(&gram, &[0.0; 603]).unwrap();
        assert!(
            (root.inverse().dot(&gram) - Array2::<f64>::eye(603)).iter().all(|e| e.abs() < 1e-10)
        );
        // The leverages of a least-squares fit add up to its rank.
        assert_abs_diff_eq!(root.quadratic_forms(&tall).sum(), 603.0, epsilon = 1e-9);
        assert_abs_diff_eq!(root.solve(&gram.row(5))[5], 1.0, epsilon = 1e-10);
        let two = InverseRoot::of(&ndarray::array![[3.0, 1.0], [0.0, 1.0]], &[1.0, 1.0]).unwrap();
        assert_abs_diff_eq!(two.log_determinant(), 7f64.ln(), epsilon = 1e-14);
    }
}
