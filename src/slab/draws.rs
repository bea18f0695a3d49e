//! Draws from the posterior, and their middle, held eight abreast for speed.

use super::conduction::{Conduction, Conductions};
use super::formula::{Points, Shielding};
use super::layout::{LastMix, Layout};
use super::properties::{
    CONDUCTIVITY, COUNT, Conditions, LEAK, Materials, Physics, Properties, ripple_growth,
};
use crate::numeric::kernel::{Eight, vectorized};
use crate::physics::Incidence;

/// One way that a new specimen may turn out, given the data.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Draw {
    pub(super) conduction: Conduction,
    pub(super) physics: Physics,
    pub(super) weights: Vec<f64>,
    /// The variance in dB² that scatter adds at every frequency, and to each of a specimen's own ripples.
    pub(super) flat_variance: f64,
    pub(super) ripple_variance: f64,
    /// The variance that it adds for each dB² of the SE.
    pub(super) relative_variance: f64,
}

/// The draws of a posterior. A file holds them one by one.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(from = "Vec<Draw>", into = "Vec<Draw>")]
pub(super) struct Draws {
    pub(super) each: Vec<Draw>,
    abreast: Vec<Abreast>,
}

/// Eight [`Draw`]s.
#[derive(Clone, Debug, PartialEq)]
struct Abreast {
    conductions: Conductions,
    conditions: Conditions,
    weights: Vec<Eight>,
    flat_variance: Eight,
    ripple_variance: Eight,
    relative_variance: Eight,
}

impl From<Vec<Draw>> for Draws {
    fn from(each: Vec<Draw>) -> Self {
        let abreast = |draws: &[Draw]| {
            let weights = draws.iter().map(|draw| draw.weights.len()).min().unwrap_or(0);
            Abreast {
                conductions: Conductions::of(
                    &draws.iter().map(|draw| draw.conduction.clone()).collect::<Vec<_>>(),
                ),
                conditions: Conditions::of(
                    &draws.iter().map(|draw| draw.physics).collect::<Vec<_>>(),
                ),
                weights: (0..weights)
                    .map(|term| Eight::of_each(draws, |draw| draw.weights[term]))
                    .collect(),
                flat_variance: Eight::of_each(draws, |draw| draw.flat_variance),
                ripple_variance: Eight::of_each(draws, |draw| draw.ripple_variance),
                relative_variance: Eight::of_each(draws, |draw| draw.relative_variance),
            }
        };
        Self { abreast: each.chunks(8).map(abreast).collect(), each }
    }
}

impl From<Draws> for Vec<Draw> {
    fn from(draws: Draws) -> Self {
        draws.each
    }
}

impl Draws {
    /// The number of eights.
    pub(super) fn groups(&self) -> usize {
        self.abreast.len()
    }

    /// Writes each draw's properties for a row's mix.
    pub(super) fn materials(&self, layout: &Layout, row: &[f64], all: &mut [Materials]) {
        let values = layout.terms.values(row);
        for (materials, own) in all.iter_mut().zip(&self.abreast) {
            materials.fill(Eight::ZERO);
            materials[CONDUCTIVITY] = own.conductions.log_conductivities(|_, input| row[input]);
            vectorized(
                #[inline(always)]
                || layout.terms.add_to(materials, &values, &own.weights),
            );
        }
    }

    /// Each draw's SE for a row, in free space.
    pub(super) fn se_db(&self, layout: &Layout, row: &[f64]) -> Vec<f64> {
        let mut materials = vec![[Eight::ZERO; COUNT]; self.groups()];
        self.materials(layout, row, &mut materials);
        let point = layout.points(&[row], Incidence::Normal);
        let each = self.at(&point, &materials).flat_map(|(shielding, _)| shielding.se_db.0);
        each.take(self.each.len()).collect()
    }

