//! The training rows, gathered into specimens and batches, eight abreast.
//!
//! Each lane of a vector holds one batch, so the arithmetic of the sampler is written as for one.
//! A lane that has nothing left repeats its last reading, with no weight.

use std::ops::Range;

use super::features::Features;
use super::prior::{Prior, SOURCES};
use crate::dataset::{
    Budget, Dataset, Samples, alike_but_for, count_labels, number_in_order, rows_by_label,
};
use crate::numeric::kernel::Eight;
use crate::slab::conduction::{Conduction, Conductions};
use crate::slab::formula::Points;
use crate::slab::properties::{Conditions, Materials};

/// The points that stand for the sweeps. Past the most, each step of the sampler would be slow.
const READ: Budget = Budget { points: 24, spare_rows: 600, most_rows: 20_000 };
/// More specimens than this hardly narrow the posterior of a few hundred weights.
const MOST_SPECIMENS: usize = 1_000;

pub(super) struct Reading {
    pub(super) points: Points,
    pub(super) se_db: Eight,
    /// 1, or 0 where the specimen has no more readings.
    pub(super) present: Eight,
}

/// One specimen of each of eight batches.
pub(super) struct Specimens {
    pub(super) readings: Vec<Reading>,
    /// The number of readings, which is 0 where the batch has no more specimens.
    pub(super) count: Eight,
    pub(super) mean_db: Eight,
}

/// Eight batches. A batch is the specimens of one mix from one source, which share their error.
pub(super) struct Batches {
    /// The inputs of each one's first row.
    pub(super) inputs: Vec<Eight>,
    /// Their specimens' positions.
    pub(super) specimens: Range<usize>,
    pub(super) mean_db: Eight,
}

pub(super) struct Readings {
    pub(super) batches: Vec<Batches>,
    pub(super) specimens: Vec<Specimens>,
    /// Of all the prior's weights.
    pub(super) features: Features,
    /// Whether scatter among batches can be told from that among specimens.
    pub(super) has_replicates: bool,
}

/// The rows of each specimen of a batch.
type Batch = Vec<Vec<usize>>;

impl Readings {
    /// Of the rows that stand for `data`, whose sources must be numbered from 0.
    pub(super) fn new(data: &Dataset, prior: &Prior, seed: u64) -> Self {
        let all_specimens = data.specimens();
        let rows_each = data.len().div_ceil(count_labels(&all_specimens));
        let kept = Budget { most_rows: READ.most_rows.min(MOST_SPECIMENS * rows_each), ..READ }
            .rows(data, seed);
        let data = data.subset(&kept);
        let layout = &prior.layout;
        let source = |row: usize| data.sources().map_or(0, |sources| sources[row]);
        // Replicates share the mean of their measurements. A conductivity goes into the formula as it is.
        let schema = data.schema();
        let averaged: Vec<_> = schema
            .measurements()
            .iter()
            .copied()
            .filter(|&input| schema.conductivity() != Some(input))
            .collect();
        let ignored =
            [layout.thickness.input, layout.frequency.input].into_iter().chain(averaged.clone());
        let mixes = alike_but_for(data.inputs(), &Vec::from_iter(ignored.map(Some)));
        let specimen = |&row: &usize| {
            (all_specimens[kept[row]], data.row(row)[layout.thickness.input].to_bits())
        };
        let into_specimens = |rows: Vec<usize>| -> Batch {
            let places = rows_by_label(&number_in_order(rows.iter().map(specimen)));
            places.iter().map(|own| own.iter().map(|&place| rows[place]).collect()).collect()
        };
        let cast_together = data.mixes();
        let batch = |row: usize| (source(row), mixes[row], cast_together[row]);
        let labels = number_in_order((0..data.len()).map(batch));
        let mut batches: Vec<_> = rows_by_label(&labels).into_iter().map(into_specimens).collect();
        // Batches of one shape waste no lanes.
        batches.sort_by_key(|batch| (batch.len(), batch[0].len()));

        let values_of = |batch: &Batch| {
            let is_from = |other: usize| f64::from(other == source(batch[0][0]));
            let sources = Vec::from_iter((0..prior.sources).map(is_from)).repeat(SOURCES.len());
            let mut row = data.row(batch[0][0]).to_vec();
            for &input in &averaged {
                row[input] = batch.iter().map(|rows| data.row(rows[0])[input]).sum::<f64>()
                    / batch.len() as f64;
            }
            [sources, layout.terms.values(&row)].concat()
        };
        let values: Vec<_> = batches.iter().map(values_of).collect();
        let mut features = Features::new(batches.len().div_ceil(8));
        for (weight, &property) in prior.properties.iter().enumerate() {
            let of_eight = |eight| Eight::of_each(eight, |values: &Vec<f64>| values[weight]);
            features.push(property, values.chunks(8).map(of_eight));
        }
        let mut readings = Self {
            batches: vec![],
            specimens: vec![],
            features,
            has_replicates: batches.iter().any(|batch| batch.len() > 1),
        };
        for batches in batches.chunks(8) {
            let first = readings.specimens.len();
            for place in 0..batches.iter().map(Vec::len).max().unwrap_or(0) {
                readings.specimens.push(Specimens::new(&data, prior, batches, place));
            }
            readings.batches.push(Batches {
                inputs: (0..data.inputs().ncols())
                    .map(|input| Eight::of_each(batches, |batch| data.row(batch[0][0])[input]))
                    .collect(),
                specimens: first..readings.specimens.len(),
                mean_db: Eight::of_each(batches, |batch| mean_db(&data, &batch.concat())),
            });
        }
        readings
    }

