//! Checking a requirement, and turning it into the conditions of a search.

use std::ops::RangeInclusive;

use super::{Property, Requirement};
use crate::dataset::Unit;
use crate::design::condition::{Band, Condition, Variation};
use crate::design::search::Search;
use crate::design::space::Space;
use crate::error::{ensure, error};
use crate::model::Predict;
use crate::physics::Incidence;
use crate::util::{limits, text};
use crate::{ErrorKind, Result};

impl Requirement {
    /// The checked conditions. Unless it `keeps_to_domain`, the search may go wherever the caller's bounds do.
    pub(in crate::design) fn search<'a>(
        &'a self,
        model: &'a dyn Predict,
        keeps_to_domain: bool,
    ) -> Result<Search<'a>> {
        let in_the_cost = self.cost.inputs.iter().flatten().map(|name| &**name);
        let named: Vec<_> = self.constraints.names().chain(in_the_cost).collect();
        let (mut space, main) = Space::of_model(model, &named, keeps_to_domain)?;
        let others = self
            .properties
            .iter()
            .map(|property| space.join(&*property.model, &named, keeps_to_domain))
            .collect::<Result<Vec<_>>>()?;
        // Advice is for specimens, which go into the same fixture whatever that is.
        for joined in others.iter().chain([&main]).filter(|_| keeps_to_domain) {
            joined.model.domain().practice.check_fixture()?;
        }
        space.limit(&self.constraints)?;
        space.check_measurements(&named)?;
        let (model, width) = (main.model, model.schema().inputs().len());
        // Such an input is more often a shared one under another name, and would drift apart from it.
        for input in (width..space.columns.len()).filter(|&input| space.frequency != Some(input)) {
            ensure!(
                space.is_limited(input),
                InvalidSetting,
                "another property's model takes {}, and the main model has only {}; train it under the name that it stands for or, if it is one more input, fix or bound it",
                text::quoted(space.columns[input].name()),
                text::names(space.columns[..width].iter().map(|column| column.name()))
            );
        }
        ensure!(
            self.band_hz.is_some() || self.other_bands.is_empty(),
            InvalidSetting,
            "another band needs the first to be set"
        );
        let band =
            self.band_hz.as_ref().map(|band_hz| band_in(&space, model, band_hz)).transpose()?;
        band.iter().try_for_each(|band| space.hold_frequency(band.input, band.ends[0]))?;
        let tolerances = self.checked_tolerances(&space)?;
        let variations: Vec<_> =
            self.checked_angles(model)?.into_iter().chain(tolerances.iter().copied()).collect();

        let of_se = |band, limit| Condition {
            joined: main.clone(),
            limit,
            sign: 1.0,
            band,
            variations: variations.clone(),
            keeps_to_domain,
        };
        let mut conditions = vec![of_se(band, self.se_db)];
        for (band_hz, se_db) in &self.other_bands {
            conditions.push(of_se(Some(band_in(&space, model, band_hz)?), *se_db));
        }
        for (Property { limit, is_upper_limit, .. }, joined) in self.properties.iter().zip(others) {
            let takes = |input: usize| joined.sources.iter().any(|source| source.input == input);
            let is_felt = |variation: &&Variation| matches!(variation, Variation::Tolerance { input, .. } if takes(*input));
            conditions.push(Condition {
                limit: *limit,
                sign: if *is_upper_limit { -1.0 } else { 1.0 },
                band: band.filter(|band| takes(band.input)),
                variations: tolerances.iter().filter(is_felt).copied().collect(),
                joined,
                keeps_to_domain,
            });
        }
        conditions.iter().try_for_each(|condition| self.check_condition(condition))?;

        let inputs: Vec<_> = match &self.cost.inputs {
            Some(names) => names.iter().map(|name| space.position(name)).collect::<Result<_>>()?,
            None => (0..space.columns.len()).collect(),
        };
        let is_named = self.cost.inputs.is_some();
        ensure!(
            !is_named || inputs.iter().all(|&input| space.frequency != Some(input)),
            InvalidSetting,
            "the frequency cannot be chosen, so it cannot be a cost; the band sets it"
        );
        let numbers_of_levels = |&input: &usize| {
            let column = &space.columns[input];
            let numbers = column.levels().iter().map(|level| level.trim().parse().ok());
            numbers.collect::<Option<Vec<f64>>>().filter(|_| is_named && column.is_ordinal())
        };
        let numbers: Vec<_> = inputs.iter().map(numbers_of_levels).collect();
        let function = self.cost.function.clone();
        let cost = move |row: &[f64]| {
            let value = |(&input, numbers): (&usize, &Option<Vec<f64>>)| {
                numbers
                    .as_ref()
                    .and_then(|numbers| numbers.get(row[input] as usize))
                    .map_or(row[input], |&number| number)
            };
            function(&inputs.iter().zip(&numbers).map(value).collect::<Vec<_>>())
        };
        Ok(Search { conditions, space, cost: Box::new(cost) })
    }

    fn check_condition(&self, condition: &Condition<'_>) -> Result<()> {
        let target = condition.joined.model.schema().target().name();
        ensure!(
            condition.limit.is_finite(),
            InvalidSetting,
            "the limit of {target} must be finite, not {}",
            condition.limit
        );
        let Some(level) = self.level else { return Ok(()) };
        condition.joined.model.bounds(&[], level, &mut []).map_err(|cause| match cause.kind() {
            ErrorKind::Unsupported => error!(
                Unsupported,
                "{target}: {cause}; or design without a margin for the model's error"
            ),
            _ => cause,
        })
    }

    fn checked_angles(&self, model: &dyn Predict) -> Result<Option<Variation>> {
        let Some(angles_deg) = &self.angles_deg else { return Ok(None) };
        let [least, greatest] = [*angles_deg.start(), *angles_deg.end()];
        ensure!(
            0.0 <= least && least <= greatest && greatest < 90.0,
            InvalidSetting,
            "the angles must rise from 0 and stay under 90 degrees, not {angles_deg:?}"
        );
        model.evaluate_at(Incidence::Te { angle_deg: greatest }, &[], &mut [])?;
        Ok(Some(Variation::Angle([least, greatest])))
    }

    fn checked_tolerances(&self, space: &Space) -> Result<Vec<Variation>> {
        ensure!(
            self.tolerances.len() <= limits::TOLERANCES,
            TooLarge,
            "there are more tolerances than the limit of {}",
            limits::TOLERANCES
        );
        let mut seen = Vec::new();
        let checked = |(name, size): &(String, f64)| {
            let input = space.position(name)?;
            ensure!(
                size.is_finite() && *size >= 0.0,
                InvalidSetting,
                "the tolerance of {name} must be finite and not negative, not {size}"
            );
            ensure!(
                !space.columns[input].is_category()
                    && space.frequency != Some(input)
                    && !seen.contains(&input),
                InvalidSetting,
                "{name} is a category or the frequency, or has a tolerance already"
            );
            seen.push(input);
            Ok(Variation::Tolerance { input, size: *size })
        };
        self.tolerances.iter().map(checked).collect()
    }
}

