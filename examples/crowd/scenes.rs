//! Crowd scenes, in tiles. The tests and the benchmark play the same ones.
//!
//! Seed 0 is exactly symmetric. Others vary the starts, and where the gap is.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_gbfs_pathing::prelude::*;
use fastrand::Rng;

pub struct Scene {
    pub size: UVec2,
    pub is_floor: Box<dyn Fn(UVec2) -> bool>,
    /// Each agent's start and goal.
    pub trips: Vec<(Vec2, Vec2)>,
}

fn jitter(seed: u64, reach: f32) -> impl FnMut() -> Vec2 {
    let mut rng = Rng::with_seed(seed);
    move || if seed == 0 { Vec2::ZERO } else { reach * (2.0 * vec2(rng.f32(), rng.f32()) - 1.0) }
}

fn block(first: Vec2, spacing: Vec2, columns: u32, rows: u32) -> impl Iterator<Item = Vec2> {
    (0..columns * rows)
        .map(move |index| first + spacing * uvec2(index % columns, index / columns).as_vec2())
}

/// Agents at each of `places` and at its `opposite`, which swap.
fn swap(
    places: impl Iterator<Item = Vec2>,
    opposite: impl Fn(Vec2) -> Vec2,
    mut jitter: impl FnMut() -> Vec2,
) -> Vec<(Vec2, Vec2)> {
    places
        .flat_map(|place| {
            [(place + jitter(), opposite(place)), (opposite(place) + jitter(), place)]
        })
        .collect()
}

/// Agents all over a square, one for every four tiles, each going to another point of it.
pub fn open_field(agents: usize, seed: u64) -> Scene {
    let (side, mut rng) = ((4.0 * agents as f32).sqrt().ceil(), Rng::with_seed(seed));
    let mut anywhere = || (side - 1.0) * vec2(rng.f32(), rng.f32());
    let trips = (0..agents).map(|_| (anywhere(), anywhere())).collect();
    Scene { size: UVec2::splat(side as u32), is_floor: Box::new(|_| true), trips }
}

/// 100 agents on a circle, each going to the opposite point.
pub fn circle(seed: u64) -> Scene {
    let half = (0..50).map(|index| 24.0 + 20.0 * Vec2::from_angle(index as f32 * TAU / 100.0));
    let trips = swap(half, |place| 48.0 - place, jitter(seed, 0.15));
    Scene { size: uvec2(49, 49), is_floor: Box::new(|_| true), trips }
}

/// 50 agents from each side, through a door two tiles wide.
pub fn two_way_door(seed: u64) -> Scene {
    let door = if seed == 0 { 11 } else { Rng::with_seed(!seed).u32(0..23) };
    let west = block(vec2(4.0, 2.5), Vec2::splat(2.0), 5, 10);
    Scene {
        size: uvec2(41, 24),
        is_floor: Box::new(move |tile| tile.x != 20 || (door..door + 2).contains(&tile.y)),
        trips: swap(west, |place| place + vec2(24.0, 0.0), jitter(seed, 0.4)),
    }
}

/// 12 agents from each side, through a door one tile wide in a thick wall.
pub fn narrow_door(seed: u64) -> Scene {
    let door = Rng::with_seed(!seed).u32(1..15);
    let west = block(vec2(4.0, 4.5), Vec2::splat(2.0), 3, 4);
    Scene {
        size: uvec2(42, 16),
        is_floor: Box::new(move |tile| !(20..22).contains(&tile.x) || tile.y == door),
        trips: swap(west, |place| place + vec2(28.0, 0.0), jitter(seed, 0.4)),
    }
}

/// Two agents that swap ends of a corridor with one bay.
pub fn bay(seed: u64) -> Scene {
    let mut rng = Rng::with_seed(!seed);
    let bay = if seed == 0 { uvec2(10, 2) } else { uvec2(rng.u32(1..20), 2 * rng.u32(0..2)) };
    Scene {
        size: uvec2(21, 3),
        is_floor: Box::new(move |tile| tile.y == 1 || tile == bay),
        trips: swap([Vec2::Y].into_iter(), |_| vec2(20.0, 1.0), jitter(seed, 0.09)),
    }
}

/// Two groups of 30 that meet at the corner of a hall three tiles wide.
pub fn hall_corner(seed: u64) -> Scene {
    let east = block(vec2(12.0, 0.0), vec2(2.0, 1.0), 10, 3);
    let trips = swap(east, Vec2::yx, jitter(seed, 0.09));
    Scene { size: uvec2(32, 32), is_floor: Box::new(|tile| tile.min_element() < 3), trips }
}

/// Four groups of 18 that go straight over a crossing of halls four tiles wide.
pub fn crossroads(seed: u64) -> Scene {
    let east_and_north =
        block(vec2(31.5, 20.2), vec2(2.0, 1.3), 6, 3).flat_map(|place| [place, place.yx()]);
    Scene {
        size: uvec2(44, 44),
        is_floor: Box::new(|tile| (tile.as_vec2() - 21.5).abs().min_element() < 2.0),
        trips: swap(east_and_north, |place| 43.0 - place, jitter(seed, 0.1)),
    }
}

/// 120 agents with goals all over a cluttered map.
pub fn clutter(seed: u64) -> Scene {
    let (size, mut rng) = (uvec2(36, 36), Rng::with_seed(seed));
    let map = NavMap::from_walkable(size, |tile| tile.min_element() == 0 || rng.f32() > 0.22)
        .expect("the size is valid");
    let mut arena = SearchArena::default();
    let tiles = block(Vec2::ZERO, Vec2::ONE, size.x, size.y);
    let mut places: Vec<_> = tiles
        .filter(|place| map.find_path(&mut arena, UVec2::ZERO, place.as_uvec2()).is_ok())
        .collect();
    rng.shuffle(&mut places);
    let trips = places.chunks_exact(2).take(120).map(|ends| (ends[0], ends[1])).collect();
    Scene { size, is_floor: Box::new(move |tile| map.is_walkable(tile)), trips }
}
