//! Figures of specimens, data and models, as SVG.
//!
//! Colours are Okabe and Ito's, or viridis for a scale, which suit colour-blind readers.
//! Lines also differ in their markers and dashes. A [`Figure`] takes a size, labels, limits and more series.
//!
//! ```
//! use emishield::{plot, prelude::*};
//!
//! let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
//! let svg = plot::against_input(&data, "thickness_mm")?.caption("Simulated mortar").to_svg()?;
//! assert!(svg.contains("Thickness (mm)") && svg.contains("SE (dB)"));
//! # Ok::<(), emishield::Error>(())
//! ```

mod data;
mod figure;
mod label;
mod models;
mod panel;
mod scale;
mod series;
mod specimens;
mod style;
mod svg;

pub use data::{against_frequency, against_input};
pub use figure::Figure;
pub use models::{
    agreement, dependence, importance, predictions, search, split_agreement, study, trade_off,
    training,
};
pub use specimens::{reflection_loss, reflection_map, shielding_bars, spectra, sweeps};
