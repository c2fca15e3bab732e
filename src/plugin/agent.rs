use bevy::prelude::*;

use super::{AgentRoute, AgentVelocity, InvalidValue, PathStatus, enrolment::Enrolment};
use crate::{agent::Traits, crowd::Groups, map::LEAST_RADIUS};

/// How an entity walks. A [`PathRequest`](super::PathRequest) adds the default one.
///
/// With no request the agent is idle: it is still a body that others walk round, and it makes room for
/// them and goes back.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[require(Transform, PathStatus, AgentRoute, AgentVelocity, Enrolment)]
pub struct PathAgent {
    /// In tiles a second. The default is 4.
    pub speed: f32,
    /// In tiles, from 0 to 0.5, which still fits a corridor one tile wide. The default is 0.3.
    pub radius: f32,
    /// From the entity's position to its feet, in world units. The feet are what walks on the map.
    pub feet_offset: Vec2,
    /// Who moves the entity.
    pub mover: Mover,
    /// A paused agent keeps its order, stands still, and makes room for nobody.
    pub paused: bool,
    /// The most that its speed changes in a second, in tiles a second. It still stops at once rather
    /// than walk into a wall or a body. The default is no limit.
    pub acceleration: Option<f32>,
    /// An agent gives way to any with a higher priority. The default is 0.
    pub priority: i8,
    /// Whether it stays put when it is not walking, and lets others find their way round.
    pub holds_ground: bool,
    /// Which bodies it avoids, and which avoid it.
    pub groups: AvoidanceGroups,
}

impl Default for PathAgent {
    fn default() -> Self {
        Self {
            speed: 4.0,
            radius: 0.3,
            feet_offset: Vec2::ZERO,
            mover: Mover::default(),
            paused: false,
            acceleration: None,
            priority: 0,
            holds_ground: false,
            groups: AvoidanceGroups::default(),
        }
    }
}

impl PathAgent {
    /// The first field that is not valid, if any.
    pub(super) fn traits(&self) -> Result<Traits, InvalidValue> {
        InvalidValue::Speed.check(self.speed.is_finite() && self.speed >= 0.0)?;
        InvalidValue::Radius.check((0.0..=0.5).contains(&self.radius))?;
        InvalidValue::FeetOffset.check(self.feet_offset.is_finite())?;
        InvalidValue::Acceleration
            .check(self.acceleration.is_none_or(|limit| limit.is_finite() && limit > 0.0))?;
        // Beyond this it crosses any map within a frame, and its square would overflow.
        let fastest = 1e9;
        Ok(Traits {
            speed: self.speed.min(fastest),
            radius: self.radius.max(LEAST_RADIUS),
            acceleration: self.acceleration.map_or(f32::INFINITY, |limit| limit.min(fastest)),
            priority: self.priority,
            groups: self.groups.into(),
            holds_ground: self.holds_ground,
            is_paused: self.paused,
            is_driven: self.mover == Mover::Game,
        })
    }
}

/// Who moves an agent.
#[derive(Reflect, Debug, Clone, Copy, Default, PartialEq, Eq)]
#[reflect(Debug, Clone, Default, PartialEq)]
pub enum Mover {
    /// The plugin moves its `Transform`, though never its z.
    #[default]
    Plugin,
    /// The plugin leaves its `Transform` alone. The game moves it by its [`AgentVelocity`].
    Game,
}

/// Up to 16 groups of bodies, one for each bit. A body avoids another if it
/// [`avoids`](Self::avoids) a group that the other is a [`member_of`](Self::member_of).
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
#[reflect(Debug, Clone, Default, PartialEq)]
pub struct AvoidanceGroups {
    /// The default is the first group alone.
    pub member_of: u16,
    /// The default is the first group alone.
    pub avoids: u16,
}

impl AvoidanceGroups {
    /// Avoidance off: it walks through everyone, and everyone through it.
    pub const NONE: Self = Self::only(0);

    /// A member of these groups, which avoids these and no others.
    pub const fn only(groups: u16) -> Self {
        Self { member_of: groups, avoids: groups }
    }
}

impl Default for AvoidanceGroups {
    fn default() -> Self {
        Self::only(1)
    }
}

impl From<AvoidanceGroups> for Groups {
    fn from(AvoidanceGroups { member_of, avoids }: AvoidanceGroups) -> Self {
        Self { member_of, avoids }
    }
}
