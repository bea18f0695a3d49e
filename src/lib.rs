//! Predicts the electromagnetic shielding effectiveness (SE) of materials, and says when it does not know.
//!
//! ```
//! use emishield::prelude::*;
//!
//! let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
//! let model = Auto::trainer().fit(&data)?.model;
//!
//! let mix = |fibre_vol_pct| {
//!     model.schema().row([
//!         ("fibre_vol_pct", fibre_vol_pct), ("aspect_ratio", 625.0), ("water_cement", 0.4),
//!         ("sand_cement", 1.0), ("thickness_mm", 20.0), ("frequency_ghz", 1.5),
//!     ])
//! };
//! let se_db = model.predict_interval(&mix(0.7)?, 0.9)?;
//! assert!(se_db.lower > 14.0 && se_db.upper < 17.0);
//! assert!(model.predict_one(&mix(9.0)?).is_err()); // no specimen had 9%
//! # Ok::<(), emishield::Error>(())
//! ```
//!
//! The [manual] starts with a [guide by task](manual::guide). The cement paper's [printed
//! models](published) give impossible values: they are for reproduction, and design needs retraining.
//!
//! | Feature | Adds | Default |
//! |---|---|---|
//! | none | Published and embedded models, datasets, metrics, physics and sweeps | |
//! | `serde` | Loading and evaluating any saved model, with its intervals; serde's traits | yes |
//! | `train` | Every learner, validation, explanation and design | yes |
//! | `io` | Tables, instruments' exports, MATLAB, and model files on disk | yes |
//! | `plot` | SVG figures | yes |
//! | `rayon` | Threads | yes |
//! | `xlsx` | `.xlsx`, `.xls` and `.ods` workbooks | no |
//! | `lapack` | A solver on ndarray-linalg | no |
#![cfg_attr(docsrs, feature(doc_cfg))]
// Without every feature, some private helpers have no caller.
#![cfg_attr(
    not(all(feature = "io", feature = "plot")),
    allow(dead_code, unused_imports, unused_macros)
)]

// `docs/design.md` gives the layers, which these groups follow.
mod error;
mod util;

#[cfg(feature = "train")]
pub mod linalg;
mod numeric;
pub mod physics;

pub mod dataset;
pub mod mapping;
pub mod metrics;
pub mod model;

pub mod linear;
pub mod measurement;
pub mod mlp;
pub mod published;
#[cfg(feature = "train")]
pub mod validation;

#[cfg(feature = "serde")]
pub mod auto;
#[cfg(feature = "serde")]
pub mod gp;
#[cfg(feature = "serde")]
pub mod interval;
#[cfg(feature = "serde")]
pub mod slab;

#[cfg(feature = "train")]
pub mod design;
#[cfg(feature = "train")]
pub mod explain;
#[cfg(feature = "train")]
pub mod study;

#[cfg(feature = "io")]
pub mod io;
#[cfg(feature = "plot")]
pub mod plot;

#[cfg(any(doc, doctest))]
pub mod manual;
pub mod prelude;

pub use error::{Error, ErrorKind, Refusal, Result, Rule};
pub use model::{Fit, Predict};
pub use ndarray;
