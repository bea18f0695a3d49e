//! What a design is asked for, and how it does under the true law.

use std::ops::RangeInclusive;

use emishield::dataset::Value;
use emishield::design::{Design, Requirement};
use emishield::prelude::*;

use super::plans::geometrically;
use super::{Laboratory, Mix, Random, Scatter, Span, mean, quantile, rounded};

pub(super) struct Goal {
    required_db: f64,
    /// Bounds that replace the reference's thickness.
    thickness_mm: Option<RangeInclusive<f64>>,
}

pub(super) struct Outcome {
    pub(super) is_buildable: bool,
    pub(super) pass_rate: f64,
    pub(super) relative_cost: f64,
}

impl Laboratory {
    /// The one place that asks the crate for a design.
    fn design(&self, model: &Auto, goal: &Goal) -> emishield::Result<Design> {
        let mut requirement = Requirement::new(goal.required_db, self.reference.0[0].0);
        if !self.band_mean {
            requirement = requirement.band_hz(self.band_ghz()[0] * 1e9..=self.band_ghz()[1] * 1e9);
        }
        for &(name, value) in &self.reference.0[1..] {
            requirement = match (value, &goal.thickness_mm) {
                _ if self.free.contains(&name) => requirement,
                (_, Some(mm)) if name == "thickness_mm" => requirement.bound(name, mm.clone()),
                (Value::Number(number), _) => requirement.fix(name, number),
                (Value::Level(level), _) => requirement.fix_level(name, level),
            };
        }
        requirement.solve(model)
    }

    /// The requirement is what 95% of the reference's specimens reach. For walls it is the
    /// reference's nominal SE, less 1.5 standard deviations of batch and source, at two thicknesses.
    pub(super) fn goals(&self) -> Vec<Goal> {
        if !self.thicker_walls {
            let worst_db = self.worst_db(&self.reference, 1999, &mut Random::new(0));
            return vec![Goal {
                required_db: rounded(quantile(&worst_db, 0.05), 2),
                thickness_mm: None,
            }];
        }
        let [thinnest, thickest] = self.thickness_range_mm();
        let allowance_db = 1.5 * self.scatter.batch_db.hypot(self.scatter.source_db);
        let goal = |mm: f64| {
            let nominal_db = self.nominal_db(&self.reference.clone().with("thickness_mm", mm));
            Goal {
                required_db: rounded(nominal_db - allowance_db, 1),
                thickness_mm: Some(thinnest..=mm),
            }
        };
        vec![goal(thickest), goal(2.0 * thickest)]
    }

    /// Any error counts as no design.
    pub(super) fn outcome(
        &self,
        model: &Auto,
        goal: &Goal,
        random: &mut Random,
    ) -> Option<Outcome> {
        let design = self.design(model, goal).ok()?;
        let mix =
            self.reference.map(|name, _| match (design.level_of(name), self.inputs.get(name)) {
                (Ok(level), Some(Span::Among(levels))) => {
                    *levels.iter().find(|known| **known == level.into()).unwrap()
                }
                _ => design.value(name).unwrap().into(),
            });
        let least = self.reference.0[0].0;
        Some(Outcome {
            is_buildable: (self.is_buildable)(&design),
            pass_rate: self.pass_rate(&mix, goal.required_db, random),
            relative_cost: mix[least] / self.reference[least],
        })
    }

    /// The chance that a new specimen of a mix reaches an SE at every frequency.
    pub(crate) fn pass_rate(&self, mix: &Mix, required_db: f64, random: &mut Random) -> f64 {
        mean(self.worst_db(mix, 400, random).into_iter().map(|se_db| se_db >= required_db))
    }

    /// A mix's least SE over the band without scatter, under a law that draws nothing.
    pub(crate) fn nominal_db(&self, mix: &Mix) -> f64 {
        Self { scatter: Scatter::default(), ..self.clone() }.worst_db(mix, 1, &mut Random::new(0))
            [0]
    }

    /// The least SE of each of some new specimens, also between the measured frequencies, and without noise.
    fn worst_db(&self, mix: &Mix, specimens: usize, random: &mut Random) -> Vec<f64> {
        let is_sparse = (2..=20).contains(&self.ghz.len());
        let exact = Self {
            ghz: if is_sparse { geometrically(self.band_ghz(), 21) } else { self.ghz.clone() },
            scatter: Scatter { noise_db: 0.0, ..self.scatter },
            ..self.clone()
        };
        let rows = exact.measure_new(&vec![mix.clone(); specimens], random);
        let sweeps = rows.chunks(rows.len() / specimens);
        sweeps.map(|sweep| sweep.iter().map(|row| row.se_db).fold(f64::MAX, f64::min)).collect()
    }

    fn band_ghz(&self) -> [f64; 2] {
        [self.ghz[0], self.ghz[self.ghz.len() - 1]]
    }

    pub(super) fn thickness_range_mm(&self) -> [f64; 2] {
        [0.0, 1.0].map(|end| self.inputs.map(|_, span| span.at(end))["thickness_mm"])
    }
}
