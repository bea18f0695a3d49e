//! One file format for all the crate's models.

mod any_learner;
mod checksum;
mod stored;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

pub use any_learner::AnyLearner;

use crate::auto::Auto;
use crate::error::{ensure, error};
use crate::gp::GaussianProcess;
use crate::interval::Calibrated;
use crate::linear::Linear;
use crate::mlp::Mlp;
use crate::model::Predict;
use crate::slab::Slab;
use crate::{Error, Result};

const FORMAT: &str = "emishield-model";
const VERSION: u64 = 3;

/// Any of the crate's models, as the model file holds it. It reloads to the same bits.
///
/// It also implements serde's traits, with the same checks, for any self-describing format that keeps
/// every bit of an `f64`.
///
/// ```
/// use emishield::prelude::*;
///
/// let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
/// let model = Model::from(Mlp::trainer().fit(&data)?.model);
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("mortar.json");
/// model.save(&path)?;
/// assert_eq!(Model::load(&path)?, model);
/// # Ok::<(), emishield::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Model {
    /// A regression.
    Linear(Linear),
    /// A network.
    Mlp(Mlp),
    /// The physical learner's model.
    Slab(Slab),
    /// A Gaussian process.
    GaussianProcess(GaussianProcess),
    /// The default learner's model.
    Auto(Auto),
    /// Any of these, with conformal intervals.
    Calibrated(Box<Calibrated<Model>>),
}

#[derive(Serialize)]
struct Envelope {
    format: &'static str,
    version: u64,
    checksum: String,
    model: Value,
}

impl Model {
    /// Reads and checks the text of a model file, as from `include_str!`.
    pub fn from_json(text: &str) -> Result<Self> {
        Self::open(serde_json::from_str(text).map_err(|cause| {
            error!(InvalidData, "it is not a model file, or is damaged: {cause}")
        })?)
    }

    /// The text of the model's file.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self)
            .expect("a model holds only strings, finite numbers and lists of them")
            + "\n"
    }

    fn open(mut file: Value) -> Result<Self> {
        ensure!(
            file["format"] == FORMAT,
            InvalidData,
            "it is not a model file: its `format` is not `{FORMAT}`"
        );
        let version = file["version"].as_u64().unwrap_or(0);
        ensure!(
            version <= VERSION,
            Unsupported,
            "it has the newer format version {version}, and this release reads up to {VERSION}; upgrade emishield"
        );
        ensure!(version > 0, InvalidData, "the model file has no valid `version`");
        let model = file["model"].take();
        ensure!(
            file["checksum"] == checksum::of(&model),
            InvalidData,
            "the model file is damaged or was edited: its checksum does not match"
        );
        let stored =
            stored::Stored::deserialize(model).map_err(|cause| error!(InvalidData, "{cause}"));
        stored
            .and_then(Self::try_from)
            .map_err(|error: Error| error.at("the model file is not valid"))
    }

    fn inner(&self) -> &dyn Predict {
        match self {
            Self::Linear(model) => model,
            Self::Mlp(model) => model,
            Self::Slab(model) => model,
            Self::GaussianProcess(model) => model,
            Self::Auto(model) => model,
            Self::Calibrated(model) => &**model,
        }
    }
}

impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let model =
            serde_json::to_value(stored::Stored::from(self)).map_err(serde::ser::Error::custom)?;
        Envelope { format: FORMAT, version: VERSION, checksum: checksum::of(&model), model }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::open(Value::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl Predict for Model {
    crate::model::delegate!(|self| self.inner());
}

macro_rules! kinds_of_model {
    ($($kind:ident),+) => {$(
        impl From<$kind> for Model {
            fn from(model: $kind) -> Self {
                Self::$kind(model)
            }
        }

        /// As its model file holds it.
        impl Serialize for $kind {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Model::$kind(self.clone()).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $kind {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                match Model::deserialize(deserializer)? {
                    Model::$kind(model) => Ok(model),
                    _ => Err(serde::de::Error::custom(concat!("the model is no `", stringify!($kind), "`; read it as a `Model`"))),
                }
            }
        }
    )+};
}

kinds_of_model!(Linear, Mlp, Slab, GaussianProcess, Auto);

impl<M: Into<Model>> From<Calibrated<M>> for Model {
    fn from(Calibrated { model, calibration }: Calibrated<M>) -> Self {
        Self::Calibrated(Box::new(Calibrated { model: model.into(), calibration }))
    }
}
