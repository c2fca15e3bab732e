//! Reads tile layers.

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_ecs_tiled::prelude::{tiled::TileRenderSize, *};

use super::{
    layers::FlatLayer,
    overhang,
    picture::{Pose, image_to_screen},
    properties::Properties,
    rule::{Role, TiledNav},
    shapes,
    tilemaps::LayerTilemap,
    unspawned::unspawned_tiles,
};
use crate::source::{
    NavLayer,
    loaders::{
        alignment::Alignment,
        cells::LevelCells,
        edits::{Edits, Mark},
        faults::Faults,
        stand_ins::StandIns,
    },
};

/// A shape is followed across its map, or this many cells if the map is smaller.
const LEAST_REACH: u32 = 16;

/// A tile of a tileset, as it is placed on a layer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Placed {
    pub(super) tileset: u32,
    pub(super) id: u32,
    pub(super) pose: Pose,
}

/// Data shared by a layer's tiles that are placed alike and have the same parity (which hexagons need).
#[derive(Default)]
struct TileEffect {
    marks: Vec<Mark>,
    /// The steps from the tile to the cells that its shapes cover.
    covered: Vec<IVec2>,
}

/// The tile layers of one map.
pub(super) struct TileLayers<'a> {
    pub(super) level: Entity,
    pub(super) rule: &'a TiledNav,
    pub(super) asset: &'a TiledMapAsset,
    pub(super) storage: &'a TiledMapStorage,
    pub(super) cells: LevelCells,
    /// The offset of the layer that the cells lie on.
    pub(super) ground_offset: Vec2,
    /// Whether other maps may be in the map's grid.
    pub(super) shares_grid: bool,
}

/// How many tiles have been read.
#[derive(Default)]
pub(super) struct TileCounts {
    pub(super) walls: usize,
    pub(super) floor: usize,
}

impl TileLayers<'_> {
    pub(super) fn read(
        &self,
        entity: Entity,
        layer: &FlatLayer,
        counts: &mut TileCounts,
        edits: &mut Edits,
        faults: &mut Faults,
    ) {
        if layer.is_scenery(self.rule) {
            edits.insert(entity, NavLayer::Ignored);
            return;
        }
        if layer.is(&Role::Bridge, self.rule) {
            edits.insert(entity, NavLayer::Bridge);
        }
        let unspawned = unspawned_tiles(layer, self.asset, self.storage, faults);
        let mut reader = LayerReader {
            map: self,
            entity,
            layer,
            shift: layer.offset - self.ground_offset,
            effects: HashMap::new(),
            stand_ins: StandIns::new(self.cells, &layer.data.name, entity, layer.offset, 0.0),
            counts,
            faults,
        };
        LayerTilemap::all_below(entity, edits.world).for_each(|it| reader.read_tilemap(&it, edits));
        for (at, placed) in unspawned {
            let home = self.cells.tile(reader.home(at));
            let stand_in = home.map(|home| reader.stand_ins.add(home, None, edits));
            reader.read_tile(stand_in, at, placed, edits);
        }
        reader.stand_ins.finish(edits);
    }

    /// A tile's marks. Those from properties come after those from the layer, and so override them.
    fn marks(&self, tile: &tiled::Tile, layer: &FlatLayer, faults: &mut Faults) -> Vec<Mark> {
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
    fn covered(&self, tile: &tiled::Tile, pose: Pose, parity: IVec2, shift: Vec2) -> Vec<IVec2> {
        let grid = Vec2::from(self.cells.grid_size);
        let size = match tile.tileset().tile_render_size {
            TileRenderSize::Grid => grid,
            TileRenderSize::Tile => tile_size(tile).into(),
        };
        // The editor aligns a picture's bottom left corner with that of its cell's bounding box.
        let (corner, to_screen) = (shift - grid / 2.0, image_to_screen(tile, size, pose));
        let outlines =
            self.rule.shapes_of(tile, grid.max_element(), |it| self.rule.counts_shape(it));
        let outlines = shapes::moved(outlines, |point| corner + to_screen.transform_point2(point));

        let farthest = outlines.iter().flatten().map(|it| (*it / grid).abs().element_sum());
        let limit = UVec2::from(self.cells.size).max_element().max(LEAST_REACH);
        let reach = ((2.0 * farthest.fold(0.0, f32::max)).ceil() as u32).min(limit) as i32;
        let place = |step: IVec2| self.cells.centre(parity + step) - self.cells.centre(parity);
        let covers = Vec::from_iter(outlines.iter().map(shapes::cover));
        ((-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| ivec2(x, y))))
            .filter(|&step| covers.iter().any(|covers| covers(place(step))))
            .collect()
    }
}

