//! The search for a design, and the check that it holds.

use ndarray::Array2;

use super::band::{self, GRIDS, Sample};
use super::space::{Band, Space};
use super::{CostFunction, Design, evolve};
use crate::Result;
use crate::dataset::row_major;
use crate::error::ensure;
use crate::model::Predict;
use crate::util::text;

/// A grid whose worst SE is within this of the finest grid's has seen every dip.
const SAME_DB: f64 = 0.02;

/// Meeting the requirement comes first, then the cost, then the SE to spare.
#[derive(PartialEq, PartialOrd)]
struct Merit {
    shortfall_db: f64,
    cost: f64,
    less_spare_db: f64,
    /// Where the SE is least.
    frequency: f64,
}

pub(super) struct Search<'a> {
    pub(super) model: &'a dyn Predict,
    pub(super) space: Space,
    pub(super) cost: &'a CostFunction,
    pub(super) required_db: f64,
    /// `None` to design on the prediction itself.
    pub(super) level: Option<f64>,
}

impl Search<'_> {
    /// The cheapest design that holds on the finest grid or, if none does, the nearest.
    pub(super) fn run(&self) -> Result<Design> {
        let finest = GRIDS[GRIDS.len() - 1];
        let (mut grid, mut reserve_db) = (0, 0.0);
        loop {
            let row = self.best(GRIDS[grid], self.required_db + reserve_db);
            let seen = self.worst(&row, GRIDS[grid]);
            let checked = self.worst(&row, finest);
            let missed_db = match (&seen, &checked) {
                (Ok(seen), Ok(checked)) => seen.value - checked.value,
                (Ok(_), Err(_)) => f64::INFINITY,
                (Err(_), _) => 0.0,
            };
            let is_met = |worst: &Result<Sample>| {
                worst.as_ref().is_ok_and(|worst| worst.value >= self.required_db)
            };
            if !is_met(&checked) && missed_db > SAME_DB {
                grid += 1;
            } else if !is_met(&checked) && is_met(&seen) && reserve_db < SAME_DB {
                reserve_db += 2.0 * missed_db.max(reserve_db);
            } else {
                let worst = checked
                    .map_err(|error| error.at("no design within these limits has an answer"))?;
                return self.design(row, worst);
            }
        }
    }

    fn best(&self, points: usize, required_db: f64) -> Vec<f64> {
        let best = evolve::minimize(&self.space.bounds, |point, rival: Option<&Merit>| {
            let row = self.space.row(point);
            let cost = (self.cost)(&row);
            if !cost.is_finite()
                || rival.is_some_and(|rival| rival.shortfall_db == 0.0 && rival.cost < cost)
            {
                return None;
            }
            // Most trials already lose at the frequency that is worst for their rival.
            if let Some(rival) = rival.filter(|_| self.space.band.is_some())
                && required_db - self.counted_on(&row, &[rival.frequency]).ok()?[0]
                    > rival.shortfall_db
            {
                return None;
            }
            let Sample { frequency, value } = self.worst(&row, points).ok()?;
            Some(Merit {
                shortfall_db: (required_db - value).max(0.0),
                cost,
                less_spare_db: -value,
                frequency,
            })
        });
        self.space.row(&best)
    }

    /// The least that can be counted on over the band.
    fn worst(&self, row: &[f64], points: usize) -> Result<Sample> {
        let ends = self.space.band.map_or([0.0; 2], |band| band.ends);
        band::worst(ends, points, |frequencies| self.counted_on(row, frequencies))
    }

    /// The lower bound at each frequency or, without a margin, the prediction.
    fn counted_on(&self, row: &[f64], frequencies: &[f64]) -> Result<Vec<f64>> {
        let mut rows =
            Array2::from_shape_fn((frequencies.len(), row.len()), |(_, input)| row[input]);
        if let Some(Band { input, .. }) = self.space.band {
            rows.column_mut(input).assign(&ndarray::aview1(frequencies));
        }
        let values = self.model.predict_each(&rows)?.into_iter().collect::<Result<Vec<_>>>()?;
        let Some(level) = self.level else { return Ok(values) };
        let mut bounds = vec![[0.0; 2]; values.len()];
        self.model.bounds(&row_major(rows.view()), level, &mut bounds)?;
        ensure!(
            bounds.iter().all(|[lower, _]| lower.is_finite()),
            Numerical,
            "the model has no finite interval here"
        );
        Ok(bounds.iter().zip(values).map(|([lower, _], value)| lower.min(value)).collect())
    }

    fn design(&self, mut row: Vec<f64>, worst: Sample) -> Result<Design> {
        let cost = (self.cost)(&row);
        ensure!(cost.is_finite(), InvalidSetting, "the cost of {row:?} is {cost}");
        let notes = self.beyond_the_data(&row);
        if let Some(Band { input, .. }) = self.space.band {
            row[input] = worst.frequency;
        }
        Ok(Design {
            is_met: worst.value >= self.required_db,
            required_db: self.required_db,
            worst_db: worst.value,
            predicted_db: self.model.predict_one(&row)?,
            level: self.level,
            cost,
            row,
            columns: self.model.schema().inputs().to_vec(),
            notes,
        })
    }

    /// A note for each input that is outside its measured range.
    fn beyond_the_data(&self, row: &[f64]) -> Vec<String> {
        let note = |(input, column): (usize, &crate::dataset::Column)| {
            let [least, greatest] =
                self.model.domain().measured[input].filter(|_| !column.is_category())?;
            let values = self
                .space
                .band
                .filter(|band| band.input == input)
                .map_or([row[input]; 2], |band| band.ends);
            let outside = values.into_iter().find(|value| !(least..=greatest).contains(value))?;
            Some(format!(
                "{} = {} is outside the measured range of {} to {}.",
                column.name(),
                column.show(outside),
                text::number(least),
                column.show(greatest)
            ))
        };
        self.model.schema().inputs().iter().enumerate().filter_map(note).collect()
    }
}
