//! The crates that a game would pick instead, each set up to do its best.

pub mod astar;
pub mod dodgy;
pub mod hierarchical;
pub mod northstar;
