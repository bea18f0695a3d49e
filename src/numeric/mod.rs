//! Arithmetic that knows nothing of tables or models.

pub(crate) mod distribution;
pub(crate) mod kernel;
#[cfg(feature = "train")]
pub(crate) mod optimize;
