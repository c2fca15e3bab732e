//! What a map inherits from its Tiled world.

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;

use crate::source::loaders::cells::LevelCells;

/// Every map of the world that `map` is in, spawned or not, with its place there.
pub(super) fn maps_beside(
    map: Entity,
    world: &World,
) -> impl Iterator<Item = (Rect, &TiledMapAsset)> {
    let maps = asset_above(map, world).into_iter().flat_map(|asset| &asset.maps);
    maps.filter_map(|(place, map)| Some((*place, world.get_resource::<Assets<_>>()?.get(map)?)))
}

/// The centre of the world's bottom left tile, in the space of the world's entity.
pub(super) fn first_tile(map: Entity, cells: &LevelCells, world: &World) -> Option<Vec2> {
    let storage = world.get::<TiledWorldStorage>(world.get::<ChildOf>(map)?.parent())?;
    let (own_place, own) = asset_above(map, world)?.maps.get(storage.get_map_id(map)? as usize)?;
    let own = cells_in_world(*own_place, world.get_resource::<Assets<_>>()?.get(own)?);

    let all = maps_beside(map, world).map(|(place, asset)| cells_in_world(place, asset));
    let firsts = Vec::from_iter(all.filter(|it| it.grid_size == own.grid_size).map(|it| it.origin));
    // Every map counts from the same base map, or staggered rows would round differently.
    let base = *firsts.first()?;
    let corner = firsts.iter().map(|first| own.at(first - base)).reduce(IVec2::min)?;
    let own_first = world.get::<Transform>(map)?.translation.xy() + cells.origin;
    Some(own_first + (base - own.origin) + own.centre(corner))
}

/// The loader places each map of a world by its top left corner.
fn cells_in_world(place: Rect, map: &TiledMapAsset) -> LevelCells {
    let cells = LevelCells::of_map(map, &TilemapAnchor::TopLeft);
    LevelCells { origin: vec2(place.min.x, place.max.y) + cells.origin, ..cells }
}

fn asset_above(map: Entity, world: &World) -> Option<&TiledWorldAsset> {
    let TiledWorld(handle) = world.get(world.get::<ChildOf>(map)?.parent())?;
    world.get_resource::<Assets<TiledWorldAsset>>()?.get(handle)
}
