//! What locomotion keeps of an agent, and what it reports after each step.

use bevy::math::{IVec2, Vec2};

use super::Hindrance;
use crate::crowd::{Claim, Swerve};

#[derive(Debug, Default)]
pub(crate) struct Motion {
    pub(crate) position: Vec2,
    pub(crate) velocity: Vec2,
    /// Where the last step led. The game takes a driven agent there.
    pub(crate) bound_for: Vec2,
    /// The most speed that limited acceleration can have gathered. A shove adds none.
    pub(crate) pace: f32,
    pub(crate) claim: Claim,
    pub(crate) swerve: Swerve,
    /// Whether the agent has left the planned line, so that the way ahead needs checking.
    pub(crate) is_off_line: bool,
    /// False while the agent's centre is in a wall, or may be.
    pub(crate) is_in_crowd: bool,
    /// The cell that a tile-locked agent stands on or is stepping to.
    pub(crate) reserved_cell: Option<IVec2>,
    /// The steps that a turn-based agent may still take.
    pub(crate) turns: Option<u32>,
    /// The steps that it has used since the game was last told.
    pub(crate) turns_taken: u32,
}

impl Motion {
    pub(crate) fn end_turn(&mut self) {
        if let Some(turns @ 1..) = &mut self.turns {
            *turns -= 1;
            self.turns_taken += 1;
        }
    }
}

/// What stands next to a settled agent, on the side of its goal.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum WayAhead {
    #[default]
    Open,
    /// Bodies at its sides, which it may be able to slide past.
    Narrow,
    /// A body that may leave at any time.
    Crossed,
    /// A settled agent, which wakes its neighbours when it leaves.
    Taken,
}

/// One step of a free or a tile-locked agent.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct StepReport {
    /// The time that has passed for the agent. For a turn-based agent only turns take time.
    pub(crate) seconds: f32,
    /// How far the agent would have walked in that time, alone.
    pub(crate) stride: f32,
    /// Whether it hardly moved.
    pub(crate) is_slow: bool,
    /// Whether it is between two tiles, where it can't settle.
    pub(crate) is_mid_step: bool,
    /// Whether a wall has come between the agent and its next corner.
    pub(crate) has_lost_route: bool,
    pub(crate) hindrance: Option<Hindrance>,
    pub(crate) way_ahead: WayAhead,
    /// Whether a settled agent with the same goal stands right ahead.
    pub(crate) meets_cluster: bool,

    /// `Some` if the agent had to make room, with whether the other is on its first visit to its goal.
    pub(crate) made_room: Option<bool>,
}
