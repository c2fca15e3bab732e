use bevy::prelude::*;

/// Something that agents walk round, such as the player or a cart. The game moves it, and agents get
/// out of its way. On an entity that is also a [`PathAgent`](super::PathAgent), it does nothing.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
#[require(Transform, ObstacleTrack)]
pub struct NavObstacle {
    /// In tiles, up to [`MAX_RADIUS`](Self::MAX_RADIUS). The default is 0.3.
    pub radius: f32,
    /// From the entity's position to its feet, in world units. Chasers head for the feet.
    pub feet_offset: Vec2,
    /// The [`AvoidanceGroups`](super::AvoidanceGroups) that it is in. The default is the first alone.
    pub member_of: u16,
}

impl NavObstacle {
    /// The largest radius of an obstacle.
    pub const MAX_RADIUS: f32 = 16.0;

    pub(super) fn has_valid_radius(&self) -> bool {
        (0.0..=Self::MAX_RADIUS).contains(&self.radius)
    }
}

impl Default for NavObstacle {
    fn default() -> Self {
        Self { radius: 0.3, feet_offset: Vec2::ZERO, member_of: 1 }
    }
}

#[derive(Component, Debug, Default)]
pub(super) struct ObstacleTrack {
    /// Where its feet were in the last frame, in the world.
    pub(super) feet: Option<Vec2>,
    pub(super) is_refused: bool,
}
