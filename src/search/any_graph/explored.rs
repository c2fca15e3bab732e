//! The part of a [`SearchGraph`] that a search has met, numbered so that the loop can run on it.

use std::{hash::Hash, ops::Range};

use bevy::platform::{
    collections::{HashTable, hash_table::Entry},
    hash::fixed_hash_one,
};

use super::{GraphError, SearchGraph};
use crate::search::{Graph, Node};

#[derive(Debug, Clone)]
struct Known<N> {
    node: N,
    estimate: f32,
    /// The node's range in `Explored::steps`, once it has been expanded.
    steps: Option<Range<usize>>,
}

/// Nodes are numbered in the order that they are met, so that no tie depends on a hash.
#[derive(Debug, Clone)]
pub(super) struct Explored<N> {
    known: Vec<Known<N>>,
    numbers: HashTable<Node>,
    steps: Vec<(Node, f32)>,
    uses_heuristic: bool,
}

impl<N> Default for Explored<N> {
    fn default() -> Self {
        Self {
            known: Vec::new(),
            numbers: HashTable::new(),
            steps: Vec::new(),
            uses_heuristic: true,
        }
    }
}

impl<N: Clone + Eq + Hash> Explored<N> {
    pub(super) fn clear(&mut self, uses_heuristic: bool) {
        self.known.clear();
        self.numbers.clear();
        self.steps.clear();
        self.uses_heuristic = uses_heuristic;
    }

    pub(super) fn node(&self, number: Node) -> &N {
        &self.known[number as usize].node
    }

    /// The cost of the cheapest step between two nodes.
    pub(super) fn step_cost(&self, from: Node, to: Node) -> f32 {
        let steps = self.steps_from(from).iter().filter(|&&(next, _)| next == to);
        steps.map(|&(_, cost)| cost).fold(f32::INFINITY, f32::min)
    }

    /// The number of `node`, unless the heuristic says that it leads to no goal.
    pub(super) fn meet(
        &mut self,
        graph: &impl SearchGraph<Node = N>,
        node: N,
    ) -> Result<Option<Node>, GraphError<N>> {
        let known = |&number: &Node| &self.known[number as usize].node;
        let entry = self.numbers.entry(
            fixed_hash_one(&node),
            |number| *known(number) == node,
            |number| fixed_hash_one(known(number)),
        );
        let vacancy = match entry {
            Entry::Occupied(number) => return Ok(Some(*number.get())),
            Entry::Vacant(vacancy) => vacancy,
        };
        let estimate = if self.uses_heuristic { graph.heuristic(&node) } else { 0.0 };
        if !is_valid(estimate) {
            return Err(GraphError::InvalidEstimate { node, estimate });
        }
        Ok(estimate.is_finite().then(|| {
            let number = self.known.len() as Node;
            vacancy.insert(number);
            self.known.push(Known { node, estimate, steps: None });
            number
        }))
    }

    /// Meets the successors of a node, unless that was done before.
    fn explore(
        &mut self,
        graph: &impl SearchGraph<Node = N>,
        number: Node,
    ) -> Result<(), GraphError<N>> {
        if self.known[number as usize].steps.is_some() {
            return Ok(());
        }
        let (from, first) = (self.node(number).clone(), self.steps.len());
        let mut result = Ok(());
        graph.successors(&from, |to, cost| {
            if result.is_err() || cost == f32::INFINITY {
                return;
            }
            result = if is_valid(cost) {
                self.meet(graph, to).map(|to| self.steps.extend(to.map(|to| (to, cost))))
            } else {
                Err(GraphError::InvalidCost { from: from.clone(), to, cost })
            };
        });
        self.known[number as usize].steps = Some(first..self.steps.len());
        result
    }

    fn steps_from(&self, number: Node) -> &[(Node, f32)] {
        &self.steps[self.known[number as usize].steps.clone().unwrap_or_default()]
    }
}

/// Neither negative nor NaN.
fn is_valid(cost: f32) -> bool {
    cost >= 0.0
}

/// What the loop sees of a [`SearchGraph`]. An error ends the search as a goal would.
pub(super) struct Explorer<'a, G: SearchGraph> {
    pub(super) graph: &'a G,
    pub(super) explored: &'a mut Explored<G::Node>,
    /// If set in advance, the search may still end at a goal, but expands nothing.
    pub(super) error: Option<GraphError<G::Node>>,
}

impl<G: SearchGraph> Graph for Explorer<'_, G> {
    const EDGE_WORK: usize = 0;
    const GROWS: bool = true;

    fn slots(&self) -> usize {
        self.explored.known.len()
    }

    fn edges(&self, node: Node, mut visit: impl FnMut(Node, f32)) {
        self.explored.steps_from(node).iter().for_each(|&(next, cost)| visit(next, cost));
    }

    fn estimate(&self, node: Node) -> f32 {
        self.explored.known[node as usize].estimate
    }

    fn is_consistent(&self) -> bool {
        self.graph.is_consistent()
    }

    fn is_goal(&mut self, node: Node) -> bool {
        if self.graph.is_goal(self.explored.node(node)) {
            self.error = None;
            return true;
        }
        self.error = self.error.take().or_else(|| self.explored.explore(self.graph, node).err());
        self.error.is_some()
    }
}
