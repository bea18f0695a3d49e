//! What a design must do, what may change, and what it costs.

mod conditions;

pub(super) use conditions::band_in;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::condition::Reading;
use super::evolve::Effort;
use super::margin::Margin;
use super::measured;
use super::search::{Choice, CostFunction, Search};
use super::{Constraints, Design};
use crate::Result;
use crate::error::{ensure, error};
use crate::model::Predict;
use crate::util::{limits, parallel, text};

#[derive(Clone)]
struct Cost {
    /// The inputs that the function takes, or `None` for the whole row.
    inputs: Option<Vec<String>>,
    function: Arc<CostFunction>,
}

/// A limit on what another model predicts.
#[derive(Clone)]
struct Property {
    model: Arc<dyn Predict>,
    limit: f64,
    is_upper_limit: bool,
}

/// The SE that a design must reach, what may change, and what it costs.
///
/// An input that is neither fixed nor bounded is free over its measured range. The requirement is held
/// against a [lower bound](crate::manual::walls#the-margin) that allows for the search, in the worst case and at the design's printed values.
/// The search is differential evolution with a fixed seed: repeatable, but with no proof of the optimum.
#[derive(Clone)]
#[must_use]
pub struct Requirement {
    se_db: f64,
    cost: Cost,
    band_hz: Option<RangeInclusive<f64>>,
    pub(super) constraints: Constraints,
    level: Option<f64>,
    /// More bands, each with its SE.
    other_bands: Vec<(RangeInclusive<f64>, f64)>,
    angles_deg: Option<RangeInclusive<f64>>,
    tolerances: Vec<(String, f64)>,
    properties: Vec<Property>,
}

impl Requirement {
    /// At least `se_db`, with the least of the named input.
    pub fn new(se_db: f64, least_of: &str) -> Self {
        Self::with_cost_of(se_db, [least_of], |[amount]| amount)
    }

    /// At least `se_db`, at the least of any cost of the named inputs. An ordinal category whose levels are
    /// numbers gives the number, and any other category the position of its level.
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

    /// At least `se_db`, at the least of any cost of a row of inputs. The row's frequency is the band's first,
    /// and a measured input that is not fixed is 0.
    pub fn with_cost(se_db: f64, cost: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self {
            se_db,
            cost: Cost { inputs: None, function: Arc::new(cost) },
            band_hz: None,
            constraints: Constraints::new(),
            level: Some(0.9),
            other_bands: Vec::new(),
            angles_deg: None,
            tolerances: Vec::new(),
            properties: Vec::new(),
        }
    }

    /// Sets the band over which the worst SE counts. A model with a frequency needs this, or the frequency fixed.
    pub fn band_hz(self, band_hz: RangeInclusive<f64>) -> Self {
        Self { band_hz: Some(band_hz), ..self }
    }

    /// Adds another band, with an SE of its own.
    pub fn and_band_hz(mut self, band_hz: RangeInclusive<f64>, se_db: f64) -> Self {
        self.other_bands.push((band_hz, se_db));
        self
    }

    /// Holds the SE at every angle from the normal in this range, in both polarisations. A model without physics declines that.
    pub fn angles_deg(self, angles_deg: RangeInclusive<f64>) -> Self {
        Self { angles_deg: Some(angles_deg), ..self }
    }

    /// Holds every limit wherever an input is built within this much of its value, in the model's unit.
    pub fn tolerance(mut self, input: &str, size: f64) -> Self {
        self.tolerances.push((input.to_owned(), size));
        self
    }

