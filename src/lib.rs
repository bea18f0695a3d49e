#![cfg_attr(all(feature = "io", feature = "plot"), doc = include_str!("../README.md"))]
#![cfg_attr(
    not(all(feature = "io", feature = "plot")),
    doc = "Predicts the electromagnetic shielding effectiveness of materials."
)]
#![cfg_attr(docsrs, feature(doc_cfg))]

// A module imports only from the groups above its own, and from its own without a cycle.
mod error;
mod limits;
mod text;

mod kernel;
#[cfg(feature = "train")]
pub mod linalg;
#[cfg(feature = "train")]
mod parallel;
#[cfg(feature = "train")]
mod random;
#[cfg(feature = "train")]
mod watch;

pub mod dataset;
mod domain;
pub mod mapping;
pub mod metrics;
#[cfg(feature = "train")]
mod optimize;

pub mod model;
pub mod physics;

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
pub mod interval;
#[cfg(feature = "train")]
pub mod slab;
#[cfg(feature = "train")]
pub mod study;

#[cfg(feature = "io")]
pub mod io;
#[cfg(feature = "plot")]
pub mod plot;

pub mod prelude;

pub use error::{Error, ErrorKind, Result};
pub use model::{Fit, Predict};
pub use ndarray;
