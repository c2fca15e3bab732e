//! Tiles with no picture, for cells where the loader has spawned no tile, or has drawn it off the grid.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use super::edits::Edits;
use crate::tilemap::{NavCost, NavTerrain, NavWall};

/// How far a tilemap may lie from the grid and still be used as it is, as a share of a cell.
/// Two that are this far off in opposite ways must still line up with each other.
const SLACK: f32 = 0.08;

/// The cells of a level that agents walk on.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cells {
    pub(super) size: TilemapSize,
    pub(super) grid_size: TilemapGridSize,
    pub(super) kind: TilemapType,
    /// The centre of the first cell, in the level's space.
    pub(super) origin: Vec2,
}

impl Cells {
    /// Where a cell's centre is, from the first one's.
    pub(super) fn centre(&self, cell: TilePos) -> Vec2 {
        let Self { size, grid_size, kind, .. } = self;
        cell.center_in_world(size, grid_size, &default(), kind, &TilemapAnchor::None)
    }

    /// The cell at a place, which is measured as [`Self::centre`] is.
    pub(super) fn at(&self, place: Vec2) -> Option<TilePos> {
        let Self { size, grid_size, kind, .. } = self;
        TilePos::from_world_pos(&place, size, grid_size, &default(), kind, &TilemapAnchor::None)
    }

    pub(super) fn is_slight(&self, offset: Vec2) -> bool {
        (offset / Vec2::from(self.grid_size)).abs().element_sum() < SLACK
    }
}

/// The stand-ins of one layer. They take as many tilemaps as there are stand-ins in one cell.
pub(super) struct StandIns {
    cells: Cells,
    header: (Name, ChildOf, Transform),
    tilemaps: Vec<(Entity, TileStorage)>,
    /// The loader's tiles, each with its stand-in.
    originals: Vec<(Entity, Entity)>,
}

impl StandIns {
    /// `offset` is from the level's origin to that of `parent`.
    pub(super) fn new(cells: Cells, name: &str, parent: Entity, offset: Vec2, z: f32) -> Self {
        let transform = Transform::from_translation((cells.origin - offset).extend(z));
        let header = (Name::new(name.to_owned()), ChildOf(parent), transform);
        Self { cells, header, tilemaps: Vec::new(), originals: Vec::new() }
    }

    /// Spawns a tile. One that stands in for `original` starts with what the game has put on that, and
    /// is despawned with it.
    pub(super) fn add(
        &mut self,
        cell: TilePos,
        original: Option<Entity>,
        edits: &mut Edits,
    ) -> Entity {
        let free = self.tilemaps.iter().position(|(_, storage)| storage.get(&cell).is_none());
        let index = free.unwrap_or_else(|| self.add_tilemap(edits));
        let (tilemap, storage) = &mut self.tilemaps[index];
        let tile = edits.spawn((cell, TilemapId(*tilemap), ChildOf(original.unwrap_or(*tilemap))));
        self.originals.extend(original.map(|original| (original, tile)));
        storage.set(&cell, tile);
        tile
    }

    /// Adds an empty tilemap, which gives the grid the level's extent, and returns its index.
    pub(super) fn add_tilemap(&mut self, edits: &mut Edits) -> usize {
        self.tilemaps.push((edits.spawn(self.header.clone()), TileStorage::empty(self.cells.size)));
        self.tilemaps.len() - 1
    }

    pub(super) fn finish(self, edits: &mut Edits) {
        for (original, tile) in self.originals {
            edits
                .commands
                .entity(original)
                .clone_components::<(NavWall, NavCost, NavTerrain)>(tile);
        }
        let Cells { size, grid_size, kind, .. } = self.cells;
        for (tilemap, storage) in self.tilemaps {
            edits.commands.entity(tilemap).insert((size, grid_size, kind, storage));
        }
    }
}
