//! Files: tables, analysers' sweeps, MATLAB networks and saved models.
//!
//! [File formats](crate::manual::file_formats) says what each reader takes, and its limits.

mod export;
mod file;
mod heading;
mod matlab;
mod model_file;
mod predictions;
mod select;
mod sheet;
mod table;
mod touchstone;

pub use crate::model::Model;
pub use export::{Curve, Export, ExportReader};
pub use heading::{Form, Parameter};
pub use matlab::MatlabNetwork;
pub use predictions::{Prediction, Predictions};
pub use select::{Selection, Specimens};
pub use sheet::Decimal;
pub use table::{Table, TableReader};
pub use touchstone::Touchstone;
