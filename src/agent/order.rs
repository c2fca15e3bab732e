use bevy::math::Vec2;

use super::WorldId;
use crate::{
    crowd::{GoalKey, Groups},
    map::{Lattice, Neighbours, Shape},
    path::Method,
};

const RING_WIDTH: f32 = 1.5;
/// A chaser has caught a body when their edges are this many tiles apart.
const CATCHING_GAP: f32 = 0.15;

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

    /// The places where it can stand, among tiles of `shape`.
    pub(super) fn lattice(&self, shape: Shape) -> Lattice {
        Lattice::new(shape, self.neighbours.unwrap_or_default(), self.radius)
    }

    /// How far from the centre of a body with `radius` it has caught that body.
    pub(crate) fn catching_distance(&self, radius: f32, shape: Shape) -> f32 {
        self.neighbours.map_or(self.radius + radius + CATCHING_GAP, |neighbours| {
            let steps =
                0.5 * f32::from(Lattice::width_for(self.radius) + Lattice::width_for(radius));
            steps.ceil() * neighbours.on(shape).longest_step() + 0.01
        })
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

impl Goal {
    pub(super) fn key(self, point: Vec2, shape: Shape) -> GoalKey {
        match self {
            Self::Home => GoalKey::NONE,
            Self::Place => GoalKey::of_tile(shape.tile_at(point)),
            Self::Target(number) => GoalKey::of_target(number),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Order {
    pub(crate) goal: Goal,
    /// Where the goal is now.
    pub(crate) point: Vec2,
    /// How far short of that it stops, along the way.
    pub(crate) stopping_distance: f32,
    pub(crate) fails_if_unreachable: bool,
    /// The higher is planned first.
    pub(crate) priority: i8,
    /// The other scene that the goal is in, and where. `point` is then the place over or under it.
    pub(crate) elsewhere: Option<(WorldId, Vec2)>,
    pub(crate) method: Method,
}

impl Order {
    pub(crate) fn stay_at(point: Vec2) -> Self {
        Self { point, ..Self::default() }
    }

    #[inline]
    pub(super) fn is_chase(&self) -> bool {
        matches!(self.goal, Goal::Target(_))
    }

    /// Archers and swordsmen with one goal stop in different places, and are no one gathering. Nor are
    /// those that can get there and those that can't.
    pub(super) fn key(&self, shape: Shape, is_out_of_reach: bool) -> GoalKey {
        let ring = (self.stopping_distance / RING_WIDTH) as u32;
        self.goal.key(self.point, shape).in_ring(if is_out_of_reach { !ring } else { ring })
    }

    /// The scene that the goal is in, for an agent in `own`, and where.
    pub(super) fn destination(&self, own: WorldId) -> (WorldId, Vec2) {
        self.elsewhere.unwrap_or((own, self.point))
    }

    /// The other scene that the goal is in.
    pub(super) fn other_scene(&self) -> Option<WorldId> {
        self.elsewhere.map(|(scene, _)| scene)
    }

    /// Whether it will do with the first part of a way that a horde shares.
    pub(super) fn may_share(&self) -> bool {
        self.goal != Goal::Home && self.priority <= 0 && self.method == Method::default()
    }
}