    /// Also holds another model's target at or above a limit, by the lower bound of its own interval.
    /// Its inputs are matched by name. One that the main model lacks joins the design, if it is fixed or bounded.
    ///
    /// ```
    /// use emishield::{design::Requirement, model::Domain, prelude::*};
    ///
    /// let shield = Linear::new(Schema::new(["fibre_pct", "thickness_mm"], "se_db")?, Domain::new([0.0..=2.0, 10.0..=60.0])?, 0.0, vec![10.0, 0.5])?;
    /// let strength = Linear::new(Schema::new(["fibre_pct"], "strength_mpa")?, Domain::new([0.0..=2.0])?, 50.0, vec![-10.0])?;
    /// let design = Requirement::new(30.0, "thickness_mm").and_at_least(40.0, strength).without_margin().solve(&shield)?;
    /// approx::assert_abs_diff_eq!(design.value("thickness_mm")?, 40.0, epsilon = 0.1); // at 1% of fibre
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn and_at_least(mut self, limit: f64, model: impl Predict + 'static) -> Self {
        self.properties.push(Property { model: Arc::new(model), limit, is_upper_limit: false });
        self
    }

    /// The same for a target that must stay at or below a limit.
    pub fn and_at_most(mut self, limit: f64, model: impl Predict + 'static) -> Self {
        self.properties.push(Property { model: Arc::new(model), limit, is_upper_limit: true });
        self
    }

    /// Fixes an input, in the model's unit.
    pub fn fix(self, input: &str, value: f64) -> Self {
        self.bound(input, value..=value)
    }

    /// Fixes a category.
    pub fn fix_level(self, input: &str, level: &str) -> Self {
        self.within(Constraints::new().fix_level(input, level))
    }

    /// Keeps an input within bounds, in the model's unit. They may lead out of the measured range, as far
    /// as the model answers, and the design then says so. Several bounds on one input all hold.
    pub fn bound(self, input: &str, bounds: RangeInclusive<f64>) -> Self {
        self.within(Constraints::new().bound(input, bounds))
    }

    /// Adds a description of what can be made, which may also have steps, stock values and sums.
    pub fn within(self, constraints: Constraints) -> Self {
        Self { constraints: self.constraints.and(constraints), ..self }
    }

    /// Sets the level of the two-sided interval that sets the [margin](crate::manual::walls#the-margin). The
    /// default is 0.9, at which a design passes with a chance of 95%.
    pub fn level(self, level: f64) -> Self {
        Self { level: Some(level), ..self }
    }

    /// Designs on the prediction itself, with no margin for its error. A model without intervals needs this.
    pub fn without_margin(self) -> Self {
        Self { level: None, ..self }
    }

    /// The cheapest design that meets the requirement. Fails as [`OutOfReach`](crate::ErrorKind::OutOfReach)
    /// if none does, naming the limits that clash, and as [`Declined`](crate::ErrorKind::Declined) if the model answers for no design at all.
    pub fn solve(&self, model: &dyn Predict) -> Result<Design> {
        let design = self.nearest(model)?;
        if design.is_met {
            return Ok(design);
        }
        let values = design
            .values()
            .map(|(name, value)| format!("{name} = {value}"))
            .collect::<Vec<_>>()
            .join(", ");
        let notes: String = design
            .explanations
            .iter()
            .map(|note| format!("; {}", note.trim_end_matches('.')))
            .collect();
        if let [only] = &design.checks[..] {
            let [required, worst] = [text::number(only.limit), text::statistic(only.worst)];
            return Err(error!(
                OutOfReach,
                "{required} dB is out of reach; the nearest design gives {worst} dB, with {values} ({only}){notes}"
            ));
        }
        let failures = design
            .checks
            .iter()
            .filter(|check| !check.is_met())
            .map(|check| check.to_string())
            .collect::<Vec<_>>()
            .join("; ");
        Err(error!(
            OutOfReach,
            "{}; the nearest design, with {values}, fails at {failures}{notes}",
            self.clash(model, &design)?
        ))
    }

    /// The same or, if the requirement is out of reach, the design that comes nearest to it.
    pub fn nearest(&self, model: &dyn Predict) -> Result<Design> {
        let search = self.search(model, true)?;
        let mut design = self.run(&search, search.conditions.len())?;
        let joined = &search.conditions[0].joined;
        design.explanations.extend(measured::notes(model, &search.space, joined, &design.row)?);
        design.row = measured::with_measurements(model, &search.space, joined, design.row)?;
        Ok(design)
    }

