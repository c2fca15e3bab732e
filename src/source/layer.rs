//! One tilemap, as it was last read.

use bevy::prelude::*;

use super::{
    layout::Extent,
    survey::{Geometry, InheritedSettings},
    tiling::{Misfit, Tiling},
};
use crate::{agent::WorldId, map::Terrains};

/// What a tile says of its cell.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct TileNavData<Terrain> {
    pub(super) is_wall: bool,
    pub(super) cost: Option<f32>,
    pub(super) terrain: Option<Terrain>,
}

impl<Terrain> TileNavData<Terrain> {
    pub(super) const FLOOR: Self = Self { is_wall: false, cost: None, terrain: None };
    pub(super) const WALL: Self = Self { is_wall: true, cost: None, terrain: None };

    /// What this and a statement from a lower layer come to.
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

/// The statements of a tilemap's tiles.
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

    /// Returns whether that changed anything.
    pub(super) fn set(&mut self, tile: UVec2, statement: Option<TileNavData<&str>>) -> bool {
        let new = statement.map(|statement| {
            match statement.terrain.map(|name| self.terrains.number_of(name)) {
                // That is past the map's own limit on terrains, which has been reported.
                Some(None) => TileNavData::WALL,
                terrain => statement.with_terrain(terrain.flatten()),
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
    /// Its own, on which its tile (0, 0) is at the origin.
    pub(super) tiling: Tiling,
    pub(super) statements: LayerData,
    /// Where it lies in its grid's stack, if it does.
    pub(super) place: Option<(WorldId, Extent)>,
    /// Whether the agents have been read since it came to that place. Only then can it strand any.
    pub(super) may_have_agents: bool,
    /// Counts up as tilemaps are first read.
    pub(super) serial: u64,
    /// The last reading that found it.
    pub(super) seen: u32,
    /// Whether its tiling has changed since its grid was arranged.
    pub(super) has_moved: bool,
    pub(super) has_new_storage: bool,
    /// Whether the game has been told that it does not line up.
    pub(super) is_reported: bool,
}

impl Layer {
    pub(super) fn z(&self) -> f32 {
        self.inherited.z()
    }

    pub(super) fn has_tiles(&self) -> bool {
        self.statements.count() > 0
    }

    /// A tilemap that says nothing counts as not loaded.
    pub(super) fn is_loaded(&self) -> bool {
        self.has_tiles() || self.inherited.has_empty_floor
    }

    pub(super) fn fit(&self, tiling: &Tiling) -> Result<Extent, Misfit> {
        tiling.fit(&self.tiling, self.geometry.extent)
    }
}
