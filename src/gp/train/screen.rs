//! A table without its outliers, and its folds.

use super::Learnt;
use super::outliers::stray_inputs;
use crate::Result;
use crate::dataset::{Dataset, Grouping, Samples, count_labels};
use crate::validation::Folds;

/// The process is tuned again without the outliers, which may show more, up to this many times.
const ROUNDS: usize = 3;
/// More odd rows than this share are a feature of the data, and not outliers.
const RARE: f64 = 0.02;

/// A table without its outliers, and the Gaussian process that found them.
pub(crate) struct Screened {
    pub(crate) data: Dataset,
    /// Where each of its rows is in the whole table.
    pub(crate) positions: Vec<usize>,
    pub(crate) learnt: Learnt,
    /// One for each row that was set aside.
    pub(crate) notes: Vec<String>,
}

impl Screened {
    pub(crate) fn of(whole: &Dataset, seed: u64) -> Result<Self> {
        whole.check_sign(|row| format!("the specimen at row {}", row + 1))?;
        let most = 1 + (RARE * whole.len() as f64) as usize;
        let mut notes = Vec::new();
        let mut positions: Vec<_> = (0..whole.len()).collect();
        for (row, input) in stray_inputs(whole, most) {
            let column = &whole.schema().inputs()[input];
            notes.push(format!(
                "row {} was set aside: its {} of {} is not that of its specimen's other rows.",
                row + 1,
                column.name(),
                column.show(whole.values(input)[row])
            ));
            positions.retain(|&kept| kept != row);
        }
        let mut data = whole.subset(&positions);
        let mut learnt = Learnt::of(&data, seed)?;
        for _ in 0..ROUNDS {
            let outliers = learnt.outliers(most.saturating_sub(notes.len()));
            if outliers.is_empty() {
                break;
            }
            let outliers: Vec<_> = outliers.into_iter().map(|row| positions[row]).collect();
            notes.extend(outliers.iter().map(|&row| {
                let value = whole.schema().target().show(whole.targets()[row]);
                format!("row {} was set aside: its {value} is far from what all the other rows suggest; check it.", row + 1)
            }));
            positions.retain(|row| !outliers.contains(row));
            data = whole.subset(&positions);
            learnt = Learnt::of(&data, seed)?;
        }
        Ok(Self { data, positions, learnt, notes })
    }

    /// Folds of whole mixes, or of rows if there is only one specimen.
    pub(crate) fn by_mix(&self, seed: u64) -> Result<Folds<'_>> {
        let grouping = if self.data.count_specimens() > 1 { Grouping::Mix } else { Grouping::Row };
        Folds::new(&self.data, grouping, self.count_folds(), seed)
    }

    /// Folds of whole sources, if there are several.
    pub(crate) fn by_source(&self, seed: u64) -> Result<Option<Folds<'_>>> {
        let has_sources = count_labels(&Grouping::Source.labels(&self.data)) > 1;
        has_sources
            .then(|| Folds::new(&self.data, Grouping::Source, self.count_folds(), seed))
            .transpose()
    }

    /// A large table loses little by giving more of itself to each fold.
    fn count_folds(&self) -> usize {
        match self.data.count_specimens() {
            ..=3_000 => 10,
            3_001..=10_000 => 5,
            _ => 3,
        }
    }
}
