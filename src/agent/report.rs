use bevy::reflect::Reflect;

/// Why an agent can't get on. Its order stands, and it may still arrive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Reflect)]
#[reflect(Debug, Clone, PartialEq, Hash)]
#[non_exhaustive]
pub enum BlockReason {
    /// The goal is in a wall, off the map or walled off, and the agent is as near as it can get.
    Unreachable,
    /// Other agents or obstacles are in the way, and there is no way round them.
    Crowd,
    /// It flees, is not yet safe, and can get no farther from the threat.
    Cornered,
}

/// Something that has just happened to an agent's order.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum News {
    Arrived,
    Blocked(BlockReason),
    /// The goal can't be reached, and the order asks to fail then.
    GaveUp,
}

/// What an agent is doing about its order.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Activity {
    #[default]
    Idle,
    Paused,
    Planning,
    Moving,
    MovingToNearest,
    LeavingWall,
    Arrived,
    Blocked(BlockReason),
}
