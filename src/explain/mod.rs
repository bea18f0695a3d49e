//! What a model's answers depend on, for any [`Predict`](crate::Predict).
//!
//! Both methods describe the model, not the material: they ask it about mixes that nobody cast.
//!
//! ```
//! use emishield::explain::{Importance, PartialDependence};
//! use emishield::prelude::*;
//!
//! let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
//! let split = Splitter::new(70.0, 0.0, 30.0).split(&data)?;
//! let model = Linear::trainer().fit(&split.train)?.model;
//!
//! let importance = Importance::of(&model, &split.test, 0)?;
//! assert!(["fibre_vol_pct", "thickness_mm"].contains(&importance.inputs[0].name.as_str()));
//!
//! let curve = PartialDependence::of(&model, &split.test, "thickness_mm")?;
//! assert!(curve.points.is_sorted_by_key(|point| point.mean));
//! # Ok::<(), emishield::Error>(())
//! ```

mod dependence;
mod importance;

pub use dependence::{DependencePoint, PartialDependence};
pub use importance::{Importance, InputImportance};
