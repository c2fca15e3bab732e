//! Looking down corridors one tile wide, where agents can't pass each other.

use bevy::math::IVec2;

use crate::{agent::Agent, map::Cells, path::Route};

const LONGEST: usize = 256;

/// Whether a walk from `from` into `to`, and on, comes to a fork within `steps` more.
pub(super) fn forks(
    mut from: IVec2,
    mut to: IVec2,
    steps: usize,
    is_room: impl Fn(IVec2) -> bool,
    cells: &Cells,
) -> bool {
    for _ in 0..=steps.min(LONGEST) {
        let mut exits =
            cells.exits(to).filter(move |&exit| exit != from).filter(|&exit| is_room(exit));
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

/// How deep `agent` would stand in the way of `other` if it were on `cell`, in quarters of a tile.
pub(super) fn intrusion(agent: &Agent, cell: IVec2, other: &Agent) -> u32 {
    let (place, cores) =
        (agent.lattice().centre(cell), agent.lattice().core() + other.lattice().core());
    let ahead = other.route.corners().take(4 + (2.0 * cores) as usize);
    let gap = ahead.map(|corner| corner.distance(place)).fold(f32::INFINITY, f32::min);
    (4.0 * (1.1 + cores - gap)) as u32
}
