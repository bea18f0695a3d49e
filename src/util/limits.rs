//! The largest inputs that the crate takes. `docs/file-formats.md` states them for users.

/// Columns of a file, as many as a spreadsheet has.
pub(crate) const SHEET_COLUMNS: usize = 16_384;
/// Columns of a schema.
pub(crate) const COLUMNS: usize = 2_000;
/// Levels of one category.
pub(crate) const LEVELS: usize = 500;
/// Weights of one network.
pub(crate) const WEIGHTS: usize = 5_000_000;
/// Size of a value in a dataset, so that sums of squares stay finite.
pub(crate) const MAGNITUDE: f64 = 1e100;
/// Weights or coefficients under a method that holds a square matrix of them.
pub(crate) const DENSE_WEIGHTS: usize = 4_000;
/// Rows that a Gaussian process holds. It takes a subset of a larger table.
pub(crate) const PROCESS_ROWS: usize = 2_000;
/// Weights of the physical learner: 15 to 30 for each numeric input of a mix, 7 for each level and 2 for each source.
pub(crate) const PHYSICAL_WEIGHTS: usize = 800;
/// Rows times columns of a table. Empty cells count, since they take memory too.
pub(crate) const CELLS: usize = 100_000_000;
/// Bytes of a text table.
pub(crate) const TABLE_BYTES: u64 = 4 << 30;
/// Bytes of any other file.
pub(crate) const FILE_BYTES: u64 = 256 << 20;
/// Curves of an export.
pub(crate) const CURVES: usize = 200_000;
/// Ports of a Touchstone file.
pub(crate) const PORTS: usize = 256;
/// Inputs that one search may vary.
pub(crate) const FREE_INPUTS: usize = 100;
/// Tolerances of one requirement, each of which doubles its corners.
pub(crate) const TOLERANCES: usize = 10;
/// Mixes in one batch, and levels in one trade-off.
pub(crate) const BATCH: usize = 500;
/// Multiplications in training one network, which then takes a few minutes.
pub(crate) const TRAINING_WORK: f64 = 5e13;
/// Rows times the fits that one cross-validation makes.
pub(crate) const REFITTED_ROWS: usize = 200_000_000;
