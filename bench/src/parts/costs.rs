//! What tile costs add to a query and to the index, on the same walls.

use anyhow::{Context, Result};
use bevy::math::UVec2;
use bevy_gbfs_pathing::prelude::*;
use fastrand::Rng;

use super::paths::{TIMED_TRIPS, time_trips};
use crate::{
    check,
    measure::{print_header, timed},
    scenario::Scenario,
};

const GROUNDS: [fn(UVec2) -> f32; 4] = [
    |_| 1.0,
    |tile| if noise(tile / 11) < 0.2 { 4.0 } else { 1.0 },
    |tile| if (tile % 43).min_element() < 2 { 0.5 } else { 1.0 },
    |tile| 1.0 + 3.0 * noise(tile),
];

fn noise(tile: UVec2) -> f32 {
    Rng::with_seed(u64::from(tile.x << 16 | tile.y)).f32()
}

pub fn run(scenarios: &[Scenario]) -> Result<()> {
    print_header(
        "With costs: µs for a path, and ms for the index",
        "Map | Plain | Swamps | Roads | Every tile different",
    );
    for scenario @ Scenario { name, grid, .. } in scenarios {
        let (trips, mut arena) = (scenario.sample(TIMED_TRIPS), SearchArena::default());
        print!("| {name} |");
        for ground in GROUNDS {
            let (map, built) = timed(|| {
                NavMap::from_costs(grid.size, |tile| {
                    grid.is_floor(tile.as_ivec2()).then(|| ground(tile))
                })
            });
            let map = map?;
            let (paths, time) =
                time_trips(&trips, |trip| map.find_path(&mut arena, trip.start, trip.goal).ok());
            for (trip, path) in trips.iter().zip(paths) {
                check::ratio(grid, trip, path.as_ref().map(NavPath::waypoints))
                    .with_context(|| name.clone())?;
            }
            print!(" {time:.0}, {built:.0} |");
        }
        println!();
    }
    Ok(())
}
