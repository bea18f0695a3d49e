//! Where a search may go: the inputs of all its models, and the bounds of each.

use std::sync::Arc;

use super::bounds::{Bounds, Grid, Sum};
use super::constraints::{Constraints, Limit, NamedSum};
use crate::Result;
use crate::dataset::{Column, Conversion, Schema, find_column, match_column};
use crate::error::{ensure, error};
use crate::model::Predict;
use crate::util::span::span;
use crate::util::text;

const EVERYTHING: [f64; 2] = [f64::MIN, f64::MAX];

/// A model as a search asks it, and where each of its inputs comes from.
#[derive(Clone)]
pub(super) struct Joined<'a> {
    pub(super) model: &'a dyn Predict,
    pub(super) sources: Arc<[Source]>,
}

impl Joined<'_> {
    /// The model's row for a design's.
    pub(super) fn row(&self, row: &[f64]) -> Vec<f64> {
        self.sources.iter().map(|source| source.of(row)).collect()
    }
}

/// Where one of a model's inputs comes from in a design's row.
pub(super) struct Source {
    pub(super) input: usize,
    conversion: Conversion,
    /// For a category, the model's value for each of the design's levels.
    levels: Vec<f64>,
}

impl Source {
    pub(super) fn of(&self, row: &[f64]) -> f64 {
        let value = row[self.input];
        if self.levels.is_empty() {
            self.conversion.apply(value)
        } else {
            self.levels.get(value as usize).copied().unwrap_or(-1.0)
        }
    }
}

/// One input of a design.
pub(super) struct Input {
    /// Where every model answers.
    allowed: [f64; 2],
    /// Where they all have data, if that is known.
    pub(super) measured: Option<[f64; 2]>,
    /// The caller's.
    pub(super) limits: Option<[f64; 2]>,
    /// The caller's steps or stock values.
    pub(super) grid: Option<Grid>,
    /// Whether all its values in the data were whole.
    is_whole: bool,
    /// Where the specimens were, if that is known.
    pub(super) median: Option<f64>,
    pub(super) origin: Origin,
}

/// How an input gets its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Set,
    /// It is measured on a specimen, and a model needs it, so the caller must fix it.
    Measured,
    /// It is measured, but nothing else describes the material, so the caller may ask what it must be.
    Specified,
    /// It is measured, and no model needs it.
    Follows,
}

#[derive(Default)]
pub(super) struct Space {
    pub(super) columns: Vec<Column>,
    pub(super) inputs: Vec<Input>,
    /// The input that a band sets.
    pub(super) frequency: Option<usize>,
    pub(super) sums: Vec<Sum>,
}

fn overlap([a, b]: [f64; 2], [c, d]: [f64; 2]) -> Option<[f64; 2]> {
    Some([a.max(c), b.min(d)]).filter(|[least, greatest]| least <= greatest)
}

impl Space {
    /// The inputs of a schema, with no range yet.
    pub(super) fn of_schema(schema: &Schema) -> Self {
        let mut space = Self { frequency: schema.frequency(), ..Self::default() };
        schema.inputs().iter().for_each(|column| space.push(column));
        for &input in schema.measurements().iter().filter(|_| schema.has_recipe()) {
            space.inputs[input].origin = Origin::Follows;
        }
        space
    }

    fn push(&mut self, column: &Column) {
        // Rounding then gives each level the same room.
        let levels = column.is_category().then(|| [-0.49, column.levels().len() as f64 - 0.51]);
        self.inputs.push(Input {
            allowed: levels.unwrap_or(EVERYTHING),
            measured: levels,
            limits: None,
            grid: None,
            is_whole: false,
            median: None,
            origin: Origin::Set,
        });
        self.columns.push(column.clone());
    }

