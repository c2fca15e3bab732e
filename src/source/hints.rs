//! What the loaders know about a level that its tilemaps don't show.
#![cfg_attr(not(all(feature = "tiled", feature = "ldtk")), allow(dead_code))]

use bevy::prelude::*;

/// On a level: where the centre of tile (0, 0) is, for [`Numbering`](super::Numbering).
#[derive(Component, Debug, Clone, Copy, PartialEq)]
pub(super) struct FirstTile {
    /// The level's first tile, in the level's space. Used if the `NavGrid` is on the level itself.
    pub(super) of_level: Vec2,
    /// The first tile of the editor's whole world, in the space of that world's entity.
    pub(super) of_world: Vec2,
}

/// On a tilemap that is drawn off the grid. Tilemaps among its children are read in its place.
#[derive(Component, Debug, Clone, Copy, PartialEq)]
pub(super) struct OffGrid;

/// On a blocker that is part of a level: the blocker's layer, which a bridge may cover.
#[derive(Component, Debug, Clone, Copy, PartialEq)]
pub(super) struct InLayer(pub(super) Entity);

/// Splits a grid whose levels overlap into several, which are children of its entity.
///
/// On a level, this names the grid of the level and its descendants. On the entity that is split,
/// this names the foreground grid, which is the default.
#[derive(Component, Debug, Clone, Copy, PartialEq)]
pub(super) struct GridAlias(pub(super) Entity);
