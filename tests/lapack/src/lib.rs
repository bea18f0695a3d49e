//! A dependent that picks a LAPACK back end, and runs the solver tests on it.
#![cfg(test)]

use emishield::linalg::Lapack as Solver;

#[path = "../../suite/solvers.rs"]
mod solvers;
