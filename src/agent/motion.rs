//! One agent's step: what it wishes, where it ends up, and what follows from that.

use bevy::math::Vec2;

use super::{
    BlockReason, Goal, News, Order,
    gatherings::Gatherings,
    queue::Lane,
    walker::{CLEARLY_LEFT, Phase, Walker},
};
use crate::{
    crowd::{Body, BodyId, Claim, Rank, Stance, Steering, Wish},
    map::{Cells, tile_at},
};

/// How near the end of its route an agent must come. One that the game drives can't be exact.
const ON_GOAL: f32 = 2e-3;
const ON_GOAL_IF_DRIVEN: f32 = 0.05;
/// After making room, an agent at rest waits this many seconds before it goes back.
const LINGER: f32 = 0.4;
/// One that is this near the place that it goes back to claims no right of way.
const NEAR_HOME: f32 = 3.0;
/// Seconds of being held up after which an agent takes its place at the edge of a gathering.
const PATIENCE: f32 = 1.0;
/// Seconds of being held up after which it says so.
const STUCK_AFTER: f32 = 3.0;
/// Seconds of calm after which an agent at rest falls asleep.
const SLEEP_AFTER: f32 = 0.5;
/// An agent that is off its line checks its way once in this many steps.
const STEPS_PER_SIGHT_CHECK: usize = 8;

/// What a step needs to know of the scene.
pub(super) struct Step<'a> {
    pub(super) cells: &'a Cells,
    pub(super) gatherings: &'a mut Gatherings,
    pub(super) seconds: f32,
    pub(super) number: usize,
}

impl Walker {
    #[inline]
    pub(super) fn body(&self, agent: usize) -> Body {
        let stands = self.phase != Phase::Walking || self.route.is_empty();
        let stance = match stands {
            _ if self.traits.is_paused => Stance::Firm,
            true if self.traits.holds_ground => Stance::Firm,
            true => Stance::Resting,
            false => Stance::Walking,
        };
        Body {
            position: self.position,
            velocity: self.velocity,
            claim: self.claim,
            radius: self.traits.radius,
            id: BodyId::of_agent(agent),
            goal: self.key,
            groups: self.traits.groups,
            priority: self.traits.priority,
            stance,
            has_gathered: self.seat.is_some(),
        }
    }

    #[inline]
    pub(super) fn wish(&self, agent: usize, seconds: f32) -> Wish {
        let traits = &self.traits;
        let mut wish = Wish {
            velocity: Vec2::ZERO,
            top_speed: if traits.is_paused { 0.0 } else { traits.speed },
            straight_ahead: f32::INFINITY,
            rank: Rank::NONE,
            acceleration: if traits.is_paused { f32::INFINITY } else { traits.acceleration },
            swerve: self.swerve,
        };
        if !self.is_resting() && !self.route.is_empty() {
            let (leg, way_left) = (self.route.next() - self.position, self.way_left().max(0.0));
            let mut speed = wish.top_speed.min(way_left / seconds);
            if wish.acceleration.is_finite() {
                // The speed from which whole steps of braking end on the goal.
                let half_step = 0.5 * wish.acceleration * seconds;
                speed = speed.min(
                    (half_step * half_step + 2.0 * wish.acceleration * way_left).sqrt() - half_step,
                );
            }
            wish.velocity = leg.normalize_or_zero() * speed;
            wish.straight_ahead = leg.length().min(way_left);
            if speed > 0.0 && !(self.is_going_back() && way_left < NEAR_HOME) {
                wish.rank = Rank::new(
                    traits.priority,
                    way_left - self.progress.credit,
                    BodyId::of_agent(agent),
                );
            }
        }
        wish
    }

    /// It has been where it is going, and was moved from there.
    #[inline]
    fn is_going_back(&self) -> bool {
        self.order.goal == Goal::Home || self.told == Some(News::Arrived)
    }

