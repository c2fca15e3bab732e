use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    agent::{Scene, SceneId},
    tilemap::{GridSpace, Grids},
};

/// Questions about the map, from any system. Places and motions are in world space.
#[derive(SystemParam)]
pub struct NavQuery<'w> {
    grids: Res<'w, Grids>,
}

/// The same questions about one grid: see [`NavQuery::on`].
#[derive(Debug, Clone, Copy)]
pub struct GridQuery<'a>(Option<(&'a Scene, &'a GridSpace)>);

impl NavQuery<'_> {
    /// Asks about the entity with a [`NavGrid`](crate::NavGrid). The other methods ask about the grid
    /// under the given point.
    pub fn on(&self, grid: Entity) -> GridQuery<'_> {
        self.grid(self.grids.of(grid))
    }

    /// See [`GridQuery::is_free`].
    pub fn is_free(&self, point: Vec2) -> bool {
        self.grid(self.grids.nearest(point)).is_free(point)
    }

    /// See [`GridQuery::slide`].
    pub fn slide(&self, from: Vec2, motion: Vec2, radius: f32) -> Vec2 {
        self.grid(self.grids.nearest(from)).slide(from, motion, radius)
    }

    fn grid(&self, id: Option<SceneId>) -> GridQuery<'_> {
        GridQuery(id.map(|id| (&self.grids.scenes[id], &self.grids.spaces[id])))
    }
}

impl GridQuery<'_> {
    /// Whether the tile at `point` is floor that no tile-locked agent holds, so that a tile-locked
    /// player can step there.
    pub fn is_free(&self, point: Vec2) -> bool {
        point.is_finite()
            && self.0.is_some_and(|(scene, space)| scene.is_free(space.cell_at(point)))
    }

    /// Where a body that the game steers, such as the player, ends up if it tries to move by `motion`
    /// from `from`, sliding along the walls that agents heed.
    ///
    /// `radius` is in tiles, up to 0.5. With no map the body moves freely. If a value is not finite,
    /// it stays where it is.
    pub fn slide(&self, from: Vec2, motion: Vec2, radius: f32) -> Vec2 {
        if !(from.is_finite() && motion.is_finite() && radius.is_finite()) {
            return from;
        }
        let Some((scene, space)) = self.0 else { return from + motion };
        let start = space.tile_point(from);
        let end =
            scene.map.plain().cells.slide(start, space.to_tiles.transform_vector2(motion), radius);
        from + space.to_world.transform_vector2(end - start)
    }
}
