//! Working memory that each thread keeps, so that small calls do not allocate.

use std::cell::Cell;
use std::thread::LocalKey;

/// More than this is given back after use.
const KEPT_BYTES: usize = 4 << 20;

/// Lends `len` items of unspecified content from a thread's `store`.
#[inline(always)]
pub(crate) fn with_scratch<T: Copy, R>(
    store: &'static LocalKey<Cell<Vec<T>>>,
    len: usize,
    filler: T,
    work: impl FnOnce(&mut [T]) -> R,
) -> R {
    let mut buffer = store.take();
    if buffer.len() < len {
        buffer.resize(len, filler);
    }
    let result = work(&mut buffer[..len]);
    if size_of_val(buffer.as_slice()) <= KEPT_BYTES {
        store.set(buffer);
    }
    result
}
