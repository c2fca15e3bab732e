//! The map: which tiles can be walked and at what cost, and the index that searches run on.

mod cells;
mod collision;
mod index;
mod lattice;
mod limits;
mod nav_map;
mod pages;
mod sector;
mod sight;
mod tile_graph;

pub(crate) use cells::{Cells, Run};
pub(crate) use collision::LEAST_RADIUS;
pub(crate) use index::{Component, GoalDistances, Port};
pub(crate) use lattice::{STEPS, rounded, tile_at, tiles_under};
pub use limits::MapError;
pub use nav_map::NavMap;
pub(crate) use nav_map::signed;
pub(crate) use sector::{Ground, Sector, Tree};
pub(crate) use sight::Margin;
pub(crate) use tile_graph::{PlainDistance, TileGraph, Window};
