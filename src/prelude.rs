//! The traits and the types that most programs use.

pub use crate::dataset::{Dataset, Samples, Schema};
#[cfg(feature = "io")]
pub use crate::io::Table;
pub use crate::linear::Linear;
pub use crate::mlp::Mlp;
pub use crate::model::{Fit, Fitted, Predict};
#[cfg(feature = "serde")]
pub use crate::{auto::Auto, gp::GaussianProcess, model::Model, slab::Slab};
#[cfg(feature = "train")]
pub use crate::{
    dataset::Splitter,
    interval::Conformal,
    validation::{CrossValidation, Search},
};
