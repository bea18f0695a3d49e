//! Inverse design: the cheapest mix or wall that meets a requirement, and what to cast next.
//!
//! [Walls and campaigns](crate::manual::walls) says how each works.
//!
//! ```
//! use emishield::design::Requirement;
//! use emishield::prelude::*;
//!
//! let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
//! let model = Conformal::new(Linear::trainer()).fit(&data)?.model;
//! let wall = |se_db| {
//!     Requirement::new(se_db, "fibre_vol_pct")
//!         .band_hz(1e9..=6e9)
//!         .fix("thickness_mm", 20.0)
//!         .fix("water_cement", 0.4)
//!         .fix("sand_cement", 1.0)
//!         .fix("aspect_ratio", 625.0)
//! };
//!
//! let design = wall(15.0).solve(&model)?;
//! assert!(design.worst_db >= 15.0 && design.level == Some(0.9));
//!
//! assert_eq!(wall(60.0).solve(&model).unwrap_err().kind(), emishield::ErrorKind::OutOfReach);
//! assert!(!wall(60.0).nearest(&model)?.is_met);
//! # Ok::<(), emishield::Error>(())
//! ```

mod bounds;
mod condition;
mod constraints;
mod evolve;
mod idle;
mod line;
mod margin;
mod measured;
mod next;
mod report;
mod requirement;
mod search;
mod space;
mod wall;
mod worst;

pub use constraints::Constraints;
pub use next::{Next, Suggestion};
pub use report::{Check, Design};
pub use requirement::Requirement;
pub use wall::{Layers, Wall};
