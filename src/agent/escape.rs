//! Leaving a wall.

use bevy::math::Vec2;

use super::{
    BlockReason, Goal, News,
    step::Step,
    walker::{Phase, Walker},
};
use crate::{crowd::Claim, path::Obstacles};

impl Walker {
    /// Returns whether it is in a wall or still leaving one, which it does apart from the crowd.
    #[inline]
    pub(super) fn escape(&mut self, step: &mut Step) -> bool {
        let is_in_wall = !step.cells(self).is_floor_at(self.position);
        if self.phase == Phase::Escaping {
            self.walk_out(is_in_wall, step);
            return true;
        }
        if is_in_wall {
            (self.claim, self.velocity) = (Claim::default(), Vec2::ZERO);
            let tile = self.lattice.shape().tile_at(self.position);
            if self.order.goal == Goal::Home && !step.map.bounds().contains(tile) {
                // Off the map with no order, it is parked: the game put it there on purpose.
                self.calm += step.seconds;
                self.end_turn();
            } else {
                self.get_up(step.gatherings);
                self.drop_route();
                (self.phase, self.basis) = (Phase::Escaping, None);
            }
        }
        is_in_wall
    }

    fn walk_out(&mut self, is_in_wall: bool, step: &mut Step) {
        let (own_cell, stride) =
            (self.lattice.cell_at(self.position), self.traits.top_speed() * step.seconds);
        if self.is_at_end(self.position.distance(self.route.next())) {
            self.route.pass();
        }
        let obstacles = Obstacles { map: step.map, profile_map: self.profile_map };
        // The map may have changed since its way out was found.
        let exit = self.route.end().filter(|&exit| {
            step.cells(self).is_floor_at(exit)
                && (is_in_wall || self.lattice.cell_at(exit) == own_cell)
                && obstacles.toll_along(self.position, self.route.next()).is_some()
        });
        let next = exit.map_or(self.position, |_| self.route.next());
        self.move_to(self.position.move_towards(next, stride), step.seconds);
        let is_out = !is_in_wall
            && exit.is_none_or(|exit| {
                self.is_at_end(self.position.distance(exit)) || self.traits.is_driven
            });
        if is_out || exit.is_none() && !self.route.is_empty() {
            self.drop_route();
        }
        if is_out {
            self.phase = Phase::Walking;
            self.told.take_if(|told| *told == News::Blocked(BlockReason::Unreachable));
            if self.order.goal == Goal::Home {
                self.stop(step.gatherings);
            }
        }
    }
}
