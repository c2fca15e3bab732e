use bevy::tasks::{ComputeTaskPool, cfg};

/// How many agents make one task. It is the same for any number of threads, and so are the results.
pub(crate) const BATCH: usize = 1024;

/// Whether the game has turned on Bevy's `multi_threaded`.
pub(crate) const HAS_THREADS: bool = cfg::multi_threaded!();

/// Does `work` on each of `batches`: on Bevy's task pool if the game has threads and there are several.
pub(crate) fn in_parallel<T: Send>(batches: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
    let (mut batches, work) = (batches.peekable(), &work);
    let Some(first) = batches.next() else { return };
    let is_worth_it = HAS_THREADS && batches.peek().is_some();
    let batches = [first].into_iter().chain(batches);
    match ComputeTaskPool::try_get().filter(|_| is_worth_it) {
        Some(pool) => {
            _ = pool
                .scope(|scope| batches.for_each(|batch| scope.spawn(async move { work(batch) })))
        }
        None => batches.for_each(work),
    }
}
