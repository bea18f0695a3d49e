//! Whether the slab formula describes the data.

use std::fmt;

use crate::metrics::Scores;
use crate::text;

/// A rival must cut the held-out error by this share, and by [`NOTICEABLE_DB`], to count against the formula.
const MARGIN: f64 = 0.25;
const NOTICEABLE_DB: f64 = 0.2;

/// How the physical learner fared, and the checks of its formula.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct SlabReport {
    /// The number of specimens.
    pub specimens: usize,
    /// The scores on the training rows.
    pub training: Scores,
    /// The scores on held-out specimens, for the best of three strengths of decay.
    pub held_out: Scores,
    /// The held-out RMSE if the material may also depend on thickness. `None` with one thickness.
    pub free_thickness_rmse: Option<f64>,
    /// The held-out RMSE of a small regularised network, which assumes no physics.
    pub network_rmse: Option<f64>,
    /// False if either rival is clearly better, or under 80% of the variance in training is
    /// explained. The model then answers only near its data, like any other.
    pub describes_data: bool,
    /// The thicknesses for which the model answers, in that input's unit. They reach up to ten times
    /// past the data, as long as the jackknife error of the SE stays under 3 dB.
    pub thickness_range: [f64; 2],
    /// Cautions for the reader.
    pub notes: Vec<String>,
}

impl SlabReport {
    pub(super) fn judge(&mut self, has_thicknesses: bool) {
        let own = self.held_out.rmse;
        let beats = |rival: Option<f64>| {
            rival
                .filter(|&rival| rival < (1.0 - MARGIN) * own && rival < own - NOTICEABLE_DB)
                .map(text::statistic)
        };
        let faults = [
            beats(self.free_thickness_rmse).map(|rmse| format!("SE does not grow with thickness as a slab's does (freeing that gives {rmse} dB)")),
            beats(self.network_rmse).map(|rmse| format!("a network without physics does better ({rmse} dB)")),
            (self.training.r_squared.is_none_or(|share| share < 0.8) && self.training.rmse > 1.0).then(|| "it misses its own training rows".to_owned()),
        ];
        let faults: Vec<_> = faults.into_iter().flatten().collect();
        self.describes_data = faults.is_empty();
        if !self.describes_data {
            self.notes.push(format!("the slab formula does not describe this data: {}. The model does not leave its data.", faults.join("; ")));
        } else if !has_thicknesses {
            self.notes.push("the specimens have one thickness, so nothing here tests the formula's answer for another.".to_owned());
        }
    }
}

impl fmt::Display for SlabReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Slab formula with a learnt material, on {} specimens", self.specimens)?;
        Scores::table([("training", self.training), ("held-out specimens", self.held_out)])
            .fmt(f)?;
        let [free, network, least, greatest] = [
            self.free_thickness_rmse,
            self.network_rmse,
            Some(self.thickness_range[0]),
            Some(self.thickness_range[1]),
        ]
        .map(text::statistic);
        writeln!(
            f,
            "Held-out RMSE of a material that depends on thickness: {free}; of a network: {network}"
        )?;
        writeln!(f, "It answers for thicknesses from {least} to {greatest}")?;
        text::notes(f, &self.notes)
    }
}
