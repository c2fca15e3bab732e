use bevy::math::UVec2;
use thiserror::Error;

pub(super) const MAX_SIDE: u32 = 16_384;
pub(super) const MAX_TILES: u64 = 8192 * 8192;
pub(super) const MAX_RADIUS: f32 = 4.0;
pub(super) const MAX_KINDS: usize = 32;
pub(super) const MIN_COST: f32 = 0.01;
pub(super) const MAX_COST: f32 = 10_000.0;

/// Why a map, or a change to one, was refused.
#[derive(Debug, Clone, Copy, PartialEq, Error)]
#[non_exhaustive]
pub enum MapError {
    /// A side of the map is zero.
    #[error("a map of {}×{} tiles is empty", .0.x, .0.y)]
    Empty(UVec2),
    /// The map is past [`NavMap::MAX_SIDE`](super::NavMap::MAX_SIDE) or
    /// [`NavMap::MAX_TILES`](super::NavMap::MAX_TILES).
    #[error(
        "a map of {}×{} tiles is too large: the limit is {MAX_SIDE} a side and {MAX_TILES} in all",
        .0.x, .0.y
    )]
    TooLarge(UVec2),
    /// The cost is not between [`NavMap::MIN_COST`](super::NavMap::MIN_COST) and
    /// [`NavMap::MAX_COST`](super::NavMap::MAX_COST).
    #[error("a cost must be from {MIN_COST} to {MAX_COST}, but is {0}")]
    InvalidCost(f32),
    /// The map would have over 255 terrains.
    #[error("a map can name at most 255 terrains")]
    TooManyTerrains,
}

pub(crate) fn check_size(size: UVec2) -> Result<(), MapError> {
    if size.min_element() == 0 {
        Err(MapError::Empty(size))
    } else if size.max_element() > MAX_SIDE || size.as_u64vec2().element_product() > MAX_TILES {
        Err(MapError::TooLarge(size))
    } else {
        Ok(())
    }
}

#[inline]
pub(crate) fn check_cost(cost: f32) -> Result<(), MapError> {
    if (MIN_COST..=MAX_COST).contains(&cost) { Ok(()) } else { Err(MapError::InvalidCost(cost)) }
}
