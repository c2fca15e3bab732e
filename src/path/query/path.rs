//! Path queries. Every path that the game asks for directly is found here.

use bevy::math::{IVec2, UVec2, Vec2};
use smallvec::SmallVec;

use super::{PathError, QueryContext, Scratch, links::Hops};
use crate::{
    map::Lattice,
    path::{
        PathQuery, PathResult, Purpose, SearchArena, SearchStats, links::SHORT_PATH, links_may_help,
    },
};

/// A path. From a [`NavMap`](crate::NavMap) it is in tile coordinates. From a
/// [`NavQuery`](crate::NavQuery) it is in world space, and its tiles are `TilePos`.
#[derive(Debug, Clone, PartialEq)]
pub struct NavPath<T = UVec2> {
    waypoints: SmallVec<[Vec2; 8]>,
    tiles: SmallVec<[T; 8]>,
    links: SmallVec<[usize; 2]>,
    length: f32,
    cost: f32,
    is_partial: bool,
    stats: SearchStats,
}

impl<T> NavPath<T> {
    /// The start, each corner, and the end. A path that goes nowhere has one point.
    pub fn waypoints(&self) -> &[Vec2] {
        &self.waypoints
    }

    /// The tile of each waypoint. With [`by_steps`](crate::PathOptions::by_steps) that is every
    /// tile of the way. Those in chunks that would need a negative number are left out.
    pub fn tiles(&self) -> &[T] {
        &self.tiles
    }

    /// The waypoints, by number, from which a link leads to the next.
    pub fn links(&self) -> &[usize] {
        &self.links
    }

    /// The length that is walked, in tiles.
    pub fn length(&self) -> f32 {
        self.length
    }

    /// The length in each tile times that tile's cost, summed, plus the cost of each link.
    pub fn cost(&self) -> f32 {
        self.cost
    }

    /// Whether the path ends short of the goal, as [`or_nearest`](crate::PathOptions::or_nearest) allows.
    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// How many nodes the search expanded: portals and tiles for the default strategy, and tiles
    /// for the others. Zero if the path needed no search.
    pub fn expanded(&self) -> u32 {
        self.stats.expanded
    }

    /// Whether guarded greedy gave up, so that weighted A* finished the search.
    pub fn guard_took_over(&self) -> bool {
        self.stats.guard_took_over
    }
}

/// A path in ground coordinates, not yet converted to the caller's coordinates.
pub(crate) struct GroundPath<'a> {
    pub(super) corners: &'a [Vec2],
    pub(super) links: &'a [usize],
    pub(super) lattice: Lattice,
    pub(super) cost: f32,
    pub(super) is_partial: bool,
    pub(super) stats: SearchStats,
}

impl GroundPath<'_> {
    #[inline]
    pub(crate) fn to_path<T>(
        &self,
        point: impl Fn(Vec2) -> Vec2,
        tile: impl Fn(IVec2) -> Option<T>,
    ) -> NavPath<T> {
        let (mut waypoints, mut tiles) =
            (SmallVec::from_slice(self.corners), SmallVec::with_capacity(self.corners.len()));
        for corner in &mut waypoints {
            if let Some(tile) = tile(self.lattice.cell_at(*corner)) {
                tiles.push(tile);
            }
            *corner = point(*corner);
        }
        let leg = |from: usize| self.corners[from].distance(self.corners[from + 1]);
        let walked =
            (0..self.corners.len().saturating_sub(1)).filter(|from| !self.links.contains(from));
        NavPath {
            waypoints,
            tiles,
            links: SmallVec::from_slice(self.links),
            length: walked.map(leg).sum(),
            cost: self.cost,
            is_partial: self.is_partial,
            stats: self.stats,
        }
    }
}

