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
//! assert!(design.is_met && design.worst_db >= 15.0 && design.level == Some(0.9));
//! assert!(!wall(60.0).solve(&model)?.is_met); // and gives the best that can be reached
//! # Ok::<(), emishield::Error>(())
//! ```

mod evolve;
mod report;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use ndarray::{Array1, Array2};

pub use report::Design;

use crate::dataset::Schema;
use crate::error::{ensure, error};
use crate::model::Predict;
use crate::{ErrorKind, Result, text};

/// The frequencies at which a band is checked, evenly spaced in their logarithm.
const BAND_POINTS: usize = 129;

type CostFunction = dyn Fn(&[f64]) -> f64 + Send + Sync;

#[derive(Clone)]
enum Cost {
    Input(String),
    Function(Arc<CostFunction>),
}

#[derive(Clone, Debug)]
enum Limit {
    Between(f64, f64),
    Level(String),
}

/// The SE that a design must reach, what may change, and what it costs.
///
/// An input that is neither fixed nor bounded is free over the model's domain. The requirement is held
/// against the lower bound of the model's interval, if it has one, and only inside its domain. The search
/// is differential evolution with a fixed seed: repeatable, but with no proof of the optimum.
#[derive(Clone)]
#[must_use]
pub struct Requirement {
    se_db: f64,
    cost: Cost,
    band_hz: Option<RangeInclusive<f64>>,
    limits: Vec<(String, Limit)>,
    level: f64,
}

impl Requirement {
    /// At least `se_db`, with the least of the named input.
    pub fn new(se_db: f64, least_of: &str) -> Self {
        Self {
            se_db,
            cost: Cost::Input(least_of.to_owned()),
            band_hz: None,
            limits: Vec::new(),
            level: 0.9,
        }
    }

