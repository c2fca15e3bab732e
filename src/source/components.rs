use std::borrow::Cow;

use bevy::prelude::*;

/// Put this on a tilemap, or on an ancestor of any number of them, for agents to walk there.
///
/// Tilemaps that overlap are layers (see [`NavLayer`]), and those side by side join. They may come and
/// go. A `NavGrid` farther down the hierarchy starts a grid of its own.
///
/// Every tile in a `TileStorage` is floor unless something makes it a wall. Cells with no tile, and
/// everything beyond the tilemaps' edges, are walls. Tiles are followed as they are spawned and
/// despawned, and as components are inserted on them. A `TilePos` that is edited in place is not seen.
#[derive(Component, Reflect, Debug, Clone, Default, PartialEq)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
#[require(Transform)]
pub struct NavGrid {
    has_empty_floor: bool,
}

impl NavGrid {
    /// Cells that are inside a tilemap, and have no tile on any layer, are floor. It is for levels in
    /// which only the walls are tiles.
    #[must_use]
    pub fn with_empty_floor(self) -> Self {
        Self { has_empty_floor: true }
    }

    pub(crate) fn has_empty_floor(&self) -> bool {
        self.has_empty_floor
    }
}

/// Gives an agent, an obstacle or a blocker its grid: the entity with the [`NavGrid`].
///
/// Use it for grids that overlap in the world, such as the floors of a house. Without it, an agent uses
/// the grid that it stands on, and an obstacle is on every grid under it. A descendant of an LDtk level
/// has the grid of that level's depth.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq, Eq)]
#[reflect(Component, Debug, Clone, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
pub struct OnGrid(#[entities] pub Entity);

/// What a whole layer means. Put it on a tilemap, or on an ancestor up to the [`NavGrid`]: the nearest
/// counts.
///
/// Without this component, layers stack by their z and then by their order in the hierarchy. A wall
/// on any layer blocks the cell. The topmost cost and the topmost terrain apply.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq, Eq)]
#[reflect(Component, Debug, Clone, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
#[component(immutable)]
pub enum NavLayer {
    /// Every tile is a wall.
    Walls,
    /// Each tile replaces whatever the layers under it say of its cell.
    Bridge,
    /// Decoration. It is not read, and need not line up with the other layers.
    Ignored,
}

/// Put this on a tile to make it a wall. Remove it and the tile is floor again.
#[derive(Component, Reflect, Debug, Clone, Copy, Default, PartialEq, Eq)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
#[component(immutable)]
pub struct NavWall;

/// What it costs to cross a tile, where plain floor costs 1. The cost affects the choice of route,
/// and not an agent's speed.
///
/// The cost is from [`NavMap::MIN_COST`](crate::NavMap::MIN_COST) to
/// [`NavMap::MAX_COST`](crate::NavMap::MAX_COST). To change it, insert another.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
#[component(immutable)]
pub struct NavCost(pub f32);

impl Default for NavCost {
    fn default() -> Self {
        Self(1.0)
    }
}

/// The terrain of a tile, such as `"water"`. Only agents whose [`NavProfile`](crate::NavProfile) names
/// it cross the tile. To change it, insert another.
#[derive(Component, Reflect, Debug, Clone, PartialEq, Eq)]
#[reflect(Component, Debug, Clone, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
#[component(immutable)]
pub struct NavTerrain(Cow<'static, str>);

impl NavTerrain {
    /// The terrain of this name.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(name.into())
    }

    /// The terrain's name.
    pub fn name(&self) -> &str {
        &self.0
    }
}
