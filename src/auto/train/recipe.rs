//! Learning what follows from the recipe alone, where a table also has measurements of each specimen.

use super::AutoTrainer;
use crate::Result;
use crate::auto::FromRecipe;
use crate::dataset::{Dataset, Samples, Schema, rows_by_label};
use crate::gp::GaussianProcess;
use crate::model::{Fit, Fitted};
use crate::util::text;

impl AutoTrainer {
    /// `None` if nothing is measured, or if everything is.
    pub(super) fn fit_recipe(
        &self,
        data: &Dataset,
        notes: &mut Vec<String>,
    ) -> Result<Option<FromRecipe>> {
        let schema = data.schema();
        let set: Vec<_> = (0..schema.inputs().len())
            .filter(|input| !schema.measurements().contains(input))
            .collect();
        if set.is_empty() || schema.measurements().is_empty() {
            return Ok(None);
        }
        let recipes = data.with_inputs(&set)?;
        let Fitted { model, report } = self.choose(&recipes)?;
        let names = schema.measurements().iter().map(|&input| schema.inputs()[input].name());
        notes.push(format!(
            "without {}, as in a design, the RMSE on unseen mixes is {}.",
            text::names(names),
            text::statistic(report.held_out.rmse)
        ));

        let firsts: Vec<_> = rows_by_label(&data.specimens()).iter().map(|rows| rows[0]).collect();
        let (specimens, recipes) = (data.subset(&firsts), recipes.subset(&firsts));
        let of_measurement = |&input: &usize| {
            let values = specimens.values(input);
            let is_logarithm = values.iter().all(|&value| value > 0.0);
            let targets = if is_logarithm { values.ln() } else { values.to_owned() };
            let schema: Schema = recipes.schema().with_target(schema.inputs()[input].clone())?;
            let data = recipes.with_values(schema, recipes.inputs().to_owned(), targets)?;
            Ok((GaussianProcess::trainer().seed(self.seed).fit(&data)?.model, is_logarithm))
        };
        let of_measurements =
            schema.measurements().iter().map(of_measurement).collect::<Result<_>>()?;
        Ok(Some(FromRecipe { model, of_measurements }))
    }
}
