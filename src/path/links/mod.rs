//! Whether off-mesh links can shorten a path, and which to take.

mod bounds;
mod map_cell;
mod search;

pub(super) use bounds::SHORT_PATH;
pub(crate) use bounds::links_may_help;
pub(crate) use map_cell::MapCell;
pub(crate) use search::LinkSearch;
