use bevy::prelude::*;
use bevy_ecs_tilemap::tiles::TilePos;

use crate::{
    path::PathError,
    source::{GridSpace, Numbering},
};

/// A place in a query. Pass a `Vec2`, a `TilePos` or a `UVec2`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NavPlace {
    /// A point in the world.
    Point(Vec2),
    /// The centre of a tile, numbered as for [`PathRequest::to_tile`](crate::PathRequest::to_tile).
    Tile(TilePos),
}

impl From<Vec2> for NavPlace {
    fn from(point: Vec2) -> Self {
        Self::Point(point)
    }
}

impl From<TilePos> for NavPlace {
    fn from(tile: TilePos) -> Self {
        Self::Tile(tile)
    }
}

impl From<UVec2> for NavPlace {
    fn from(tile: UVec2) -> Self {
        Self::Tile(tile.into())
    }
}

/// Converts between a grid's ground coordinates and the game's points and tiles.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Places {
    pub(super) space: GridSpace,
    pub(super) numbering: Numbering,
}

impl Places {
    pub(super) fn ground(&self, place: impl Into<NavPlace>) -> Result<Vec2, PathError> {
        match place.into() {
            NavPlace::Point(point) if point.is_finite() => Ok(self.space.finite_tile_point(point)),
            NavPlace::Point(point) => Err(PathError::InvalidPoint(point)),
            NavPlace::Tile(tile) => Ok(self.space.shape.centre(self.numbering.cell(tile.into()))),
        }
    }

    pub(super) fn point(&self, ground: Vec2) -> Vec2 {
        self.space.world_point(ground)
    }

    pub(super) fn tile(&self, cell: IVec2) -> Option<TilePos> {
        self.numbering.tile(cell).map(TilePos::from)
    }
}
