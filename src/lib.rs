//! Predicts the electromagnetic shielding effectiveness of materials.

pub mod dataset;
mod domain;
mod error;
#[cfg(feature = "train")]
pub mod interval;
mod kernel;
mod limits;
pub mod linear;
pub mod mapping;
pub mod measurement;
pub mod metrics;
pub mod mlp;
pub mod model;
pub mod physics;
pub mod published;
#[cfg(feature = "train")]
pub mod slab;
#[cfg(feature = "train")]
pub mod study;
mod text;
#[cfg(feature = "train")]
pub mod validation;

#[cfg(feature = "train")]
pub mod linalg;
#[cfg(feature = "train")]
mod optimize;
#[cfg(feature = "train")]
mod parallel;
#[cfg(feature = "train")]
mod random;
#[cfg(feature = "train")]
mod watch;

pub use error::{Error, ErrorKind, Result};
pub use model::{Fit, Predict};
pub use ndarray;
