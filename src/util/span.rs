//! The range of some values, and when it is only rounding.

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
