//! Vector arithmetic, written once and compiled for every instruction set.
//!
//! Rows are handled 32 at a time. Such a *strip* is a slice of [`Lanes`], one for each column,
//! so that one instruction does the same to many rows whatever the width of the table.
//!
//! A function that takes a `Simd` token must be inlined into `dispatch!` to get its instructions.

pub(crate) mod cholesky;
mod complex;
pub(crate) mod eight;
pub(crate) mod functions;
pub(crate) mod householder;
mod lanes;
pub(crate) mod matern;
pub(crate) mod mixture;
pub(crate) mod products;
mod root;
mod scratch;
mod spans;
mod survey;
mod transpose;

pub(crate) use complex::Complex8;
pub(crate) use eight::Eight;
pub(crate) use fearless_simd::Level;
pub(crate) use lanes::{LANES, Lanes, Wide};
pub(crate) use root::InverseRoot;
pub(crate) use scratch::with_scratch;
pub(crate) use spans::{all_within, spans};
pub(crate) use survey::{Axis, Survey};
pub(crate) use transpose::{for_each_strip, transpose};

/// Runs plain loops compiled for the widest instructions that the machine has. The closure, and
/// whatever it calls, must be `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    fearless_simd::dispatch!(fearless_simd::Level::new(), _ => work())
}

/// Starts to fetch the value `ahead` of the start of `values`, which may lie past their end.
/// On a long table, this hides the wait for memory behind the arithmetic.
#[inline(always)]
fn prefetch(level: fearless_simd::Level, values: &[f64], ahead: usize) {
    let address = values.as_ptr().wrapping_add(ahead);
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = level.as_sse2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(_sse2: Sse2, address: *const f64) {
                use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
                _mm_prefetch::<_MM_HINT_T0>(address.cast());
            }
        );
        fetch(sse2, address);
    }
    let _ = (level, address);
}

/// Every instruction set that this machine has.
#[cfg(test)]
pub(crate) fn levels() -> Vec<fearless_simd::Level> {
    let best = Level::new();
    let mut levels = vec![Level::baseline(), best];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        best.as_sse4_2().map(Level::Sse4_2).into_iter().chain(best.as_avx2().map(Level::Avx2)),
    );
    levels
}
