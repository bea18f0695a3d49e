//! Work shared among threads. Results keep their order, so threads never change the bits.

#[cfg(feature = "rayon")]
use rayon::prelude::*;

/// `work(0)`, `work(1)`, and so on.
pub(crate) fn map<T: Send>(count: usize, work: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
    #[cfg(feature = "rayon")]
    if count > 1 {
        return (0..count).into_par_iter().with_max_len(1).map(work).collect();
    }
    (0..count).map(work).collect()
}

/// The results of two pieces of work.
pub(crate) fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    #[cfg(feature = "rayon")]
    return rayon::join(first, second);
    #[cfg(not(feature = "rayon"))]
    (first(), second())
}

/// Runs `work` on each item.
pub(crate) fn for_each<T: Send>(items: &mut [T], work: impl Fn(&mut T) + Send + Sync) {
    #[cfg(feature = "rayon")]
    if items.len() > 1 {
        return items.par_iter_mut().with_max_len(1).for_each(work);
    }
    items.iter_mut().for_each(work);
}

/// Gives `work` up to `batch` rows of `width` values at a time, and the places of their answers.
pub(crate) fn by_batches<T: Send>(
    (rows, width): (&[f64], usize),
    answers: &mut [T],
    batch: usize,
    work: impl Fn(&[f64], &mut [T]) + Send + Sync,
) {
    if answers.len() <= batch {
        return work(rows, answers);
    }
    let mut batches: Vec<_> = rows.chunks(batch * width).zip(answers.chunks_mut(batch)).collect();
    for_each(&mut batches, |(rows, answers)| work(rows, answers));
}

/// Runs `work` on one of the pool's threads. From there, sharing out a step costs far less than from outside.
pub(crate) fn within<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    #[cfg(feature = "rayon")]
    return rayon::scope(|_| work());
    #[cfg(not(feature = "rayon"))]
    work()
}
