//! Steering around bodies on a collision course.
//!
//! With few neighbours, a body passes each on the nearer side. In a crowd all keep right, which
//! sorts two streams into lanes. Lanes do more to clear a door than right of way does.

use bevy::math::{FloatExt, Vec2};

use super::{Body, DesiredMotion, Stance};

/// The gap that a body tries to leave when it passes another.
const PASSING_GAP: f32 = 0.18;
/// The least time that a swerve is spread over, in seconds.
const QUICKEST_SWERVE: f32 = 0.1;
const QUICKEST_SWERVE_IN_CROWD: f32 = 0.4;
/// A body swerves harder than is needed to clear the other, since it eases into the swerve.
const GAIN: f32 = 1.5;
/// This many walking neighbours make a crowd: few near walls, and more in the open.
const CROWD_BY_WALLS: u32 = 3;
const CROWD_IN_OPEN: u32 = 7;
/// How far to the right a neighbour may be, in sums of the two radii, and still be passed on the right.
const KEEP_RIGHT: f32 = 0.15;
const KEEP_RIGHT_IN_CROWD: f32 = 1.3;
/// In a crowd, an oncoming body within this gap causes a drift to the right at this share of the speed.
const LANE_RANGE: f32 = 0.7;
const LANE_DRIFT: f32 = 0.7;
/// The share of veering that is left in a jam, where veering only turns claims away from the route.
const LEFT_IN_JAM: f32 = 0.3;

/// The changes of velocity that a body's neighbours call for.
#[derive(Default)]
pub(super) struct Veer {
    by_nearer_sides: Vec2,
    by_keeping_right: Vec2,
    walking: u32,
    meets_oncoming: bool,
    /// A neighbour with another goal is making progress.
    pub(super) sees_traffic: bool,
}

impl Veer {
    #[inline(always)]
    pub(super) fn add(&mut self, body: &Body, desired: &DesiredMotion, other: &Body) {
        if other.priority < body.priority && other.stance != Stance::Firm {
            return;
        }
        let (offset, reach) = (other.position - body.position, body.radius + other.radius);
        let (in_front, agreement) =
            (desired.heading.dot(offset), desired.heading.dot(other.claim.direction));
        let is_walking = other.stance == Stance::Walking;
        self.walking += u32::from(is_walking);
        self.sees_traffic |= other.is_getting_on & (other.goal != body.goal);
        self.meets_oncoming |= (agreement < -0.5)
            & (in_front > 0.3 * reach)
            & (offset.length_squared() < (reach + LANE_RANGE) * (reach + LANE_RANGE));

        let closing = desired.velocity() - other.velocity;
        let (along, across, space) =
            (closing.dot(offset), closing.perp_dot(offset), reach + PASSING_GAP);
        let will_meet =
            (along > 0.0) & (across * across < space * space * closing.length_squared());
        if !(will_meet & (in_front > 0.0) & (in_front < desired.straight_ahead)) {
            return;
        }
        let speed = closing.length().max(1e-6);
        let (ahead, left) = (along / speed, across / speed);
        let pass = |keep_right: f32, quickest: f32| {
            let to_right = if left > -keep_right * reach { space - left } else { -space - left };
            closing.perp() * (-GAIN * to_right / (ahead - 0.5 * reach).max(quickest * speed))
        };
        self.by_nearer_sides += pass(KEEP_RIGHT, QUICKEST_SWERVE);
        self.by_keeping_right += pass(
            if is_walking { KEEP_RIGHT_IN_CROWD } else { KEEP_RIGHT },
            QUICKEST_SWERVE_IN_CROWD,
        );
    }

    #[inline]
    pub(super) fn total(
        &self,
        desired: &DesiredMotion,
        is_by_walls: impl FnOnce() -> bool,
    ) -> Vec2 {
        let drift =
            if self.meets_oncoming { -LANE_DRIFT * desired.velocity().perp() } else { Vec2::ZERO };
        let is_in_crowd =
            self.walking >= CROWD_IN_OPEN || self.walking >= CROWD_BY_WALLS && is_by_walls();
        let total = if is_in_crowd { self.by_keeping_right + drift } else { self.by_nearer_sides };
        total.clamp_length_max(3.0 * desired.speed) * 1.0.lerp(LEFT_IN_JAM, desired.jammed)
    }
}
