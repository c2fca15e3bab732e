use bevy::math::Vec2;
use thiserror::Error;

use crate::map::{MapError, NavMap};

/// Why there is no path, or no answer to a query.
#[derive(Debug, Clone, Copy, PartialEq, Error)]
#[non_exhaustive]
pub enum PathError {
    /// The start is a wall or off the map, or the body does not fit there.
    #[error("the start is a wall or off the map")]
    StartBlocked,
    /// The goal is a wall, or off the map.
    #[error("the goal is a wall or off the map")]
    GoalBlocked,
    /// Walls separate the goal from the start.
    #[error("no way leads from the start to the goal")]
    Unreachable,
    /// The radius is not from 0 to [`NavMap::MAX_RADIUS`].
    #[error("a radius must be from 0 to {max} tiles, but is {0}", max = NavMap::MAX_RADIUS)]
    InvalidRadius(f32),
    /// The weight of [`Strategy::WeightedAStar`](crate::Strategy) is negative, infinite or NaN.
    #[error("a weight must be finite and not negative, but is {0}")]
    InvalidWeight(f32),
    /// A cost in the profile is out of range.
    #[error("the profile can't be used: {0}")]
    InvalidProfile(MapError),
    /// The map would have over [`NavMap::MAX_KINDS`] kinds of agent.
    #[error("a map serves at most {} kinds of agent besides the default", NavMap::MAX_KINDS)]
    TooManyKinds,
    /// The work that [`PathOptions::with_max_work`](crate::PathOptions::with_max_work) allows ran out.
    #[error("the search ran out of the work that it was allowed")]
    OutOfWork,
    /// The cost that limits a movement range is negative or NaN.
    #[error("a range's cost must not be negative or NaN, but is {0}")]
    InvalidRange(f32),
    /// A point in the world is infinite or NaN.
    #[error("a point must be finite, but is {0}")]
    InvalidPoint(Vec2),
    /// The plugin has yet to read the grid, or to build its index for this kind of agent.
    #[error("the grid is still being read or indexed; ask again in a later frame")]
    NotReady,
    /// There is no [`NavGrid`](crate::NavGrid), or none on the entity that was asked about.
    #[error("there is no `NavGrid` to ask about")]
    NoGrid,
    /// There are several grids, and a tile does not tell which is meant.
    #[error("a tile could be on any of several grids; choose one with `NavQuery::on`")]
    SeveralGrids,
}
