//! The search on a graph of the user's own.

mod explored;
mod graph_search;
mod result;
mod search_graph;

pub use graph_search::GraphSearch;
pub use result::{GraphError, GraphPath};
pub use search_graph::SearchGraph;
