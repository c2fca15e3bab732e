use bevy::prelude::*;

use super::{AgentRoute, AgentVelocity, InvalidValue, PathStatus, handle::AgentHandle};
use crate::{
    agent::AgentParams,
    crowd::Groups,
    map::{LEAST_RADIUS, NavMap, NavProfile, Neighbours},
};

/// How an entity walks. A [`PathRequest`](super::PathRequest) adds the default one.
///
/// With no request the agent is idle: it is still a body that others walk round, and it makes room for
/// them and goes back.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs_pathing::prelude::*;
/// let ogre = PathAgent { speed: 2.0, radius: 0.9, priority: 1, ..default() };
/// let pawn = PathAgent { movement: Movement::TileLocked(Neighbours::Four), ..default() };
/// ```
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
#[require(Transform, PathStatus, AgentRoute, AgentVelocity, AgentHandle)]
pub struct PathAgent {
    /// In tiles a second. The default is 4.
    pub speed: f32,
    /// In tiles, up to [`NavMap::MAX_RADIUS`]. It fits a gap twice as wide. The default is 0.3.
    pub radius: f32,
    /// The terrains that it crosses. The default is plain floor alone.
    pub profile: NavProfile,
    /// From the entity's position to its feet, in world units. The feet are what walks on the map.
    pub feet_offset: Vec2,
    /// Whether it goes anywhere, or from tile centre to tile centre.
    pub movement: Movement,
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
            profile: NavProfile::default(),
            feet_offset: Vec2::ZERO,
            movement: Movement::default(),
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
    pub(super) fn params(&self) -> Result<AgentParams, InvalidValue> {
        InvalidValue::Speed.check(self.speed.is_finite() && self.speed >= 0.0)?;
        InvalidValue::Radius.check((0.0..=NavMap::MAX_RADIUS).contains(&self.radius))?;
        InvalidValue::Profile.check(self.profile.check().is_ok())?;
        InvalidValue::FeetOffset.check(self.feet_offset.is_finite())?;
        InvalidValue::Acceleration
            .check(self.acceleration.is_none_or(|limit| limit.is_finite() && limit > 0.0))?;
        // Beyond this it crosses any map within a frame, and its square would overflow.
        let fastest = 1e9;
        Ok(AgentParams {
            speed: self.speed.min(fastest),
            radius: self.radius.max(LEAST_RADIUS),
            acceleration: self.acceleration.map_or(f32::INFINITY, |limit| limit.min(fastest)),
            priority: self.priority,
            groups: self.groups.into(),
            neighbours: match self.movement {
                Movement::Free => None,
                Movement::TileLocked(neighbours) => Some(neighbours),
            },
            holds_ground: self.holds_ground,
            is_paused: self.paused,
            is_driven: self.mover == Mover::Game,
        })
    }
}

/// Where an agent can be.
#[derive(Reflect, Debug, Clone, Copy, Default, PartialEq, Eq)]
#[reflect(Debug, Clone, Default, PartialEq)]
pub enum Movement {
    /// Anywhere on the floor, going at any angle.
    #[default]
    Free,
    /// On a tile's centre, or stepping to a neighbour's. No two such agents share or swap a tile, or
    /// cross diagonals. Add [`TurnBased`] for one that steps only when the game says so.
    TileLocked(Neighbours),
}

/// Makes a tile-locked agent take only the steps that the game gives it.
#[derive(Component, Reflect, Debug, Clone, Default, PartialEq, Eq)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
#[require(PathAgent)]
pub struct TurnBased {
    pub(super) steps: u32,
}

impl TurnBased {
    /// Lets it take one more step. It uses that up by moving, by making room for another agent, or by
    /// having nowhere to go.
    pub fn give_step(&mut self) {
        self.steps = self.steps.saturating_add(1);
    }

    /// Whether it has finished all the steps that it was given.
    pub fn is_done(&self) -> bool {
        self.steps == 0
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
