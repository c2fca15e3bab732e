use bevy::{ecs::entity::EntityHashMap, prelude::*};
use slotmap::SecondaryMap;

use super::GridSpace;
use crate::{
    agent::{SceneId, Scenes},
    map::tile_at,
};

/// Every [`NavGrid`](super::NavGrid) that has been read.
#[derive(Resource, Debug, Default)]
pub(crate) struct Grids {
    pub(crate) scenes: Scenes,
    pub(crate) spaces: SecondaryMap<SceneId, GridSpace>,
    pub(super) by_entity: EntityHashMap<SceneId>,
    /// Counts the times that any grid came, went or moved.
    pub(crate) layout: u32,
}

impl Grids {
    pub(crate) fn of(&self, tilemap: Entity) -> Option<SceneId> {
        self.by_entity.get(&tilemap).copied()
    }

    /// The grid that `point` is on, or else the one that it is nearest to.
    pub(crate) fn nearest(&self, point: Vec2) -> Option<SceneId> {
        let distance = |&(id, space): &(SceneId, &GridSpace)| {
            let (cells, tile) =
                (&self.scenes[id].map.plain().cells, tile_at(space.tile_point(point)));
            let outside = tile - tile.clamp(cells.bounds().min, cells.bounds().max);
            (outside.as_i64vec2().length_squared(), !cells.is_floor(tile))
        };
        self.spaces.iter().min_by_key(distance).map(|(id, _)| id)
    }

    pub(super) fn remove(&mut self, entity: Entity) {
        if let Some(id) = self.by_entity.remove(&entity) {
            self.scenes.remove(id);
            self.spaces.remove(id);
            self.layout = self.layout.wrapping_add(1);
        }
    }
}
