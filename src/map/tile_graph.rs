use bevy::math::{IVec2, Vec4};

use super::{Cells, STEPS, neighbours::projections};
use crate::search::{Graph, Node};

/// A square part of the map, whose tiles are numbered by rows.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Window {
    first: IVec2,
    shift: u32,
}

impl Window {
    /// `side` is a power of two.
    pub(crate) fn new(first: IVec2, side: i32) -> Self {
        Self { first, shift: side.ilog2() }
    }

    #[inline]
    pub(crate) fn node(self, tile: IVec2) -> Option<Node> {
        let offset = (tile - self.first).as_uvec2();
        ((offset.x | offset.y) >> self.shift == 0).then(|| offset.y << self.shift | offset.x)
    }

    #[inline]
    pub(crate) fn tile(self, node: Node) -> IVec2 {
        self.first + IVec2::new(node as i32 & ((1 << self.shift) - 1), node as i32 >> self.shift)
    }
}

/// A lower bound on the cost to the nearest of some tiles, ignoring walls.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct PlainDistance {
    directions: [Vec4; 2],
    least: Vec4,
    most: Vec4,
}

impl PlainDistance {
    pub(crate) fn to(goals: &[IVec2], cells: &Cells) -> Self {
        let directions =
            cells.lattice.neighbours.directions().map(|axis| axis * cells.lowest_cost());
        let goals = goals.iter().map(|&goal| projections(goal, directions));
        Self {
            directions,
            least: goals.clone().reduce(Vec4::min).unwrap_or(Vec4::MIN),
            most: goals.reduce(Vec4::max).unwrap_or(Vec4::MAX),
        }
    }

    /// Four lower bounds, which may be negative. The caller takes the maximum of these and its own bounds.
    #[inline]
    pub(crate) fn bounds_from(&self, tile: IVec2) -> Vec4 {
        let tile = projections(tile, self.directions);
        (self.least - tile).max(tile - self.most)
    }

    #[inline]
    pub(crate) fn from(&self, tile: IVec2) -> f32 {
        self.bounds_from(tile).max(Vec4::ZERO).max_element()
    }
}

/// The cells of a window as a graph.
pub(crate) struct TileGraph<'a, F> {
    cells: &'a Cells,
    window: Window,
    is_goal: F,
    distance: PlainDistance,
}

impl<'a, F: FnMut(IVec2) -> bool> TileGraph<'a, F> {
    /// The search is drawn towards `heading_for`, which may be empty.
    pub(crate) fn new(cells: &'a Cells, window: Window, heading_for: &[IVec2], is_goal: F) -> Self {
        Self { cells, window, is_goal, distance: PlainDistance::to(heading_for, cells) }
    }
}

impl<F: FnMut(IVec2) -> bool> Graph for TileGraph<'_, F> {
    const EDGE_WORK: usize = 8;
    const IS_GRID: bool = true;

    fn slots(&self) -> usize {
        1 << (2 * self.window.shift)
    }

    #[inline(always)]
    fn edges(&self, node: Node, mut visit: impl FnMut(Node, f32)) {
        let (tile, neighbours) = (self.window.tile(node), self.cells.lattice.neighbours);
        let (rows, mut cost) = (self.cells.floor_around(tile), self.cells.cost_reader());
        let is_floor = |step: IVec2| rows[(step.y + 1) as usize] >> (step.x + 1) & 1 != 0;
        let here = cost(tile);
        for step in STEPS {
            let sides = [is_floor(step.with_x(0)), is_floor(step.with_y(0))];
            let is_open =
                is_floor(step) && (step.x * step.y == 0 || neighbours.allows_diagonal(step, sides));
            if is_open && let Some(next) = self.window.node(tile + step) {
                visit(next, neighbours.length(step) * 0.5 * (here + cost(tile + step)));
            }
        }
    }

    #[inline]
    fn estimate(&self, node: Node) -> f32 {
        self.distance.from(self.window.tile(node))
    }

    #[inline]
    fn is_goal(&mut self, node: Node) -> bool {
        (self.is_goal)(self.window.tile(node))
    }
}
