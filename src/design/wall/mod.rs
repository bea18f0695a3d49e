//! A stack whose sizes are inputs, so that a requirement can choose them.

mod layers;

use ndarray::ArrayRef2;

pub use layers::Layers;

use crate::dataset::{Schema, row_major};
use crate::error::{ensure, error};
use crate::model::{Domain, Predict, margins_of_bounds};
use crate::physics::wave::{Matrix, Wave};
use crate::physics::{Element, Incidence, Layer, Mesh};
use crate::slab::{LearntLayer, Slab, Tails};
use crate::{Error, Result};

/// Layers in series, as a model of SE. Its inputs are their free sizes and their mixes, and `frequency_ghz`.
///
/// A learnt layer's uncertainty carries through to its intervals. Without one, they have no width.
///
/// ```
/// use emishield::design::{Requirement, Wall};
/// use emishield::physics::{Itu, Layer};
///
/// // The coarsest copper mesh behind 100 mm of concrete that gives 30 dB from 1 to 3 GHz, at up to 60°.
/// let wall = Wall::layers()
///     .fixed(Layer::slab(0.1, Itu::CONCRETE))
///     .mesh("mesh", 1.0..=20.0, 0.1..=0.1, 5.8e7)
///     .build()?;
/// let requirement = Requirement::with_cost_of(30.0, ["mesh_pitch_mm"], |[pitch]| 1.0 / pitch);
/// let design = requirement.band_hz(1e9..=3e9).angles_deg(0.0..=60.0).solve(&wall)?;
/// assert!(design.value("mesh_pitch_mm")? < 3.0 && design.binding().to_string().contains("TM at 60°"));
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Wall {
    schema: Schema,
    domain: Domain,
    parts: Vec<Part>,
}

/// One layer, with the positions of its inputs. Lengths are in millimetres.
#[derive(Clone, Debug)]
struct Part {
    name: String,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Fixed(Layer),
    /// The layer gives the material.
    Slab {
        layer: Layer,
        thickness: usize,
    },
    Sheet {
        resistance: usize,
    },
    Mesh {
        pitch: usize,
        radius: usize,
        conductivity_s_per_m: f64,
    },
    /// Each of the model's inputs is one of the wall's, times a factor.
    Learnt {
        model: Box<Slab>,
        inputs: Vec<(usize, f64)>,
    },
}

/// The wall at one row.
struct Resolved {
    wave: Wave,
    /// Of the typical materials, in the order that the wave meets them.
    matrices: Vec<Matrix>,
    correction_db: f64,
    /// Each learnt layer's place, and its model's row.
    learnt: Vec<(usize, Vec<f64>)>,
}

impl Resolved {
    fn through(&self, matrices: &[Matrix]) -> f64 {
        matrices.iter().rfold(self.wave, |wave, &matrix| wave.through(matrix)).se_db()
    }
}

impl Wall {
    /// Starts a wall, whose layers are added in the order that the wave meets them.
    pub fn layers() -> Layers {
        Layers::default()
    }

    /// `mixes` keeps each learnt layer's mix from row to row.
    fn resolve<'a>(
        &'a self,
        row: &[f64],
        incidence: Incidence,
        mixes: &mut [Option<LearntLayer<'a>>],
    ) -> Result<Resolved> {
        let frequency_hz = 1e9 * row[row.len() - 1];
        let mut resolved = Resolved {
            wave: Wave::new(frequency_hz, incidence)?,
            matrices: Vec::new(),
            correction_db: 0.0,
            learnt: Vec::new(),
        };
        let mut element = |place: usize| match &self.parts[place].kind {
            Kind::Fixed(layer) => layer.element(frequency_hz),
            Kind::Slab { layer, thickness } => {
                layer.with_thickness_at(1e-3 * row[*thickness], frequency_hz)
            }
            Kind::Sheet { resistance } => Ok(Element::Sheet { resistance_ohm: row[*resistance] }),
            &Kind::Mesh { pitch, radius, conductivity_s_per_m } => Ok(Element::Mesh(Mesh {
                pitch_m: 1e-3 * row[pitch],
                radius_m: 1e-3 * row[radius],
                conductivity_s_per_m,
            })),
            Kind::Learnt { model, inputs } => {
                let own: Vec<_> =
                    inputs.iter().map(|&(input, factor)| row[input] * factor).collect();
                if !model.domain().admits(&own) {
                    model.predict_one(&own)?;
                }
                let known = mixes[place].take().filter(|mix| mix.has_mix_of(&own));
                let posterior = model.physical_posterior()?;
                let mix =
                    mixes[place].insert(known.unwrap_or_else(|| LearntLayer::new(posterior, &own)));
                let (element, correction_db) = mix.typical(&own, incidence);
                resolved.correction_db += correction_db;
                resolved.learnt.push((place, own));
                Ok(element)
            }
        };
        let at_part = |place: usize| move |error: Error| error.at(&self.parts[place].name);
        let places = 0..self.parts.len();
        let elements = places
            .clone()
            .map(|place| element(place).map_err(at_part(place)))
            .collect::<Result<Vec<_>>>()?;
        let matrices = places
            .map(|place| Element::matrix(&elements, place, &resolved.wave).map_err(at_part(place)));
        resolved.matrices = matrices.collect::<Result<_>>()?;
        Ok(resolved)
    }

