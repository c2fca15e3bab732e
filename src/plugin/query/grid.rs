use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::prelude::*;
use bevy_ecs_tilemap::tiles::TilePos;

use super::{GridRange, Memory, NavPlace, place::Places};
use crate::{
    path::{NavPath, PathError, PathOptions, QueryContext},
    world::NavWorld,
};

/// Queries on one grid: see [`NavQuery::on`](super::NavQuery::on).
///
/// Queries that take [`PathOptions`] fail with [`PathError::NotReady`] until the grid has an index for that
/// kind of agent. The first such query makes the plugin build the index, within the budget.
#[derive(Debug, Clone, Copy)]
pub struct GridQuery<'a> {
    pub(super) grid: Result<(&'a NavWorld, Places), PathError>,
    pub(super) memory: &'a Mutex<Memory>,
}

impl GridQuery<'_> {
    /// Whether the tile at `point` is floor that no tile-locked agent holds, so that a tile-locked
    /// player can step there.
    pub fn is_free(&self, point: Vec2) -> bool {
        point.is_finite()
            && self.grid.is_ok_and(|(world, places)| world.is_free(places.space.cell_at(point)))
    }

    /// Where a body that the game steers, such as the player, ends up if it tries to move by `motion`
    /// from `from`, sliding along the walls that agents collide with.
    ///
    /// `radius` is in tiles, up to 0.5. With no map the body moves freely. If a value is not
    /// finite, the body stays where it is.
    pub fn slide(&self, from: Vec2, motion: Vec2, radius: f32) -> Vec2 {
        if !(from.is_finite() && motion.is_finite() && radius.is_finite()) {
            return from;
        }
        let Ok((world, Places { space, .. })) = self.grid else { return from + motion };
        let start = space.tile_point(from);
        let end =
            world.map.plain().cells.slide(start, space.to_tiles.transform_vector2(motion), radius);
        from + space.to_world.transform_vector2(end - start)
    }

    /// The tile under `point`, numbered as for [`PathRequest::to_tile`](crate::PathRequest::to_tile).
    /// `None` if the tile is outside the bounding box of the grid's tilemaps, or would be negative.
    pub fn tile_at(&self, point: Vec2) -> Option<TilePos> {
        UVec2::try_from(self.signed_tile_at(point)?).ok().map(TilePos::from)
    }

    /// As [`tile_at`](Self::tile_at), with negative numbers left of and below tile (0, 0).
    pub fn signed_tile_at(&self, point: Vec2) -> Option<IVec2> {
        let (world, places) = self.grid.ok()?;
        let cell = places.space.shape.tile_at(places.ground(point).ok()?);
        world.map.bounds().contains(cell).then(|| places.numbering.signed_tile(cell))
    }

    /// The point in the world at the centre of a tile, which is numbered as by
    /// [`signed_tile_at`](Self::signed_tile_at) and need not be loaded. `None` if the grid is not ready.
    pub fn tile_centre(&self, tile: IVec2) -> Option<Vec2> {
        let (_, places) = self.grid.ok()?;
        Some(places.point(places.space.shape.centre(places.numbering.signed_cell(tile))))
    }

    /// A path as corners, or as tiles with [`PathOptions::by_steps`]. It avoids walls, but not bodies.
    pub fn find_path(
        &self,
        start: impl Into<NavPlace>,
        goal: impl Into<NavPlace>,
        options: PathOptions,
    ) -> Result<NavPath<TilePos>, PathError> {
        let (context, places) = self.context(options)?;
        let (arena, scratch) = &mut *self.memory();
        let way = context.path(places.ground(start)?, places.ground(goal)?, arena, scratch)?;
        Ok(way.to_path(|ground| places.point(ground), |cell| places.tile(cell)))
    }

    /// Whether [`find_path`](Self::find_path) would get to `goal`.
    pub fn is_reachable(
        &self,
        start: impl Into<NavPlace>,
        goal: impl Into<NavPlace>,
        options: PathOptions,
    ) -> Result<bool, PathError> {
        let (mut context, places) = self.context(options)?;
        context.reaches(places.ground(start)?, places.ground(goal)?, &mut self.memory().1)
    }

    /// Whether the body could go straight from one place to the other. To see over water, give a
    /// profile that crosses it.
    pub fn has_line_of_sight(
        &self,
        from: impl Into<NavPlace>,
        to: impl Into<NavPlace>,
        options: PathOptions,
    ) -> Result<bool, PathError> {
        let (context, places) = self.context(options)?;
        Ok(context.sees(places.ground(from)?, places.ground(to)?))
    }

    /// A point that the body fits on, in the nearest such tile by straight-line distance. With
    /// [`PathOptions::by_steps`] the point is the tile's centre.
    pub fn nearest_floor(
        &self,
        place: impl Into<NavPlace>,
        options: PathOptions,
    ) -> Result<Vec2, PathError> {
        let (context, places) = self.context(options)?;
        Ok(places.point(context.nearest_floor(places.ground(place)?, &mut self.memory().0)?.0))
    }

    /// Every tile that steps from `start` lead to for at most `max_cost`, and the cheapest way there.
    pub fn movement_range(
        &self,
        start: impl Into<NavPlace>,
        max_cost: f32,
        options: PathOptions,
    ) -> Result<GridRange, PathError> {
        let (mut context, places) = self.context(options)?;
        let range = context.range(places.ground(start)?, max_cost, &mut self.memory().1)?;
        Ok(GridRange { range, places })
    }

    /// Whether no path would lead from `start` to `goal` if the tile at `wall` were a wall. That includes a
    /// wall on either end, and ends that are already disconnected. The grid is not changed.
    pub fn would_cut_off(
        &self,
        wall: impl Into<NavPlace>,
        start: impl Into<NavPlace>,
        goal: impl Into<NavPlace>,
        options: PathOptions,
    ) -> Result<bool, PathError> {
        let (context, places) = self.context(options)?;
        let (start, goal) = (places.ground(start)?, places.ground(goal)?);
        context.would_cut_off(places.ground(wall)?, start, goal, &mut self.memory().1)
    }

    fn context(&self, options: PathOptions) -> Result<(QueryContext<'_>, Places), PathError> {
        let (world, places) = self.grid?;
        Ok((QueryContext::new(&world.map, options, false)?, places))
    }

    /// Each query resets the memory, so a lock poisoned by a panic in a game's heuristic is safe to use.
    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
