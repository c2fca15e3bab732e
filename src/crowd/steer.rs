//! One body's step: veer, respect right of way, keep clear of neighbours, and resolve overlaps.

use bevy::math::Vec2;

use super::{
    Body, Claim, DesiredMotion, Placement, Rank, Stance, Swerve,
    contact::{Contact, DEEP_OVERLAP, OVERLAP_ALLOWED, TOUCH},
    half_planes::HalfPlanes,
    layer::BodyLayer,
    right_of_way::{CLAIM_RANGE, InheritedClaim, STALLED},
    veer::Veer,
};
use crate::map::{Cells, NavMap};

/// How far beyond its own edge a walking body looks.
const LOOK_AHEAD: f32 = 1.5;
/// A body looks four steps ahead if that is farther than `LOOK_AHEAD`, up to this distance.
const FARTHEST_LOOK: f32 = 6.0;
/// The time that a swerve takes to build up and die down.
const SWERVE_EASING: f32 = 0.08;
/// The share of its speed at which a body backs away from a stalled body of higher rank.
const BACKING_OFF: f32 = 0.4;
/// A body is pinned if the walls leave less than this share of its step.
const PINNED: f32 = 0.3;
/// The time in which an overlap is resolved, and the speed that even a slow body may use for that.
const PARTING_TIME: f32 = 0.08;
const PARTING_SPEED: f32 = 1.0;
/// A hindered body that could do less than this share of its step stands still.
const CRAWL: f32 = 0.05;
/// The cosine to its heading at which a body meets a cluster, and the smaller one at which its way stays closed.
const MEETS_CLUSTER: f32 = 0.45;
const CLOSES_WAY: f32 = 0.42;

/// The body that is most in an agent's way.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Blocker {
    pub(crate) stance: Stance,
    pub(crate) shares_goal: bool,
    pub(crate) placement: Placement,
    /// Whether the body stands so squarely in the way that nothing slides past it.
    pub(crate) closes_way: bool,
}

/// How an agent moves in this step, and why. It fills one cache line.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Steering {
    /// If false, the agent can follow its route exactly.
    pub(crate) is_hindered: bool,
    /// The position after the step. Valid only if `is_hindered`.
    pub(crate) position: Vec2,
    pub(crate) swerve: Swerve,
    pub(crate) claim: Claim,
    pub(crate) blocker: Option<Blocker>,
    /// The agent yields to another that it meets head-on, where the walls leave no room to pass.
    pub(crate) is_cornered: bool,
    /// The agent has to yield, and walls block it.
    pub(crate) is_pinned: bool,
    /// Agents with the same goal have gathered right ahead.
    pub(crate) meets_cluster: bool,
}

/// The combined effect of a body's close neighbours.
#[derive(Default)]
struct Press<'a> {
    /// The change of velocity that keeps the body from pressing on neighbours of higher rank.
    queueing: Vec2,
    parting: Vec2,
    is_deep_in_another: bool,
    /// The highest claim on the body.
    inherited: Option<InheritedClaim<'a>>,
    blocker_squareness: f32,
}

pub(super) struct Surroundings<'a> {
    layers: [&'a BodyLayer; 3],
    map: &'a NavMap,
    /// The cells of the current body's profile map.
    cells: &'a Cells,
    /// The highest speed of any body.
    fastest: f32,
    seconds: f32,
    /// The share of a swerve that one step applies, and the share of an overlap that it resolves.
    easing: f32,
    parting: f32,
    half_planes: HalfPlanes,
}