    /// At least `se_db`, at the least of any cost of a row of inputs. The row's frequency is the band's first.
    pub fn with_cost(se_db: f64, cost: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self { cost: Cost::Function(Arc::new(cost)), ..Self::new(se_db, "") }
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

    /// Keeps an input within bounds, in the model's unit.
    pub fn bound(mut self, input: &str, bounds: RangeInclusive<f64>) -> Self {
        self.limits.push((input.to_owned(), Limit::Between(*bounds.start(), *bounds.end())));
        self
    }

    /// Sets the level of the two-sided interval whose lower bound is used. The default is 0.9.
    pub fn level(self, level: f64) -> Self {
        Self { level, ..self }
    }

    /// The cheapest design that meets the requirement or, if none does, the one that comes nearest.
    /// Fails as [`Declined`](ErrorKind::Declined) if the model answers for no design at all.
    pub fn solve(&self, model: &dyn Predict) -> Result<Design> {
        let schema = model.schema();
        ensure!(
            self.se_db.is_finite(),
            InvalidSetting,
            "the required SE must be finite, not {}",
            self.se_db
        );
        let band = self.band(schema)?;
        let bounds =
            self.bounds(model, band.as_ref().map(|(input, values)| (*input, values[0])))?;
        let level = match model.margins(&[], self.level, &mut []) {
            Err(error) if error.kind() == ErrorKind::Unsupported => None,
            other => other.map(|()| Some(self.level))?,
        };
        let cost: Arc<CostFunction> = match &self.cost {
            Cost::Function(function) => function.clone(),
            Cost::Input(name) => {
                schema.position(name).map(|input| Arc::new(move |row: &[f64]| row[input]))?
            }
        };

        let assess = |point: &[f64]| -> Result<Design> {
            let rounded = point
                .iter()
                .zip(schema.inputs())
                .map(|(value, column)| if column.is_category() { value.round() } else { *value });
            let mut row: Vec<_> = rounded.collect();
            let cost = cost(&row);
            ensure!(cost.is_finite(), InvalidSetting, "the cost of {row:?} is {cost}");
            let mut rows = Array2::from_shape_fn(
                (band.as_ref().map_or(1, |(_, values)| values.len()), row.len()),
                |(_, input)| row[input],
            );
            if let Some((input, values)) = &band {
                rows.column_mut(*input).assign(values);
            }
            let values = model.predict_each(&rows)?.into_iter().collect::<Result<Vec<_>>>()?;
            let mut margins = vec![0.0; values.len()];
            level
                .map(|level| {
                    model.margins(rows.as_slice().unwrap_or_default(), level, &mut margins)
                })
                .transpose()?;
            ensure!(
                margins.iter().all(|margin| margin.is_finite()),
                Numerical,
                "the model has no finite interval here"
            );
            let lowest = |at: usize| values[at] - margins[at];
            let worst =
                (0..values.len()).min_by(|&a, &b| lowest(a).total_cmp(&lowest(b))).unwrap_or(0);
            row = rows.row(worst).to_vec();
            Ok(Design {
                is_met: lowest(worst) >= self.se_db,
                required_db: self.se_db,
                worst_db: lowest(worst),
                predicted_db: values[worst],
                level,
                cost,
                row,
                columns: schema.inputs().to_vec(),
            })
        };
        // Meeting the requirement comes first, then the cost, then the SE to spare.
        let merit = |point: &[f64]| {
            assess(point).map_or([f64::INFINITY; 3], |design| {
                [(self.se_db - design.worst_db).max(0.0), design.cost, -design.worst_db]
            })
        };
        assess(&evolve::minimize(&bounds, merit))
            .map_err(|error| error.at("no design within these limits has an answer"))
    }

    /// The frequency's position, and its values over the band in the model's unit.
    fn band(&self, schema: &Schema) -> Result<Option<(usize, Array1<f64>)>> {
        let Some(band) = &self.band_hz else { return Ok(None) };
        let (input, hz_per_unit) = schema.frequency_in_hz()?;
        let [least, greatest] = [band.start(), band.end()].map(|hz| hz / hz_per_unit);
        ensure!(
            least > 0.0 && least <= greatest && greatest.is_finite(),
            InvalidSetting,
            "the band must be finite, rising and above 0 Hz, not {band:?}"
        );
        let at = |point: usize| {
            (least * (greatest / least).powf(point as f64 / (BAND_POINTS - 1) as f64)).min(greatest)
        };
        Ok(Some((input, Array1::from_shape_fn(if least < greatest { BAND_POINTS } else { 1 }, at))))
    }

    /// The bounds of the search for each input. `swept` is the frequency, if a band sets it.
    fn bounds(&self, model: &dyn Predict, swept: Option<(usize, f64)>) -> Result<Vec<[f64; 2]>> {
        let schema = model.schema();
        let mut bounds: Vec<[f64; 2]> =
            model.domain().ranges().map(|range| range.into_inner().into()).collect();
        schema.check_width(bounds.len())?;
        for (bounds, column) in
            bounds.iter_mut().zip(schema.inputs()).filter(|(_, column)| column.is_category())
        {
            *bounds = [-0.49, column.levels().len() as f64 - 0.51];
        }
        for (name, limit) in &self.limits {
            let input = schema.position(name)?;
            let [least, greatest] = match limit {
                Limit::Between(least, greatest) => [*least, *greatest],
                Limit::Level(level) => [schema.inputs()[input].level(level)?; 2],
            };
            ensure!(
                least <= greatest,
                InvalidSetting,
                "the bounds of {name}, {least} to {greatest}, are empty"
            );
            ensure!(
                swept.is_none_or(|(frequency, _)| frequency != input),
                InvalidSetting,
                "{name} is set by the band, so it cannot be fixed or bounded too"
            );
            let [low, high] = bounds[input];
            ensure!(
                least <= high && greatest >= low,
                Declined,
                "{name} is held outside the range that is left for it, {} to {}",
                text::number(low),
                schema.inputs()[input].show(high)
            );
            bounds[input] = [least.max(low), greatest.min(high)];
        }
        if let Some((input, first)) = swept {
            bounds[input] = [first; 2];
        }
        ensure!(
            schema.frequency().is_none_or(|input| bounds[input][0] == bounds[input][1]),
            InvalidSetting,
            "the model depends on frequency, so the requirement needs a band"
        );
        match bounds.iter().position(|[low, high]| high - low > 1e300) {
            Some(input) => Err(error!(
                InvalidSetting,
                "the model has no range for {}; fix or bound it",
                schema.inputs()[input].name()
            )),
            None => Ok(bounds),
        }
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
