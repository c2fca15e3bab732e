//! Reads one level.

use bevy::prelude::*;
use bevy_ecs_ldtk::{ldtk::Type, prelude::*};

use super::{
    LdtkNav,
    depths::depth_grid,
    layers::{LdtkLayer, cells_of, entities_of},
    project::{LevelData, offset_of},
    rule::Clause,
};
use crate::source::{
    hints::{FirstTile, GridAlias},
    loaders::{cells::LevelCells, edits::Edits, faults::Faults, stand_ins::StandIns, watch::Rule},
};

impl Rule for LdtkNav {
    type Level = LevelIid;

    const HAS_EMPTY_FLOOR: bool = true;

    fn read(&self, level: Entity, grid: Entity, edits: &mut Edits) -> Option<Faults> {
        let world = edits.world;
        let entity = world.get_entity(level).ok()?;
        if entity.contains::<Respawn>() && !entity.contains::<Children>() {
            // The loader has yet to fill the level.
            return None;
        }
        let data = LevelData::of(level, world)?;
        let mut faults = Faults::default();
        let clauses = self.resolve(&data.project.json_data().defs, &mut faults);
        let cells = cells_of(walked_layer(data.layers, &clauses)?);
        let of_world = data.corner_of_world(world.get_resource()?) + cells.origin;
        edits.insert(level, FirstTile { of_level: cells.origin, of_world });

        let mut own_grid = (grid == level).then_some(level);
        if own_grid.is_none()
            && let Some(depth) = depth_grid(&data, grid, edits)
        {
            edits.insert(level, GridAlias(depth));
            own_grid = Some(depth);
        }
        read_layers(data.layers, &clauses, cells, level, edits);
        self.block_entities(&data, level, own_grid, edits);
        Some(faults)
    }
}

/// The finest layer that the rule names. If the rule names none, IntGrid layers are preferred.
fn walked_layer<'a>(
    layers: &'a [LayerInstance],
    clauses: &[Clause<i32>],
) -> Option<&'a LayerInstance> {
    let rank = |layer: &&LayerInstance| {
        let is_int_grid = layer.layer_instance_type == Type::IntGrid;
        (layer.grid_size, !is_int_grid, offset_of(layer) != Vec2::ZERO)
    };
    let finest =
        |counts: &dyn Fn(&&LayerInstance) -> bool| layers.iter().filter(counts).min_by_key(rank);
    finest(&|layer| clauses.iter().any(|it| it.layer == layer.identifier))
        .or_else(|| finest(&|layer| layer.layer_instance_type == Type::IntGrid))
        .or_else(|| finest(&|layer| layer.layer_instance_type != Type::Entities))
        .or_else(|| finest(&|_| true))
}

fn read_layers(
    layers: &[LayerInstance],
    clauses: &[Clause<i32>],
    cells: LevelCells,
    level: Entity,
    edits: &mut Edits,
) {
    let (world, mut z, mut has_extent) = (edits.world, -1.0, false);
    for data in layers.iter().rev() {
        let layer = LdtkLayer { data, cells };
        for tilemap in entities_of(data, level, world) {
            has_extent |= layer.align(tilemap, level, edits);
        }
        let first = entities_of(data, level, world).next();
        // An unspawned layer takes the previous z. It is still on top, as the later sibling wins a tie.
        z = first.and_then(|it| it.get::<Transform>()).map_or(z, |it| it.translation.z);
        let mut stand_ins = StandIns::new(cells, &data.identifier, level, Vec2::ZERO, z);
        let own = Vec::from_iter(clauses.iter().filter(|it| it.layer == data.identifier));
        layer.mark(&own, first.and_then(|it| it.get()), &mut stand_ins, edits);
        stand_ins.finish(edits);
    }
    if !has_extent {
        StandIns::add_extent(cells, level, edits);
    }
}
