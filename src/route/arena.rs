use std::task::Poll;

use bevy::math::{IVec2, Vec2};

use super::{
    Ask, Found, Obstacles, PathError, Scratch, Tour, choice::Refuge, escape::EscapeSearch,
    trip::Trip,
};
use crate::{
    map::{Cells, Chart, Margin, Sector},
    search::{Budget, Frontier},
};

/// The scratch memory that searches, smoothing and detours all run on.
///
/// Keep one and pass it to every query, on any map: it resets in constant time, and stops
/// allocating once it has grown to fit.
#[derive(Debug, Clone, Default)]
pub struct SearchArena {
    frontier: Frontier,
    /// The trip in hand, and above it one that runs while that one is paused.
    trips: [Trip; 2],
    is_marked: bool,
    refuge: Refuge,
    escape: EscapeSearch,
    pub(crate) tour: Tour,
    /// Lent to each question on a [`NavMap`](crate::NavMap).
    pub(super) scratch: Option<Box<Scratch>>,
}

impl SearchArena {
    /// Grows within the budget to fit any trip on `chart`.
    pub(crate) fn make_room(&mut self, chart: &Chart, budget: &mut Budget) -> Poll<()> {
        self.frontier.make_room(chart.index.gates.len().max(Sector::slots(&chart.cells)), budget)
    }

    /// Takes up a trip that another arena has finished for `work`.
    pub(crate) fn begin_known(
        &mut self,
        result: Result<Found, PathError>,
        corners: &[Vec2],
        work: usize,
    ) {
        self.trips[usize::from(self.is_marked)].begin_known(result, corners, work);
    }

    /// Forgets the current trip, and takes up another.
    pub(crate) fn begin(&mut self, ask: Ask) {
        self.trips[usize::from(self.is_marked)].begin(ask);
    }

    /// Works on the current trip. The chart's index must not change until it is ready.
    pub(crate) fn advance(
        &mut self,
        chart: &Chart,
        budget: &mut Budget,
    ) -> Poll<Result<Found, PathError>> {
        self.trips[usize::from(self.is_marked)].advance(chart, &mut self.frontier, budget)
    }

    /// The path of a trip that was found, from its start to its end.
    pub(crate) fn corners(&self) -> &[Vec2] {
        self.trips[usize::from(self.is_marked)].corners()
    }

    /// The tiles that the last search of the current trip has expanded. A gate counts as its tile.
    pub(crate) fn expanded_tiles(&self, chart: &Chart) -> impl Iterator<Item = IVec2> {
        let trip = &self.trips[usize::from(self.is_marked)];
        self.frontier.expanded().filter_map(move |node| trip.tile_of(node, chart))
    }

    /// Forgets the current trip, and looks for a place that is `safe` tiles from `threat`.
    pub(crate) fn begin_refuge(&mut self, start: Vec2, threat: Vec2, safe: f32, cells: &Cells) {
        self.refuge.begin(cells.lattice.cell_at(start), threat, safe, cells, &mut self.frontier);
    }

    /// Ready with the best cell to flee to, which is the start if there is none better.
    pub(crate) fn advance_refuge(
        &mut self,
        cells: &Cells,
        budget: &mut Budget,
    ) -> Poll<Option<IVec2>> {
        self.refuge.advance(cells, &mut self.frontier, budget)
    }

    /// Forgets the current trip, and looks for a way out of the obstacle at `start`.
    pub(crate) fn begin_escape(&mut self, start: Vec2, margin: Margin, obstacles: Obstacles) {
        self.escape.begin(start, margin, obstacles, &mut self.frontier);
    }

    /// Ready with the corners of the way out, if there is one.
    pub(crate) fn advance_escape(
        &mut self,
        obstacles: Obstacles,
        budget: &mut Budget,
    ) -> Poll<Option<&[Vec2]>> {
        self.escape.advance(obstacles, &mut self.frontier, budget)
    }

    /// Works on the tour, which leaves the path of the current trip alone.
    pub(crate) fn advance_tour(
        &mut self,
        charts: &[&Chart],
        budget: &mut Budget,
    ) -> Poll<Option<(usize, f32)>> {
        self.tour.advance(charts, &mut self.frontier, budget)
    }

    /// Sets the current trip aside, whole, until [`release`](Self::release).
    pub(crate) fn mark(&mut self) {
        self.is_marked = true;
        self.frontier.mark();
    }

    pub(crate) fn release(&mut self) {
        self.is_marked = false;
        self.frontier.release();
    }
}
