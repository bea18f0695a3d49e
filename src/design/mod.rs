//! Inverse design: the cheapest mix or wall that meets a requirement, for any [`Predict`].
//!
//! ```
//! use emishield::design::Requirement;
//! use emishield::prelude::*;
//!
//! let data = Table::read("data/simulated/mortar.csv")?.dataset("se_db")?;
//! let model = Conformal::new(Linear::trainer()).fit(&data)?.model;
//! let wall = |se_db| {
//!     Requirement::new(se_db, "fibre_vol_pct")
//!         .band_hz(1e9..=6e9)
//!         .fix("thickness_mm", 20.0)
//!         .fix("water_cement", 0.4)
//!         .fix("sand_cement", 1.0)
//!         .fix("aspect_ratio", 625.0)
//! };
//!
//! let design = wall(15.0).solve(&model)?;
//! assert!(design.worst_db >= 15.0 && design.level == Some(0.9));
//!
//! assert_eq!(wall(60.0).solve(&model).unwrap_err().kind(), emishield::ErrorKind::OutOfReach);
//! assert!(!wall(60.0).nearest(&model)?.is_met);
//! # Ok::<(), emishield::Error>(())
//! ```

mod band;
mod evolve;
mod report;
mod search;
mod space;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

pub use report::Design;
use search::Search;
use space::{Limit, Space};

use crate::error::{ensure, error};
use crate::model::Predict;
use crate::util::text;
use crate::{ErrorKind, Result};

type CostFunction = dyn Fn(&[f64]) -> f64 + Send + Sync;

#[derive(Clone)]
struct Cost {
    /// The inputs that the function takes, or `None` for the whole row.
    inputs: Option<Vec<String>>,
    function: Arc<CostFunction>,
}

/// The SE that a design must reach, what may change, and what it costs.
///
/// An input that is neither fixed nor bounded is free over its measured range. The requirement is held
/// against the lower bound of the model's interval, over the whole band and at the design's printed values.
/// The search is differential evolution with a fixed seed: repeatable, but with no proof of the optimum.
#[derive(Clone)]
#[must_use]
pub struct Requirement {
    se_db: f64,
    cost: Cost,
    band_hz: Option<RangeInclusive<f64>>,
    limits: Vec<(String, Limit)>,
    level: Option<f64>,
}

impl Requirement {
    /// At least `se_db`, with the least of the named input.
    pub fn new(se_db: f64, least_of: &str) -> Self {
        Self::with_cost_of(se_db, [least_of], |[amount]| amount)
    }

    /// At least `se_db`, at the least of any cost of the named inputs.
    ///
    /// ```
    /// use emishield::{design::Requirement, model::Domain, prelude::*};
    ///
    /// let schema = Schema::new(["fibre_pct", "thickness_mm"], "se_db")?;
    /// let plane = Linear::new(schema, Domain::new([0.5..=2.0, 10.0..=40.0])?, 0.0, vec![10.0, 0.5])?;
    /// let wall = Requirement::with_cost_of(30.0, ["thickness_mm", "fibre_pct"], |[mm, fibre]| mm * (1.0 + fibre));
    /// assert_eq!(wall.without_margin().solve(&plane)?.value("fibre_pct")?, 2.0);
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn with_cost_of<const N: usize>(
        se_db: f64,
        inputs: [&str; N],
        cost: impl Fn([f64; N]) -> f64 + Send + Sync + 'static,
    ) -> Self {
        let mut requirement =
            Self::with_cost(se_db, move |values| cost(std::array::from_fn(|place| values[place])));
        requirement.cost.inputs = Some(inputs.map(str::to_owned).into());
        requirement
    }

    /// At least `se_db`, at the least of any cost of a row of inputs. The row's frequency is the band's first.
    pub fn with_cost(se_db: f64, cost: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self {
            se_db,
            cost: Cost { inputs: None, function: Arc::new(cost) },
            band_hz: None,
            limits: Vec::new(),
            level: Some(0.9),
        }
    }

    /// Sets the band over which the worst SE counts. A model with a frequency needs this, or the frequency fixed.
    pub fn band_hz(self, band_hz: RangeInclusive<f64>) -> Self {
        Self { band_hz: Some(band_hz), ..self }
    }

    /// Fixes an input, in the model's unit.
    pub fn fix(self, input: &str, value: f64) -> Self {
        self.bound(input, value..=value)
    }

    /// Fixes a category.
    pub fn fix_level(mut self, input: &str, level: &str) -> Self {
        self.limits.push((input.to_owned(), Limit::Level(level.to_owned())));
        self
    }

    /// Keeps an input within bounds, in the model's unit. They may lead out of the measured range, as far
    /// as the model answers, and the design then says so.
    pub fn bound(mut self, input: &str, bounds: RangeInclusive<f64>) -> Self {
        self.limits.push((input.to_owned(), Limit::Between(*bounds.start(), *bounds.end())));
        self
    }

    /// Sets the level of the two-sided interval whose lower bound is used. The default is 0.9.
    pub fn level(self, level: f64) -> Self {
        Self { level: Some(level), ..self }
    }

    /// Designs on the prediction itself, with no margin for its error. A model without intervals needs this.
    pub fn without_margin(self) -> Self {
        Self { level: None, ..self }
    }

    /// The cheapest design that meets the requirement. Fails as [`OutOfReach`](ErrorKind::OutOfReach)
    /// if none does, and as [`Declined`](ErrorKind::Declined) if the model answers for no design at all.
    pub fn solve(&self, model: &dyn Predict) -> Result<Design> {
        let design = self.nearest(model)?;
        ensure!(
            design.is_met,
            OutOfReach,
            "{} dB is out of reach; the nearest design gives {} dB, with {}",
            text::number(self.se_db),
            text::statistic(design.worst_db),
            design
                .values()
                .map(|(name, value)| format!("{name} = {value}"))
                .collect::<Vec<_>>()
                .join(", ")
        );
        Ok(design)
    }

    /// The same or, if the requirement is out of reach, the design that comes nearest to it.
    pub fn nearest(&self, model: &dyn Predict) -> Result<Design> {
        ensure!(
            self.se_db.is_finite(),
            InvalidSetting,
            "the required SE must be finite, not {}",
            self.se_db
        );
        let space = Space::new(model, self.band_hz.as_ref(), &self.limits)?;
        if let Some(level) = self.level {
            model.bounds(&[], level, &mut []).map_err(|cause| match cause.kind() {
                ErrorKind::Unsupported => {
                    error!(Unsupported, "{cause}; or design without a margin for the model's error")
                }
                _ => cause,
            })?;
        }
        let inputs: Vec<_> = match &self.cost.inputs {
            Some(names) => {
                names.iter().map(|name| model.schema().position(name)).collect::<Result<_>>()?
            }
            None => (0..model.schema().inputs().len()).collect(),
        };
        let function = self.cost.function.clone();
        let cost = move |row: &[f64]| {
            function(&inputs.iter().map(|&input| row[input]).collect::<Vec<_>>())
        };
        Search { model, space, cost: &cost, required_db: self.se_db, level: self.level }.run()
    }
}

impl fmt::Debug for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Requirement")
            .field("se_db", &self.se_db)
            .field("band_hz", &self.band_hz)
            .field("limits", &self.limits)
            .field("level", &self.level)
            .finish_non_exhaustive()
    }
}
