use bevy::prelude::*;
use bevy_ecs_tilemap::tiles::TilePos;

use super::{NavPlace, place::Places};
use crate::path::{MovementRange, NavPath};

/// The tiles of a grid within a movement cost: see [`GridQuery::movement_range`](super::GridQuery::movement_range).
///
/// A range is a snapshot: it can be kept, but does not follow later changes to the grid.
#[derive(Debug, Clone, PartialEq)]
pub struct GridRange {
    pub(super) range: MovementRange,
    pub(super) places: Places,
}

impl GridRange {
    /// Each tile with the least that it costs to get there. The start costs nothing. Tiles in chunks
    /// that would need a negative number are only among the [`points`](Self::points), which
    /// [`GridQuery::signed_tile_at`](super::GridQuery::signed_tile_at) numbers.
    pub fn tiles(&self) -> impl Iterator<Item = (TilePos, f32)> {
        self.range.cells().filter_map(|(cell, cost)| Some((self.places.tile(cell)?, cost)))
    }

    /// Like [`tiles`](Self::tiles), with the points in the world where the body would stand.
    pub fn points(&self) -> impl Iterator<Item = (Vec2, f32)> {
        let lattice = self.range.lattice();
        self.range.cells().map(move |(cell, cost)| (self.places.point(lattice.centre(cell)), cost))
    }

    /// The least that it costs to get to `place`, if that is in range.
    pub fn cost_to(&self, place: impl Into<NavPlace>) -> Option<f32> {
        self.range.cost_to_cell(self.cell(place.into())?)
    }

    /// The cheapest steps to `place`, if that is in range. It takes no search.
    pub fn path_to(&self, place: impl Into<NavPlace>) -> Option<NavPath<TilePos>> {
        let (cell, places) = (self.cell(place.into())?, &self.places);
        self.range.path_to_cell(cell, |ground| places.point(ground), |cell| places.tile(cell))
    }

    fn cell(&self, place: NavPlace) -> Option<IVec2> {
        Some(match place {
            NavPlace::Tile(tile) => self.places.numbering.cell(tile.into()),
            point => self.range.lattice().cell_at(self.places.ground(point).ok()?),
        })
    }
}
