//! From a row in physical units to the numbers that a model's weights multiply.

use super::MinMax;
use crate::Result;
use crate::dataset::Schema;
use crate::error::ensure;
use crate::numeric::kernel::Lanes;

/// What is taken from an input before it is scaled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub(crate) enum Transform {
    Value,
    Logarithm,
    /// 1 for this level of a category, and 0 for the others.
    Level(usize),
}

impl Transform {
    #[inline(always)]
    pub(crate) fn of<const N: usize>(self, mut values: [f64; N]) -> [f64; N] {
        match self {
            Self::Value => {}
            Self::Logarithm => values.iter_mut().for_each(|value| *value = value.ln()),
            Self::Level(level) => {
                values.iter_mut().for_each(|value| *value = f64::from(*value == level as f64))
            }
        }
        values
    }
}

/// One number that a model's weights multiply.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Feature {
    pub(crate) input: usize,
    pub(crate) transform: Transform,
    pub(crate) mapping: MinMax,
}

impl Feature {
    #[inline(always)]
    pub(crate) fn of(&self, row: &[f64]) -> f64 {
        self.each([row[self.input]])[0]
    }

    #[inline(always)]
    pub(crate) fn each<const N: usize>(&self, values: [f64; N]) -> [f64; N] {
        let mut values = self.transform.of(values);
        for value in &mut values {
            *value = self.mapping.apply(*value);
        }
        values
    }

    pub(crate) fn name(&self, schema: &Schema) -> String {
        let column = &schema.inputs()[self.input];
        match self.transform {
            Transform::Value => column.name().to_owned(),
            Transform::Logarithm => format!("ln({})", column.name()),
            Transform::Level(level) => format!("[{} = {}]", column.name(), column.levels()[level]),
        }
    }
}

/// Which positive inputs are taken as their logarithms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Logarithms {
    None,
    /// Those that span a ratio of over 8.
    Wide,
}

impl Logarithms {
    fn suit(self, data: &crate::dataset::Checked<'_>, input: usize) -> bool {
        let [least, greatest] = data.spans[input];
        self == Self::Wide
            && least > 0.0
            && greatest > 8.0 * least
            && !data.schema.inputs()[input].is_category()
    }
}

/// A model's features, in the order of its weights.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Encoding(pub(crate) Vec<Feature>);

impl Encoding {
    /// Unscaled: one feature for each input, or for each level of a one-hot category.
    pub(crate) fn plain(schema: &Schema) -> Self {
        let mut features = Vec::with_capacity(schema.inputs().len());
        for (input, column) in schema.inputs().iter().enumerate() {
            let feature = |transform| Feature { input, transform, mapping: MinMax::IDENTITY };
            if column.is_one_hot() {
                features.extend((0..column.levels().len()).map(Transform::Level).map(feature));
            } else {
                features.push(feature(Transform::Value));
            }
        }
        Self(features)
    }

    /// The features that vary in the data, each mapped onto `to`.
    pub(crate) fn fit(
        data: &crate::dataset::Checked<'_>,
        to: std::ops::RangeInclusive<f64>,
        logarithms: Logarithms,
    ) -> Result<Self> {
        let mut features = Self::plain(data.schema).0;
        features.retain(|feature| {
            let [least, greatest] = data.spans[feature.input];
            let occurs = !matches!(feature.transform, Transform::Level(level) if !data.levels_seen[feature.input][level]);
            occurs && !crate::util::span::is_constant(least, greatest)
        });
        for feature in &mut features {
            let [least, greatest] = data.spans[feature.input];
            let from = match feature.transform {
                Transform::Level(_) => 0.0..=1.0,
                _ if logarithms.suit(data, feature.input) => {
                    feature.transform = Transform::Logarithm;
                    least.ln()..=greatest.ln()
                }
                _ => least..=greatest,
            };
            feature.mapping = MinMax::new(from, to.clone())?;
        }
        Ok(Self(features))
    }

    /// Checks that every feature refers to an input or a level of the schema.
    pub(crate) fn check(&self, schema: &Schema) -> Result<()> {
        for feature in &self.0 {
            let levels = schema.inputs().get(feature.input).map(|column| column.levels().len());
            let exists = levels.is_some_and(
                |levels| !matches!(feature.transform, Transform::Level(level) if level >= levels),
            );
            ensure!(
                exists,
                InvalidData,
                "a feature refers to input {}, or a level of it, that the schema lacks",
                feature.input
            );
        }
        Ok(())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether any feature comes from this input.
    pub(crate) fn uses(&self, input: usize) -> bool {
        self.0.iter().any(|feature| feature.input == input)
    }

    /// Writes the features of a strip of inputs.
    #[inline(always)]
    pub(crate) fn encode(&self, inputs: &[Lanes], features: &mut [Lanes]) {
        for (feature, values) in self.0.iter().zip(features) {
            values.0 = feature.each(inputs[feature.input].0);
        }
    }
}
