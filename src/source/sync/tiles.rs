//! Reads single tiles, and tracks which have changed.

use bevy::{
    ecs::{
        change_detection::Tick, entity_disabling::Disabled, query::QueryData, system::SystemParam,
    },
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;

use super::Unsettled;
use crate::{
    map::check_cost,
    source::{
        Grids, NavCost, NavTerrain, NavTextures, NavWall, QueryAll,
        layer::{LayerData, TileNavData},
        layout::Extent,
        survey::{Hierarchy, InheritedSettings},
    },
};

/// How many tiles' change ticks are tested at once, with vector instructions.
const BATCH: usize = 256;

/// Tiles that have changed since their tilemap was read.
#[derive(Resource, Default)]
pub(super) struct ChangedTiles {
    unread: TileList,
    /// Tiles that were not in their `TileStorage`. They are read again when the storage changes.
    unstored: TileList,
}

/// Tile entities and their positions. The list never grows far beyond one entry for each position.
#[derive(Default)]
struct TileList(Vec<(Entity, TilemapId, TilePos)>);

impl TileList {
    fn push(&mut self, tile: (Entity, TilemapId, TilePos)) {
        if self.0.len() == self.0.capacity() {
            self.0.sort_unstable_by_key(|&(_, tilemap, position)| (tilemap.0, position));
            self.0.dedup_by_key(|&mut (_, tilemap, position)| (tilemap, position));
            self.0.reserve(self.0.len());
        }
        self.0.push(tile);
    }
}

#[derive(QueryData)]
struct TileData {
    is_wall: Has<NavWall>,
    cost: Option<&'static NavCost>,
    terrain: Option<&'static NavTerrain>,
    texture: Option<&'static TileTextureIndex>,
}

type Positions<'w, 's> = QueryAll<'w, 's, (&'static TilemapId, &'static TilePos)>;

#[derive(SystemParam)]
pub(super) struct TileReader<'w, 's> {
    tiles: QueryAll<'w, 's, TileData, (With<TilePos>, With<TilemapId>)>,
    rules: QueryAll<'w, 's, &'static NavTextures>,
}

impl TileReader<'_, '_> {
    pub(super) fn read_all(
        &self,
        storage: &TileStorage,
        extent: Extent,
        inherited: &InheritedSettings,
    ) -> LayerData {
        let (mut layer, rule) = (LayerData::new(extent.size), self.rule(inherited));
        extent.tiles().for_each(|tile| {
            if let Some(entity) = storage.checked_get(&tile.into()) {
                layer.set(tile, self.read(entity, rule));
            }
        });
        layer
    }

    fn rule(&self, inherited: &InheritedSettings) -> Option<&NavTextures> {
        self.rules.get(inherited.rule?.0).ok()
    }

    fn read<'a>(
        &'a self,
        entity: Entity,
        rule: Option<&'a NavTextures>,
    ) -> Option<TileNavData<&'a str>> {
        let tile = self.tiles.get(entity).ok()?;
        let cost = tile.cost.map(|cost| cost.0).filter(|&cost| {
            let report = |error: &_| error!("The `NavCost` on {entity} is ignored: {error}");
            check_cost(cost).inspect_err(report).is_ok()
        });
        let own = TileNavData {
            is_wall: tile.is_wall,
            cost,
            terrain: tile.terrain.map(NavTerrain::name),
        };
        Some(rule.zip(tile.texture).map_or(own, |(rule, &TileTextureIndex(texture))| {
            own.over(TileNavData {
                is_wall: own == TileNavData::FLOOR && rule.is_wall(texture),
                cost: rule.cost_of(texture),
                terrain: rule.terrain_of(texture),
            })
        }))
    }
}

pub(super) fn add_observers(app: &mut App) {
    app.init_resource::<ChangedTiles>()
        .add_observer(note_tile::<Insert>)
        .add_observer(note_tile::<Discard>)
        .add_observer(check_rule);
}