    /// Takes the step, and returns the lane that it should join, if any.
    #[inline]
    pub(super) fn step(
        &mut self,
        agent: usize,
        steering: &Steering,
        step: &mut Step,
    ) -> Option<Lane> {
        let (from, radius) = (self.position, self.traits.radius);
        let is_walking =
            self.phase == Phase::Walking && !self.route.is_empty() && !self.traits.is_paused;
        let stride = (self.traits.speed * step.seconds).min(self.way_left()).max(0.0);
        let to = match steering.position {
            Some(position) => position,
            None if !is_walking => step.cells.slide(from, Vec2::ZERO, radius),
            // It will go in a straight line, so it can't round a corner within the step.
            None if self.traits.is_driven => {
                step.cells.slide(from, (self.route.next() - from).clamp_length_max(stride), radius)
            }
            None => self.route.walk(from, stride, radius, step.cells),
        };
        self.move_to(to, step.seconds);
        self.is_off_line |= steering.position.is_some();
        (self.claim, self.swerve) = (steering.claim, steering.swerve);
        self.calm = if steering.is_yielding { 0.0 } else { self.calm + step.seconds };
        match self.phase {
            Phase::Resting { anchor, .. } if !self.traits.is_paused => {
                self.stay(anchor, from, step)
            }
            _ if is_walking => return self.go_on(agent, steering, step),
            _ => {}
        }
        None
    }

    #[inline]
    fn move_to(&mut self, position: Vec2, seconds: f32) {
        self.velocity = (position - self.position) / seconds;
        if !self.traits.is_driven {
            self.has_moved |= self.position != position;
            self.position = position;
        }
    }

    #[inline]
    fn go_on(&mut self, agent: usize, steering: &Steering, step: &mut Step) -> Option<Lane> {
        let radius = self.traits.radius;
        if self.is_off_line {
            self.route.turn_corners(
                self.position,
                radius,
                self.detour_ends_at.is_some(),
                step.cells,
            );
        }
        let way_left = self.way_left();
        let is_there = self.is_at_end(way_left)
            || steering.meets_gathering && self.joins_gathering(way_left, step);
        if self.is_off_line
            && (is_there || (step.number + agent).is_multiple_of(STEPS_PER_SIGHT_CHECK))
            && !self.route.is_in_sight(self.position, radius, step.cells)
        {
            (self.basis, self.detour_ends_at) = (None, None);
            return None;
        }
        if is_there {
            self.arrive(way_left, step);
            return None;
        }
        self.detour_ends_at.take_if(|end| way_left <= *end);

        let is_opposed =
            steering.is_yielding || steering.blocker.is_some_and(|blocker| blocker.is_oncoming);
        let is_opposed = is_opposed && !steering.claim.goal.is_shared_with(self.key)
            || steering.blocker.is_some_and(|blocker| blocker.is_oncoming && !blocker.shares_goal);
        if self.progress.update(way_left, self.traits.speed, is_opposed, step.seconds) {
            self.told.take_if(|told| *told == News::Blocked(BlockReason::Crowd));
            self.progress.blocker = None;
            return None;
        }
        self.progress.blocker = steering.blocker.or(self.progress.blocker);
        self.bear_delay(way_left, step)
    }

    #[inline]
    fn is_at_end(&self, way_left: f32) -> bool {
        way_left <= if self.traits.is_driven { ON_GOAL_IF_DRIVEN } else { ON_GOAL }
    }

    /// Those that stopped wherever they met the gathering would form a long tail.
    fn joins_gathering(&self, way_left: f32, step: &Step) -> bool {
        let room = step.gatherings.radius(self.key, None) + 2.0 * self.traits.radius;
        way_left < room && !self.order.is_chase() || self.progress.held > PATIENCE
    }

    fn arrive(&mut self, way_left: f32, step: &mut Step) {
        let (Some(basis), Some(end)) = (self.basis, self.route.end()) else { return };
        let is_unsure =
            self.route.is_partial && basis.revision.is_none() || self.route.unplanned > 0.0;
        if is_unsure || self.has_drifted(&basis) && self.is_at_end(way_left) {
            return;
        }
        self.tell(if self.route.is_partial {
            News::Blocked(BlockReason::Unreachable)
        } else if self.order.is_chase() && !self.is_at_end(way_left) {
            News::Blocked(BlockReason::Crowd)
        } else {
            News::Arrived
        });
        self.rest(end, step.gatherings);
    }

