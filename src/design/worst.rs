//! The case in which a design does worst.
//!
//! Predictions are cheap, and show where the dips are. Intervals are dear, and are taken only there and on a coarser grid.

use super::condition::{Case, Condition, Reading};
use super::line::{self, Sample};
use crate::Error;

/// The frequencies of a search's first grid, and of the finer ones that it takes if that misses a dip.
/// The last are 0.1% apart over a decade, which resolves the resonances of a gap of metres.
pub(super) const GRIDS: [usize; 3] = [9, 129, 2049];
/// The frequencies at which an interval is checked.
const INTERVAL_POINTS: usize = 129;
/// The points along an angle or a tolerance: in a search, and in the check with a band and without.
const OFFSET_POINTS: [usize; 3] = [9, 17, 257];
/// Up to this many corners are each checked on the finest grid.
const FEW_CORNERS: usize = 8;

/// A case, and what the design has to spare in it.
#[derive(Clone, Debug)]
pub(super) struct Found {
    pub(super) case: Case,
    pub(super) spare: f64,
}

/// A case that the model has no answer for.
pub(super) struct Unanswered {
    pub(super) case: Case,
    pub(super) reason: Error,
}

fn by_spare(a: &Found, b: &Found) -> std::cmp::Ordering {
    a.spare.total_cmp(&b.spare)
}

impl Condition<'_> {
    /// The worst over the band, on a grid of so many points.
    fn over_band(
        &self,
        row: &[f64],
        case: &Case,
        points: usize,
        reading: Reading,
    ) -> Result<Found, Unanswered> {
        let ends = self.band.map_or([case.frequency; 2], |band| band.ends);
        let least = line::least(line::geometric(ends, points), |frequencies| {
            self.spares(row, case, frequencies, reading)
        });
        let Sample { place, value } =
            least.map_err(|reason| Unanswered { case: case.clone(), reason })?;
        Ok(Found { case: Case { frequency: place, ..case.clone() }, spare: value })
    }

    /// The worst that `inner` finds as one variation runs over its range.
    fn over_variation(
        &self,
        case: &Case,
        variation: usize,
        points: usize,
        inner: &dyn Fn(&Case) -> Result<Found, Unanswered>,
    ) -> Result<Found, Unanswered> {
        let at = |offset: f64| {
            let mut case = case.clone();
            case.offsets[variation] = offset;
            inner(&case)
        };
        let spares =
            |offsets: &[f64]| offsets.iter().map(|&offset| Ok(at(offset)?.spare)).collect();
        at(line::least(line::even(self.variations[variation].range(), points), spares)?.place)
    }

    /// The worst prediction over the band and over these variations, with the others as in `case`.
    pub(super) fn predicted_worst(
        &self,
        row: &[f64],
        case: &Case,
        points: usize,
        variations: &[usize],
    ) -> Result<Found, Unanswered> {
        match variations.split_first() {
            None => self.over_band(row, case, points, Reading::Prediction),
            Some((&first, rest)) => self.over_variation(case, first, OFFSET_POINTS[0], &|case| {
                self.predicted_worst(row, case, points, rest)
            }),
        }
    }

    /// Each variation at either end of its range, in each polarisation.
    fn corners(&self) -> Vec<Case> {
        let polarisations = [false, true].into_iter().take(if self.has_angles() { 2 } else { 1 });
        let frequency = self.band.map_or(0.0, |band| band.ends[0]);
        let mut corners: Vec<_> =
            polarisations.map(|is_tm| Case { offsets: Vec::new(), is_tm, frequency }).collect();
        for variation in &self.variations {
            let ends = line::even(variation.range(), 2);
            let extended = |case: &Case| {
                ends.iter()
                    .map(|&end| Case {
                        offsets: [&case.offsets[..], &[end]].concat(),
                        ..case.clone()
                    })
                    .collect::<Vec<_>>()
            };
            corners = corners.iter().flat_map(extended).collect();
        }
        corners
    }

    /// The worst of all cases: every corner, and from the worst of each polarisation, each variation in turn.
    pub(super) fn worst(&self, row: &[f64], reading: Reading) -> Result<Found, Unanswered> {
        let [_, medium, finest] = GRIDS;
        let on_grid = |case: &Case, points| self.over_band(row, case, points, Reading::Prediction);
        let corners = self.corners();
        let points = if corners.len() <= FEW_CORNERS { finest } else { medium };
        let mut found =
            corners.iter().map(|case| on_grid(case, points)).collect::<Result<Vec<_>, _>>()?;
        found.sort_by(by_spare);

        let is_swept = self.band.is_some_and(|band| band.ends[0] < band.ends[1]);
        for is_tm in [false, true] {
            let Some(mut worst) = found
                .iter()
                .find(|own| own.case.is_tm == is_tm && !self.variations.is_empty())
                .cloned()
            else {
                continue;
            };
            for variation in (0..self.variations.len()).cycle().take(2 * self.variations.len() - 1)
            {
                let along = self.over_variation(
                    &worst.case,
                    variation,
                    OFFSET_POINTS[if is_swept { 1 } else { 2 }],
                    &|case| on_grid(case, medium),
                )?;
                worst = std::cmp::min_by(worst, along, by_spare);
            }
            found.extend([on_grid(&worst.case, finest)?, worst]);
        }
        if reading != Reading::Prediction {
            for own in &mut found {
                own.spare = self
                    .spare(row, &own.case, reading)
                    .map_err(|reason| Unanswered { case: own.case.clone(), reason })?;
            }
            let worst = found.iter().min_by(|a, b| by_spare(a, b)).expect("there is a corner");
            found.push(self.over_band(row, &worst.case, INTERVAL_POINTS, reading)?);
        }
        Ok(found.into_iter().min_by(by_spare).expect("there is a corner"))
    }
}
