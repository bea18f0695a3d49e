//! Models and learners that stand for another.

use std::sync::Arc;

use super::{Fit, Fitted, Predict};
use crate::Result;
use crate::dataset::Samples;

/// The methods of [`Predict`] for a model that stands for another.
macro_rules! delegate {
    (|$self:ident| $inner:expr) => {
        $crate::model::delegate!(but for the recipe |$self| $inner);

        fn recipe(&$self) -> Option<$crate::model::Recipe<'_>> {
            $inner.recipe()
        }
    };
    (but for the recipe |$self:ident| $inner:expr) => {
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

        fn evaluate_at(&$self, incidence: $crate::physics::Incidence, rows: &[f64], values: &mut [f64]) -> $crate::Result<()> {
            $inner.evaluate_at(incidence, rows, values)
        }

        fn bounds_at(
            &$self,
            incidence: $crate::physics::Incidence,
            rows: &[f64],
            level: f64,
            bounds: &mut [[f64; 2]],
        ) -> $crate::Result<()> {
            $inner.bounds_at(incidence, rows, level, bounds)
        }
    };
}

pub(crate) use delegate;

macro_rules! for_pointers {
    ($($pointer:ty),+) => {$(
        impl<T: Predict + ?Sized> Predict for $pointer {
            delegate!(|self| (**self));
        }

        impl<T: Fit + ?Sized> Fit for $pointer where Self: Sync {
            type Model = T::Model;
            type Report = T::Report;

            fn fit(&self, samples: &dyn Samples) -> Result<Fitted<T::Model, T::Report>> {
                (**self).fit(samples)
            }

            fn fit_repeat(&self, samples: &dyn Samples, repeat: u64) -> Result<Fitted<T::Model, T::Report>> {
                (**self).fit_repeat(samples, repeat)
            }

            fn held_out(&self, samples: &dyn Samples, folds: &[Vec<usize>]) -> Vec<Option<Vec<f64>>> {
                (**self).held_out(samples, folds)
            }
        }
    )+};
}

for_pointers!(&T, Box<T>, Arc<T>);
