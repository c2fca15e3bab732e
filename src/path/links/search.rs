//! Chooses the links for one agent, on maps with few links.
//!
//! The search is lazy: a leg between links counts for its lower bound until it has been measured.
//! The cheapest chain of legs is chosen again after each measurement, until all its legs are known.
//! That takes a few searches, where a [`FlowField`](crate::path::FlowField) would cover half the
//! map. A leg costs the same for every agent, so the chain from a link's exit is the rest of the
//! chain that led there, and no chain leads in a circle.

use std::task::{Poll, ready};

use bevy::math::IVec2;
use smallvec::SmallVec;

use super::{MapCell, bounds::LandmarkBounds};
use crate::{
    map::{Link, ProfileMap},
    path::{PathQuery, path_search::Coarse},
    search::{Budget, Frontier, Graph, Node, Outcome, Priority, Search},
};

const LEG_END_WORK: usize = 120;
/// Hysteresis: the leg to the link that was chosen last counts for this share of its cost.
const HYSTERESIS: f32 = 0.9;

#[derive(Debug, Clone, Copy)]
struct LegEnd {
    at: MapCell,
    bounds: LandmarkBounds,
}

impl LegEnd {
    fn new(at: MapCell, profile_maps: &[&ProfileMap]) -> Self {
        Self { at, bounds: LandmarkBounds::of(at.cell, profile_maps[at.floor]) }
    }

    #[inline]
    fn bound_to(&self, other: &Self) -> f32 {
        if self.at.floor == other.at.floor {
            self.bounds.bound_to(&other.bounds)
        } else {
            f32::INFINITY
        }
    }
}

/// The nodes are the start, each link, and each goal. A leg leads from one node's exit to another
/// node's entry.
#[derive(Debug, Clone, Default)]
struct LegGraph {
    links: Vec<Link>,
    goals: Vec<usize>,
    /// For each node but the goals: its exit, and a lower bound on the remaining cost.
    exits: Vec<(LegEnd, f32)>,
    /// For each node but the start: its entry, and the cost of passing through.
    entries: Vec<(LegEnd, f32)>,
    /// Leg costs, with a row for each exit and a column for each entry. Rows are filled on demand.
    legs: Vec<f32>,
    is_filled: Vec<bool>,
    previous: Option<usize>,
}

impl LegGraph {
    fn leg(&self, [from, to]: [usize; 2]) -> usize {
        from * self.entries.len() + to - 1
    }

    fn fill(&mut self, node: usize) {
        let first = self.leg([node, 1]);
        if !std::mem::replace(&mut self.is_filled[node], true) {
            for (leg, (entry, _)) in self.legs[first..].iter_mut().zip(&self.entries) {
                *leg = self.exits[node].0.bound_to(entry);
            }
        }
    }
}

impl Graph for LegGraph {
    const EDGE_WORK: usize = 4;

    fn slots(&self) -> usize {
        1 + self.entries.len()
    }

    #[inline]
    fn edges(&self, node: Node, mut visit: impl FnMut(Node, f32)) {
        let legs = &self.legs[self.leg([node as usize, 1])..];
        for ((next, (_, link_cost)), &leg) in (1..).zip(&self.entries).zip(legs) {
            let is_previous = node == 0 && self.previous == Some(next as usize);
            if leg < f32::INFINITY {
                visit(next, link_cost + if is_previous { HYSTERESIS * leg } else { leg });
            }
        }
    }

    #[inline]
    fn estimate(&self, node: Node) -> f32 {
        self.exits.get(node as usize).map_or(0.0, |&(_, rest)| rest)
    }

    fn is_goal(&mut self, node: Node) -> bool {
        let is_goal = node as usize >= self.exits.len();
        if !is_goal {
            self.fill(node as usize);
        }
        is_goal
    }
}

#[derive(Debug, Clone, Copy, Default)]
enum Stage {
    #[default]
    Begin,
    Choose(Search),
    Measure(usize),
}

/// A resumable search for the links to take. It does not allocate when it is reused.
#[derive(Debug, Clone, Default)]
pub(crate) struct LinkSearch {
    graph: LegGraph,
    stage: Stage,
    coarse: Coarse,
    measured: Vec<usize>,
    /// The nodes of the best chain so far, in order.
    best: Vec<usize>,
    /// How many portals each map had when the search began.
    sizes: SmallVec<[usize; 8]>,
}

impl LinkSearch {
    /// Whether this search is likely to beat a flow field. A portal there is as much work as a leg here.
    pub(crate) fn suits(links: usize, goals: usize, profile_maps: &[&ProfileMap]) -> bool {
        links.saturating_mul(links + goals) <= sizes(profile_maps).sum()
    }

