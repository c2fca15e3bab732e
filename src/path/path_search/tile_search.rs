//! A search by any strategy on raw tiles, over the whole profile map. It needs no index.

use std::{
    f32::consts::SQRT_2,
    task::{Poll, ready},
};

use bevy::math::IVec2;
use smallvec::SmallVec;

use crate::{
    map::{Cells, Estimator, Heuristic, Patches, STEPS},
    path::Method,
    search::{Budget, Frontier, Graph, Guard, GuardedSearch, Node, Priority, Search, Strategy},
};

/// √2, rounded to the precision that an `f32` has at 512. Sums of this value are exact up to 2,048,
/// so equal paths tie, and A* follows one of them to its end.
const EVEN_DIAGONAL: f32 = 11585.0 / 8192.0;
/// Guarded greedy may expand this many tiles for each tile of the lower bound, and a few more.
const EXPANSIONS_PER_TILE: f32 = 3.0;
const SPARE_EXPANSIONS: u32 = 32;
const BEGIN_WORK: usize = 200;
const GOAL_WORK: usize = 2;
const TILE_WORK: usize = 4;

/// A search's goals, and how it measures distance.
#[derive(Debug, Clone, Default)]
struct Aim {
    goals: Vec<IVec2>,
    estimator: Estimator,
    /// The length of a diagonal step.
    diagonal: f32,
}

impl Aim {
    /// With no heuristic, the search spreads evenly.
    fn set(&mut self, goals: &[IVec2], heuristic: Option<Heuristic>, diagonal: f32, cells: &Cells) {
        self.goals.clear();
        self.goals.extend(goals);
        self.estimator =
            heuristic.map_or_else(Estimator::default, |it| Estimator::new(it, diagonal, cells));
        self.diagonal = diagonal.min(cells.lattice.neighbours.longest_step());
    }

    /// Whether there is one goal, all tiles cost the same, and the estimate is a plain sum.
    fn is_plain(&self, cells: &Cells) -> bool {
        self.goals.len() == 1 && !cells.has_costs() && self.estimator.is_sum()
    }
}

/// The usual search is `PLAIN`, and is compiled without what the others need.
struct CellGraph<'a, const PLAIN: bool> {
    cells: &'a Cells,
    patches: &'a mut Patches,
    aim: &'a Aim,
}

impl<const PLAIN: bool> Graph for CellGraph<'_, PLAIN> {
    const EDGE_WORK: usize = 4;
    const GROWS: bool = true;
    const IS_GRID: bool = true;

    #[inline]
    fn slots(&self) -> usize {
        self.patches.nodes()
    }

    #[inline]
    fn edge_work(&self) -> usize {
        Self::EDGE_WORK + GOAL_WORK * self.aim.goals.len()
    }

    #[inline(always)]
    fn edges(&self, node: Node, mut visit: impl FnMut(Node, f32)) {
        let (cells, ahead) = (self.cells, self.patches.steps(node));
        let length = |step| if step < 4 { 1.0 } else { self.aim.diagonal };
        if !PLAIN && cells.has_costs() {
            let tile = self.patches.tile(node);
            let here = cells.cost(tile);
            for step in (0..8).filter(|&step| ahead(step) != node) {
                visit(ahead(step), length(step) * 0.5 * (here + cells.cost(tile + STEPS[step])));
            }
        } else {
            (0..4).for_each(|step| visit(ahead(step), 1.0));
            (4..8).for_each(|step| visit(ahead(step), length(step)));
        }
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> f32 {
        let (Aim { goals, estimator, .. }, tile) = (self.aim, self.patches.tile(node));
        if PLAIN {
            return estimator.sum(goals[0] - tile);
        }
        let to = |&goal| estimator.between(tile, goal, &self.cells.lattice);
        goals.iter().map(to).reduce(f32::min).unwrap_or(0.0)
    }

    #[inline]
    fn is_consistent(&self) -> bool {
        PLAIN || !self.aim.estimator.is_custom()
    }

    #[inline(always)]
    fn is_goal(&mut self, node: Node) -> bool {
        self.patches.open(node, self.cells);
        let tile = self.patches.tile(node);
        if PLAIN { tile == self.aim.goals[0] } else { self.aim.goals.contains(&tile) }
    }
}

