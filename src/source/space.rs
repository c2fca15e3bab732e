use bevy::{math::Affine2, prelude::*};

use super::{
    survey::TilemapError,
    tiling::{Tiling, is_invertible},
};
use crate::map::Shape;

/// Farther goals and positions count as being this many tiles away.
const FARTHEST: f32 = 1e6;
/// The sine of the largest tilt that is only rounding, as from a half turn about x or y.
const MAX_TILT: f32 = 1e-3;

/// The two-way map between a grid's ground coordinates and the world.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct GridSpace {
    pub(crate) shape: Shape,
    pub(crate) to_world: Affine2,
    pub(crate) to_tiles: Affine2,
}

impl GridSpace {
    pub(super) fn new(
        tiling: Tiling,
        grid: Option<&GlobalTransform>,
    ) -> Result<Self, TilemapError> {
        let (shape, to_world) = (tiling.shape, in_plane(grid)? * tiling.to_grid);
        let space = Self { shape, to_world, to_tiles: to_world.inverse() };
        is_invertible(to_world).then_some(space).ok_or(TilemapError::Placement)
    }

    /// The cell under a point in the world.
    #[inline]
    pub(crate) fn cell_at(&self, point: Vec2) -> IVec2 {
        self.shape.tile_at(self.tile_point(point))
    }

    #[inline]
    pub(crate) fn world_point(&self, point: Vec2) -> Vec2 {
        self.to_world.transform_point2(point)
    }

    /// Subtracts the origin first, which keeps precision on a map that is far from the world's origin.
    #[inline]
    pub(crate) fn tile_point(&self, point: Vec2) -> Vec2 {
        self.to_tiles.transform_vector2(point - self.to_world.translation)
    }

    /// Like [`tile_point`](Self::tile_point), but clamped, so that the result is finite.
    pub(crate) fn finite_tile_point(&self, point: Vec2) -> Vec2 {
        // A sum of products that overflowed may be NaN.
        let finite = |value: f32| if value.is_nan() { FARTHEST } else { value };
        self.tile_point(point).map(finite).clamp(Vec2::splat(-FARTHEST), Vec2::splat(FARTHEST))
    }
}

/// What a transform does to the plane z = 0, as seen from above.
pub(crate) fn flatten(transform: &GlobalTransform) -> Affine2 {
    let affine = transform.affine();
    Affine2::from_cols(affine.x_axis.xy(), affine.y_axis.xy(), affine.translation.xy())
}

/// As [`flatten`], for the transform of a grid or a tilemap, which must keep it in the XY plane.
pub(super) fn in_plane(transform: Option<&GlobalTransform>) -> Result<Affine2, TilemapError> {
    let transform = transform.ok_or(TilemapError::Placement)?;
    let affine = transform.affine();
    let is_tilted = |axis: Vec3A| axis.z.abs() > MAX_TILT * axis.length();
    if is_tilted(affine.x_axis) || is_tilted(affine.y_axis) {
        return Err(TilemapError::Tilted);
    }
    Ok(flatten(transform))
}
