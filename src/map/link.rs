use bevy::math::Vec2;

/// A one-way off-mesh link: a connection that is not walked. The map that the link leaves stores it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Link {
    /// Identifies the link to the game.
    pub(crate) owner: u64,
    pub(crate) from: Vec2,
    pub(crate) to: Vec2,
    pub(crate) cost: f32,
    /// The id of the map that the link leads to, if that is another map.
    pub(crate) other_map: Option<u64>,
}

impl Link {
    /// Whether the link stays on one map.
    pub(crate) fn is_local(&self) -> bool {
        self.other_map.is_none()
    }
}
