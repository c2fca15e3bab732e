//! A search by any strategy on raw tiles, over the whole chart. It needs no index.

use std::{
    f32::consts::SQRT_2,
    iter::successors,
    task::{Poll, ready},
};

use bevy::math::IVec2;

use crate::{
    map::{Cells, Heuristic, Neighbours, Patches, STEPS},
    search::{Budget, Frontier, Graph, Guard, Guided, Node, Strategy},
};

/// As near to √2 as an `f32` gets once it is added to 512 or more. Sums of it are exact up to 2,048,
/// so equal ways tie, and A* follows one of them to its end.
const EVEN_DIAGONAL: f32 = 11585.0 / 8192.0;
/// Guarded greedy may expand so many tiles for each of the lower bound, and a few more.
const EXPANSIONS_PER_TILE: f32 = 3.0;
const SPARE_EXPANSIONS: u32 = 32;
const BEGIN_WORK: usize = 200;
const GOAL_WORK: usize = 2;
const TILE_WORK: usize = 4;

/// What a search heads for, and how it measures the way.
#[derive(Debug, Clone, Default)]
struct Aim {
    goals: Vec<IVec2>,
    /// `None` for a search that spreads evenly.
    heuristic: Option<Heuristic>,
    diagonal: f32,
}

struct ChartGraph<'a> {
    cells: &'a Cells,
    patches: &'a mut Patches,
    aim: &'a Aim,
}

impl Graph for ChartGraph<'_> {
    const EDGE_WORK: usize = 4;
    const GROWS: bool = true;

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
        let (cells, tile) = (self.cells, self.patches.tile(node));
        let diagonal =
            if cells.lattice.neighbours == Neighbours::Six { 1.0 } else { self.aim.diagonal };
        let here = cells.has_costs().then(|| cells.cost(tile));
        self.patches.steps(
            node,
            #[inline(always)]
            |step, next| {
                let length = if step < 4 { 1.0 } else { diagonal };
                let mean = |here| 0.5 * (here + cells.cost(tile + STEPS[step]));
                visit(next, here.map_or(length, |here| length * mean(here)));
            },
        );
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> f32 {
        let Some(heuristic) = self.aim.heuristic else { return 0.0 };
        let tile = self.patches.tile(node);
        let to = |&goal| heuristic.between(tile, goal, self.aim.diagonal, self.cells);
        match &self.aim.goals[..] {
            [goal] => to(goal),
            goals => goals.iter().map(to).reduce(f32::min).unwrap_or(0.0),
        }
    }

    #[inline]
    fn is_consistent(&self) -> bool {
        !matches!(self.aim.heuristic, Some(Heuristic::Custom(_)))
    }

    #[inline(always)]
    fn is_goal(&mut self, node: Node) -> bool {
        self.patches.open(node, self.cells);
        self.aim.goals.contains(&self.patches.tile(node))
    }
}

/// A search on tiles in progress.
#[derive(Debug, Clone, Default)]
pub(super) struct TileSearch {
    aim: Aim,
    patches: Patches,
    pub(super) guided: Guided,
}

impl TileSearch {
    /// Begins a search from the floor at `start` for any of `goals`. The strategy's weight is valid.
    pub(super) fn begin(
        &mut self,
        start: IVec2,
        goals: &[IVec2],
        (strategy, heuristic): (Strategy, Option<Heuristic>),
        cells: &Cells,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) {
        let heuristic = heuristic.unwrap_or(Heuristic::tightest_for(cells.lattice.neighbours));
        // The straight line, and perhaps the game's own, would overestimate a shortened diagonal.
        let can_tie =
            !cells.has_costs() && !matches!(heuristic, Heuristic::Euclidean | Heuristic::Custom(_));
        self.aim.diagonal = if can_tie { EVEN_DIAGONAL } else { SQRT_2 };
        self.aim.heuristic = (strategy != Strategy::Dijkstra).then_some(heuristic);
        self.aim.goals.clear();
        self.aim.goals.extend(goals);

        self.patches.clear();
        let start = self.patches.meet(start, cells);
        let graph = ChartGraph { cells, patches: &mut self.patches, aim: &self.aim };
        self.guided.begin(&graph, frontier, strategy, [(start, 0.0)], |lower_bound| {
            let expansions = EXPANSIONS_PER_TILE * lower_bound / cells.lowest_cost();
            Guard::within((expansions as u32).saturating_add(SPARE_EXPANSIONS))
        });
        budget.spend(BEGIN_WORK);
    }

    /// Ready with whether there is a way. If so, `tiles` holds it from the start to its goal.
    pub(super) fn advance(
        &mut self,
        tiles: &mut Vec<IVec2>,
        cells: &Cells,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Poll<bool> {
        let mut graph = ChartGraph { cells, patches: &mut self.patches, aim: &self.aim };
        let goal = ready!(self.guided.advance(&mut graph, frontier, budget));
        let back = successors(goal, |&slot| frontier.reached(slot)?.parent);
        tiles.clear();
        tiles.extend(back.map(|slot| self.tile(slot as Node)));
        tiles.reverse();
        budget.spend(TILE_WORK * tiles.len());
        Poll::Ready(goal.is_some())
    }

    pub(super) fn tile(&self, node: Node) -> IVec2 {
        self.patches.tile(node)
    }
}
