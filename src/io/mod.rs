//! Files: tables, analysers' sweeps, MATLAB networks and saved models.
//!
//! [File formats](crate::manual::file_formats) says what each reader takes, and its limits.

mod file;
mod matlab;
mod model_file;
mod predictions;
mod table;
mod touchstone;
mod trace;

pub use crate::model::Model;
pub use matlab::MatlabNetwork;
pub use predictions::{Prediction, Predictions};
pub use table::{Decimal, Selection, Table, TableReader};
pub use touchstone::Touchstone;