    /// The cheapest design for each of these levels of SE that can be reached, in rising order. Other bands and properties keep their limits.
    pub fn trade_off(
        &self,
        model: &dyn Predict,
        levels_db: impl IntoIterator<Item = f64>,
    ) -> Result<Vec<Design>> {
        let mut levels_db: Vec<_> = levels_db.into_iter().take(limits::BATCH + 1).collect();
        ensure!(
            (1..=limits::BATCH).contains(&levels_db.len()),
            InvalidSetting,
            "a trade-off takes 1 to {} levels",
            limits::BATCH
        );
        levels_db.sort_by(f64::total_cmp);
        let at_level = |place: usize| Self { se_db: levels_db[place], ..self.clone() };
        let mut designs = parallel::map(levels_db.len(), |place| at_level(place).nearest(model))
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        designs.retain(|design| design.is_met);
        if designs.is_empty() {
            at_level(0).solve(model).map(|design| vec![design])
        } else {
            Ok(designs)
        }
    }

    /// The margin is that for so many `limits`.
    fn run(&self, search: &Search<'_>, limits: usize) -> Result<Design> {
        let mut bounds = search.space.bounds()?.searchable()?;
        let free_inputs = bounds.count_free();
        let idle =
            self.level.map(|level| search.fix_idle_inputs(&mut bounds, level)).transpose()?;
        let margin = |level: f64| Margin::new(level, 0.5 + level / 2.0, free_inputs, limits);
        let reading = self.level.map(margin).map_or(Reading::Prediction, Reading::Cautious);
        let choice =
            Choice { bounds: &bounds, candidates: None, effort: Effort::FULL, is_open: &|_| true };
        let (row, mut design) = search.run(choice, reading)?;

        let is_in_the_cost = |input: usize| {
            self.cost
                .inputs
                .iter()
                .flatten()
                .any(|name| search.space.position(name).ok() == Some(input))
        };
        let is_sought = |input: usize| is_in_the_cost(input) || !design.is_met;
        design.explanations.extend(search.space.at_their_bounds(&bounds, &row, is_sought));
        design.explanations.extend(idle.flatten());
        Ok(design)
    }

    /// Names limits that cannot be met together, none of which can be left out.
    fn clash(&self, model: &dyn Predict, nearest: &Design) -> Result<String> {
        let mut clashing: Vec<_> = (0..nearest.checks.len()).collect();
        for dropped in (0..nearest.checks.len()).rev() {
            let rest: Vec<_> = clashing.iter().copied().filter(|&own| own != dropped).collect();
            let mut search = self.search(model, true)?;
            let mut places = 0..;
            search.conditions.retain(|_| places.next().is_some_and(|place| rest.contains(&place)));
            if !rest.is_empty() && !self.run(&search, nearest.checks.len())?.is_met {
                clashing = rest;
            }
        }
        let wanted = |&place: &usize| {
            let band = [&self.band_hz]
                .into_iter()
                .flatten()
                .chain(self.other_bands.iter().map(|(band, _)| band))
                .nth(place);
            let from_to = |band: &RangeInclusive<f64>| {
                format!(
                    " from {} to {} GHz",
                    text::number(band.start() / 1e9),
                    text::number(band.end() / 1e9)
                )
            };
            nearest.checks[place].wanted() + &band.map(from_to).unwrap_or_default()
        };
        let names = clashing.iter().map(wanted).collect::<Vec<_>>().join(" and ");
        Ok(if clashing.len() > 1 {
            format!("{names} cannot be met together")
        } else {
            format!("{names} is out of reach")
        })
    }
}

impl fmt::Debug for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Requirement")
            .field("se_db", &self.se_db)
            .field("band_hz", &self.band_hz)
            .field("constraints", &self.constraints)
            .field("level", &self.level)
            .field("other_bands", &self.other_bands)
            .field("angles_deg", &self.angles_deg)
            .field("tolerances", &self.tolerances)
            .finish_non_exhaustive()
    }
}
