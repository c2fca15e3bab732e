//! The parts of a [`PathRequest`](super::PathRequest) as saved games hold them. Every field and variant
//! name in this file is part of the save format, and must not change.

use bevy::{ecs::entity::MapEntities, prelude::*};

use super::{PathGoal, goal_list::GoalList};
use crate::{map::Heuristic, search::Strategy};

#[derive(Reflect, MapEntities, Debug, Clone, PartialEq)]
pub(super) enum Destination {
    One(#[entities] PathGoal),
    /// The goals of a behavior.
    Errand(#[entities] GoalList, SavedBehavior),
}

#[derive(Reflect, Debug, Clone, Copy, PartialEq)]
pub(super) enum SavedBehavior {
    Nearest,
    Flee { safe_distance: f32 },
    Patrol { turns_back: bool },
    Wander { radius: f32, seed: u64 },
}

#[derive(Reflect, Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct SavedMethod {
    pub(super) strategy: Strategy,
    pub(super) heuristic: Option<Heuristic>,
}

/// A patrol's place in its round.
#[derive(Reflect, Debug, Clone, Copy, Default)]
pub(super) struct PatrolProgress {
    pub(super) last_stop: Option<usize>,
    pub(super) is_heading_back: bool,
}

/// An order is the same order however far it has got.
impl PartialEq for PatrolProgress {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
