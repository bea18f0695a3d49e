//! Seeded random numbers.

use std::f64::consts::TAU;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

/// It uses the generator's raw output alone, so that a new `rand` casts the same specimens.
#[derive(Clone)]
pub(crate) struct Random(Xoshiro256PlusPlus);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// An independent stream.
    pub(crate) fn fork(&mut self) -> Self {
        Self::new(self.0.next_u64())
    }

    pub(crate) fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.0.next_u64() >> 11) as f64 * 2f64.powi(-53)
    }

    pub(crate) fn normal(&mut self, sd: f64) -> f64 {
        sd * (-2.0 * self.uniform(1.0, 0.0).ln()).sqrt() * self.uniform(0.0, TAU).cos()
    }

    pub(crate) fn lognormal(&mut self, log_sd: f64) -> f64 {
        self.normal(log_sd).exp()
    }

    pub(crate) fn shuffled<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items = Vec::from_iter(items);
        items.sort_by_cached_key(|_| self.0.next_u64());
        items
    }

    pub(crate) fn choice<T>(&mut self, items: impl IntoIterator<Item = T>) -> T {
        self.shuffled(items).swap_remove(0)
    }
}
