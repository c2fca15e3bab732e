//! One resumable best-first loop, the storage that it runs on, and the strategies that steer it.

mod any_graph;
mod best_first;
mod budget;
mod frontier;
mod graph;
mod guarded;
mod open_list;
mod strategy;

pub use any_graph::{GraphError, GraphPath, GraphSearch, SearchGraph};
pub(crate) use best_first::{Outcome, Priority, Search};
pub(crate) use budget::Budget;
pub(crate) use frontier::{Frontier, Reached};
pub(crate) use graph::{Graph, Node};
pub(crate) use guarded::{Guard, GuardedSearch};
pub use strategy::Strategy;
