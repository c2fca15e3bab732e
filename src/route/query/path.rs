//! The one place where a question for a path is answered.

use bevy::math::{IVec2, UVec2, Vec2};
use smallvec::SmallVec;

use super::{Inquiry, PathError, Scratch};
use crate::{
    map::Lattice,
    route::{Ask, Effort, Found, Purpose, SearchArena},
};

/// A path. From a [`NavMap`](crate::NavMap) it is in tile coordinates. From a
/// [`NavQuery`](crate::NavQuery) it is in world space, and its tiles are `TilePos`.
#[derive(Debug, Clone, PartialEq)]
pub struct NavPath<T = UVec2> {
    waypoints: SmallVec<[Vec2; 8]>,
    tiles: SmallVec<[T; 8]>,
    length: f32,
    cost: f32,
    is_partial: bool,
    effort: Effort,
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

    /// Its length in tiles.
    pub fn length(&self) -> f32 {
        self.length
    }

    /// Its length in each tile that it crosses, times that tile's cost, summed.
    pub fn cost(&self) -> f32 {
        self.cost
    }

    /// Whether it ends short of the goal, as [`or_nearest`](crate::PathOptions::or_nearest) allows.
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

/// A path in ground coordinates, which has yet to be put in those of whoever asked.
pub(crate) struct GroundPath<'a> {
    pub(super) corners: &'a [Vec2],
    pub(super) lattice: Lattice,
    pub(super) cost: f32,
    pub(super) is_partial: bool,
    pub(super) effort: Effort,
}

impl GroundPath<'_> {
    pub(crate) fn to_path<T>(
        &self,
        point: impl Fn(Vec2) -> Vec2,
        tile: impl Fn(IVec2) -> Option<T>,
    ) -> NavPath<T> {
        let mut tiles = SmallVec::with_capacity(self.corners.len());
        tiles.extend(self.corners.iter().filter_map(|&corner| tile(self.lattice.cell_at(corner))));
        NavPath {
            waypoints: self.corners.iter().copied().map(point).collect(),
            tiles,
            length: self.corners.windows(2).map(|leg| leg[0].distance(leg[1])).sum(),
            cost: self.cost,
            is_partial: self.is_partial,
            effort: self.effort,
        }
    }
}

impl Inquiry<'_> {
    pub(crate) fn path<'a>(
        mut self,
        start: Vec2,
        goal: Vec2,
        arena: &'a mut SearchArena,
        scratch: &mut Scratch,
    ) -> Result<GroundPath<'a>, PathError> {
        let lattice = self.chart.cells.lattice;
        let start = self.chart.cells.footing_on(start);
        let start = if self.ask.is_stepped { lattice.snap(start) } else { start };
        let mut ask = Ask { start, goal, ..self.ask };
        let mut falls_short = false;
        if !self.chart.index.is_current() {
            (ask.goal, falls_short) = self.end_of_way(start, goal, scratch)?;
            (ask.purpose, ask.shuns_index) = (Purpose::Reach, true);
        }
        let Found { cost, is_partial, effort, .. } = self.run(ask, arena)?;
        let is_partial = is_partial || falls_short;
        Ok(GroundPath { corners: arena.corners(), lattice, cost, is_partial, effort })
    }
}
