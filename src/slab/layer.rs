//! A learnt mix as one layer among others, with each material that the data allows.

use super::posterior::Posterior;
use super::properties::{Conditions, Materials};
use crate::numeric::kernel::Eight;
use crate::physics::wave::{Matrix, Wave};
use crate::physics::{Element, Incidence};

/// One mix, at any thickness and frequency.
pub(crate) struct LearntLayer<'a> {
    posterior: &'a Posterior,
    /// The row that gave the mix.
    row: Vec<f64>,
    typical: Box<Materials>,
    /// Worked out when they are first needed.
    draws: Vec<Materials>,
}

/// How one material turns out.
pub(crate) struct Outcome {
    pub(crate) matrix: Matrix,
    /// What the model adds to the slab formula for this layer alone: its misfit, less any leak.
    pub(crate) correction_db: f64,
    /// The scatter of a new specimen about that.
    pub(crate) deviation_db: f64,
}

impl<'a> LearntLayer<'a> {
    pub(crate) fn new(posterior: &'a Posterior, row: &[f64]) -> Self {
        Self {
            posterior,
            row: row.to_vec(),
            typical: Box::new(posterior.typical.properties(&posterior.layout, row).map(Eight::all)),
            draws: Vec::new(),
        }
    }

    pub(crate) fn has_mix_of(&self, row: &[f64]) -> bool {
        self.posterior.layout.have_one_mix(&self.row, row)
    }

    /// The typical material at a row of this mix, and its correction.
    pub(crate) fn typical(&self, row: &[f64], incidence: Incidence) -> (Element, f64) {
        let Posterior { layout, typical, .. } = self.posterior;
        let point = layout.points(&[row], incidence);
        let conditions = Conditions::of(&[typical.physics]);
        let [[permittivity, permeability], ..] = point.constants(&self.typical, &conditions);
        let shielding = point.shielding(&self.typical, &conditions);
        let thickness_m = layout.thickness.of(row) * conditions.conducting_share();
        (Element::Slab { thickness_m, permittivity, permeability }, shielding.correction_db[0])
    }

    /// Each draw's outcome there, for the `wave` of that incidence.
    pub(crate) fn draws(&mut self, row: &[f64], incidence: Incidence, wave: &Wave) -> Vec<Outcome> {
        let Posterior { layout, draws, .. } = self.posterior;
        if self.draws.is_empty() {
            self.draws.resize(draws.groups(), [Eight::ZERO; _]);
            draws.materials(layout, &self.row, &mut self.draws);
        }
        let point = layout.points(&[row], incidence);
        let mut outcomes = Vec::with_capacity(draws.each.len());
        for ((materials, eight), (shielding, deviation_db)) in
            self.draws.iter().zip(draws.each.chunks(8)).zip(draws.at(&point, &self.draws))
        {
            let conditions = Conditions::of(&[eight[0].physics]);
            let thickness_m = layout.thickness.of(row) * conditions.conducting_share();
            let constants = point.constants(materials, &conditions);
            outcomes.extend(constants.into_iter().enumerate().map(
                |(lane, [permittivity, permeability])| Outcome {
                    matrix: wave.slab(thickness_m, permittivity, permeability),
                    correction_db: shielding.correction_db[lane],
                    deviation_db: deviation_db[lane],
                },
            ));
        }
        outcomes
    }
}
