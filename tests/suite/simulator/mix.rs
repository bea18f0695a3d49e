//! Mixes, and the spans that they are drawn from.

use std::ops::{Index, RangeInclusive};

use emishield::dataset::Value;

use super::Random;

/// Something for each input, in the order of the table's columns.
#[derive(Clone, Default)]
pub(crate) struct Named<T>(pub(crate) Vec<(&'static str, T)>);

pub(crate) type Mix = Named<Value<'static>>;
pub(crate) type Spans = Named<Span>;

/// Writes a [`Mix`] or [`Spans`]: `named! { filler_pct: 0.1..=2.0, weave: ["taffeta", "knit"] }`.
macro_rules! named {
    ($($name:ident: $value:expr),* $(,)?) => {
        $crate::simulator::Named(vec![$((stringify!($name), $value.into())),*])
    };
}
pub(crate) use named;

impl<T> Named<T> {
    pub(crate) fn get(&self, name: &str) -> Option<&T> {
        self.0.iter().find(|(input, _)| *input == name).map(|(_, value)| value)
    }

    pub(crate) fn set(&mut self, name: &'static str, value: impl Into<T>) {
        match self.0.iter_mut().find(|(input, _)| *input == name) {
            Some((_, old)) => *old = value.into(),
            None => self.0.push((name, value.into())),
        }
    }

    pub(crate) fn with(mut self, name: &'static str, value: impl Into<T>) -> Self {
        self.set(name, value);
        self
    }

    pub(crate) fn map<U>(&self, mut each: impl FnMut(&'static str, &T) -> U) -> Named<U> {
        Named(self.0.iter().map(|(name, value)| (*name, each(name, value))).collect())
    }

    pub(crate) fn names(&self) -> Vec<&'static str> {
        self.0.iter().map(|(name, _)| *name).collect()
    }
}

impl Mix {
    /// An input that some plans vary, and others hold at its usual value without a column.
    pub(crate) fn or(&self, name: &str, usual: f64) -> f64 {
        self.get(name).map_or(usual, |_| self[name])
    }

    pub(crate) fn level(&self, name: &str) -> &'static str {
        let Some(Value::Level(level)) = self.get(name) else { panic!("{name} has no level") };
        level
    }
}

impl Index<&str> for Mix {
    type Output = f64;

    fn index(&self, name: &str) -> &f64 {
        let Some(Value::Number(number)) = self.get(name) else { panic!("{name} has no number") };
        number
    }
}

/// The values that an input may take.
#[derive(Clone)]
pub(crate) enum Span {
    Between(f64, f64),
    Among(Vec<Value<'static>>),
}

impl Span {
    /// The value at this share of the way from the first to the last.
    pub(crate) fn at(&self, share: f64) -> Value<'static> {
        match self {
            Self::Between(low, high) => rounded(low + (high - low) * share, 3).into(),
            Self::Among(values) => {
                values[((share * values.len() as f64) as usize).min(values.len() - 1)]
            }
        }
    }

    /// The same, but listed values take turns, so that each is cast equally often.
    pub(crate) fn at_or_in_turn(&self, share: f64, turn: usize) -> Value<'static> {
        match self {
            Self::Between(..) => self.at(share),
            Self::Among(values) => values[turn % values.len()],
        }
    }
}

impl Spans {
    pub(crate) fn draw(&self, random: &mut Random) -> Mix {
        self.map(|_, span| span.at(random.uniform(0.0, 1.0)))
    }
}

impl From<RangeInclusive<f64>> for Span {
    fn from(range: RangeInclusive<f64>) -> Self {
        Self::Between(*range.start(), *range.end())
    }
}

impl<T: Into<Value<'static>>, const N: usize> From<[T; N]> for Span {
    fn from(values: [T; N]) -> Self {
        Self::Among(values.map(T::into).into())
    }
}

/// A value as a laboratory would write it down.
pub(crate) fn rounded(value: f64, decimals: i32) -> f64 {
    (value * 10f64.powi(decimals)).round() / 10f64.powi(decimals)
}
