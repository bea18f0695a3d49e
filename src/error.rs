//! The crate's one error type.

use std::fmt;

/// A result whose error is the crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where, and what to do about it.
///
/// The message is for people, and counts rows from 1. Programs match on [`Error::kind`].
///
/// ```
/// use emishield::{ErrorKind, Predict, published};
///
/// let error = published::cement_linear().predict_one(&[9.0, 0.3, 1.0, 10.0, 625.0, 1.0]).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Declined);
/// assert!(error.to_string().contains("fibre_vol_pct = 9"));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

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
        Self(Box::new((kind, message.into())))
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// Puts the place where it happened before the message.
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind(), format!("{place}: {self}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error.to_string())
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
