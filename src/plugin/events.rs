//! Each event goes both to observers and, as a message, to `MessageReader`s.

use bevy::prelude::*;

use super::FailReason;
use crate::agent::BlockReason;

/// An agent has reached a fixed goal, once for each order, or has caught what it chases, at each catch.
#[derive(EntityEvent, Message, Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathArrived {
    /// The agent.
    pub entity: Entity,
}

/// An agent is as near as it can get, or is stuck in a crowd. It is sent once for each such spell.
#[derive(EntityEvent, Message, Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathBlocked {
    /// The agent.
    pub entity: Entity,
    /// What is in its way.
    pub reason: BlockReason,
}

/// An agent's order is over, and it has not arrived.
#[derive(EntityEvent, Message, Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathFailed {
    /// The agent.
    pub entity: Entity,
    /// What went wrong.
    pub reason: FailReason,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Notice {
    Arrived,
    Blocked(BlockReason),
    Failed(FailReason),
}

/// This frame's events, held until every agent's components agree with them.
#[derive(Resource, Debug, Default)]
pub(super) struct Outbox(pub(super) Vec<(Entity, Notice)>);
