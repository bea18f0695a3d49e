//! Small feed-forward networks, and the papers' four ways to train them.
//!
//! ```
//! use emishield::prelude::*;
//!
//! let rows: Vec<_> = (0..=40).map(|i| [f64::from(i) / 10.0]).collect();
//! let targets: Vec<_> = rows.iter().map(|[x]| x.sin()).collect();
//! let data = Dataset::from_rows(Schema::new(["x"], "y")?, &rows, &targets)?;
//!
//! let fitted = Mlp::trainer().hidden([5]).seed(7).fit(&data)?;
//! approx::assert_abs_diff_eq!(fitted.model.predict_one(&[1.23])?, 1.23f64.sin(), epsilon = 1e-3);
//! assert!(fitted.model.predict_one(&[4000.0]).is_err());
//! # Ok::<(), emishield::Error>(())
//! ```

mod ensemble;
mod equation;
mod network;
#[cfg(feature = "train")]
mod train;

use ndarray::{Array1, Array2};

pub use crate::numeric::network::Activation;
pub(crate) use crate::numeric::network::Network;
pub(crate) use ensemble::Ensemble;
#[cfg(feature = "train")]
pub use train::{Algorithm, Damping, Epoch, MlpReport, MlpTrainer, Stop};

use crate::Result;
use crate::dataset::Schema;
use crate::error::ensure;
use crate::mapping::{Encoding, MinMax};
use crate::model::{Domain, Predict};

/// One layer: `activation(weights · inputs + biases)`, as in cement Eq. 10 and textile Eq. 2.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// A row for each neuron, and a column for each of its inputs.
    pub weights: Array2<f64>,
    /// One for each neuron.
    pub biases: Array1<f64>,
    /// The layer's transfer function.
    pub activation: Activation,
}

/// A multilayer perceptron with one output, and the mappings on either side of it.
///
/// It prints as its equation, weights and mappings, in the form of the cement paper's Eqs. 13 to 15:
/// in full, or to as many significant digits as `{:.4}` asks.
#[derive(Clone, Debug, PartialEq)]
pub struct Mlp {
    schema: Schema,
    domain: Domain,
    /// Has exactly one member.
    pub(crate) body: Ensemble,
    source: Option<String>,
}

impl Mlp {
    /// Embeds known weights. There is a mapping for each input, or for each level of a one-hot
    /// category, and `target` maps the target onto the network's output.
    ///
    /// ```
    /// use emishield::mlp::{Activation, Layer, Mlp};
    /// use emishield::{Predict, dataset::Schema, mapping::MinMax, model::Domain, ndarray::array};
    ///
    /// let model = Mlp::new(
    ///     Schema::new(["thickness_mm"], "se_db")?,
    ///     Domain::new([0.0..=50.0])?,
    ///     &[MinMax::new(0.0..=50.0, 0.0..=1.0)?],
    ///     &[
    ///         Layer { weights: array![[2.0]], biases: array![0.0], activation: Activation::Tansig },
    ///         Layer { weights: array![[1.0]], biases: array![0.0], activation: Activation::Linear },
    ///     ],
    ///     MinMax::new(0.0..=60.0, 0.0..=1.0)?,
    /// )?;
    /// approx::assert_abs_diff_eq!(model.predict_one(&[25.0])?, 60.0 * 1f64.tanh(), epsilon = 1e-12);
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn new(
        schema: Schema,
        domain: Domain,
        inputs: &[MinMax],
        layers: &[Layer],
        target: MinMax,
    ) -> Result<Self> {
        let mut encoding = Encoding::plain(&schema);
        ensure!(
            inputs.len() == encoding.len(),
            InvalidData,
            "the schema needs {} input mappings, and there are {}",
            encoding.len(),
            inputs.len()
        );
        encoding.0.iter_mut().zip(inputs).for_each(|(feature, mapping)| feature.mapping = *mapping);
        Self::from_parts(
            schema,
            domain,
            Ensemble::new(encoding, vec![Network::from_layers(layers)?], target)?,
        )
    }

    pub(crate) fn from_parts(schema: Schema, domain: Domain, body: Ensemble) -> Result<Self> {
        ensure!(
            body.members().len() == 1,
            InvalidData,
            "a network has one set of layers, not {}",
            body.members().len()
        );
        body.check(&schema)?;
        Ok(Self { domain: domain.for_schema(&schema)?, schema, body, source: None })
    }

    /// Records where the weights came from.
    #[must_use]
    pub fn with_source(self, source: impl Into<String>) -> Self {
        Self { source: Some(source.into()), ..self }
    }

    /// The layers, from the first hidden one to the output.
    pub fn layers(&self) -> Vec<Layer> {
        self.body.members()[0].layers()
    }

    /// The name and the mapping of each of the first layer's inputs. A constant input has none.
    pub fn input_mappings(&self) -> Vec<(String, MinMax)> {
        self.body
            .encoding()
            .0
            .iter()
            .map(|feature| (feature.name(&self.schema), feature.mapping))
            .collect()
    }

    /// The mapping from the target to the network's output.
    pub fn target_mapping(&self) -> MinMax {
        self.body.target()
    }

    /// Where the weights came from.
    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }
}

impl Predict for Mlp {
    #[inline]
    fn schema(&self) -> &Schema {
        &self.schema
    }

    #[inline]
    fn domain(&self) -> &Domain {
        &self.domain
    }

    #[inline(always)]
    fn evaluate(&self, rows: &[f64], values: &mut [f64]) {
        self.body.evaluate(self.schema.inputs().len(), rows, values);
    }
}
