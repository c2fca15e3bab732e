//! One body's step: veer, heed right of way, keep clear, and part from whatever it overlaps.

use bevy::math::Vec2;

use super::{
    Body, BodyId, Claim, Rank, Stance, Wish, layer::Layer, right_of_way::way_out, room::Room,
};
use crate::map::Cells;

/// How far beyond its own edge a walking body looks.
const LOOK_AHEAD: f32 = 1.5;
/// It looks farther when two steps are longer than that, up to this far.
const FARTHEST_LOOK: f32 = 6.0;
/// The gap that it tries to pass others by.
const ELBOW_ROOM: f32 = 0.08;
/// Bodies this nearly head-on both keep right.
const KEEP_RIGHT: f32 = 0.15;
/// The least time that a swerve is spread over, in seconds.
const QUICKEST_SWERVE: f32 = 0.1;
/// The time that a swerve takes to build up and die down.
const SWERVE_EASING: f32 = 0.06;
/// Bodies this near count as touching.
const TOUCH: f32 = 0.1;
/// Overlap below this is left alone, so that bodies at rest are still.
const OVERLAP_IGNORED: f32 = 0.01;
/// The time that an overlap takes to undo, and the least speed at which it may be.
const PARTING_TIME: f32 = 0.08;
const PARTING_SPEED: f32 = 1.0;
/// A hindered body that could do less than this share of its speed stands still.
const CRAWL: f32 = 0.05;

/// The body that is most in an agent's way.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Blocker {
    pub(crate) id: BodyId,
    pub(crate) stance: Stance,
    /// It is trying to go the other way.
    pub(crate) is_oncoming: bool,
    pub(crate) shares_goal: bool,
}

/// How an agent moves in this step, and why.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Steering {
    /// Where it ends up. `None` if nothing hinders it, and it can follow its route exactly.
    pub(crate) position: Option<Vec2>,
    pub(crate) swerve: Vec2,
    pub(crate) claim: Claim,
    pub(crate) blocker: Option<Blocker>,
    pub(crate) is_yielding: bool,
    /// It touches an agent that has gathered at the same goal.
    pub(crate) meets_gathering: bool,
}

/// What a body's neighbours add up to.
#[derive(Default)]
struct Influence {
    swerve: Vec2,
    parting: Vec2,
    /// The highest claim on it, and the direction from the claimant to it.
    claim: Option<(Claim, Vec2)>,
    blocker: Option<Blocker>,
    blocker_squareness: f32,
    meets_gathering: bool,
}

pub(super) struct Surroundings<'a> {
    layers: [&'a Layer; 3],
    cells: &'a Cells,
    seconds: f32,
    room: Room,
}