    /// The SE of each row, or why there is none.
    fn each_se_db<'a>(
        &'a self,
        incidence: Incidence,
        rows: &'a [f64],
    ) -> impl Iterator<Item = Result<f64>> {
        let mut mixes: Vec<_> = self.parts.iter().map(|_| None).collect();
        rows.chunks_exact(self.schema.inputs().len()).map(move |row| {
            let resolved = self.resolve(row, incidence, &mut mixes)?;
            let se_db = resolved.through(&resolved.matrices) + resolved.correction_db;
            ensure!(se_db.is_finite(), Numerical, "the wall has no finite SE here");
            Ok(se_db)
        })
    }

    /// The interval over the learnt layers' draws. Draws of the same number go together.
    fn interval(
        resolved: &Resolved,
        incidence: Incidence,
        mixes: &mut [Option<LearntLayer<'_>>],
        tails: &Tails,
    ) -> [f64; 2] {
        let outcomes = |(place, row): &(usize, Vec<f64>)| {
            Some((*place, mixes[*place].as_mut()?.draws(row, incidence, &resolved.wave)))
        };
        let layers: Vec<_> = resolved.learnt.iter().filter_map(outcomes).collect();
        let mut matrices = resolved.matrices.clone();
        let count = layers.iter().map(|(_, draws)| draws.len()).min().unwrap_or(0);
        let (means, deviations): (Vec<_>, Vec<_>) = (0..count)
            .map(|draw| {
                layers.iter().for_each(|(place, draws)| matrices[*place] = draws[draw].matrix);
                let correction_db: f64 =
                    layers.iter().map(|(_, draws)| draws[draw].correction_db).sum();
                // Layers may come from one batch, so their scatter is taken to add up.
                let deviation_db: f64 =
                    layers.iter().map(|(_, draws)| draws[draw].deviation_db).sum();
                (resolved.through(&matrices) + correction_db, deviation_db)
            })
            .unzip();
        if layers.is_empty() {
            [resolved.through(&matrices); 2]
        } else {
            tails.of(&means, &deviations)
        }
    }
}

impl Predict for Wall {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn domain(&self) -> &Domain {
        &self.domain
    }

    fn evaluate(&self, rows: &[f64], values: &mut [f64]) {
        values
            .iter_mut()
            .zip(self.each_se_db(Incidence::Normal, rows))
            .for_each(|(value, se_db)| *value = se_db.unwrap_or(f64::NAN));
    }

    fn evaluate_at(&self, incidence: Incidence, rows: &[f64], values: &mut [f64]) -> Result<()> {
        values
            .iter_mut()
            .zip(self.each_se_db(incidence, rows))
            .try_for_each(|(value, se_db)| se_db.map(|se_db| *value = se_db))
    }

    fn margins(&self, rows: &[f64], level: f64, margins: &mut [f64]) -> Result<()> {
        margins_of_bounds(self, rows, level, margins)
    }

    fn bounds(&self, rows: &[f64], level: f64, bounds: &mut [[f64; 2]]) -> Result<()> {
        self.bounds_at(Incidence::Normal, rows, level, bounds)
    }

    fn bounds_at(
        &self,
        incidence: Incidence,
        rows: &[f64],
        level: f64,
        bounds: &mut [[f64; 2]],
    ) -> Result<()> {
        let tails = Tails::at(level)?;
        let mut mixes: Vec<_> = self.parts.iter().map(|_| None).collect();
        for (row, bounds) in rows.chunks_exact(self.schema.inputs().len()).zip(bounds) {
            let resolved = self.resolve(row, incidence, &mut mixes);
            *bounds = resolved.map_or([f64::NAN; 2], |resolved| {
                Self::interval(&resolved, incidence, &mut mixes, &tails)
            });
        }
        Ok(())
    }

    /// A layer that declines gives its own reason.
    fn predict_one(&self, row: &[f64]) -> Result<f64> {
        self.schema.check_row(row)?;
        if !self.domain.admits(row) {
            return Err(self.domain.reason(&self.schema, row, 0.0));
        }
        self.each_se_db(Incidence::Normal, row)
            .next()
            .ok_or_else(|| error!(InvalidData, "the row is empty"))?
    }

    fn predict_each(&self, rows: &ArrayRef2<f64>) -> Result<Vec<Result<f64>>> {
        self.schema.check_width(rows.ncols())?;
        let flat = row_major(rows.view());
        let answers =
            flat.chunks_exact(rows.ncols()).zip(self.each_se_db(Incidence::Normal, &flat));
        Ok(answers
            .map(|(row, se_db)| if self.domain.admits(row) { se_db } else { self.predict_one(row) })
            .collect())
    }
}
