//! Reversible changes of scale, such as the papers' min-max mapping.
//!
//! A model owns its mappings and fits them on its training rows, so callers always pass physical units.

mod encoding;
mod min_max;

pub(crate) use encoding::{Encoding, Transform};
#[cfg(feature = "train")]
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

/// The least and the greatest value.
pub(crate) fn span(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    values.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[least, greatest], value| {
        [least.min(value), greatest.max(value)]
    })
}

/// The relative difference below which two values differ only by rounding.
pub(crate) const ROUNDING: f64 = 1e-13;

/// Whether values with this span differ only by rounding, as 0.3 and 0.1 + 0.2 do.
pub(crate) fn is_constant(least: f64, greatest: f64) -> bool {
    greatest - least <= ROUNDING * least.abs().max(greatest.abs()) + 1e-150
}
