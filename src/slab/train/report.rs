//! How the physical learner fared.

use std::fmt;

use super::Diagnostics;
use crate::metrics::Scores;
use crate::util::text;
use crate::validation::{Scatter, held_out_table};

/// How the physical learner fared, and whether its formula describes the data. The scores are in
/// the fixture that the data was measured in.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct SlabReport {
    /// The number of specimens.
    pub specimens: usize,
    /// The number of [mixes](crate::dataset::Samples::mixes).
    pub mixes: usize,
    /// The scores on the training rows.
    pub training: Scores,
    /// The scores on held-out mixes.
    pub held_out: Scores,
    /// The scores with whole sources held out, if there are several.
    pub new_source: Option<Scores>,
    /// The held-out RMSE of a Gaussian process, which assumes no physics.
    pub process_rmse: f64,
    /// The scatter at each level.
    pub scatter: Scatter,
    /// False if the data is no slab; the notes then say why. The model then stays inside its data, and
    /// gives no material.
    pub describes_data: bool,
    /// Whether the data shows a magnetic material.
    pub is_magnetic: bool,
    /// The SE that leakage or the noise floor lets no specimen pass, if the data shows one.
    pub ceiling_db: Option<f64>,
    /// What the posterior averages over, and whether it converged.
    pub diagnostics: Diagnostics,
    /// The thicknesses for which the model answers, in that input's unit.
    pub thickness_range: [f64; 2],
    /// Cautions for the reader, such as the rows that were set aside.
    pub notes: Vec<String>,
}

impl fmt::Display for SlabReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Slab formula with a learnt material, on {} specimens of {} mixes",
            self.specimens, self.mixes
        )?;
        self.diagnostics.fmt(f)?;
        held_out_table(crate::dataset::Grouping::Mix, self.held_out, self.new_source).fmt(f)?;
        let [training, process] = [self.training.rmse, self.process_rmse].map(text::statistic);
        writeln!(
            f,
            "RMSE on the training rows: {training}; of a Gaussian process on unseen mixes: {process}"
        )?;
        let [least, greatest] = self.thickness_range.map(text::statistic);
        writeln!(f, "{}It answers for thicknesses from {least} to {greatest}", self.scatter)?;
        text::notes(f, &self.notes)
    }
}
