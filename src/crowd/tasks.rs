use std::sync::{Mutex, PoisonError};

use bevy::tasks::{ComputeTaskPool, cfg};

/// How many agents make one task. It is the same for any number of threads, and so are the results.
pub(crate) const BATCH: usize = 1024;

/// Whether the game has turned on Bevy's `multi_threaded`.
const HAS_THREADS: bool = cfg::multi_threaded!();

/// Does `work` on each of `batches`: on Bevy's task pool if the game has threads and there are several.
pub(crate) fn in_parallel<T: Send>(
    batches: impl Iterator<Item = T> + Send,
    work: impl Fn(T) + Sync,
) {
    let mut batches = batches.peekable();
    let Some(first) = batches.next() else { return };
    let pool = ComputeTaskPool::try_get().filter(|_| HAS_THREADS && batches.peek().is_some());
    let batches = Mutex::new([first].into_iter().chain(batches));
    let next = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work_off = || std::iter::from_fn(&next).for_each(&work);
    match pool {
        // The calling thread does not wait for the others to wake up.
        Some(pool) => {
            _ = pool.scope(|scope| {
                (0..pool.thread_num()).for_each(|_| scope.spawn(async { work_off() }));
                work_off();
            })
        }
        None => work_off(),
    }
}
