//! Keeping the processor busy: on several cores, and ahead of its memory.

mod prefetch;
mod tasks;

pub(crate) use prefetch::prefetch;
pub(crate) use tasks::{in_parallel, threads};
