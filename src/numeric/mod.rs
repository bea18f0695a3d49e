//! Arithmetic that knows nothing of tables or models.

pub(crate) mod distribution;
pub(crate) mod kernel;
pub(crate) mod network;
#[cfg(feature = "train")]
pub(crate) mod optimize;