fn note_tile<E: EntityEvent>(
    change: On<E, (TilePos, TilemapId, TileTextureIndex, NavWall, NavCost, NavTerrain)>,
    positions: Positions,
    grids: Res<Grids>,
    mut changed: ResMut<ChangedTiles>,
) {
    if let Ok((&tilemap, &position)) = positions.get(change.event_target())
        && grids.layers.contains_key(&tilemap.0)
    {
        changed.unread.push((change.event_target(), tilemap, position));
    }
}

fn check_rule(rule: On<Insert, NavTextures>, tiles: TileReader, hierarchy: Hierarchy) {
    if let Ok(Err(error)) = tiles.rules.get(rule.entity).map(NavTextures::check_costs) {
        let entity = hierarchy.describe(rule.entity);
        error!("A cost of the `NavTextures` on {entity} is ignored: {error}");
    }
}

/// A write through `&mut` calls no observer, and leaves no trace but the tile's own change tick.
pub(super) fn note_retextured_tiles(
    // `Allow<Disabled>` would rule out contiguous iteration.
    textures: Query<(Entity, Ref<TileTextureIndex>, Has<Disabled>)>,
    rules: QueryAll<(), With<NavTextures>>,
    positions: Positions,
    grids: Res<Grids>,
    mut changed: ResMut<ChangedTiles>,
) {
    if rules.is_empty() || grids.layers.is_empty() {
        return;
    }
    let mut note = |entity| {
        if let Ok((&tilemap, &position)) = positions.get(entity)
            && grids.layers.get(&tilemap.0).is_some_and(|layer| layer.inherited.rule.is_some())
        {
            changed.unread.push((entity, tilemap, position));
        }
    };
    let Ok(tables) = textures.contiguous_iter() else {
        // The game has a disabling component of its own, in a sparse set.
        return textures.iter().filter(|tile| tile.1.is_changed()).for_each(|tile| note(tile.0));
    };
    for (entities, textures, _) in tables {
        let now = textures.this_run_tick().get();
        let age = |tick: Tick| now.wrapping_sub(tick.get());
        let is_new = |tick: Tick| age(tick) < age(textures.last_run_tick());
        for (entities, ticks) in
            entities.chunks(BATCH).zip(textures.changed_ticks_slice().chunks(BATCH))
        {
            if ticks.iter().fold(false, |any, &tick| any | is_new(tick)) {
                let tiles = entities.iter().zip(ticks);
                tiles.filter(|&(_, &tick)| is_new(tick)).for_each(|(&entity, _)| note(entity));
            }
        }
    }
}

pub(super) fn read_changed_tiles(
    (tiles, positions, storages): (TileReader, Positions, Query<Ref<TileStorage>>),
    mut changed: ResMut<ChangedTiles>,
    mut grids: ResMut<Grids>,
    mut unsettled: ResMut<Unsettled>,
) {
    let Grids { grids, layers, .. } = &mut *grids;
    let ChangedTiles { unread: TileList(unread), unstored } = &mut *changed;
    let has_new_storage = |(_, tilemap, _): &mut (_, TilemapId, _)| {
        storages.get(tilemap.0).ok().is_none_or(|storage| storage.is_changed())
    };
    unread.extend(unstored.0.extract_if(.., has_new_storage));
    unread.dedup();
    for (entity, tilemap, position) in unread.drain(..) {
        let (Some(layer), Ok(storage)) = (layers.get_mut(&tilemap.0), storages.get(tilemap.0))
        else {
            continue;
        };
        if !position.within_map_bounds(&layer.geometry.extent.size.into()) {
            continue;
        }
        let is_here = |&entity: &Entity| positions.get(entity) == Ok((&tilemap, &position));
        let tile = storage.checked_get(&position).filter(is_here);
        if tile != Some(entity) && is_here(&entity) {
            unstored.push((entity, tilemap, position));
        }
        let data = tile.and_then(|tile| tiles.read(tile, tiles.rule(&layer.inherited)));
        let had_tiles = layer.has_tiles();
        if layer.statements.set(position.into(), data)
            && let Some((id, extent)) = layer.place
        {
            grids[id].stack.touch(extent.cell(position.into()));
        }
        if layer.has_tiles() != had_tiles {
            unsettled.insert(layer.inherited.grid);
        }
    }
}
