//! Reads one level. Values come from the project, since a bundle that the game registers replaces
//! `IntGridCell`, and an excluded layer has no entities at all.

use bevy::prelude::*;
use bevy_ecs_ldtk::{
    assets::{LdtkExternalLevel, LdtkProjectData},
    ldtk::Type,
    prelude::*,
};
use bevy_ecs_tilemap::prelude::*;

use super::{LdtkNav, rule::Statement};
use crate::tilemap::{
    NavBlocker, NavGrid, NavLayer, OnGrid,
    loaders::{
        edits::Edits,
        faults::Faults,
        stand_ins::{Cells, StandIns},
        watch::{Rule, children},
    },
};

impl Rule for LdtkNav {
    type Level = LevelIid;

    const HAS_EMPTY_FLOOR: bool = true;

    fn read(&self, level: Entity, _: &NavGrid, edits: &mut Edits) -> Option<Faults> {
        let world = edits.world;
        children(world, level).next()?;
        let root = world.get::<ChildOf>(level)?.parent();
        let handle = world.get::<LdtkProjectHandle>(root)?;
        let project = world.get_resource::<Assets<LdtkProject>>()?.get(handle)?;
        let layers = layers_of(project, world.get(level)?, world)?;

        let mut faults = Faults::default();
        let statements = self.resolve(&project.json_data().defs, &mut faults);
        let about = |layer: &LayerInstance| {
            Vec::from_iter(statements.iter().filter(|it| it.layer == layer.identifier))
        };
        let finest = layers.iter().min_by_key(|layer| {
            let kind = layer.layer_instance_type;
            let has_offset = offset_of(layer) != Vec2::ZERO;
            let rank = (about(layer).is_empty(), kind != Type::IntGrid, kind == Type::Entities);
            (rank, layer.grid_size, has_offset)
        })?;
        let cells = cells_of(finest);

        let tilemaps = children(world, level).filter(|&it| world.get::<TileStorage>(it).is_some());
        let (on_grid, off_grid): (Vec<_>, Vec<_>) =
            tilemaps.partition(|&tilemap| is_on_grid(world.entity(tilemap), &cells));
        off_grid.into_iter().for_each(|tilemap| edits.insert(tilemap, NavLayer::Ignored));
        let mut z = -1.0;
        for layer in layers.iter().rev() {
            // Where tiles are stacked a layer has several tilemaps, and the first has every cell.
            let tilemap = children(world, level).find(|&child| {
                world.get::<LayerMetadata>(child).is_some_and(|it| it.iid == layer.iid)
            });
            // One that is not spawned lies just above the last, since of equals the later sibling does.
            z = tilemap.and_then(|it| world.get::<Transform>(it)).map_or(z, |it| it.translation.z);
            let mut stand_ins = StandIns::new(cells, &layer.identifier, level, Vec2::ZERO, z);
            if on_grid.is_empty() && layer.iid == finest.iid {
                stand_ins.add_tilemap(edits);
            }
            let storage = tilemap.and_then(|it| world.get(it));
            let is_on_grid = tilemap.is_some_and(|it| on_grid.contains(&it));
            Layer { data: layer, storage, is_on_grid }.mark(
                &about(layer),
                &cells,
                &mut stand_ins,
                edits,
            );
            stand_ins.finish(edits);
        }
        self.block_entities(layers, level, root, edits);
        Some(faults)
    }
}

impl LdtkNav {
    fn block_entities(
        &self,
        layers: &[LayerInstance],
        level: Entity,
        root: Entity,
        edits: &mut Edits,
    ) {
        let world = edits.world;
        // A `Worldly` entity has left its layer for the project.
        let homes = children(world, level).filter(|&it| world.get::<TileStorage>(it).is_none());
        let spawned: Vec<(_, &EntityIid, &Transform)> = (homes.chain([root]))
            .flat_map(|home| children(world, home))
            .filter_map(|entity| Some((entity, world.get(entity)?, world.get(entity)?)))
            .collect();
        let instances = layers.iter().flat_map(|layer| &layer.entity_instances);
        for instance in instances.filter(|it| self.wall_entities.contains(&it.identifier)) {
            let found = spawned.iter().find(|(_, iid, _)| iid.as_str() == instance.iid);
            if let Some(&(entity, _, transform)) = found {
                let size = ivec2(instance.width, instance.height).as_vec2();
                edits.shut(entity, NavBlocker::rectangle(size / transform.scale.xy().abs()));
                if world.get::<Worldly>(entity).is_some() && world.get::<NavGrid>(level).is_some() {
                    // It outlives the level's entity, which it may still name.
                    edits.replace(entity, OnGrid(level));
                }
            }
        }
    }
}

