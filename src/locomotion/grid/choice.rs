//! The steps that a tile-locked agent can take, and how much it wants each.

use bevy::math::{FloatOrd, IVec2};
use smallvec::SmallVec;

use crate::{
    map::{Cells, Lattice},
    path::Route,
};

/// How many tiles of its route an agent weighs a step against.
const LOOK_AHEAD: usize = 4;
/// Of steps that are as good, the one on the route is taken.
const OFF_ROUTE: f32 = 0.01;

/// The cost of a step, or of none.
#[inline]
fn cost(from: IVec2, to: IVec2, cells: &Cells) -> Option<f32> {
    if from == to { Some(0.0) } else { cells.can_step(from, to).then(|| cells.step_cost(from, to)) }
}

/// The next few tiles of a route.
pub(super) fn tiles_ahead(
    route: &Route,
    lattice: Lattice,
) -> impl DoubleEndedIterator<Item = IVec2> + ExactSizeIterator {
    route.corners().take(LOOK_AHEAD).map(move |corner| lattice.cell_at(corner))
}

/// Its own tile and its neighbours, each with what the way on from there would cost, cheapest first.
/// With no route, staying is best.
pub(super) fn choices(tile: IVec2, route: &Route, cells: &Cells) -> SmallVec<[(IVec2, f32); 9]> {
    let mut ahead = SmallVec::<[(IVec2, f32); LOOK_AHEAD + 1]>::new();
    ahead.push((tile, 0.0));
    for next in tiles_ahead(route, cells.lattice) {
        let (last, gained) = ahead[ahead.len() - 1];
        let Some(step) = cost(last, next, cells) else { break };
        ahead.push((next, gained + step));
    }
    let way_on = |choice: IVec2| {
        let rejoin = |&(at, gained): &(IVec2, f32)| {
            Some(cost(choice, at, cells)? - gained + if at == choice { 0.0 } else { OFF_ROUTE })
        };
        let way_on = if choice == tile {
            0.0
        } else {
            ahead.iter().filter_map(rejoin).fold(f32::INFINITY, f32::min)
        };
        (choice, way_on)
    };
    let mut choices: SmallVec<_> =
        [tile].into_iter().chain(cells.exits(tile)).map(way_on).collect();
    // Among those that gain ground, the step itself counts, or a diagonal one would always win.
    let key = |&(choice, way_on): &(IVec2, f32)| {
        if way_on < -2.0 * OFF_ROUTE {
            (0, FloatOrd(way_on + cost(tile, choice, cells).unwrap_or(0.0)))
        } else {
            (1, FloatOrd(way_on.abs()))
        }
    };
    choices.sort_by_key(key);
    choices
}
