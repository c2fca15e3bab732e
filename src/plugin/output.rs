//! What the plugin tells a game about an agent's motion.

use bevy::prelude::*;

use crate::{route::Route, tilemap::GridSpace};

/// An agent's velocity in world units a second, for facing and animation. With
/// [`Mover::Game`](super::Mover::Game), it is what the game should move the agent by.
#[derive(Component, Reflect, Debug, Clone, Copy, Default, PartialEq, Deref)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
pub struct AgentVelocity(pub Vec2);

/// The route that an agent is walking. It is empty while the agent stands.
#[derive(Component, Reflect, Debug, Clone, Default)]
#[reflect(Component, Debug, Clone, Default)]
pub struct AgentRoute {
    corners: Vec<Vec2>,
    passed: usize,
    length_left: f32,
    is_partial: bool,
}

impl AgentRoute {
    /// The corners ahead in world space, from the next one to the end.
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

    pub(super) fn clear(&mut self) {
        self.corners.clear();
        (self.passed, self.length_left, self.is_partial) = (0, 0.0, false);
    }

    pub(super) fn copy_corners(&mut self, route: &Route, space: &GridSpace) {
        self.corners.clear();
        self.corners.reserve(route.capacity());
        self.corners.extend(route.corners().map(|corner| space.world_point(corner)));
    }

    #[inline]
    pub(super) fn copy_progress(&mut self, route: &Route, position: Vec2) {
        self.passed = self.corners.len().saturating_sub(route.corners_from_end().len());
        (self.length_left, self.is_partial) = (route.length_from(position), route.is_partial);
    }
}
