//! The map: which tiles can be walked and at what cost, and the index that searches run on.

mod cells;
mod chart;
mod collision;
mod index;
mod kinds;
mod lattice;
mod limits;
mod nav_map;
mod neighbours;
mod pages;
mod profile;
mod sector;
mod shape;
mod sight;
mod tile_graph;
mod tiles;

pub(crate) use cells::{Cells, Run};
pub(crate) use chart::Chart;
pub(crate) use collision::LEAST_RADIUS;
pub(crate) use index::{Component, GoalDistances, Port};
pub(crate) use kinds::ChartId;
pub(crate) use lattice::{Lattice, own_area};
pub use limits::MapError;
pub(crate) use limits::{check_cost, check_size};
pub use nav_map::NavMap;
pub use neighbours::Neighbours;
pub(crate) use neighbours::STEPS;
pub use profile::NavProfile;
pub(crate) use sector::{Ground, Sector, Tree};
pub(crate) use shape::{Shape, rounded};
pub(crate) use sight::Margin;
pub(crate) use tile_graph::{PlainDistance, TileGraph, Window};
pub(crate) use tiles::Tile;
