//! Leaving a wall.

use bevy::math::Vec2;

use super::{
    BlockReason, Goal, News,
    step::Step,
    walker::{Phase, Walker},
};
use crate::{crowd::Claim, map::NavMap};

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
        let own_cell = self.lattice.cell_at(self.position);
        // The map may have changed since its way out was found.
        let exit = self.route.end().filter(|&exit| {
            step.cells(self).is_floor_at(exit)
                && (is_in_wall || self.lattice.cell_at(exit) == own_cell)
                && !self.would_pass_wall(exit, step.map)
        });
        let stride = self.traits.top_speed() * step.seconds;
        self.move_to(
            self.position.move_towards(exit.unwrap_or(self.position), stride),
            step.seconds,
        );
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

    /// Whether a way out of a place where it does not fit leads from open ground through a wall.
    pub(super) fn would_pass_wall(&self, exit: Vec2, map: &NavMap) -> bool {
        let (from, to) =
            (self.position, if self.is_tile_locked() { self.lattice.snap(exit) } else { exit });
        let is_wall = |point| !map.is_crossed(self.chart, map.shape().tile_at(point));
        let samples = (8.0 * from.distance(to)) as u32 + 1;
        !is_wall(from)
            && (1..=samples).any(|sample| is_wall(from.lerp(to, sample as f32 / samples as f32)))
    }
}
