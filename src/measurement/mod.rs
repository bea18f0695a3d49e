//! Measured sweeps: SE, the material behind it, what papers report, textile grades and datasets.
//!
//! ```
//! use emishield::measurement::{Grade, Sweep, Use};
//!
//! // ASTM D4935: a reference specimen and a load specimen, as S21 in dB.
//! let hz = [0.5e9, 1.0e9, 1.5e9];
//! let reference = Sweep::from_s21_db(&hz, &[-1.0, -1.2, -1.5])?;
//! let fabric = Sweep::from_s21_db(&hz, &[-29.0, -28.2, -27.42])?.relative_to(&reference)?;
//!
//! let worst = fabric.band(0.8e9..=1.5e9)?.least();
//! approx::assert_abs_diff_eq!(worst.se_db, 25.92, epsilon = 1e-12);
//! assert_eq!(Use::General.grade(worst.se_db), Some(Grade::VeryGood));
//! # Ok::<(), emishield::Error>(())
//! ```

mod combine;
mod datasets;
mod extraction;
#[cfg(feature = "train")]
mod fit;
mod grade;
mod measured;
mod quantity;
mod specimen;
mod spectrum;
mod sweep;
mod two_port;

pub use extraction::Extraction;
#[cfg(feature = "train")]
pub use fit::{Law, Material, MaterialFit, Parameter};
pub use grade::{Grade, Use};
pub use measured::{Constants, MaterialPoint, MeasuredMaterial, Undetermined};
pub use quantity::Quantity;
pub use specimen::{BandMeans, Specimen};
pub use spectrum::Spectrum;
pub use sweep::{Point, Powers, Sweep};
pub use two_port::{Geometry, Phasor, Scattering, TwoPort};
