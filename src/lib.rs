//! Predicts the electromagnetic shielding effectiveness (SE) of materials, and says when it does not know.
//!
//! ```
//! use emishield::prelude::*;
//!
//! let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
//! let model = Auto::trainer().fit(&data)?.model;
//!
//! // Fibre %, w/c, s/c, thickness in mm, aspect ratio, GHz.
//! let se_db = model.predict_interval(&[0.7, 0.4, 1.0, 20.0, 625.0, 1.5], 0.9)?;
//! assert!(se_db.lower < 15.5 && 15.5 < se_db.upper);
//! assert!(model.predict_one(&[9.0, 0.4, 1.0, 20.0, 625.0, 1.5]).is_err());
//! # Ok::<(), emishield::Error>(())
//! ```
//!
//! The [manual] starts with a [guide by task](manual::guide). The cement paper's [printed
//! models](published) give impossible values: they are for reproduction, and design needs retraining.
//!
//! | Feature | Adds | Default |
//! |---|---|---|
//! | none | Published and embedded models, datasets, metrics, physics and sweeps | |
//! | `train` | Every learner, validation, intervals, explanation and design | yes |
//! | `io` | Tables, Touchstone, MATLAB and the model file | yes |
//! | `plot` | SVG figures | yes |
//! | `rayon` | Threads | yes |
//! | `xlsx` | `.xlsx` and `.xls` workbooks | no |
//! | `lapack` | A solver on ndarray-linalg | no |
#![cfg_attr(docsrs, feature(doc_cfg))]

// A module imports only from the groups above its own, and from its own without a cycle.
mod error;
mod limits;
mod span;
mod text;

#[cfg(feature = "train")]
mod distribution;
mod kernel;
#[cfg(feature = "train")]
pub mod linalg;
#[cfg(feature = "train")]
mod parallel;
#[cfg(feature = "train")]
mod random;
#[cfg(feature = "train")]
mod watch;

pub mod physics;

pub mod dataset;
mod domain;
pub mod mapping;
pub mod metrics;
#[cfg(feature = "train")]
mod optimize;

pub mod model;

pub mod linear;
pub mod measurement;
pub mod mlp;

pub mod published;
#[cfg(feature = "train")]
pub mod validation;

#[cfg(feature = "train")]
pub mod auto;
#[cfg(feature = "train")]
pub mod design;
#[cfg(feature = "train")]
pub mod explain;
#[cfg(feature = "train")]
pub mod gp;
#[cfg(feature = "train")]
pub mod interval;
#[cfg(feature = "train")]
pub mod slab;
#[cfg(feature = "train")]
pub mod study;

#[cfg(feature = "io")]
pub mod io;
#[cfg(feature = "plot")]
pub mod plot;

#[cfg(any(doc, doctest))]
pub mod manual;
pub mod prelude;

pub use error::{Error, ErrorKind, Result};
pub use model::{Fit, Predict};
pub use ndarray;