/// A search on tiles in progress.
#[derive(Debug, Clone, Default)]
pub(crate) struct TileSearch {
    aim: Aim,
    patches: Patches,
    pub(crate) guarded: GuardedSearch,
}

impl TileSearch {
    /// Begins a search from the floor at `start` for any of `goals`. The strategy's weight is valid.
    pub(crate) fn begin(
        &mut self,
        start: IVec2,
        goals: &[IVec2],
        Method { strategy, heuristic }: Method,
        cells: &Cells,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) {
        let heuristic = heuristic.unwrap_or(Heuristic::tightest_for(cells.lattice.neighbours));
        // The straight line, and perhaps the game's own, would overestimate a shortened diagonal.
        let can_tie =
            !cells.has_costs() && !matches!(heuristic, Heuristic::Euclidean | Heuristic::Custom(_));
        let diagonal = if can_tie { EVEN_DIAGONAL } else { SQRT_2 };
        let heuristic = (strategy != Strategy::Dijkstra).then_some(heuristic);
        self.aim.set(goals, heuristic, diagonal, cells);
        self.patches.reset(None);
        let start = self.patches.meet(start, cells).map(|node| (node, 0.0));
        let graph = CellGraph::<false> { cells, patches: &mut self.patches, aim: &self.aim };
        self.guarded.begin(&graph, frontier, strategy, start, |lower_bound| {
            let expansions = EXPANSIONS_PER_TILE * lower_bound / cells.lowest_cost();
            Guard::within((expansions as u32).saturating_add(SPARE_EXPANSIONS))
        });
        budget.spend(BEGIN_WORK);
    }

    /// Ready with whether there is a path. If so, `tiles` holds it from the start to its goal.
    pub(crate) fn advance(
        &mut self,
        tiles: &mut Vec<IVec2>,
        cells: &Cells,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Poll<bool> {
        let Self { aim, patches, guarded } = self;
        let goal = ready!(if aim.is_plain(cells) {
            guarded.advance(&mut CellGraph::<true> { cells, patches, aim }, frontier, budget)
        } else {
            guarded.advance(&mut CellGraph::<false> { cells, patches, aim }, frontier, budget)
        });
        let back = goal.into_iter().flat_map(|goal| frontier.way_back(goal));
        tiles.clear();
        tiles.extend(back.map(|slot| self.tile(slot as Node)));
        tiles.reverse();
        budget.spend(TILE_WORK * tiles.len());
        Poll::Ready(goal.is_some())
    }

    /// Finds the cheapest path to every tile within `cost` of `starts`, which are floor cells with
    /// initial costs. The frontier then holds those tiles, and some that cost more.
    pub(crate) fn spread(
        &mut self,
        starts: impl Iterator<Item = (IVec2, f32)>,
        cost: f32,
        cells: &Cells,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Poll<()> {
        self.aim.set(&[], None, SQRT_2, cells);
        self.patches.reset(None);
        let starts: SmallVec<[_; 4]> = starts
            .filter_map(|(start, cost)| Some((self.patches.meet(start, cells)?, cost)))
            .collect();
        let mut graph = CellGraph::<false> { cells, patches: &mut self.patches, aim: &self.aim };
        let search = Search::begin(&graph, frontier, Priority::DIJKSTRA, starts);
        search.limited_to(cost, u32::MAX).advance(&mut graph, frontier, budget).map(drop)
    }

    /// The cost at which the last search reached `tile`.
    pub(crate) fn cost_to(&self, tile: IVec2, cells: &Cells, frontier: &Frontier) -> Option<f32> {
        Some(frontier.reached(self.patches.node_of(tile, cells)? as usize)?.cost)
    }

    pub(crate) fn tile(&self, node: Node) -> IVec2 {
        self.patches.tile(node)
    }
}
