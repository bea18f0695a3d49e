//! What every model and every learner does, [`Predict`] and [`Fit`], and where a model may answer.
//!
//! References, `Box`es and `Arc`s of models are models, and those of learners are learners.

pub(crate) mod domain;
mod estimates;
mod fit;
mod forward;
mod interval;
mod predict;
mod recipe;
mod remap;
#[cfg(feature = "serde")]
mod saved;

pub use domain::Domain;
#[cfg(feature = "train")]
pub(crate) use domain::Total;
pub(crate) use estimates::Estimates;
pub use fit::{Fit, Fitted};
pub(crate) use forward::delegate;
pub use interval::Interval;
pub(crate) use interval::check_level;
pub use predict::Predict;
pub(crate) use predict::{as_measured, bounds_of_margins, margins_of_bounds, write_bounds};
pub use recipe::Recipe;
pub use remap::{Remap, Remapped};
#[cfg(feature = "serde")]
pub use saved::{AnyLearner, Model};
