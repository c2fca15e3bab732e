//! The keep's plan and its looks.

use bevy::prelude::*;

use crate::common::{Look, centre_of};

const PLAN: &str = include_str!("level.txt");
pub const SIZE: UVec2 = uvec2(44, 22);

/// The middle of a tile, in the world.
pub fn place((x, y): (u32, u32)) -> Vec2 {
    centre_of(uvec2(x, y).as_vec2(), SIZE)
}

/// The two ends of the teleporter.
pub fn pads() -> [Vec2; 2] {
    let tiles = (0..SIZE.y).flat_map(|y| (0..SIZE.x).map(move |x| (x, y)));
    let mut pads = tiles.filter(|&tile| letter(tile.into()) == b'O').map(place);
    [(); 2].map(|()| pads.next().expect("the plan has two pads"))
}

pub fn look(at: UVec2) -> Look {
    match letter(at) {
        b'#' if at.y > 0 && letter(at - UVec2::Y) != b'#' => Look::Bricks,
        b'#' => Look::WallTop,
        b',' => Look::Grass,
        b'~' => Look::Water,
        b'O' => Look::Rug,
        _ if letter(at + UVec2::Y) == b'#' => Look::Shaded,
        _ if (at.x + at.y).is_multiple_of(2) => Look::DarkFlagstone,
        _ => Look::Flagstone,
    }
}

fn letter(at: UVec2) -> u8 {
    PLAN.lines().nth_back(at.y as usize).map_or(b'#', |row| row.as_bytes()[at.x as usize])
}
