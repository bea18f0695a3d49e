//! Measured sweeps: SE from an analyser's numbers, textile grades, datasets and material fits.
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
#[cfg(feature = "train")]
mod fit;
mod grade;
mod specimens;
mod sweep;

#[cfg(feature = "train")]
pub use fit::{Law, Material, MaterialFit, Parameter};
pub use grade::{Grade, Use};
pub use sweep::{Point, Powers, Sweep};
