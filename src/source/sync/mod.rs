//! Keeps each grid's map in sync with its tilemaps and blockers, at a cost in proportion to the changes.

mod arrange;
mod blockers;
mod tilemaps;
mod tiles;

use bevy::{
    ecs::{entity::EntityHashSet, schedule::ScheduleConfigs, system::ScheduleSystem},
    prelude::*,
};

use super::{Grids, aliases, survey::Hierarchy};
use crate::{
    map::NavMap,
    world::{NavWorld, NavWorlds},
};

/// The entities with a [`NavGrid`](super::NavGrid) whose tilemaps were added, removed or moved.
#[derive(Resource, Default, Deref, DerefMut)]
struct Unsettled(EntityHashSet);

pub(crate) fn add_observers(app: &mut App) {
    app.init_resource::<Unsettled>().add_plugins((tiles::add_observers, tilemaps::add_observers));
}

/// The systems that read the map. Blockers on or below an entity with `Agent` are ignored.
pub(crate) fn read_map<Agent: Component>() -> ScheduleConfigs<ScheduleSystem> {
    (
        #[cfg(any(feature = "tiled", feature = "ldtk"))]
        super::loaders::follow_game(),
        aliases::read_aliases,
        tiles::note_retextured_tiles,
        tiles::read_changed_tiles,
        tilemaps::read_tilemaps,
        arrange::arrange_grids,
        blockers::read_blockers::<Agent>,
        write_cells,
    )
        .chain()
}

fn write_cells(mut grids: ResMut<Grids>, mut worlds: ResMut<NavWorlds>, hierarchy: Hierarchy) {
    let Grids { grids, layers, .. } = &mut *grids;
    while let Some(gone) = worlds.keys().find(|&id| !grids.contains_key(id)) {
        worlds.close(gone);
    }
    let is_over = |bridge, layer| {
        let z = hierarchy.inherited(layer).map_or(0.0, |inherited| inherited.z());
        hierarchy.is_over((bridge, layers[&bridge].z()), (layer, z))
    };
    for (id, grid) in grids {
        if !worlds.contains_key(id) {
            worlds.insert(id, NavWorld::new(NavMap::empty(grid.tiling.shape)));
        }
        let (world, mut result) = (&mut worlds[id], Ok(()));
        // The bounds must hold the removed cells as well as the added cells.
        for bounds in [world.map.bounds().union(grid.bounds), grid.bounds] {
            if bounds != world.map.bounds() {
                world.map.set_bounds(bounds);
            }
            result = result.and(grid.stack.flush(layers, is_over, world));
        }
        if let Err(error) = result
            && !std::mem::replace(&mut grid.is_reported, true)
        {
            let grid = hierarchy.describe(grid.entity);
            error!("Some tiles of the `NavGrid` on {grid} count as walls: {error}");
        }
    }
}
