use bevy::reflect::{Reflect, std_traits::ReflectDefault};

use super::Priority;

/// How a search trades its time against the cost of its path.
///
/// The bounds on cost hold if the heuristic never overestimates.
#[derive(Debug, Clone, Copy, Default, PartialEq, Reflect)]
#[reflect(Default)]
pub enum Strategy {
    /// Greedy, for as long as its path is provably near the cheapest. Otherwise the guard takes
    /// over, and searches as weighted A*.
    #[default]
    GuardedGreedy,
    /// Expands whichever node looks nearest the goal. Its path may cost any amount too much.
    Greedy,
    /// A* with the heuristic multiplied by this weight, which must be finite and not negative.
    /// Above 1, the path costs at most that many times the cheapest.
    WeightedAStar(f32),
    /// Finds the cheapest path.
    AStar,
    /// Finds the cheapest path whatever the heuristic, by spreading evenly from the start.
    Dijkstra,
}

impl Strategy {
    /// The weight, if it is one that no search can run with.
    pub(crate) fn invalid_weight(self) -> Option<f32> {
        match self {
            Self::WeightedAStar(weight) if !(0.0..f32::INFINITY).contains(&weight) => Some(weight),
            _ => None,
        }
    }

    pub(super) fn first_order(self) -> Priority {
        match self {
            Self::GuardedGreedy | Self::Greedy => Priority::GREEDY,
            Self::WeightedAStar(weight) => Priority::weighted(weight),
            Self::AStar => Priority::weighted(1.0),
            Self::Dijkstra => Priority::DIJKSTRA,
        }
    }
}