/// A band in the unit of the main model's frequency.
pub(in crate::design) fn band_in(
    space: &Space,
    model: &dyn Predict,
    band_hz: &RangeInclusive<f64>,
) -> Result<Band> {
    let (own, _) = model.schema().frequency_in_hz()?;
    let input = space.position(model.schema().inputs()[own].name())?;
    let conversion = space.columns[input]
        .unit()
        .and_then(|unit| Unit::conversion("Hz", unit))
        .expect("it converts to hertz");
    // Twelve digits undo the rounding of a change of unit, which could take an end out of the range.
    let [least, greatest] =
        [*band_hz.start(), *band_hz.end()].map(|hz| text::rounded(conversion.apply(hz), 12));
    ensure!(
        least > 0.0 && least <= greatest && greatest.is_finite(),
        InvalidSetting,
        "the band must be finite, rising and above 0 Hz, not {band_hz:?}"
    );
    let [low, high] = model.domain().ranges[own].map(|end| text::rounded(end, 12));
    ensure!(
        low <= least && greatest <= high,
        Declined,
        "the band of {} to {} Hz is outside the model's range of {}, {} to {}",
        text::number(*band_hz.start()),
        text::number(*band_hz.end()),
        space.columns[input].name(),
        text::number(low),
        text::number(high)
    );
    Ok(Band { input, ends: [least, greatest] })
}
