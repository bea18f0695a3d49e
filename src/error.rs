//! The crate's one error type.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// A result whose error is the crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where, and what to do about it.
///
/// The message is for people, and counts rows from 1. Programs match on [`Error::kind`], read an
/// [`Error::refusal`], and find an I/O error as the [`source`](std::error::Error::source).
///
/// ```
/// use emishield::{ErrorKind, Predict, published};
///
/// let error = published::cement_linear().predict_one(&[9.0, 0.3, 1.0, 10.0, 625.0, 1.0]).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Declined);
/// let refusal = error.refusal().unwrap();
/// assert_eq!((&*refusal.column, refusal.value, *refusal.range.end()), ("fibre_vol_pct", 9.0, 4.0));
/// ```
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    refusal: Option<Refusal>,
    source: Option<Arc<std::io::Error>>,
}

/// Why a model declined a row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Refusal {
    /// The rule that the row broke.
    pub rule: Rule,
    /// The input that broke it or, where the rule is about the result, the target.
    pub column: String,
    /// That column's value, in the model's unit.
    pub value: f64,
    /// The range that the model accepts for the column or, under [`Rule::Gap`], the gap.
    pub range: RangeInclusive<f64>,
}

/// The rules of a [`Domain`](crate::model::Domain).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// An input is outside its range.
    Range,
    /// A category has a level that training did not have.
    Level,
    /// An input is in a wide gap in the training data.
    Gap,
    /// An input is in its range, but was never seen with such values of the others.
    Combination,
    /// The result is implausible.
    Result,
    /// The model declines every row.
    Model,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value, a shape or the content of a file is wrong.
    InvalidData,
    /// A setting is wrong, or one is needed to settle an ambiguity.
    InvalidSetting,
    /// The model does not know the answer: the question is outside its domain.
    Declined,
    /// No design meets the requirement.
    OutOfReach,
    /// There are too few rows or specimens for what was asked.
    TooFewSamples,
    /// The input is past one of the crate's stated limits.
    TooLarge,
    /// The input is valid, but this crate or this model cannot do that with it.
    Unsupported,
    /// The arithmetic gave no finite result.
    Numerical,
    /// A watcher cancelled the work.
    Cancelled,
    /// A file could not be read or written.
    Io,
}

impl Error {
    /// Makes an error, for implementations of the crate's traits.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), refusal: None, source: None }))
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Which value was declined and why, if a model's domain declined a row.
    pub fn refusal(&self) -> Option<&Refusal> {
        self.0.refusal.as_ref()
    }

    pub(crate) fn refusing(refusal: Refusal, message: String) -> Self {
        let mut error = Self::new(ErrorKind::Declined, message);
        error.0.refusal = Some(refusal);
        error
    }

    /// Puts the place where it happened before the message.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.message = format!("{place}: {self}");
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

/// Errors are equal if their kinds and messages are.
impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.0.kind == other.0.kind && self.0.message == other.0.message
    }
}

impl Eq for Error {}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

impl From<std::io::Error> for Error {
    fn from(source: std::io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, source.to_string());
        error.0.source = Some(Arc::new(source));
        error
    }
}

/// An [`Error`] of the named kind, with a formatted message.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}

/// Returns an [`Error`] unless the condition holds. A comparison with NaN does not hold.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::error!($($error)+));
        }
    };
}

pub(crate) use {ensure, error};
