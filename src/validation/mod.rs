//! Cross-validation and model search, for any [`Fit`](crate::Fit).
//!
//! ```
//! use emishield::{dataset::Grouping, prelude::*};
//!
//! let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
//! let learner = Mlp::trainer().validation_share(0.0).epochs(50);
//! let by_specimen = CrossValidation::k_fold(5).run(&learner, &data)?;
//! let by_row = CrossValidation::k_fold(5).grouping(Grouping::Row).run(&learner, &data)?;
//!
//! // Other frequencies of a held-out row's specimen stay in training, and flatter the model.
//! assert!(by_row.scores.unwrap().rmse < by_specimen.scores.unwrap().rmse / 3.0);
//! # Ok::<(), emishield::Error>(())
//! ```

mod cross;
mod folds;
mod report;
mod scatter;
mod search;

pub use cross::{CrossValidation, Progress};
pub(crate) use folds::Folds;
pub(crate) use report::held_out_table;
pub use report::{CrossValidationReport, FoldNote};
pub use scatter::Scatter;
pub(crate) use scatter::Variances;
pub use search::{Candidate, Search, SearchReport};
