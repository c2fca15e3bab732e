//! What is different about a tile-locked agent's route, turns and arrival.

use bevy::math::{IVec2, Vec2};

use super::{Stepper, choice::tiles_ahead};
use crate::{
    agent::{Goal, Order, Walker, gatherings::Gatherings, queue::Lane, step::Step, walker::Phase},
    map::{Cells, Shape},
};

/// What a turn counts for, when telling how long an agent has been held up.
const SECONDS_PER_TURN: f32 = 0.25;

impl Walker {
    /// Where its routes start.
    #[inline]
    pub(in crate::agent) fn footing(&self) -> Vec2 {
        if self.is_tile_locked() { self.lattice.centre(self.tile()) } else { self.position }
    }

    /// The order with a goal that it can stand on.
    pub(in crate::agent) fn snapped(&self, order: Order) -> Order {
        if self.is_tile_locked() {
            Order { point: self.lattice.snap(order.point), ..order }
        } else {
            order
        }
    }

    /// The tile that it holds, or else the one that it stands on.
    #[inline]
    pub(super) fn tile(&self) -> IVec2 {
        self.foothold.unwrap_or_else(|| self.lattice.cell_at(self.position))
    }

    /// Starts afresh from where it stands, having given up its tiles or its way of moving.
    pub(in crate::agent) fn settle_in(&mut self, gatherings: &mut Gatherings) {
        if self.order.goal == Goal::Home {
            self.stop(gatherings);
        } else if !self.is_resting() {
            self.get_up(gatherings);
            self.drop_route();
        }
    }

    /// Agents hold tiles against those whose first group is the same. The last layer is for no group.
    pub(super) fn layer(&self) -> usize {
        self.traits.groups.member_of.trailing_zeros() as usize
    }

    fn can_step(&self) -> bool {
        self.traits.top_speed() > 0.0 && self.turns != Some(0)
    }

    pub(super) fn has_way_to_go(&self) -> bool {
        self.is_under_way() && !self.is_at_end(self.way_left())
    }

    /// One that has been given a turn takes it, if only to stay, as soon as it has a route.
    pub(super) fn wants_to_choose(&self) -> bool {
        let is_planning = self.phase == Phase::Walking && self.route.is_empty();
        let has_turn = self.turns.is_some_and(|turns| turns > 0 && !is_planning);
        let has_come_to_link = self.turns_taken > 0
            && self.link_ahead().is_some()
            && self.route.end() == Some(self.footing());
        self.foothold.is_none() || (has_turn || self.is_free_to_go()) && !has_come_to_link
    }

    pub(super) fn is_free_to_go(&self) -> bool {
        self.can_step() && self.has_way_to_go()
    }

    pub(super) fn gives_way_to(&self, pusher: &Self, step: &Step) -> bool {
        let is_among_its_own = self.seat.is_some()
            && self.key == pusher.key
            && (self.order.is_chase() || pusher.is_within_gathering(pusher.way_left(), step));
        // Two that want one tile would push each other off it in turn, for ever.
        let is_under_it = |home: Vec2| {
            let mut tiles = pusher.lattice.footprint(pusher.lattice.cell_at(home));
            tiles.any(|tile| self.lattice.covers(self.tile(), tile))
        };
        let has_taken_its_home = self.is_resting()
            && (pusher.is_going_back() || pusher.is_regaining_place())
            && (self.order.is_chase() || pusher.route.end().is_some_and(is_under_it));
        self.can_step()
            && (!self.traits.holds_ground || self.has_way_to_go())
            && self.traits.priority <= pusher.traits.priority.max(0)
            && !(is_among_its_own || has_taken_its_home)
    }

    pub(in crate::agent) fn end_turn(&mut self) {
        if let Some(turns @ 1..) = &mut self.turns {
            *turns -= 1;
            self.turns_taken += 1;
        }
    }

    /// Keeps the route's next tile next to its own: it skips ahead, or leads back.
    pub(super) fn step_to(&mut self, from: IVec2, to: IVec2, cells: &Cells) {
        self.calm = 0.0;
        if self.route.is_empty() {
            return;
        }
        let ahead = || tiles_ahead(&self.route, self.lattice);
        let passed = ahead().position(|tile| tile == to).map(|index| index + 1);
        let rejoined = || ahead().rposition(|tile| cells.can_step(to, tile));
        match passed.or_else(rejoined) {
            Some(passed) => (0..passed).for_each(|_| _ = self.route.pass()),
            None => self.route.lead_through(self.lattice.centre(from)),
        }
    }

    /// How far `point` is for the sake of catching it. A wide body on squares is a square itself.
    #[inline]
    pub(in crate::agent) fn range_to(&self, point: Vec2) -> f32 {
        let is_square = self.is_tile_locked()
            && self.lattice.is_wide()
            && self.lattice.shape() == Shape::Square;
        let offset = point - self.position;
        if is_square { offset.abs().max_element() } else { offset.length() }
    }

    /// A wide chaser's side meets its target while its centre still has a way to go.
    pub(in crate::agent) fn bumps_into_target(&self, way_left: f32) -> bool {
        self.order.is_chase()
            && self.is_tile_locked()
            && self.lattice.is_wide()
            && way_left.max(self.range_to(self.order.point)) <= self.order.stopping_distance
    }

    /// Moves as the frame's steps have it, and returns the lane that it should join, if any.
    pub(in crate::agent) fn after_steps(
        &mut self,
        stepper: &Stepper,
        step: &mut Step,
    ) -> Option<Lane> {
        stepper.show(self, step);
        let tile = self.tile();
        let (is_gliding, is_walled_in) = (stepper.glide.is_some(), stepper.is_walled_in);
        // One that waits in the middle of a step must not fall asleep there.
        let is_waiting = is_gliding && self.velocity == Vec2::ZERO;
        self.calm = if is_waiting { 0.0 } else { self.calm + step.seconds };
        if self.traits.is_paused || self.is_resting() && is_gliding {
            return None;
        }
        if self.is_resting() {
            self.stay(false, step);
        }
        let (way_left, next) = (self.way_left(), self.lattice.cell_at(self.route.next()));
        if !self.is_under_way() {
            return None;
        }
        if next != tile && !step.cells(self).can_step(tile, next) {
            self.basis = None;
            return None;
        }
        if is_walled_in && !is_gliding && self.bumps_into_target(way_left) {
            self.arrive(0.0, step);
            return None;
        }
        let meets_cluster = stepper.has_met_gathering && self.joins_gathering(way_left, step);
        let is_at_end = !self.has_way_to_go();
        let is_there = !is_gliding && (is_at_end || meets_cluster);
        if is_there && (self.arrive(way_left, step) || is_at_end) {
            return None;
        }
        let seconds = match self.turns {
            None => step.seconds,
            Some(_) => SECONDS_PER_TURN * self.turns_taken as f32,
        };
        self.keep_count(way_left, false, seconds);
        let is_walled_in = is_walled_in && !is_gliding;
        if (is_walled_in || self.is_stuck() && !is_gliding) && self.is_going_back() {
            self.give_up_going_back(step.gatherings);
        }
        (is_walled_in && !self.is_resting() && self.progress.is_detour_due(0.0))
            .then_some(Lane::Detour)
    }
}
