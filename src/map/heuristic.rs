use bevy::{
    math::{IVec2, Vec2},
    reflect::Reflect,
};

use super::{Cells, Neighbours};

/// No path costs as much, and arithmetic on it stays finite.
const LARGEST_ESTIMATE: f32 = 1e20;

/// How a search on tiles estimates the cost from a tile to its goal.
///
/// A* is exact only with an estimate that is admissible: never more than the true cost. The built-in
/// ones are multiplied by the map's lowest cost, so tile costs never spoil that. If none is chosen,
/// the search takes the tightest that is admissible: `Manhattan` for four neighbours, `Octile` for
/// eight, and `Hex` on hexagons.
#[derive(Debug, Clone, Copy, PartialEq, Reflect)]
#[reflect(Debug, Clone, PartialEq)]
pub enum Heuristic {
    /// The columns plus the rows. Admissible only with four neighbours.
    Manhattan,
    /// The straight line. Always admissible.
    Euclidean,
    /// The columns or the rows, whichever are more. Always admissible.
    Chebyshev,
    /// Straight steps of 1 and diagonal ones of √2. Admissible except on hexagons.
    Octile,
    /// Steps between hexagons. Admissible except with eight neighbours.
    Hex,
    /// The game's own: see [`Heuristic::custom`].
    Custom(CustomHeuristic),
}

/// The function in [`Heuristic::Custom`], which reflection can copy but not look into.
#[derive(Debug, Clone, Copy, Reflect)]
#[reflect(opaque, Debug, Clone, PartialEq)]
pub struct CustomHeuristic(fn(Vec2, Vec2) -> f32);

impl PartialEq for CustomHeuristic {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::fn_addr_eq(self.0, other.0)
    }
}

impl Heuristic {
    /// Estimates by `estimate(from, goal)`, of two centres in tile coordinates: see
    /// [`NavMap::centre`](super::NavMap::centre). An estimate that is negative or NaN counts as zero.
    pub const fn custom(estimate: fn(Vec2, Vec2) -> f32) -> Self {
        Self::Custom(CustomHeuristic(estimate))
    }

    pub(crate) fn tightest_for(neighbours: Neighbours) -> Self {
        match neighbours {
            Neighbours::Four => Self::Manhattan,
            Neighbours::Eight | Neighbours::EightCuttingCorners => Self::Octile,
            Neighbours::Six => Self::Hex,
        }
    }

    /// `diagonal` is the length of a diagonal step.
    #[inline(always)]
    pub(crate) fn between(self, from: IVec2, goal: IVec2, diagonal: f32, cells: &Cells) -> f32 {
        let (span, lattice) = (goal - from, &cells.lattice);
        let (x, y) = (span.x.abs(), span.y.abs());
        let length = match self {
            Self::Manhattan => (x + y) as f32,
            Self::Euclidean => lattice.shape().centre(span).length(),
            Self::Chebyshev => x.max(y) as f32,
            Self::Octile => x.max(y) as f32 + (diagonal - 1.0) * x.min(y) as f32,
            Self::Hex => x.max(y).max(span.element_sum().abs()) as f32,
            Self::Custom(CustomHeuristic(estimate)) => {
                let estimate = estimate(lattice.centre(from), lattice.centre(goal));
                return if estimate > 0.0 { estimate.min(LARGEST_ESTIMATE) } else { 0.0 };
            }
        };
        length * cells.lowest_cost()
    }
}
