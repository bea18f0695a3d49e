//! A permittivity law, fitted to the magnitudes of one sweep or to a measured material.

mod law;
mod material;
mod problem;
mod to_measured;
mod to_sweep;

pub use law::Law;
pub use material::{Material, Parameter};
pub use to_sweep::MaterialFit;
