//! Right of way: which body yields to which, by priority inheritance.
//!
//! A body claims the direction that it is trying to go in, with a rank. A body in the way of a higher claim
//! inherits that claim, a little weaker, so a claim travels to the front of a queue or the back of a crowd.

use bevy::math::{FloatExt, Vec2};

use super::{
    BodyId, DesiredMotion, GoalKey, Placement, Stance,
    contact::{Contact, TOUCH},
};
use crate::map::{Cells, rounded};

/// How many bodies a claim can pass through.
const HOPS: u64 = 44;
/// A claim reaches the bodies squarely in its way within this gap, and any touching body in its way.
pub(super) const CLAIM_RANGE: f32 = 0.6;
const SQUARELY: f32 = 0.75;
/// A body that makes less than this share of its speed is stalled.
pub(super) const STALLED: f32 = 0.2;
/// A body yields unless it moves away from the claimant at this cosine or more. A moving body yields only to
/// a claimant right ahead, a stalled body to any claimant ahead, and in a jam nearly all yield.
const LEAVING: f32 = -0.5;
const LEAVING_IF_STALLED: f32 = -0.15;
const LEAVING_IN_JAM: f32 = 0.7;

/// The higher rank goes first: by priority, then by least remaining distance, then by id. The
/// winner gets nearer its goal, so it keeps winning.
///
/// From the top, its bits are: priority 9, nearness 23, owner 20, hops left 6, latest heir 6.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(u64);

impl Rank {
    const OWNER: u32 = (1 << 20) - 1;
    /// Claims nothing, and yields to any claim.
    pub(crate) const NONE: Self = Self(0);
    /// For a body that the game moves. The claim travels few hops, as nothing can hold such a body back.
    const OBSTACLE: Self = Self(u64::MAX << 12 | 4 << 6);
    /// For a tile-locked agent that only yields or returns to its place. Nothing can hold it back either.
    const OBSTACLE_AT_EASE: Self = Self(Self::OBSTACLE.0 - (1 << 32));

    /// `remaining` is in tiles, and may be negative for an agent that is owed a turn.
    #[inline]
    pub(crate) fn new(priority: i8, remaining: f32, id: BodyId) -> Self {
        let priority = (i16::from(priority) + 129) as u64;
        let farthest = ((1 << 22) - 1) as f32;
        let nearness =
            rounded(Vec2::splat((-16.0 * remaining).clamp(-farthest, farthest))).x + (1 << 22);
        let nearness = nearness as u64;
        Self(priority << 55 | nearness << 32 | u64::from(id.bits() & Self::OWNER) << 12 | HOPS << 6)
    }

    /// The agent that the rank comes from.
    pub(crate) fn owner(self) -> Option<usize> {
        (self.priority() <= i8::MAX.into())
            .then_some(((self.0 >> 12) as u32 & Self::OWNER) as usize)
    }

    /// A rank that moves resting bodies, and yields to all walking bodies.
    pub(crate) fn lowest(id: BodyId) -> Self {
        Self::new(i8::MIN, f32::INFINITY, id)
    }

    /// Just above [`lowest`](Self::lowest), for an agent that has to get past one with that rank.
    pub(crate) fn second_lowest(id: BodyId) -> Self {
        Self(Self::lowest(id).0 + (1 << 32))
    }

    #[inline]
    fn is_lowest(self) -> bool {
        self.0 >> 32 <= Self::second_lowest(BodyId::default()).0 >> 32
    }

    /// Whether the rank's owner is heading somewhere new, and is not just yielding or returning.
    #[inline]
    pub(crate) fn is_active(self) -> bool {
        !self.is_lowest() && self.0 >> 32 != Self::OBSTACLE_AT_EASE.0 >> 32
    }

    #[inline]
    fn priority(self) -> i16 {
        (self.0 >> 55) as i16 - 129
    }

    #[inline]
    fn passed_to(self, heir: BodyId) -> Self {
        // Two heirs of one claim may face each other, so they must differ.
        if self.0 >> 6 & 63 == 0 {
            Self::NONE
        } else {
            Self((self.0 & !63) - 64 + u64::from(heir.bits() % 61))
        }
    }
}

