use bevy::math::Vec2;

/// A way from one place to another that is not walked, in one direction. It is kept by the map that it
/// leaves.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Link {
    /// The game's name for it.
    pub(crate) owner: u64,
    pub(crate) from: Vec2,
    pub(crate) to: Vec2,
    pub(crate) cost: f32,
    /// The name of the map that it leads to, if that is another.
    pub(crate) other_map: Option<u64>,
}

impl Link {
    /// Whether it leads to the map that it leaves.
    pub(crate) fn is_local(&self) -> bool {
        self.other_map.is_none()
    }
}
