mod case;
mod game;
mod hunt;
mod level;
pub mod logs;
mod reference;
#[path = "../../../examples/crowd/scenes.rs"]
#[expect(dead_code, reason = "the open field is for timing")]
pub mod scenes;
mod sweep;
pub mod tally;
mod tilemaps;
mod variant;

pub use bevy::prelude::*;
pub use bevy_ecs_tilemap::prelude::*;
pub use bevy_gbfs_pathing::prelude::*;
pub use case::{Case, RULES};
pub use fastrand::Rng;
pub use game::{Game, Heard, TILE, world};
pub use hunt::{brief, drive, hunt, pick};
pub use level::Level;
pub use reference::Reference;
pub use sweep::{require, sweep};
pub use tilemaps::{LAYOUTS, at, edge_neighbours, ring};
pub use variant::{Stage, Variant, seeded};

#[track_caller]
pub fn assert_near(actual: Vec2, expected: Vec2, tolerance: f32) {
    assert!(
        actual.distance(expected) <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

pub fn with_radius(radius: f32) -> PathAgent {
    PathAgent { radius, ..default() }
}

/// Set `SEEDS` to run more seeds, or `SEED` to run only one.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let read = |name| std::env::var(name).ok().map(|number| number.parse::<u64>().unwrap());
    read("SEED").map_or(0..read("SEEDS").unwrap_or(usual), |seed| seed..seed + 1)
}

/// As [`seeds`], but a usual run leaves out the seeds with known faults. `SEEDS` and `SEED` play those too.
pub fn seeds_without(known_faults: &[u64], usual: u64) -> impl Iterator<Item = u64> {
    let is_usual = ["SEED", "SEEDS"].iter().all(|name| std::env::var(name).is_err());
    seeds(usual).filter(move |seed| !(is_usual && known_faults.contains(seed)))
}
