//! A free agent's step: where it ends up, and what follows from that.

use bevy::math::Vec2;

use super::{
    delay::PATIENCE,
    queue::Lane,
    step::Step,
    walker::{Phase, Walker},
};
use crate::crowd::Steering;

impl Walker {
    /// Takes the step, and returns the lane that it should join, if any.
    #[inline]
    pub(super) fn step(
        &mut self,
        agent: usize,
        steering: &Steering,
        step: &mut Step,
    ) -> Option<Lane> {
        let (from, radius, cells) = (self.position, self.traits.radius, step.cells(self));
        let is_walking = !self.is_resting() && !self.route.is_empty() && !self.traits.is_paused;
        let stride = || (self.traits.speed * step.seconds).min(self.way_left()).max(0.0);
        let to = if steering.is_hindered {
            steering.position
        } else if !is_walking {
            cells.slide(from, Vec2::ZERO, radius)
        } else if self.traits.is_driven {
            // It will go in a straight line, so it can't round a corner within the step.
            cells.slide(from, (self.route.next() - from).clamp_length_max(stride()), radius)
        } else {
            self.route.walk(from, stride(), radius, cells)
        };
        self.move_to(to, step.seconds);
        self.keep_pace(step);
        if steering.is_hindered {
            self.is_off_line = true;
            self.route.note_step([from, to], radius, cells);
        }
        (self.claim, self.swerve) = (steering.claim, steering.swerve);
        let is_slow = self.velocity.length_squared() < self.traits.speed * self.traits.speed / 16.0;
        self.progress.stalled = if is_slow { self.progress.stalled + step.seconds } else { 0.0 };
        let was_calm = self.calm > 0.0;
        if steering.claim.is_yielding {
            self.allow_comebacks(steering.claim.rank.is_active());
        }
        self.calm = if steering.claim.is_yielding { 0.0 } else { self.calm + step.seconds };
        let lane = match self.phase {
            Phase::Resting { anchor, .. } if !self.traits.is_paused => {
                self.stay(from == anchor && !steering.claim.is_yielding, step);
                None
            }
            Phase::Aside(_) => {
                self.route.turn_corners(self.position, radius, true, cells);
                self.progress.age(step.seconds);
                self.setbacks.lose(step.seconds);
                return None;
            }
            _ if is_walking => self.go_on(agent, steering, step),
            _ => None,
        };
        let is_due = was_calm || step.is_check_due(agent) && !is_slow;
        if self.is_squeezed(steering, is_due, step.seconds) { Some(Lane::Detour) } else { lane }
    }

    #[inline]
    pub(super) fn move_to(&mut self, position: Vec2, seconds: f32) {
        (self.velocity, self.bound_for) = ((position - self.position) / seconds, position);
        if !self.traits.is_driven {
            self.position = position;
        }
    }

    #[inline]
    fn go_on(&mut self, agent: usize, steering: &Steering, step: &mut Step) -> Option<Lane> {
        let (radius, cells) = (self.traits.radius, step.cells(self));
        if self.is_off_line {
            self.route.turn_corners(self.position, radius, self.detour_ends_at.is_some(), cells);
        }
        let way_left = if self.touches_target(cells) { 0.0 } else { self.way_left() };
        let is_near = if self.route.is_partial {
            way_left < 1.0
        } else {
            way_left < radius && !self.order.is_chase()
        };
        // Bodies beside it can hold it as fast as one ahead.
        let is_wedged = (steering.blocker.is_some() || steering.swerve.is_pressed)
            && self.progress.stalled > PATIENCE;
        let is_there = self.is_at_end(way_left)
            || is_near && is_wedged
            || steering.meets_cluster && self.joins_gathering(way_left, step);
        if self.is_off_line
            && (is_there || step.is_check_due(agent))
            && !self.route.is_in_sight(self.position, radius, cells)
        {
            self.note_setback();
            // A new plan would lead straight back to the bodies that it is going round.
            if !std::mem::replace(&mut self.progress.is_lost, true) && self.detour_ends_at.is_some()
            {
                return Some(Lane::Detour);
            }
            (self.basis, self.detour_ends_at) = (None, None);
            return None;
        }
        if is_there && (self.arrive(way_left, step) || self.is_at_end(way_left)) {
            return None;
        }

        self.progress.blocker = steering.blocker.or(self.progress.blocker);
        self.progress.has_yielded |= steering.claim.is_yielding || is_wedged;
        self.keep_count(way_left, steering.swerve.saw_traffic, step.seconds);
        self.bear_delay(step)
    }
}
