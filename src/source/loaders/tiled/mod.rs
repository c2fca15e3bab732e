//! Maps that bevy_ecs_tiled has spawned.

mod check;
mod layers;
mod map;
mod objects;
mod overhang;
mod picture;
mod properties;
mod rule;
mod shapes;
mod tilemaps;
mod tiles;
mod unspawned;
mod worlds;

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::*;

use super::watch;
use map::SpawnedFrom;
pub use rule::TiledNav;

pub(super) fn add_observers(app: &mut App) {
    watch::add_observers::<TiledNav>(app);
    app.register_type::<TiledNav>().add_observer(read_new_map);
}

fn read_new_map(
    created: On<TiledEvent<MapCreated>>,
    maps: Query<&TiledMap>,
    mut commands: Commands,
) {
    // The event also visits each ancestor of the map.
    let map = created.origin;
    if let (true, Ok(asset)) = (created.entity == map, maps.get(map)) {
        commands.entity(map).try_insert(SpawnedFrom(asset.id()));
        commands.queue(move |world: &mut World| watch::read_spawned::<TiledNav>(world, map));
    }
}
