//! A tilemap that the loader draws off the grid is read through copies of its tiles on the grid.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;

use super::{cells::LevelCells, edits::Edits, stand_ins::StandIns};
use crate::source::{NavCost, NavTerrain, NavWall, QueryAll, hints::OffGrid};

/// On a tilemap that is drawn off the grid: where the editor shows its tiles.
#[derive(Component, Clone, Copy, PartialEq)]
pub(super) struct Alignment {
    pub(super) level: Entity,
    /// The cells that agents walk on.
    pub(super) cells: LevelCells,
    /// The tilemap's cells in the editor.
    pub(super) own: LevelCells,
    /// From the level's origin to the tilemap's.
    pub(super) offset: Vec2,
}

/// On a stand-in tile: the loader's tile whose changes it mirrors.
#[derive(Component)]
#[relationship(relationship_target = Copies)]
pub(super) struct CopyOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = CopyOf)]
pub(super) struct Copies(Vec<Entity>);

impl Alignment {
    pub(super) fn apply(self, tilemap: Entity, edits: &mut Edits) {
        edits.insert(tilemap, OffGrid);
        edits.insert(tilemap, self);
        self.copy_tiles(tilemap, edits);
    }

    /// Copies the tiles that have no copies yet.
    fn copy_tiles(self, tilemap: Entity, edits: &mut Edits) {
        let world = edits.world;
        let Some(storage) = world.get::<TileStorage>(tilemap) else { return };
        let is_new =
            |tile| world.get::<TilePos>(tile).is_some() && world.get::<Copies>(tile).is_none();
        let mut copies = None;
        for (cell, at) in self.cells.overlaps(self.own) {
            if let Some(tile) = storage.checked_get(&at).filter(|&tile| is_new(tile)) {
                let start =
                    || StandIns::new(self.cells, "Copies", tilemap, self.offset, 0.0).resume(world);
                let copy = copies.get_or_insert_with(start).add(cell, Some(tile), edits);
                edits.commands.entity(copy).insert(CopyOf(tile));
                let mut tile = edits.commands.entity(tile);
                tile.clone_components::<(NavWall, NavCost, NavTerrain, TileTextureIndex)>(copy);
            }
        }
        copies.into_iter().for_each(|copies| copies.finish(edits));
    }
}

pub(super) fn add_observers(app: &mut App) {
    app.add_plugins((follow::<NavWall>, follow::<NavCost>, follow::<NavTerrain>))
        .add_observer(note_placed_tile);
}

fn follow<C: Component + Clone>(app: &mut App) {
    app.add_observer(copy_insertion::<C>).add_observer(copy_removal::<C>);
}

fn copy_insertion<C: Component + Clone>(
    inserted: On<Insert, C>,
    originals: QueryAll<(&'static C, &Copies)>,
    mut commands: Commands,
) {
    if let Ok((component, copies)) = originals.get(inserted.entity) {
        copies.iter().for_each(|copy| _ = commands.entity(copy).try_insert(component.clone()));
    }
}

fn copy_removal<C: Component>(
    removed: On<Remove, C>,
    originals: QueryAll<&Copies>,
    mut commands: Commands,
) {
    if let Ok(copies) = originals.get(removed.entity) {
        copies.iter().for_each(|copy| _ = commands.entity(copy).try_remove::<C>());
    }
}

/// Schedules a tile that the game spawns or moves to be copied at the next reading of the map.
fn note_placed_tile(
    placed: On<Insert, TilePos>,
    tiles: QueryAll<(&TilemapId, Option<&Copies>)>,
    mut alignments: Query<&mut Alignment>,
    mut commands: Commands,
) {
    if let Ok((tilemap, copies)) = tiles.get(placed.entity)
        && let Ok(mut alignment) = alignments.get_mut(tilemap.0)
    {
        alignment.set_changed();
        copies
            .into_iter()
            .flat_map(Copies::iter)
            .for_each(|copy| commands.entity(copy).try_despawn());
    }
}

pub(super) fn copy_placed_tiles(
    tilemaps: Query<(Entity, &Alignment), Or<(Changed<Alignment>, Changed<TileStorage>)>>,
    mut commands: Commands,
) {
    for (tilemap, &alignment) in &tilemaps {
        commands.queue(move |world: &mut World| {
            Edits::make(world, alignment.level, |edits| alignment.copy_tiles(tilemap, edits));
        });
    }
}

/// Copies changed textures by polling: games write them through `&mut`, which calls no observer.
pub(super) fn copy_textures(
    originals: Query<(&TileTextureIndex, &Copies), Changed<TileTextureIndex>>,
    mut textures: Query<&mut TileTextureIndex, Without<Copies>>,
) {
    for (&texture, copies) in &originals {
        let mut copies = textures.iter_many_mut(copies.iter());
        while let Some(mut copy) = copies.fetch_next() {
            copy.set_if_neq(texture);
        }
    }
}
