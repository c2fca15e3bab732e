use bevy::{ecs::system::SystemParam, prelude::*};

use crate::tilemap::Grids;

/// Questions about the map, from any system. Places and motions are in world space.
#[derive(SystemParam)]
pub struct NavQuery<'w> {
    grids: Res<'w, Grids>,
}

impl NavQuery<'_> {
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
