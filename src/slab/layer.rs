//! A learnt mix as one layer among others, with each material that the data allows.

use super::posterior::Posterior;
use super::properties::{Physics, Point, Properties};
use crate::physics::wave::Matrix;
use crate::physics::{Element, Incidence};

/// One mix, at any thickness and frequency.
pub(crate) struct LearntLayer<'a> {
    posterior: &'a Posterior,
    /// The row that gave the mix.
    row: Vec<f64>,
    typical: Properties,
    /// Worked out when they are first needed.
    draws: Vec<Properties>,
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
            typical: posterior.typical.properties(&posterior.layout, row),
            draws: Vec::new(),
        }
    }

    pub(crate) fn has_mix_of(&self, row: &[f64]) -> bool {
        self.posterior.layout.have_one_mix(&self.row, row)
    }

    /// The typical material at a row of this mix, and its correction. `None` if there is no such wave.
    pub(crate) fn typical(&self, row: &[f64], incidence: Incidence) -> Option<(Element, f64)> {
        let point = self.posterior.layout.point(row, incidence)?;
        let physics = self.posterior.typical.physics;
        let response = point.response(&self.typical, physics);
        let element = Element::Slab {
            thickness_m: point.thickness_m,
            permittivity: response.permittivity(),
            permeability: response.permeability(),
        };
        let leak_db = physics.ceiling_db.map_or(0.0, |_| {
            physics.leak_db(point.wave.through(matrix(&point, &self.typical, physics)).se_db())
        });
        Some((element, point.misfit_db(&self.typical) - leak_db))
    }

    /// Each draw's outcome there.
    pub(crate) fn draws(&mut self, row: &[f64], incidence: Incidence) -> Option<Vec<Outcome>> {
        let point = self.posterior.layout.point(row, incidence)?;
        if self.draws.is_empty() {
            self.draws = self.posterior.properties(&self.row);
        }
        let outcomes = self.posterior.draws.iter().zip(&self.draws).map(|(draw, properties)| {
            let matrix = matrix(&point, properties, draw.physics);
            let slab_db = point.wave.through(matrix).se_db();
            let correction_db = point.misfit_db(properties) - draw.physics.leak_db(slab_db);
            Outcome {
                matrix,
                correction_db,
                deviation_db: draw.deviation_db(&point, slab_db + correction_db),
            }
        });
        Some(outcomes.collect())
    }
}

fn matrix(point: &Point, properties: &Properties, physics: Physics) -> Matrix {
    let response = point.response(properties, physics);
    point.wave.slab(point.thickness_m, response.permittivity(), response.permeability())
}
