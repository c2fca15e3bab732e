//! The queries on a [`NavMap`], in its own tiles.

use bevy::math::UVec2;

use super::{MovementRange, NavPath, PathError, PathOptions, QueryContext, Scratch};
use crate::{map::NavMap, path::SearchArena};

impl NavMap {
    /// Finds a smoothed path from the centre of one tile to the centre of another, for a point that
    /// keeps 0.01 of a tile from every wall.
    ///
    /// ```
    /// use bevy::math::{UVec2, Vec2};
    /// use bevy_gbfs_pathing::prelude::*;
    ///
    /// let mut map = NavMap::from_walkable(UVec2::new(64, 64), |tile| tile.x != 30)?;
    /// let mut arena = SearchArena::default();
    /// let (start, goal) = (UVec2::new(1, 1), UVec2::new(60, 5));
    /// assert_eq!(map.find_path(&mut arena, start, goal), Err(PathError::Unreachable));
    ///
    /// map.set_walkable(UVec2::new(30, 40), true);
    /// let path = map.find_path(&mut arena, start, goal)?;
    /// assert_eq!(path.waypoints().last(), Some(&Vec2::new(60.0, 5.0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the goal can't be reached from the start.
    pub fn find_path(
        &self,
        arena: &mut SearchArena,
        start: UVec2,
        goal: UVec2,
    ) -> Result<NavPath, PathError> {
        self.find_path_with(arena, start, goal, PathOptions::default())
    }

    /// As [`find_path`](Self::find_path), with options.
    ///
    /// # Errors
    ///
    /// If the goal can't be reached, the radius is not valid, or the allowed work runs out.
    pub fn find_path_with(
        &self,
        arena: &mut SearchArena,
        start: UVec2,
        goal: UVec2,
        options: PathOptions,
    ) -> Result<NavPath, PathError> {
        let (start, goal) = (self.centre(start), self.centre(goal));
        let (context, mut scratch) =
            (self.context(options)?, arena.scratch.take().unwrap_or_default());
        let way = context.path(start, goal, arena, &mut scratch);
        let path = way.map(|way| way.to_path(|point| point, |cell| Some(cell.as_uvec2())));
        arena.scratch = Some(scratch);
        path
    }

    /// Whether [`find_path_with`](Self::find_path_with) would get to `goal`. It takes no search.
    ///
    /// # Errors
    ///
    /// If the start is blocked, an option is not valid, or the work that is allowed runs out.
    pub fn is_reachable(
        &self,
        start: UVec2,
        goal: UVec2,
        options: PathOptions,
    ) -> Result<bool, PathError> {
        let [start, goal] = [start, goal].map(|tile| self.centre(tile));
        self.context(options)?.reaches(start, goal, &mut Scratch::default())
    }

    /// Whether the body could go straight from the centre of one tile to that of another.
    ///
    /// # Errors
    ///
    /// If an option is not valid.
    pub fn has_line_of_sight(
        &self,
        from: UVec2,
        to: UVec2,
        options: PathOptions,
    ) -> Result<bool, PathError> {
        Ok(self.context(options)?.sees(self.centre(from), self.centre(to)))
    }

    /// The nearest tile that the body can stand on, by straight-line distance.
    ///
    /// # Errors
    ///
    /// [`PathError::Unreachable`] if there is none, or if an option is not valid or the work runs out.
    pub fn nearest_floor(
        &self,
        arena: &mut SearchArena,
        tile: UVec2,
        options: PathOptions,
    ) -> Result<UVec2, PathError> {
        Ok(self.context(options)?.nearest_floor(self.centre(tile), arena)?.1.as_uvec2())
    }

    /// Every tile that steps from `start` lead to for at most `max_cost`, and the cheapest way there.
    ///
    /// # Errors
    ///
    /// If the start is blocked, `max_cost` or an option is not valid, or the work runs out.
    pub fn movement_range(
        &self,
        start: UVec2,
        max_cost: f32,
        options: PathOptions,
    ) -> Result<MovementRange, PathError> {
        self.context(options)?.range(self.centre(start), max_cost, &mut Scratch::default())
    }

    /// Whether no path would lead from `start` to `goal` if `wall` were a wall. That includes a
    /// wall on either end, and ends that are already disconnected. The map is not changed.
    ///
    /// # Errors
    ///
    /// If the start is blocked, an option is not valid, or the work runs out.
    pub fn would_cut_off(
        &self,
        wall: UVec2,
        start: UVec2,
        goal: UVec2,
        options: PathOptions,
    ) -> Result<bool, PathError> {
        let [wall, start, goal] = [wall, start, goal].map(|tile| self.centre(tile));
        self.context(options)?.would_cut_off(wall, start, goal, &mut Scratch::default())
    }

    #[inline]
    fn context(&self, options: PathOptions) -> Result<QueryContext<'_>, PathError> {
        QueryContext::new(self, options, true)
    }
}
