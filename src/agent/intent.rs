//! What an agent brings to the crowd: its body, and what it would do alone.

use bevy::math::Vec2;

use super::{
    BlockReason, News,
    progress::GETTING_ON,
    step::{FORESIGHT, Step},
    walker::{Phase, Walker},
};
use crate::crowd::{Body, BodyId, Claim, DesiredMotion, Place, Rank, Stance};

/// Seconds of being held up after which it begins to count as jammed. At twice that, it fully is.
const JAM_AFTER: f32 = 2.0;
/// Lanes must form this many tiles before a door or a corner.
const NEAR_CORNER: f32 = 12.0;

impl Walker {
    #[inline(always)]
    pub(super) fn body(&self, agent: usize) -> Body {
        let stands = self.route.is_empty();
        let stance = match stands {
            _ if self.traits.is_paused || self.is_tile_locked() => Stance::Firm,
            true if self.traits.holds_ground => Stance::Firm,
            true => Stance::Resting,
            false => Stance::Walking,
        };
        Body {
            position: self.position,
            velocity: if self.has_inertia() {
                self.velocity.clamp_length_max(self.pace)
            } else {
                self.velocity
            },
            claim: if self.is_tile_locked() {
                Claim::of_obstacle(self.velocity, self.is_active())
            } else {
                self.claim
            },
            radius: self.traits.radius,
            id: BodyId::of_agent(agent),
            goal: self.key,
            groups: self.traits.groups,
            priority: self.traits.priority,
            stance,
            place: match self.seat {
                None => Place::Away,
                Some(_) if self.order.is_chase() && self.told == Some(News::Arrived) => {
                    Place::Caught
                }
                Some(_) => Place::Gathered,
            },
            is_getting_on: self.is_under_way() && self.progress.held < GETTING_ON,
            is_steered: !self.is_tile_locked(),
        }
    }

    #[inline(always)]
    pub(super) fn desired(&self, agent: usize, step: &Step) -> DesiredMotion {
        let traits = &self.traits;
        let mut desired = DesiredMotion {
            heading: Vec2::ZERO,
            speed: 0.0,
            top_speed: traits.top_speed(),
            straight_ahead: f32::INFINITY,
            nears_corner: false,
            rank: Rank::NONE,
            jammed: (self.progress.held * JAM_AFTER.recip() - 1.0).clamp(0.0, 1.0),
            // One that coasted off the target that it has caught would catch it again.
            acceleration: if traits.is_paused || self.seat.is_some() && self.order.is_chase() {
                f32::INFINITY
            } else {
                self.acceleration(step)
            },
            swerve: self.swerve,
            profile_map: self.profile_map,
            looks_ahead: step.is_look_due(agent) || self.route.is_empty(),
        };
        if self.is_resting() || self.route.is_empty() {
            return desired;
        }
        let (leg, way_left) = (self.route.next() - self.position, self.way_left().max(0.0));
        let distance = leg.length();
        let mut speed = desired.top_speed.min(way_left * step.per_second);
        if desired.acceleration.is_finite() {
            let room = way_left.min(distance + self.route.room_to_turn(self.position));
            speed = speed.min(stoppable_speed(room, desired.acceleration, step.seconds));
        }
        if speed > 0.0 && distance > 1e-6 {
            (desired.heading, desired.speed) = (leg / distance, speed);
            desired.rank = self.rank(BodyId::of_agent(agent), way_left, step);
        }
        if let Some(turn) = self.progress.fidget_turn(agent) {
            desired.heading = desired.heading.rotate(turn);
        }
        desired.nears_corner = distance < NEAR_CORNER && self.route.corners_from_end().len() > 1;
        desired.straight_ahead =
            distance.min(way_left + (self.order.stopping_distance - traits.radius).max(0.0));
        desired
    }

    #[inline]
    fn has_inertia(&self) -> bool {
        self.traits.acceleration.is_finite() && !self.is_tile_locked()
    }

    /// Far from the origin, too gentle a start would be lost in rounding, step after step.
    #[inline]
    fn acceleration(&self, step: &Step) -> f32 {
        let grain = f32::EPSILON * self.position.abs().max_element();
        // A step may be shorter than the one that was prepared for.
        let per_second = FORESIGHT * step.per_second;
        self.traits.acceleration.max(grain * per_second * per_second)
    }

    #[inline]
    pub(super) fn keep_pace(&mut self, step: &Step) {
        if self.has_inertia() {
            let most = self.pace + self.acceleration(step) * step.seconds;
            self.pace = self.velocity.length().min(most);
        }
    }

    #[inline]
    fn rank(&self, id: BodyId, way_left: f32, step: &Step) -> Rank {
        let is_nearly_there = way_left <= self.traits.radius;
        match self.phase {
            Phase::Aside(siding) if !is_nearly_there => siding.rank,
            // There is nothing to gain by pushing, and the gathering would never settle.
            Phase::Walking if self.order.is_chase() && self.is_closing_up(way_left, step) => {
                Rank::NONE
            }
            Phase::Walking if self.is_regaining_place() => Rank::lowest(id),
            Phase::Walking if !self.is_going_back() => {
                Rank::new(self.traits.priority, way_left - self.progress.credit, id)
            }
            Phase::Walking if self.comebacks > 0 && !is_nearly_there => Rank::lowest(id),
            _ => Rank::NONE,
        }
    }

    /// A chaser that is among those gathered at its target, or has been.
    fn is_closing_up(&self, way_left: f32, step: &Step) -> bool {
        let has_waited = self.told == Some(News::Blocked(BlockReason::Crowd));
        way_left < step.gatherings.radius(self.key, None) * if has_waited { 4.0 } else { 1.0 }
    }
}

/// The speed from which whole steps of braking end after `distance`.
fn stoppable_speed(distance: f32, acceleration: f32, seconds: f32) -> f32 {
    let half_step = 0.5 * acceleration * seconds;
    (half_step * half_step + 2.0 * acceleration * distance).sqrt() - half_step
}
