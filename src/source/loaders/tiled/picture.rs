//! Where the editor draws the image of a tile.

use bevy::{math::Affine2, prelude::*};
use bevy_ecs_tiled::prelude::{
    tiled::{FillMode, Tile},
    *,
};

use super::shapes::Y_UP;

/// A clockwise turn by 60 degrees, written as a constant because sines differ between platforms.
const SIXTH_TURN: Mat2 = mat2(vec2(0.5, -0.866_025_4), vec2(0.866_025_4, 0.5));

/// How a tile is flipped and rotated.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pose {
    pub(super) flip: TileFlip,
    /// Clockwise turns by 60 degrees, after the flips.
    pub(super) sixths: u8,
}

impl Pose {
    /// On a map of hexagons, the flag for the diagonal flip means a turn by 60 degrees.
    pub(super) fn new(flip: TileFlip, is_rotated_120: bool, kind: TilemapType) -> Self {
        match kind {
            TilemapType::Hexagon(_) => Self {
                flip: TileFlip { d: false, ..flip },
                sixths: u8::from(flip.d) + 2 * u8::from(is_rotated_120),
            },
            _ => Self { flip, sixths: 0 },
        }
    }
}

/// From the top left corner of a tile's image to the bottom left corner of the box that it is drawn
/// in. Both have y up.
pub(super) fn image_to_screen(tile: &Tile, box_size: Vec2, pose: Pose) -> Affine2 {
    let (tileset, image_size) = (tile.tileset(), Vec2::from(tile_size(tile)));
    let scale = match tileset.fill_mode {
        FillMode::Stretch => box_size / image_size,
        FillMode::PreserveAspectFit => Vec2::splat((box_size / image_size).min_element()),
    };
    let (box_size, diagonal) = match pose.flip.d {
        true => (box_size.yx(), mat2(Vec2::NEG_Y, Vec2::NEG_X)),
        false => (box_size, Mat2::IDENTITY),
    };
    let signs = Vec2::select(BVec2::new(pose.flip.x, pose.flip.y), Vec2::NEG_ONE, Vec2::ONE);
    let flipped = Mat2::from_diagonal(signs) * diagonal * Mat2::from_diagonal(scale);
    let turned = (0..pose.sixths).fold(flipped, |axes, _| SIXTH_TURN * axes);
    let offset = ivec2(tileset.offset_x, tileset.offset_y).as_vec2() * Y_UP * scale;
    Affine2::from_mat2_translation(turned, box_size / 2.0 + offset)
        * Affine2::from_translation(-image_size * Y_UP / 2.0)
}