struct LayerReader<'a> {
    map: &'a TileLayers<'a>,
    entity: Entity,
    layer: &'a FlatLayer<'a>,
    /// The layer's offset from the ground.
    shift: Vec2,
    effects: HashMap<(Placed, IVec2), TileEffect>,
    /// For the tiles that are not spawned, and for walls outside their tile's own cell.
    stand_ins: StandIns,
    counts: &'a mut TileCounts,
    faults: &'a mut Faults,
}

impl LayerReader<'_> {
    /// The cell that a tile counts in.
    fn home(&self, at: TilePos) -> IVec2 {
        self.own_cells().cell_among(UVec2::from(at).as_ivec2(), &self.map.cells)
    }

    fn own_cells(&self) -> LevelCells {
        LevelCells { origin: self.map.cells.origin + self.shift, ..self.map.cells }
    }

    fn read_tilemap(&mut self, tilemap: &LayerTilemap, edits: &mut Edits) {
        let (world, cells, layer) = (edits.world, self.map.cells, self.layer);
        let is_on_grid = cells.is_slight(self.shift)
            && cells.is_slight(layer.offset + tilemap.origin - cells.origin);
        if !is_on_grid {
            let (level, offset) = (self.map.level, layer.offset + tilemap.offset);
            Alignment { level, cells, own: self.own_cells(), offset }.apply(tilemap.entity, edits);
        }
        for &tile in tilemap.storage.iter().flatten() {
            let (Some(&at), Some(&TiledTileId(id)), Some(&flip)) =
                (world.get::<TilePos>(tile), world.get(tile), world.get(tile))
            else {
                continue;
            };
            let pose = Pose::new(flip, false, cells.kind);
            self.read_tile(Some(tile), at, Placed { tileset: tilemap.tileset, id, pose }, edits);
        }
    }

    fn read_tile(&mut self, tile: Option<Entity>, at: TilePos, placed: Placed, edits: &mut Edits) {
        let (map, home, at) = (self.map, self.home(at), UVec2::from(at).as_ivec2());
        let effect = self.effects.entry((placed, at % 2)).or_insert_with(|| {
            let data = get_tile_from_map(&map.asset.map, placed.tileset, placed.id);
            data.map_or_else(TileEffect::default, |data| TileEffect {
                marks: map.marks(&data, self.layer, self.faults),
                covered: map.covered(&data, placed.pose, at % 2, self.shift),
            })
        });
        let is_wall = effect.marks.contains(&Mark::Wall) || effect.covered.contains(&(home - at));
        *(if is_wall { &mut self.counts.walls } else { &mut self.counts.floor }) += 1;
        if let Some(tile) = tile {
            let marks = effect.marks.iter().filter(|&mark| *mark != Mark::Wall);
            marks.chain(is_wall.then_some(&Mark::Wall)).for_each(|mark| edits.mark(tile, mark));
        }

        let others = effect.covered.iter().map(|step| at + step).filter(|&cell| cell != home);
        for cell in others.chain((is_wall && map.cells.tile(home).is_none()).then_some(home)) {
            if let Some(cell) = map.cells.tile(cell) {
                let wall = self.stand_ins.add(cell, tile, edits);
                edits.mark(wall, &Mark::Wall);
            } else if map.shares_grid {
                let place = map.cells.origin + map.cells.centre(cell) - self.layer.offset;
                overhang::block(place, self.entity, tile, edits);
            }
        }
    }
}
