//! Finding the cells that were mistyped, before they can sway a fit.

use ndarray::Array1;

use super::{Form, Learnt};
use crate::Result;
use crate::dataset::{Dataset, Grouping, Samples, count_labels, rows_by_label};
use crate::validation::Folds;

/// A row is a slip if it misses what the other rows predict by this many of their own misses. Less
/// than that is a heavy tail, and the row is kept.
const GROSS: f64 = 12.0;
/// With fewer rows, the others cannot show what is ordinary.
const ROWS_TO_JUDGE: usize = 12;
/// Slips hide each other, so the search is run again on what is left, up to this many times.
const ROUNDS: usize = 3;
/// More odd rows than this share are a feature of the data, and no slips.
const RARE: f64 = 0.02;

/// A table without its slips, and the Gaussian process that found them.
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
        let mut learnt = Learnt::of(&data, Form::Flexible, seed)?;
        for _ in 0..ROUNDS {
            let slips = learnt.slips(most.saturating_sub(notes.len()));
            if slips.is_empty() {
                break;
            }
            let slips: Vec<_> = slips.into_iter().map(|row| positions[row]).collect();
            notes.extend(slips.iter().map(|&row| {
                let value = whole.schema().target().show(whole.targets()[row]);
                format!("row {} was set aside: its {value} is far from what all the other rows suggest; check it.", row + 1)
            }));
            positions.retain(|row| !slips.contains(row));
            data = whole.subset(&positions);
            learnt = Learnt::of(&data, Form::Flexible, seed)?;
        }
        Ok(Self { data, positions, learnt: learnt.with_heavy_tails()?, notes })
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
            3_001..=30_000 => 5,
            _ => 3,
        }
    }
}

/// The rows of named specimens in which an input is unlike that of all the specimen's other rows, with
/// that input. An input that varies within any specimen in another way has none.
fn stray_inputs(data: &Dataset, most: usize) -> Vec<(usize, usize)> {
    let specimens = rows_by_label(&data.specimens());
    let strays_of = |input: usize| {
        let values = data.values(input);
        let mut strays = Vec::new();
        for rows in specimens.iter().filter(|rows| rows.len() > 3) {
            let [a, b, c] = [0, 1, 2].map(|place| values[rows[place]]);
            let usual = if a == b { a } else { c };
            match rows.iter().filter(|&&row| values[row] != usual).collect::<Vec<_>>()[..] {
                [] => {}
                [&row] => strays.push((row, input)),
                _ => return vec![],
            }
        }
        if strays.len() > most.min(specimens.len() / 3) { vec![] } else { strays }
    };
    (0..data.inputs().ncols()).flat_map(strays_of).collect()
}

impl Learnt {
    /// Up to `most` rows whose targets are grossly unlike what the other rows predict.
    fn slips(&self, most: usize) -> Vec<usize> {
        if self.positions.len() < ROWS_TO_JUDGE {
            return vec![];
        }
        let mut weights = self.process.weights.clone();
        let mut inverse = self.inverse.clone();
        // In a small table, less than that is enough to sway the fit.
        let gross = (self.positions.len() as f64 / 3.0).sqrt().clamp(GROSS / 2.0, GROSS);
        let mut suspects = Vec::new();
        let mut slips = 0;
        // The squares of each row's leave-one-out error, in its own standard deviations.
        let squares =
            |weights: &Array1<f64>, inverse: &ndarray::Array2<f64>| weights.pow2() / inverse.diag();
        let mut misses = squares(&weights, &inverse);
        while suspects.len() < most.min(slips + 3) {
            let worst = (0..misses.len())
                .fold(0, |worst, row| if misses[row] > misses[worst] { row } else { worst });
            let miss = misses[worst];
            // A slip spoils its neighbours' predictions too, so they are judged without it.
            let column = inverse.row(worst).to_owned();
            weights -= &(&column * (weights[worst] / column[worst]));
            for (mut row, &share) in inverse.rows_mut().into_iter().zip(&column) {
                row.scaled_add(-share / column[worst], &column);
            }
            weights[worst] = 0.0;
            inverse[[worst, worst]] = 1.0;
            suspects.push(self.positions[worst]);
            misses = squares(&weights, &inverse);
            let usual = misses.sum() / (misses.len() - suspects.len()) as f64;
            // In exact data the others' misses vanish, and any row would look gross beside them.
            if miss > gross * gross * usual && miss > 4.0 {
                slips = suspects.len();
            }
        }
        suspects.truncate(slips);
        suspects
    }
}
