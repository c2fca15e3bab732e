//! Who makes room for whom.
//!
//! A body claims the way that it is trying to go, with a rank. One that stands in the way of a higher
//! claim takes it over, a little weaker, and so a claim travels to the front of a queue or the back
//! of a crowd.

use bevy::math::Vec2;

use super::{Body, BodyId, GoalKey, Stance};

/// How many bodies a claim can pass through.
const HOPS: u64 = 40;
/// A claim reaches a body that lies within this cosine of its direction.
const IN_THE_WAY: f32 = 0.25;

/// The higher goes first: by priority, then by the least way left to walk, then by number. The winner
/// gets nearer its goal, so it keeps winning.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank(u64);

impl Rank {
    /// Claims nothing, and gives way to any claim.
    pub(crate) const NONE: Self = Self(0);
    /// Of what the game moves. It is not passed on far, as nothing can hold such a body back.
    pub(crate) const OBSTACLE: Self = Self(u64::MAX << 8 | 4);

    /// `way_left` is in tiles, and may be negative for an agent that is owed a turn.
    #[inline]
    pub(crate) fn new(priority: i8, way_left: f32, id: BodyId) -> Self {
        let priority = (i16::from(priority) + 129) as u64;
        let nearness =
            ((1 << 26) as f64 - f64::from(way_left) * 64.0).clamp(0.0, (1 << 27) as f64 - 1.0);
        Self(priority << 55 | (nearness as u64) << 28 | u64::from(id.bits() & 0xf_ffff) << 8 | HOPS)
    }

    #[inline]
    fn priority(self) -> i16 {
        (self.0 >> 55) as i16 - 129
    }

    #[inline]
    fn passed_on(self) -> Self {
        if self.0 & 0xff == 0 { Self::NONE } else { Self(self.0 - 1) }
    }
}

/// The way that a body is trying to go, and by what right.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Claim {
    pub(crate) rank: Rank,
    /// Of length 1, or zero.
    pub(crate) direction: Vec2,
    /// That of the agent whose rank it is.
    pub(crate) goal: GoalKey,
}

impl Claim {
    /// What `body` inherits of this claim, if it has to heed it. `towards_body` has length 1.
    #[inline]
    pub(super) fn on(&self, body: &Body, towards_body: Vec2) -> Option<Self> {
        let keeps_its_place = body.stance == Stance::Firm
            || body.priority > 0 && self.rank.priority() < body.priority.into()
            // Those that have caught a target don't make room for the rest of its chasers.
            || body.has_gathered && body.goal.is_target() && body.goal == self.goal;
        (self.direction.dot(towards_body) > IN_THE_WAY && !keeps_its_place)
            .then(|| Self { rank: self.rank.passed_on(), ..*self })
            .filter(|claim| claim.rank > Rank::NONE)
    }
}

/// Aside from the claimant's line and away from it, to its left if there is nothing to choose.
pub(super) fn way_out(claim: &Claim, towards_body: Vec2) -> Vec2 {
    let left = claim.direction.perp();
    let aside = if left.dot(towards_body) > -0.1 { left } else { -left };
    (towards_body + 0.7 * aside).normalize_or(aside)
}
