use std::iter::successors;

use bevy::math::{IVec2, UVec2, Vec2};

use super::{NavPath, path::GroundPath};
use crate::{map::Lattice, path::SearchStats};

/// How the cheapest path enters a cell, and from which cell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Arrival {
    ByStep(IVec2),
    ByLink(IVec2),
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Stop {
    cell: IVec2,
    cost: f32,
    /// `None` at the start.
    before: Option<Arrival>,
}

/// The tiles within a movement cost: see [`NavMap::movement_range`](crate::NavMap::movement_range).
///
/// A range is a snapshot, and does not follow later changes to the map.
#[derive(Debug, Clone, PartialEq)]
pub struct MovementRange {
    lattice: Lattice,
    /// Row by row.
    stops: Vec<Stop>,
}

impl MovementRange {
    /// Each tile with the least that it costs to get there, row by row. The start costs nothing.
    pub fn tiles(&self) -> impl Iterator<Item = (UVec2, f32)> {
        self.cells().map(|(cell, cost)| (cell.as_uvec2(), cost))
    }

    /// The least that it costs to get to `tile`, if that is in range.
    pub fn cost_to(&self, tile: UVec2) -> Option<f32> {
        self.cost_to_cell(tile.as_ivec2())
    }

    /// The cheapest steps to `tile`, if that is in range. It takes no search.
    pub fn path_to(&self, tile: UVec2) -> Option<NavPath> {
        self.path_to_cell(tile.as_ivec2(), |point| point, |cell| Some(cell.as_uvec2()))
    }

    pub(super) fn new(
        lattice: Lattice,
        stops: impl Iterator<Item = (IVec2, f32, Option<Arrival>)>,
    ) -> Self {
        let mut stops: Vec<_> =
            stops.map(|(cell, cost, before)| Stop { cell, cost, before }).collect();
        stops.sort_unstable_by_key(|stop| by_rows(stop.cell));
        Self { lattice, stops }
    }

    pub(crate) fn lattice(&self) -> Lattice {
        self.lattice
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = (IVec2, f32)> {
        self.stops.iter().map(|stop| (stop.cell, stop.cost))
    }

    pub(crate) fn cost_to_cell(&self, cell: IVec2) -> Option<f32> {
        Some(self.stop(cell)?.cost)
    }

    pub(crate) fn path_to_cell<T>(
        &self,
        cell: IVec2,
        point: impl Fn(Vec2) -> Vec2,
        tile: impl Fn(IVec2) -> Option<T>,
    ) -> Option<NavPath<T>> {
        let end = self.stop(cell)?;
        let stops = self.way_to(cell);
        let corners: Vec<_> = stops.iter().map(|stop| self.lattice.centre(stop.cell)).collect();
        let is_link = |&from: &usize| matches!(stops[from + 1].before, Some(Arrival::ByLink(_)));
        let links: Vec<_> = (0..stops.len() - 1).filter(is_link).collect();
        let (lattice, stats) = (self.lattice, SearchStats::default());
        let way = GroundPath {
            corners: &corners,
            links: &links,
            lattice,
            cost: end.cost,
            is_partial: false,
            stats,
        };
        Some(way.to_path(point, tile))
    }

    /// The links on the path to `cell`: the centres of their ends, and their cost.
    pub(super) fn hops_to(&self, cell: IVec2) -> impl Iterator<Item = ([Vec2; 2], f32)> {
        let stops = self.way_to(cell);
        (1..stops.len()).filter_map(move |to| {
            let (from, to) = (stops[to - 1], stops[to]);
            let ends = [from, to].map(|stop| self.lattice.centre(stop.cell));
            matches!(to.before, Some(Arrival::ByLink(_))).then_some((ends, to.cost - from.cost))
        })
    }

    fn way_to(&self, cell: IVec2) -> Vec<&Stop> {
        let back = successors(self.stop(cell), |stop| match stop.before? {
            Arrival::ByStep(cell) | Arrival::ByLink(cell) => self.stop(cell),
        });
        let mut stops: Vec<_> = back.collect();
        stops.reverse();
        stops
    }

    fn stop(&self, cell: IVec2) -> Option<&Stop> {
        let place = self.stops.binary_search_by_key(&by_rows(cell), |stop| by_rows(stop.cell));
        self.stops.get(place.ok()?)
    }
}

fn by_rows(cell: IVec2) -> (i32, i32) {
    (cell.y, cell.x)
}