    #[inline]
    fn bear_delay(&mut self, way_left: f32, step: &mut Step) -> Option<Lane> {
        let blocker = self.progress.blocker;
        let is_place_taken = self.progress.held > PATIENCE / 2.0
            && self.is_going_back()
            && way_left < NEAR_HOME
            && blocker.is_some_and(|blocker| {
                blocker.stance != Stance::Walking || self.progress.held > STUCK_AFTER
            });
        if is_place_taken {
            self.rest(self.route.end()?, step.gatherings);
        } else if self.progress.held > STUCK_AFTER && self.told.is_none() {
            self.tell(News::Blocked(BlockReason::Crowd));
        }
        let blocker = blocker.filter(|blocker| !blocker.shares_goal && !is_place_taken)?;
        let is_worth_a_try = blocker.stance == Stance::Firm || self.progress.held > PATIENCE;
        (is_worth_a_try && self.progress.is_detour_due()).then_some(Lane::Detour)
    }

    /// At rest: gets up if it has been moved off its place, or its target has.
    fn stay(&mut self, anchor: Vec2, from: Vec2, step: &mut Step) {
        if self.order.goal == Goal::Home && self.calm > 0.0 && from == anchor {
            // Parting from a body that it overlaps, or a new wall, gives it a new home.
            self.order.point = self.position;
            self.phase = Phase::Resting { anchor: self.position, range: 0.0 };
        }
        if self.told == Some(News::Arrived) && self.order.is_chase() {
            if self.position.distance(self.order.point)
                > self.order.stopping_distance + CLEARLY_LEFT
            {
                self.told = None;
                self.get_up(step.gatherings);
            }
        } else if self.calm > LINGER
            && self.velocity == Vec2::ZERO
            && self.is_displaced(step.gatherings)
        {
            self.get_up(step.gatherings);
        }
    }

    fn is_displaced(&self, gatherings: &Gatherings) -> bool {
        let Phase::Resting { anchor, range } = self.phase else { return false };
        let slack = if self.traits.is_driven { 2.0 * ON_GOAL_IF_DRIVEN } else { 0.02 };
        let distance = self.position.distance(anchor);
        distance > range + slack && {
            let gathering = gatherings.radius(self.key, self.seat);
            gathering == 0.0 || distance > range.max(gathering) + 4.0 * self.traits.radius
        }
    }

    /// Whether nothing will change until the game or another body changes it.
    #[inline]
    pub(super) fn is_drowsy(&self) -> bool {
        self.is_resting()
            && self.calm > SLEEP_AFTER
            && self.velocity == Vec2::ZERO
            && self.news.is_none()
    }

    /// Keeps [`Phase::Escaping`] true to where it stands, and walks it out of the wall if it is in one.
    #[inline]
    pub(super) fn escape(&mut self, step: &mut Step) -> bool {
        let tile = tile_at(self.position);
        let is_in_wall = !step.cells.is_floor(tile);
        if self.phase != Phase::Escaping {
            // Off the map with no order, it is parked: the game put it there on purpose.
            if is_in_wall && (self.order.goal != Goal::Home || step.cells.bounds().contains(tile)) {
                self.get_up(step.gatherings);
                self.drop_route();
                (self.phase, self.claim, self.velocity) =
                    (Phase::Escaping, Claim::default(), Vec2::ZERO);
            }
            return is_in_wall;
        }
        let exit = self.route.end().filter(|&exit| step.cells.is_floor(tile_at(exit)));
        let speed = if self.traits.is_paused { 0.0 } else { self.traits.speed };
        self.move_to(
            self.position.move_towards(exit.unwrap_or(self.position), speed * step.seconds),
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
            if self.order.goal == Goal::Home {
                self.take_order(Order::stay_at(self.position), step.gatherings);
            }
        }
        true
    }
}
