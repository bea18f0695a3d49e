//! The crate as a dependent sees it. One program, so that it links once.
//!
//! The ignored tests need public data that cannot be bundled; `EMISHIELD_DATA` names its folder.

mod accuracy;
mod auto;
mod buildable;
mod campaigns;
mod composition;
mod dataset;
mod design;
mod domain;
mod exercise;
mod exports;
mod extraction;
mod figures;
mod foreign;
mod laboratories;
mod learning;
mod materials;
mod matlab;
mod measurement;
mod metrics;
mod model_file;
mod networks;
mod physics;
mod published;
mod readers;
mod regression;
mod simulator;
mod slab;
mod solvers;
mod support;
mod tables;
mod touchstone;
mod validation;
mod walls;
mod wide_sheets;
#[cfg(feature = "xlsx")]
mod workbooks;

use emishield::linalg::PureRust as Solver;
