//! The steps that a tile-locked agent can take, and how much it wants each.

use bevy::{
    math::{IVec2, Vec2},
    reflect::Reflect,
};
use smallvec::SmallVec;

use crate::{
    map::{Cells, STEPS, tile_at},
    route::Route,
};

/// How many tiles of its route an agent weighs a step against.
const LOOK_AHEAD: usize = 4;
/// Of steps that are as good, the one on the route is taken.
const OFF_ROUTE: f32 = 0.01;

/// The tiles that a tile-locked agent can step to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Reflect)]
#[reflect(Debug, Clone, PartialEq, Hash)]
pub enum Neighbours {
    /// Those that share an edge.
    Four,
    /// Diagonal ones too, where both tiles beside the step are floor.
    Eight,
    /// Diagonal ones too, where either tile beside the step is floor.
    EightCuttingCorners,
}

impl Neighbours {
    /// A little more than the longest step.
    pub(crate) fn reach(self) -> f32 {
        if self == Self::Four { 1.01 } else { 1.42 }
    }

    pub(super) fn allows(self, from: IVec2, to: IVec2, cells: &Cells) -> bool {
        let sides = || [from.with_x(to.x), from.with_y(to.y)].map(|side| cells.is_floor(side));
        cells.is_floor(to)
            && match (self, from.chebyshev_distance(to), from.manhattan_distance(to)) {
                (_, 1, 1) => true,
                (Self::Eight, 1, _) => sides() == [true; 2],
                (Self::EightCuttingCorners, 1, _) => sides() != [false; 2],
                _ => false,
            }
    }

    pub(super) fn of(self, tile: IVec2, cells: &Cells) -> impl Iterator<Item = IVec2> {
        STEPS
            .into_iter()
            .map(move |step| tile + step)
            .filter(move |&to| self.allows(tile, to, cells))
    }

    /// The cost of a step, or of none.
    fn cost(self, from: IVec2, to: IVec2, cells: &Cells) -> Option<f32> {
        (from == to || self.allows(from, to, cells))
            .then(|| cells.cost_along(from.as_vec2(), to.as_vec2()))
    }
}

/// The next few tiles of a route.
pub(super) fn tiles_ahead(
    route: &Route,
) -> impl DoubleEndedIterator<Item = IVec2> + ExactSizeIterator {
    route.corners().take(LOOK_AHEAD).map(tile_at)
}

/// Its own tile and its neighbours, each with what the way on from there would cost, cheapest first.
/// With no route, staying is best.
pub(super) fn choices(
    tile: IVec2,
    neighbours: Neighbours,
    route: &Route,
    cells: &Cells,
) -> SmallVec<[(IVec2, f32); 9]> {
    let mut ahead = SmallVec::<[(IVec2, f32); LOOK_AHEAD + 1]>::new();
    ahead.push((tile, 0.0));
    for next in tiles_ahead(route) {
        let (last, gained) = ahead[ahead.len() - 1];
        let Some(step) = neighbours.cost(last, next, cells) else { break };
        ahead.push((next, gained + step));
    }
    let way_on = |choice: IVec2| {
        let rejoin = |&(at, gained): &(IVec2, f32)| {
            Some(
                neighbours.cost(choice, at, cells)? - gained
                    + if at == choice { 0.0 } else { OFF_ROUTE },
            )
        };
        let way_on = if choice == tile {
            0.0
        } else {
            ahead.iter().filter_map(rejoin).fold(f32::INFINITY, f32::min)
        };
        (choice, way_on)
    };
    let mut choices: SmallVec<_> =
        [tile].into_iter().chain(neighbours.of(tile, cells)).map(way_on).collect();
    // Among those that gain ground, the step itself counts, or a diagonal one would always win.
    let key = |&(choice, way_on): &(IVec2, f32)| {
        if way_on < -2.0 * OFF_ROUTE {
            (0, way_on + neighbours.cost(tile, choice, cells).unwrap_or(0.0))
        } else {
            (1, way_on.abs())
        }
    };
    choices.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
    choices
}

/// The tiles along a path from `start`, without that one. The path has room for a body a tile wide.
pub(in crate::agent) fn tiles_along(
    start: IVec2,
    corners: &[Vec2],
    neighbours: Neighbours,
) -> impl Iterator<Item = Vec2> {
    let ends = corners.iter().map(|&corner| tile_at(corner));
    let legs = [start].into_iter().chain(ends.clone()).zip(ends);
    legs.flat_map(move |(from, to)| {
        let (span, sign) = ((to - from).abs(), (to - from).signum());
        let is_four = neighbours == Neighbours::Four;
        let steps = if is_four { span.element_sum() } else { span.max_element() };
        (1..=steps).map(move |step| {
            let share = |length: i32| {
                ((2 * i64::from(length) * i64::from(step) + i64::from(steps))
                    / (2 * i64::from(steps))) as i32
            };
            let y = if is_four { step - share(span.x) } else { share(span.y) };
            (from + sign * IVec2::new(share(span.x), y)).as_vec2()
        })
    })
}