    /// The inputs of a search's main model, which it takes in.
    pub(super) fn of_model<'a>(
        model: &'a dyn Predict,
        named: &[&str],
        keeps_to_domain: bool,
    ) -> Result<(Self, Joined<'a>)> {
        let mut space = Self::of_schema(model.schema());
        for &input in model.schema().measurements() {
            space.inputs[input].origin = Origin::Follows;
        }
        let joined = space.join(model, named, keeps_to_domain)?;
        Ok((space, joined))
    }

    /// Takes in a model. An input that is already here under its name is shared, and any other is added.
    /// A model with measured inputs answers from its recipe, unless the caller has `named` one of them.
    pub(super) fn join<'a>(
        &mut self,
        model: &'a dyn Predict,
        named: &[&str],
        keeps_to_domain: bool,
    ) -> Result<Joined<'a>> {
        let is_measured = |name: &&str| {
            model
                .schema()
                .position(name)
                .is_ok_and(|input| model.schema().measurements().contains(&input))
        };
        let recipe = model.recipe().filter(|_| !named.iter().any(is_measured));
        let model = recipe.map_or(model, |recipe| recipe.model());
        let (schema, domain) = (model.schema(), model.domain());
        schema.check_width(domain.ranges.len())?;
        let known = self.columns.len();
        let mut sources = Vec::new();
        for (own, column) in schema.inputs().iter().enumerate() {
            let is_shared =
                self.columns[..known].iter().any(|other| other.quantity() == column.quantity());
            let (input, conversion) = if let Some(same) =
                self.columns[..known].iter().position(|other| other == column)
            {
                (same, Conversion::NONE)
            } else if is_shared {
                match_column(&self.columns[..known], column)?
            } else {
                self.push(column);
                (self.columns.len() - 1, Conversion::NONE)
            };
            let shared = &self.columns[input];
            let name = text::quoted(shared.name());
            ensure!(
                shared.is_category() == column.is_category(),
                InvalidSetting,
                "{name} holds numbers in one model and levels in another"
            );
            let levels =
                shared.levels().iter().map(|level| column.level(level).unwrap_or(-1.0)).collect();
            sources.push(Source { input, conversion, levels });
            if schema.frequency() == Some(own) {
                self.frequency.get_or_insert(input);
            }
            if column.is_category() {
                continue;
            }
            let in_shared_unit = |range: [f64; 2]| {
                range.map(|end| conversion.inverse().apply(end).clamp(f64::MIN, f64::MAX))
            };
            let Input { allowed, measured, is_whole, median, origin, .. } = &mut self.inputs[input];
            *is_whole |= domain.practice.whole.contains(&own);
            let middle = domain.measured[own].map(|[low, high]| low.midpoint(high));
            let of_this_model = domain.practice.medians.get(own).copied().or(middle);
            *median = median.or(of_this_model.map(|value| conversion.inverse().apply(value)));
            if schema.measurements().contains(&own) {
                *origin = if schema.has_recipe() { Origin::Measured } else { Origin::Specified };
            }
            let clash = || {
                error!(
                    InvalidSetting,
                    "the models were measured over ranges of {name} that do not meet"
                )
            };
            if keeps_to_domain {
                *allowed =
                    overlap(*allowed, in_shared_unit(domain.ranges[own])).ok_or_else(clash)?;
            }
            if let Some(own) = domain.measured[own].map(in_shared_unit) {
                *measured = Some(
                    measured.map_or(Some(own), |so_far| overlap(so_far, own)).ok_or_else(clash)?,
                );
            }
        }
        for total in &domain.totals {
            let term = |&own: &usize| (sources[own].input, sources[own].conversion.apply(1.0));
            let names = text::names(total.inputs.iter().map(|&own| schema.inputs()[own].name()));
            self.sums.push(Sum {
                terms: total.inputs.iter().map(term).collect(),
                range: [total.total; 2],
                tolerance: total.tolerance / 2.0,
                description: format!(
                    "a total of {} for {names}, as every specimen had",
                    text::number(total.total)
                ),
            });
        }
        Ok(Joined { model, sources: sources.into() })
    }

    pub(super) fn position(&self, name: &str) -> Result<usize> {
        find_column(&self.columns, name)
    }

    /// Applies the caller's constraints. Several on one input all hold.
    pub(super) fn limit(&mut self, constraints: &Constraints) -> Result<()> {
        for sum in &constraints.sums {
            self.sums.push(self.sum(sum)?);
        }
        // Stock values go last, as they are cut to what the bounds leave.
        let (grids, bounds): (Vec<_>, Vec<_>) = (constraints.of_inputs.iter())
            .partition(|(_, limit)| matches!(limit, Limit::Step(_) | Limit::Stock(_)));
        for (name, limit) in bounds.into_iter().chain(grids) {
            let position = self.position(name)?;
            let column = &self.columns[position];
            let wanted @ [least, greatest] = match limit {
                Limit::Between(least, greatest) => [*least, *greatest],
                Limit::Level(level) => [column.level(level)?; 2],
                Limit::Step(step) => {
                    self.set_grid(position, Grid::Step(*step))?;
                    continue;
                }
                Limit::Stock(values) => {
                    self.set_grid(position, Grid::Stock(values.clone()))?;
                    continue;
                }
            };
            let is_a_share = matches!(column.unit(), Some("%" | "wt%" | "vol%"));
            let [_, most_seen] = self.inputs[position].measured.unwrap_or_default();
            ensure!(
                !is_a_share
                    || greatest <= 100.0
                    || most_seen > 100.0
                    || self.inputs[position].allowed[1] <= 100.0,
                InvalidSetting,
                "{name} is a share of the mix, and its bound of {greatest} is over 100%"
            );
            ensure!(
                least <= greatest,
                InvalidSetting,
                "the bounds of {name}, {least} to {greatest}, are empty"
            );
            let input = &mut self.inputs[position];
            let [low, high] = input.limits.unwrap_or(input.allowed);
            let clash = || {
                error!(
                    Declined,
                    "{name} is held at {} to {}, outside the range that the models and any earlier bounds leave, {} to {}",
                    text::number(least),
                    text::number(greatest),
                    text::number(low),
                    column.show(high)
                )
            };
            input.limits = Some(overlap(wanted, [low, high]).ok_or_else(clash)?);
        }
        Ok(())
    }

    fn set_grid(&mut self, position: usize, mut grid: Grid) -> Result<()> {
        let (column, input) = (&self.columns[position], &mut self.inputs[position]);
        let name = column.name();
        ensure!(
            !column.is_category() && self.frequency != Some(position) && input.grid.is_none(),
            InvalidSetting,
            "{name} is a category or the frequency, or already has a step or stock values"
        );
        if let Grid::Step(step) = grid {
            ensure!(
                step > 0.0 && step.is_finite(),
                InvalidSetting,
                "the step of {name} must be finite and above 0, not {step}"
            );
        }
        if let Grid::Stock(values) = &mut grid {
            ensure!(
                values.iter().all(|value| value.is_finite()),
                InvalidSetting,
                "the stock values of {name} must be finite"
            );
            let [low, high] = input.limits.unwrap_or(input.allowed);
            values.retain(|value| (low..=high).contains(value));
            values.sort_by(f64::total_cmp);
            ensure!(
                !values.is_empty(),
                InvalidSetting,
                "no stock value of {name} is in the range that the models and the bounds leave"
            );
            input.limits = Some(span(values.iter().copied()));
        }
        input.grid = Some(grid);
        Ok(())
    }

    fn sum(&self, NamedSum { terms, range }: &NamedSum) -> Result<Sum> {
        let names = text::names(terms.iter().map(|(name, _)| name));
        let term = |(name, coefficient): &(String, f64)| {
            let input = self.position(name)?;
            ensure!(
                coefficient.is_normal()
                    && !self.columns[input].is_category()
                    && self.frequency != Some(input)
                    && self.inputs[input].origin != Origin::Follows,
                InvalidSetting,
                "{name} must be a number that is set, with a finite coefficient other than 0, to be in a sum"
            );
            Ok((input, *coefficient))
        };
        let [least, greatest] = *range;
        ensure!(
            !terms.is_empty() && least <= greatest,
            InvalidSetting,
            "the sum of {names} has no terms, or its range is empty"
        );
        let finite = range.iter().filter(|end| end.is_finite());
        Ok(Sum {
            terms: terms.iter().map(term).collect::<Result<_>>()?,
            range: *range,
            tolerance: 1e-9 * finite.fold(1e-3, |most, end| end.abs().max(most)),
            description: format!("a sum of {names} from {least} to {greatest}"),
        })
    }

    pub(super) fn is_limited(&self, input: usize) -> bool {
        self.inputs[input].limits.is_some()
    }

    /// Holds the frequency at the first of a band.
    pub(super) fn hold_frequency(&mut self, input: usize, first: f64) -> Result<()> {
        ensure!(
            !self.is_limited(input),
            InvalidSetting,
            "{} is set by the band, so it cannot be fixed or bounded too",
            self.columns[input].name()
        );
        self.inputs[input].limits = Some([first; 2]);
        Ok(())
    }

    /// Fails if a search would have to choose a measurement. `named` has the inputs that the caller has named.
    pub(super) fn check_measurements(&self, named: &[&str]) -> Result<()> {
        for (position, input) in self.inputs.iter().enumerate() {
            let is_fixed = input.limits.or(input.measured).is_some_and(|[low, high]| low == high);
            let is_named = || named.iter().any(|name| self.position(name).ok() == Some(position));
            ensure!(
                match input.origin {
                    Origin::Set | Origin::Follows => true,
                    Origin::Measured => is_fixed,
                    Origin::Specified => is_fixed || is_named(),
                },
                InvalidSetting,
                "{} is measured on a specimen, so it cannot be chosen. Fix it, or let it follow from the recipe with a model from `Auto` and no measured input named. If the laboratory sets it, say so before training",
                self.columns[position].name()
            );
        }
        Ok(())
    }

    /// An input stays in its measured range, unless the caller's limits lead out of it.
    pub(super) fn bounds(&self) -> Result<Bounds> {
        let range = |input: &Input| match input.origin {
            Origin::Follows => Some([0.0; 2]),
            _ => input.limits.or(input.measured),
        };
        ensure!(
            self.frequency.is_none_or(
                |input| range(&self.inputs[input]).is_some_and(|[low, high]| low == high)
            ),
            InvalidSetting,
            "the model depends on frequency, so the requirement needs a band"
        );
        let known = |(input, column): (&Input, &Column)| {
            let range = range(input).filter(|[low, high]| high - low < 1e300);
            let range @ [low, high] = range.ok_or_else(|| {
                error!(
                    InvalidSetting,
                    "there is no measured range for {}; fix or bound it",
                    column.name()
                )
            })?;
            let grid = match &input.grid {
                _ if column.is_category() => Grid::Levels,
                Some(grid) => grid.clone(),
                None if input.is_whole && low.ceil() <= high.floor() => Grid::Step(1.0),
                None => Grid::Continuous,
            };
            let Grid::Step(step) = grid else { return Ok((range, grid)) };
            let [first, last] = range.map(|end| text::rounded(end / step, 12));
            let multiples = [first.ceil(), last.floor()];
            ensure!(
                multiples[0] <= multiples[1],
                InvalidSetting,
                "no multiple of {step} is in the range of {}, {} to {}",
                column.name(),
                text::number(low),
                text::number(high)
            );
            Ok((multiples.map(|multiple| text::rounded(multiple * step, 12)), grid))
        };
        let (ranges, grids) =
            self.inputs.iter().zip(&self.columns).map(known).collect::<Result<_>>()?;
        Ok(Bounds { ranges, grids, sums: self.sums.clone() })
    }

    /// A note for each input that is at an end of its range, where that may be what holds a design back.
    /// `is_sought` says whether more room in an input that has a single measured value could help.
    pub(super) fn at_their_bounds(
        &self,
        bounds: &Bounds,
        row: &[f64],
        is_sought: impl Fn(usize) -> bool,
    ) -> Vec<String> {
        let note = |(position, (input, column)): (usize, (&Input, &Column))| {
            let [low, high] = input.limits.or(input.measured)?;
            let end = bounds.ranges[position].iter().position(|&end| end == row[position])?;
            let was_pinned = low < high && !bounds.is_free(position);
            let has_choice =
                bounds.is_free(position) || (input.limits.is_none() && is_sought(position));
            if was_pinned || !has_choice || column.is_category() || input.origin == Origin::Follows
            {
                return None;
            }
            let (name, value, end) =
                (column.name(), column.show(row[position]), ["least", "greatest"][end]);
            Some(match input.limits {
                Some(_) => format!("{name} is held by its bounds, at their {end} value, {value}."),
                None if low == high => format!(
                    "{name} is held at the only value that was measured, {value}; bound it to let it leave that."
                ),
                None => format!(
                    "{name} is held by its measured range, at its {end} value, {value}; bound it to let it leave that."
                ),
            })
        };
        self.inputs.iter().zip(&self.columns).enumerate().filter_map(note).collect()
    }

    /// A note for each input that is outside its measured range, anywhere in these rows.
    pub(super) fn beyond_the_data(&self, rows: &[Vec<f64>]) -> Vec<String> {
        let note = |(position, (input, column)): (usize, (&Input, &Column))| {
            let [least, greatest] = input.measured.filter(|_| !column.is_category())?;
            let outside = rows
                .iter()
                .map(|row| row[position])
                .find(|value| !(least..=greatest).contains(value))?;
            Some(format!(
                "{} = {} is outside the measured range of {} to {}.",
                column.name(),
                column.show(outside),
                text::number(least),
                column.show(greatest)
            ))
        };
        self.inputs.iter().zip(&self.columns).enumerate().filter_map(note).collect()
    }
}
