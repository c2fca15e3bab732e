use bevy::{
    math::{IVec2, Vec2},
    reflect::Reflect,
};

use super::{Cells, Lattice, Neighbours};

/// More than any path costs, but small enough that arithmetic stays finite.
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

/// The function in [`Heuristic::Custom`]. A saved game can't hold it, and loads the straight line.
#[derive(Debug, Clone, Copy, PartialEq, Reflect)]
#[reflect(Debug, Clone, PartialEq)]
pub struct CustomHeuristic {
    #[reflect(skip_serializing)]
    estimate: Function,
}

#[derive(Debug, Clone, Copy, Reflect)]
#[reflect(opaque, Debug, Clone, PartialEq)]
struct Function(fn(Vec2, Vec2) -> f32);

impl CustomHeuristic {
    #[cold]
    fn evaluate(self, from: IVec2, goal: IVec2, lattice: &Lattice) -> f32 {
        let estimate = self.estimate.0(lattice.centre(from), lattice.centre(goal));
        if estimate > 0.0 { estimate.min(LARGEST_ESTIMATE) } else { 0.0 }
    }
}

impl Default for Function {
    fn default() -> Self {
        Self(Vec2::distance)
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::fn_addr_eq(self.0, other.0)
    }
}

impl Heuristic {
    /// Estimates by `estimate(from, goal)`, of two centres in tile coordinates: see
    /// [`NavMap::centre`](super::NavMap::centre). An estimate that is negative or NaN counts as zero.
    pub const fn custom(estimate: fn(Vec2, Vec2) -> f32) -> Self {
        Self::Custom(CustomHeuristic { estimate: Function(estimate) })
    }

    pub(crate) fn tightest_for(neighbours: Neighbours) -> Self {
        match neighbours {
            Neighbours::Four => Self::Manhattan,
            Neighbours::Eight | Neighbours::EightCuttingCorners => Self::Octile,
            Neighbours::Six => Self::Hex,
        }
    }
}

/// A [`Heuristic`], prepared for one profile map. The default estimates zero.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Estimator {
    /// The cost of each tile along the longer axis, and along the shorter axis.
    weights: (f32, f32),
    /// A heuristic that is not a weighted sum of the two axes.
    other: Option<Heuristic>,
}

impl Estimator {
    /// `diagonal` is the length of a diagonal step.
    pub(crate) fn new(heuristic: Heuristic, diagonal: f32, cells: &Cells) -> Self {
        let (slant, other) = match heuristic {
            Heuristic::Manhattan => (1.0, None),
            Heuristic::Octile => (diagonal - 1.0, None),
            Heuristic::Chebyshev => (0.0, None),
            other => (0.0, Some(other)),
        };
        Self { weights: (cells.lowest_cost(), slant * cells.lowest_cost()), other }
    }

    pub(crate) fn is_custom(&self) -> bool {
        matches!(self.other, Some(Heuristic::Custom(_)))
    }

    pub(crate) fn is_sum(&self) -> bool {
        self.other.is_none()
    }

    #[inline(always)]
    pub(crate) fn sum(&self, span: IVec2) -> f32 {
        let (span, (long, short)) = (span.as_vec2().abs(), self.weights);
        let (x, y) = (span.x, span.y);
        long * (if x > y { x } else { y }) + short * (if x < y { x } else { y })
    }

    #[inline(always)]
    pub(crate) fn between(&self, from: IVec2, goal: IVec2, lattice: &Lattice) -> f32 {
        let (span, (long, _)) = (goal - from, self.weights);
        match self.other {
            None => self.sum(span),
            Some(Heuristic::Hex) => {
                long * span.extend(span.element_sum()).abs().max_element() as f32
            }
            Some(Heuristic::Custom(custom)) => custom.evaluate(from, goal, lattice),
            Some(_) => long * lattice.shape().centre(span).length(),
        }
    }
}
