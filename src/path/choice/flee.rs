//! Where to flee to.
//!
//! One search spreads from both the threat and the fleeing agent, and each cell goes to whichever
//! gets there first. The path to a cell that the agent wins never leads past the threat, and a cell
//! at the search's rim is in no dead end shorter than the search's range.

use std::task::{Poll, ready};

use bevy::math::{IVec2, Vec2};

use crate::{
    map::{Cells, Window},
    search::{Budget, Frontier, Graph, Node, Priority, Search},
};

const WINDOW: i32 = 128;
/// How many steps beyond the safe distance a path must continue, to not count as a dead end.
const BEYOND: f32 = 20.0;
/// The threat wins a tie.
const HANDICAP: f32 = 0.5;
const CELL_WORK: usize = 12;

/// A node is a cell's number, followed by a bit that is set if the fleeing agent got there first.
struct FleeGraph<'a> {
    cells: &'a Cells,
    window: Window,
    won: &'a mut Vec<Node>,
}

impl Graph for FleeGraph<'_> {
    const EDGE_WORK: usize = 8;

    fn slots(&self) -> usize {
        (WINDOW * WINDOW) as usize
    }

    #[inline]
    fn slot(node: Node) -> usize {
        node as usize / 2
    }

    #[inline]
    fn edges(&self, node: Node, mut visit: impl FnMut(Node, f32)) {
        let beside =
            self.cells.lattice.shape().edges().iter().map(|step| self.window.tile(node / 2) + step);
        let open = beside
            .filter(|&cell| self.cells.is_floor(cell))
            .filter_map(|cell| self.window.node(cell));
        open.for_each(|next| visit(2 * next + node % 2, 1.0));
    }

    fn estimate(&self, _: Node) -> f32 {
        0.0
    }

    #[inline]
    fn is_goal(&mut self, node: Node) -> bool {
        self.won.extend((node % 2 == 1).then_some(node / 2));
        false
    }
}

/// Whether a cell is safe, on the rim and in the open, then the bits of its distance from the threat.
type Score = (bool, bool, bool, u32);

/// A resumable search for a cell to flee to. It does not allocate when it is reused.
#[derive(Debug, Clone, Default)]
pub(crate) struct FleeSearch {
    threat: Vec2,
    safe: f32,
    rim: f32,
    window: Window,
    search: Search,
    /// The agent's cells that are not yet scored, and the best scored cell.
    won: Vec<Node>,
    best: Option<(Score, IVec2)>,
    is_searching: bool,
}

impl FleeSearch {
    pub(crate) fn begin(
        &mut self,
        start: IVec2,
        threat: Vec2,
        safe: f32,
        cells: &Cells,
        frontier: &mut Frontier,
    ) {
        (self.threat, self.safe, self.best, self.is_searching) = (threat, safe, None, true);
        self.rim = (safe + BEYOND).min((WINDOW / 2 - 1) as f32);
        self.window = Window::new(start - WINDOW / 2, WINDOW);
        self.won.clear();
        // If both are on one cell, the cell goes to the fleeing agent, so that the agent can move.
        let threat = Some(cells.footing_cell(threat)).filter(|&cell| cell != start);
        let starts = [
            threat.and_then(|cell| Some((2 * self.window.node(cell)?, 0.0))),
            self.window.node(start).map(|node| (2 * node + 1, HANDICAP)),
        ];
        let graph = FleeGraph { cells, window: self.window, won: &mut self.won };
        let search =
            Search::begin(&graph, frontier, Priority::DIJKSTRA, starts.into_iter().flatten());
        self.search = search.limited_to(self.rim, u32::MAX);
    }

    /// Ready with the best cell, which is the start if the agent is cornered.
    pub(crate) fn advance(
        &mut self,
        cells: &Cells,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Poll<Option<IVec2>> {
        if self.is_searching {
            let mut graph = FleeGraph { cells, window: self.window, won: &mut self.won };
            ready!(self.search.advance(&mut graph, frontier, budget));
            self.is_searching = false;
        }
        while let Some(&node) = self.won.last() {
            ready!(budget.poll());
            budget.spend(CELL_WORK);
            self.won.pop();
            let cell = self.window.tile(node);
            let distance = cells.lattice.centre(cell).distance(self.threat);
            let is_on_rim = frontier
                .reached(node as usize)
                .is_some_and(|reached| reached.cost > self.rim - 1.0);
            let is_safe = distance > self.safe;
            let score =
                (is_safe, is_on_rim, is_safe && cells.is_in_the_open(cell), distance.to_bits());
            // In a tie, prefer the cell that was won first, which is the nearest.
            self.best = self.best.filter(|&(best, _)| best > score).or(Some((score, cell)));
        }
        Poll::Ready(self.best.map(|(_, cell)| cell))
    }
}
