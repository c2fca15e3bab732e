use bevy::prelude::*;
use thiserror::Error;

use super::{Agent, AgentState, Outcome};
use crate::map::NavMap;

/// What an agent is doing, and why. The plugin writes it, and loading a saved game ignores it.
#[derive(Component, Reflect, Debug, Clone, Copy, Default, PartialEq, Eq)]
#[component(clone_behavior = Ignore)]
#[type_path = "bevy_gbfs_pathing"]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum PathStatus {
    /// It has no order.
    #[default]
    Idle,
    /// It has an order, and stands until it can start.
    Waiting(WaitReason),
    /// It is on its way to the goal.
    Moving,
    /// The goal can't be reached, and it is on its way to the nearest place that can.
    MovingToNearest,
    /// It is in a wall, and is leaving by the shortest way.
    LeavingWall,
    /// It is on a [`NavLink`](crate::NavLink), and has [`CrossingLink`](crate::CrossingLink).
    CrossingLink,
    /// [`PathAgent::paused`](crate::PathAgent::paused) is set.
    Paused,
    /// It is at its goal or in the crowd round that, or has caught its target and the target is still near.
    Arrived,
    /// It can't get on for now. The order stands.
    Blocked(BlockReason),
    /// The order is over, until another is inserted.
    Failed(FailReason),
}

/// What an agent waits for.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[reflect(Debug, Clone, PartialEq, Hash)]
#[non_exhaustive]
pub enum WaitReason {
    /// There is no tilemap with a [`NavGrid`](crate::NavGrid), or not the one that it was given.
    NoMap,
    /// The map is new, or this kind of agent is, and an index is being built.
    Indexing,
    /// Its route is queued, or being planned.
    Planning,
    /// The entity that it chases is disabled.
    TargetDisabled,
}

/// Why an agent can't get on. Its order stands, and it may still arrive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Reflect)]
#[reflect(Debug, Clone, PartialEq, Hash)]
#[non_exhaustive]
pub enum BlockReason {
    /// The goal is in a wall, off the map or walled off, and the agent is as near as it can get.
    Unreachable,
    /// Other agents or obstacles are in the way, and there is no way round them.
    Crowd,
    /// The agent flees, is not yet safe, and can get no farther from the threat.
    Cornered,
}

/// Why an order is over.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq, Hash, Error)]
#[reflect(Debug, Clone, PartialEq, Hash)]
#[non_exhaustive]
pub enum FailReason {
    /// The entity that it chased was despawned, or has no `Transform`.
    #[error("its target is gone")]
    TargetGone,
    /// The goal can't be reached, and the request was to
    /// [`fail_if_unreachable`](crate::PathRequest::fail_if_unreachable).
    #[error("its goal can't be reached")]
    Unreachable,
    /// A value can't be used.
    #[error(transparent)]
    Invalid(#[from] InvalidValue),
}

/// A value that the game gave, and that can't be used.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq, Hash, Error)]
#[reflect(Debug, Clone, PartialEq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says it")]
pub enum InvalidValue {
    #[error("its `speed` must be finite and not negative")]
    Speed,
    #[error("its `radius` must be from 0 to {} tiles", NavMap::MAX_RADIUS)]
    Radius,
    #[error("each cost in its `profile` must be from {} to {}", NavMap::MIN_COST, NavMap::MAX_COST)]
    Profile,
    #[error(
        "its map has {} other kinds of agent, by `profile`, width and `Neighbours`, which is the limit",
        NavMap::MAX_KINDS
    )]
    Kind,
    #[error("its `acceleration` must be finite and above zero")]
    Acceleration,
    #[error("its `feet_offset` must be finite")]
    FeetOffset,
    #[error(
        "its position must be finite, each ancestor needs a `Transform` with a scale that is not zero, and `ChildOf` must form no cycle"
    )]
    Position,
    #[error("it needs a goal, which must be a finite place and not the agent itself")]
    Goal,
    #[error("its stopping distance must be finite and not negative")]
    StoppingDistance,
    #[error("its safe distance, or the radius that it wanders in, must be finite and not negative")]
    Range,
    #[error("its pause must be finite and not negative")]
    Pause,
    #[error("the weight of its strategy must be finite and not negative")]
    Weight,
}

impl InvalidValue {
    pub(crate) fn check(self, is_valid: bool) -> Result<(), Self> {
        if is_valid { Ok(()) } else { Err(self) }
    }
}

impl Agent {
    /// The status follows from the state and the monitor alone.
    #[inline(always)]
    pub(crate) fn status(&self) -> PathStatus {
        match self.state {
            _ if self.order.is_home() => PathStatus::Idle,
            _ if self.params.is_paused => PathStatus::Paused,
            AgentState::Following { .. } | AgentState::Yielding(_) if self.monitor.is_stuck() => {
                PathStatus::Blocked(BlockReason::Crowd)
            }
            AgentState::Yielding(_) if self.monitor.is_circling() => {
                PathStatus::Blocked(BlockReason::Crowd)
            }
            AgentState::Following { .. } if self.route.is_partial => PathStatus::MovingToNearest,
            AgentState::Following { .. } | AgentState::Yielding(_) => PathStatus::Moving,
            AgentState::Settled(rest) => match rest.outcome {
                Outcome::Arrived => PathStatus::Arrived,
                Outcome::Queued => PathStatus::Blocked(BlockReason::Crowd),
                Outcome::NearestReachable => PathStatus::Blocked(BlockReason::Unreachable),
                Outcome::Cornered => PathStatus::Blocked(BlockReason::Cornered),
            },
            AgentState::Escaping { trapped_at: Some(_) } => {
                PathStatus::Blocked(BlockReason::Unreachable)
            }
            AgentState::Escaping { .. } if !self.route.is_empty() => PathStatus::LeavingWall,
            AgentState::Waiting | AgentState::Escaping { .. } => {
                PathStatus::Waiting(WaitReason::Planning)
            }
            AgentState::OnLink => PathStatus::CrossingLink,
        }
    }
}
