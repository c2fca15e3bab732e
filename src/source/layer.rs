//! One tilemap, as it was last read.

use bevy::prelude::*;

use super::{
    layout::Extent,
    survey::{Geometry, InheritedSettings},
    tiling::{Misfit, Tiling},
};
use crate::{agent::WorldId, map::Terrains};

/// The navigation data that one layer's tile gives its cell.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct TileNavData<Terrain> {
    pub(super) is_wall: bool,
    pub(super) cost: Option<f32>,
    pub(super) terrain: Option<Terrain>,
}

impl<Terrain> TileNavData<Terrain> {
    pub(super) const FLOOR: Self = Self { is_wall: false, cost: None, terrain: None };
    pub(super) const WALL: Self = Self { is_wall: true, cost: None, terrain: None };

    /// Combines this data with the data of a lower layer.
    pub(super) fn over(self, lower: Self) -> Self {
        Self {
            is_wall: self.is_wall || lower.is_wall,
            cost: self.cost.or(lower.cost),
            terrain: self.terrain.or(lower.terrain),
        }
    }

    fn with_terrain<Other>(self, terrain: Option<Other>) -> TileNavData<Other> {
        TileNavData { is_wall: self.is_wall, cost: self.cost, terrain }
    }
}

/// The navigation data of all a tilemap's tiles.
#[derive(Debug, Default)]
pub(super) struct LayerData {
    width: u32,
    by_row: Vec<Option<TileNavData<u8>>>,
    terrains: Terrains,
    count: usize,
}

impl LayerData {
    pub(super) fn new(size: UVec2) -> Self {
        Self { width: size.x, by_row: vec![None; size.element_product() as usize], ..default() }
    }

    /// How many tiles there are.
    pub(super) fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub(super) fn get(&self, tile: UVec2) -> Option<TileNavData<&str>> {
        let stored = self.by_row[self.index(tile)]?;
        Some(stored.with_terrain(stored.terrain.map(|number| self.terrains.name_of(number))))
    }

    /// Returns whether the tile's data changed.
    pub(super) fn set(&mut self, tile: UVec2, data: Option<TileNavData<&str>>) -> bool {
        let new = data.map(|data| {
            match data.terrain.map(|name| self.terrains.number_of(name)) {
                // The terrain is past the map's own limit on terrains, which has been reported.
                Some(None) => TileNavData::WALL,
                terrain => data.with_terrain(terrain.flatten()),
            }
        });
        let index = self.index(tile);
        let old = std::mem::replace(&mut self.by_row[index], new);
        self.count = self.count + usize::from(new.is_some()) - usize::from(old.is_some());
        old != new
    }

    #[inline]
    fn index(&self, tile: UVec2) -> usize {
        (tile.y * self.width + tile.x) as usize
    }
}

#[derive(Debug)]
pub(super) struct Layer {
    pub(super) geometry: Geometry,
    pub(super) inherited: InheritedSettings,
    /// The tilemap's own tiling, on which its tile (0, 0) is at the origin.
    pub(super) tiling: Tiling,
    pub(super) statements: LayerData,
    /// Where the tilemap lies in its grid's stack, if it is in the stack.
    pub(super) place: Option<(WorldId, Extent)>,
    /// Whether agents were read since the tilemap was placed. Only then can its removal strand an agent.
    pub(super) may_have_agents: bool,
    /// Counts up as tilemaps are first read.
    pub(super) serial: u64,
    /// The last reading that found the tilemap.
    pub(super) seen: u32,
    /// Whether the tiling has changed since the grid was arranged.
    pub(super) has_moved: bool,
    pub(super) has_new_storage: bool,
    /// Whether an error has been logged because the tilemap does not line up.
    pub(super) is_reported: bool,
}

impl Layer {
    pub(super) fn z(&self) -> f32 {
        self.inherited.z()
    }

    pub(super) fn has_tiles(&self) -> bool {
        self.statements.count() > 0
    }

    /// A tilemap that gives no cell any data counts as not loaded.
    pub(super) fn is_loaded(&self) -> bool {
        self.has_tiles() || self.inherited.has_empty_floor
    }

    pub(super) fn fit(&self, tiling: &Tiling) -> Result<Extent, Misfit> {
        tiling.fit(&self.tiling, self.geometry.extent)
    }
}
