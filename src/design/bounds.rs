//! The rows that can be made, and the search for the best of them.

use super::evolve::{self, Effort};
use crate::Result;
use crate::error::ensure;
use crate::util::{limits, text};

/// A design is given to this many significant digits of its value or, if that is less, of its range.
const DIGITS: i32 = 4;
/// A range whose ends are further apart than this factor is searched on its logarithm.
const DECADES: f64 = 100.0;

/// The values that an input can take within its range.
#[derive(Clone, PartialEq)]
pub(super) enum Grid {
    Continuous,
    /// The positions of a category's levels.
    Levels,
    Step(f64),
    /// In rising order.
    Stock(Vec<f64>),
}

/// A linear constraint.
#[derive(Clone)]
pub(super) struct Sum {
    pub(super) terms: Vec<(usize, f64)>,
    pub(super) range: [f64; 2],
    /// How far rounding may take it outside.
    pub(super) tolerance: f64,
    /// The constraint in words.
    pub(super) description: String,
}

impl Sum {
    /// How far a row's sum is above the range or, if this is negative, below it.
    fn excess(&self, row: &[f64]) -> f64 {
        let sum: f64 =
            self.terms.iter().map(|&(input, coefficient)| coefficient * row[input]).sum();
        sum - sum.clamp(self.range[0], self.range[1])
    }

    pub(super) fn violation(&self, row: &[f64]) -> f64 {
        (self.excess(row).abs() - self.tolerance).max(0.0)
    }
}

#[derive(Clone)]
pub(super) struct Bounds {
    pub(super) ranges: Vec<[f64; 2]>,
    pub(super) grids: Vec<Grid>,
    pub(super) sums: Vec<Sum>,
}

/// Any row that can be made is better than any that cannot.
#[derive(PartialEq, PartialOrd)]
enum Ranked<M> {
    Feasible(M),
    Infeasible(f64),
}

impl Grid {
    /// The nearest value on the grid, within a range whose ends are on it.
    pub(super) fn nearest(&self, value: f64, [low, high]: [f64; 2]) -> f64 {
        match self {
            Self::Levels => value.round() + 0.0,
            _ if value <= low || value >= high => value.clamp(low, high),
            Self::Continuous => {
                let finer = (value.abs() / (high - low)).log10().ceil().clamp(0.0, 12.0) as i32;
                text::rounded(value, (DIGITS + finer) as usize).clamp(low, high)
            }
            Self::Step(step) => text::rounded((value / step).round() * step, 12).clamp(low, high),
            Self::Stock(values) => {
                let distance = |stock: &f64| (stock - value).abs();
                values
                    .iter()
                    .copied()
                    .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                    .unwrap_or(low)
            }
        }
    }
}

impl Bounds {
    /// The row that can be made near a point, with values short enough to print in full. So what is
    /// checked is what gets built. If the sums leave no room, it has a [violation](Self::violation).
    pub(super) fn row(&self, point: &[f64]) -> Vec<f64> {
        let mut row = point.to_vec();
        // Sums that share an input undo some of each other's work, so they take turns.
        for sum in self.sums.iter().cycle().take(self.sums.len().pow(2)) {
            self.share_out(sum, &mut row);
        }
        for (input, value) in row.iter_mut().enumerate() {
            *value = self.grids[input].nearest(*value, self.ranges[input]);
        }
        self.sums.iter().for_each(|sum| self.balance(sum, &mut row));
        row
    }

    /// Brings a sum into its range, by moving each of its inputs the same share of the way to a bound.
    fn share_out(&self, sum: &Sum, row: &mut [f64]) {
        let excess = sum.excess(row);
        let room = |&(input, coefficient): &(usize, f64)| {
            self.ranges[input][usize::from(coefficient * excess < 0.0)] - row[input]
        };
        let rooms: Vec<_> = sum.terms.iter().map(room).collect();
        let reach: f64 =
            sum.terms.iter().zip(&rooms).map(|((_, coefficient), room)| coefficient * room).sum();
        if excess * reach < 0.0 {
            let share = (-excess / reach).min(1.0);
            sum.terms.iter().zip(rooms).for_each(|(&(input, _), room)| row[input] += share * room);
        }
    }

    /// Gives what rounding has left of a sum's excess to the last input that can take it.
    fn balance(&self, sum: &Sum, row: &mut [f64]) {
        let excess = sum.excess(row);
        let taking_it = |&(input, coefficient): &(usize, f64)| {
            let value = text::rounded(row[input] - excess / coefficient, 10);
            self.allows(input, value).then_some((input, value))
        };
        if let Some((input, value)) =
            sum.terms.iter().rev().filter(|_| excess != 0.0).find_map(taking_it)
        {
            row[input] = value;
        }
    }

    fn allows(&self, input: usize, value: f64) -> bool {
        let (grid, range @ [low, high]) = (&self.grids[input], self.ranges[input]);
        (low..=high).contains(&value)
            && (*grid == Grid::Continuous || grid.nearest(value, range) == value)
    }

