//! A search by any [`Strategy`], with the guard that takes over from greedy.

use std::task::{Poll, ready};

use super::{Budget, Frontier, Graph, Node, Outcome, Priority, Search, Strategy};

/// When guarded greedy gives up, and what runs then.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Guard {
    /// Greedy's path is kept only if it costs at most this times the lower bound.
    pub(crate) ratio: f32,
    /// Greedy gives up after this many expansions.
    pub(crate) expansions: u32,
    /// The weight of the weighted A* that takes over when greedy gives up.
    pub(crate) weight: f32,
    /// Whether A* continues from where greedy gave up. That is faster than starting over, but the
    /// weight then no longer bounds the path's cost.
    pub(crate) keeps_work: bool,
}

impl Guard {
    /// The usual ratio and weight.
    pub(crate) const fn within(expansions: u32) -> Self {
        Self { ratio: 1.15, expansions, weight: 1.25, keeps_work: false }
    }
}

/// A search in progress, whose nodes are in the [`Frontier`] that it began on. It does not allocate
/// when it is reused.
#[derive(Debug, Clone, Default)]
pub(crate) struct GuardedSearch {
    starts: Vec<(Node, f32)>,
    search: Search,
    order_of_guard: Priority,
    keeps_work: bool,
    /// How many nodes greedy had expanded when it gave up, if it has.
    given_up_after: Option<u32>,
}

impl GuardedSearch {
    /// Begins a search from `starts`, each with the cost of getting there. The strategy's weight is
    /// valid. Only guarded greedy calls `guard`, with the least that a path could cost.
    pub(crate) fn begin<G: Graph>(
        &mut self,
        graph: &G,
        frontier: &mut Frontier,
        strategy: Strategy,
        starts: impl IntoIterator<Item = (Node, f32)>,
        guard: impl FnOnce(f32) -> Guard,
    ) {
        self.starts.clear();
        self.starts.extend(starts);
        self.given_up_after = None;
        self.start_over(graph, frontier, strategy.first_order());
        if strategy == Strategy::GuardedGreedy {
            let lower_bound = self.search.lower_bound();
            let Guard { ratio, expansions, weight, keeps_work } = guard(lower_bound);
            self.search = self.search.limited_to(ratio * lower_bound, expansions);
            (self.order_of_guard, self.keeps_work) = (Priority::weighted(weight), keeps_work);
        }
    }

    /// Ready with the slot of the goal, or with `None` if no goal can be reached.
    pub(crate) fn advance<G: Graph>(
        &mut self,
        graph: &mut G,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Poll<Option<usize>> {
        loop {
            match ready!(self.search.advance(graph, frontier, budget)) {
                Outcome::Found(slot) => return Poll::Ready(Some(slot)),
                Outcome::Exhausted => return Poll::Ready(None),
                Outcome::GaveUp => {
                    self.given_up_after = Some(self.expanded());
                    if self.keeps_work {
                        self.search = self.search.resumed(frontier, self.order_of_guard);
                    } else {
                        self.start_over(graph, frontier, self.order_of_guard);
                    }
                }
            }
        }
    }

    /// The expansions so far, by greedy and its guard together.
    pub(crate) fn expanded(&self) -> u32 {
        self.search.expanded().saturating_add(self.given_up_after.unwrap_or(0))
    }

    /// No path costs less than this.
    pub(crate) fn lower_bound(&self) -> f32 {
        self.search.lower_bound()
    }

    pub(crate) fn guard_took_over(&self) -> bool {
        self.given_up_after.is_some()
    }

    fn start_over<G: Graph>(&mut self, graph: &G, frontier: &mut Frontier, order: Priority) {
        self.search = Search::begin(graph, frontier, order, self.starts.iter().copied());
    }
}
