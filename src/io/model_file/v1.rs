//! Version 1 of the model file. It is frozen: `tests/fixtures/v1` holds a file of every kind.
//!
//! Every model is rebuilt through its checking constructor.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Model;
use crate::auto::{Auto, Blend, Part};
use crate::dataset::{Column, Schema};
use crate::domain::{Category, Cloud, Domain, Gap, Pair};
use crate::error::{ensure, error};
use crate::interval::{Calibrated, Calibration};
use crate::linear::{Linear, Uncertainty};
use crate::mapping::{Encoding, MinMax};
use crate::mlp::{Activation, Ensemble, Layer, Mlp, Network};
use crate::model::Predict;
use crate::slab::{Laws, Slab};
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stored {
    Linear {
        frame: Frame,
        source: Option<String>,
        intercept: f64,
        slopes: Vec<f64>,
        uncertainty: Option<Uncertainty>,
    },
    Mlp {
        frame: Frame,
        source: Option<String>,
        ensemble: StoredEnsemble,
    },
    Slab {
        frame: Frame,
        laws: Laws,
    },
    Auto {
        frame: Frame,
        parts: Vec<(f64, StoredPart)>,
        calibration: Calibration,
    },
    Calibrated {
        model: Box<Stored>,
        calibration: Calibration,
    },
}

/// The schema and the domain.
#[derive(Serialize, Deserialize)]
pub(super) struct Frame {
    inputs: Vec<StoredColumn>,
    target: StoredColumn,
    frequency: Option<usize>,
    thickness: Option<usize>,
    ranges: Vec<[f64; 2]>,
    output_range: [f64; 2],
    refusal: Option<String>,
    categories: Vec<Category>,
    gaps: Vec<Gap>,
    pairs: Vec<Pair>,
    cloud: Option<Cloud>,
}

#[derive(Serialize, Deserialize)]
struct StoredColumn {
    name: String,
    unit: Option<String>,
    levels: Vec<String>,
    ordinal: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredEnsemble {
    features: Encoding,
    networks: Vec<Vec<StoredLayer>>,
    target: MinMax,
}

#[derive(Serialize, Deserialize)]
struct StoredLayer {
    weights: Vec<Vec<f64>>,
    biases: Vec<f64>,
    activation: Activation,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StoredPart {
    Networks(StoredEnsemble),
    Slab(Laws),
    Trees(crate::auto::Trees),
}

impl Frame {
    fn of(model: &dyn Predict) -> Self {
        let column = |c: &Column| StoredColumn {
            name: c.name().to_owned(),
            unit: c.unit().map(str::to_owned),
            levels: c.levels().to_vec(),
            ordinal: c.is_ordinal(),
        };
        let (schema, Domain { ranges, output, refusal, categories, gaps, pairs, cloud }) =
            (model.schema(), model.domain().clone());
        let (inputs, target) =
            (schema.inputs().iter().map(column).collect(), column(schema.target()));
        Self {
            inputs,
            target,
            frequency: schema.frequency(),
            thickness: schema.thickness(),
            ranges,
            output_range: output,
            refusal,
            categories,
            gaps,
            pairs,
            cloud,
        }
    }

    fn open(self) -> Result<(Schema, Domain)> {
        // The unit is taken as stored, whatever a later release would read in the name.
        let column = |StoredColumn { name, unit, levels, ordinal }| {
            let column = unit
                .iter()
                .fold(Column::category(name, levels), |column, unit| column.with_unit(unit));
            if ordinal { column.ordinal() } else { column }
        };
        let Self {
            inputs,
            target,
            frequency,
            thickness,
            ranges,
            output_range,
            refusal,
            categories,
            gaps,
            pairs,
            cloud,
        } = self;
        let schema = Schema::new(inputs.into_iter().map(column), column(target))?
            .with_roles(frequency, thickness)?;
        Ok((
            schema,
            Domain { ranges, output: output_range, refusal, categories, gaps, pairs, cloud },
        ))
    }
}

impl StoredEnsemble {
    fn of(ensemble: &Ensemble) -> Self {
        let layer = |layer: Layer| StoredLayer {
            weights: layer.weights.rows().into_iter().map(|row| row.to_vec()).collect(),
            biases: layer.biases.to_vec(),
            activation: layer.activation,
        };
        let networks = ensemble
            .members()
            .iter()
            .map(|network| network.layers().into_iter().map(layer).collect())
            .collect();
        Self { features: ensemble.encoding().clone(), networks, target: ensemble.target() }
    }