    /// How far a row is from keeping every sum, or 0.
    pub(super) fn violation(&self, row: &[f64]) -> f64 {
        self.sums.iter().map(|sum| sum.violation(row)).sum()
    }

    /// Fails with the first sum that a row breaks.
    pub(super) fn check(&self, row: &[f64]) -> Result<()> {
        for sum in &self.sums {
            ensure!(
                sum.violation(row) == 0.0,
                InvalidSetting,
                "no mix within the other bounds has {}",
                sum.description
            );
        }
        Ok(())
    }

    pub(super) fn middle(&self) -> Vec<f64> {
        self.row(&self.ranges.iter().map(|[low, high]| low.midpoint(*high)).collect::<Vec<_>>())
    }

    /// The distance between two rows, with each free range as 1. So is a change of level.
    pub(super) fn distance(&self, a: &[f64], b: &[f64]) -> f64 {
        let squared = |input: usize| match self.ranges[input] {
            _ if self.grids[input] == Grid::Levels => f64::from(a[input] != b[input]),
            [low, high] if low < high => ((a[input] - b[input]) / (high - low)).powi(2),
            _ => 0.0,
        };
        (0..self.ranges.len()).map(squared).sum::<f64>().sqrt()
    }

    pub(super) fn is_free(&self, input: usize) -> bool {
        self.ranges[input][0] < self.ranges[input][1]
    }

    pub(super) fn count_free(&self) -> usize {
        (0..self.ranges.len()).filter(|&input| self.is_free(input)).count()
    }

    /// The same, if a search can vary so many inputs.
    pub(super) fn searchable(self) -> Result<Self> {
        let free = self.count_free();
        ensure!(
            free <= limits::FREE_INPUTS,
            TooLarge,
            "{free} inputs are free, and a search varies at most {}; fix the others",
            limits::FREE_INPUTS
        );
        Ok(self)
    }

    /// The row of least merit: one of the candidates, or else any that can be made. `merit` is as
    /// [`evolve::minimize`] takes it.
    pub(super) fn best<M: PartialOrd + Send + Sync>(
        &self,
        candidates: Option<&[Vec<f64>]>,
        effort: Effort,
        merit: impl Fn(&[f64], Option<&M>) -> Option<M> + Sync,
    ) -> Result<Vec<f64>> {
        let best_of = |rows: &[Vec<f64>]| {
            let mut best = (None, &rows[0]);
            for row in rows {
                let is_better = |found: &M| best.0.as_ref().is_none_or(|rival| found < rival);
                if let Some(found) = merit(row, best.0.as_ref()).filter(is_better) {
                    best = (Some(found), row);
                }
            }
            best.1.clone()
        };
        if let Some(candidates) = candidates {
            return Ok(best_of(candidates));
        }
        // Each input is searched on the logarithm of its value plus a shift, or without one, as it is.
        let mut shifts: Vec<_> = self
            .ranges
            .iter()
            .map(|&[low, high]| (low > 0.0 && high > DECADES * low).then_some(0.0))
            .collect();
        let mut found = vec![self.search(&shifts, effort, &merit)];
        // A range from 0 has no decades of its own, but an optimum near 0 shows that they matter.
        let is_near_zero = |&input: &usize| {
            self.ranges[input][0] == 0.0 && DECADES * found[0][input] < self.ranges[input][1]
        };
        let near_zero: Vec<_> = (0..shifts.len()).filter(is_near_zero).collect();
        if !near_zero.is_empty() {
            near_zero.iter().for_each(|&input| shifts[input] = Some(1e-12 * self.ranges[input][1]));
            found.push(self.search(&shifts, effort, &merit));
        }
        self.check(&found[0])?;
        found.retain(|row| self.violation(row) == 0.0);
        Ok(best_of(&found))
    }

    fn search<M: PartialOrd + Send + Sync>(
        &self,
        shifts: &[Option<f64>],
        effort: Effort,
        merit: &(impl Fn(&[f64], Option<&M>) -> Option<M> + Sync),
    ) -> Vec<f64> {
        let scaled = |(range, shift): (&[f64; 2], &Option<f64>)| {
            range.map(|end| shift.map_or(end, |shift| (end + shift).ln()))
        };
        let ranges: Vec<_> = self.ranges.iter().zip(shifts).map(scaled).collect();
        let row_at = |point: &[f64]| {
            let value =
                |input: usize| match ranges[input].iter().position(|&end| end == point[input]) {
                    Some(end) => self.ranges[input][end],
                    None => shifts[input].map_or(point[input], |shift| point[input].exp() - shift),
                };
            self.row(&Vec::from_iter((0..point.len()).map(value)))
        };
        row_at(&evolve::minimize(&ranges, effort, |point, rival| {
            let row = row_at(point);
            let rival = if let Some(Ranked::Feasible(rival)) = rival { Some(rival) } else { None };
            match self.violation(&row) {
                0.0 => merit(&row, rival).map(Ranked::Feasible),
                violation => Some(Ranked::Infeasible(violation)),
            }
        }))
    }
}
