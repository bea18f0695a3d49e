//! Reversible changes of scale, such as the papers' min-max mapping.
//!
//! A model owns its mappings and fits them on its training rows, so callers always pass physical units.

mod encoding;
mod min_max;

pub(crate) use encoding::{Encoding, Transform};
pub(crate) use encoding::{Feature, Logarithms};
pub use min_max::MinMax;

/// A reversible change to the values of one column.
///
/// `model::Remap` puts any mapping in front of any learner.
pub trait Mapping: std::fmt::Debug + Send + Sync {
    /// Maps values in place.
    fn forward(&self, values: &mut [f64]);

    /// Undoes [`Self::forward`] in place.
    fn inverse(&self, values: &mut [f64]);
}
