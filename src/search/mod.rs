//! One resumable best-first loop, and the storage that it runs on.

mod best_first;
mod budget;
mod frontier;
mod graph;
mod open_list;

pub(crate) use best_first::{Outcome, Priority, Search};
pub(crate) use budget::Budget;
pub(crate) use frontier::{Frontier, Reached};
pub(crate) use graph::{Graph, Node};
