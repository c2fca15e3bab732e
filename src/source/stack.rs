//! The layers and blockers of one grid, and how they combine in each cell.

use bevy::{
    ecs::entity::EntityHashMap,
    platform::collections::{HashMap, hash_map::Entry},
    prelude::*,
};
use smallvec::SmallVec;

use super::{
    NavLayer,
    layer::{Layer, TileNavData},
    layout::Extent,
};
use crate::{
    map::{MapError, Tile},
    world::NavWorld,
};

/// Layers are looked up by blocks of 32×32 cells.
const BLOCK_SHIFT: u32 = 5;

#[derive(Debug, Default)]
pub(super) struct Stack {
    /// The tilemaps that reach into each block, lowest first.
    blocks: HashMap<IVec2, SmallVec<[(Entity, Extent); 2]>>,
    /// How many blockers are on each cell that has any, by the layer that they are in, if any.
    blockers: HashMap<IVec2, SmallVec<[(Option<Entity>, u32); 1]>>,
    /// The areas and cells that have yet to be written to the world.
    stale_extents: Vec<Extent>,
    stale_cells: Vec<IVec2>,
}

impl Stack {
    pub(super) fn lay(
        &mut self,
        tilemap: Entity,
        extent: Extent,
        is_over: impl Fn(Entity) -> bool,
    ) {
        for block in blocks(extent) {
            let layers = self.blocks.entry(block).or_default();
            if layers.iter().all(|&(other, _)| other != tilemap) {
                let height = layers.partition_point(|&(other, _)| is_over(other));
                layers.insert(height, (tilemap, extent));
            }
        }
        self.touch_all(extent);
    }

    pub(super) fn lift(&mut self, tilemap: Entity, extent: Extent) {
        for block in blocks(extent) {
            if let Entry::Occupied(mut layers) = self.blocks.entry(block) {
                layers.get_mut().retain(|&mut (other, _)| other != tilemap);
                if layers.get().is_empty() {
                    layers.remove();
                }
            }
        }
        self.touch_all(extent);
    }

    pub(super) fn block(&mut self, cell: IVec2, layer: Option<Entity>) {
        let counts = self.blockers.entry(cell).or_default();
        match counts.iter_mut().find(|(other, _)| *other == layer) {
            Some((_, count)) => *count += 1,
            None => counts.push((layer, 1)),
        }
        self.touch(cell);
    }

    pub(super) fn unblock(&mut self, cell: IVec2, layer: Option<Entity>) {
        if let Entry::Occupied(mut counts) = self.blockers.entry(cell) {
            counts.get_mut().retain(|(other, count)| {
                *count -= u32::from(*other == layer);
                *count > 0
            });
            if counts.get().is_empty() {
                counts.remove();
            }
            self.touch(cell);
        }
    }

    /// Notes that a layer's data for `cell` has changed.
    pub(super) fn touch(&mut self, cell: IVec2) {
        self.stale_cells.push(cell);
    }

    fn touch_all(&mut self, extent: Extent) {
        if !self.stale_extents.contains(&extent) {
            self.stale_extents.push(extent);
        }
    }

    /// Whether `cell` is inside any tilemap.
    pub(super) fn covers(&self, cell: IVec2) -> bool {
        self.tiles_at(cell).next().is_some()
    }

    /// Writes every cell that may have changed to the world. A cell that the map refuses becomes a
    /// wall. `is_over` tells whether a bridge's tilemap is over a blocker's layer.
    pub(super) fn flush(
        &mut self,
        layers: &EntityHashMap<Layer>,
        is_over: impl Fn(Entity, Entity) -> bool,
        world: &mut NavWorld,
    ) -> Result<(), MapError> {
        let (mut result, bounds) = (Ok(()), world.map.bounds());
        // Sort for determinism: blockers that are removed together come in the order of their hashes.
        self.stale_cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
        let whole = self.stale_extents.iter().flat_map(|extent| extent.cells());
        let stale = whole.chain(self.stale_cells.iter().copied());
        stale.filter(|&cell| bounds.contains(cell)).for_each(|cell| {
            if let Err(error) = world.set_tile(cell, self.tile(cell, layers, &is_over)) {
                result = world.set_tile(cell, Tile::Wall).and(Err(error));
            }
        });
        self.stale_extents.clear();
        self.stale_cells.clear();
        result
    }

    /// Whether a cell is a wall to every profile, whatever bridges there are.
    pub(super) fn is_wall(&self, cell: IVec2, layers: &EntityHashMap<Layer>) -> bool {
        self.tile(cell, layers, |_, _| false) == Tile::Wall
    }

    fn tile<'a>(
        &self,
        cell: IVec2,
        layers: &'a EntityHashMap<Layer>,
        is_over: impl Fn(Entity, Entity) -> bool,
    ) -> Tile<'a> {
        let (mut sum, mut bridge) = (None, None);
        for (tilemap, tile) in self.tiles_at(cell) {
            let layer = &layers[&tilemap];
            sum = match (layer.statements.get(tile), layer.inherited.role) {
                (None, _) => sum.or(layer.inherited.has_empty_floor.then_some(TileNavData::FLOOR)),
                (Some(_), Some(NavLayer::Walls)) => Some(TileNavData::WALL),
                (Some(own), Some(NavLayer::Bridge)) => {
                    bridge = Some(tilemap);
                    Some(own)
                }
                (Some(own), _) => Some(own.over(sum.unwrap_or(TileNavData::FLOOR))),
            };
        }
        let is_bridged = |&(layer, _): &(Option<Entity>, u32)| {
            bridge.zip(layer).is_some_and(|(bridge, layer)| is_over(bridge, layer))
        };
        match sum {
            Some(TileNavData { is_wall: false, cost, terrain })
                if self.blockers.get(&cell).is_none_or(|counts| counts.iter().all(is_bridged)) =>
            {
                Tile::Floor { cost: cost.unwrap_or(1.0), terrain }
            }
            _ => Tile::Wall,
        }
    }

    /// The tilemaps that `cell` is inside, lowest first, with its place in each.
    #[inline]
    fn tiles_at(&self, cell: IVec2) -> impl Iterator<Item = (Entity, UVec2)> {
        let near = self.blocks.get(&(cell >> BLOCK_SHIFT)).map_or(&[][..], SmallVec::as_slice);
        near.iter().filter_map(move |&(tilemap, extent)| Some((tilemap, extent.tile(cell)?)))
    }
}

/// The blocks that `extent` reaches into, some more than once. The bounding box of a sheared
/// tilemap may hold many more blocks.
fn blocks(extent: Extent) -> impl Iterator<Item = IVec2> {
    let mut last = None;
    let all = extent.cells().map(|cell| cell >> BLOCK_SHIFT);
    all.filter(move |&block| last.replace(block) != Some(block))
}
