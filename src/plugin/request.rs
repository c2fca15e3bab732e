use bevy::prelude::*;
use bevy_ecs_tilemap::tiles::TilePos;

use super::PathAgent;

/// A standing order to go somewhere. Insert another to replace it, and remove it to stop the agent.
///
/// The agent plans again whenever its target or the map changes. Sent where it can't get, it goes to
/// the nearest place that it can reach, and goes on if a way opens. The component stays on the entity
/// when the order has arrived or failed: [`PathStatus`](super::PathStatus) tells how it stands.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Debug, Clone, PartialEq)]
#[require(PathAgent)]
pub struct PathRequest {
    #[entities]
    pub(super) destination: Destination,
    pub(super) stopping_distance: f32,
    pub(super) fails_if_unreachable: bool,
}

#[derive(Reflect, bevy::ecs::entity::MapEntities, Debug, Clone, PartialEq)]
pub(super) enum Destination {
    Point(Vec2),
    Tile(UVec2),
    TileOf(#[entities] Entity, UVec2),
    Entity(#[entities] Entity),
}

impl PathRequest {
    /// Go to a point in the world.
    pub fn to(point: Vec2) -> Self {
        Self::new(Destination::Point(point))
    }

    /// Go to the centre of a tile, given as a `TilePos` or a `UVec2`.
    ///
    /// It is a tile of the tilemap with the [`NavGrid`](crate::NavGrid). If that is on an ancestor,
    /// tiles are numbered as in a tilemap that sits at the ancestor's origin, and on beyond its edges,
    /// whichever chunks are loaded. For any other tilemap, use [`to_tile_of`](Self::to_tile_of).
    pub fn to_tile(tile: impl Into<TilePos>) -> Self {
        Self::new(Destination::Tile(tile.into().into()))
    }

    /// Go to the centre of a tile of one tilemap, such as a chunk.
    ///
    /// The agent waits until the tilemap has its components. If it is despawned after that, the goal
    /// stays where it was.
    pub fn to_tile_of(tilemap: Entity, tile: impl Into<TilePos>) -> Self {
        Self::new(Destination::TileOf(tilemap, tile.into().into()))
    }

    /// Follow an entity with a `Transform` wherever it goes, and catch it by touching it.
    pub fn chase(target: Entity) -> Self {
        Self::new(Destination::Entity(target))
    }

    /// Arrive this many tiles short of the goal, measured along the way and never through a wall.
    #[must_use]
    pub fn with_stopping_distance(self, tiles: f32) -> Self {
        Self { stopping_distance: tiles, ..self }
    }

    /// Fail as soon as the goal can't be reached, and don't walk to the nearest place instead.
    #[must_use]
    pub fn fail_if_unreachable(self) -> Self {
        Self { fails_if_unreachable: true, ..self }
    }

    fn new(destination: Destination) -> Self {
        Self { destination, stopping_distance: 0.0, fails_if_unreachable: false }
    }
}
