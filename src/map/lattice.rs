//! The geometry of the square lattice: its steps, its distances and its tiles' extent.

use std::f32::consts::SQRT_2;

use bevy::math::{IVec2, Vec2, Vec4};

/// The steps to a tile's neighbours: four straight ones, then four diagonal ones. Diagonal `4 + i`
/// lies between straight steps `i` and `(i + 1) % 4`, and step `i ^ 2` undoes step `i`.
pub(crate) const STEPS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(0, 1),
    IVec2::new(-1, 0),
    IVec2::new(0, -1),
    IVec2::new(1, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, -1),
    IVec2::new(1, -1),
];

/// How far from the origin a point counts as being, at most. It is far off any map, and keeps
/// arithmetic on tiles from overflowing.
const HORIZON: f32 = 1_000_000.0;

#[inline]
pub(crate) fn step_length(step: usize) -> f32 {
    if step < 4 { 1.0 } else { SQRT_2 }
}

/// Half of a step is on each of its two tiles.
#[inline]
pub(crate) fn step_cost(step: usize, from: f32, to: f32) -> f32 {
    step_length(step) * 0.5 * (from + to)
}

/// Four projections of `tile`. The greatest difference between two tiles' is the length of the
/// shortest walk by [`STEPS`] from one to the other.
#[inline]
pub(crate) fn projections(tile: IVec2) -> Vec4 {
    const SLANT: f32 = SQRT_2 - 1.0;
    let tile = tile.as_vec2();
    tile.x * Vec4::new(1.0, 1.0, SLANT, SLANT) + tile.y * Vec4::new(SLANT, -SLANT, 1.0, -1.0)
}

/// The tile under `point`. A border belongs to the higher tile, as in `bevy_ecs_tilemap`.
#[inline]
pub(crate) fn tile_at(point: Vec2) -> IVec2 {
    // `floor` is a library call on a default x86-64 build.
    let point = point.clamp(Vec2::splat(-HORIZON), Vec2::splat(HORIZON));
    let tile = rounded(point);
    tile + IVec2::from((point - tile.as_vec2()).cmpge(Vec2::splat(0.5)))
}

/// The nearest whole numbers, ties to even, of values within 2²² of zero.
#[inline]
pub(crate) fn rounded(point: Vec2) -> IVec2 {
    // The sum has no bits left for a fraction.
    const SHIFT: f32 = (3 << 22) as f32;
    let bits = |value: f32| (value + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i32;
    IVec2::new(bits(point.x), bits(point.y))
}

/// The tiles that a round body reaches well into.
pub(crate) fn tiles_under(centre: Vec2, radius: f32) -> impl Iterator<Item = IVec2> {
    let reach = (radius - 0.1).max(0.0);
    let (first, last) = (tile_at(centre - reach), tile_at(centre + reach));
    let square =
        (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
    square.filter(move |tile| {
        ((tile.as_vec2() - centre).abs() - 0.5).max(Vec2::ZERO).length() <= reach
    })
}
