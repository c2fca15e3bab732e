//! Each event goes both to observers and, as a message, to `MessageReader`s.

use bevy::prelude::*;

use super::FailReason;
use crate::{
    agent::{BlockReason, WorldId},
    map::Link,
};

/// An agent has reached a fixed goal, once for each order, or has caught what it chases, at each catch.
/// It also arrives at each stop of a patrol or a wander, and each time that it has fled to safety.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs_pathing::prelude::*;
/// App::new().add_observer(|arrived: On<PathArrived>, mut commands: Commands| {
///     commands.entity(arrived.entity).remove::<PathRequest>();
/// });
/// ```
#[derive(EntityEvent, Message, Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathArrived {
    /// The agent.
    pub entity: Entity,
    /// Which of the request's goals it was, for the nearest of many and for a patrol.
    pub goal: Option<usize>,
}

/// An agent has come to a [`NavLink`](super::NavLink), and has been given
/// [`CrossingLink`](super::CrossingLink).
#[derive(EntityEvent, Message, Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct LinkEntered {
    /// The agent.
    pub entity: Entity,
    /// The entity with the link.
    pub link: Entity,
    /// Where the agent's feet are, in the world.
    pub from: Vec2,
    /// Where they will be.
    pub to: Vec2,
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
    Arrived(Option<usize>),
    /// With where its feet are.
    AtLink(WorldId, Link, Vec2),
    Blocked(BlockReason),
    Failed(FailReason),
}

/// This frame's events, held until every agent's components agree with them.
#[derive(Resource, Debug, Default)]
pub(super) struct Outbox(pub(super) Vec<(Entity, Notice)>);
