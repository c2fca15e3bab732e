use std::task::{Poll, ready};

use super::{Budget, Frontier, Graph, Node, frontier::NodeRecord, open_list::OpenList};

const EXPANSION_WORK: usize = 25;
/// A path that costs more than this share of another differs from it only by rounding.
const CLEARLY_CHEAPER: f32 = 1.0 - 1e-6;

/// Which node is expanded next: the one with the least weighted sum of its cost and its estimate.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Priority {
    cost: f32,
    estimate: f32,
}

impl Priority {
    pub(crate) const GREEDY: Self = Self { cost: 0.0, estimate: 1.0 };
    pub(crate) const DIJKSTRA: Self = Self { cost: 1.0, estimate: 0.0 };

    /// Weighted A*, whose path costs at most `weight` times the best.
    pub(crate) const fn weighted(weight: f32) -> Self {
        Self { cost: 1.0, estimate: weight }
    }

    #[inline]
    fn of(self, cost: f32, estimate: f32) -> f32 {
        self.cost * cost + self.estimate * estimate
    }
}

/// How a search ended.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    /// The goal is in this slot. [`Frontier::reached`] leads back from it to a start.
    Found(usize),
    /// No goal can be reached.
    Exhausted,
    /// The search reached its cost limit or its expansion limit.
    GaveUp,
}

/// A best-first search in progress. Its nodes are in the [`Frontier`] that it began on.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Search {
    order: Priority,
    lower_bound: f32,
    cost_limit: f32,
    expanded: u32,
    expansion_limit: u32,
    gave_up_at: usize,
}

impl Search {
    /// Begins a search from `starts`, each with the cost of getting there.
    pub(crate) fn begin<G: Graph>(
        graph: &G,
        frontier: &mut Frontier,
        order: Priority,
        starts: impl IntoIterator<Item = (Node, f32)>,
    ) -> Self {
        frontier.reset(graph.slots());
        let (stamp, records, mut open) = frontier.parts();
        let mut lower_bound = f32::INFINITY;
        for (node, cost) in starts {
            let (slot, estimate) = (G::slot(node), graph.estimate(node));
            if records[slot].stamp == stamp && records[slot].cost <= cost {
                continue;
            }
            records[slot] = NodeRecord { stamp, node, parent: slot as u32, cost, estimate };
            open.push(order.of(cost, estimate), slot);
            lower_bound = lower_bound.min(cost + estimate);
        }
        Self {
            order,
            lower_bound,
            cost_limit: f32::INFINITY,
            expanded: 0,
            expansion_limit: u32::MAX,
            gave_up_at: 0,
        }
    }

    /// No path costs less than this.
    pub(crate) fn lower_bound(&self) -> f32 {
        self.lower_bound
    }

    pub(crate) fn expanded(&self) -> u32 {
        self.expanded
    }

    /// Gives up at the first node that can't lead to a path within `cost`, or after `expansions`.
    pub(crate) fn limited_to(self, cost: f32, expansions: u32) -> Self {
        Self { cost_limit: cost, expansion_limit: expansions, ..self }
    }

    /// Continues a search that gave up, with another priority and no limits.
    pub(crate) fn resumed(self, frontier: &mut Frontier, order: Priority) -> Self {
        let (stamp, records, mut open) = frontier.parts();
        records[self.gave_up_at].stamp = stamp;
        open.push(0.0, self.gave_up_at);
        open.reorder(|slot| order.of(records[slot].cost, records[slot].estimate));
        Self { order, expanded: 0, ..self.limited_to(f32::INFINITY, u32::MAX) }
    }

    /// Expands nodes until the search ends or the budget does.
    pub(crate) fn advance<G: Graph>(
        &mut self,
        graph: &mut G,
        frontier: &mut Frontier,
        budget: &mut Budget,
    ) -> Poll<Outcome> {
        let (stamp, mut records, mut open) = frontier.parts();
        let closed = stamp + 1;
        let order = self.order;
        let reopens = !graph.is_consistent() && order.cost > 0.0;
        loop {
            ready!(budget.poll());
            budget.spend(EXPANSION_WORK);
            let Some(slot) = open.pop() else {
                return Poll::Ready(Outcome::Exhausted);
            };
            if std::mem::replace(&mut records[slot].stamp, closed) == closed {
                continue;
            }
            let NodeRecord { node, cost, estimate, .. } = records[slot];
            if cost + estimate > self.cost_limit || self.expanded >= self.expansion_limit {
                self.gave_up_at = slot;
                return Poll::Ready(Outcome::GaveUp);
            }
            if graph.is_goal(node) {
                return Poll::Ready(Outcome::Found(slot));
            }
            if G::GROWS && graph.slots() > records.len() {
                drop(open);
                frontier.grow(graph.slots());
                (_, records, open) = frontier.parts();
            }
            self.expanded += 1;
            let from = Expansion { order, stamp, reopens, slot, cost };
            let (mut edges, mut held, mut promising) = (0, [(0, 0.0); 8], 0_u32);
            graph.edges(
                node,
                #[inline(always)]
                |next, length| {
                    let record = &mut records[G::slot(next)];
                    if G::IS_GRID {
                        held[edges % 8] = (next, length);
                        let is_new = record.stamp | 1 != closed;
                        promising |= u32::from(is_new | (cost + length < record.cost)) << edges;
                    } else {
                        from.follow(graph, next, length, record, &mut open);
                    }
                    edges += 1;
                },
            );
            while promising != 0 {
                let (next, length) = held[promising.trailing_zeros() as usize % 8];
                from.follow(graph, next, length, &mut records[G::slot(next)], &mut open);
                promising &= promising - 1;
            }
            budget.spend(edges * graph.edge_work());
        }
    }
}

/// A node whose edges are being followed.
#[derive(Clone, Copy)]
struct Expansion {
    order: Priority,
    stamp: u32,
    reopens: bool,
    slot: usize,
    cost: f32,
}

impl Expansion {
    #[inline(always)]
    fn follow<G: Graph>(
        self,
        graph: &G,
        node: Node,
        length: f32,
        record: &mut NodeRecord,
        open: &mut OpenList,
    ) {
        let (Self { order, stamp, reopens, .. }, cost) = (self, self.cost + length);
        if record.stamp | 1 == stamp + 1 {
            let is_closed = record.stamp != stamp;
            if record.cost <= cost
                || is_closed && !(reopens && cost < CLEARLY_CHEAPER * record.cost)
            {
                return;
            }
        }
        let estimate = graph.estimate(node);
        *record = NodeRecord { stamp, node, parent: self.slot as u32, cost, estimate };
        let bias = if G::EDGE_COST_BIAS > 0.0 {
            (1.0 - order.cost) * G::EDGE_COST_BIAS * length
        } else {
            -0.0
        };
        open.push(order.cost * cost + bias + order.estimate * estimate, G::slot(node));
    }
}
