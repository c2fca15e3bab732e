//! Tiles with no picture, for cells where the loader has spawned no tile, or has drawn it off the grid.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use super::{cells::LevelCells, edits::Edits, watch::children};

/// The stand-in tiles below one parent. Each further stand-in in one cell needs another tilemap.
pub(super) struct StandIns {
    cells: LevelCells,
    header: (Name, ChildOf, Transform),
    tilemaps: Vec<(Entity, TileStorage)>,
}

impl StandIns {
    /// `offset` is from the level's origin to the origin of `parent`.
    pub(super) fn new(cells: LevelCells, name: &str, parent: Entity, offset: Vec2, z: f32) -> Self {
        let transform = Transform::from_translation((cells.origin - offset).extend(z));
        let header = (Name::new(name.to_owned()), ChildOf(parent), transform);
        Self { cells, header, tilemaps: Vec::new() }
    }

    /// Reuses the tilemaps of stand-ins that the parent already has.
    pub(super) fn resume(mut self, world: &World) -> Self {
        for tilemap in children(world, self.header.1.parent()) {
            let Some(mut storage) = world.get::<TileStorage>(tilemap).cloned() else { continue };
            storage
                .iter_mut()
                .for_each(|slot| _ = slot.take_if(|tile| world.get_entity(*tile).is_err()));
            self.tilemaps.push((tilemap, storage));
        }
        self
    }

    /// Spawns an empty tilemap, which gives the grid the extent of a level that has no other tilemap.
    pub(super) fn add_extent(cells: LevelCells, level: Entity, edits: &mut Edits) {
        let mut extent = Self::new(cells, "Extent", level, Vec2::ZERO, 0.0);
        extent.add_tilemap(edits);
        extent.finish(edits);
    }

    /// Spawns a tile, which is despawned with `owner`.
    pub(super) fn add(
        &mut self,
        cell: TilePos,
        owner: Option<Entity>,
        edits: &mut Edits,
    ) -> Entity {
        let free = self.tilemaps.iter().position(|(_, storage)| storage.get(&cell).is_none());
        let index = free.unwrap_or_else(|| self.add_tilemap(edits));
        let (tilemap, storage) = &mut self.tilemaps[index];
        let tile = edits.spawn((cell, TilemapId(*tilemap), ChildOf(owner.unwrap_or(*tilemap))));
        storage.set(&cell, tile);
        tile
    }

    /// Returns the index of the new tilemap.
    fn add_tilemap(&mut self, edits: &mut Edits) -> usize {
        self.tilemaps.push((edits.spawn(self.header.clone()), TileStorage::empty(self.cells.size)));
        self.tilemaps.len() - 1
    }

    pub(super) fn finish(self, edits: &mut Edits) {
        let LevelCells { size, grid_size, kind, .. } = self.cells;
        for (tilemap, storage) in self.tilemaps {
            edits.commands.entity(tilemap).insert((size, grid_size, kind, storage));
        }
    }
}