    /// How each eight draws turn out at a point, and the scatter of a new specimen about that, in dB.
    pub(super) fn at(
        &self,
        point: &Points,
        materials: &[Materials],
    ) -> impl Iterator<Item = (Shielding, Eight)> {
        let ripples = point.squared_ripples();
        self.abreast.iter().zip(materials).map(move |(own, materials)| {
            let shielding = point.shielding(materials, &own.conditions);
            let se_db = shielding.se_db;
            let deviation_db = vectorized(
                #[inline(always)]
                || {
                    let growth = ripple_growth(se_db);
                    let variance = own.flat_variance
                        + own.ripple_variance * growth * growth * ripples
                        + own.relative_variance * se_db * se_db;
                    variance.map(f64::sqrt)
                },
            );
            (shielding, deviation_db)
        })
    }
}

/// Laws whose logarithms are averaged. A file holds them one by one.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(from = "Vec<Conduction>", into = "Vec<Conduction>")]
pub(super) struct MeanConduction {
    pub(super) each: Vec<Conduction>,
    abreast: Vec<Conductions>,
}

impl From<Vec<Conduction>> for MeanConduction {
    fn from(each: Vec<Conduction>) -> Self {
        Self { abreast: each.chunks(8).map(Conductions::of).collect(), each }
    }
}

impl From<MeanConduction> for Vec<Conduction> {
    fn from(mean: MeanConduction) -> Self {
        mean.each
    }
}

impl MeanConduction {
    fn log_conductivity(&self, row: &[f64]) -> f64 {
        let each =
            self.abreast.iter().flat_map(|own| own.log_conductivities(|_, input| row[input]).0);
        each.take(self.each.len()).sum::<f64>() / self.each.len() as f64
    }
}

/// The middle of the posterior, which gives the prediction.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct Typical {
    pub(super) conductions: MeanConduction,
    pub(super) physics: Physics,
    pub(super) weights: Vec<f64>,
}

impl Typical {
    /// The mean of some draws that have the same physics.
    pub(super) fn of(draws: &[Draw]) -> Self {
        let mean = |term: usize| {
            draws.iter().map(|draw| draw.weights[term]).sum::<f64>() / draws.len() as f64
        };
        Self {
            conductions: Vec::from_iter(draws.iter().map(|draw| draw.conduction.clone())).into(),
            physics: draws[0].physics,
            weights: (0..draws[0].weights.len()).map(mean).collect(),
        }
    }

    pub(super) fn properties(&self, layout: &Layout, row: &[f64]) -> Properties {
        let mut properties = [0.0; COUNT];
        properties[CONDUCTIVITY] = self.conductions.log_conductivity(row);
        layout.terms.add_to(&mut properties, &layout.terms.values(row), &self.weights);
        properties
    }

    /// The SE of the leak, if there is one.
    pub(super) fn ceiling_db(&self, layout: &Layout, row: &[f64]) -> Option<f64> {
        Some(self.physics.ceiling_db? + self.properties(layout, row)[LEAK])
    }

    /// Writes the SE of each row.
    pub(super) fn evaluate(
        &self,
        layout: &Layout,
        incidence: Incidence,
        width: usize,
        rows: &[f64],
        values: &mut [f64],
    ) {
        let conditions = Conditions::of(&[self.physics]);
        self.write_each(
            layout,
            incidence,
            rows.chunks_exact(width),
            values,
            |points, materials| points.shielding(materials, &conditions).se_db,
        );
    }

    /// Writes what `answer` gives for each row, which it is asked eight at a time.
    pub(super) fn write_each<'a>(
        &self,
        layout: &Layout,
        incidence: Incidence,
        mut rows: std::slice::ChunksExact<'a, f64>,
        values: &mut [f64],
        answer: impl Fn(&Points, &Materials) -> Eight,
    ) {
        let mut last = LastMix(None);
        let mut materials = [Eight::ZERO; COUNT];
        let count = rows.len().min(values.len());
        for values in values[..count].chunks_mut(8) {
            let mut own: [&[f64]; 8] = [&[]; 8];
            for (lane, row) in (0..values.len()).zip(&mut rows) {
                own[lane] = row;
                let properties = last.get(layout, row, || self.properties(layout, row));
                materials.iter_mut().zip(properties).for_each(|(all, &value)| all[lane] = value);
            }
            let points = layout.points(&own[..values.len()], incidence);
            values.copy_from_slice(&answer(&points, &materials).0[..values.len()]);
        }
    }
}
