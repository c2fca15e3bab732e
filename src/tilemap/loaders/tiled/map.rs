//! Reads one map. What blocks a cell is judged as the editor shows it: the loader draws tiles of each
//! size, and objects, a little differently.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;

use super::{TiledNav, check::check, layers::Layer, objects::Objects, tilemaps, tiles::Tiles};
use crate::tilemap::{
    NavGrid,
    loaders::{
        edits::Edits,
        faults::Faults,
        stand_ins::{Cells, StandIns},
        watch::Rule,
    },
};

/// The asset that a map's layers show. `TiledMap` may already name the next one.
#[derive(Component)]
pub(super) struct SpawnedFrom(pub(super) AssetId<TiledMapAsset>);

impl Rule for TiledNav {
    type Level = TiledMap;

    const HAS_EMPTY_FLOOR: bool = false;

    fn read(&self, map: Entity, grid: &NavGrid, edits: &mut Edits) -> Option<Faults> {
        let world = edits.world;
        let assets = world.get_resource::<Assets<TiledMapAsset>>()?;
        let id = world.get::<TiledMap>(map)?.id();
        let asset =
            assets.get(id).filter(|_| world.get(map).is_some_and(|SpawnedFrom(it)| *it == id))?;
        let (storage, anchor) = (world.get::<TiledMapStorage>(map)?, world.get(map)?);

        let mut faults = Faults::default();
        let others = maps_beside(map, world).filter_map(|it| assets.get(it));
        check(
            self,
            &Vec::from_iter([asset].into_iter().chain(others).map(|it| &it.map)),
            &mut faults,
        );

        let layers: Vec<_> = (Layer::all_of(&asset.map).into_iter())
            .filter_map(|layer| Some((storage.get_layer_entity(layer.data.id())?, layer)))
            .filter(|&(entity, _)| world.get_entity(entity).is_ok())
            .collect();
        let in_play = layers.iter().filter(|(_, layer)| !layer.is_scenery(self));
        let ground = tilemaps::ground(in_play.clone(), world);
        let grid_size = grid_size_from_map(&asset.map);
        let bare =
            || asset.tile_relative_position(&default(), &Vec2::from(grid_size).into(), anchor);
        let (origin, offset) = ground.unwrap_or_else(|| (bare(), Vec2::ZERO));
        let kind = tilemap_type_from_map(&asset.map);
        let cells = Cells { size: asset.tilemap_size, grid_size, kind, origin };
        if ground.is_none() {
            let mut extent = StandIns::new(cells, "Extent", map, Vec2::ZERO, 0.0);
            extent.add_tilemap(edits);
            extent.finish(edits);
        }

        let mut tiles = Tiles::new(self, &asset.map, cells, offset);
        for (entity, layer) in &layers {
            tiles.read(*entity, layer, edits, &mut faults);
        }
        if tiles.lacks_floor() && !grid.has_empty_floor() {
            faults.add(
                "no tile is floor. If empty cells are, add `NavGrid::default().with_empty_floor()`"
                    .into(),
            );
        }
        let objects = Objects { rule: self, asset, storage, anchor, cells, ground_offset: offset };
        in_play.for_each(|(_, layer)| objects.read(layer, edits));
        Some(faults)
    }
}

/// The maps of the world that `map` is in, spawned or not.
fn maps_beside(map: Entity, world: &World) -> impl Iterator<Item = &Handle<TiledMapAsset>> {
    let handle = world.get::<ChildOf>(map).and_then(|it| world.get::<TiledWorld>(it.parent()));
    let asset = handle.and_then(|it| world.get_resource::<Assets<TiledWorldAsset>>()?.get(&it.0));
    asset.into_iter().flat_map(|it| &it.maps).map(|(_, handle)| handle)
}