impl<'a> Surroundings<'a> {
    /// The last of `layers` holds the sleepers.
    pub(super) fn new(
        layers: [&'a BodyLayer; 3],
        map: &'a NavMap,
        fastest: f32,
        seconds: f32,
    ) -> Self {
        let (easing, parting) =
            (seconds / (seconds + SWERVE_EASING), seconds / (seconds + PARTING_TIME));
        Self {
            layers,
            map,
            cells: &map.plain().cells,
            fastest,
            seconds,
            easing,
            parting,
            half_planes: HalfPlanes::default(),
        }
    }

    pub(super) fn disturb_sleepers(&self, body: &Body, wake: &mut impl FnMut(usize)) {
        self.layers[2].near(body.position, body.radius + CLAIM_RANGE, None, |other| {
            Contact::new(body, other).disturb(wake)
        });
    }

    #[inline]
    pub(super) fn steer(
        &mut self,
        body: &Body,
        desired: &DesiredMotion,
        wake: &mut impl FnMut(usize),
    ) -> Steering {
        let claim = Claim {
            rank: desired.rank,
            direction: desired.direction(),
            goal: body.goal,
            is_yielding: false,
        };
        let mut steering = Steering { claim, swerve: desired.swerve, ..Steering::default() };
        let mut press = Press::default();
        self.half_planes.clear();
        self.cells = &self.map.profile_map(desired.profile_map).cells;
        steering.swerve.clearance -= (desired.top_speed + self.fastest) * self.seconds;
        if desired.looks_ahead | desired.swerve.is_pressed | (steering.swerve.clearance < 0.0) {
            self.look_around(body, desired, &mut press, &mut steering, wake);
        }

        let mut change = steering.swerve.veer;
        if press.queueing != Vec2::ZERO {
            change = desired.allow(change + press.queueing);
        }
        if let Some(inherited) = &press.inherited {
            let is_yielding = inherited.turns_back(desired, self.cells);
            steering.claim =
                Claim { direction: desired.direction(), is_yielding, ..inherited.claim };
            if is_yielding {
                change = inherited.way_out() * desired.top_speed - desired.velocity();
                steering.is_cornered = inherited.corners(desired, self.cells);
            }
        }
        let swerve = &mut steering.swerve;
        swerve.is_pressed =
            press.inherited.is_some() | !self.half_planes.is_open() | (press.parting != Vec2::ZERO);
        let is_swerving = (change != Vec2::ZERO)
            | (swerve.now.length_squared() > 1e-4 * desired.top_speed * desired.top_speed);
        swerve.now = if is_swerving { swerve.now.lerp(change, self.easing) } else { Vec2::ZERO };
        if is_swerving | swerve.is_pressed | desired.acceleration.is_finite() {
            steering.is_hindered = true;
            steering.position = self.step(body, desired, &press, &mut steering);
        }
        steering
    }

    /// Takes account of the close bodies, and of the bodies ahead if a look ahead is due.
    #[inline(always)]
    fn look_around<'b>(
        &mut self,
        body: &'b Body,
        desired: &DesiredMotion,
        press: &mut Press<'b>,
        steering: &mut Steering,
        wake: &mut impl FnMut(usize),
    ) where
        'a: 'b,
    {
        let strides = (2.0 * desired.top_speed * self.seconds).min(FARTHEST_LOOK);
        let close = strides.max(CLAIM_RANGE);
        let veers = desired.looks_ahead & (desired.speed > 0.0);
        let look = if veers { (2.0 * strides).clamp(LOOK_AHEAD, FARTHEST_LOOK) } else { close };
        // One disc covers both ranges. Bodies behind count towards the size of the crowd.
        let shift = 0.5 * (look - close);
        let (centre, range) =
            (body.position + shift * desired.heading, body.radius + (look - shift));
        let (mut veer, mut least_gap) = (Veer::default(), close);
        for layer in self.layers {
            layer.near(
                centre,
                range,
                Some(body),
                #[inline(always)]
                |other| {
                    if !body.groups.avoid(other.groups) {
                        return;
                    }
                    if veers {
                        veer.add(body, desired, other);
                    }
                    let reach = body.radius + other.radius + close;
                    if body.position.distance_squared(other.position) < reach * reach {
                        let contact = Contact::new(body, other);
                        least_gap = least_gap.min(contact.gap);
                        self.meet(contact, desired, press, steering, wake);
                    }
                },
            );
        }
        steering.swerve.clearance = least_gap - strides;
        if desired.looks_ahead {
            let is_by_walls = || {
                desired.nears_corner
                    || !self.cells.is_in_the_open(self.cells.lattice.cell_at(body.position))
            };
            steering.swerve.veer = desired.allow(veer.total(desired, is_by_walls));
            steering.swerve.saw_traffic = veer.sees_traffic;
        }
    }

