use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    math::Affine2,
    prelude::*,
};

use super::tiling::{Tiling, is_invertible};
use crate::map::Shape;

/// Farther goals and positions count as being this many tiles away.
const FARTHEST: f32 = 1e6;

/// The two-way map between a grid's ground coordinates and the world.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct GridSpace {
    pub(crate) shape: Shape,
    pub(crate) to_world: Affine2,
    pub(crate) to_tiles: Affine2,
}

impl GridSpace {
    /// `None` if the tiling is not finite in the world, or is squashed flat.
    pub(super) fn new(tiling: Tiling, grid_to_world: Affine2) -> Option<Self> {
        let (shape, to_world) = (tiling.shape, grid_to_world * tiling.to_grid);
        is_invertible(to_world).then(|| Self { shape, to_world, to_tiles: to_world.inverse() })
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

    /// The origin comes off first, which keeps the digits of a map that is far from it.
    #[inline]
    pub(crate) fn tile_point(&self, point: Vec2) -> Vec2 {
        self.to_tiles.transform_vector2(point - self.to_world.translation)
    }

    /// The same, brought in from as far out as a finite point can be.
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

/// Current world transforms. `GlobalTransform` is a frame old and not yet set on a new entity, and
/// `TransformHelper` fails at a disabled ancestor, whose children are still in play.
#[derive(SystemParam)]
pub(crate) struct WorldTransforms<'w, 's>(
    Query<'w, 's, (&'static Transform, Option<&'static ChildOf>), Allow<Disabled>>,
);

impl WorldTransforms<'_, '_> {
    /// `None` if the entity or an ancestor has no `Transform`.
    pub(crate) fn get(&self, entity: Entity) -> Option<GlobalTransform> {
        let (&own, mut parent) = self.0.get(entity).ok()?;
        let mut global = GlobalTransform::from(own);
        while let Some(&ChildOf(entity)) = parent {
            let (&transform, next) = self.0.get(entity).ok()?;
            (global, parent) = (transform * global, next);
        }
        Some(global)
    }
}