impl<'a> Surroundings<'a> {
    /// The last of `layers` holds the sleepers.
    pub(super) fn new(layers: [&'a Layer; 3], cells: &'a Cells, seconds: f32) -> Self {
        Self { layers, cells, seconds, room: Room::default() }
    }

    pub(super) fn disturb_sleepers(&self, body: &Body, wake: &mut impl FnMut(usize)) {
        self.layers[2].near(body.position, body.radius + TOUCH, |other| {
            let (towards, gap) = bearing(body, other);
            disturb(body, other, towards, gap, wake);
        });
    }

    #[inline]
    pub(super) fn steer(
        &mut self,
        body: &Body,
        wish: &Wish,
        wake: &mut impl FnMut(usize),
    ) -> Steering {
        let influence = self.look_round(body, wish, wake);
        let heading = wish.velocity.normalize_or_zero();
        let mut claim = Claim { rank: wish.rank, direction: heading, goal: body.goal };
        let mut velocity = wish.velocity + influence.swerve;
        let mut is_yielding = false;
        if let Some((higher, from_claimant)) = influence.claim {
            claim = Claim { direction: heading, ..higher };
            // One that is leaving anyway only needs the right to go on.
            is_yielding = heading.dot(from_claimant) < 0.2 || heading.dot(higher.direction) < 0.0;
            if is_yielding {
                velocity = way_out(&higher, from_claimant) * wish.top_speed;
            }
        }

        let is_swerving = velocity != wish.velocity;
        let wanted = if is_swerving {
            velocity.clamp_length_max(wish.top_speed) - wish.velocity
        } else {
            Vec2::ZERO
        };
        let mut swerve = wish.swerve.lerp(wanted, self.seconds / (self.seconds + SWERVE_EASING));
        if !is_swerving && swerve.length() <= 0.01 * wish.top_speed {
            swerve = Vec2::ZERO;
        }
        let Influence { blocker, meets_gathering, parting, .. } = influence;
        let mut steering =
            Steering { position: None, swerve, claim, blocker, is_yielding, meets_gathering };
        if swerve != Vec2::ZERO
            || parting != Vec2::ZERO
            || !self.room.is_open()
            || wish.acceleration.is_finite()
        {
            steering.position = Some(self.step(body, wish, parting, &mut steering));
        }
        steering
    }

    fn step(&self, body: &Body, wish: &Wish, parting: Vec2, steering: &mut Steering) -> Vec2 {
        let slide = |step| self.cells.slide(body.position, step, body.radius) - body.position;
        let velocity = (wish.velocity + steering.swerve).clamp_length_max(wish.top_speed);
        let velocity = body.velocity.move_towards(velocity, wish.acceleration * self.seconds);
        let wanted = (velocity * self.seconds).clamp_length_max(wish.straight_ahead.max(0.15));
        let mut step = slide(wanted);
        if steering.is_yielding {
            steering.claim.direction = step.normalize_or_zero();
        }
        let allowed = self.room.nearest(step);
        if allowed != step {
            step = slide(allowed);
            step *= self.room.share_of(step);
            if step.length() < CRAWL * wanted.length() {
                step = Vec2::ZERO;
            }
        } else if parting == Vec2::ZERO {
            return body.position + step;
        }
        let parting = parting * (self.seconds / (self.seconds + PARTING_TIME));
        let longest = wish.top_speed.max(PARTING_SPEED) * self.seconds;
        body.position + slide((step + parting).clamp_length_max(longest))
    }

    #[inline]
    fn look_round(&mut self, body: &Body, wish: &Wish, wake: &mut impl FnMut(usize)) -> Influence {
        let mut influence = Influence::default();
        self.room.clear();
        let stride = wish.top_speed * self.seconds;
        let near = (2.0 * stride + TOUCH).min(FARTHEST_LOOK);
        let is_walking = wish.velocity != Vec2::ZERO;
        let look = if is_walking { near.max(LOOK_AHEAD) } else { near };
        for layer in self.layers {
            layer.near(
                body.position,
                body.radius + look,
                #[inline(always)]
                |other| {
                    if other.id == body.id || !body.groups.avoid(other.groups) {
                        return;
                    }
                    let offset = other.position - body.position;
                    influence.swerve += veer(body, wish, other, offset);
                    let reach = body.radius + other.radius + near;
                    if offset.length_squared() < reach * reach {
                        self.meet(body, wish, other, &mut influence, wake);
                    }
                },
            );
        }
        influence
    }

    /// Takes account of a body that could be touched in this step.
    fn meet(
        &mut self,
        body: &Body,
        wish: &Wish,
        other: &Body,
        influence: &mut Influence,
        wake: &mut impl FnMut(usize),
    ) {
        let (towards, gap) = bearing(body, other);
        // Each may close half the gap, so they can't meet whatever the other does.
        self.room.limit(towards, 0.5 * gap.max(0.0));
        if gap < -OVERLAP_IGNORED && body.stance != Stance::Firm {
            influence.parting +=
                towards * gap * if other.stance == Stance::Firm { 2.0 } else { 1.0 };
        }
        if other.stance == Stance::Asleep {
            disturb(body, other, towards, gap, wake);
        }
        if let Some(claim) = other.claim.on(body, -towards)
            && claim.rank > influence.claim.map_or(wish.rank, |(highest, _)| highest.rank)
        {
            influence.claim = Some((claim, -towards));
        }
        let shares_goal = body.goal.is_shared_with(other.goal);
        influence.meets_gathering |= shares_goal && other.has_gathered && gap < TOUCH;
        let squareness = wish.velocity.dot(towards);
        if squareness > influence.blocker_squareness {
            let is_oncoming =
                other.claim.direction.dot(wish.velocity) < 0.0 && other.claim.rank > Rank::NONE;
            influence.blocker =
                Some(Blocker { id: other.id, stance: other.stance, is_oncoming, shares_goal });
            influence.blocker_squareness = squareness;
        }
    }
}

/// The direction from `body` to `other`, and the gap between their edges.
#[inline]
fn bearing(body: &Body, other: &Body) -> (Vec2, f32) {
    let offset = other.position - body.position;
    let distance = offset.length();
    let towards = if distance > 1e-4 {
        offset / distance
    } else {
        (scatter(other.id) - scatter(body.id)).normalize_or(Vec2::X)
    };
    (towards, distance - body.radius - other.radius)
}

/// A point that differs from body to body, for those on one spot to part by.
fn scatter(id: BodyId) -> Vec2 {
    Vec2::from(
        [0xc13f_a9a9_u32, 0x91e1_0da5].map(|step| (id.bits().wrapping_mul(step) >> 8) as f32),
    )
}

fn disturb(body: &Body, sleeper: &Body, towards: Vec2, gap: f32, wake: &mut impl FnMut(usize)) {
    if let Some(agent) = sleeper.id.agent()
        && sleeper.groups.avoid(body.groups)
        && (gap < -OVERLAP_IGNORED || body.claim.on(sleeper, towards).is_some())
    {
        wake(agent);
    }
}

/// The change of velocity that takes `body` past `other`, if they are on a collision course.
#[inline(always)]
fn veer(body: &Body, wish: &Wish, other: &Body, offset: Vec2) -> Vec2 {
    let closing = wish.velocity - other.velocity;
    let (speed, reach) = (closing.length(), body.radius + other.radius);
    let (ahead, left) = (closing.dot(offset) / speed, closing.perp_dot(offset) / speed);
    let is_before_my_turn = wish.velocity.dot(offset) < wish.straight_ahead * wish.top_speed;
    let is_in_front = wish.velocity.dot(offset) > 0.0;
    if !((ahead > 0.0) & (left.abs() < reach + ELBOW_ROOM) & is_in_front & is_before_my_turn) {
        return Vec2::ZERO;
    }
    let side = if left > -KEEP_RIGHT * reach { 1.0 } else { -1.0 };
    let share = if other.stance == Stance::Walking { 0.6 } else { 1.0 };
    let time = ((ahead - 0.5 * reach) / speed).max(QUICKEST_SWERVE);
    closing.perp() * (-side * share * (reach + ELBOW_ROOM - side * left) / (speed * time))
}
