//! What every model and every learner does: [`Predict`] and [`Fit`].

mod fit;
mod predict;
mod remap;

pub use crate::domain::Domain;
pub use fit::{Fit, Fitted};
#[cfg(feature = "train")]
pub(crate) use predict::as_measured;
#[cfg(feature = "train")]
pub(crate) use predict::check_level;
pub(crate) use predict::margins_of_bounds;
pub use predict::{Interval, Predict};
pub use remap::{Remap, Remapped};

/// The methods of [`Predict`] for a model that stands for another.
#[cfg(feature = "train")]
macro_rules! delegate {
    (|$self:ident| $inner:expr) => {
        fn schema(&$self) -> &$crate::dataset::Schema {
            $inner.schema()
        }

        fn domain(&$self) -> &$crate::model::Domain {
            $inner.domain()
        }

        fn evaluate(&$self, rows: &[f64], values: &mut [f64]) {
            $inner.evaluate(rows, values);
        }

        fn evaluate_in(&$self, fixture: $crate::physics::Fixture, rows: &[f64], values: &mut [f64]) {
            $inner.evaluate_in(fixture, rows, values);
        }

        fn doubt(&$self, rows: &[f64], doubts: &mut [f64]) {
            $inner.doubt(rows, doubts);
        }

        fn margins(&$self, rows: &[f64], level: f64, margins: &mut [f64]) -> $crate::Result<()> {
            $inner.margins(rows, level, margins)
        }

        fn bounds(&$self, rows: &[f64], level: f64, bounds: &mut [[f64; 2]]) -> $crate::Result<()> {
            $inner.bounds(rows, level, bounds)
        }
    };
}

#[cfg(feature = "train")]
pub(crate) use delegate;
