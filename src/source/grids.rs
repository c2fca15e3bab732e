use bevy::{ecs::entity::EntityHashMap, prelude::*};
use slotmap::{SecondaryMap, SlotMap};

use super::{
    GridSpace, Numbering, aliases::Aliases, layer::Layer, layout::Extent, stack::Stack,
    tiling::Tiling,
};
use crate::agent::WorldId;

/// Every [`NavGrid`](super::NavGrid) that has a tilemap to walk on.
#[derive(Resource, Debug, Default)]
pub(crate) struct Grids {
    pub(crate) spaces: SecondaryMap<WorldId, GridSpace>,
    pub(super) grids: SlotMap<WorldId, Grid>,
    by_entity: EntityHashMap<WorldId>,
    pub(super) aliases: Aliases,
    /// Every tilemap that has been read, whether or not it lines up with its grid.
    pub(super) layers: EntityHashMap<Layer>,
    /// Where tilemaps have been removed since the agents were last read.
    unloaded: Vec<Unloaded>,
    /// Counts the times that any grid or tilemap was added, removed or moved.
    pub(crate) layout: u32,
    /// The [`layout`](Self::layout) when the agents were last read.
    layout_of_agents: u32,
    /// Whether any grid has had a tilemap, even one that was refused.
    pub(crate) has_seen_tilemap: bool,
}

#[derive(Debug)]
pub(super) struct Grid {
    pub(super) entity: Entity,
    pub(super) tiling: Tiling,
    pub(super) numbering: Numbering,
    /// The bounding box of the grid's tilemaps.
    pub(super) bounds: IRect,
    pub(super) stack: Stack,
    /// Whether an error has been logged for a tile that the map refused.
    pub(super) is_reported: bool,
}

/// The part of the world where a tilemap was.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Unloaded(GridSpace, Extent);

impl Unloaded {
    pub(crate) fn contains(&self, point: Vec2) -> bool {
        self.1.tile(self.0.cell_at(point)).is_some()
    }
}

impl Grids {
    /// The grid that a game means by this entity.
    pub(crate) fn of(&self, grid: Entity) -> Option<WorldId> {
        self.owned_by(grid).or_else(|| self.owned_by(self.aliases.resolve(grid)))
    }

    pub(super) fn owned_by(&self, grid: Entity) -> Option<WorldId> {
        self.by_entity.get(&grid).copied()
    }

    /// The grids that may be used when the game names none.
    pub(crate) fn foreground(&self) -> impl Iterator<Item = WorldId> {
        self.grids.keys().filter(|&id| !self.aliases.is_background(self.entity_of(id)))
    }

    /// The entity of the grid that `tilemap` is part of.
    pub(crate) fn above(&self, tilemap: Entity) -> Option<Entity> {
        Some(self.entity_of(self.layers.get(&tilemap)?.place?.0))
    }

    pub(crate) fn entity_of(&self, id: WorldId) -> Entity {
        self.grids[id].entity
    }

    /// Whether `point` is inside one of the grid's tilemaps.
    pub(crate) fn covers(&self, id: WorldId, point: Vec2) -> bool {
        self.grids.get(id).is_some_and(|grid| grid.stack.covers(self.spaces[id].cell_at(point)))
    }

    /// The grid that `point` is on, or else the one that it is nearest to.
    pub(crate) fn nearest(&self, point: Vec2) -> Option<WorldId> {
        let distance = |&id: &WorldId| {
            let (grid, cell) = (&self.grids[id], self.spaces[id].cell_at(point));
            let outside = cell - cell.clamp(grid.bounds.min, grid.bounds.max);
            let is_solid = grid.stack.is_wall(cell, &self.layers);
            let rank =
                (!grid.stack.covers(cell), self.aliases.is_background(grid.entity), is_solid);
            (outside.as_i64vec2().length_squared(), rank)
        };
        let mut all = self.grids.keys();
        if self.grids.len() == 1 { all.next() } else { all.min_by_key(distance) }
    }

    /// The grid that `point` is on. Prefers `own`, unless only another grid covers the point.
    pub(crate) fn under(&self, point: Vec2, own: WorldId) -> WorldId {
        if self.grids.len() == 1 || self.covers(own, point) {
            return own;
        }
        self.nearest(point).filter(|&other| self.covers(other, point)).unwrap_or(own)
    }

    /// The area of a tilemap that has just been removed from under `point`.
    pub(crate) fn unloaded_at(&self, point: Vec2) -> Option<Unloaded> {
        self.unloaded.iter().find(|area| area.contains(point)).copied()
    }

    /// The centre of a tile of the grid as a whole, in ground coordinates.
    pub(crate) fn tile_centre(&self, id: WorldId, tile: UVec2) -> Vec2 {
        self.spaces[id].shape.centre(self.grids[id].numbering.cell(tile))
    }

    /// Creates a grid with no layers, and replaces any grid that `entity` had.
    pub(super) fn create(&mut self, entity: Entity, tiling: Tiling) -> WorldId {
        self.remove(entity);
        let (numbering, bounds, stack) = default();
        let id = self.grids.insert(Grid {
            entity,
            tiling,
            numbering,
            bounds,
            stack,
            is_reported: false,
        });
        self.by_entity.insert(entity, id);
        self.has_seen_tilemap = true;
        id
    }

    pub(super) fn remove(&mut self, entity: Entity) {
        let Some(id) = self.by_entity.remove(&entity) else { return };
        let space = self.spaces.remove(id);
        for layer in self.layers.values_mut() {
            let place = layer.place.take_if(|&mut (world_id, _)| world_id == id);
            let place = place.filter(|_| std::mem::take(&mut layer.may_have_agents));
            self.unloaded.extend(space.zip(place).map(|(space, place)| Unloaded(space, place.1)));
        }
        self.grids.remove(id);
        self.note_layout_change();
    }

    /// Takes a tilemap out of its grid's stack.
    pub(super) fn lift(&mut self, tilemap: Entity) {
        self.note_departure(tilemap);
        if let Some((id, extent)) = self.layers.get_mut(&tilemap).and_then(|it| it.place.take()) {
            self.grids[id].stack.lift(tilemap, extent);
        }
    }

    /// Notes that a tilemap is leaving its place in the world.
    pub(super) fn note_departure(&mut self, tilemap: Entity) {
        if let Some(layer) = self.layers.get_mut(&tilemap)
            && let Some((id, extent)) = layer.place
        {
            if std::mem::take(&mut layer.may_have_agents) {
                self.unloaded.push(Unloaded(self.spaces[id], extent));
            }
            self.note_layout_change();
        }
    }

    /// Whether every agent has been read since a grid or tilemap was last added, removed or moved.
    pub(crate) fn are_agents_placed(&self) -> bool {
        self.layout_of_agents == self.layout
    }

    pub(crate) fn note_agents_placed(&mut self) {
        if std::mem::replace(&mut self.layout_of_agents, self.layout) != self.layout {
            self.unloaded.clear();
            self.layers.values_mut().for_each(|layer| layer.may_have_agents = true);
        }
    }

    pub(super) fn note_layout_change(&mut self) {
        self.layout = self.layout.wrapping_add(1);
    }
}