    fn open(self) -> Result<Ensemble> {
        let layer = |StoredLayer { weights, biases, activation }| {
            let width = weights.first().map_or(0, Vec::len);
            ensure!(
                weights.iter().all(|row| row.len() == width),
                InvalidData,
                "a layer's rows of weights differ in length"
            );
            let weights = Array2::from_shape_vec((weights.len(), width), weights.concat())
                .map_err(|cause| error!(InvalidData, "{cause}"))?;
            Ok(Layer { weights, biases: biases.into(), activation })
        };
        let network = |layers: Vec<StoredLayer>| {
            Network::from_layers(&layers.into_iter().map(layer).collect::<Result<Vec<_>>>()?)
        };
        Ensemble::new(
            self.features,
            self.networks.into_iter().map(network).collect::<Result<_>>()?,
            self.target,
        )
    }
}

impl From<&Model> for Stored {
    fn from(model: &Model) -> Self {
        let frame = Frame::of(model);
        match model {
            Model::Linear(model) => Self::Linear {
                frame,
                source: model.source().map(str::to_owned),
                intercept: model.intercept(),
                slopes: model.slopes().to_vec(),
                uncertainty: model.uncertainty.clone(),
            },
            Model::Mlp(model) => Self::Mlp {
                frame,
                source: model.source().map(str::to_owned),
                ensemble: StoredEnsemble::of(&model.body),
            },
            Model::Slab(model) => Self::Slab { frame, laws: model.laws.clone() },
            Model::Auto(model) => {
                let part = |part: &Part| match part {
                    Part::Networks(ensemble) => StoredPart::Networks(StoredEnsemble::of(ensemble)),
                    Part::Slab(laws) => StoredPart::Slab(laws.clone()),
                    Part::Trees(trees) => StoredPart::Trees(trees.clone()),
                };
                Self::Auto {
                    frame,
                    parts: model.blend.0.iter().map(|(weight, own)| (*weight, part(own))).collect(),
                    calibration: model.calibration.clone(),
                }
            }
            Model::Calibrated(model) => Self::Calibrated {
                model: Box::new(model.model().into()),
                calibration: model.calibration.clone(),
            },
        }
    }
}

impl TryFrom<Stored> for Model {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self> {
        Ok(match stored {
            Stored::Linear { frame, source, intercept, slopes, uncertainty } => {
                let (schema, domain) = frame.open()?;
                uncertainty.iter().try_for_each(|known| known.check(&schema))?;
                let mut model = Linear::new(schema, domain, intercept, slopes)?;
                model.uncertainty = uncertainty;
                source.into_iter().fold(model, Linear::with_source).into()
            }
            Stored::Mlp { frame, source, ensemble } => {
                let (schema, domain) = frame.open()?;
                source
                    .into_iter()
                    .fold(Mlp::from_parts(schema, domain, ensemble.open()?)?, Mlp::with_source)
                    .into()
            }
            Stored::Slab { frame, laws } => {
                let (schema, domain) = frame.open()?;
                Slab::from_parts(schema, domain, laws)?.into()
            }
            Stored::Auto { frame, parts, calibration } => {
                let (schema, domain) = frame.open()?;
                let part = |part| match part {
                    StoredPart::Networks(ensemble) => ensemble.open().map(Part::Networks),
                    StoredPart::Slab(laws) => Ok(Part::Slab(laws)),
                    StoredPart::Trees(trees) => Ok(Part::Trees(trees)),
                };
                let parts = parts
                    .into_iter()
                    .map(|(weight, own)| Ok((weight, part(own)?)))
                    .collect::<Result<_>>()?;
                calibration.check()?;
                Auto::from_parts(schema, domain, Blend(parts), calibration)?.into()
            }
            Stored::Calibrated { model, calibration } => {
                calibration.check()?;
                Calibrated { model: Self::try_from(*model)?, calibration }.into()
            }
        })
    }
}
