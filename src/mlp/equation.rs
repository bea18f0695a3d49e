//! A network in the form that a paper prints.

use std::fmt;

use super::{Activation, Mlp};
use crate::mapping::MinMax;
use crate::util::text;

impl fmt::Display for Mlp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision();
        let list = |values: ndarray::ArrayView1<'_, f64>| {
            values
                .iter()
                .map(|&value| text::coefficient(value, digits))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let layers = self.layers();

        let mut formula = "x".to_owned();
        for (number, layer) in (1..).zip(&layers) {
            formula = match layer.activation {
                Activation::Linear if number == layers.len() => {
                    format!("W{number}·{formula} + b{number}")
                }
                Activation::Linear => format!("(W{number}·{formula} + b{number})"),
                activation => format!("{activation}(W{number}·{formula} + b{number})"),
            };
        }
        writeln!(f, "y = {formula}")?;
        for (number, layer) in (1..).zip(&layers) {
            let rows: Vec<_> = layer.weights.rows().into_iter().map(list).collect();
            writeln!(f, "W{number} = [{}]", rows.join(";\n      "))?;
            writeln!(f, "b{number} = [{}]", list(layer.biases.view()).replace(' ', "; "))?;
        }

        let line = |symbol: String, name: &str, mapping: MinMax| {
            let ((min, max), (low, high)) =
                (mapping.from_range().into_inner(), mapping.to_range().into_inner());
            let [min, max, low, high] =
                [min, max, low, high].map(|value| text::coefficient(value, digits));
            [format!("{symbol}: {name}"), min, max, low, high]
        };
        let inputs = (1..)
            .zip(self.input_mappings())
            .map(|(number, (name, mapping))| line(format!("x{number}"), &name, mapping));
        let target = line("y".to_owned(), self.schema.target().name(), self.target_mapping());
        text::table(f, ["mapping", "min", "max", "to min", "to max"], inputs.chain([target]))
    }
}