    /// What a law of conduction adds to each batch's ln σ.
    pub(super) fn log_conductivities(&self, law: Conduction) -> Vec<Eight> {
        let law = Conductions::of(&[law]);
        let of_batches =
            |batches: &Batches| law.log_conductivities(|lane, input| batches.inputs[input][lane]);
        self.batches.iter().map(of_batches).collect()
    }

    /// The mean over the specimens of what is given for each eight.
    pub(super) fn mean(&self, values: impl Iterator<Item = Eight>) -> f64 {
        let sums =
            self.specimens.iter().zip(values).map(|(own, values)| (values * own.is_real()).sum());
        sums.sum::<f64>() / self.count_specimens() as f64
    }

    fn count_specimens(&self) -> usize {
        self.specimens.iter().map(|own| own.is_real().sum() as usize).sum()
    }
}

impl Specimens {
    /// The sums of the residuals and of their squares, for specimens with these properties.
    pub(super) fn residuals(&self, at: &Materials, conditions: &Conditions) -> [Eight; 2] {
        self.readings.iter().fold([Eight::ZERO; 2], |[sum, squares], reading| {
            let se_db = reading.points.shielding(at, conditions).se_db;
            let residual = (reading.se_db - se_db) * reading.present;
            [sum + residual, squares + residual * residual]
        })
    }

    /// 1 in the lanes that hold a specimen.
    pub(super) fn is_real(&self) -> Eight {
        self.count.map(|count| count.min(1.0))
    }

    /// The specimen at `place` in each of up to eight batches.
    fn new(data: &Dataset, prior: &Prior, batches: &[Batch], place: usize) -> Self {
        let sweeps: Vec<_> =
            batches.iter().map(|batch| &batch[place.min(batch.len() - 1)]).collect();
        let count = Eight::from_fn(|lane| {
            batches
                .get(lane)
                .and_then(|batch| batch.get(place))
                .map_or(0.0, |rows| rows.len() as f64)
        });
        let reading = |point: usize| {
            let rows: Vec<_> = sweeps.iter().map(|rows| rows[point.min(rows.len() - 1)]).collect();
            let inputs: Vec<_> = rows.iter().map(|&row| data.row(row)).collect();
            Reading {
                points: prior.layout.points(&inputs, data.fixture().incidence()),
                se_db: Eight::of_each(&rows, |&row| data.targets()[row]),
                present: count.map(|count| f64::from((point as f64) < count)),
            }
        };
        Self {
            readings: (0..count.0.into_iter().fold(0.0, f64::max) as usize).map(reading).collect(),
            count,
            mean_db: Eight::of_each(&sweeps, |rows| mean_db(data, rows)),
        }
    }
}

fn mean_db(data: &Dataset, rows: &[usize]) -> f64 {
    rows.iter().map(|&row| data.targets()[row]).sum::<f64>() / rows.len() as f64
}
