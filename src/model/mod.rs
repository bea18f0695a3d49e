//! What every model and every learner does: [`Predict`] and [`Fit`].

mod fit;
mod predict;
mod remap;

pub use crate::domain::Domain;
pub use fit::{Fit, Fitted};
#[cfg(feature = "train")]
pub(crate) use predict::check_level;
pub use predict::{Interval, Predict};
pub use remap::{Remap, Remapped};
