//! Maps of the usual kinds, for a run with no map files.

use bevy::math::{IVec2, UVec2};
use fastrand::Rng;

use crate::{
    peers::astar,
    scenario::{Grid, Scenario, Trip, tiles},
};

const SIZE: UVec2 = UVec2::splat(512);
const TRIPS: usize = 1000;

pub fn scenarios() -> Vec<Scenario> {
    let rng = &mut Rng::with_seed(1);
    let grids = [
        ("caves", caves(SIZE, rng)),
        ("rooms", rooms(13, 0.75, rng)),
        ("halls", rooms(45, 0.75, rng)),
        ("random-25", Grid::from_fn(SIZE, |_| rng.f32() > 0.25)),
    ];
    let scenario =
        |(name, grid): (&str, Grid)| Scenario { name: name.into(), trips: trips(&grid, rng), grid };
    grids.into_iter().map(scenario).collect()
}

/// Noise, smoothed by letting each tile follow the majority round it.
pub fn caves(size: UVec2, rng: &mut Rng) -> Grid {
    let coarse = Grid::from_fn(size / 8, |_| rng.f32() > 0.38);
    let blocks = Grid::from_fn(size, |tile| coarse.is_floor(tile.as_ivec2() / 8));
    (0..6).fold(blocks, |grid, _| {
        // Seven by seven, summed along the rows first.
        let in_row = |tile: IVec2| {
            (-3..=3).filter(|&x| grid.is_floor(tile + IVec2::new(x, 0))).count() as u8
        };
        let rows: Vec<_> = tiles(size).map(|tile| in_row(tile.as_ivec2())).collect();
        Grid::from_fn(size, |tile| {
            let ys = tile.y.saturating_sub(3)..size.y.min(tile.y + 4);
            ys.map(|y| rows[(y * size.x + tile.x) as usize]).sum::<u8>() > 24
        })
    })
}

/// Square rooms, with a door two tiles wide in some share of their walls.
fn rooms(pitch: u32, share: f32, rng: &mut Rng) -> Grid {
    let across = SIZE.x / pitch + 1;
    let mut door = || (rng.f32() < share).then(|| rng.u32(1..pitch - 1));
    let doors: Vec<_> = (0..across * across).map(|_| [door(), door()]).collect();
    Grid::from_fn(SIZE, |tile| {
        let (room, inside) = (tile / pitch, tile % pitch);
        let [west, south] = doors[(room.y * across + room.x) as usize];
        let is_door =
            |door: Option<u32>, along| door.is_some_and(|door| door == along || door + 1 == along);
        (inside.x > 0 || is_door(west, inside.y)) && (inside.y > 0 || is_door(south, inside.x))
    })
}

/// Trips that can be made, from short to long.
fn trips(grid: &Grid, rng: &mut Rng) -> Vec<Trip> {
    let mut trips = Vec::new();
    while trips.len() < TRIPS {
        let reach = 4 + (trips.len() * SIZE.x as usize / TRIPS) as i32;
        let start = IVec2::new(rng.i32(0..SIZE.x as i32), rng.i32(0..SIZE.y as i32));
        let goal = start + IVec2::new(rng.i32(-reach..=reach), rng.i32(-reach..=reach));
        if start != goal && grid.is_floor(start) && grid.is_floor(goal) {
            let (start, goal) = (start.as_uvec2(), goal.as_uvec2());
            let optimum = astar::length(grid, start, goal);
            trips.extend(optimum.map(|optimum| Trip { start, goal, optimum }));
        }
    }
    trips
}
