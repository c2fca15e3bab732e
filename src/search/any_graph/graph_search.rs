use std::{hash::Hash, task::Poll};

use super::{
    GraphError, GraphPath, SearchGraph,
    explored::{Explored, Explorer},
};
use crate::search::{Budget, Frontier, Guard, GuardedSearch, Node, Strategy};

const DEFAULT_MAX_EXPANSIONS: u32 = 500_000;

/// A search on any [`SearchGraph`] with nodes of type `N`, and the memory that it runs on.
///
/// Run it to its end with [`find_path`](Self::find_path), or a little at a time with
/// [`begin`](Self::begin) and [`advance`](Self::advance). Keep it for the next search: once it has
/// grown to fit, it allocates only the path.
#[derive(Debug, Clone)]
pub struct GraphSearch<N> {
    explored: Explored<N>,
    frontier: Frontier,
    guarded: GuardedSearch,
    max_expansions: u32,
    /// The goal or the error that the search ended with.
    end: Poll<Result<Node, GraphError<N>>>,
    /// The last node taken from the frontier, if the search ended there without expanding it.
    stopped_at: Option<Node>,
}

impl<N> Default for GraphSearch<N> {
    fn default() -> Self {
        Self {
            explored: Explored::default(),
            frontier: Frontier::default(),
            guarded: GuardedSearch::default(),
            max_expansions: DEFAULT_MAX_EXPANSIONS,
            end: Poll::Ready(Err(GraphError::NotBegun)),
            stopped_at: None,
        }
    }
}

impl<N: Clone + Eq + Hash> GraphSearch<N> {
    /// Lets each search expand this many nodes, and not 500,000. The cap is what ends a search of
    /// an infinite graph, and what bounds its memory.
    #[must_use]
    pub fn with_max_expansions(self, max_expansions: u32) -> Self {
        Self { max_expansions, ..self }
    }

    /// Finds a path from `start` to a goal.
    ///
    /// # Errors
    ///
    /// If there is none, the expansions run out, or a cost, an estimate or the weight is not valid.
    pub fn find_path(
        &mut self,
        graph: &impl SearchGraph<Node = N>,
        start: N,
        strategy: Strategy,
    ) -> Result<GraphPath<N>, GraphError<N>> {
        self.begin(graph, start, strategy);
        Budget::finish(|_| self.advance(graph, u32::MAX))
    }

    /// Forgets the last search, and begins one with `start` as its only open node.
    pub fn begin(&mut self, graph: &impl SearchGraph<Node = N>, start: N, strategy: Strategy) {
        self.explored.clear(strategy != Strategy::Dijkstra);
        let start = match strategy.invalid_weight() {
            Some(weight) => Err(GraphError::InvalidWeight(weight)),
            None => self.explored.meet(graph, start),
        };
        let starts = start.iter().flatten().map(|&start| (start, 0.0));
        let explorer = Explorer { graph, explored: &mut self.explored, error: None };
        let guard = Guard::within(self.max_expansions / 2);
        self.guarded.begin(&explorer, &mut self.frontier, strategy, starts, |_| guard);
        self.end = start.map_or_else(|error| Poll::Ready(Err(error)), |_| Poll::Pending);
        self.stopped_at = None;
    }

    /// Expands up to `expansions` more nodes of the graph that the search began on. If that graph
    /// has changed, begin again: what the search has seen of it is not read twice.
    ///
    /// Once it has ended, it is ready with what [`find_path`](Self::find_path) would give, at every
    /// call until the next search begins.
    pub fn advance(
        &mut self,
        graph: &impl SearchGraph<Node = N>,
        expansions: u32,
    ) -> Poll<Result<GraphPath<N>, GraphError<N>>> {
        let pause_at = u64::from(self.expanded()) + u64::from(expansions);
        while self.end.is_pending() && u64::from(self.expanded()) < pause_at {
            self.take_next_node(graph);
        }
        self.end.clone().map_ok(|goal| self.path_to(goal))
    }

    /// How many expansions the search has made so far, before and after any guard took over.
    pub fn expanded(&self) -> u32 {
        self.guarded.expanded()
    }

    /// Whether guarded greedy has given up. The expanded and open nodes then start afresh.
    pub fn guard_took_over(&self) -> bool {
        self.guarded.guard_took_over()
    }

    /// The expanded nodes, in the order that the search first met them.
    pub fn expanded_nodes(&self) -> impl Iterator<Item = &N> {
        let expanded = self.frontier.expanded().filter(|&node| Some(node) != self.stopped_at);
        expanded.map(|node| self.explored.node(node))
    }

    /// The nodes that wait to be expanded, in the order that the search first met them.
    pub fn open_nodes(&self) -> impl Iterator<Item = &N> {
        self.frontier.open().map(|node| self.explored.node(node))
    }

    fn take_next_node(&mut self, graph: &impl SearchGraph<Node = N>) {
        let error = (self.expanded() >= self.max_expansions)
            .then_some(GraphError::OutOfExpansions(self.max_expansions));
        let mut explorer = Explorer { graph, explored: &mut self.explored, error };
        let outcome = self.guarded.advance(&mut explorer, &mut self.frontier, &mut Budget::new(1));
        self.end = outcome.map(|slot| {
            self.stopped_at = slot.map(|slot| slot as Node);
            let node = self.stopped_at.ok_or(GraphError::NoPath)?;
            explorer.error.map_or(Ok(node), Err)
        });
    }

    fn path_to(&self, goal: Node) -> GraphPath<N> {
        let back = self.frontier.way_back(goal as usize).map(|slot| slot as Node);
        // The goal's recorded cost is too high if a cheaper path to an earlier node was found later.
        let steps = back.clone().skip(1).zip(back.clone());
        let cost =
            steps.fold(0.0, |sum, (from, to)| sum + f64::from(self.explored.step_cost(from, to)));
        let mut nodes = Vec::with_capacity(back.clone().count());
        nodes.extend(back.map(|node| self.explored.node(node).clone()));
        nodes.reverse();
        GraphPath {
            nodes,
            cost: cost as f32,
            expanded: self.expanded(),
            guard_took_over: self.guard_took_over(),
        }
    }
}
