use std::task::Poll;

use bevy::math::{IVec2, Vec2};

use super::{
    LinkSearch, Obstacles, PathError, PathQuery, PathResult, Scratch, choice::FleeSearch,
    escape::EscapeSearch, path_search::PathSearch,
};
use crate::{
    map::{Cells, Margin, ProfileMap, Sector},
    search::{Budget, Frontier},
};

/// The scratch memory that searches, smoothing and detours all run on.
///
/// Keep one and pass it to every query, on any map: it resets in constant time, and stops
/// allocating once it has grown to fit.
#[derive(Debug, Clone, Default)]
pub struct SearchArena {
    frontier: Frontier,
    /// The current search, and a second search that runs while the first is paused.
    searches: [PathSearch; 2],
    is_marked: bool,
    flee: FleeSearch,
    escape: EscapeSearch,
    pub(crate) link_search: LinkSearch,
    /// Lent to each query on a [`NavMap`](crate::NavMap).
    pub(super) scratch: Option<Box<Scratch>>,
}

impl SearchArena {
    /// Grows, within the budget, to fit any search on `profile_map`.
    pub(crate) fn reserve(&mut self, profile_map: &ProfileMap, budget: &mut Budget) -> Poll<()> {
        self.frontier
            .reserve(profile_map.index.portals.len().max(Sector::slots(&profile_map.cells)), budget)
    }

    /// Adopts the result of a search that another arena has finished at a cost of `work`.
    pub(crate) fn begin_known(
        &mut self,
        result: Result<PathResult, PathError>,
        corners: &[Vec2],
        work: usize,
    ) {
        self.searches[usize::from(self.is_marked)].begin_known(result, corners, work);
    }

    /// Drops the current search, and begins another.
    pub(crate) fn begin(&mut self, query: PathQuery) {
        self.searches[usize::from(self.is_marked)].begin(query);
    }

    /// Advances the current search. The profile map's index must not change until the search is ready.
    pub(crate) fn advance(
        &mut self,
        profile_map: &ProfileMap,
        budget: &mut Budget,
    ) -> Poll<Result<PathResult, PathError>> {
        self.searches[usize::from(self.is_marked)].advance(profile_map, &mut self.frontier, budget)
    }

    /// The path that the current search has found, from start to end.
    pub(crate) fn corners(&self) -> &[Vec2] {
        self.searches[usize::from(self.is_marked)].corners()
    }

    /// The tiles that the latest stage of the current search expanded. A portal counts as its tile.
    pub(crate) fn expanded_tiles(&self, profile_map: &ProfileMap) -> impl Iterator<Item = IVec2> {
        let search = &self.searches[usize::from(self.is_marked)];
        self.frontier.expanded().filter_map(move |node| search.tile_of(node, profile_map))
    }

    /// Drops the current search, and looks for a cell that is `safe` tiles from `threat`.
    pub(crate) fn begin_flee(&mut self, start: Vec2, threat: Vec2, safe: f32, cells: &Cells) {
        self.flee.begin(cells.lattice.cell_at(start), threat, safe, cells, &mut self.frontier);
    }

    /// Ready with the best cell to flee to, which is the start if there is none better.
    pub(crate) fn advance_flee(
        &mut self,
        cells: &Cells,
        budget: &mut Budget,
    ) -> Poll<Option<IVec2>> {
        self.flee.advance(cells, &mut self.frontier, budget)
    }

    /// Drops the current search, and looks for a way out of the obstacle at `start`.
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

    /// Advances the link search. The path of the current search is kept.
    pub(crate) fn advance_link_search(
        &mut self,
        profile_maps: &[&ProfileMap],
        budget: &mut Budget,
    ) -> Poll<Option<(usize, f32)>> {
        self.link_search.advance(profile_maps, &mut self.frontier, budget)
    }

    /// Pauses the current search, with all its state, until [`release`](Self::release).
    pub(crate) fn mark(&mut self) {
        self.is_marked = true;
        self.frontier.mark();
    }

    pub(crate) fn release(&mut self) {
        self.is_marked = false;
        self.frontier.release();
    }
}