impl QueryContext<'_> {
    pub(crate) fn path<'a>(
        mut self,
        start: Vec2,
        goal: Vec2,
        arena: &'a mut SearchArena,
        scratch: &'a mut Scratch,
    ) -> Result<GroundPath<'a>, PathError> {
        let lattice = self.profile_map.cells.lattice;
        let walk = self.walk(start, goal, self.query.purpose, arena);
        let to_beat = match walk {
            Ok(found) if !found.is_partial => Some(found.cost),
            Ok(_) | Err(PathError::Unreachable) => Some(f32::INFINITY),
            Err(_) => None,
        };
        // With an exact strategy, even the smallest gain from a link counts.
        let corners = if let Some(to_beat) = to_beat.filter(|_| !self.links.is_empty())
            && (self.query.has_own_search()
                || links_may_help(
                    self.links,
                    [start, goal],
                    to_beat,
                    self.profile_map,
                    &mut self.budget,
                )) {
            // The searches between links overwrite this path in the arena.
            scratch.walked.clear();
            scratch.walked.extend(arena.corners());
            if let Some((cost, stats)) = self.by_links([start, goal], to_beat, arena, scratch)? {
                let Scratch { corners, links, .. } = scratch;
                return Ok(GroundPath { corners, links, lattice, cost, is_partial: false, stats });
            }
            if to_beat == f32::INFINITY
                && !self.profile_map.index.is_current()
                && self.reaches(start, goal, scratch)?
            {
                return Err(PathError::NotReady);
            }
            &scratch.walked
        } else {
            arena.corners()
        };
        let PathResult { cost, is_partial, stats, .. } = walk?;
        Ok(GroundPath { corners, links: &[], lattice, cost, is_partial, stats })
    }

    /// Puts a path through links into `scratch`, if one costs less than `to_beat`, and returns its cost.
    fn by_links(
        &mut self,
        ends @ [start, goal]: [Vec2; 2],
        to_beat: f32,
        arena: &mut SearchArena,
        scratch: &mut Scratch,
    ) -> Result<Option<(f32, SearchStats)>, PathError> {
        let hops = self.hops_by_portals(start, goal, arena, scratch)?;
        let mut way = self.follow(ends, &hops, arena, scratch)?;
        let best = way.map_or(to_beat, |(cost, _)| cost.min(to_beat));
        if best < if self.query.has_own_search() { f32::INFINITY } else { SHORT_PATH } {
            // Steps cost a little more than the lines along them.
            let exact = self.hops_by_tiles(start, goal, 1.16 * best, scratch)?;
            if exact != hops && !exact.is_empty() {
                let other = self.follow(ends, &exact, arena, scratch)?;
                // A path that is cheaper by steps may be more expensive after smoothing.
                let is_worse = way.is_some_and(|way| other.is_none_or(|other| other.0 > way.0));
                way = if is_worse { self.follow(ends, &hops, arena, scratch)? } else { other };
            }
        }
        Ok(way.filter(|&(cost, _)| cost < to_beat))
    }

    /// Puts the path through `hops` into `scratch`. `None` if there are no hops.
    fn follow(
        &mut self,
        [start, goal]: [Vec2; 2],
        hops: &Hops,
        arena: &mut SearchArena,
        scratch: &mut Scratch,
    ) -> Result<Option<(f32, SearchStats)>, PathError> {
        if hops.is_empty() {
            return Ok(None);
        }
        let (mut from, mut cost, mut stats) = (start, 0.0, SearchStats::default());
        scratch.corners.clear();
        scratch.links.clear();
        for ([end, next], link_cost) in hops.iter().copied().chain([([goal; 2], 0.0)]) {
            let found = match self.walk(from, end, Purpose::Reach, arena) {
                Err(PathError::OutOfWork) => return Err(PathError::OutOfWork),
                // The index lags behind the cells.
                Err(_) => return Ok(None),
                Ok(found) => found,
            };
            scratch.links.extend(scratch.corners.len().checked_sub(1));
            scratch.corners.extend(arena.corners());
            (from, cost) = (next, cost + found.cost + link_cost);
            stats.expanded += found.stats.expanded;
            stats.guard_took_over |= found.stats.guard_took_over;
        }
        Ok(Some((cost, stats)))
    }

    /// Finds a path that takes no link, and leaves it in the arena.
    #[inline]
    fn walk(
        &mut self,
        start: Vec2,
        goal: Vec2,
        purpose: Purpose,
        arena: &mut SearchArena,
    ) -> Result<PathResult, PathError> {
        let lattice = self.profile_map.cells.lattice;
        let start = self.profile_map.cells.footing_on(start);
        let start = if self.query.is_stepped { lattice.snap(start) } else { start };
        let ignores_index = !self.profile_map.index.is_current();
        self.run(PathQuery { start, goal, purpose, ignores_index, ..self.query }, arena)
    }
}
