/// A node of a [`Graph`].
pub(crate) type Node = u32;

/// A search problem: where one can go, what that costs, and where to stop.
pub(crate) trait Graph {
    /// What one edge costs to look at, in [`Budget`](super::Budget) units.
    const EDGE_WORK: usize;

    /// Whether [`is_goal`](Self::is_goal) may add slots, for the successors of its node.
    const GROWS: bool = false;

    /// Whether no node has over eight edges, and most edges lead to known nodes. The search then
    /// filters the edges without branching before it follows any.
    const IS_GRID: bool = false;

    /// The share of an edge's cost that greedy adds to the estimate at its end. Where edges differ
    /// much in length, the longest would otherwise win even if it leads partly the wrong way.
    const EDGE_COST_BIAS: f32 = 0.0;

    /// [`EDGE_WORK`](Self::EDGE_WORK), unless that depends on the search.
    #[inline]
    fn edge_work(&self) -> usize {
        Self::EDGE_WORK
    }

    /// One more than the highest slot.
    fn slots(&self) -> usize;

    /// Where the search keeps its record of `node`. Nodes that share a slot are one place entered
    /// in different ways, and only the cheapest way is expanded.
    #[inline]
    fn slot(node: Node) -> usize {
        node as usize
    }

    /// Calls `visit` with each successor of `node` and the cost of the step, which is not negative.
    fn edges(&self, node: Node, visit: impl FnMut(Node, f32));

    /// The heuristic `h`: a lower bound on the cost from `node` to a goal, and not negative.
    fn estimate(&self, node: Node) -> f32;

    /// Whether no step lowers the estimate by more than the step costs. Otherwise a node can be
    /// expanded before its cheapest path is known, and A* has to expand it again.
    #[inline]
    fn is_consistent(&self) -> bool {
        true
    }

    /// Called for each node as it leaves the frontier. `true` ends the search there.
    fn is_goal(&mut self, node: Node) -> bool;
}
