//! The covariance of two rows: a sum of components, each shared at one level of the data.

use std::ops::Range;

use ndarray::{Array1, Array2};

use crate::numeric::kernel::Eight;
use crate::numeric::kernel::eight::{abreast, pack, unpack};
use crate::numeric::kernel::matern::{Points, Sum, TERMS};
use crate::util::parallel;

/// Rows of a matrix that one thread takes at a time.
const BAND: usize = 64;

/// Which rows share a component.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Scope {
    All,
    Source,
    Mix,
    Specimen,
    Point,
}

/// A Matérn 5/2 process or, with no lengths, a constant.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Component {
    pub(super) scope: Scope,
    pub(super) variance: f64,
    /// 1/length² for each feature.
    pub(super) precisions: Vec<f64>,
}

/// Added to each point's variance, so that exact data can be factorised. The targets' variance is 1.
pub(super) const JITTER: f64 = 1e-8;

/// Training rows, in an order that keeps each source, mix and specimen together.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Rows {
    pub(super) features: Array2<f64>,
    points: Points,
    /// Each row's source, mix and specimen.
    pub(super) labels: Vec<[usize; 3]>,
    /// Where those end.
    ends: Vec<[usize; 3]>,
}

/// Components, gathered into the sums that are worked out together.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Covariance(Vec<Shared>);

/// Components that the same rows share.
#[derive(Clone, Debug, PartialEq)]
struct Shared {
    scope: Scope,
    /// Their positions among all the components.
    members: Vec<usize>,
    sum: Sum,
}

impl Covariance {
    pub(super) fn new(components: &[Component]) -> Self {
        let mut all = Vec::<Shared>::new();
        for (index, Component { scope, variance, precisions }) in components.iter().enumerate() {
            let has_room = |own: &Shared| {
                own.scope == *scope
                    && own.sum.precisions.len() == precisions.len()
                    && own.members.len() < TERMS
            };
            let place = all.iter().rposition(has_room).unwrap_or_else(|| {
                let sum =
                    Sum { variances: vec![], precisions: vec![[0.0; TERMS]; precisions.len()] };
                all.push(Shared { scope: *scope, members: vec![], sum });
                all.len() - 1
            });
            let Shared { members, sum, .. } = &mut all[place];
            sum.precisions
                .iter_mut()
                .zip(precisions)
                .for_each(|(terms, &own)| terms[members.len()] = own);
            sum.variances.push(*variance);
            members.push(index);
        }
        Self(all)
    }
}

impl Rows {
    pub(super) fn new(
        features: Array2<f64>,
        labels: Vec<[usize; 3]>,
        is_category: impl Fn(usize) -> bool,
    ) -> Self {
        let mut ends = vec![[labels.len(); 3]; labels.len()];
        for row in (1..labels.len()).rev() {
            ends[row - 1] = [0, 1, 2].map(|level| {
                if labels[row - 1][..=level] == labels[row][..=level] {
                    ends[row][level]
                } else {
                    row
                }
            });
        }
        Self { points: Points::new(features.view(), is_category), features, labels, ends }
    }

    pub(super) fn len(&self) -> usize {
        self.labels.len()
    }

    /// Room for a number for each row.
    fn zeros(&self) -> Vec<Eight> {
        vec![Eight::ZERO; self.len().div_ceil(8)]
    }

    pub(super) fn point(&self, row: usize) -> &[f64] {
        self.features.row(row).to_slice().expect("the features are row-major")
    }

    /// The rows from `row` on that share a component with it.
    fn sharing(&self, row: usize, scope: Scope) -> Range<usize> {
        row..match scope {
            Scope::All => self.len(),
            Scope::Source => self.ends[row][0],
            Scope::Mix => self.ends[row][1],
            Scope::Specimen => self.ends[row][2],
            Scope::Point => row + 1,
        }
    }

    /// Writes the covariance of each row with a new specimen at `point`.
    pub(super) fn covariances_with(
        &self,
        covariance: &Covariance,
        point: &[f64],
        covariances: &mut [Eight],
    ) {
        covariances.fill(Eight::ZERO);
        for shared in covariance.0.iter().filter(|shared| shared.scope == Scope::All) {
            self.points.add_covariances(&shared.sum, point, 0..self.len(), covariances);
        }
    }

    /// The upper triangle of the rows' covariance.
    pub(super) fn matrix(&self, covariance: &Covariance) -> Array2<f64> {
        let mut matrix = Array2::zeros((self.len(), self.len()));
        let entries = matrix.as_slice_mut().expect("a new matrix is row-major");
        let mut bands: Vec<_> =
            (0..).step_by(BAND).zip(entries.chunks_mut(BAND * self.len())).collect();
        parallel::for_each(&mut bands, |(first, band)| {
            let mut sums = self.zeros();
            for (row, entries) in (*first..).zip(band.chunks_exact_mut(self.len())) {
                sums[row / 8..].fill(Eight::ZERO);
                for Shared { scope, sum, .. } in &covariance.0 {
                    self.points.add_covariances(
                        sum,
                        self.point(row),
                        self.sharing(row, *scope),
                        &mut sums,
                    );
                }
                unpack(&sums[row / 8..], &mut entries[row / 8 * 8..]);
            }
        });
        matrix
    }

    /// ½·Σᵢⱼ Wᵢⱼ·∂Kᵢⱼ, where W is `inverse` less the outer product of the `weights`. For each component in
    /// turn, it is by the logarithm of the standard deviation, and then by that of each length.
    pub(super) fn derivatives(
        &self,
        covariance: &Covariance,
        inverse: &Array2<f64>,
        weights: &Array1<f64>,
    ) -> Vec<f64> {
        let abreast = abreast(weights);
        let bands = parallel::map(self.len().div_ceil(BAND), |band| {
            let mut totals: Vec<_> = covariance
                .0
                .iter()
                .map(|own| vec![[Eight::ZERO; TERMS]; 1 + own.sum.precisions.len()])
                .collect();
            let mut factors = self.zeros();
            for row in (band * BAND..self.len()).take(BAND) {
                let entries = inverse.row(row).to_slice().expect("the inverse is row-major");
                pack(&entries[row / 8 * 8..], &mut factors[row / 8..]);
                for (factor, &other) in factors.iter_mut().zip(&abreast).skip(row / 8) {
                    *factor -= other * weights[row];
                }
                // Each pair stands twice in the matrix, and the diagonal once.
                factors[row / 8][row % 8] /= 2.0;
                for (Shared { scope, sum, .. }, totals) in covariance.0.iter().zip(&mut totals) {
                    self.points.add_derivatives(
                        sum,
                        self.point(row),
                        self.sharing(row, *scope),
                        &factors,
                        totals,
                    );
                }
            }
            totals
        });

        let mut by_component = Vec::new();
        for (place, Shared { members, sum, .. }) in covariance.0.iter().enumerate() {
            for (term, (&member, variance)) in members.iter().zip(&sum.variances).enumerate() {
                let total = |which: usize| {
                    bands.iter().map(|band| band[place][which][term].sum()).sum::<f64>()
                };
                let factors =
                    std::iter::once(2.0).chain(sum.precisions.iter().map(|terms| terms[term]));
                by_component.extend(
                    factors
                        .enumerate()
                        .map(|(which, factor)| (member, variance * factor * total(which))),
                );
            }
        }
        by_component.sort_by_key(|&(member, _)| member);
        by_component.into_iter().map(|(_, derivative)| derivative).collect()
    }
}
