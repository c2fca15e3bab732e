//! Looking down corridors one tile wide, where agents can't pass each other.

use bevy::math::IVec2;

use super::{Neighbours, choice::tiles_ahead};
use crate::{map::Cells, route::Route};

const LONGEST: usize = 256;

/// Whether a walk from `from` into `to`, and on, comes to a fork within `steps` more.
pub(super) fn forks(
    mut from: IVec2,
    mut to: IVec2,
    steps: usize,
    neighbours: Neighbours,
    cells: &Cells,
) -> bool {
    for _ in 0..=steps.min(LONGEST) {
        let mut exits = neighbours.of(to, cells).filter(move |&exit| exit != from);
        match (exits.next(), exits.next()) {
            (Some(exit), None) => (from, to) = (to, exit),
            (exit, _) => return exit.is_some(),
        }
    }
    false
}

/// Whether an agent on the route `ahead` will stop on the route `behind`, short of its end.
pub(super) fn will_plug(ahead: &Route, behind: &Route) -> bool {
    let (own, other) = (ahead.corners_from_end(), behind.corners_from_end());
    own.len() < other.len().min(LONGEST)
        && other[1..].iter().rev().take(own.len() + 2).any(|&tile| own.first() == Some(&tile))
}

pub(super) fn is_soon_on(route: &Route, tile: IVec2) -> bool {
    tiles_ahead(route).any(|ahead| ahead == tile)
}
