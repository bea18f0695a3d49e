//! The specimens to cast next, as CSV.

mod common;

use std::path::PathBuf;

use clap::{ArgGroup, Parser};
use emishield::design::{Next, Requirement, Suggestion};
use emishield::{Result, prelude::*};

/// Prints the mixes that would do most for a goal, best first, each with its predicted range and the reason.
///
/// A row with no result yet is a pending specimen, and the batch keeps away from it.
/// A table that is only a header gets a first plan, for which each input needs --fix COL=LOW:HIGH, or candidates.
#[derive(Parser)]
#[command(group(ArgGroup::new("goal").required(true).args(["maximize", "minimize", "require"])))]
struct Args {
    /// Seek the highest value of the target
    #[arg(long)]
    maximize: bool,
    /// Seek the lowest
    #[arg(long)]
    minimize: bool,
    /// Seek to reach this SE, in dB
    #[arg(long, value_name = "DB", requires = "least")]
    require: Option<f64>,
    /// With the least of this input
    #[arg(long, value_name = "COL", requires = "require")]
    least: Option<String>,
    /// Choose among this table's rows [default: any mix within the bounds]
    #[arg(long, value_name = "TABLE")]
    candidates: Option<PathBuf>,
    /// The size of the batch
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: usize,
    /// The seed of the training
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    conditions: common::Conditions,
    #[command(flatten)]
    data: common::Data,
}

impl Args {
    fn next(&self, schema: &Schema) -> Result<Next> {
        let mut next = if let Some((se_db, least)) = self.require.zip(self.least.as_ref()) {
            Next::meeting(self.conditions.apply(Requirement::new(se_db, least), schema)?)
        } else {
            let next = if self.maximize { Next::highest() } else { Next::lowest() };
            let next = self
                .conditions
                .band_ghz
                .iter()
                .fold(next, |next, (low, high)| next.band_hz(low * 1e9..=high * 1e9));
            next.within(self.conditions.constraints(schema))
        };
        if let Some(path) = &self.candidates {
            next = next.among(Table::read(path)?.mixes(schema)?);
        }
        Ok(next.count(self.count))
    }

    fn run(&self) -> Result<()> {
        if let Some(schema) = self.data.schema_if_empty()? {
            let candidates = self.candidates.as_ref().map(Table::read).transpose()?;
            let schema = candidates
                .iter()
                .try_fold(schema, |schema, table| table.with_its_levels(&schema))?;
            return print(&self.next(&schema)?.first_plan(&schema)?, &schema);
        }
        let (data, pending) = self.data.load_campaign(common::MORTAR)?;
        if self.data.origin().starts_with(common::SIMULATED) {
            eprintln!("{}", self.data.origin());
        }
        let schema = data.schema();
        let next = pending.into_iter().fold(self.next(schema)?, Next::pending);
        // A Gaussian process knows best where it is unsure, and physics knows better still. Only
        // `Auto` answers without the measurements, which a new mix does not have yet.
        let has_physics = schema.thickness().is_some() && schema.frequency().is_some();
        let model = if has_physics || !schema.measurements().is_empty() {
            let Fitted { model, report } = Auto::trainer().seed(self.seed).fit(&data)?;
            report.notes.iter().for_each(|note| eprintln!("Note: {note}"));
            Model::from(model)
        } else {
            GaussianProcess::trainer().seed(self.seed).fit(&data)?.model.into()
        };
        print(&next.suggest(&model, &data)?, schema)
    }
}

/// `row` counts from 1 among the candidates, or else in the batch. A mix has no frequency,
/// and an input that is measured has its expected value.
fn print(batch: &[Suggestion], schema: &Schema) -> Result<()> {
    let mut out = csv::Writer::from_writer(std::io::stdout().lock());
    let mut write = |cells: Vec<String>| out.write_record(cells).map_err(std::io::Error::from);
    let columns = batch.first().map_or(schema.inputs(), |first| &first.columns);
    let inputs =
        || columns.iter().enumerate().filter(|&(input, _)| schema.frequency() != Some(input));
    let names = inputs().map(|(_, column)| common::text_cell(column.name()));
    write(
        ["row".to_owned()]
            .into_iter()
            .chain(names)
            .chain(["prediction", "lower", "upper", "reason"].map(String::from))
            .collect(),
    )?;
    for (place, mix) in batch.iter().enumerate() {
        let mut cells = vec![(mix.candidate.unwrap_or(place) + 1).to_string()];
        cells.extend(inputs().map(|(input, column)| {
            column
                .levels()
                .get(mix.row[input] as usize)
                .map_or_else(|| mix.row[input].to_string(), |level| common::text_cell(level))
        }));
        cells.extend(
            mix.range
                .map_or([None; 3], |range| [range.value, range.lower, range.upper].map(Some))
                .map(common::cell),
        );
        cells.push(mix.reason.clone());
        write(cells)?;
    }
    Ok(out.flush()?)
}

fn main() -> std::process::ExitCode {
    common::exit(Args::parse().run())
}
