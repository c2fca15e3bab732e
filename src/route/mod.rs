//! From a goal to a coarse route, and from that to a smooth path.

mod arena;
mod buffer;
mod coarse;
mod contest;
mod elbow;
mod field;
mod follow;
mod keep_off;
mod method;
mod nearest;
mod query;
mod refuge;
mod shortcut;
mod smooth;
mod tile_search;
mod tour;
mod trip;

pub use arena::SearchArena;
pub(crate) use contest::Contest;
pub(crate) use field::{Field, Lead, Spot, Way};
pub(crate) use follow::{Review, Route, corners_ahead, grazing};
pub(crate) use keep_off::KeepOff;
pub(crate) use method::Method;
pub(crate) use query::{Inquiry, Scratch};
pub use query::{MovementRange, NavPath, PathError, PathOptions};
pub(crate) use shortcut::links_may_help;
pub(crate) use tour::Tour;
pub(crate) use trip::{Ask, Effort, Found, Purpose};
