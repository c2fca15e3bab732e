use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{map::tile_at, tilemap::Grids};

/// Questions about the map, from any system. Places and motions are in world space.
#[derive(SystemParam)]
pub struct NavQuery<'w> {
    grids: Res<'w, Grids>,
}

impl NavQuery<'_> {
    /// Whether the tile at `point` is floor that no tile-locked agent holds, so that a tile-locked
    /// player can step there.
    pub fn is_free(&self, point: Vec2) -> bool {
        let grid = self.grids.nearest(point).filter(|_| point.is_finite());
        grid.is_some_and(|grid| {
            self.grids.scenes[grid].is_free(tile_at(self.grids.spaces[grid].tile_point(point)))
        })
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
        let Some(grid) = self.grids.nearest(from) else { return from + motion };
        let (space, cells) = (&self.grids.spaces[grid], &self.grids.scenes[grid].map.cells);
        let start = space.tile_point(from);
        let end = cells.slide(start, space.to_tiles.transform_vector2(motion), radius);
        from + space.to_world.transform_vector2(end - start)
    }
}
