use bevy::{
    math::IVec2,
    platform::collections::{HashMap, HashSet},
};

use super::{
    footprint,
    users::{Use, Users},
};
use crate::{
    agent::AgentId,
    crowd::Groups,
    locomotion::Obstacle,
    map::{Lattice, Shape},
};

/// One for each avoidance group, and one for agents in none, in which nothing is ever reserved.
pub(super) const LAYERS: usize = 17;

/// Who uses which tile, in one layer.
#[derive(Debug, Default)]
pub(super) struct Reservations {
    pub(super) users: Users,
    obstructed: HashSet<IVec2>,
    /// The tiles that wide agents are pushing others off, in this round. A wide agent needs several
    /// at once, and would never get them if others could take each as it came free.
    pub(super) wanted: HashMap<IVec2, usize>,
}

impl Reservations {
    /// The agent that stands on `tile`, or is stepping on to it.
    pub(super) fn holder(&self, tile: IVec2) -> Option<usize> {
        self.users.get(tile, Use::Holds)
    }

    /// The agent that is stepping off `tile`.
    pub(super) fn leaver(&self, tile: IVec2) -> Option<usize> {
        self.users.get(tile, Use::Leaves)
    }

    pub(super) fn is_obstructed(&self, tile: IVec2) -> bool {
        self.obstructed.contains(&tile)
    }

    /// Whether someone is on the diagonal that crosses this step.
    pub(super) fn is_crossed(&self, from: IVec2, to: IVec2) -> bool {
        let is_used = |from, to| self.leaver(from).is_some_and(|id| self.holder(to) == Some(id));
        let (one, other) = (from.with_x(to.x), from.with_y(to.y));
        from.manhattan_distance(to) == 2 && (is_used(one, other) || is_used(other, one))
    }

    /// Starts a step. Whoever held the tiles ahead has started one of its own.
    pub(super) fn take(
        &mut self,
        id: AgentId,
        from: Option<IVec2>,
        to: IVec2,
        groups: Groups,
        lattice: Lattice,
    ) {
        if groups.member_of == 0 {
            return;
        }
        if let Some(from) = from {
            footprint::left(lattice, from, to).for_each(|tile| {
                self.users.clear(tile, id);
                self.users.set(tile, Use::Leaves, id);
            });
        }
        lattice.footprint(to).for_each(|tile| self.users.set(tile, Use::Holds, id));
    }

    /// Frees all the tiles of an agent that is on `to`, or is stepping there.
    pub(super) fn release_all(
        &mut self,
        id: AgentId,
        from: Option<IVec2>,
        to: IVec2,
        lattice: Lattice,
    ) {
        self.release(id, lattice.footprint(to));
        if let Some(from) = from {
            self.release(id, footprint::left(lattice, from, to));
        }
    }

    pub(super) fn release(&mut self, id: AgentId, tiles: impl Iterator<Item = IVec2>) {
        tiles.for_each(|tile| self.users.clear(tile, id));
    }

    /// An obstacle blocks its own tile, those whose middle it covers, and the one that it is heading for.
    pub(super) fn set_obstacles(&mut self, obstacles: &[Obstacle], layer: usize, shape: Shape) {
        self.obstructed.clear();
        self.obstructed.reserve(8 * obstacles.len());
        for obstacle in obstacles
            .iter()
            .filter(|obstacle| u32::from(obstacle.groups.member_of) >> layer & 1 == 1)
        {
            self.obstructed.extend(
                Lattice::plain(shape).cells_under(obstacle.position, obstacle.radius - 0.5),
            );
            self.obstructed.insert(
                shape.tile_at(obstacle.position + 0.49 * obstacle.velocity.normalize_or_zero()),
            );
        }
    }
}
