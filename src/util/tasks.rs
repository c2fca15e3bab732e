//! Sharing work out over Bevy's task pool.

use std::sync::{Mutex, PoisonError};

use bevy::tasks::{ComputeTaskPool, cfg};

/// Whether the game has turned on Bevy's `multi_threaded`.
const HAS_THREADS: bool = cfg::multi_threaded!();

/// How many batches can be worked on at once.
pub(crate) fn threads() -> usize {
    ComputeTaskPool::try_get().filter(|_| HAS_THREADS).map_or(1, |pool| pool.thread_num())
}

/// Runs `work` on each of `batches`: on Bevy's task pool if there are threads and several batches.
pub(crate) fn in_parallel<T: Send>(
    batches: impl Iterator<Item = T> + Send,
    work: impl Fn(T) + Sync,
) {
    let mut batches = batches.peekable();
    let Some(first) = batches.next() else { return };
    let pool = ComputeTaskPool::try_get().filter(|_| HAS_THREADS && batches.peek().is_some());
    let batches = Mutex::new([first].into_iter().chain(batches));
    let next = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || std::iter::from_fn(&next).for_each(&work);
    match pool {
        // The calling thread does not wait for the others to wake up.
        Some(pool) => {
            _ = pool.scope(|scope| {
                (0..pool.thread_num()).for_each(|_| scope.spawn(async { drain() }));
                drain();
            })
        }
        None => drain(),
    }
}
