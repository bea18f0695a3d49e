//! What a model file holds. Version 2 only adds to version 1, so one set of types reads both.
//! `tests/fixtures` has a file of every kind.
//!
//! Every model is rebuilt through its checking constructor.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Model;
use crate::auto::{Auto, Blend, Chosen, Intervals, Part};
use crate::dataset::{Column, Schema};
use crate::domain::{Category, Cloud, Domain, Gap, Pair, without_margin};
use crate::error::{ensure, error};
use crate::gp::{GaussianProcess, Process};
use crate::interval::{Calibrated, Calibration, Student};
use crate::linear::{Linear, Uncertainty};
use crate::mapping::{Encoding, MinMax};
use crate::mlp::{Activation, Ensemble, Layer, Mlp, Network};
use crate::model::Predict;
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
        let (schema, domain) = self.frame.open()?;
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
    inputs: Vec<StoredColumn>,
    target: StoredColumn,
    frequency: Option<usize>,
    thickness: Option<usize>,
    ranges: Vec<[f64; 2]>,
    /// Version 1 does not have this.
    measured: Option<Vec<Option<[f64; 2]>>>,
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
    ClampedNetworks { ensemble: StoredEnsemble, ranges: Vec<[f64; 2]> },
    Mean(f64),
    Process(Box<Process>),
    Physical(Box<Posterior>),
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
        let (schema, Domain { ranges, measured, output, refusal, categories, gaps, pairs, cloud }) =
            (model.schema(), model.domain().clone());
        let (inputs, target) =
            (schema.inputs().iter().map(column).collect(), column(schema.target()));
        Self {
            inputs,
            target,
            frequency: schema.frequency(),
            thickness: schema.thickness(),
            ranges,
            measured: Some(measured),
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
            measured,
            output_range,
            refusal,
            categories,
            gaps,
            pairs,
            cloud,
        } = self;
        let schema = Schema::new(inputs.into_iter().map(column), column(target))?
            .with_roles(frequency, thickness)?;
        let measured = measured.unwrap_or_else(|| measured_in_version_1(&ranges, cloud.as_ref()));
        Ok((
            schema,
            Domain {
                ranges,
                measured,
                output: output_range,
                refusal,
                categories,
                gaps,
                pairs,
                cloud,
            },
        ))
    }
}

/// A learnt domain has a cloud, and its ranges have margins. An input that varies and is not in the
/// cloud may have been given any reach, so its measured range is not known.
fn measured_in_version_1(ranges: &[[f64; 2]], cloud: Option<&Cloud>) -> Vec<Option<[f64; 2]>> {
    let measured = |(input, &range): (usize, &[f64; 2])| match cloud {
        None => Some(range),
        Some(cloud) => {
            let [least, greatest] = without_margin(range);
            (cloud.has(input) || least == greatest)
                .then_some([least.max(range[0]), greatest.min(range[1])])
        }
    };
    ranges.iter().enumerate().map(measured).collect()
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
                process: Box::new(model.process.clone()),
                student: model.student,
            },
            Model::Auto(Auto(Chosen::Physical(model))) => Self::of_slab(model, Self::AutoPhysical),
            Model::Auto(Auto(Chosen::Blended(model))) => {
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
                Slab::from_parts(schema, domain, Body::Version1(laws))?.into()
            }
            Stored::Physical(physical) => physical.open()?.into(),
            Stored::AutoPhysical(physical) => Auto(Chosen::Physical(physical.open()?)).into(),
            Stored::GaussianProcess { frame, process, student } => {
                let (schema, domain) = frame.open()?;
                GaussianProcess::from_parts(schema, domain, *process, student)?.into()
            }
            Stored::Auto { frame, parts, intervals } => {
                let (schema, domain) = frame.open()?;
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
                calibration.check()?;
                Calibrated { model: Self::try_from(*model)?, calibration }.into()
            }
        })
    }
}
