//! Permutation importance.

use std::fmt;

use ndarray::Array1;

use crate::Result;
use crate::dataset::{Budget, Grouping, Samples, aligned};
use crate::error::ensure;
use crate::metrics::Comparison;
use crate::model::{Predict, as_measured};
use crate::util::random::Random;
use crate::util::{parallel, text};

/// Enough for a mean within about a quarter of the shuffles' own spread.
const SHUFFLES: u64 = 20;
const SHUFFLED: Budget = Budget { points: 24, spare_rows: 2_000, most_rows: 4_000 };

/// How much worse a model does when each input is shuffled.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Importance {
    /// The RMSE with nothing shuffled.
    pub rmse: f64,
    /// The target's unit, which every figure here is in.
    pub unit: Option<String>,
    /// The inputs, the most important first.
    pub inputs: Vec<InputImportance>,
}

/// One line of an [`Importance`].
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct InputImportance {
    /// The input.
    pub name: String,
    /// The mean rise in RMSE over 20 shuffles.
    pub rmse_increase: f64,
    /// Its standard deviation over the shuffles.
    pub standard_deviation: f64,
}

impl Importance {
    /// Measures it on specimens that the model was not trained on. An input that is the same within
    /// each specimen is shuffled among specimens, and any other among rows. Past 4,000 rows, a sample stands for them all.
    pub fn of(model: &dyn Predict, held_out: &dyn Samples, seed: u64) -> Result<Self> {
        let mut data = aligned(held_out, model.schema())?;
        if data.len() > SHUFFLED.most_rows {
            data = data.subset(&SHUFFLED.rows(&data, seed));
        }
        ensure!(
            data.count_specimens() >= 2,
            TooFewSamples,
            "shuffling needs at least 2 specimens, and there are {}",
            data.count_specimens()
        );
        let rmse = model.score(&data)?.rmse;
        let observed = data.targets().to_vec();
        let [specimens, rows] =
            [Grouping::Specimen, Grouping::Row].map(|grouping| grouping.units(&data));
        let of_input = |input: usize| {
            let values = data.values(input);
            let mut shuffled = data.inputs().to_owned();
            let units =
                if specimens.iter().all(|own| own.iter().all(|&row| values[row] == values[own[0]]))
                {
                    &specimens
                } else {
                    &rows
                };
            let increase = |shuffle: u64| {
                for (own, donor) in
                    units.iter().zip(Random::new(seed, shuffle).permutation(units.len()))
                {
                    own.iter().for_each(|&row| shuffled[[row, input]] = values[units[donor][0]]);
                }
                let rows = data.with_values(
                    data.schema().clone(),
                    shuffled.clone(),
                    data.targets().to_owned(),
                )?;
                let predicted = as_measured(model, &rows)?;
                Ok(Comparison { observed: &observed, predicted: &predicted }.scores()?.rmse - rmse)
            };
            let increases = (0..SHUFFLES).map(increase).collect::<Result<Array1<f64>>>()?;
            let name = model.schema().inputs()[input].name().to_owned();
            Ok(InputImportance {
                name,
                rmse_increase: increases.sum() / SHUFFLES as f64,
                standard_deviation: increases.std(1.0),
            })
        };
        let mut inputs = parallel::map(data.inputs().ncols(), of_input)
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        inputs.sort_by(|a, b| b.rmse_increase.total_cmp(&a.rmse_increase));
        Ok(Self { rmse, unit: model.schema().target().unit().map(str::to_owned), inputs })
    }
}

impl fmt::Display for Importance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Rise in RMSE, from {}, when an input is shuffled",
            text::statistic(self.rmse)
        )?;
        let rows = self.inputs.iter().map(|input| {
            [
                input.name.clone(),
                text::statistic(input.rmse_increase),
                text::statistic(input.standard_deviation),
            ]
        });
        text::table(f, ["input", "rise", "sd"], rows)
    }
}
