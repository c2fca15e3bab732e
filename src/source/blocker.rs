use bevy::{math::Affine2, prelude::*};
use thiserror::Error;

use crate::map::Shape;

/// Assigns a tile whose centre lies on a blocker's edge to one side, so that the tile does not flicker.
const NUDGE: Vec2 = vec2(0.002, 0.0013);

/// Makes walls of the tiles under an entity, such as a building or a closed door, until the entity
/// moves, is disabled, is despawned or loses this component. For a thing that moves all the time,
/// such as a cart, a [`NavObstacle`](crate::NavObstacle) is cheaper.
///
/// The default blocks the one tile that the entity is on. The shapes are in the entity's own units, so
/// they turn and scale with it, and they block the tiles whose centres they cover.
///
/// A blocker applies to the grid that [`OnGrid`](super::OnGrid) names, or else to its ancestor
/// grid, or else to every grid under it. On a [`PathAgent`](crate::PathAgent) or a descendant of
/// one it does nothing, since the agent would wall itself in.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_gbfs_pathing::prelude::*;
/// fn build_barn(mut commands: Commands) {
///     commands.spawn((Transform::from_xyz(96.0, 64.0, 1.0), NavBlocker::rectangle(vec2(48.0, 32.0))));
/// }
/// ```
#[derive(Component, Reflect, Debug, Clone, Default, PartialEq)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
#[type_path = "bevy_gbfs_pathing"]
#[require(Transform)]
pub struct NavBlocker(Outline);

#[derive(Reflect, Debug, Clone, Default, PartialEq)]
enum Outline {
    #[default]
    Point,
    Rectangle(Vec2),
    Circle(f32),
    Polygon(Vec<Vec2>),
}

#[derive(Debug, Clone, Copy, PartialEq, Error)]
pub(super) enum BlockerError {
    #[error("its size must be finite and not negative, and a polygon needs three finite points")]
    Outline,
    #[error("its `Transform` must be finite, and each ancestor needs one")]
    Placement,
    #[error("it is {0:.0} tiles across, and the limit is {max}", max = NavBlocker::MAX_SIDE)]
    TooLarge(f32),
}

impl NavBlocker {
    /// The most tiles across a blocker. A larger one is ignored, with an error.
    pub const MAX_SIDE: u32 = 256;

    /// A rectangle of this width and height, centred on the entity.
    pub fn rectangle(size: Vec2) -> Self {
        Self(Outline::Rectangle(size))
    }

    /// A circle round the entity.
    pub fn circle(radius: f32) -> Self {
        Self(Outline::Circle(radius))
    }

    /// A polygon with these corners, in either direction. It need not be convex.
    pub fn polygon(points: impl IntoIterator<Item = Vec2>) -> Self {
        Self(Outline::Polygon(points.into_iter().collect()))
    }

    pub(super) fn check(&self) -> Result<(), BlockerError> {
        let is_length = |length: f32| length.is_finite() && length >= 0.0;
        let is_valid = match &self.0 {
            Outline::Point => true,
            Outline::Rectangle(size) => is_length(size.x) && is_length(size.y),
            Outline::Circle(radius) => is_length(*radius),
            Outline::Polygon(points) => {
                points.len() >= 3 && points.iter().all(|point| point.is_finite())
            }
        };
        is_valid.then_some(()).ok_or(BlockerError::Outline)
    }

    /// The blocker's bounding box, in ground coordinates.
    pub(super) fn bounds(&self, to_ground: Affine2) -> Rect {
        let Affine2 { matrix2: axes, translation: centre } = to_ground;
        let half_size = match &self.0 {
            Outline::Point => Vec2::ZERO,
            Outline::Rectangle(size) => axes.abs() * *size / 2.0,
            Outline::Circle(radius) => vec2(axes.row(0).length(), axes.row(1).length()) * radius,
            Outline::Polygon(points) => {
                let corners = points.iter().map(|&point| to_ground.transform_point2(point));
                return corners.fold(Rect::EMPTY, |bounds, corner| bounds.union_point(corner));
            }
        };
        Rect { min: centre - half_size, max: centre + half_size }
    }

    /// The cells of `within` that the blocker covers.
    pub(super) fn cells(
        &self,
        shape: Shape,
        to_ground: Affine2,
        within: IRect,
    ) -> impl Iterator<Item = IVec2> {
        let (IRect { min, max }, to_own) = (within, to_ground.matrix2.inverse());
        let cells = (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| ivec2(x, y)));
        cells.filter(move |&cell| {
            let offset = shape.centre(cell) - to_ground.translation;
            let nudged = to_own * (offset + NUDGE);
            match &self.0 {
                Outline::Point => cell == shape.tile_at(to_ground.translation + NUDGE),
                Outline::Rectangle(size) => nudged.abs().cmplt(size / 2.0).all(),
                Outline::Circle(radius) => (to_own * offset).length() <= radius * 1.001,
                Outline::Polygon(corners) => is_inside(nudged, corners),
            }
        })
    }
}

/// Whether `point` is inside a polygon, by the even-odd rule.
fn is_inside(point: Vec2, corners: &[Vec2]) -> bool {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    let crossed = edges.filter(|&(a, b)| {
        (a.y > point.y) != (b.y > point.y) && point.x < a.x.lerp(b.x, (point.y - a.y) / (b.y - a.y))
    });
    crossed.count() % 2 == 1
}
