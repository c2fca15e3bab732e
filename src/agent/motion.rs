//! One agent's step: what it wishes, where it ends up, and what follows from that.

use bevy::math::Vec2;

use super::{
    BlockReason, Goal, News,
    gatherings::Gatherings,
    progress::Progress,
    queue::Lane,
    walker::{CLEARLY_LEFT, Phase, Squeeze, Walker},
};
use crate::{
    crowd::{Body, BodyId, Claim, Place, Rank, Stance, Steering, Wish},
    map::{Cells, tile_at},
};

/// How near the end of its route an agent must come. One that the game drives can't be exact.
const ON_GOAL: f32 = 2e-3;
const ON_GOAL_IF_DRIVEN: f32 = 0.05;
/// After making room, an agent at rest waits this many seconds before it goes back.
const LINGER: f32 = 0.4;
/// Seconds that it waits behind a body that makes no room, before it looks for a way round.
const PATIENCE_WITH_FIRM: f32 = 0.3;
/// A jam of walking bodies mostly clears by itself.
const PATIENCE_WITH_WALKERS: f32 = 6.0;
/// Seconds of being held up after which an agent takes its place at the edge of a gathering.
const PATIENCE: f32 = 1.0;
/// Seconds of being held up after which it says so.
const STUCK_AFTER: f32 = 3.0;
/// Seconds of being pinned to a wall after which it breaks out.
const PINNED_AFTER: f32 = 1.0;
/// Seconds of being held up after which it begins to count as jammed. At twice that, it fully is.
const JAM_AFTER: f32 = 2.0;
/// The most seconds between an agent's looks ahead, and between checks of its line.
const LOOK_EVERY: f32 = 0.07;
const CHECK_EVERY: f32 = 0.28;
/// Lanes must form this many tiles before a door or a corner.
const NEAR_CORNER: f32 = 12.0;
const COMEBACKS: u8 = 4;
/// Seconds of calm after which an agent at rest falls asleep.
const SLEEP_AFTER: f32 = 0.5;

/// What a step needs to know of the scene.
pub(super) struct Step<'a> {
    pub(super) cells: &'a Cells,
    pub(super) gatherings: &'a mut Gatherings,
    pub(super) seconds: f32,
    per_second: f32,
    number: usize,
    /// One less than the steps between looks, and between checks. Both are powers of two.
    look: usize,
    check: usize,
}

impl<'a> Step<'a> {
    pub(super) fn new(
        cells: &'a Cells,
        gatherings: &'a mut Gatherings,
        seconds: f32,
        number: usize,
    ) -> Self {
        let [look, check] = [LOOK_EVERY, CHECK_EVERY]
            .map(|every| (1 << ((every / seconds) as u16 | 1).ilog2()) - 1);
        Self { cells, gatherings, seconds, per_second: seconds.recip(), number, look, check }
    }

    /// What need not be done in every step is spread over several, by agent.
    #[inline]
    fn is_due(&self, agent: usize, mask: usize) -> bool {
        self.number.wrapping_add(agent) & mask == 0
    }
}

