use std::task::Poll;

use bevy::math::{IRect, IVec2, UVec2};

use super::{Cells, MapError, index::Index, limits};
use crate::search::Budget;

/// What each direct edit gives to sharpening the heuristic again.
const REFRESH_PER_EDIT: u32 = 10_000;

/// A grid of tiles that paths can be found on, with no `App`.
///
/// Tiles are square, have eight neighbours, and paths cut no corners. Tile centres are on integers.
/// See [`find_path`](Self::find_path) for an example.
#[derive(Debug, Clone)]
pub struct NavMap {
    pub(crate) cells: Cells,
    pub(crate) index: Index,
}

impl NavMap {
    /// The most tiles along one side of a map.
    pub const MAX_SIDE: u32 = limits::MAX_SIDE;
    /// The most tiles in a map.
    pub const MAX_TILES: u64 = limits::MAX_TILES;
    /// The least that a tile can cost.
    pub const MIN_COST: f32 = limits::MIN_COST;
    /// The most that a tile can cost.
    pub const MAX_COST: f32 = limits::MAX_COST;

    /// Builds a map of `size` tiles, asking `is_walkable` about each. Every tile costs 1.
    ///
    /// # Errors
    ///
    /// If the map would be empty or too large.
    pub fn from_walkable(
        size: UVec2,
        is_walkable: impl FnMut(UVec2) -> bool,
    ) -> Result<Self, MapError> {
        let mut map = Self::unindexed(size, is_walkable)?;
        Budget::finish(|budget| map.repair(budget));
        Ok(map)
    }

    /// Builds a map of `size` tiles, asking `cost` what each costs to cross. `None` is a wall.
    ///
    /// # Errors
    ///
    /// If the map would be empty or too large, or a cost is out of range.
    pub fn from_costs(
        size: UVec2,
        mut cost: impl FnMut(UVec2) -> Option<f32>,
    ) -> Result<Self, MapError> {
        let mut uneven = Vec::new();
        let mut map = Self::unindexed(size, |tile| {
            cost(tile)
                .inspect(|&cost| uneven.extend((cost != 1.0).then_some((tile, cost))))
                .is_some()
        })?;
        for (tile, cost) in uneven {
            map.edit_cost(signed(tile), cost)?;
        }
        Budget::finish(|budget| map.repair(budget));
        Ok(map)
    }

    /// Its width and height in tiles.
    pub fn size(&self) -> UVec2 {
        (self.cells.bounds().size() + 1).as_uvec2()
    }

    /// Whether `tile` is floor. Everything off the map is wall.
    pub fn is_walkable(&self, tile: UVec2) -> bool {
        self.cells.is_floor(signed(tile))
    }

    /// What it costs to cross `tile`.
    pub fn cost(&self, tile: UVec2) -> f32 {
        self.cells.cost(signed(tile))
    }

    /// Makes `tile` floor or wall. The map can be queried at once. Tiles off the map stay walls.
    pub fn set_walkable(&mut self, tile: UVec2, walkable: bool) {
        if self.edit_floor(signed(tile), walkable) {
            self.catch_up();
        }
    }

    /// Sets what it costs to cross `tile`, where plain floor costs 1. The map can be queried at once.
    ///
    /// # Errors
    ///
    /// If `cost` is not from [`MIN_COST`](Self::MIN_COST) to [`MAX_COST`](Self::MAX_COST).
    pub fn set_cost(&mut self, tile: UVec2, cost: f32) -> Result<(), MapError> {
        if self.edit_cost(signed(tile), cost)? {
            self.catch_up();
        }
        Ok(())
    }

    /// A map whose index is left for [`repair`](Self::repair) to build.
    pub(crate) fn unindexed(
        size: UVec2,
        mut is_walkable: impl FnMut(UVec2) -> bool,
    ) -> Result<Self, MapError> {
        limits::check_size(size)?;
        let bounds = IRect::from_corners(IVec2::ZERO, size.as_ivec2() - 1);
        let cells = Cells::new(bounds, |tile| is_walkable(tile.as_uvec2()));
        Ok(Self { index: Index::new(&cells), cells })
    }

    /// Changes the cells now, and the index at the next [`repair`](Self::repair). Returns whether
    /// anything changed.
    pub(crate) fn edit_floor(&mut self, tile: IVec2, floor: bool) -> bool {
        let changed = self.cells.set_floor(tile, floor);
        if changed {
            self.index.note_edit(tile, &self.cells);
        }
        changed
    }

    /// As [`edit_floor`](Self::edit_floor), for a cost.
    pub(crate) fn edit_cost(&mut self, tile: IVec2, cost: f32) -> Result<bool, MapError> {
        limits::check_cost(cost)?;
        let changed = self.cells.set_cost(tile, cost);
        if changed {
            self.index.note_edit(tile, &self.cells);
        }
        Ok(changed)
    }

    /// Builds the index, or brings it up to date. No search may be paused on this map.
    pub(crate) fn repair(&mut self, budget: &mut Budget) -> Poll<()> {
        self.index.repair(&self.cells, budget)
    }

    /// Sharpens the heuristic after edits. No search may be paused on this map.
    pub(crate) fn refresh(&mut self, budget: &mut Budget) {
        self.index.refresh(budget);
    }

    fn catch_up(&mut self) {
        Budget::finish(|budget| self.repair(budget));
        self.refresh(&mut Budget::new(REFRESH_PER_EDIT));
    }
}

/// A tile too far out for an `i32` is off the map either way.
pub(crate) fn signed(tile: UVec2) -> IVec2 {
    tile.min(UVec2::splat(limits::MAX_SIDE)).as_ivec2()
}
