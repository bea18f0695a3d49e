//! The traits and the types that most programs use.

pub use crate::dataset::{Dataset, Samples, Schema};
#[cfg(feature = "io")]
pub use crate::io::{Model, Table};
pub use crate::linear::Linear;
pub use crate::mlp::Mlp;
pub use crate::model::{Fit, Fitted, Predict};
#[cfg(feature = "train")]
pub use crate::{
    auto::Auto,
    dataset::Splitter,
    gp::GaussianProcess,
    interval::Conformal,
    slab::Slab,
    validation::{CrossValidation, Search},
};
