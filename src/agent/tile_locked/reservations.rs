use bevy::{
    math::IVec2,
    platform::collections::{HashMap, HashSet},
};

use crate::{
    agent::Obstacle,
    crowd::Groups,
    map::{tile_at, tiles_under},
};

/// Who uses which tile.
#[derive(Debug, Default)]
pub(super) struct Reservations {
    /// The agent that stands on each tile, or is stepping on to it.
    holders: HashMap<IVec2, usize>,
    /// The agent that is stepping off each tile.
    leavers: HashMap<IVec2, usize>,
    obstructed: HashSet<IVec2>,
}

impl Reservations {
    pub(super) fn holder(&self, tile: IVec2) -> Option<usize> {
        self.holders.get(&tile).copied()
    }

    pub(super) fn leaver(&self, tile: IVec2) -> Option<usize> {
        self.leavers.get(&tile).copied()
    }

    pub(super) fn is_obstructed(&self, tile: IVec2) -> bool {
        self.obstructed.contains(&tile)
    }

    /// Whether someone is on the diagonal that crosses this step.
    pub(super) fn is_crossed(&self, from: IVec2, to: IVec2) -> bool {
        let is_used =
            |from, to| self.leaver(from).is_some_and(|agent| self.holder(to) == Some(agent));
        let (one, other) = (from.with_x(to.x), from.with_y(to.y));
        from.manhattan_distance(to) == 2 && (is_used(one, other) || is_used(other, one))
    }

    /// Starts a step. Whoever held `to` has started one of its own.
    pub(super) fn take(&mut self, agent: usize, from: Option<IVec2>, to: IVec2, groups: Groups) {
        if groups.member_of == 0 {
            return;
        }
        if let Some(from) = from {
            self.release(agent, [Some(from)]);
            self.leavers.insert(from, agent);
        }
        self.holders.insert(to, agent);
    }

    pub(super) fn release(&mut self, agent: usize, tiles: impl IntoIterator<Item = Option<IVec2>>) {
        for tile in tiles.into_iter().flatten() {
            for users in [&mut self.holders, &mut self.leavers] {
                if users.get(&tile) == Some(&agent) {
                    users.remove(&tile);
                }
            }
        }
    }

    /// An obstacle blocks the tiles that it reaches well into, and the one that it is heading for.
    pub(super) fn set_obstacles(&mut self, obstacles: &[Obstacle], is_needed: bool) {
        self.obstructed.clear();
        for obstacle in
            obstacles.iter().filter(|obstacle| is_needed && obstacle.groups.member_of != 0)
        {
            self.obstructed.extend(tiles_under(obstacle.position, obstacle.radius));
            self.obstructed
                .insert(tile_at(obstacle.position + 0.49 * obstacle.velocity.normalize_or_zero()));
        }
    }
}
