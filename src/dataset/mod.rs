//! Checked samples with named columns, their summary, and splits that keep mixes whole.
//!
//! ```
//! use emishield::dataset::{Dataset, Samples, Schema};
//!
//! let schema = Schema::new(["thickness_mm", "frequency_ghz"], "se_db")?;
//! let rows = [[10.0, 1.0], [10.0, 2.0], [20.0, 1.0], [20.0, 2.0]];
//! let data = Dataset::from_rows(schema, &rows, &[12.0, 13.0, 21.0, 23.0])?;
//!
//! assert_eq!(data.schema().inputs()[1].unit(), Some("GHz"));
//! assert_eq!(data.specimens(), [0, 0, 1, 1]); // rows that differ only in frequency
//! # Ok::<(), emishield::Error>(())
//! ```

mod align;
mod checked;
mod column;
mod leaks;
mod levels;
mod measurements;
mod name;
mod owned;
mod samples;
mod schema;
#[cfg(feature = "train")]
mod split;
#[cfg(feature = "serde")]
mod stored;
mod summary;
#[cfg(feature = "train")]
mod thin;
mod unit;
mod value;

pub(crate) use align::{aligned, find_column};
pub(crate) use align::{level_key, match_column};
pub(crate) use checked::{Checked, row_major};
pub use column::Column;
pub(crate) use levels::alike_but_for;
pub(crate) use levels::{count_labels, number_in_order, rows_by_label, swept_input};
pub(crate) use measurements::differing_on_replicates;
pub(crate) use name::{Name, StatedFrequency, letters};
pub use owned::Dataset;
pub use samples::Samples;
pub use schema::Schema;
#[cfg(feature = "train")]
pub use split::{Grouping, Split, Splitter};
pub use summary::{ColumnSummary, Role, Summary};
#[cfg(feature = "train")]
pub(crate) use thin::Budget;
pub(crate) use unit::{Conversion, Unit};
pub use value::Value;
