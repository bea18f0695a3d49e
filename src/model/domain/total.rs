//! Components of a mixture, which add up to the same total in every row.

use std::borrow::Borrow;

use crate::dataset::Checked;
use crate::util::span::{is_constant, span};
use crate::util::text;

/// Rounded components may miss their total by this share of it, and by this share of the narrowest one's range.
const ROUNDING_OF_TOTAL: f64 = 0.002;
const ROUNDING_OF_RANGE: f64 = 0.1;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Total {
    pub(crate) inputs: Vec<usize>,
    pub(crate) total: f64,
    pub(crate) tolerance: f64,
}

impl Total {
    /// The totals among these inputs. All the inputs of one unit are tried, and so is any set that is
    /// linearly dependent on a sample of the rows.
    pub(super) fn all(data: &Checked<'_>, inputs: impl Iterator<Item = usize>) -> Vec<Self> {
        let columns = data.schema.inputs();
        let is_a_component = |&input: &usize| {
            let [least, greatest] = data.spans[input];
            least >= 0.0 && !is_constant(least, greatest) && !columns[input].is_category()
        };
        let inputs: Vec<_> = inputs.filter(is_a_component).collect();
        let mut totals: Vec<Self> = Vec::new();
        let of_one_unit = inputs.iter().map(|&first| {
            let has_its_unit = |&input: &usize| columns[input].unit() == columns[first].unit();
            inputs.iter().copied().filter(has_its_unit).collect::<Vec<_>>()
        });
        for set in dependent_sets(data, &inputs).into_iter().chain(of_one_unit) {
            let is_new = |input: &usize| totals.iter().all(|total| !total.inputs.contains(input));
            if set.len() > 1 && set.iter().any(is_new) {
                totals.extend(Self::of(data, set));
            }
        }
        totals
    }

    fn of(data: &Checked<'_>, inputs: Vec<usize>) -> Option<Self> {
        let mut sums = data.rows().map(|row| inputs.iter().map(|&input| row[input]).sum::<f64>());
        let first = sums.clone().next()?;
        let ranges = inputs.iter().map(|&input| data.spans[input][1] - data.spans[input][0]);
        let tolerance = (ROUNDING_OF_TOTAL * first).min(ROUNDING_OF_RANGE * span(ranges)[0]);
        let [least, greatest] = sums.try_fold([first; 2], |[least, greatest], sum| {
            Some([least.min(sum), greatest.max(sum)]).filter(|[a, b]| b - a <= 2.0 * tolerance)
        })?;
        // The shortest number that the sums allow is the one that was meant.
        let is_near = |total: &f64| (total - least).max(greatest - total) <= tolerance;
        let middle = least.midpoint(greatest);
        let total =
            (1..12).map(|digits| text::rounded(middle, digits)).find(is_near).unwrap_or(middle);
        Some(Self { inputs, total, tolerance: 1.001 * tolerance })
    }

    #[inline(always)]
    pub(super) fn admits<const N: usize, C: Borrow<[f64; N]>>(&self, columns: &[C]) -> bool {
        let mut excess = [-self.total; N];
        for &input in &self.inputs {
            excess.iter_mut().zip(columns[input].borrow()).for_each(|(sum, value)| *sum += value);
        }
        excess.iter().fold(true, |all, excess| all & (excess.abs() <= self.tolerance))
    }
}

/// For each input that is nearly a constant less the sum of some earlier ones, that set. It sweeps the
/// covariance matrix, which regresses each input on the independent ones before it.
fn dependent_sets(data: &Checked<'_>, inputs: &[usize]) -> Vec<Vec<usize>> {
    /// The share of an input's variance that rounding may leave unexplained.
    const UNEXPLAINED: f64 = 0.01;
    let count = inputs.len();
    let step = (data.len() / (2 * count + 8)).max(1);
    let mut sums = vec![0.0; count * count];
    let mut rows = data.rows().step_by(step);
    let Some(first) = rows.next() else { return vec![] };
    for row in rows {
        for (sums, &i) in sums.chunks_exact_mut(count.max(1)).zip(inputs) {
            for (sum, &j) in sums.iter_mut().zip(inputs) {
                *sum += (row[i] - first[i]) * (row[j] - first[j]);
            }
        }
    }
    let variances: Vec<_> = sums.iter().step_by(count + 1).copied().collect();
    let (mut independent, mut sets) = (Vec::<usize>::new(), Vec::new());
    for pivot in 0..count {
        let left = sums[pivot * count + pivot];
        if left <= UNEXPLAINED * variances[pivot] {
            let members = independent.iter().filter(|&&other| sums[other * count + pivot] < -0.5);
            sets.push(members.chain([&pivot]).map(|&member| inputs[member]).collect());
            continue;
        }
        for column in pivot + 1..count {
            let slope = sums[pivot * count + column] / left;
            for row in 0..count {
                sums[row * count + column] -= slope * sums[row * count + pivot];
            }
            sums[pivot * count + column] = slope;
        }
        independent.push(pivot);
    }
    sets
}
