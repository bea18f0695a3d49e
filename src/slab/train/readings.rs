//! The training rows, gathered into specimens and batches.

use super::prior::{Prior, SOURCES};
use crate::dataset::{Budget, Dataset, Samples, alike_but_for, number_in_order, rows_by_label};
use crate::slab::properties::Point;

/// The points that stand for the sweeps. Past the most, each step of the sampler would be slow.
const READ: Budget = Budget { points: 16, spare_rows: 400, most_rows: 20_000 };

pub(super) struct Reading {
    pub(super) point: Point,
    pub(super) se_db: f64,
}

pub(super) struct Specimen {
    pub(super) readings: Vec<Reading>,
    pub(super) mean_db: f64,
}

/// The specimens of one mix from one source, which share their error.
pub(super) struct Batch {
    /// The inputs of its first row.
    pub(super) row: Vec<f64>,
    /// What each weight multiplies.
    pub(super) values: Vec<f64>,
    /// Its specimens' positions.
    pub(super) specimens: std::ops::Range<usize>,
    pub(super) mean_db: f64,
}

pub(super) struct Readings {
    pub(super) batches: Vec<Batch>,
    pub(super) specimens: Vec<Specimen>,
}

impl Readings {
    /// The data's sources must be numbered from 0.
    pub(super) fn new(data: &Dataset, prior: &Prior, seed: u64) -> Self {
        let kept = READ.rows(data, seed);
        let all_specimens = data.specimens();
        let data = data.subset(&kept);
        let layout = &prior.layout;
        let source = |row: usize| data.sources().map_or(0, |sources| sources[row]);
        let mixes = alike_but_for(
            data.inputs(),
            &[Some(layout.thickness.input), Some(layout.frequency.input)],
        );
        let inputs = |row: usize| data.inputs().row(row).to_vec();
        let reading = |row: usize| Reading {
            point: layout
                .point(&inputs(row), data.fixture().incidence())
                .expect("a dataset's frequencies pass through its fixture"),
            se_db: data.targets()[row],
        };

        let mut readings = Self { batches: vec![], specimens: vec![] };
        for rows in
            rows_by_label(&number_in_order((0..data.len()).map(|row| (source(row), mixes[row]))))
        {
            let specimen = |&row: &usize| {
                (all_specimens[kept[row]], data.inputs()[[row, layout.thickness.input]].to_bits())
            };
            let first = readings.specimens.len();
            for places in rows_by_label(&number_in_order(rows.iter().map(specimen))) {
                let own: Vec<_> = places.into_iter().map(|place| reading(rows[place])).collect();
                let mean_db =
                    own.iter().map(|reading| reading.se_db).sum::<f64>() / own.len() as f64;
                readings.specimens.push(Specimen { readings: own, mean_db });
            }
            let row = inputs(rows[0]);
            let mut values = layout.terms.values(&row);
            for _ in SOURCES {
                values.extend((0..prior.sources()).map(|own| f64::from(own == source(rows[0]))));
            }
            let mean_db =
                rows.iter().map(|&row| data.targets()[row]).sum::<f64>() / rows.len() as f64;
            readings.batches.push(Batch {
                row,
                values,
                mean_db,
                specimens: first..readings.specimens.len(),
            });
        }
        readings
    }

    /// Whether scatter among batches can be told from that among specimens.
    pub(super) fn has_replicates(&self) -> bool {
        self.batches.len() < self.specimens.len()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Reading> {
        self.specimens.iter().flat_map(|specimen| &specimen.readings)
    }
}
