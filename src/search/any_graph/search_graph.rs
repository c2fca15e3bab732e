use std::hash::Hash;

/// A problem for [`GraphSearch`](crate::GraphSearch): where one can go, what that costs, and where
/// to stop. Nodes are asked for as the search meets them, so there may be infinitely many.
///
/// ```
/// use bevy_gbfs_pathing::prelude::*;
///
/// /// Getting to a number by adding one or doubling.
/// struct CountTo(u64);
///
/// impl SearchGraph for CountTo {
///     type Node = u64;
///
///     fn successors(&self, &number: &u64, mut visit: impl FnMut(u64, f32)) {
///         visit(number + 1, 1.0);
///         visit(number * 2, 1.0);
///     }
///
///     fn heuristic(&self, &number: &u64) -> f32 {
///         if number > self.0 { f32::INFINITY } else { (self.0 / number).ilog2() as f32 }
///     }
///
///     fn is_goal(&self, &number: &u64) -> bool {
///         number == self.0
///     }
/// }
///
/// let path = GraphSearch::default().find_path(&CountTo(25), 1, Strategy::AStar)?;
/// assert_eq!(path.nodes(), [1, 2, 3, 6, 12, 24, 25]);
/// # Ok::<(), GraphError<u64>>(())
/// ```
pub trait SearchGraph {
    /// A place or a state. Equal nodes are the same node.
    type Node: Clone + Eq + Hash;

    /// Calls `visit` with each node that is one step from `node`, and the cost of that step.
    ///
    /// A cost must not be negative or NaN. An infinite one means that there is no such step. The
    /// order of the calls breaks ties, so keep it the same from run to run.
    fn successors(&self, node: &Self::Node, visit: impl FnMut(Self::Node, f32));

    /// An estimate of the cost from `node` to the nearest goal.
    ///
    /// The value must not be negative or NaN. Infinity means that no goal can be reached from there. If
    /// it never overestimates, A* is exact and the bounds of each [`Strategy`](crate::Strategy)
    /// hold. Zero will always do, but leaves the search blind.
    fn heuristic(&self, node: &Self::Node) -> f32;

    /// Whether a path may end at `node`.
    fn is_goal(&self, node: &Self::Node) -> bool;

    /// Promises that no step lowers the heuristic by more than the step costs, as is true of
    /// straight-line distance. No node is then expanded twice in one pass, which saves weighted A*
    /// work. If the promise is false, paths may cost more than their strategy allows.
    fn is_consistent(&self) -> bool {
        false
    }
}
