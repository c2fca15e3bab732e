//! The outlines of objects and collision shapes, in pixels with y up.

use std::iter::successors;

use bevy::prelude::*;
use bevy_ecs_tiled::prelude::{
    geo::{Distance, Euclidean},
    tiled::{ObjectData, Tile},
    *,
};

use super::TiledNav;

pub(super) type Outline = Vec<Vec2>;

/// Turns Tiled's y, which points down, into Bevy's.
pub(super) const Y_UP: Vec2 = vec2(1.0, -1.0);

const ELLIPSE_CORNERS: usize = 64;
/// The rotation between an ellipse's corners. It is a constant because sines differ between platforms.
const TO_NEXT_CORNER: Vec2 = vec2(0.995_184_7, 0.098_017_14);

/// A shape that comes this near a point covers it, so that rounding does not decide for a half tile.
const TOUCHING: f32 = 0.01;

/// A shape's outlines, from its origin and before its rotation. A line segment is `line_width` wide.
pub(super) fn outlines(object: &ObjectData, line_width: f32) -> Vec<Outline> {
    let mut outlines: Vec<Outline> = match TiledObject::from_object_data(object) {
        TiledObject::Point | TiledObject::Text { .. } => Vec::new(),
        TiledObject::Ellipse { width, height } => {
            let radii = vec2(width, -height) / 2.0;
            let ways = successors(Some(Vec2::X), |way| Some(way.rotate(TO_NEXT_CORNER)));
            vec![ways.take(ELLIPSE_CORNERS).map(|way| radii + radii * way).collect()]
        }
        TiledObject::Polyline { vertices } if vertices.first() == vertices.last() => vec![vertices],
        TiledObject::Polyline { vertices } => {
            vertices.windows(2).map(|ends| band(ends[0], ends[1], line_width)).collect()
        }
        shape => {
            let corners = shape.vertices(&default(), false, &default(), &default(), Vec2::ZERO);
            vec![corners.into_iter().map(|it| vec2(it.x, it.y)).collect()]
        }
    };
    let has_area = |it: &Outline| it.len() > 2 && it.iter().any(|&point| point != it[0]);
    outlines.retain(|it| has_area(it) && it.iter().all(|point| point.is_finite()));
    outlines
}

fn band(from: Vec2, to: Vec2, width: f32) -> Outline {
    let along = (to - from).normalize_or_zero() * width / 2.0;
    let (from, to, across) = (from - along, to + along, along.perp());
    vec![from - across, to - across, to + across, from + across]
}

pub(super) fn rotation(object: &ObjectData) -> Rot2 {
    Rot2::degrees(-object.rotation)
}

pub(super) fn moved(mut outlines: Vec<Outline>, to: impl Fn(Vec2) -> Vec2) -> Vec<Outline> {
    outlines.iter_mut().flatten().for_each(|point| *point = to(*point));
    outlines
}

pub(super) fn collision_shapes<'a>(tile: &'a Tile) -> impl Iterator<Item = &'a ObjectData> {
    tile.collision.iter().flat_map(|it| it.object_data())
}

/// From isometric ground, where a cell is a square of the grid's height, to the editor's screen.
pub(super) fn project(point: Vec2, grid_size: Vec2) -> Vec2 {
    vec2((point.x + point.y) * grid_size.x / grid_size.y, point.y - point.x) / 2.0
}

/// Returns a test for whether `outline` covers a point.
pub(super) fn cover(outline: &Outline) -> impl Fn(Vec2) -> bool + use<> {
    let polygon = geo::Polygon::new(outline.iter().map(Vec2::to_array).collect(), Vec::new());
    move |point| Euclidean.distance(&geo::Point::new(point.x, point.y), &polygon) < TOUCHING
}

impl TiledNav {
    /// The collision shapes of a tile that `counts` accepts, from the top left corner of its image.
    pub(super) fn shapes_of(
        &self,
        tile: &Tile,
        line_width: f32,
        counts: impl Fn(&ObjectData) -> bool,
    ) -> Vec<Outline> {
        let isometric =
            self.isometric_tilesets.iter().rfind(|(name, _)| *name == tile.tileset().name);
        let grid =
            isometric.map(|(_, size)| size.as_vec2()).filter(|size| size.min_element() > 0.0);
        let to_image = |point| grid.map_or(point, |grid| project(point, grid));
        // Isometric shapes start at the top of a diamond in the image's bottom left corner.
        let origin = grid.map_or(Vec2::ZERO, |grid| vec2(grid.x / 2.0, grid.y - tile_size(tile).y));
        let line_width = grid.map_or(line_width, |grid| grid.y);
        let shapes = collision_shapes(tile).filter(|it| counts(it));
        let placed = shapes.flat_map(|shape| {
            let place = origin + to_image(vec2(shape.x, shape.y) * Y_UP);
            moved(outlines(shape, line_width), |point| place + rotation(shape) * to_image(point))
        });
        placed.collect()
    }

    pub(super) fn counts_shape(&self, shape: &ObjectData) -> bool {
        let is_called = |name: &String| *name == shape.name || *name == shape.user_type;
        self.shapes.iter().any(|wanted| wanted.as_ref().is_none_or(is_called))
    }
}
