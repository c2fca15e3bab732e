//! Keeps each grid's map true to its tilemap. Observers list the tiles that change, so no frame scans
//! them.

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled, query::QueryData},
    math::Affine2,
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;
use thiserror::Error;

use super::{GridSpace, Grids, Layout, NavCost, NavGrid, NavWall, WorldTransforms, flatten};
use crate::{
    agent::Scene,
    map::{MapError, NavMap},
};

/// Tiles of grids that have been read, which have changed since.
#[derive(Resource, Default)]
pub(crate) struct ChangedTiles(Vec<(Entity, TilemapId, TilePos)>);

#[derive(Debug, Error)]
enum GridError {
    #[error("its `TilemapType` is {0:?}, and hexagonal layouts can't be walked")]
    Layout(TilemapType),
    #[error(
        "its `Transform` or its `TilemapGridSize` is zero or not finite, or an ancestor has no `Transform`"
    )]
    Placement,
    #[error(transparent)]
    Map(#[from] MapError),
}

#[derive(QueryData)]
pub(crate) struct Tilemap {
    entity: Entity,
    size: &'static TilemapSize,
    grid_size: &'static TilemapGridSize,
    kind: &'static TilemapType,
    storage: &'static TileStorage,
    tile_size: Option<&'static TilemapTileSize>,
    anchor: Option<&'static TilemapAnchor>,
}

type Tiles<'w, 's> = Query<
    'w,
    's,
    (&'static TilemapId, &'static TilePos, Has<NavWall>, Option<&'static NavCost>),
    Allow<Disabled>,
>;

pub(crate) fn add_observers(app: &mut App) {
    app.init_resource::<ChangedTiles>()
        .add_observer(note_tile::<Insert>)
        .add_observer(note_tile::<Discard>)
        .add_observer(|replaced: On<Discard, (NavGrid, TileStorage)>, mut grids: ResMut<Grids>| {
            grids.remove(replaced.entity);
        });
}

fn note_tile<E: EntityEvent>(
    change: On<E, (TilePos, TilemapId, NavWall, NavCost)>,
    tiles: Tiles,
    grids: Res<Grids>,
    mut changed: ResMut<ChangedTiles>,
) {
    if let Ok((&tilemap, &position, ..)) = tiles.get(change.event_target())
        && grids.by_entity.contains_key(&tilemap.0)
    {
        changed.0.push((change.event_target(), tilemap, position));
    }
}

pub(crate) fn read_tilemaps(
    tilemaps: Query<Tilemap, With<NavGrid>>,
    tiles: Tiles,
    transforms: WorldTransforms,
    mut grids: ResMut<Grids>,
    mut changed: ResMut<ChangedTiles>,
    mut refused: Local<EntityHashSet>,
) {
    while let Some(&gone) = grids.by_entity.keys().find(|&&entity| !tilemaps.contains(entity)) {
        grids.remove(gone);
    }
    refused.retain(|&entity| tilemaps.contains(entity));
    for tilemap in &tilemaps {
        if let Err(error) = tilemap.read(&tiles, &transforms, &mut grids) {
            grids.remove(tilemap.entity);
            if refused.insert(tilemap.entity) {
                error!("The `NavGrid` on {} can't be used: {error}", tilemap.entity);
            }
        } else {
            refused.remove(&tilemap.entity);
        }
    }
    changed.0.dedup();
    for (entity, id, position) in changed.0.drain(..) {
        if let (Ok(tilemap), Some(scene)) = (tilemaps.get(id.0), grids.of(id.0)) {
            // A tile that is gone may have been replaced.
            let is_here = |&entity: &Entity| {
                tiles.get(entity).is_ok_and(|tile| (*tile.0, *tile.1) == (id, position))
            };
            let tile = [Some(entity), tilemap.storage.checked_get(&position)]
                .into_iter()
                .flatten()
                .find(is_here);
            if position.within_map_bounds(tilemap.size) {
                let cell = grids.spaces[scene].layout.cell(position.into());
                read_tile(tile, cell, &tiles, &mut grids.scenes[scene]);
            }
        }
    }
}

impl TilemapItem<'_, '_> {
    fn read(
        &self,
        tiles: &Tiles,
        transforms: &WorldTransforms,
        grids: &mut Grids,
    ) -> Result<(), GridError> {
        let size = UVec2::from(*self.size);
        let layout = Layout::of(*self.kind).ok_or(GridError::Layout(*self.kind))?;
        if size.min_element() == 0 {
            return Err(MapError::Empty(size).into());
        }
        let space = self.space(layout, transforms).ok_or(GridError::Placement)?;
        let known = grids.of(self.entity);
        let id = match known.filter(|&id| {
            grids.spaces[id].layout == layout
                && grids.scenes[id].map.size() == layout.cells_for(size)
        }) {
            Some(id) => id,
            None => {
                let scene = self.read_tiles(layout, tiles)?;
                grids.remove(self.entity);
                let id = grids.scenes.insert(scene);
                grids.by_entity.insert(self.entity, id);
                id
            }
        };
        if grids.spaces.insert(id, space) != Some(space) {
            grids.layout = grids.layout.wrapping_add(1);
        }
        Ok(())
    }

    fn space(&self, layout: Layout, transforms: &WorldTransforms) -> Option<GridSpace> {
        let tile_size = self
            .tile_size
            .copied()
            .unwrap_or(TilemapTileSize::new(self.grid_size.x, self.grid_size.y));
        let anchor = self.anchor.copied().unwrap_or_default();
        let offset = anchor.as_offset(self.size, self.grid_size, &tile_size, self.kind);
        let local = Affine2::from_mat2_translation(layout.basis(self.grid_size.into()), offset);
        GridSpace::new(layout, flatten(&transforms.get(self.entity)?) * local)
    }

    fn read_tiles(&self, layout: Layout, tiles: &Tiles) -> Result<Scene, MapError> {
        let mut costly = Vec::new();
        let map = NavMap::unindexed(layout.cells_for(UVec2::from(*self.size)), |cell| {
            let entity = self.storage.checked_get(&layout.tile(cell));
            let Some((_, _, is_wall, cost)) = entity.and_then(|entity| tiles.get(entity).ok())
            else {
                return false;
            };
            costly.extend(cost.map(|_| (entity, cell.as_ivec2())));
            !is_wall
        })?;
        let mut scene = Scene::new(map);
        costly.into_iter().for_each(|(entity, cell)| read_tile(entity, cell, tiles, &mut scene));
        Ok(scene)
    }
}

fn read_tile(entity: Option<Entity>, at: IVec2, tiles: &Tiles, scene: &mut Scene) {
    let tile = entity.and_then(|entity| tiles.get(entity).ok());
    scene.set_floor(at, tile.is_some_and(|(_, _, is_wall, _)| !is_wall));
    let cost = tile.and_then(|(.., cost)| cost).copied().unwrap_or_default();
    if let (Err(error), Some(entity)) = (scene.set_cost(at, cost.0), entity) {
        error!("The `NavCost` on {entity} is ignored: {error}");
        _ = scene.set_cost(at, 1.0);
    }
}
