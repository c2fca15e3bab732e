//! A flow field: one search backwards from the goals, over portals and links, shared by many agents.
//!
//! The search is Dijkstra's, so paths from different cells agree, and none leads in a circle. It
//! expands only as far as the queried cells, and resumes when a query needs more.

mod network;

use std::task::{Poll, ready};

use bevy::math::IVec2;
use smallvec::SmallVec;

use network::{Network, NetworkGraph};

use crate::{
    map::{Link, ProfileMap},
    path::MapCell,
    search::{Budget, Frontier, Graph, Priority, Search},
};

/// The search pauses after this much work, to check whether it has gone far enough.
const SLICE: u32 = 4000;
const ENTRY_WORK: usize = 25;
const HOP_WORK: usize = 4;
const TERMINAL_WORK: usize = 150;

/// Where the path from a cell leads first.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Lead {
    /// To the goal with this number, without a link.
    Goal(usize),
    /// To the cell where a link begins, with the cost from there on.
    Link(IVec2, Link, f32),
    /// Through this cell, with the cost from there on.
    Through(IVec2, f32),
}

/// The cheapest known path from a cell.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Way {
    pub(crate) cost: f32,
    start: MapCell,
    first_slot: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct FlowField {
    network: Network,
    frontier: Frontier,
    search: Search,
    /// False until the frontier has grown to fit.
    has_begun: bool,
    /// Nodes that were reached at this cost or less are final.
    radius: f32,
}

impl FlowField {
    /// Begins a search from `goals`. Each link comes with the indices, in `profile_maps`, of the
    /// map that it leaves and the map that it leads to.
    pub(crate) fn begin(
        &mut self,
        profile_maps: &[&ProfileMap],
        goals: impl Iterator<Item = (usize, MapCell)>,
        links: impl Iterator<Item = (Link, [usize; 2])>,
        budget: &mut Budget,
    ) {
        self.network.lay_out(profile_maps, goals, links);
        budget.spend(TERMINAL_WORK * self.network.terminals());
        (self.has_begun, self.radius) = (false, -1.0);
    }

    /// Ready with the path from `start`, or `None` if no goal is reachable. If an index has changed
    /// since the search began, the path may be poor, but is safe to follow.
    pub(crate) fn way_from(
        &mut self,
        start: MapCell,
        profile_maps: &[&ProfileMap],
        budget: &mut Budget,
    ) -> Poll<Option<Way>> {
        if !self.network.fits(profile_maps) {
            return Poll::Ready(None);
        }
        if !self.has_begun {
            let goals: SmallVec<[_; 8]> =
                self.network.goal_nodes().map(|node| (node, 0.0)).collect();
            let graph = NetworkGraph::new(&mut self.network, profile_maps);
            ready!(self.frontier.reserve(graph.slots(), budget));
            self.search = Search::begin(&graph, &mut self.frontier, Priority::DIJKSTRA, goals);
            self.has_begun = true;
        }
        loop {
            let way = self.best_known(start, profile_maps[start.floor], budget);
            if way.map_or(f32::INFINITY, |way| way.cost) <= self.radius {
                return Poll::Ready(way);
            }
            ready!(budget.poll());
            let mut graph = NetworkGraph::new(&mut self.network, profile_maps);
            let poll = budget
                .share(SLICE, |budget| self.search.advance(&mut graph, &mut self.frontier, budget));
            let latest = graph.finish(budget).and_then(|slot| self.frontier.reached(slot));
            self.radius = match poll {
                Poll::Ready(_) => f32::INFINITY,
                Poll::Pending => latest.map_or(self.radius, |reached| reached.cost),
            };
        }
    }

    /// Follows `way` for `reach` tiles, or until a link or a goal.
    pub(crate) fn lead(
        &self,
        way: Way,
        reach: f32,
        profile_map: &ProfileMap,
        budget: &mut Budget,
    ) -> Option<Lead> {
        let (lattice, mut last, mut length) = (profile_map.cells.lattice, way.start.cell, 0.0);
        self.frontier.way_back(way.first_slot).find_map(|slot| {
            budget.spend(HOP_WORK);
            let reached = self.frontier.reached(slot)?;
            self.network.lead_at(slot, reached.cost).or_else(|| {
                let cell = profile_map
                    .index
                    .portals
                    .tile(self.network.side(reached.node, way.start.floor)?);
                length +=
                    lattice.shape().centre(cell - std::mem::replace(&mut last, cell)).length();
                (length >= reach).then_some(Lead::Through(cell, reached.cost))
            })
        })
    }

    /// The number of the goal that `way` ends at.
    pub(crate) fn goal_of(&self, way: Way, budget: &mut Budget) -> Option<usize> {
        let slots = self.frontier.way_back(way.first_slot).inspect(|_| budget.spend(HOP_WORK));
        match self.network.lead_at(slots.last()?, 0.0)? {
            Lead::Goal(goal) => Some(goal),
            _ => None,
        }
    }

    fn best_known(
        &self,
        start: MapCell,
        ProfileMap { cells, index }: &ProfileMap,
        budget: &mut Budget,
    ) -> Option<Way> {
        let mut best: Option<Way> = None;
        let mut offer = |slot: usize, cost_there: &dyn Fn() -> f32| {
            let to_beat = best.map_or(f32::INFINITY, |best| best.cost);
            budget.spend(ENTRY_WORK);
            if let Some(reached) =
                self.frontier.reached(slot).filter(|reached| reached.cost < to_beat)
            {
                let way = Way { cost: reached.cost + cost_there(), start, first_slot: slot };
                best = Some(way).filter(|way| way.cost < to_beat).or(best);
            }
        };
        for (slot, tree) in self.network.terminals_around(start) {
            offer(slot, &|| tree.cost_from(start.cell, cells));
        }
        for side in index.portals.sides_around(start.cell, cells) {
            if let Some(slot) = self.network.slot_of(side, start.floor) {
                offer(slot, &|| index.portals.cost_to_portal(start.cell, side, cells));
            }
        }
        best
    }
}
