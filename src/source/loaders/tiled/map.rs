//! Reads one map. What blocks a cell is judged as the editor shows it: the loader draws tiles of each
//! size, and objects, a little differently.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;

use super::{
    TiledNav,
    check::check,
    layers::FlatLayer,
    objects::Objects,
    tilemaps,
    tiles::{TileCounts, TileLayers},
    worlds,
};
use crate::source::{
    NavGrid,
    hints::FirstTile,
    loaders::{cells::LevelCells, edits::Edits, faults::Faults, stand_ins::StandIns, watch::Rule},
};

/// The asset that a map's layers show. `TiledMap` may already name the next one.
#[derive(Component)]
pub(super) struct SpawnedFrom(pub(super) AssetId<TiledMapAsset>);

impl Rule for TiledNav {
    type Level = TiledMap;

    const HAS_EMPTY_FLOOR: bool = false;

    fn read(&self, map: Entity, grid: Entity, edits: &mut Edits) -> Option<Faults> {
        let world = edits.world;
        let assets = world.get_resource::<Assets<TiledMapAsset>>()?;
        let id = world.get::<TiledMap>(map)?.id();
        let asset =
            assets.get(id).filter(|_| world.get(map).is_some_and(|SpawnedFrom(it)| *it == id))?;
        let (storage, anchor) = (world.get::<TiledMapStorage>(map)?, world.get(map)?);

        let mut faults = Faults::default();
        let others = worlds::maps_beside(map, world).map(|(_, other)| other);
        check(
            self,
            &Vec::from_iter([asset].into_iter().chain(others).map(|it| &it.map)),
            &mut faults,
        );

        let layers: Vec<_> = (FlatLayer::all_of(&asset.map).into_iter())
            .filter_map(|layer| Some((storage.get_layer_entity(layer.data.id())?, layer)))
            .filter(|&(entity, _)| world.get_entity(entity).is_ok())
            .collect();
        let in_play = layers.iter().filter(|(_, layer)| !layer.is_scenery(self));
        let bare = LevelCells::of_map(asset, anchor);
        let ground = tilemaps::ground(in_play.clone(), &bare, world);
        let (origin, ground_offset) = ground.unwrap_or((bare.origin, Vec2::ZERO));
        let cells = LevelCells { origin, ..bare };
        let of_world = worlds::first_tile(map, &cells, world).unwrap_or(origin);
        edits.insert(map, FirstTile { of_level: origin, of_world });
        if ground.is_none() {
            StandIns::add_extent(cells, map, edits);
        }

        let (rule, shares_grid) = (self, grid != map);
        let tiles =
            TileLayers { level: map, rule, asset, storage, cells, ground_offset, shares_grid };
        let mut counts = TileCounts::default();
        for (entity, layer) in &layers {
            tiles.read(*entity, layer, &mut counts, edits, &mut faults);
        }
        let lacks_floor = counts.floor == 0 && counts.walls < cells.size.count();
        if lacks_floor && !world.get(grid).is_some_and(NavGrid::has_empty_floor) {
            faults.add(
                "no tile is floor. If empty cells are, add `NavGrid::default().with_empty_floor()`"
                    .into(),
            );
        }
        let objects = Objects { rule, asset, storage, anchor, cells, ground_offset };
        in_play.for_each(|(entity, layer)| objects.read(*entity, layer, edits));
        Some(faults)
    }
}

impl LevelCells {
    /// Where the loader would draw tiles of the grid's size, with no offset.
    pub(super) fn of_map(asset: &TiledMapAsset, anchor: &TilemapAnchor) -> Self {
        let (grid_size, kind) = (grid_size_from_map(&asset.map), tilemap_type_from_map(&asset.map));
        let origin =
            asset.tile_relative_position(&default(), &Vec2::from(grid_size).into(), anchor);
        Self { size: asset.tilemap_size, grid_size, kind, origin }
    }
}
