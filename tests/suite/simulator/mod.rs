//! Simulated laboratories, whose truth is known. The `laboratories` bench prints their table.
//!
//! `laboratory("batches").cast(3)` is the dataset of one seed, and `laboratory("batches").score(8)`
//! is how the default learner and its designs do over the first eight.

pub(crate) mod catalogue;
mod designs;
pub(crate) mod formulas;
pub(crate) mod laws;
mod mix;
pub(crate) mod plans;
mod random;
pub(crate) mod report;
pub(crate) mod score;

use emishield::dataset::Value;
use emishield::design::Design;
use emishield::physics::Fixture;
use emishield::prelude::*;

use formulas::Wave;
pub(crate) use mix::{Mix, Named, Span, Spans, named, rounded};
pub(crate) use random::Random;
use report::Required;

/// A specimen's true SE. It may write what is measured on the specimen into its mix.
pub(crate) type Law = fn(&mut Specimen, Wave) -> f64;
/// The mixes that a laboratory casts.
pub(crate) type Plan = fn(&Laboratory, &mut Random) -> Vec<Mix>;

#[derive(Clone)]
pub(crate) struct Laboratory {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    pub(crate) law: Law,
    pub(crate) inputs: Spans,
    pub(crate) plan: Plan,
    /// How many a plan draws, unless it lists its own.
    pub(crate) mixes: usize,
    pub(crate) replicates: usize,
    /// How many laboratories share the mixes.
    pub(crate) sources: usize,
    pub(crate) scatter: Scatter,
    pub(crate) ghz: Vec<f64>,
    /// Whether the table has one mean for each specimen, and no frequency.
    pub(crate) band_mean: bool,
    /// Questions and designs are about free space, whatever the fixture.
    pub(crate) fixture: Fixture,
    /// Draws a new mix to ask about. By default that is any within the measured ranges.
    pub(crate) question: Option<fn(&mut Random) -> Mix>,
    /// Whether it also asks about walls 2 and 4 times as thick as its thickest specimen.
    pub(crate) thicker_walls: bool,
    /// The mix that sets a design's requirement. Its first input is the one to keep least.
    pub(crate) reference: Mix,
    /// The other inputs of the reference that a design may choose.
    pub(crate) free: Vec<&'static str>,
    pub(crate) is_buildable: fn(&Design) -> bool,
    pub(crate) required: Required,
}

/// The standard deviations of what is added to the law's SE, at each level of the data.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scatter {
    pub(crate) source_db: f64,
    pub(crate) batch_db: f64,
    pub(crate) specimen_db: f64,
    pub(crate) noise_db: f64,
}

/// The law gets a fresh copy at each frequency, so its draws are the same over a whole sweep.
#[derive(Clone)]
pub(crate) struct Specimen {
    pub(crate) mix: Mix,
    /// A standard normal draw that replicates share.
    pub(crate) batch: f64,
    pub(crate) random: Random,
}

/// One row of a laboratory's table.
pub(crate) struct Row {
    source: usize,
    specimen: usize,
    inputs: Mix,
    se_db: f64,
}

impl Laboratory {
    pub(crate) fn cast(&self, seed: u64) -> Dataset {
        self.dataset(&self.rows(seed))
    }

    pub(crate) fn rows(&self, seed: u64) -> Vec<Row> {
        let random = &mut Random::new(seed);
        self.measure(&(self.plan)(self, random), random)
    }

    /// Casts a batch of each mix, and sweeps its specimens.
    pub(crate) fn measure(&self, mixes: &[Mix], random: &mut Random) -> Vec<Row> {
        let Scatter { source_db, batch_db, specimen_db, .. } = self.scatter;
        let sources_db: Vec<_> = (0..self.sources).map(|_| random.normal(source_db)).collect();
        let mut rows = Vec::new();
        for (number, mix) in mixes.iter().enumerate() {
            let (source, batch) = (self.sources * number / mixes.len(), random.normal(1.0));
            for specimen in number * self.replicates..(number + 1) * self.replicates {
                let offset_db = sources_db[source] + batch_db * batch + random.normal(specimen_db);
                let cast = Specimen { mix: mix.clone(), batch, random: random.fork() };
                for (inputs, se_db) in self.sweep(&cast, random) {
                    rows.push(Row { source, specimen, inputs, se_db: se_db + offset_db });
                }
            }
        }
        rows
    }

    fn sweep(&self, specimen: &Specimen, random: &mut Random) -> Vec<(Mix, f64)> {
        let cutoff_hz = match self.fixture {
            Fixture::Waveguide { cutoff_hz } => cutoff_hz,
            _ => 0.0,
        };
        let read = |&ghz: &f64| {
            let mut specimen = specimen.clone();
            let se_db = (self.law)(&mut specimen, Wave { ghz, cutoff_hz });
            let mix =
                if self.band_mean { specimen.mix } else { specimen.mix.with("frequency_ghz", ghz) };
            (mix, se_db + random.normal(self.scatter.noise_db))
        };
        let mut points: Vec<_> = self.ghz.iter().map(read).collect();
        if self.band_mean {
            points[0].1 = mean(points.iter().map(|(_, se_db)| *se_db));
            points.truncate(1);
        }
        points
    }

    /// The rows go in as text, so that their columns are read as a real table's would be.
    pub(crate) fn dataset(&self, rows: &[Row]) -> Dataset {
        let has_sources = self.sources > 1;
        let labels = if has_sources { "specimen,lab" } else { "specimen" };
        let mut csv = format!("{labels},{},se_db\n", rows[0].inputs.names().join(","));
        for Row { source, specimen, inputs, se_db } in rows {
            let mut cells = vec![format!("S{specimen}")];
            cells.extend(has_sources.then(|| format!("L{source}")));
            cells.extend(inputs.0.iter().map(|(_, value)| match value {
                Value::Number(number) => number.to_string(),
                Value::Level(level) => level.to_string(),
            }));
            csv += &format!("{},{se_db:.3}\n", cells.join(","));
        }
        let table = Table::parse(&csv).unwrap();
        let selection = if has_sources { table.select().source("lab") } else { table.select() };
        selection.dataset().unwrap().with_fixture(self.fixture).unwrap()
    }

    /// One specimen of each mix, from a new batch and a new source, in free space.
    fn measure_new(&self, mixes: &[Mix], random: &mut Random) -> Vec<Row> {
        Self { replicates: 1, sources: mixes.len(), fixture: Fixture::FreeSpace, ..self.clone() }
            .measure(mixes, random)
    }
}

/// The mean of nothing is NaN.
fn mean(values: impl IntoIterator<Item = impl Into<f64>>) -> f64 {
    let values: Vec<f64> = values.into_iter().map(Into::into).collect();
    values.iter().sum::<f64>() / values.len() as f64
}

/// The order statistic below which a new draw falls with this probability.
fn quantile(values: &[f64], probability: f64) -> f64 {
    let rank = (probability * (values.len() + 1) as f64).round() as usize;
    *values.to_vec().select_nth_unstable_by(rank - 1, f64::total_cmp).1
}
