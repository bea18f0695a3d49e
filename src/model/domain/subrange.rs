//! What was never tried: the range of one input among the rows that have a certain level, or a certain filler.

use std::borrow::Borrow;

use crate::dataset::Checked;
use crate::util::span::is_constant;

/// While the `given` input is `within` some values, another input is held to a narrower range than the table's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Subrange {
    pub(super) given: usize,
    within: [f64; 2],
    pub(super) input: usize,
    pub(super) range: [f64; 2],
}

impl Subrange {
    /// Those of each level of a category, and of each input that is absent from some rows, for the `inputs`.
    /// Such rows vouch for as much again as they span, on either side, so a few at random seldom bind.
    pub(super) fn all(data: &Checked<'_>, inputs: &[usize], margin: f64) -> Vec<Self> {
        let varies = |&input: &usize| !is_constant(data.spans[input][0], data.spans[input][1]);
        let (categories, numeric): (Vec<usize>, Vec<usize>) = inputs
            .iter()
            .copied()
            .filter(varies)
            .partition(|&input| data.schema.inputs()[input].is_one_hot());
        let may_be_absent = numeric.iter().filter(|&&input| {
            data.spans[input][0] == 0.0 && !data.schema.inputs()[input].is_category()
        });

        let mut all = Vec::new();
        for &given in categories.iter().chain(may_be_absent) {
            let levels = data.levels_seen[given].len();
            // The span of each numeric input, for each level or for the rows where the given input is present.
            let mut spans = vec![vec![[f64::MAX, f64::MIN]; numeric.len()]; levels.max(1)];
            for row in data.rows().filter(|row| levels > 0 || row[given] > 0.0) {
                let group = if levels > 0 { row[given] as usize } else { 0 };
                for ([least, greatest], &input) in spans[group].iter_mut().zip(&numeric) {
                    (*least, *greatest) = (least.min(row[input]), greatest.max(row[input]));
                }
            }
            for (level, spans) in spans.iter().enumerate() {
                let within =
                    if levels > 0 { [level as f64; 2] } else { [f64::MIN_POSITIVE, f64::MAX] };
                for (&[least, greatest], &input) in spans.iter().zip(&numeric) {
                    let reach = greatest - least + margin * least.abs().max(greatest.abs());
                    let range = [least - reach, greatest + reach];
                    let binds = range[0] > data.spans[input][0] || range[1] < data.spans[input][1];
                    if input != given && least <= greatest && binds {
                        all.push(Self { given, within, input, range });
                    }
                }
            }
        }
        all
    }

    #[inline(always)]
    pub(super) fn admits<const N: usize, C: Borrow<[f64; N]>>(&self, columns: &[C]) -> bool {
        let is_in = |value: f64, [low, high]: [f64; 2]| (value >= low) & (value <= high);
        let rows = columns[self.given].borrow().iter().zip(columns[self.input].borrow());
        rows.fold(true, |all, (&given, &value)| {
            all & (!is_in(given, self.within) | is_in(value, self.range))
        })
    }
}
