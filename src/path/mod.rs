//! From a goal to a path, and along it.
//!
//! A [`PathQuery`] becomes a path through a [`path_search`] in the [`arena`]. [`links`], a
//! [`flow_field`] or a [`choice`] may first decide where that search leads. Agents [`follow`] the
//! path, and a [`query`] hands it to the game.

mod arena;
mod choice;
mod escape;
mod flow_field;
mod follow;
mod keep_off;
mod links;
mod obstruction;
mod path_search;
mod query;
mod request;

pub use arena::SearchArena;
pub(crate) use choice::NearestGoalSearch;
pub(crate) use escape::Obstacles;
pub(crate) use flow_field::{FlowField, Lead, Way};
pub(crate) use follow::{PathValidation, Route, corners_ahead, grazing, length_of};
pub(crate) use keep_off::KeepOff;
pub(crate) use links::{LinkSearch, MapCell, links_may_help};
pub(crate) use obstruction::Obstruction;
pub use query::{MovementRange, NavPath, PathError, PathOptions};
pub(crate) use query::{QueryContext, Scratch};
pub(crate) use request::{Method, PathQuery, PathResult, Purpose, SearchStats};