struct Layer<'a> {
    data: &'a LayerInstance,
    storage: Option<&'a TileStorage>,
    is_on_grid: bool,
}

impl Layer<'_> {
    fn mark(
        &self,
        statements: &[&Statement<i32>],
        cells: &Cells,
        stand_ins: &mut StandIns,
        edits: &mut Edits,
    ) {
        if statements.is_empty() {
            return;
        }
        let (own, values) = (cells_of(self.data), self.values());
        let TilemapSize { x: width, y: height } = cells.size;
        for cell in (0..height).flat_map(|y| (0..width).map(move |x| TilePos::new(x, y))) {
            let Some(at) = own.at(cells.origin + cells.centre(cell) - own.origin) else { continue };
            let row = own.size.y - 1 - at.y;
            let value = values.get((row * own.size.x + at.x) as usize).copied().unwrap_or(0);
            let fits = |it: &&&Statement<i32>| it.value.map_or(value != 0, |it| it == value);
            let mut fitting = statements.iter().filter(fits).peekable();
            let tile = self.storage.and_then(|storage| storage.checked_get(&at));
            let is_despawned = tile.is_some_and(|tile| edits.world.get_entity(tile).is_err());
            if fitting.peek().is_none() || is_despawned {
                continue;
            }
            let tile = (tile.filter(|_| self.is_on_grid))
                .unwrap_or_else(|| stand_ins.add(cell, tile, edits));
            fitting.for_each(|statement| edits.mark(tile, &statement.mark));
        }
    }

    /// By rows from the top. On a layer of tiles, a tile counts as 1.
    fn values(&self) -> Vec<i32> {
        let layer = self.data;
        if layer.layer_instance_type == Type::IntGrid {
            return layer.int_grid_csv.clone();
        }
        let size = ivec2(layer.c_wid, layer.c_hei);
        let mut values = vec![0; size.element_product() as usize];
        for tile in layer.grid_tiles.iter().chain(&layer.auto_layer_tiles) {
            let at = tile.px.div_euclid(IVec2::splat(layer.grid_size));
            if at.min_element() >= 0 && at.cmplt(size).all() {
                values[(at.y * size.x + at.x) as usize] = 1;
            }
        }
        values
    }
}

fn layers_of<'a>(
    project: &'a LdtkProject,
    level: &LevelIid,
    world: &'a World,
) -> Option<&'a [LayerInstance]> {
    let level = match project.data() {
        LdtkProjectData::Standalone(project) => project.get_loaded_level_by_iid(level.get()),
        LdtkProjectData::Parent(project) => {
            let levels = world.get_resource::<Assets<LdtkExternalLevel>>()?;
            project.get_external_level_by_iid(levels, level.get())
        }
    };
    Some(level?.layer_instances())
}

fn offset_of(layer: &LayerInstance) -> Vec2 {
    ivec2(layer.px_total_offset_x, -layer.px_total_offset_y).as_vec2()
}

fn cells_of(layer: &LayerInstance) -> Cells {
    let side = layer.grid_size as f32;
    Cells {
        size: TilemapSize::new(layer.c_wid as u32, layer.c_hei as u32),
        grid_size: TilemapGridSize::new(side, side),
        kind: TilemapType::Square,
        origin: offset_of(layer) + side / 2.0,
    }
}

fn is_on_grid(tilemap: EntityRef, cells: &Cells) -> bool {
    let offset = tilemap.get::<Transform>().map(|it| it.translation.xy() - cells.origin);
    tilemap.get() == Some(&cells.grid_size) && offset.is_some_and(|it| cells.is_slight(it))
}