    /// Takes account of a body that is close.
    #[inline(always)]
    fn meet<'b>(
        &mut self,
        contact: Contact<'b>,
        desired: &DesiredMotion,
        press: &mut Press<'b>,
        steering: &mut Steering,
        wake: &mut impl FnMut(usize),
    ) {
        let Contact { body, other, towards, gap } = contact;
        // Each body may close half the gap, so the two can't collide whatever the other does.
        // Pressing into a body that keeps its place would slowly shove it away.
        let is_hard = (other.stance == Stance::Firm)
            | (desired.rank == Rank::NONE)
                & (desired.speed > 0.0)
                & (other.placement != Placement::Away)
                & !body.goal.is_shared_with(other.goal)
            | (other.placement == Placement::Caught);
        let limit = 0.5 * (gap + if is_hard { 0.0 } else { OVERLAP_ALLOWED }).max(0.0);
        if limit < desired.top_speed * self.seconds {
            self.half_planes.limit(towards, limit);
        }
        if contact.overlaps()
            && body.stance != Stance::Firm
            && (other.priority >= body.priority || other.stance == Stance::Firm)
        {
            // A little to one side, so that a row along a wall buckles.
            press.parting += (towards + 0.3 * towards.perp())
                * gap
                * if other.stance == Stance::Firm { 2.0 } else { 1.0 };
            press.is_deep_in_another |= gap < -DEEP_OVERLAP;
        }
        if other.stance == Stance::Asleep {
            contact.disturb(wake);
        }
        let highest =
            press.inherited.as_ref().map_or(desired.rank, |inherited| inherited.claim.rank);
        if (other.claim.rank > highest) & (other.claim.direction.dot(towards) < 0.0) {
            press.inherited = InheritedClaim::new(contact).or(press.inherited);
        }
        let squareness = desired.heading.dot(towards);
        // Bodies that press on a stalled body from all sides would deadlock in an arch.
        if (gap < TOUCH)
            & (other.stance == Stance::Walking)
            & (other.claim.rank > body.claim.rank)
            & (other.velocity.length() < STALLED * desired.top_speed)
        {
            let closeness = 1.0 - gap.max(0.0) / TOUCH;
            press.queueing -=
                towards * desired.speed * (squareness.max(0.0) + BACKING_OFF * closeness);
        }
        let shares_goal = body.goal.is_shared_with(other.goal);
        steering.meets_cluster |= shares_goal
            && other.placement.is_in_cluster()
            && gap < 2.0 * TOUCH
            && squareness > MEETS_CLUSTER;
        if gap < 3.0 * TOUCH && squareness > press.blocker_squareness {
            steering.blocker = Some(Blocker {
                stance: other.stance,
                shares_goal,
                placement: other.placement,
                closes_way: squareness > CLOSES_WAY,
            });
            press.blocker_squareness = squareness;
        }
    }

    #[inline]
    fn step(
        &self,
        body: &Body,
        desired: &DesiredMotion,
        press: &Press,
        steering: &mut Steering,
    ) -> Vec2 {
        let slide = |step| self.cells.slide(body.position, step, body.radius) - body.position;
        let velocity = desired.velocity() + steering.swerve.now;
        let velocity = if desired.acceleration.is_finite() {
            body.velocity.move_towards(velocity, desired.acceleration * self.seconds)
        } else {
            velocity
        };
        // A body that is still braking may be faster than its current top speed.
        let top_speed =
            if desired.acceleration.is_finite() { f32::INFINITY } else { desired.top_speed };
        let wanted = (velocity * self.seconds)
            .clamp_length_max(desired.straight_ahead.max(0.15).min(top_speed * self.seconds));
        if !steering.swerve.is_pressed {
            return body.position + slide(wanted);
        }
        let parting = press.parting * self.parting;
        let longest = desired.top_speed.max(PARTING_SPEED) * self.seconds;

        let mut step = slide(if press.is_deep_in_another {
            wanted
        } else {
            (wanted + parting).clamp_length_max(longest)
        });
        if steering.claim.is_yielding || desired.speed > 0.0 {
            steering.claim.direction = step.normalize_or_zero();
        }
        steering.is_pinned = steering.claim.is_yielding && step.length() < PINNED * wanted.length();
        let allowed = self.half_planes.nearest(step);
        if allowed != step {
            step = slide(allowed);
            step *= self.half_planes.share_of(step);
            step = slide(if step.length() < CRAWL * wanted.length() { Vec2::ZERO } else { step });
        }
        // In a pile every direction is blocked, so separation ignores the half-planes.
        body.position
            + if press.is_deep_in_another {
                slide((step + parting).clamp_length_max(longest))
            } else {
                step
            }
    }
}
