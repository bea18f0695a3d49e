//! Linear regression: the cement paper's Eq. 8.
//!
//! ```
//! use emishield::prelude::*;
//!
//! let schema = Schema::new(["frequency_hz"], "se_db")?;
//! let data = Dataset::from_rows(schema, &[[8e9], [9e9], [11e9], [12e9]], &[36.1, 37.9, 41.9, 44.1])?;
//! let fitted = Linear::trainer().fit(&data)?;
//!
//! assert_eq!(format!("{:.4}", fitted.model), "se_db = 20 + 2e-9·frequency_hz");
//! assert!(fitted.report.coefficients()[1].p_value.unwrap() < 0.001);
//! # Ok::<(), emishield::Error>(())
//! ```

#[cfg(feature = "train")]
mod train;
mod uncertainty;

use std::fmt;

#[cfg(feature = "train")]
pub use train::{Coefficient, LinearReport, LinearTrainer};
pub(crate) use uncertainty::Uncertainty;

use crate::Result;
use crate::dataset::Schema;
use crate::error::ensure;
use crate::mapping::Encoding;
use crate::model::{Domain, Predict};
use crate::util::text;

/// An intercept and a slope for each input, in physical units.
///
/// It prints as its equation, in full or to as many significant digits as `{:.4}` asks.
#[derive(Clone, Debug, PartialEq)]
pub struct Linear {
    schema: Schema,
    domain: Domain,
    terms: Encoding,
    intercept: f64,
    slopes: Vec<f64>,
    source: Option<String>,
    pub(crate) uncertainty: Option<Uncertainty>,
}

impl Linear {
    /// Embeds known coefficients: a slope for each input, or one for each level of a one-hot category.
    ///
    /// ```
    /// use emishield::{Predict, dataset::Schema, linear::Linear, model::Domain};
    ///
    /// let schema = Schema::new(["thickness_mm"], "se_db")?;
    /// let model = Linear::new(schema, Domain::new([5.0..=50.0])?, 3.0, vec![0.5])?.with_source("Our report, Eq. 2");
    /// assert_eq!(model.predict_one(&[20.0])?, 13.0);
    /// assert!(model.predict_one(&[60.0]).is_err());
    /// # Ok::<(), emishield::Error>(())
    /// ```
    pub fn new(schema: Schema, domain: Domain, intercept: f64, slopes: Vec<f64>) -> Result<Self> {
        let terms = Encoding::plain(&schema);
        ensure!(
            slopes.len() == terms.len(),
            InvalidData,
            "the schema needs {} slopes, and there are {}",
            terms.len(),
            slopes.len()
        );
        ensure!(
            slopes.iter().chain([&intercept]).all(|value| value.is_finite()),
            InvalidData,
            "the intercept and the slopes must be finite"
        );
        Ok(Self {
            domain: domain.for_schema(&schema)?,
            schema,
            terms,
            intercept,
            slopes,
            source: None,
            uncertainty: None,
        })
    }

    /// Records where the coefficients came from.
    #[must_use]
    pub fn with_source(self, source: impl Into<String>) -> Self {
        Self { source: Some(source.into()), ..self }
    }

    /// Adds the covariance that exact intervals need.
    pub(crate) fn with_uncertainty(self, uncertainty: Option<Uncertainty>) -> Result<Self> {
        if let Some(known) = &uncertainty {
            known.check(&self.schema)?;
        }
        Ok(Self { uncertainty, ..self })
    }

    /// The intercept.
    pub fn intercept(&self) -> f64 {
        self.intercept
    }

    /// The slopes, as [`Self::new`] takes them. One that was left out is 0.
    pub fn slopes(&self) -> &[f64] {
        &self.slopes
    }

    /// Where the coefficients came from.
    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }
}

impl Predict for Linear {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn domain(&self) -> &Domain {
        &self.domain
    }

    fn evaluate(&self, rows: &[f64], values: &mut [f64]) {
        let plain = !self.schema.inputs().iter().any(|column| column.is_one_hot());
        for (row, value) in rows.chunks_exact(self.schema.inputs().len()).zip(values) {
            let add = |sum: f64, (slope, term): (&f64, f64)| sum + slope * term;
            *value = if plain {
                self.slopes.iter().zip(row.iter().copied()).fold(self.intercept, add)
            } else {
                self.slopes
                    .iter()
                    .zip(self.terms.0.iter().map(|term| term.of(row)))
                    .fold(self.intercept, add)
            };
        }
    }

    fn margins(&self, rows: &[f64], level: f64, margins: &mut [f64]) -> Result<()> {
        Uncertainty::margins(
            self.uncertainty.as_ref(),
            rows.chunks_exact(self.schema.inputs().len()),
            level,
            margins,
        )
    }
}

impl fmt::Display for Linear {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision();
        write!(
            f,
            "{} = {}",
            self.schema.target().name(),
            text::coefficient(self.intercept, digits)
        )?;
        for (term, slope) in
            self.terms.0.iter().zip(&self.slopes).filter(|(_, slope)| **slope != 0.0)
        {
            let sign = if *slope < 0.0 { '-' } else { '+' };
            write!(
                f,
                " {sign} {}·{}",
                text::coefficient(slope.abs(), digits),
                term.name(&self.schema)
            )?;
        }
        Ok(())
    }
}
