//! One thing that a design must do, and how it does in one case.

use ndarray::Array2;

use super::margin::Margin;
use super::space::Joined;
use crate::Result;
use crate::dataset::row_major;
use crate::error::ensure;
use crate::model::Predict;
use crate::physics::Incidence;

/// What may differ from the design as it is drawn, besides the frequency.
#[derive(Clone, Copy)]
pub(super) enum Variation {
    /// From the first angle to the second, in degrees.
    Angle([f64; 2]),
    /// An input may be off by this much either way.
    Tolerance { input: usize, size: f64 },
}

impl Variation {
    pub(super) fn range(self) -> [f64; 2] {
        match self {
            Self::Angle(range) => range,
            Self::Tolerance { size, .. } => [-size, size],
        }
    }
}

/// One way that a wall is built and that a wave meets it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Case {
    /// The value of each of the condition's variations.
    pub(super) offsets: Vec<f64>,
    pub(super) is_tm: bool,
    /// In the design's unit, if the condition has a band.
    pub(super) frequency: f64,
}

/// The frequencies that a condition holds over, in the design's unit.
#[derive(Clone, Copy)]
pub(super) struct Band {
    pub(super) input: usize,
    pub(super) ends: [f64; 2],
}

/// What of a model's answer is held against a limit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Prediction,
    /// The bound that is nearer to failing.
    Cautious(Margin),
}

/// A model's target must be at least a limit, or at most one, in every case.
pub(super) struct Condition<'a> {
    pub(super) joined: Joined<'a>,
    pub(super) limit: f64,
    /// 1 for at least, and -1 for at most.
    pub(super) sign: f64,
    pub(super) band: Option<Band>,
    pub(super) variations: Vec<Variation>,
    /// Whether rows outside the model's domain are declined.
    pub(super) keeps_to_domain: bool,
}

impl Condition<'_> {
    pub(super) fn has_angles(&self) -> bool {
        self.variations.iter().any(
            |variation| matches!(variation, Variation::Angle([_, greatest]) if *greatest > 0.0),
        )
    }

    pub(super) fn incidence(&self, case: &Case) -> Incidence {
        let angle = self
            .variations
            .iter()
            .zip(&case.offsets)
            .find(|(variation, _)| matches!(variation, Variation::Angle(_)));
        match angle {
            Some((_, &angle_deg)) if angle_deg > 0.0 && case.is_tm => Incidence::Tm { angle_deg },
            Some((_, &angle_deg)) if angle_deg > 0.0 => Incidence::Te { angle_deg },
            _ => Incidence::Normal,
        }
    }

    /// The design's row as a case has it.
    pub(super) fn as_built(&self, row: &[f64], case: &Case) -> Vec<f64> {
        let mut row = row.to_vec();
        for (variation, offset) in self.variations.iter().zip(&case.offsets) {
            if let Variation::Tolerance { input, .. } = *variation {
                row[input] += offset;
            }
        }
        // More of one component of a mixture is less of the others.
        let Joined { model, sources } = &self.joined;
        for total in model.domain().totals.iter().filter(|_| !self.variations.is_empty()) {
            let is_off = |input: usize| {
                let is_its = |variation: &Variation| matches!(*variation, Variation::Tolerance { input: off, .. } if off == input);
                self.variations.iter().any(is_its)
            };
            let members = || total.inputs.iter().map(|&member| &sources[member]);
            let others = || members().filter(|source| !is_off(source.input));
            let excess = members().map(|source| source.of(&row)).sum::<f64>() - total.total;
            let factor = 1.0 - excess / others().map(|source| source.of(&row)).sum::<f64>();
            others().for_each(|source| row[source.input] *= factor);
        }
        if let Some(Band { input, .. }) = self.band {
            row[input] = case.frequency;
        }
        row
    }

    /// By how much the reading beats the limit in one case.
    pub(super) fn spare(&self, row: &[f64], case: &Case, reading: Reading) -> Result<f64> {
        Ok(self.spares(row, case, &[case.frequency], reading)?[0])
    }

    /// The same at each of these frequencies, in place of the case's own.
    pub(super) fn spares(
        &self,
        row: &[f64],
        case: &Case,
        frequencies: &[f64],
        reading: Reading,
    ) -> Result<Vec<f64>> {
        let Joined { model, sources } = &self.joined;
        let mut built = self.as_built(row, case);
        let mut rows = Array2::zeros((frequencies.len(), sources.len()));
        for (mut own, &frequency) in rows.rows_mut().into_iter().zip(frequencies) {
            self.band.iter().for_each(|band| built[band.input] = frequency);
            own.iter_mut().zip(&**sources).for_each(|(value, source)| *value = source.of(&built));
        }
        let incidence = self.incidence(case);
        let flat = row_major(rows.view());
        let mut values = vec![0.0; frequencies.len()];
        if self.keeps_to_domain && incidence.is_normal() {
            values = model.predict_each(&rows)?.into_iter().collect::<Result<_>>()?;
        } else {
            let is_outside = |own: &&[f64]| self.keeps_to_domain && !model.domain().admits(own);
            flat.chunks_exact(rows.ncols())
                .find(is_outside)
                .map(|own| model.predict_one(own))
                .transpose()?;
            model.evaluate_at(incidence, &flat, &mut values)?;
        }
        if let Reading::Cautious(margin) = reading {
            let is_swept = self.band.is_some_and(|band| band.ends[0] < band.ends[1]);
            let (stretch, dip) =
                (margin.stretch(), f64::from(is_swept) * model.domain().practice.dip);
            let mut bounds = vec![[0.0; 2]; values.len()];
            model.bounds_at(incidence, &flat, margin.level, &mut bounds)?;
            for (value, [lower, upper]) in values.iter_mut().zip(bounds) {
                ensure!(
                    (upper - lower).is_finite(),
                    Numerical,
                    "the model has no finite interval here"
                );
                let half_width = if self.sign > 0.0 { *value - lower } else { upper - *value };
                *value -= self.sign * (stretch * half_width.max(0.0) + dip);
            }
        }
        ensure!(
            values.iter().all(|value| value.is_finite()),
            Numerical,
            "the model has no finite value here"
        );
        Ok(values.into_iter().map(|value| self.sign * (value - self.limit)).collect())
    }

    /// The standard deviation of a new specimen in one case, as the interval's nearer end implies it.
    pub(super) fn standard_deviation(
        &self,
        row: &[f64],
        case: &Case,
        margin: Margin,
    ) -> Result<f64> {
        let spare =
            |deviations| self.spare(row, case, Reading::Cautious(margin.of_deviations(deviations)));
        Ok(spare(0.0)? - spare(1.0)?)
    }

    /// The chance that a new specimen keeps the limit in one case.
    pub(super) fn chance(&self, row: &[f64], case: &Case, margin: Margin) -> Result<f64> {
        let spare = self.spare(row, case, Reading::Cautious(margin.of_deviations(0.0)))?;
        Ok(margin.chance(spare, self.standard_deviation(row, case, margin)?))
    }

    /// The reading that has so much to spare.
    pub(super) fn value(&self, spare: f64) -> f64 {
        self.limit + self.sign * spare
    }

    /// What is to spare as a share of the limit, so that unlike conditions can be compared.
    pub(super) fn share(&self, spare: f64) -> f64 {
        spare / if self.limit == 0.0 { 1.0 } else { self.limit.abs() }
    }
}