    /// Like [`FlowField::begin`](crate::path::FlowField::begin), plus the start and the last chosen link.
    pub(crate) fn begin(
        &mut self,
        (start, previous): (MapCell, Option<Link>),
        profile_maps: &[&ProfileMap],
        goals: impl Iterator<Item = (usize, MapCell)>,
        links: impl Iterator<Item = (Link, [usize; 2])>,
        budget: &mut Budget,
    ) {
        let LegGraph { links: taken, goals: numbers, exits, entries, legs, is_filled, .. } =
            &mut self.graph;
        taken.clear();
        numbers.clear();
        exits.clear();
        entries.clear();
        exits.push((LegEnd::new(start, profile_maps), 0.0));
        for (link, [entry, exit]) in MapCell::of_links(links, profile_maps) {
            taken.push(link);
            entries.push((LegEnd::new(entry, profile_maps), link.cost));
            exits.push((LegEnd::new(exit, profile_maps), f32::INFINITY));
        }
        for (number, at) in goals.filter(|(_, at)| at.is_floor(profile_maps)) {
            let goal = LegEnd::new(at, profile_maps);
            exits.iter_mut().for_each(|(exit, rest)| *rest = rest.min(exit.bound_to(&goal)));
            numbers.push(number);
            entries.push((goal, 0.0));
        }
        // The remaining path is a walk to a goal, or else ends with a link and the walk from its exit.
        let by_link = taken.iter().zip(&exits[1..]).map(|(link, (_, rest))| link.cost + rest);
        let by_link = by_link.fold(f32::MAX, f32::min);
        exits.iter_mut().for_each(|(_, rest)| *rest = rest.min(by_link));

        legs.resize(legs.len().max(exits.len() * entries.len()), 0.0);
        is_filled.clear();
        is_filled.resize(exits.len(), false);
        budget.spend(LEG_END_WORK * (exits.len() + entries.len()));
        self.graph.previous =
            taken.iter().position(|&link| Some(link) == previous).map(|link| link + 1);
        self.measured.clear();
        self.sizes.clear();
        self.sizes.extend(sizes(profile_maps));
        self.stage = Stage::Begin;
    }

    /// Ready with the number of the goal that the cheapest chain leads to, and the chain's cost.
    /// The indexes must not change until then.
    pub(crate) fn advance(
        &mut self,
        profile_maps: &[&ProfileMap],
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Poll<Option<(usize, f32)>> {
        // Another map's profile map may have been replaced by one for another kind of agent.
        if !sizes(profile_maps).eq(self.sizes.iter().copied()) {
            return Poll::Ready(None);
        }
        let graph = &mut self.graph;
        loop {
            self.stage = match &mut self.stage {
                Stage::Begin => Stage::Choose(Search::begin(
                    graph,
                    frontier,
                    Priority::weighted(1.0),
                    [(0, 0.0)],
                )),
                Stage::Choose(search) => {
                    let Outcome::Found(goal) = ready!(search.advance(graph, frontier, budget))
                    else {
                        return Poll::Ready(None);
                    };
                    self.best.clear();
                    self.best.extend(frontier.way_back(goal));
                    self.best.reverse();
                    let is_new = |&&ends: &&[usize; 2]| !self.measured.contains(&graph.leg(ends));
                    let Some(&[from, to]) = self.best.array_windows().find(is_new) else {
                        let number = graph.goals[goal - graph.exits.len()];
                        return Poll::Ready(Some((number, self.cost_from(0))));
                    };
                    let (start, end) = (graph.exits[from].0.at, graph.entries[to - 1].0.at);
                    let profile_map = profile_maps[start.floor];
                    let query = PathQuery {
                        start: profile_map.cells.lattice.centre(start.cell),
                        ..PathQuery::default()
                    };
                    self.coarse.begin(&query, &[end.cell], profile_map, frontier, budget);
                    Stage::Measure(graph.leg([from, to]))
                }
                &mut Stage::Measure(leg) => {
                    let profile_map =
                        profile_maps[graph.exits[leg / graph.entries.len()].0.at.floor];
                    let cost = ready!(self.coarse.search(profile_map, frontier, budget));
                    graph.legs[leg] =
                        cost.map_or(f32::INFINITY, |goal| goal.cost.max(graph.legs[leg]));
                    self.measured.push(leg);
                    Stage::Begin
                }
            };
        }
    }

    /// Rules out the walk from the start to `link`, or with no link to the goals, and chooses again.
    pub(crate) fn forbid_first_leg(&mut self, link: Option<Link>) {
        let graph = &mut self.graph;
        graph.fill(0);
        for entry in 0..graph.entries.len() {
            if graph.links.get(entry).copied() == link {
                graph.legs[entry] = f32::INFINITY;
            }
        }
        self.stage = Stage::Begin;
    }

    /// Each link of the chain that was found: its entry cell, the link, and the cost from that cell on.
    pub(crate) fn links(&self) -> impl Iterator<Item = (IVec2, Link, f32)> {
        let between = self.best.iter().enumerate().take(self.best.len().saturating_sub(1)).skip(1);
        between.map(|(done, &node)| {
            let link = self.graph.links[node - 1];
            (self.graph.entries[node - 1].0.at.cell, link, link.cost + self.cost_from(done))
        })
    }

    /// The remaining cost from the exit of `best[done]`.
    fn cost_from(&self, done: usize) -> f32 {
        let cost = |&ends: &[usize; 2]| {
            self.graph.legs[self.graph.leg(ends)] + self.graph.entries[ends[1] - 1].1
        };
        self.best[done..].array_windows().map(cost).sum()
    }
}

fn sizes(profile_maps: &[&ProfileMap]) -> impl Iterator<Item = usize> {
    profile_maps.iter().map(|profile_map| profile_map.index.portals.len())
}
