//! Reads the cells of one layer. Values come from the project, since a bundle that the game registers
//! replaces `IntGridCell`, and an excluded layer has no entities at all.

use bevy::prelude::*;
use bevy_ecs_ldtk::{ldtk::Type, prelude::*};
use bevy_ecs_tilemap::prelude::*;

use super::{project::offset_of, rule::Clause};
use crate::source::loaders::{
    alignment::Alignment, cells::LevelCells, edits::Edits, stand_ins::StandIns, watch::children,
};

/// The entities that the loader spawned for a layer. Stacked tiles take several tilemaps, of which
/// the first has every cell.
pub(super) fn entities_of<'a>(
    layer: &LayerInstance,
    level: Entity,
    world: &'a World,
) -> impl Iterator<Item = EntityRef<'a>> {
    let all = children(world, level).map(|child| world.entity(child));
    all.filter(|child| child.get::<LayerMetadata>().is_some_and(|it| it.iid == layer.iid))
}

pub(super) fn cells_of(layer: &LayerInstance) -> LevelCells {
    let side = layer.grid_size as f32;
    LevelCells {
        size: TilemapSize::new(layer.c_wid as u32, layer.c_hei as u32),
        grid_size: TilemapGridSize::new(side, side),
        kind: TilemapType::Square,
        origin: offset_of(layer) + side / 2.0,
    }
}

pub(super) struct LdtkLayer<'a> {
    pub(super) data: &'a LayerInstance,
    /// The cells that agents walk on.
    pub(super) cells: LevelCells,
}

impl LdtkLayer<'_> {
    /// Returns whether `tilemap` is drawn on the cells. Otherwise it is read through copies of its tiles.
    pub(super) fn align(&self, tilemap: EntityRef, level: Entity, edits: &mut Edits) -> bool {
        let (Some(grid_size), Some(transform)) =
            (tilemap.get::<TilemapGridSize>(), tilemap.get::<Transform>())
        else {
            return false;
        };
        let (cells, own, offset) = (self.cells, cells_of(self.data), transform.translation.xy());
        let is_on_grid = *grid_size == cells.grid_size
            && cells.is_slight(offset - cells.origin)
            && cells.is_slight(own.origin - cells.origin);
        if !is_on_grid {
            Alignment { level, cells, own, offset }.apply(tilemap.id(), edits);
        }
        is_on_grid
    }

    /// Marks the tiles in `storage`, and adds stand-ins for cells that have no tile there.
    pub(super) fn mark(
        &self,
        clauses: &[&Clause<i32>],
        storage: Option<&TileStorage>,
        stand_ins: &mut StandIns,
        edits: &mut Edits,
    ) {
        if clauses.is_empty() {
            return;
        }
        let (own, values) = (cells_of(self.data), self.values());
        for (cell, at) in self.cells.overlaps(own) {
            let row = own.size.y - 1 - at.y;
            let value = values.get((row * own.size.x + at.x) as usize).copied().unwrap_or(0);
            let fits = |it: &&&Clause<i32>| it.value.map_or(value != 0, |it| it == value);
            let mut fitting = clauses.iter().filter(fits).peekable();
            if fitting.peek().is_some() {
                let tile = storage.and_then(|storage| storage.checked_get(&at));
                let tile = tile.unwrap_or_else(|| stand_ins.add(cell, None, edits));
                fitting.for_each(|clause| edits.mark(tile, &clause.mark));
            }
        }
    }

    /// The layer's values, by rows from the top. On a tile layer, a tile counts as 1.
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
