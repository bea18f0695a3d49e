//! What a model file holds. Each version only adds to the last, so one set of types reads them all.
//! `tests/fixtures` has a file of every kind.
//!
//! Every model is rebuilt through its checking constructor.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Model;
use crate::auto::{Auto, Blend, Chosen, FromRecipe, Intervals, Part};
use crate::dataset::Schema;
use crate::error::{ensure, error};
use crate::gp::{GaussianProcess, Process};
use crate::interval::{Calibrated, Calibration, Student};
use crate::linear::{Linear, Uncertainty};
use crate::mapping::{Encoding, MinMax};
use crate::mlp::{Activation, Ensemble, Layer, Mlp, Network};
use crate::model::{Domain, Predict};
use crate::slab::{Body, Laws, Posterior, Slab};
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
    Physical(StoredPhysical),
    GaussianProcess {
        frame: Frame,
        process: Box<Process>,
        student: Student,
    },
    Auto {
        frame: Frame,
        parts: Vec<(f64, StoredPart)>,
        #[serde(flatten)]
        intervals: Intervals,
    },
    AutoPhysical(StoredPhysical),
    /// An `Auto` model with measured inputs, and what it learnt without them.
    AutoWithRecipe {
        model: Box<Stored>,
        recipe: Box<Stored>,
        /// A Gaussian process for each measured input, with whether it predicts the logarithm.
        measurements: Vec<(Stored, bool)>,
    },
    Calibrated {
        model: Box<Stored>,
        calibration: Calibration,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredPhysical {
    frame: Frame,
    posterior: Posterior,
    describes_data: bool,
}

impl StoredPhysical {
    fn open(self) -> Result<Slab> {
        let Frame { schema, domain } = self.frame;
        Slab::from_parts(
            schema,
            domain,
            Body::Posterior { posterior: self.posterior, describes_data: self.describes_data },
        )
    }
}

/// The schema and the domain.
#[derive(Serialize, Deserialize)]
pub(super) struct Frame {
    #[serde(flatten)]
    schema: Schema,
    #[serde(flatten)]
    domain: Domain,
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
    ClampedNetworks { ensemble: StoredEnsemble, ranges: Vec<[f64; 2]> },
    Mean(f64),
    Process(Box<Process>),
    Physical(Box<Posterior>),
    Slab(Laws),
    Trees(crate::auto::Trees),
}

impl Frame {
    fn of(model: &dyn Predict) -> Self {
        Self { schema: model.schema().clone(), domain: model.domain().clone() }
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

impl Stored {
    fn of_slab(slab: &Slab, kind: fn(StoredPhysical) -> Self) -> Self {
        let frame = Frame::of(slab);
        match slab.body.clone() {
            Body::Posterior { posterior, describes_data } => {
                kind(StoredPhysical { frame, posterior, describes_data })
            }
            Body::Version1(laws) => Self::Slab { frame, laws },
        }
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
            Model::Slab(model) => Self::of_slab(model, Self::Physical),
            Model::GaussianProcess(model) => Self::GaussianProcess {
                frame,
                process: model.process.clone(),
                student: model.student,
            },
            Model::Auto(Auto { chosen, recipe: Some(recipe) }) => {
                let stored = |model: Model| Self::from(&model);
                let each = recipe.of_measurements.iter().cloned();
                Self::AutoWithRecipe {
                    model: Box::new(stored(Auto::from(chosen.clone()).into())),
                    recipe: Box::new(stored(recipe.model.clone().into())),
                    measurements: each
                        .map(|(process, is_logarithm)| (stored(process.into()), is_logarithm))
                        .collect(),
                }
            }
            Model::Auto(Auto { chosen: Chosen::Physical(model), .. }) => {
                Self::of_slab(model, Self::AutoPhysical)
            }
            Model::Auto(Auto { chosen: Chosen::Blended(model), .. }) => {
                let part = |part: &Part| match part {
                    Part::Clamped(ensemble, ranges) => StoredPart::ClampedNetworks {
                        ensemble: StoredEnsemble::of(ensemble),
                        ranges: ranges.clone(),
                    },
                    Part::Mean(mean) => StoredPart::Mean(*mean),
                    Part::Process(process) => StoredPart::Process(process.clone()),
                    Part::Networks(ensemble) => StoredPart::Networks(StoredEnsemble::of(ensemble)),
                    Part::Physical(posterior) => StoredPart::Physical(posterior.clone()),
                    Part::Laws(laws) => StoredPart::Slab(laws.clone()),
                    Part::Trees(trees) => StoredPart::Trees(trees.clone()),
                };
                Self::Auto {
                    frame,
                    parts: model.blend.0.iter().map(|(weight, own)| (*weight, part(own))).collect(),
                    intervals: model.intervals.clone(),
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
                let Frame { schema, domain } = frame;
                let model = Linear::new(schema, domain, intercept, slopes)?
                    .with_uncertainty(uncertainty)?;
                source.into_iter().fold(model, Linear::with_source).into()
            }
            Stored::Mlp { frame, source, ensemble } => {
                let Frame { schema, domain } = frame;
                source
                    .into_iter()
                    .fold(Mlp::from_parts(schema, domain, ensemble.open()?)?, Mlp::with_source)
                    .into()
            }
            Stored::Slab { frame, laws } => {
                let Frame { schema, domain } = frame;
                Slab::from_parts(schema, domain, Body::Version1(laws))?.into()
            }
            Stored::Physical(physical) => physical.open()?.into(),
            Stored::AutoPhysical(physical) => Auto::from(Chosen::Physical(physical.open()?)).into(),
            Stored::AutoWithRecipe { model, recipe, measurements } => {
                let wrong_kind = || error!(InvalidData, "a part of the model is of the wrong kind");
                let auto = |stored: Box<Stored>| match Self::try_from(*stored)? {
                    Self::Auto(model) => Ok(model),
                    _ => Err(wrong_kind()),
                };
                let process = |(stored, is_logarithm): (Stored, bool)| match Self::try_from(stored)?
                {
                    Self::GaussianProcess(model) => Ok((model, is_logarithm)),
                    _ => Err(wrong_kind()),
                };
                let of_measurements =
                    measurements.into_iter().map(process).collect::<Result<_>>()?;
                auto(model)?
                    .with_recipe(FromRecipe { model: auto(recipe)?, of_measurements })?
                    .into()
            }
            Stored::GaussianProcess { frame, process, student } => {
                let Frame { schema, domain } = frame;
                GaussianProcess::from_parts(schema, domain, *process, student)?.into()
            }
            Stored::Auto { frame, parts, intervals } => {
                let Frame { schema, domain } = frame;
                let part = |part| match part {
                    StoredPart::Networks(ensemble) => ensemble.open().map(Part::Networks),
                    StoredPart::Slab(laws) => Ok(Part::Laws(laws)),
                    StoredPart::ClampedNetworks { ensemble, ranges } => {
                        Ok(Part::Clamped(ensemble.open()?, ranges))
                    }
                    StoredPart::Mean(mean) => Ok(Part::Mean(mean)),
                    StoredPart::Process(process) => Ok(Part::Process(process)),
                    StoredPart::Physical(posterior) => Ok(Part::Physical(posterior)),
                    StoredPart::Trees(trees) => Ok(Part::Trees(trees)),
                };
                let parts = parts
                    .into_iter()
                    .map(|(weight, own)| Ok((weight, part(own)?)))
                    .collect::<Result<_>>()?;
                Auto::blended(schema, domain, Blend(parts), intervals)?.into()
            }
            Stored::Calibrated { model, calibration } => {
                Calibrated::new(Self::try_from(*model)?, calibration)?.into()
            }
        })
    }
}
