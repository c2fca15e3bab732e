//! Reads whole tilemaps that were added, removed or moved, or must be read again.

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use bevy_ecs_tilemap::prelude::*;

use super::{Unsettled, tiles::TileReader};
use crate::source::{
    Grids, NavLayer, Tilemap,
    hints::OffGrid,
    layer::Layer,
    survey::{Hierarchy, InheritedSettings},
};

#[derive(Default)]
pub(super) struct TilemapState {
    reading: u32,
    serial: u64,
    /// Tilemaps that can't be used, and whose error has been logged.
    refused: EntityHashSet,
    gone: Vec<(u64, Entity)>,
}

pub(super) fn add_observers(app: &mut App) {
    app.add_observer(|new: On<Insert, TileStorage>, mut grids: ResMut<Grids>| {
        if let Some(layer) = grids.layers.get_mut(&new.entity) {
            layer.has_new_storage = true;
        }
    });
}

pub(super) fn read_tilemaps(
    tilemaps: Query<(Entity, Tilemap, &TileStorage), Without<OffGrid>>,
    (tiles, hierarchy): (TileReader, Hierarchy),
    mut grids: ResMut<Grids>,
    mut unsettled: ResMut<Unsettled>,
    mut state: Local<TilemapState>,
) {
    let TilemapState { reading, serial, refused, gone } = &mut *state;
    *reading = reading.wrapping_add(1);
    refused.retain(|&entity| tilemaps.contains(entity));
    for (entity, tilemap, storage) in &tilemaps {
        let is_read = |inherited: &InheritedSettings| inherited.role != Some(NavLayer::Ignored);
        let Some(inherited) = hierarchy.inherited(entity).filter(is_read) else { continue };
        let geometry = tilemap.geometry();
        if let Some(layer) = grids.layers.get_mut(&entity)
            && (layer.geometry, layer.inherited, layer.has_new_storage)
                == (geometry, inherited, false)
        {
            layer.seen = *reading;
            continue;
        }
        let tiling = match geometry.tiling(inherited.transform.as_ref()) {
            Ok(tiling) => tiling,
            Err(error) => {
                grids.has_seen_tilemap = true;
                if refused.insert(entity) {
                    error!("The tilemap {} can't be walked: {error}", hierarchy.describe(entity));
                }
                continue;
            }
        };
        refused.remove(&entity);
        *serial += 1;
        let mut new = Layer {
            geometry,
            inherited,
            tiling,
            statements: default(),
            place: None,
            may_have_agents: false,
            serial: *serial,
            seen: *reading,
            has_moved: false,
            has_new_storage: false,
            is_reported: false,
        };
        if grids.layers.get(&entity).is_some_and(|old| !has_only_moved(old, &new)) {
            grids.lift(entity);
        }
        let mut old = grids.layers.remove(&entity);
        if let Some(old) = &old {
            (new.place, new.serial, new.is_reported) = (old.place, old.serial, old.is_reported);
            new.may_have_agents = old.may_have_agents;
            new.has_moved = old.has_moved || old.tiling != tiling;
            unsettled.insert(old.inherited.grid);
        }
        new.statements = match old.take_if(|old| has_same_tiles(old, &new)) {
            Some(old) => old.statements,
            None => tiles.read_all(storage, geometry.extent, &inherited),
        };
        grids.layers.insert(entity, new);
        unsettled.insert(inherited.grid);
    }

    let unseen = grids.layers.iter().filter(|(_, layer)| layer.seen != *reading);
    gone.extend(unseen.map(|(&entity, layer)| (layer.serial, entity)));
    gone.sort_unstable();
    for (_, entity) in gone.drain(..) {
        grids.lift(entity);
        unsettled.extend(grids.layers.remove(&entity).map(|layer| layer.inherited.grid));
    }
}

fn has_same_tiles(old: &Layer, new: &Layer) -> bool {
    !old.has_new_storage
        && (old.geometry.extent, old.inherited.rule) == (new.geometry.extent, new.inherited.rule)
}

fn has_only_moved(old: &Layer, new: &Layer) -> bool {
    let all_else =
        |layer: &Layer| (InheritedSettings { transform: None, ..layer.inherited }, layer.z());
    has_same_tiles(old, new) && all_else(old) == all_else(new)
}
