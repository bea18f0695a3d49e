//! The papers' figures, and those of the explanations, as SVG.
//!
//! Colours are Okabe and Ito's, or viridis for a scale, which suit colour-blind readers.
//!
//! ```
//! use emishield::{plot, prelude::*};
//!
//! let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
//! let svg = plot::against_input(&data, "thickness_mm")?.caption("Simulated mortar").to_svg()?;
//! assert!(svg.contains("thickness (mm)") && svg.contains("SE (dB)"));
//! # Ok::<(), emishield::Error>(())
//! ```

mod data;
mod figure;
mod models;
mod scale;

pub use data::{against_frequency, against_input, sweeps};
pub use figure::Figure;
pub use models::{agreement, dependence, importance, search, split_agreement, study, training};
