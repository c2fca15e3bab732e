//! From a goal to a coarse route, and from that to a smooth path.

mod arena;
mod coarse;
mod follow;
mod keep_off;
mod nearest;
mod query;
mod smooth;
mod tile_search;
mod trip;

pub use arena::SearchArena;
pub(crate) use follow::{Review, Route, corners_ahead, grazing};
pub(crate) use keep_off::KeepOff;
pub use query::{NavPath, PathError, PathOptions};
pub(crate) use trip::{Ask, Effort, Found, Purpose};
