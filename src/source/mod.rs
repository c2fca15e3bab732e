//! From tile entities to a [`NavMap`](crate::NavMap), and between world and tile coordinates.

mod aliases;
mod blocker;
mod components;
mod grids;
mod hierarchy;
mod hints;
mod layer;
mod layout;
#[cfg(any(feature = "tiled", feature = "ldtk"))]
pub(crate) mod loaders;
mod numbering;
mod space;
mod stack;
mod survey;
mod sync;
mod textures;
mod tiling;

pub(crate) use aliases::GridFinder;
pub use blocker::NavBlocker;
pub use components::{NavCost, NavGrid, NavLayer, NavTerrain, NavWall, OnGrid};
pub(crate) use grids::{Grids, Unloaded};
pub(crate) use hierarchy::{QueryAll, WorldTransforms};
pub(crate) use numbering::Numbering;
pub(crate) use space::{GridSpace, flatten};
pub(crate) use survey::Tilemap;
pub(crate) use sync::{add_observers, read_map};
pub use textures::{NavTextures, TextureIndices};
