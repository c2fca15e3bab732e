use bevy::math::Vec2;

use super::Neighbours;
use crate::{
    crowd::{GoalKey, Groups},
    map::tile_at,
};

const RING_WIDTH: f32 = 1.5;

/// What the game has set for an agent, checked and in tiles.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Traits {
    pub(crate) speed: f32,
    pub(crate) radius: f32,
    /// Infinite where there is no limit.
    pub(crate) acceleration: f32,
    pub(crate) priority: i8,
    pub(crate) groups: Groups,
    /// Those that it steps to, if it is tile-locked.
    pub(crate) neighbours: Option<Neighbours>,
    pub(crate) holds_ground: bool,
    pub(crate) is_paused: bool,
    /// The game moves it, by the velocity that it is given.
    pub(crate) is_driven: bool,
}

impl Traits {
    #[inline]
    pub(super) fn top_speed(&self) -> f32 {
        if self.is_paused { 0.0 } else { self.speed }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Goal {
    /// Where an agent with no order stands, and goes back to.
    #[default]
    Home,
    Place,
    /// Something that moves, known by this number.
    Target(u32),
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Order {
    pub(crate) goal: Goal,
    /// Where the goal is now.
    pub(crate) point: Vec2,
    /// How far short of that it stops, along the way.
    pub(crate) stopping_distance: f32,
    pub(crate) fails_if_unreachable: bool,
}

impl Order {
    pub(crate) fn stay_at(point: Vec2) -> Self {
        Self { point, ..Self::default() }
    }

    #[inline]
    pub(super) fn is_chase(&self) -> bool {
        matches!(self.goal, Goal::Target(_))
    }

    pub(super) fn key(&self) -> GoalKey {
        // Archers and swordsmen with one goal stop in different places, and are no one gathering.
        let ring = (self.stopping_distance / RING_WIDTH) as u32;
        match self.goal {
            Goal::Home => GoalKey::NONE,
            Goal::Place => GoalKey::of_tile(tile_at(self.point)).in_ring(ring),
            Goal::Target(number) => GoalKey::of_target(number).in_ring(ring),
        }
    }
}
