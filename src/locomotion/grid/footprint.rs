//! The tiles that a step uses. An agent no wider than a tile enters one and leaves one.

use bevy::math::IVec2;

use crate::map::{Lattice, Shape};

/// The tiles that a body needs on `to` and on its way there, and does not cover on `from`.
#[inline]
pub(super) fn entered(
    lattice: Lattice,
    from: IVec2,
    to: IVec2,
) -> impl Iterator<Item = IVec2> + Clone {
    // Small bodies only must not cross each other's diagonals. Wide ones would clip their corners.
    let sweeps =
        lattice.is_wide() && lattice.shape() == Shape::Square && from.manhattan_distance(to) == 2;
    let cells =
        [to, from.with_x(to.x), from.with_y(to.y)].into_iter().take(if sweeps { 3 } else { 1 });
    let tiles = cells.flat_map(move |cell| lattice.footprint(cell));
    tiles.filter(move |&tile| from == to || !lattice.covers(from, tile))
}

/// The tiles that it uses during a step, and no longer covers after it.
#[inline]
pub(super) fn left(lattice: Lattice, from: IVec2, to: IVec2) -> impl Iterator<Item = IVec2> {
    entered(lattice, to, from)
}
