//! From tile entities to a [`NavMap`](crate::NavMap), and between world and tile coordinates.

mod components;
mod grids;
mod layout;
mod space;
mod sync;

pub use components::{NavCost, NavGrid, NavWall};
pub(crate) use grids::Grids;
use layout::Layout;
pub(crate) use space::{GridSpace, WorldTransforms, flatten};
pub(crate) use sync::{add_observers, read_tilemaps};
