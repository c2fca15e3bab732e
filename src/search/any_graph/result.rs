use thiserror::Error;

/// A path through a [`SearchGraph`](crate::SearchGraph), and what it took to find.
#[derive(Debug, Clone, PartialEq)]
pub struct GraphPath<N> {
    pub(super) nodes: Vec<N>,
    pub(super) cost: f32,
    pub(super) expanded: u32,
    pub(super) guard_took_over: bool,
}

impl<N> GraphPath<N> {
    /// The start, each node on the way, and the goal. A start that is a goal is the only node.
    pub fn nodes(&self) -> &[N] {
        &self.nodes
    }

    /// The sum of the costs of its steps.
    pub fn cost(&self) -> f32 {
        self.cost
    }

    /// How many times the search expanded a node. The goal is not expanded.
    pub fn expanded(&self) -> u32 {
        self.expanded
    }

    /// Whether guarded greedy gave up, so that this is the path of weighted A*.
    pub fn guard_took_over(&self) -> bool {
        self.guard_took_over
    }
}

/// Why a [`GraphSearch`](crate::GraphSearch) gives no path.
#[derive(Debug, Clone, PartialEq, Error)]
#[non_exhaustive]
pub enum GraphError<N> {
    /// No goal can be reached from the start.
    #[error("no way leads from the start to a goal")]
    NoPath,
    /// The search expanded this many nodes, which is all that it may.
    #[error("no goal was found in {0} expansions; `GraphSearch::with_max_expansions` allows more")]
    OutOfExpansions(u32),
    /// A step's cost is negative or NaN.
    #[error("a cost must not be negative or NaN, but from {from:?} to {to:?} it is {cost}")]
    InvalidCost {
        /// Where the step begins.
        from: N,
        /// Where the step ends.
        to: N,
        /// What the graph gave.
        cost: f32,
    },
    /// The heuristic is negative or NaN.
    #[error("a heuristic must not be negative or NaN, but at {node:?} it is {estimate}")]
    InvalidEstimate {
        /// The node that the heuristic was asked about.
        node: N,
        /// What the graph gave.
        estimate: f32,
    },
    /// The weight of [`Strategy::WeightedAStar`](crate::Strategy) is negative, infinite or NaN.
    #[error("a weight must be finite and not negative, but is {0}")]
    InvalidWeight(f32),
    /// The search was advanced before any was begun.
    #[error("no search was begun; call `GraphSearch::begin` first")]
    NotBegun,
}