impl Walker {
    #[inline]
    pub(super) fn body(&self, agent: usize) -> Body {
        let stands = self.route.is_empty();
        let stance = match stands {
            _ if self.traits.is_paused || self.traits.neighbours.is_some() => Stance::Firm,
            true if self.traits.holds_ground => Stance::Firm,
            true => Stance::Resting,
            false => Stance::Walking,
        };
        Body {
            position: self.position,
            velocity: self.velocity,
            claim: if self.traits.neighbours.is_some() {
                Claim::of_obstacle(self.velocity)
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
            is_getting_on: self.is_under_way() && self.progress.held < PATIENCE / 2.0,
            is_steered: self.traits.neighbours.is_none(),
        }
    }

    #[inline]
    pub(super) fn wish(&self, agent: usize, step: &Step) -> Wish {
        let (traits, seconds) = (&self.traits, step.seconds);
        let mut wish = Wish {
            heading: Vec2::ZERO,
            speed: 0.0,
            top_speed: if traits.is_paused { 0.0 } else { traits.speed },
            straight_ahead: f32::INFINITY,
            nears_corner: false,
            rank: Rank::NONE,
            jammed: (self.progress.held * JAM_AFTER.recip() - 1.0).clamp(0.0, 1.0),
            acceleration: if traits.is_paused { f32::INFINITY } else { traits.acceleration },
            swerve: self.swerve,
            looks_ahead: step.is_due(agent, step.look) || self.route.is_empty(),
        };
        if !self.is_resting() && !self.route.is_empty() {
            let (leg, way_left) = (self.route.next() - self.position, self.way_left().max(0.0));
            let (distance, mut speed) =
                (leg.length(), wish.top_speed.min(way_left * step.per_second));
            if wish.acceleration.is_finite() {
                // The speed from which whole steps of braking end on the goal.
                let half_step = 0.5 * wish.acceleration * seconds;
                speed = speed.min(
                    (half_step * half_step + 2.0 * wish.acceleration * way_left).sqrt() - half_step,
                );
            }
            if speed > 0.0 && distance > 1e-6 {
                (wish.heading, wish.speed) = (leg / distance, speed);
            }
            if self.progress.fidget > 0.0 {
                // A direction that differs by agent and by time, and is mostly backwards.
                let turn = (agent as u32)
                    .wrapping_add(self.progress.fidgets.into())
                    .wrapping_mul(0x9e37_79b9)
                    >> 24;
                wish.heading =
                    wish.heading.rotate(Vec2::new(-0.5, turn as f32 / 128.0 - 1.0).normalize());
            }
            wish.nears_corner = distance < NEAR_CORNER && self.route.corners_from_end().len() > 1;
            wish.straight_ahead =
                distance.min(way_left + (self.order.stopping_distance - traits.radius).max(0.0));
            if speed > 0.0 {
                let id = BodyId::of_agent(agent);
                wish.rank = match self.phase {
                    Phase::Aside(siding) if way_left > traits.radius => siding.rank,
                    // There is nothing to gain by pushing, and the gathering would never settle.
                    Phase::Walking
                        if self.order.is_chase() && self.is_closing_up(way_left, step) =>
                    {
                        Rank::NONE
                    }
                    Phase::Walking if !self.is_going_back() => {
                        Rank::new(traits.priority, way_left - self.progress.credit, id)
                    }
                    Phase::Walking if self.comebacks > 0 && way_left > traits.radius => {
                        Rank::feeble(id)
                    }
                    _ => Rank::NONE,
                };
            }
        }
        wish
    }

    /// A chaser that is among those gathered at its target, or has been.
    fn is_closing_up(&self, way_left: f32, step: &Step) -> bool {
        let has_waited = self.told == Some(News::Blocked(BlockReason::Crowd));
        way_left < step.gatherings.radius(self.key, None) * if has_waited { 4.0 } else { 1.0 }
    }

    /// It has been where it is going, and made room for others. It has next to no right of way.
    #[inline]
    pub(super) fn is_going_back(&self) -> bool {
        (self.order.goal == Goal::Home || self.told == Some(News::Arrived)) && !self.was_carried_off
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
        let is_walking = !self.is_resting() && !self.route.is_empty() && !self.traits.is_paused;
        let stride = || (self.traits.speed * step.seconds).min(self.way_left()).max(0.0);
        let to = match steering.position {
            Some(position) => position,
            None if !is_walking => step.cells.slide(from, Vec2::ZERO, radius),
            // It will go in a straight line, so it can't round a corner within the step.
            None if self.traits.is_driven => step.cells.slide(
                from,
                (self.route.next() - from).clamp_length_max(stride()),
                radius,
            ),
            None => self.route.walk(from, stride(), radius, step.cells),
        };
        self.move_to(to, step.seconds);
        self.is_off_line |= steering.position.is_some();
        (self.claim, self.swerve) = (steering.claim, steering.swerve);
        let is_slow = self.velocity.length_squared() < self.traits.speed * self.traits.speed / 16.0;
        self.progress.stalled = if is_slow { self.progress.stalled + step.seconds } else { 0.0 };
        let was_calm = self.calm > 0.0;
        if steering.claim.is_yielding && !steering.claim.rank.is_feeble() {
            self.comebacks = COMEBACKS;
        }
        self.calm = if steering.claim.is_yielding { 0.0 } else { self.calm + step.seconds };
        let lane = match self.phase {
            Phase::Resting { anchor, .. } if !self.traits.is_paused => {
                self.stay(from == anchor && !steering.claim.is_yielding, step);
                None
            }
            Phase::Aside(_) => {
                self.route.turn_corners(self.position, radius, true, step.cells);
                self.progress.age(step.seconds);
                return None;
            }
            _ if is_walking => self.go_on(agent, steering, step),
            _ => None,
        };
        self.pinned = if steering.is_pinned && is_slow || self.pinned < 0.0 {
            self.pinned + step.seconds
        } else {
            0.0
        };
        let is_pinned = self.pinned > PINNED_AFTER;
        let is_due = was_calm || step.is_due(agent, step.check) && !is_slow;
        if (is_pinned
            || steering.is_cornered && (is_due || self.progress.is_detour_due(PATIENCE_WITH_FIRM)))
            && let Some(winner) = steering.claim.rank.owner()
        {
            self.squeeze = Some(Squeeze { winner, is_pinned });
            self.pinned = if is_pinned { -PATIENCE } else { self.pinned };
            return Some(Lane::Detour);
        }
        lane
    }

    #[inline]
    pub(super) fn move_to(&mut self, position: Vec2, seconds: f32) {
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
        let is_crowded_off = way_left < radius
            && steering.blocker.is_some()
            && self.progress.stalled > PATIENCE
            && !self.order.is_chase();
        let is_there = self.is_at_end(way_left)
            || is_crowded_off
            || steering.meets_gathering && self.joins_gathering(way_left, step);
        if self.is_off_line
            && (is_there || step.is_due(agent, step.check))
            && !self.route.is_in_sight(self.position, radius, step.cells)
        {
            (self.basis, self.detour_ends_at) = (None, None);
            return None;
        }
        if is_there {
            self.arrive(way_left, step);
            return None;
        }

        self.progress.blocker = steering.blocker.or(self.progress.blocker);
        self.keep_count(way_left, steering.swerve.saw_traffic, step.seconds);
        self.bear_delay(step)
    }

    /// Notes whether it is getting on, and says so if it has not for long.
    #[inline]
    pub(super) fn keep_count(&mut self, way_left: f32, is_passed: bool, seconds: f32) {
        self.detour_ends_at.take_if(|end| way_left <= *end);
        if self.progress.update(way_left, self.traits.speed, is_passed, seconds) {
            self.told.take_if(|told| *told == News::Blocked(BlockReason::Crowd));
        } else if self.progress.held > STUCK_AFTER
            && self.told.is_none()
            && (self.progress.blocker.is_some() || self.foothold.is_some())
        {
            self.tell(News::Blocked(BlockReason::Crowd));
        }
    }

    #[inline]
    pub(super) fn is_at_end(&self, way_left: f32) -> bool {
        way_left <= if self.traits.is_driven { ON_GOAL_IF_DRIVEN } else { ON_GOAL }
    }

    /// Those that stopped wherever they met the gathering would form a long tail.
    pub(super) fn joins_gathering(&self, way_left: f32, step: &Step) -> bool {
        let Progress { stalled, held, .. } = self.progress;
        // A chaser first gets as near as it can, since it may yet touch the target.
        let is_near_enough = !self.order.is_chase() || stalled > PATIENCE / 4.0 || held > PATIENCE;
        // In a corridor the gathering is longer than any disc. Chasers have nothing to gain by stopping.
        let patience =
            if stalled > PATIENCE / 2.0 && !self.order.is_chase() { 2.0 } else { 6.0 } * PATIENCE;
        is_near_enough && self.is_within_gathering(way_left, step) || held > patience
    }

    pub(super) fn is_within_gathering(&self, way_left: f32, step: &Step) -> bool {
        way_left < step.gatherings.radius(self.key, None) + self.margin().get()
    }

    pub(super) fn arrive(&mut self, way_left: f32, step: &mut Step) {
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
    fn bear_delay(&mut self, step: &mut Step) -> Option<Lane> {
        let blocker = self.progress.blocker?;
        if blocker.stance != Stance::Firm && !blocker.shares_goal {
            self.progress.fidget_if_due();
        }
        if self.is_going_back() {
            // Its place is taken.
            if self.progress.held
                > if blocker.stance == Stance::Walking { STUCK_AFTER } else { PATIENCE }
            {
                self.rest(self.route.end()?, step.gatherings);
            }
            return None;
        }
        let patience = match blocker.stance {
            Stance::Firm => PATIENCE_WITH_FIRM,
            Stance::Resting | Stance::Asleep => PATIENCE,
            Stance::Walking => PATIENCE_WITH_WALKERS,
        };
        (!blocker.shares_goal && self.progress.is_detour_due(patience)).then_some(Lane::Detour)
    }

    /// At rest: gets up if it has been moved off its place, or its target has.
    pub(super) fn stay(&mut self, is_at_home: bool, step: &mut Step) {
        if self.order.goal == Goal::Home && is_at_home {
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
            self.comebacks = self.comebacks.saturating_sub(1);
            self.get_up(step.gatherings);
        }
    }

    fn is_displaced(&self, gatherings: &Gatherings) -> bool {
        let Phase::Resting { anchor, range } = self.phase else { return false };
        let slack = if self.traits.is_driven { 2.0 * ON_GOAL_IF_DRIVEN } else { 0.02 };
        let distance = self.position.distance(anchor);
        distance > range + slack && {
            let gathering = gatherings.radius(self.key, self.seat);
            gathering == 0.0 || distance > range.max(gathering) + 3.0 * self.margin().get()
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
            if is_in_wall && self.phase != Phase::Escaping {
                (self.velocity, self.calm) = (Vec2::ZERO, self.calm + step.seconds);
                self.end_turn();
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
                self.stop(step.gatherings);
            }
        }
        true
    }
}
