//! Direct queries, answered at once and outside any budget.

use bevy::math::{UVec2, Vec2};
use smallvec::SmallVec;
use thiserror::Error;

use super::{Ask, Effort, Purpose, SearchArena};
use crate::{
    map::{Heuristic, Lattice, MapError, Margin, NavMap, NavProfile, Neighbours},
    search::{Budget, Strategy},
};

/// A smoothed path in tile coordinates: see [`NavMap::centre`].
#[derive(Debug, Clone, PartialEq)]
pub struct NavPath {
    waypoints: SmallVec<[Vec2; 8]>,
    cost: f32,
    is_partial: bool,
    effort: Effort,
}

impl NavPath {
    /// The start, each corner, and the end. A path that goes nowhere has one point.
    pub fn waypoints(&self) -> &[Vec2] {
        &self.waypoints
    }

    /// Its length in tiles.
    pub fn length(&self) -> f32 {
        self.waypoints.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
    }

    /// Its length in each tile that it crosses, times that tile's cost, summed.
    pub fn cost(&self) -> f32 {
        self.cost
    }

    /// Whether it ends short of the goal, as [`PathOptions::or_nearest`] allows.
    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// How many nodes were expanded to find it: gates and tiles for the default strategy, and tiles
    /// for the others. None were if the straight line was taken.
    pub fn expanded(&self) -> u32 {
        self.effort.expanded
    }

    /// Whether guarded greedy gave up, so that this is the path of weighted A*.
    pub fn guard_took_over(&self) -> bool {
        self.effort.guard_took_over
    }
}

/// The options of [`NavMap::find_path_with`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct PathOptions<'a> {
    radius: f32,
    profile: Option<&'a NavProfile>,
    neighbours: Option<Neighbours>,
    strategy: Strategy,
    heuristic: Option<Heuristic>,
    or_nearest: bool,
    max_work: Option<u32>,
}

impl<'a> PathOptions<'a> {
    /// Plans for a body of this radius in tiles, up to [`NavMap::MAX_RADIUS`], and not for a point.
    ///
    /// The first query for a new kind of agent builds an index for it, which the map keeps up to date
    /// from then on: see [`NavMap::MAX_KINDS`].
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Crosses the terrains that `profile` names.
    #[must_use]
    pub fn with_profile(self, profile: &'a NavProfile) -> Self {
        Self { profile: Some(profile), ..self }
    }

    /// Gives the path as tiles: it steps from centre to centre, and each is a waypoint.
    #[must_use]
    pub fn by_steps(self, neighbours: Neighbours) -> Self {
        Self { neighbours: Some(neighbours), ..self }
    }

    /// Searches by `strategy`. Any but the default runs on raw tiles, which is slower.
    #[must_use]
    pub fn with_strategy(self, strategy: Strategy) -> Self {
        Self { strategy, ..self }
    }

    /// Searches on raw tiles with `heuristic`, whatever the strategy.
    #[must_use]
    pub fn with_heuristic(self, heuristic: Heuristic) -> Self {
        Self { heuristic: Some(heuristic), ..self }
    }

    /// Where the goal can't be reached, gives a path to the nearest tile that can, and no error.
    #[must_use]
    pub fn or_nearest(self) -> Self {
        Self { or_nearest: true, ..self }
    }

    /// Gives up after this much work, in the units of [`PathBudget`](crate::PathBudget).
    #[must_use]
    pub fn with_max_work(self, units: u32) -> Self {
        Self { max_work: Some(units), ..self }
    }
}

/// Why there is no path.
#[derive(Debug, Clone, Copy, PartialEq, Error)]
#[non_exhaustive]
pub enum PathError {
    /// The start is a wall or off the map, or the body does not fit there.
    #[error("the start is a wall or off the map")]
    StartBlocked,
    /// The goal is a wall, or off the map.
    #[error("the goal is a wall or off the map")]
    GoalBlocked,
    /// Walls part the goal from the start.
    #[error("no way leads from the start to the goal")]
    Unreachable,
    /// The radius is not from 0 to [`NavMap::MAX_RADIUS`].
    #[error("a radius must be from 0 to {max} tiles, but is {0}", max = NavMap::MAX_RADIUS)]
    InvalidRadius(f32),
    /// The weight of [`Strategy::WeightedAStar`] is negative, infinite or NaN.
    #[error("a weight must be finite and not negative, but is {0}")]
    InvalidWeight(f32),
    /// A cost in the profile is out of range.
    #[error("the profile can't be used: {0}")]
    InvalidProfile(#[from] MapError),
    /// The map would have over [`NavMap::MAX_KINDS`] kinds of agent.
    #[error("a map serves at most {} kinds of agent besides the default", NavMap::MAX_KINDS)]
    TooManyKinds,
    /// The work that [`PathOptions::with_max_work`] allows ran out.
    #[error("the search ran out of the work that it was allowed")]
    OutOfWork,
}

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
        if !(0.0..=Self::MAX_RADIUS).contains(&options.radius) {
            return Err(PathError::InvalidRadius(options.radius));
        }
        let plain = NavProfile::default();
        let profile = options.profile.unwrap_or(&plain);
        profile.check()?;
        let lattice =
            Lattice::new(self.shape(), options.neighbours.unwrap_or_default(), options.radius);
        let chart =
            self.chart(self.chart_for(profile, lattice, true).ok_or(PathError::TooManyKinds)?);
        let is_stepped = options.neighbours.is_some();
        let start = chart.cells.footing_on(self.centre(start));
        let goal = self.centre(goal);
        arena.begin(Ask {
            start: if is_stepped { lattice.snap(start) } else { start },
            goal,
            margin: if is_stepped { Margin::FULL } else { lattice.margin(options.radius) },
            is_stepped,
            purpose: if options.or_nearest { Purpose::Approach } else { Purpose::Reach },
            strategy: options.strategy,
            heuristic: options.heuristic,
            ..Ask::default()
        });
        let found = match options.max_work {
            None => Budget::finish(|budget| arena.advance(chart, budget)),
            Some(units) => match arena.advance(chart, &mut Budget::new(units)) {
                std::task::Poll::Ready(found) => found,
                std::task::Poll::Pending => Err(PathError::OutOfWork),
            },
        }?;
        let waypoints = SmallVec::from_slice(arena.corners());
        Ok(NavPath {
            waypoints,
            cost: found.cost,
            is_partial: found.is_partial,
            effort: found.effort,
        })
    }
}
