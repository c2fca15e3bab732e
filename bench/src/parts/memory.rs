//! What the index holds, beside the peers'.

use bevy_gbfs_pathing::prelude::*;

use crate::{
    measure::{geometric_mean, print_header},
    peers::northstar,
    scenario::Scenario,
};

pub fn run(scenarios: &[Scenario]) {
    print_header("MiB that a map holds", "Map | Ours | northstar | Ratio");
    let ratios = scenarios.iter().map(|Scenario { name, grid, .. }| {
        let ours = held(|| NavMap::from_walkable(grid.size, |tile| grid.is_floor(tile.as_ivec2())));
        let peer = held(|| northstar::build(grid));
        println!("| {name} | {ours:.2} | {peer:.1} | {:.1} |", peer / ours);
        peer / ours
    });
    println!("| **Geometric mean** | | | {:.1} |", geometric_mean(ratios));
}

fn held<T>(build: impl FnOnce() -> T) -> f64 {
    let mut kept = None;
    allocation_counter::measure(|| kept = Some(build())).bytes_current as f64 / f64::from(1 << 20)
}
