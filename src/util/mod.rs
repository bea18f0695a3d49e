//! Small tools that know nothing of shielding.

pub(crate) mod limits;
pub(crate) mod parallel;
#[cfg(feature = "train")]
pub(crate) mod random;
pub(crate) mod span;
pub(crate) mod text;
pub(crate) mod watch;
