//! What the plugin tells a game about an agent's motion. Inspectors show these components, but cloning and
//! loading ignore them, as they do `PathStatus`.

use bevy::prelude::*;

use crate::{agent::Summary, path::Route, source::GridSpace};

/// An agent's velocity in world units a second, for facing and animation. With
/// [`Mover::Game`](super::Mover::Game), it is what the game should move the agent by.
#[derive(Component, Reflect, Debug, Clone, Copy, Default, PartialEq, Deref)]
#[component(clone_behavior = Ignore)]
#[type_path = "bevy_gbfs_pathing"]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
pub struct AgentVelocity(pub Vec2);

/// The route that an agent is walking. It is empty while the agent stands.
#[derive(Component, Reflect, Debug, Clone, Default)]
#[component(clone_behavior = Ignore)]
#[type_path = "bevy_gbfs_pathing"]
#[reflect(Component, Debug, Clone, Default)]
pub struct AgentRoute {
    corners: Vec<Vec2>,
    passed: usize,
    length_left: f32,
    is_partial: bool,
    goal: Option<Vec2>,
    chosen: Option<usize>,
}

impl AgentRoute {
    /// The corners ahead in world space, from the next one on. They end at the next link, and for one
    /// of a horde that is still far from its goal, a few seconds ahead.
    pub fn corners(&self) -> &[Vec2] {
        self.corners.get(self.passed..).unwrap_or_default()
    }

    /// How far it is to the end, in tiles.
    pub fn length_left(&self) -> f32 {
        self.length_left
    }

    /// Whether it ends short of the goal, which can't be reached.
    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// Where the goal was when the route was planned, in world space.
    pub fn goal(&self) -> Option<Vec2> {
        self.goal
    }

    /// Which of the request's goals it is for, for the nearest of many and for a patrol.
    pub fn chosen(&self) -> Option<usize> {
        self.chosen
    }

    pub(super) fn clear(&mut self) {
        self.corners.clear();
        (self.passed, self.length_left, self.is_partial) = (0, 0.0, false);
        (self.goal, self.chosen) = (None, None);
    }

    pub(super) fn copy_corners(&mut self, route: &Route, space: &GridSpace) {
        self.corners.clear();
        self.corners.reserve(route.capacity());
        self.corners.extend(route.corners().map(|corner| space.world_point(corner)));
    }

    /// What [`goal`](Self::goal) and [`chosen`](Self::chosen) should be.
    #[inline]
    pub(super) fn aims(agent: &Summary, space: &GridSpace) -> (Option<Vec2>, Option<usize>) {
        (agent.aim.map(|goal| space.world_point(goal)), agent.stop.map(|stop| stop as usize))
    }

    #[inline]
    pub(super) fn set_aims(&mut self, aims: (Option<Vec2>, Option<usize>)) {
        (self.goal, self.chosen) = aims;
    }

    #[inline]
    pub(super) fn copy_progress(&mut self, agent: &Summary) {
        self.passed = self.corners.len().saturating_sub(agent.corners_left as usize);
        (self.length_left, self.is_partial) = (agent.length_left, agent.is_partial);
    }
}
