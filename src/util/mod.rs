//! Processor helpers: parallel tasks and cache prefetching.

mod prefetch;
mod tasks;

pub(crate) use prefetch::prefetch;
pub(crate) use tasks::{in_parallel, threads};
