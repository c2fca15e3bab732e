use bevy::prelude::*;

/// Put this on a tilemap for agents to walk on it.
///
/// Every tile in its `TileStorage` is floor unless it has [`NavWall`]. Cells with no tile, and
/// everything beyond the map's edge, are walls. From then on, tiles are followed as they are spawned and
/// despawned, and as components are inserted on them. A `TilePos` that is edited in place is not seen.
#[derive(Component, Reflect, Debug, Clone, Default, PartialEq)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct NavGrid {}

/// Put this on a tile to make it a wall. Remove it and the tile is floor again.
#[derive(Component, Reflect, Debug, Clone, Copy, Default, PartialEq, Eq)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[component(immutable)]
pub struct NavWall;

/// What it costs to cross a tile, where plain floor costs 1. It weighs the choice of route, and slows
/// nobody.
///
/// It is from [`NavMap::MIN_COST`](crate::NavMap::MIN_COST) to
/// [`NavMap::MAX_COST`](crate::NavMap::MAX_COST). To change it, insert another.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[component(immutable)]
pub struct NavCost(pub f32);

impl Default for NavCost {
    fn default() -> Self {
        Self(1.0)
    }
}