/// The direction that a body is trying to go in, and the rank that backs it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Claim {
    pub(crate) rank: Rank,
    /// A unit vector, or zero.
    pub(crate) direction: Vec2,
    /// The body is yielding to another, and is not following its own route.
    pub(crate) is_yielding: bool,
    /// The goal of the rank's owner.
    pub(crate) goal: GoalKey,
}

impl Claim {
    /// The claim of a body that nothing can hold back.
    pub(crate) fn of_obstacle(velocity: Vec2, is_active: bool) -> Self {
        let rank = if is_active { Rank::OBSTACLE } else { Rank::OBSTACLE_AT_EASE };
        Self { rank, direction: velocity.normalize_or_zero(), ..Self::default() }
    }
}

/// A claim on the place where a body stands.
#[derive(Debug, Clone, Copy)]
pub(super) struct InheritedClaim<'a> {
    /// The claim, with its rank weakened by one hop.
    pub(super) claim: Claim,
    contact: Contact<'a>,
}

impl<'a> InheritedClaim<'a> {
    /// `None` if the body is not in the other's way, or need not yield.
    #[inline]
    pub(super) fn new(contact: Contact<'a>) -> Option<Self> {
        let Contact { body, other, towards, gap } = contact;
        let (claim, reach) = (other.claim, body.radius + other.radius);
        let keeps_its_place = body.stance == Stance::Firm
            || claim.rank.priority().max(0) < body.priority.into()
            || body.placement == Placement::Caught
                && (body.goal == claim.goal || claim.rank.is_lowest());
        let off_line = claim.direction.perp_dot(towards).abs() * (gap + reach);
        let is_in_the_way = claim.direction.dot(towards) < 0.0
            && (gap < 0.3 * TOUCH || gap < CLAIM_RANGE && off_line < SQUARELY * reach);
        let claim = Claim { rank: claim.rank.passed_to(body.id), ..claim };
        (is_in_the_way && !keeps_its_place && claim.rank > Rank::NONE)
            .then_some(Self { claim, contact })
    }

    /// Whether the body must yield. Otherwise it is leaving anyway, and only needs the claim's rank.
    pub(super) fn turns_back(&self, desired: &DesiredMotion, cells: &Cells) -> bool {
        let Contact { body, towards, gap, .. } = self.contact;
        let is_stalled =
            gap < TOUCH && body.velocity.dot(desired.heading) < STALLED * desired.top_speed;
        let is_outclassed = self.claim.rank.priority() > body.priority.into();
        let along_walls =
            (cells.slide(body.position, 0.2 * body.radius * desired.heading, body.radius)
                - body.position)
                .normalize_or_zero();
        let enough = if is_stalled || is_outclassed || desired.rank == Rank::NONE {
            LEAVING_IF_STALLED.lerp(LEAVING_IN_JAM, desired.jammed)
        } else {
            LEAVING
        };
        let leaving = -along_walls.dot(towards);
        desired.speed == 0.0
            || leaving < enough
            || desired.heading.dot(self.claim.direction) < LEAVING
    }

    /// The direction to yield in: away from the claimant and off its line, to its left in a tie.
    pub(super) fn way_out(&self) -> Vec2 {
        let (away, left) = (-self.contact.towards, self.claim.direction.perp());
        let aside = if left.dot(away) > -0.1 { left } else { -left };
        (away + 0.1 * aside - 0.3 * self.claim.direction).normalize_or(aside)
    }

    /// Whether the claimant is a walking agent, met head-on where the walls leave no room to pass.
    pub(super) fn corners(&self, desired: &DesiredMotion, cells: &Cells) -> bool {
        let Contact { body, other, .. } = self.contact;
        let (needed, left) = (body.radius + other.radius, self.claim.direction.perp());
        let room = |side: Vec2| {
            (cells.slide(body.position, side * needed, body.radius) - body.position).dot(side)
        };
        let is_face_to_face = other.id.agent() == self.claim.rank.owner()
            && !self.claim.is_yielding
            && desired.direction().dot(self.claim.direction) <= 0.0;
        is_face_to_face && room(left) + room(-left) < needed
    }
}
