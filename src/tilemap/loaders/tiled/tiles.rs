//! Reads tile layers.

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_ecs_tiled::prelude::{tiled::TileRenderSize, *};

use super::{
    layers::Layer,
    properties::Properties,
    rule::{Role, TiledNav},
    shapes,
    tilemaps::Tilemap,
};
use crate::tilemap::{
    NavLayer,
    loaders::{
        edits::{Edits, Mark},
        faults::Faults,
        stand_ins::{Cells, StandIns},
    },
};

pub(super) struct Tiles<'a> {
    rule: &'a TiledNav,
    map: &'a tiled::Map,
    cells: Cells,
    /// The offset of the layer that the cells lie on.
    ground_offset: Vec2,
    count: usize,
    has_floor: bool,
}

/// What all tiles share that have one picture, one flip and, for a hexagon's sake, one parity.
#[derive(Default)]
struct Kind {
    marks: Vec<Mark>,
    covered: Vec<IVec2>,
}

struct Tile {
    entity: Entity,
    at: TilePos,
    /// The cell that it counts in, unless its layer's offset takes it off the map.
    home: Option<TilePos>,
    is_on_grid: bool,
}

impl<'a> Tiles<'a> {
    pub(super) fn new(
        rule: &'a TiledNav,
        map: &'a tiled::Map,
        cells: Cells,
        ground_offset: Vec2,
    ) -> Self {
        Self { rule, map, cells, ground_offset, count: 0, has_floor: false }
    }

    /// Whether the map has empty cells, and nothing else to walk on.
    pub(super) fn lacks_floor(&self) -> bool {
        !self.has_floor && self.count < self.cells.size.count()
    }

    pub(super) fn read(
        &mut self,
        entity: Entity,
        layer: &Layer,
        edits: &mut Edits,
        faults: &mut Faults,
    ) {
        let (world, cells) = (edits.world, self.cells);
        if layer.is_scenery(self.rule) {
            return edits.insert(entity, NavLayer::Ignored);
        }
        if layer.is(&Role::Bridge, self.rule) {
            edits.insert(entity, NavLayer::Bridge);
        }
        let shift = layer.offset - self.ground_offset;
        let mut stand_ins = StandIns::new(cells, &layer.data.name, entity, layer.offset, 0.0);
        for tilemap in Tilemap::all_below(entity, world) {
            let is_on_grid = cells.is_slight(shift)
                && cells.is_slight(layer.offset + tilemap.origin - cells.origin);
            if !is_on_grid {
                edits.insert(tilemap.entity, NavLayer::Ignored);
            }
            let mut kinds = HashMap::new();
            for &entity in tilemap.storage.iter().flatten() {
                let (Some(&at), Some(&TiledTileId(id)), Some(&flip)) =
                    (world.get::<TilePos>(entity), world.get(entity), world.get(entity))
                else {
                    continue;
                };
                let parity = UVec2::from(at) % 2;
                let kind = kinds.entry((id, flip, parity)).or_insert_with(|| {
                    let data = get_tile_from_map(self.map, tilemap.tileset, id);
                    data.map_or_else(Kind::default, |data| Kind {
                        marks: self.marks(&data, layer, faults),
                        covered: self.covered(&data, flip, parity, shift),
                    })
                });
                let home = cells.at(cells.centre(at) + shift);
                self.mark(Tile { entity, at, home, is_on_grid }, kind, &mut stand_ins, edits);
            }
        }
        stand_ins.finish(edits);
    }

    fn mark(&mut self, tile: Tile, kind: &Kind, stand_ins: &mut StandIns, edits: &mut Edits) {
        let Tile { entity, at, home, is_on_grid } = tile;
        let mut is_wall = kind.marks.contains(&Mark::Wall);
        for step in &kind.covered {
            let IVec2 { x, y } = UVec2::from(at).as_ivec2() + step;
            let Some(cell) = TilePos::from_i32_pair(x, y, &self.cells.size) else { continue };
            if home == Some(cell) {
                is_wall = true;
            } else {
                let wall = stand_ins.add(cell, Some(entity), edits);
                edits.mark(wall, &Mark::Wall);
            }
        }
        if let Some(home) = home {
            let own = if is_on_grid { entity } else { stand_ins.add(home, Some(entity), edits) };
            let marks = kind.marks.iter().filter(|&mark| *mark != Mark::Wall);
            marks.chain(is_wall.then_some(&Mark::Wall)).for_each(|mark| edits.mark(own, mark));
        }
        self.count += 1;
        self.has_floor |= !is_wall;
    }

    /// A property comes after its layer, and so overrides it.
    fn marks(&self, tile: &tiled::Tile, layer: &Layer, faults: &mut Faults) -> Vec<Mark> {
        let of_layer = layer.roles(self.rule).filter_map(|role| match role {
            Role::Marked(mark) if faults.allows(mark, &layer.data.name) => Some(mark.clone()),
            _ => None,
        });
        let mut marks: Vec<_> = of_layer.collect();
        marks.extend(Properties::of_tile(tile).marks(self.rule, faults));
        if self.rule.are_shaped_tiles_walls && shapes::collision_shapes(tile).next().is_some() {
            marks.push(Mark::Wall);
        }
        marks
    }

    /// The steps from a tile to the cells that its shapes cover.
    fn covered(
        &self,
        tile: &tiled::Tile,
        flip: TileFlip,
        parity: UVec2,
        shift: Vec2,
    ) -> Vec<IVec2> {
        let grid = Vec2::from(self.cells.grid_size);
        let size = match tile.tileset().tile_render_size {
            TileRenderSize::Grid => grid,
            TileRenderSize::Tile if flip.d => Vec2::from(tile_size(tile)).yx(),
            TileRenderSize::Tile => tile_size(tile).into(),
        };
        // The editor puts a picture's bottom left corner on that of the box round its cell.
        let corner = shift + shapes::drawing_offset(tile) - grid / 2.0;
        let outlines =
            shapes::of_tile(tile, flip, grid.max_element(), |it| self.rule.counts_shape(it));
        let outlines = shapes::moved(outlines, |point| corner + point * size);

        let farthest = outlines.iter().flatten().map(|it| (*it / grid).abs().element_sum());
        let limit = UVec2::from(self.cells.size).max_element();
        let reach = ((2.0 * farthest.fold(0.0, f32::max)).ceil() as u32).min(limit);
        let home = parity + 2 * reach;
        let place = |step: IVec2| self.cells.centre(home.saturating_add_signed(step).into());
        let covers = Vec::from_iter(outlines.iter().map(shapes::cover));
        let steps = -(reach as i32)..=reach as i32;
        (steps.clone().flat_map(|y| steps.clone().map(move |x| ivec2(x, y))))
            .filter(|&step| covers.iter().any(|covers| covers(place(step) - place(IVec2::ZERO))))
            .collect()
    }
}
