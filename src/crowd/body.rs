use bevy::math::{IVec2, Vec2};

use super::{Claim, Rank};
use crate::map::ClassId;

/// Identifies a body. Agents and obstacles are numbered separately.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BodyId(u32);

impl BodyId {
    const OBSTACLE: u32 = 1 << 31;

    #[inline]
    pub(crate) fn of_agent(agent: usize) -> Self {
        Self(agent as u32)
    }

    pub(crate) fn of_obstacle(obstacle: usize) -> Self {
        Self(obstacle as u32 | Self::OBSTACLE)
    }

    #[inline]
    pub(crate) fn agent(self) -> Option<usize> {
        (self.0 < Self::OBSTACLE).then_some(self.0 as usize)
    }

    /// The index among the agents, or among the obstacles.
    #[inline]
    pub(super) fn number(self) -> usize {
        (self.0 & !Self::OBSTACLE) as usize
    }

    #[inline]
    pub(super) fn bits(self) -> u32 {
        self.0
    }
}

/// Equal for agents that are going to the same place.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GoalKey(u32);

impl GoalKey {
    /// The key of a body with no goal.
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn of_tile(tile: IVec2) -> Self {
        Self(1 << 30 | (tile.y as u32 & 0x7fff) << 15 | tile.x as u32 & 0x7fff)
    }

    pub(crate) fn of_target(number: u32) -> Self {
        Self(1 << 31 | number)
    }

    /// Another key for each distance from the same goal.
    pub(crate) fn in_ring(self, ring: u32) -> Self {
        if self == Self::NONE { self } else { Self(self.0 ^ ring.wrapping_mul(0x9e37_79b9) >> 2) }
    }

    #[inline]
    pub(crate) fn is_shared_with(self, other: Self) -> bool {
        self == other && self != Self::NONE
    }
}

/// Sets of up to 16 groups, as bits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Groups {
    pub(crate) member_of: u16,
    pub(crate) avoids: u16,
}

impl Groups {
    #[inline]
    pub(crate) fn avoid(self, other: Self) -> bool {
        self.avoids & other.member_of != 0
    }
}

/// How a body behaves towards others.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Stance {
    /// Following a route.
    #[default]
    Walking,
    /// Standing, and yields to others.
    Resting,
    /// Like `Resting`, but must be woken first.
    Asleep,
    /// Never yields.
    Firm,
}

/// Where a body is, relative to its goal.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Placement {
    #[default]
    Away,
    /// Settled with no order.
    Home,
    /// At the goal, or as near as the other agents there allow.
    Gathered,
    /// At the chased target. The body does not yield to the other chasers.
    Caught,
}

impl Placement {
    #[inline]
    pub(crate) fn is_in_cluster(self) -> bool {
        matches!(self, Self::Gathered | Self::Caught)
    }
}

/// A body as its neighbours see it. It fills one cache line.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Body {
    pub(crate) position: Vec2,
    pub(crate) velocity: Vec2,
    pub(crate) claim: Claim,
    pub(crate) radius: f32,
    pub(crate) id: BodyId,
    pub(crate) goal: GoalKey,
    pub(crate) groups: Groups,
    /// The priority of the body's own order, ignoring any inherited claim.
    pub(crate) priority: i8,
    pub(crate) stance: Stance,
    pub(crate) placement: Placement,
    pub(crate) is_getting_on: bool,
    /// Whether the body is an agent that the crowd moves.
    pub(crate) is_steered: bool,
}

/// How far avoidance has turned an agent's velocity from its desired velocity.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Swerve {
    pub(super) now: Vec2,
    /// The change of velocity that the last look ahead called for.
    pub(super) veer: Vec2,
    /// The agent saw others, with other goals, making progress.
    pub(crate) saw_traffic: bool,
    /// How much nearer the nearest body must come before it can limit a step.
    pub(super) clearance: f32,
    /// A nearby body constrained the agent, so the agent checks for claims in every step.
    pub(crate) is_pressed: bool,
}

/// What an agent would do if it were alone. It fills one cache line.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct DesiredMotion {
    /// Of length 1. A body that stands has none, or faces the crowd that keeps it from its goal.
    pub(crate) heading: Vec2,
    pub(crate) speed: f32,
    pub(crate) top_speed: f32,
    /// How far the agent goes in this direction. Bodies beyond that are not in its way.
    pub(crate) straight_ahead: f32,
    pub(crate) nears_corner: bool,
    pub(crate) rank: Rank,
    /// Rises from 0 to 1 as a delay turns out to be a jam that veering won't clear.
    pub(crate) jammed: f32,
    /// How much the velocity can change in a second.
    pub(crate) acceleration: f32,
    pub(crate) swerve: Swerve,
    /// Whether the agent looks ahead in this step. Between looks it keeps its last veer.
    pub(crate) looks_ahead: bool,
    /// The profile map whose walls the agent collides with.
    pub(crate) profile_map: ClassId,
}

impl DesiredMotion {
    /// Limits a change to the desired velocity, so that the result stays within the top speed.
    #[inline]
    pub(super) fn allow(&self, change: Vec2) -> Vec2 {
        if change == Vec2::ZERO {
            change
        } else {
            (self.velocity() + change).clamp_length_max(self.top_speed) - self.velocity()
        }
    }

    /// The heading, or zero for a body that stands.
    #[inline]
    pub(super) fn direction(&self) -> Vec2 {
        if self.speed > 0.0 { self.heading } else { Vec2::ZERO }
    }

    #[inline]
    pub(super) fn velocity(&self) -> Vec2 {
        self.heading * self.speed
    }
}
