//! From a goal to a path, and along it.
//!
//! An [`ask`] becomes a path by a [`trip`], in the [`arena`]. [`links`], a horde's [`field`] or a
//! [`choice`] may first decide where that trip leads. Agents [`follow`] the path, and a [`query`] hands
//! it to the game.

mod arena;
mod ask;
mod choice;
mod escape;
mod field;
mod follow;
mod keep_off;
mod links;
mod query;
mod trip;

pub use arena::SearchArena;
pub(crate) use ask::{Ask, Effort, Found, Method, Purpose};
pub(crate) use choice::Contest;
pub(crate) use escape::Obstacles;
pub(crate) use field::{Field, Lead, Way};
pub(crate) use follow::{Review, Route, corners_ahead, grazing};
pub(crate) use keep_off::KeepOff;
pub(crate) use links::{Spot, Tour, links_may_help};
pub(crate) use query::{Inquiry, Scratch};
pub use query::{MovementRange, NavPath, PathError, PathOptions};
