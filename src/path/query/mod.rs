//! Queries on a map, answered at once and outside the planner's budget.

mod error;
mod links;
mod on_map;
mod options;
mod path;
mod range;
mod reach;

use std::task::Poll;

use bevy::math::{IVec2, Vec2};

pub use error::PathError;
pub use options::PathOptions;
pub use path::NavPath;
pub use range::MovementRange;

use super::{FlowField, PathQuery, PathResult, Purpose, SearchArena, path_search::TileSearch};
use crate::{
    map::{Flood, Lattice, Link, Margin, NavMap, NavProfile, ProfileMap},
    search::{Budget, Frontier},
};

/// Memory for the parts of a query that are not a path search.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scratch {
    flood: Flood,
    tiles: TileSearch,
    frontier: Frontier,
    field: FlowField,
    /// A path through links, and the indices of the corners at which links begin.
    corners: Vec<Vec2>,
    links: Vec<usize>,
    /// The path without links, kept while the path through links is searched.
    walked: Vec<Vec2>,
}

/// One query for one kind of agent. Its points are finite, and in ground coordinates.
pub(crate) struct QueryContext<'a> {
    /// The index is built, but may lag behind the cells.
    profile_map: &'a ProfileMap,
    links: &'a [Link],
    /// The settings for each search, without the start and the goal.
    query: PathQuery,
    /// The body's own margin, even if the path goes by steps.
    sight: Margin,
    budget: Budget,
}

impl<'a> QueryContext<'a> {
    /// The profile map of a new kind of agent is built `at_once`, or else left for the planner.
    #[inline]
    pub(crate) fn new(
        map: &'a NavMap,
        options: PathOptions,
        at_once: bool,
    ) -> Result<Self, PathError> {
        let PathOptions { radius, neighbours, method, .. } = options;
        if !(0.0..=NavMap::MAX_RADIUS).contains(&radius) {
            return Err(PathError::InvalidRadius(radius));
        }
        let profile = options.profile.unwrap_or(NavProfile::PLAIN);
        profile.check().map_err(PathError::InvalidProfile)?;
        let lattice = Lattice::new(map.shape(), neighbours.unwrap_or_default(), radius);
        let profile_map = map.profile_map(
            map.profile_map_for(profile, lattice, at_once).ok_or(PathError::TooManyKinds)?,
        );
        if !profile_map.index.is_built() {
            return Err(PathError::NotReady);
        }
        let is_stepped = neighbours.is_some();
        let query = PathQuery {
            margin: if is_stepped { Margin::FULL } else { lattice.margin(radius) },
            purpose: if options.or_nearest { Purpose::Approach } else { Purpose::Reach },
            is_stepped,
            method,
            ..PathQuery::default()
        };
        let budget = options.max_work.map_or(Budget::UNLIMITED, Budget::new);
        Ok(Self { profile_map, links: &map.links, query, budget, sight: lattice.margin(radius) })
    }

    pub(crate) fn sees(&self, from: Vec2, to: Vec2) -> bool {
        let cells = &self.profile_map.cells;
        let ends = [from, to].map(|point| cells.footing_on(point));
        ends.iter().all(|&end| cells.is_floor_at(end)) && {
            let [from, to] = ends.map(|end| cells.clear_of_walls(end, self.sight));
            cells.sees(from, to, self.sight)
        }
    }

    /// The nearest point that the body fits on, and its cell.
    pub(crate) fn nearest_floor(
        mut self,
        point: Vec2,
        arena: &mut SearchArena,
    ) -> Result<(Vec2, IVec2), PathError> {
        let cells = &self.profile_map.cells;
        let near = if cells.is_floor_at(point) {
            cells.clear_of_walls(point, self.query.margin)
        } else {
            self.run(
                PathQuery { start: point, goal: point, purpose: Purpose::Escape, ..self.query },
                arena,
            )?;
            *arena.corners().last().ok_or(PathError::Unreachable)?
        };
        let near = if self.query.is_stepped { cells.lattice.snap(near) } else { near };
        Ok((near, cells.lattice.cell_at(near)))
    }

    fn run(&mut self, query: PathQuery, arena: &mut SearchArena) -> Result<PathResult, PathError> {
        arena.begin(query);
        in_budget(arena.advance(self.profile_map, &mut self.budget))?
    }
}

/// A query is never resumed, so running out of budget is an error.
fn in_budget<T>(poll: Poll<T>) -> Result<T, PathError> {
    match poll {
        Poll::Ready(answer) => Ok(answer),
        Poll::Pending => Err(PathError::OutOfWork),
    }
}
